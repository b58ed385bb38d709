/* Runs the real voxweld program. */
#ifndef VW_TESTS_CLI_COMMAND_H
#define VW_TESTS_CLI_COMMAND_H

#include "io/fixtures.h"

/* A list that ends in null, for the functions below. */
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct outcome {
    char out[8192], err[8192]; /* the start of standard output, and of standard error */
} outcome;

/* The outcome is valid until the next run. Fails the test unless the exit status is `status`. */
const outcome *run_voxweld(int status, const char *const *arguments);

/* The same, with standard input and error on a terminal, at which `keys` have been typed. */
const outcome *run_voxweld_typing(int status, const char *keys, const char *const *arguments);
const outcome *run_voxweld_on_terminal(int status, const char *const *arguments);

/* A number, a truth value or a list's length in the report.json of `folder`; NaN if it is null. */
double reported(const char *folder, const char *key);

/* The same, from an item of one of its lists. */
double reported_in_list(const char *folder, const char *list, size_t index, const char *key);

int count_occurrences(const char *text, const char *part);

#endif
