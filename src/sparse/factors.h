/* What a GPU's matrix products take their factors as. */
#ifndef VW_SPARSE_FACTORS_H
#define VW_SPARSE_FACTORS_H

#include "sparse/check.h"
#include "sparse/conv_pass.h"

typedef struct vw_format {
    const char *name; /* a FORMAT of format.h */
    vw_dtype dtype;
    bool on_tensor_cores;
    bool on_hopper; /* which has kernels of its own for it */
    bool is_split;  /* into three products on tensor cores */
} vw_format;

/* Features that a card's tensor cores cannot take are widened to float32. */
vw_format vw_format_for(const vw_context *context, int dtype, bool tf32);

/* The features themselves if kernels can read them in vectors of that dtype, or else a copy. */
vw_status vw_operand_of(vw_buffers *scratch, const matrix *features, int64_t rows, vw_dtype dtype,
                        operand *read);

/* The program of a file with REAL for each of its variants. */
#define VW_REAL_PROGRAM(file, dtype)                                                               \
    ((dtype) == VW_FLOAT64 ? file " REAL=double" : file " REAL=float")

enum {
    VW_PROGRAM_NAME_SIZE = 64
};

#endif
