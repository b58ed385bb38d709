/* The two products behind a convolution's three passes, as the back ends get them. */
#ifndef VW_SPARSE_CONV_H
#define VW_SPARSE_CONV_H

#include "core/simd.h"
#include "sparse/conv_pass.h"
#include "sparse/map.h"

/* output = relu(channels(sum) + residual), over the rows of `map`. */
typedef struct vw_convolution {
    vw_map *map;
    matrix input, output;
    weight_view weights; /* by slot, so in reverse for a mirrored map */
    channel_affine channels;
    matrix residual;
    bool relu, tf32;
} vw_convolution;

/* For each slot, the sum over its pairs of the outer product of an input row and a gradient row. */
typedef struct vw_outer_products {
    pair_lists pairs;
    int input_rows, rows; /* of the next two */
    matrix input, gradient;
    matrix sums; /* [slots, input channels * gradient channels] */
    bool tf32;
} vw_outer_products;

VW_REAL_DECLARE(vw_status, vw_convolve_cpu, vw_context *context, const vw_convolution *job);
VW_REAL_DECLARE(vw_status, vw_sum_products_cpu, vw_context *context, const vw_outer_products *job);

vw_status vw_convolve_gpu(vw_context *context, const vw_convolution *job);
vw_status vw_sum_products_gpu(vw_context *context, const vw_outer_products *job);

#endif
