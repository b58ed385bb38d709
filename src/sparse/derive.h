/* Sets that are made from other sets. */
#ifndef VW_SPARSE_DERIVE_H
#define VW_SPARSE_DERIVE_H

#include "sparse/map.h"

/* The set's tensor stride times `stride`, if that fits. */
vw_status vw_coords_coarser_stride(const vw_coords *coords, const int *stride, int *tensor_stride);

/* Files every coordinate + offset; with `on_stride_only`, those that are multiples of the key's
 * tensor stride. */
vw_status vw_coords_generate(vw_coords *coords, const vw_offsets *offsets, const vw_key *key,
                             bool on_stride_only, vw_coords **generated);

#endif
