/* Command lines, parsed and documented from one table of flags. */
#ifndef VW_CLI_FLAGS_H
#define VW_CLI_FLAGS_H

#include "console.h"

#include <voxweld/context.h>
#include <voxweld/geometry.h>

typedef struct cli_flag cli_flag;

/* Stores `text` in the flag's target, or says what is wrong with it and returns false. */
typedef bool cli_value_fn(const cli_flag *flag, const char *text);

struct cli_flag {
    const char *name;  /* "--voxel"; null makes the row a heading in the help */
    const char *value; /* "M", in the help; null for a switch, whose `text` is null too */
    const char *help;  /* a newline starts another line */
    cli_value_fn *parse;
    void *target;
    double min, max;   /* of a number, both allowed */
    const char *alias; /* "-o" */
    bool required;
};

/* The rest of the rows' fields may be left out. */
#define CLI_FLAG(name_, value_, help_, parse_, ...)                                                \
    {                                                                                              \
        .name = (name_), .value = (value_), .help = (help_), .parse = (parse_),                    \
        .target = __VA_ARGS__                                                                      \
    }

#define CLI_HEADING(text)                                                                          \
    {                                                                                              \
        .help = (text)                                                                             \
    }

cli_value_fn cli_set_true, cli_set_false; /* bool */
cli_value_fn cli_text;                    /* const char *, not empty */
cli_value_fn cli_integer;                 /* int, from min to max */
cli_value_fn cli_number;                  /* double, from min to max */
cli_value_fn cli_seed;                    /* uint64_t */
cli_value_fn cli_size;                    /* a cli_size_target, from WxH */
cli_value_fn cli_choice; /* an enum: the place of the word in the flag's value, "first|second" */

typedef struct cli_size_target {
    int *width, *height;
} cli_size_target;

enum {
    CLI_MAX_OPERANDS = 2
};

/* An argument that is not a flag. */
typedef struct cli_operand {
    const char *name; /* null if there is none */
    const char **target;
    bool optional;
} cli_operand;

typedef struct cli_syntax {
    const char *usage;    /* after "voxweld " */
    const char *about;    /* the help's text before the flags */
    const char *examples; /* and after them */
    const cli_flag *flags;
    size_t flag_count;
    const cli_flag
        *shared_flags; /* that another command has too; listed before the first heading */
    size_t shared_count;
    cli_operand operands[CLI_MAX_OPERANDS];
    vw_context_options *context; /* if not null, adds --device and --threads */
} cli_syntax;

/* Takes `--flag value` and `--flag=value`, and adds --quiet, --verbose and --help. Returns whether
 * the command should run; if not, it has printed the help or the fault, and sets `exit_status`. */
bool cli_parse(const cli_syntax *syntax, int argc, char **argv, int *exit_status);

/* For value functions: prints that the flag takes what `format` describes, and returns false. */
CLI_PRINTF(3) bool cli_refuse(const cli_flag *flag, const char *text, const char *format, ...);

/* Whether `text` is exactly `count` finite numbers, with commas or blanks between them. */
bool cli_split_numbers(const char *text, double *numbers, int count);

/* For a value that may be numbers or a file. Numbers that are mistyped are wrong usage, where a
 * file that is missing is a failure. */
bool cli_means_file(const char *text);

#endif
