/* Checking users' tensors, and describing them to steps and kernels. Each name is an argument's. */
#ifndef VW_SPARSE_CHECK_H
#define VW_SPARSE_CHECK_H

#include "device/buffers.h"
#include "device/tensor.h"
#include "sparse/element.h"

/* int32 or int64 [count]. */
vw_status vw_check_integers(const vw_context *context, const vw_tensor *tensor, const char *name,
                            int64_t count, integers *checked);

/* What the tensors of one call have in common. The first features that are checked set the dtype.
 */
typedef struct vw_call {
    vw_context *context;
    vw_dtype dtype;
} vw_call;

enum {
    VW_ANY_CHANNELS = -1
};

/* A floating dtype that the device has, and the call's. */
vw_status vw_check_dtype(vw_call *call, const vw_tensor *tensor, const char *name);

/* The next four take a null tensor, and give a matrix with no data. */

vw_status vw_check_features(vw_call *call, const vw_tensor *tensor, const char *name, int64_t rows,
                            int channels, matrix *checked);

/* Packed, and of `rank` axes, or without the first if that is one long. All but the last axis
 * become the matrix's rows. */
vw_status vw_check_parameter(const vw_call *call, const vw_tensor *tensor, const char *name,
                             int rank, const int64_t *shape, matrix *checked);

/* A value for each channel, as a matrix with those in every row. */
vw_status vw_check_channel_values(const vw_call *call, const vw_tensor *tensor, const char *name,
                                  int channels, matrix *checked);

/* Where a norm keeps its means and variances, in the dtype of sums. */
vw_status vw_check_statistics(const vw_call *call, const vw_tensor *tensor, int64_t rows,
                              int columns, matrix *checked);

#define VW_BATCH_NORM_EPSILON 1e-5 /* PyTorch's */

vw_status vw_check_epsilon(double epsilon);

/* Refuses an output that is also an input. Other overlaps cannot be told from slices of one matrix.
 */
vw_status vw_check_distinct(const matrix *output, const matrix *input, const char *output_name,
                            const char *input_name);

/* The dtype of sums. */
static inline vw_dtype vw_real_dtype(int dtype)
{
    return dtype == VW_FLOAT64 ? VW_FLOAT64 : VW_FLOAT32;
}

/* `row_stride` is in elements. */
matrix vw_matrix_at(void *data, int dtype, int64_t row_stride, int columns);

/* Whether a GPU can move each of its pieces as vectors. True of one that is not given. */
static inline bool vw_has_whole_pieces(const matrix *features)
{
    return !features->data || (features->aligned && features->columns % GPU_PIECE == 0);
}

static inline matrix vw_rows_reversed(matrix of, int rows)
{
    of.data += (rows - 1) * of.pitch;
    of.pitch = -of.pitch;
    return of;
}

/* Scratch with aligned rows. */
vw_status vw_take_matrix(vw_buffers *scratch, int dtype, int64_t rows, int columns, matrix *taken);

#endif
