/* The rate of a dense float32 product on one core, which no sparse one can pass by much. */
#ifndef VW_BENCH_SGEMM_H
#define VW_BENCH_SGEMM_H

#include <stdbool.h>

/* `path` is the OpenBLAS in NumPy 2's wheel. It is held to the instruction set that we use, since
 * it does not recognise every virtual CPU. */
bool open_sgemm(const char *path);

/* FLOP/s of one product that takes some 20 ms. */
double sgemm_rate(void);

#endif
