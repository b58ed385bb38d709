/* Sparse layers and warps on the double, whose kernels write nothing. */
#ifndef VW_TESTS_FAKE_LAYERS_H
#define VW_TESTS_FAKE_LAYERS_H

#include <voxweld/sparse.h>
#include <voxweld/warp.h>

/* A set that says it has rows, where an insertion would read back none. */
vw_status pretend_set(vw_coord_manager *manager, int rows, vw_coords **set);

/* Forward and backward, with every option and every gradient. */
vw_status pretend_conv(vw_map *map, vw_dtype dtype, bool tf32, int inputs, int outputs);

/* Makes a space, and resamples with it forward and backward. */
vw_status pretend_warp(vw_context *context, const vw_warp_space_options *options, vw_dtype dtype);

#endif
