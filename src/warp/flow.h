/* Running a solver's job on a space's device, with the linear maps before and after it. */
#ifndef VW_WARP_FLOW_H
#define VW_WARP_FLOW_H

#include "core/simd.h"
#include "device/buffers.h"
#include "warp/flow_pass.h"

#include <voxweld/warp_space.h>

#define VW_DECLARE_FLOW(name)                                                                      \
    VW_REAL_DECLARE(void, name, const flow_pass *pass, flow_job job, int item, int first, int end)
VW_DECLARE_FLOW(vw_flow_line);
VW_DECLARE_FLOW(vw_flow_triangles);
VW_DECLARE_FLOW(vw_flow_tetrahedra);
VW_DECLARE_FLOW(vw_flow_boxes);

/* A pass in the space's domain, with nothing to read or write yet. */
flow_pass vw_flow_in(const vw_warp_space *space, int items, int points);

vw_status vw_flow_run(vw_warp_space *space, vw_dtype dtype, flow_job job, const flow_pass *pass);

/* The local matrices of each theta, times `time`, in memory from `scratch`. */
vw_status vw_flow_make_tables(vw_warp_space *space, const vw_tensor *theta, double time,
                              vw_buffers *scratch, const void **tables);

/* The transpose of that, from gradients by the tables to those by theta. */
vw_status vw_flow_pull_tables(vw_warp_space *space, int items, vectors tables, double time,
                              vectors theta);

/* Zeros, with room for `terms` in each, any of which may be 2^growth_bits times the bound. */
vw_status vw_exact_sums_take(vw_buffers *scratch, vw_dtype dtype, int items, int64_t size,
                             int64_t terms, int growth_bits, exact_sums *sums);

#endif
