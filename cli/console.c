#include "console.h"

#include "commands.h"

#include <voxweld/device.h>

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1;

static cli_verbosity verbosity = CLI_NORMAL;

/* Columns that the bar covers now. The library logs from any thread, so stderr's lock guards it. */
static int bar_columns;

void cli_set_verbosity(cli_verbosity level)
{
    verbosity = level;
}

void cli_progress_clear(void)
{
    flockfile(stderr);
    if (bar_columns > 0)
        fprintf(stderr, "\r%*s\r", bar_columns, "");
    bar_columns = 0;
    funlockfile(stderr);
}

__attribute__((format(printf, 3, 0))) static void
print_line(cli_verbosity needed, const char *prefix, const char *format, va_list arguments)
{
    if (verbosity < needed)
        return;
    flockfile(stderr);
    cli_progress_clear();
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

#define DEFINE_PRINTER(name, needed, prefix)                                                       \
    void name(const char *format, ...)                                                             \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        print_line(needed, prefix, format, arguments);                                             \
        va_end(arguments);                                                                         \
    }

DEFINE_PRINTER(cli_error, CLI_QUIET, "voxweld: error: ")
DEFINE_PRINTER(cli_warn, CLI_QUIET, "voxweld: warning: ")
DEFINE_PRINTER(cli_say, CLI_NORMAL, "")
DEFINE_PRINTER(cli_detail, CLI_VERBOSE, "")

bool cli_check(vw_status status)
{
    if (status != VW_OK)
        cli_error("%s", vw_last_error());
    return status == VW_OK;
}

int cli_exit_status(vw_status status)
{
    if (cli_check(status))
        return CLI_DONE;
    return status == VW_ERROR_ARGUMENT ? CLI_WRONG_USAGE : CLI_FAILED;
}

void cli_print_version(void)
{
    printf("voxweld %s%s\n", vw_version(),
           vw_built_with_cuda() ? "" : " (CPU only: built without CUDA)");
}

bool cli_flush_output(void)
{
    const bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (!written)
        cli_error("cannot write to standard output");
    return written;
}

static void print_log(void *user, vw_log_level level, const char *message)
{
    (void)user;
    if (level == VW_LOG_WARNING)
        cli_warn("%s", message);
    else if (level == VW_LOG_NOTICE)
        cli_say("voxweld: note: %s", message);
    else
        cli_detail("voxweld: debug: %s", message);
}

void cli_console_open(void)
{
    vw_set_log(print_log, NULL);
}

double cli_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

cli_progress cli_progress_start(const char *label, const char *unit)
{
    return (cli_progress){.label = label, .unit = unit, .started = cli_seconds()};
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static void describe(const cli_progress *progress, int64_t done, int64_t total, char *line,
                     size_t size)
{
    static const char FULL[] = "========================";
    const int width = (int)sizeof FULL - 1;
    const double rate = (double)(done - progress->before) / (progress->drawn - progress->started);
    if (total == 0) {
        snprintf(line, size, "%s %lld  %.1f %s/s", progress->label, (long long)done, rate,
                 progress->unit);
        return;
    }
    const long left = (long)((double)(total - done) / rate + 0.5);
    char amount[80];
    if (progress->unit)
        snprintf(amount, sizeof amount, "%lld/%lld  %.1f %s/s", (long long)done, (long long)total,
                 rate, progress->unit);
    else
        snprintf(amount, sizeof amount, "%d%%", (int)(100 * done / total));
    snprintf(line, size, "%s [%-*.*s] %s  %ld:%02ld left", progress->label, width,
             (int)(width * done / total), FULL, amount, left / 60, left % 60);
}

static void draw_bar(const cli_progress *progress, int64_t done, int64_t total)
{
    char line[192];
    describe(progress, done, total, line, sizeof line);
    /* Padded to cover the previous bar, and cut so that it never wraps. */
    flockfile(stderr);
    bar_columns = fprintf(stderr, "\r%-*.*s", bar_columns, terminal_columns() - 1, line) - 1;
    funlockfile(stderr);
}

bool cli_progress_update(void *progress, int64_t done, int64_t total)
{
    cli_progress *self = progress;
    const double now = cli_seconds();
    if (done <= self->before || (total > 0 && done > total) ||
        (done != total && now - self->drawn < REDRAW_SECONDS))
        return true;
    self->drawn = now;
    if (verbosity != CLI_QUIET && isatty(STDERR_FILENO))
        draw_bar(self, done, total);
    return true;
}
