/* What a kernel's FORMAT means: how the factors are stored, and what multiplies them. */
#ifndef VW_SPARSE_FORMAT_H
#define VW_SPARSE_FORMAT_H

#define F16 1 /* these four on tensor cores, with sums in float */
#define BF16 2
#define TF32 3
#define SPLIT 4 /* float32, with each factor as a sum of two TF32s */
#define F32 5   /* these two by plain multiply-adds */
#define F64 6

#define ON_TENSOR_CORES (FORMAT <= SPLIT)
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
