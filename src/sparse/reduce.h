/* Running the steps on features, in the version for their dtype and the processor. */
#ifndef VW_SPARSE_REDUCE_H
#define VW_SPARSE_REDUCE_H

#include "device/context.h"
#include "sparse/check.h"
#include "sparse/reduce_steps.h"
#include "sparse/rows_steps.h"

/* The version of a real step, or of any function of VW_REAL_DECLARE(). */
#define VW_FOR_DTYPE(name, context, dtype)                                                         \
    VW_REAL_PICK(name, (dtype) == VW_FLOAT64, (context)->simd)

static inline int vw_pieces(const vw_context *context, int channels)
{
    return groups_of(channels, vw_on_gpu(context) ? GPU_PIECE : CPU_PIECE);
}

/* Runs a real step on every piece of `rows` rows like those of the matrix `of`. */
#define VW_EACH_PIECE(step, context, pass, rows, of)                                               \
    VW_FOR_DTYPE(vw_each_##step, context, (of).dtype)                                              \
    (context, pass, (int)(rows), vw_pieces(context, (of).columns))

/* These two do nothing if the output has no data, as an unwanted gradient has not. */
vw_status vw_reduce(vw_context *context, reduce_pass *pass);

/* Sums a term over `rows` rows into one. */
vw_status vw_sum_rows(vw_context *context, int64_t rows, const reduce_term *term,
                      const matrix *output);

#endif
