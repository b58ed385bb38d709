/* Elements whose dtype is known only at run time, for host and device. */
#ifndef VW_SPARSE_ELEMENT_H
#define VW_SPARSE_ELEMENT_H

#include "core/portable.h"

/* The values of vw_dtype, whose header NVRTC cannot read. */
enum {
    ELEMENT_FLOAT32 = 3,
    ELEMENT_FLOAT64,
    ELEMENT_FLOAT16,
    ELEMENT_BFLOAT16,
    ELEMENT_INT32,
    ELEMENT_INT64,
};

enum {
    VECTOR_BYTES = 16, /* the most that a GPU's thread moves at once */
    GPU_PIECE = 8,     /* channels that a step takes together; see piece.h */
    CPU_PIECE = 16,
};

/* Features or parameters, with adjacent columns. One that is not given has null data. */
typedef struct matrix {
    char *data;
    int64_t pitch; /* bytes from row to row; zero gives every row the same values */
    int columns;
    int dtype;
    bool aligned; /* every row starts at a multiple of VECTOR_BYTES */
} matrix;

/* (x - mean) / sqrt(variance + epsilon) * scale + bias, with a value of each for every channel. Any
 * may be left out, but the mean and the variance only together. */
typedef struct channel_affine {
    matrix scale, bias, mean, variance;
    double epsilon;
} channel_affine;

VW_INLINE bool changes_channels(const channel_affine *of)
{
    return of->scale.data || of->bias.data || of->mean.data;
}

/* int32 or int64. */
typedef struct integers {
    void *data;
    int64_t stride; /* in elements */
    int dtype;
} integers;

VW_INLINE int element_size(int dtype)
{
    if (dtype == ELEMENT_FLOAT64 || dtype == ELEMENT_INT64)
        return 8;
    return dtype == ELEMENT_FLOAT16 || dtype == ELEMENT_BFLOAT16 ? 2 : 4;
}

VW_INLINE int64_t load_integer(const integers *from, int64_t index)
{
    index *= from->stride;
    return from->dtype == ELEMENT_INT64 ? ((const int64_t *)from->data)[index]
                                        : ((const int32_t *)from->data)[index];
}

VW_INLINE void store_integer(const integers *to, int64_t index, int64_t value)
{
    index *= to->stride;
    if (to->dtype == ELEMENT_INT64)
        ((int64_t *)to->data)[index] = value;
    else
        ((int32_t *)to->data)[index] = (int32_t)value;
}

#endif
