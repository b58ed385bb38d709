#ifndef VW_BENCH_COMMON_H
#define VW_BENCH_COMMON_H

#include <voxweld/core.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(vw_status status)
{
    if (status != VW_OK) {
        fprintf(stderr, "%s\n", vw_last_error());
        exit(1);
    }
}

static inline void *allocated(void *memory)
{
    if (!memory) {
        fputs("out of memory, or a file cannot be read\n", stderr);
        exit(1);
    }
    return memory;
}

static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values. */
static inline double median(double *values, int count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

#endif
