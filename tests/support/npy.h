/* The reference cases' arrays, as matrices. */
#ifndef VW_TESTS_SUPPORT_NPY_H
#define VW_TESTS_SUPPORT_NPY_H

#include "support/matrix.h"

typedef struct npy {
    matrix values; /* a column for each index of the last axis, or for a vector one column */
    vw_dtype dtype;
    int rank;
    int64_t shape[VW_MAX_RANK];
} npy;

npy read_npy(const char *path);

#endif
