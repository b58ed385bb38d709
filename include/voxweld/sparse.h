/* Operations on the features of sparse tensors, and their gradients. docs/sparse.md says which map
 * and which call make each of MinkowskiEngine's layers.
 *
 * Features are [rows, channels] on the manager's device: float32 or float64, and on a GPU float16
 * or bfloat16 too, with sums in float32. Channels are adjacent; rows may have gaps between them, so
 * a slice of a wider matrix will do. All the features of one call have one dtype. Parameters and
 * their gradients are densely packed, and have that dtype or, beside 16-bit features, float32. One
 * value for each channel is [channels] or [1, channels].
 *
 * The caller provides every output, which is overwritten whole and must not overlap an input unless
 * that is allowed below. A gradient that is null is not computed. Work is queued on the context's
 * current stream, and only dense conversion may wait for the device. The same input gives the same
 * bits on a device, at any thread count. */
#ifndef VOXWELD_SPARSE_H
#define VOXWELD_SPARSE_H

#include <voxweld/map.h>

/* output = relu(sum * scale + bias + residual), with whichever of them are given. */
typedef struct vw_conv_options {
    size_t size;
    /* Let a GPU round float32 factors to TF32's 10 bits, for its tensor cores. */
    bool tf32;
    bool relu;
    const vw_tensor *scale;    /* for each output channel */
    const vw_tensor *bias;     /* likewise */
    const vw_tensor *residual; /* shaped like the output, which it may be */
    /* A frozen batch norm, at no cost: (sum - mean) / sqrt(variance + epsilon) takes the sum's
     * place. The backward call refuses it; for gradients, call vw_sparse_batch_norm(). */
    const vw_tensor *mean, *variance; /* for each output channel */
    double epsilon;                   /* 1e-5 by default */
} vw_conv_options;

VW_API void vw_conv_options_init(vw_conv_options *options, size_t size);

static inline vw_conv_options vw_conv_defaults(void)
{
    vw_conv_options options;
    vw_conv_options_init(&options, sizeof options);
    return options;
}

/* Each output row is the sum, over the offsets at which it has an input row, of that row times
 * weights[offset]. Weights are [offsets, input channels, output channels]; with one offset the
 * first axis may be left out. Beside 16-bit features, float32 weights may be rounded to their
 * dtype. Null options are the defaults. */
VW_API vw_status vw_sparse_conv(vw_map *map, const vw_tensor *input, const vw_tensor *weights,
                                const vw_conv_options *options, const vw_tensor *output);

/* Where to write the gradients that are wanted. Each is shaped like its namesake. The residual's
 * may be the output's. */
typedef struct vw_conv_gradients {
    size_t size;
    const vw_tensor *input, *weights, *scale, *bias, *residual;
} vw_conv_gradients;

VW_API void vw_conv_gradients_init(vw_conv_gradients *gradients, size_t size);

static inline vw_conv_gradients vw_conv_gradients_defaults(void)
{
    vw_conv_gradients gradients;
    vw_conv_gradients_init(&gradients, sizeof gradients);
    return gradients;
}

/* Takes the arguments of the forward call. `input` is read only for the weights' and the scale's
 * gradients, and `output` only for ReLU; otherwise they may be null. The options' bias and residual
 * are not read. */
VW_API vw_status vw_sparse_conv_backward(vw_map *map, const vw_tensor *input,
                                         const vw_tensor *weights, const vw_conv_options *options,
                                         const vw_tensor *output, const vw_tensor *output_gradient,
                                         const vw_conv_gradients *gradients);

/* A convolution of each channel by itself. Weights are [offsets, channels]; `bias` may be null. */
VW_API vw_status vw_sparse_channelwise(vw_map *map, const vw_tensor *input,
                                       const vw_tensor *weights, const vw_tensor *bias,
                                       const vw_tensor *output);

VW_API vw_status vw_sparse_channelwise_backward(vw_map *map, const vw_tensor *input,
                                                const vw_tensor *weights,
                                                const vw_tensor *output_gradient,
                                                const vw_tensor *input_gradient,
                                                const vw_tensor *weights_gradient,
                                                const vw_tensor *bias_gradient);

/* An output row with no input row is zeros. "First" is by offset, or in a group by row. */
typedef enum vw_pool_mode {
    VW_POOL_SUM,  /* weighted, over an interpolation's map or its transpose; there the only mode */
    VW_POOL_MEAN, /* of the rows that are there */
    VW_POOL_MAX,  /* NaN wins, and of equals the first */
    VW_POOL_FIRST,
} vw_pool_mode;

/* Combines the input rows of each output row, over any map. That is local, transposed and global
 * pooling, quantising, slicing, pruning, interpolating and splatting.
 *
 * For VW_POOL_MAX, `winners` receives the input row of each value, or -1, as the backward call
 * needs: densely packed int32, shaped like the output. It may be null, and other modes ignore it.
 */
VW_API vw_status vw_sparse_pool(vw_map *map, vw_pool_mode mode, const vw_tensor *input,
                                const vw_tensor *output, const vw_tensor *winners);

VW_API vw_status vw_sparse_pool_backward(vw_map *map, vw_pool_mode mode,
                                         const vw_tensor *output_gradient, const vw_tensor *winners,
                                         const vw_tensor *input_gradient);

/* Each output row gets the label that all its input rows have; if they differ or there are none,
 * `ignore_label`. Labels are int32 or int64 [rows], on the device. */
VW_API vw_status vw_sparse_pool_labels(vw_map *map, const vw_tensor *labels, int64_t ignore_label,
                                       const vw_tensor *output);

/* Sums `count` inputs, each over its own map. The maps lead to one set: for a union they are
 * vw_map_same() from each input's set to vw_coords_union() of them all. */
VW_API vw_status vw_sparse_union(vw_map *const *maps, const vw_tensor *const *inputs, int count,
                                 const vw_tensor *output);

VW_API vw_status vw_sparse_union_backward(vw_map *const *maps, int count,
                                          const vw_tensor *output_gradient,
                                          const vw_tensor *const *input_gradients);

typedef enum vw_broadcast_mode {
    VW_BROADCAST_ADD,
    VW_BROADCAST_MULTIPLY,
} vw_broadcast_mode;

/* Combines each row of `input` with its batch item's row of `global`, or with zeros if it has none.
 * `map` is vw_map_global() of the input's set. The output may be the input. To copy the global rows
 * alone, sum over the map's transpose. */
VW_API vw_status vw_sparse_broadcast(vw_map *map, vw_broadcast_mode mode, const vw_tensor *input,
                                     const vw_tensor *global, const vw_tensor *output);

/* `input` and `global` are read only for a product, and may otherwise be null. */
VW_API vw_status vw_sparse_broadcast_backward(vw_map *map, vw_broadcast_mode mode,
                                              const vw_tensor *input, const vw_tensor *global,
                                              const vw_tensor *output_gradient,
                                              const vw_tensor *input_gradient,
                                              const vw_tensor *global_gradient);

typedef struct vw_norm_options {
    size_t size;
    double epsilon;          /* added to the biased variance; 1e-8 by default */
    const vw_tensor *weight; /* for each channel, or null */
    const vw_tensor *bias;   /* likewise */
    /* If given, the forward call leaves here what the backward call would work out again: each
     * batch item's means and then variances, [origin rows, 2 * channels]. It is float64 for float64
     * features, and otherwise float32. */
    const vw_tensor *statistics;
} vw_norm_options;

VW_API void vw_norm_options_init(vw_norm_options *options, size_t size);

static inline vw_norm_options vw_norm_defaults(void)
{
    vw_norm_options options;
    vw_norm_options_init(&options, sizeof options);
    return options;
}

/* Gives each channel of each batch item a mean of zero and a variance of one, and then applies the
 * weight and the bias. `map` is vw_map_global() of the input's set; a row that it leaves out
 * counts as zeros. Null options are the defaults. */
VW_API vw_status vw_sparse_instance_norm(vw_map *map, const vw_tensor *input,
                                         const vw_norm_options *options, const vw_tensor *output);

VW_API vw_status vw_sparse_instance_norm_backward(vw_map *map, const vw_tensor *input,
                                                  const vw_norm_options *options,
                                                  const vw_tensor *output_gradient,
                                                  const vw_tensor *input_gradient,
                                                  const vw_tensor *weight_gradient,
                                                  const vw_tensor *bias_gradient);

/* output = relu((input - mean) / sqrt(variance + epsilon) * weight + bias + residual), with
 * whichever of them are given. The mean and the biased variance are each channel's, over all rows.
 */
typedef struct vw_batch_norm_options {
    size_t size;
    double epsilon;  /* 1e-5 by default */
    double momentum; /* this batch's share in the running values; 0.1 by default */
    bool frozen;     /* use the running values, and leave them as they are */
    bool relu;
    const vw_tensor *weight, *bias; /* for each channel */
    const vw_tensor *residual;      /* shaped like the input */
    /* For each channel, both or neither. The variance is the unbiased one, so it takes two rows to
     * move them. */
    const vw_tensor *running_mean, *running_variance;
    const vw_tensor
        *batches; /* an int64 with no axes, which counts the calls that are not frozen */
    /* The forward call leaves here the mean and the variance that it used, as the backward call
     * needs: [2, channels], float64 for float64 features and otherwise float32. */
    const vw_tensor *statistics;
} vw_batch_norm_options;

VW_API void vw_batch_norm_options_init(vw_batch_norm_options *options, size_t size);

static inline vw_batch_norm_options vw_batch_norm_defaults(void)
{
    vw_batch_norm_options options;
    vw_batch_norm_options_init(&options, sizeof options);
    return options;
}

/* The output may be the input or the residual. Null options are the defaults. */
VW_API vw_status vw_sparse_batch_norm(vw_context *context, const vw_tensor *input,
                                      const vw_batch_norm_options *options,
                                      const vw_tensor *output);

/* `output` is read only for ReLU, and may otherwise be null. Of the options' tensors, the weight
 * and the statistics are read. The input's gradient or the residual's may be the output's. */
VW_API vw_status vw_sparse_batch_norm_backward(
    vw_context *context, const vw_tensor *input, const vw_batch_norm_options *options,
    const vw_tensor *output, const vw_tensor *output_gradient, const vw_tensor *input_gradient,
    const vw_tensor *weight_gradient, const vw_tensor *bias_gradient,
    const vw_tensor *residual_gradient);

/* A dense tensor is [batch, channels, X1 .. XD] with any strides, so its channels may be last in
 * memory. A coordinate's index in it is (x - corner) / tensor stride, rounded down. A set that does
 * not fit is VW_ERROR_ARGUMENT; to tell, these calls use vw_coords_get_bounds(). */
typedef struct vw_dense_options {
    size_t size;
    bool keep_stride;                 /* the index is x - corner, with no division */
    int64_t corner[VW_MAX_DIMENSION]; /* zeros by default */
} vw_dense_options;

VW_API void vw_dense_options_init(vw_dense_options *options, size_t size);

static inline vw_dense_options vw_dense_defaults(void)
{
    vw_dense_options options;
    vw_dense_options_init(&options, sizeof options);
    return options;
}

/* Writes the features at their sites, and zeros elsewhere. It refuses to divide coordinates that
 * are no multiple of the tensor stride, since two could meet. Each of these two is the other's
 * backward call. Null options are the defaults. */
VW_API vw_status vw_sparse_to_dense(vw_coords *coords, const vw_tensor *features,
                                    const vw_dense_options *options, const vw_tensor *dense);

VW_API vw_status vw_sparse_from_dense(vw_coords *coords, const vw_tensor *dense,
                                      const vw_dense_options *options, const vw_tensor *features);

#endif
