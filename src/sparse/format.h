/* What a kernel's FORMAT means: how the factors are stored, and what multiplies them. */
#ifndef VW_SPARSE_FORMAT_H
#define VW_SPARSE_FORMAT_H

#define F16 1 /* these three on tensor cores, with sums in float */
#define BF16 2
#define TF32 3
#define F32 4 /* these two by plain multiply-adds */
#define F64 5

#define ON_TENSOR_CORES (FORMAT <= TF32)
#define FACTOR_BYTES (FORMAT <= BF16 ? 2 : FORMAT == F64 ? 8 : 4)

#if FORMAT == F64
#define REAL double
#else
#define REAL float
#endif

#if FORMAT == BF16
#define PTX_FACTORS ".bf16.bf16"
#else
#define PTX_FACTORS ".f16.f16"
#endif

#include "sparse/piece.h"

enum {
    VECTOR_REALS = VECTOR_BYTES / sizeof(real)
};

typedef struct __align__(VECTOR_BYTES) real_vector
{
    real at[VECTOR_REALS];
}
real_vector;

#endif
