/* Running a solver's job on a space's device. */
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

/* Gives the pass the field of each theta, times `time`. Any memory for that is from `scratch`. */
vw_status vw_flow_set_fields(vw_warp_space *space, const vw_tensor *theta, double time,
                             vw_buffers *scratch, flow_pass *pass);

vw_status vw_flow_run(vw_warp_space *space, vw_dtype dtype, flow_job job, const flow_pass *pass);

/* In flow_gpu.c. Whether thread blocks had best follow the pass's recipe themselves. */
bool vw_flow_blocks_make_tables(const vw_warp_space *space, const flow_pass *pass);
vw_status vw_flow_run_on_gpu(vw_warp_space *space, vw_dtype dtype, flow_job job, flow_pass *pass);

#endif
