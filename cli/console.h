/* Standard error: messages, the library's log and the progress bar, kept from mixing. */
#ifndef VW_CLI_CONSOLE_H
#define VW_CLI_CONSOLE_H

#include <voxweld/core.h>

#define CLI_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

typedef enum cli_verbosity {
    CLI_QUIET, /* errors and warnings only */
    CLI_NORMAL,
    CLI_VERBOSE,
} cli_verbosity;

/* Routes the library's log here. */
void cli_console_open(void);

void cli_set_verbosity(cli_verbosity level);

/* Each prints one line, and adds its newline. */
CLI_PRINTF(1) void cli_error(const char *format, ...);
CLI_PRINTF(1) void cli_warn(const char *format, ...);
CLI_PRINTF(1) void cli_say(const char *format, ...);    /* unless quiet */
CLI_PRINTF(1) void cli_detail(const char *format, ...); /* only if verbose */

/* Prints vw_last_error() unless `status` is VW_OK. Returns whether it is. */
bool cli_check(vw_status status);

/* The same, but returns the exit status that it calls for. */
int cli_exit_status(vw_status status);

/* One line on standard output. */
void cli_print_version(void);

/* Whether all that was printed on standard output got there. If not, says so. */
bool cli_flush_output(void);

/* Seconds on a clock that never steps back. */
double cli_seconds(void);

/* A bar with the rate and the time left, drawn only on a terminal. */
typedef struct cli_progress {
    const char *label;
    const char *unit;      /* "frames"; null shows a percentage */
    double started, drawn; /* cli_seconds() */
    int64_t before;        /* of the work, what an earlier run did */
} cli_progress;

cli_progress cli_progress_start(const char *label, const char *unit);

/* A vw_progress_fn, whose `progress` is a cli_progress. It never cancels. A total of zero is
 * one that is not known. */
bool cli_progress_update(void *progress, int64_t done, int64_t total);

/* Takes the bar off the screen, as any message also does. */
void cli_progress_clear(void);

#endif
