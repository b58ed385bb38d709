/* Matrices as tensors of any rank, with their axes in any order in memory. */
#ifndef VW_TESTS_WARP_VIEWS_H
#define VW_TESTS_WARP_VIEWS_H

#include "support/tensors.h"

typedef enum arrangement {
    ROW_MAJOR,
    SECOND_AXIS_LAST, /* [B, n, P] for points, and channels last for images */
    SHUFFLED,         /* each tensor in an order of its own, with gaps */
} arrangement;

/* Fills the gaps, and every element of a blank(). It is exact in every dtype. */
#define UNWRITTEN 213

#define VIEW(m, dtype, how, ...)                                                                   \
    view(m, dtype, how, COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})

vw_tensor *view(matrix m, vw_dtype dtype, arrangement how, int rank, const int64_t *shape);

/* The matrix behind a view. Fails if a gap has been written. */
matrix fetch(const vw_tensor *tensor);

#endif
