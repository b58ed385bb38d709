#include "flags.h"

#include "commands.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_FLAGS = 64,
    MAX_THREADS = 1024,
    HELP_COLUMN = 28,
};

/* A command's own flags, then those that all commands share. */
typedef struct flag_table {
    cli_flag rows[MAX_FLAGS];
    bool given[MAX_FLAGS];
    size_t count;
} flag_table;

bool cli_refuse(const cli_flag *flag, const char *text, const char *format, ...)
{
    char wanted[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    cli_error("%s takes %s, not '%s'", flag->name, wanted, text);
    return false;
}

bool cli_split_numbers(const char *text, double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || !strchr(", ", *end))
            return false;
        text = end + strspn(end, " ");
        if (*text == ',' && i + 1 < count)
            text++;
    }
    return *text == '\0';
}

bool cli_means_file(const char *text)
{
    const bool numeric = strchr(text, ',') || !text[strspn(text, "0123456789+-. ")];
    return !numeric || access(text, F_OK) == 0;
}

bool cli_set_true(const cli_flag *flag, const char *text)
{
    (void)text;
    *(bool *)flag->target = true;
    return true;
}

bool cli_set_false(const cli_flag *flag, const char *text)
{
    (void)text;
    *(bool *)flag->target = false;
    return true;
}

bool cli_text(const cli_flag *flag, const char *text)
{
    if (!text[0])
        return cli_refuse(flag, text, "%s", flag->value);
    *(const char **)flag->target = text;
    return true;
}

static bool read_in_range(const cli_flag *flag, const char *text, double *number)
{
    return cli_split_numbers(text, number, 1) && *number >= flag->min && *number <= flag->max;
}

bool cli_integer(const cli_flag *flag, const char *text)
{
    double number;
    if (!read_in_range(flag, text, &number) || number != floor(number))
        return cli_refuse(flag, text, "a whole number from %.0f to %.0f", flag->min, flag->max);
    *(int *)flag->target = (int)number;
    return true;
}

bool cli_number(const cli_flag *flag, const char *text)
{
    if (!read_in_range(flag, text, flag->target))
        return cli_refuse(flag, text, "a number from %g to %g", flag->min, flag->max);
    return true;
}

bool cli_seed(const cli_flag *flag, const char *text)
{
    int seed;
    const cli_flag whole = {.name = flag->name, .target = &seed, .max = INT32_MAX};
    if (!cli_integer(&whole, text))
        return false;
    *(uint64_t *)flag->target = (uint64_t)seed;
    return true;
}

static bool is_called(const char *name, const char *argument, size_t length)
{
    return name && strlen(name) == length && strncmp(name, argument, length) == 0;
}

static bool is_side(long pixels)
{
    return pixels >= 1 && pixels <= VW_MAX_IMAGE_SIDE;
}

bool cli_size(const cli_flag *flag, const char *text)
{
    char *end;
    const long width = strtol(text, &end, 10);
    const long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || !is_side(width) || !is_side(height))
        return cli_refuse(flag, text, "a width and a height of 1 to %d pixels, such as 640x480",
                          VW_MAX_IMAGE_SIDE);
    const cli_size_target *target = flag->target;
    *target->width = (int)width;
    *target->height = (int)height;
    return true;
}

bool cli_choice(const cli_flag *flag, const char *text)
{
    const char *word = flag->value;
    for (unsigned place = 0; *word; place++) {
        const size_t length = strcspn(word, "|");
        if (is_called(text, word, length)) {
            *(unsigned *)flag->target = place;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return cli_refuse(flag, text, "%s", flag->value);
}

static bool parse_device(const cli_flag *flag, const char *text)
{
    if (!vw_is_device_name(text) && strcmp(text, "ask") != 0)
        return cli_refuse(flag, text, "auto, cpu, cuda, cuda:N, a GPU's UUID or ask");
    return cli_text(flag, text);
}

static void add_flags(flag_table *table, const cli_flag *rows, size_t count)
{
    assert(table->count + count <= MAX_FLAGS);
    for (size_t i = 0; i < count; i++)
        table->rows[table->count++] = rows[i];
}

static void add_context_flags(flag_table *table, vw_context_options *context)
{
    const cli_flag rows[] = {
        CLI_FLAG("--device", "NAME",
                 "auto, cpu, cuda, cuda:N, a GPU's UUID or ask\n(VOXWELD_DEVICE, or else auto)",
                 parse_device, &context->device),
        CLI_FLAG("--threads", "N", "CPU threads; results do not depend on it (0 or less: all)",
                 cli_integer, &context->threads, .min = -MAX_THREADS, .max = MAX_THREADS),
    };
    add_flags(table, rows, sizeof rows / sizeof *rows);
}

static void print_flag(const cli_flag *flag)
{
    int column = printf("  %s%s%s %s", flag->alias ? flag->alias : "", flag->alias ? ", " : "",
                        flag->name, flag->value ? flag->value : "");
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    for (const char *line = flag->help; *line; column = 0) {
        const int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_help(const cli_syntax *syntax, const flag_table *table)
{
    printf("Usage: voxweld %s\n\n%s\n", syntax->usage, syntax->about);
    if (table->rows[0].name)
        printf("\nOptions:\n");
    for (size_t i = 0; i < table->count; i++) {
        if (table->rows[i].name)
            print_flag(&table->rows[i]);
        else
            printf("\n%s:\n", table->rows[i].help);
    }
    if (syntax->examples)
        printf("\nExamples:\n%s\n", syntax->examples);
}

/* The first that has not been given, or null. */
static const cli_operand *next_operand(const cli_syntax *syntax)
{
    for (int i = 0; i < CLI_MAX_OPERANDS && syntax->operands[i].name; i++)
        if (!*syntax->operands[i].target)
            return &syntax->operands[i];
    return NULL;
}

/* Parses the flag at argv[*at], and moves `at` on if its value is the next argument. */
static bool parse_flag(flag_table *table, char **argv, int *at)
{
    const char *argument = argv[*at];
    const size_t length = strcspn(argument, "=");
    const char *text = argument[length] ? argument + length + 1 : NULL;
    for (size_t i = 0; i < table->count; i++) {
        const cli_flag *flag = &table->rows[i];
        if (!is_called(flag->name, argument, length) && !is_called(flag->alias, argument, length))
            continue;
        table->given[i] = true;
        if (!flag->value && text)
            return cli_refuse(flag, text, "no value");
        if (flag->value && !text) {
            text = argv[++*at];
            if (!text || strncmp(text, "--", 2) == 0) {
                cli_error("%s needs a value: %s %s", flag->name, flag->name, flag->value);
                return false;
            }
        }
        return flag->parse(flag, text);
    }
    cli_error("there is no flag %.*s; `voxweld %s --help` lists them", (int)length, argument,
              argv[0]);
    return false;
}

static bool parse_arguments(const cli_syntax *syntax, flag_table *table, int argc, char **argv)
{
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        const char *argument = argv[at];
        if (!flags_ended && strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && argument[0] == '-' && argument[1]) {
            if (!parse_flag(table, argv, &at))
                return false;
        } else if (next_operand(syntax)) {
            *next_operand(syntax)->target = argument;
        } else {
            cli_error("'%s' is one argument too many; usage: voxweld %s", argument, syntax->usage);
            return false;
        }
    }
    return true;
}

static bool is_complete(const cli_syntax *syntax, const flag_table *table)
{
    const cli_operand *operand = next_operand(syntax);
    const char *missing = operand && !operand->optional ? operand->name : NULL;
    for (size_t i = 0; i < table->count && !missing; i++)
        if (table->rows[i].required && !table->given[i])
            missing = table->rows[i].name;
    if (missing)
        cli_error("%s is missing; usage: voxweld %s", missing, syntax->usage);
    return !missing;
}

bool cli_parse(const cli_syntax *syntax, int argc, char **argv, int *exit_status)
{
    bool quiet = false;
    bool verbose = false;
    bool help = false;
    const cli_flag heading = CLI_HEADING("General");
    const cli_flag general[] = {
        CLI_FLAG("--quiet", NULL, "print errors and warnings only", cli_set_true, &quiet,
                 .alias = "-q"),
        CLI_FLAG("--verbose", NULL, "print details too", cli_set_true, &verbose, .alias = "-v"),
        CLI_FLAG("--help", NULL, "print this text", cli_set_true, &help, .alias = "-h"),
    };
    flag_table table = {0};
    size_t leading = 0;
    while (leading < syntax->flag_count && syntax->flags[leading].name)
        leading++;
    add_flags(&table, syntax->flags, leading);
    add_flags(&table, syntax->shared_flags, syntax->shared_count);
    if (leading < syntax->flag_count)
        add_flags(&table, syntax->flags + leading, syntax->flag_count - leading);
    add_flags(&table, &heading, 1);
    if (syntax->context)
        add_context_flags(&table, syntax->context);
    add_flags(&table, general, sizeof general / sizeof *general);

    const bool parsed = parse_arguments(syntax, &table, argc, argv);
    if (parsed && help) {
        print_help(syntax, &table);
        *exit_status = CLI_DONE;
        return false;
    }
    *exit_status = CLI_WRONG_USAGE;
    cli_set_verbosity(quiet ? CLI_QUIET : verbose ? CLI_VERBOSE : CLI_NORMAL);
    return parsed && is_complete(syntax, &table);
}
