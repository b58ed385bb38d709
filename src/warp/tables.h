/* From theta to the solvers' tables, and from the solvers' sums back to gradients by theta. */
#ifndef VW_WARP_TABLES_H
#define VW_WARP_TABLES_H

#include "device/buffers.h"
#include "warp/flow_pass.h"

#include <voxweld/warp_space.h>

/* Of a [B, d]. */
vectors vw_vectors_of(const vw_tensor *tensor);

/* How the local matrices of each theta, times `time`, are made. */
vw_status vw_tables_recipe(vw_warp_space *space, const vw_tensor *theta, double time,
                           table_recipe *recipe);

/* Makes them, in theta's dtype and in memory from `scratch`. */
vw_status vw_tables_make(const table_recipe *recipe, int items, vw_buffers *scratch,
                         const void **tables);

/* The transpose of that, from gradients by the tables to those by theta. */
vw_status vw_tables_pull(vw_warp_space *space, int items, vectors tables, double time,
                         vectors theta);

/* Zeros, with room for `terms` in each, any of which may be 2^growth_bits times the bound. */
vw_status vw_exact_sums_take(vw_buffers *scratch, vw_dtype dtype, int items, int64_t size,
                             int64_t terms, int growth_bits, exact_sums *sums);

#endif
