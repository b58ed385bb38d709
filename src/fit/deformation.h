/* The inside of a deformation. */
#ifndef VW_FIT_DEFORMATION_H
#define VW_FIT_DEFORMATION_H

#include <voxweld/warp.h>

#include "device/buffers.h"
#include "fit/grid.h"
#include "fit/host.h"

struct vw_deformation {
    vw_deformation_info info;
    vw_deformation_frames frames;
    double affine[VW_WARP_MAX_DIMENSION * (VW_WARP_MAX_DIMENSION + 1)];
    vw_host_arrays host;
};

/* Of the options it takes the tessellation, the domain and what the field does outside that.
 * `velocities` is [vertex_count, n], and a count other than the space's is refused. */
vw_status vw_deformation_build(vw_context *context, const vw_warp_space_options *options,
                               const double *velocities, int64_t vertex_count,
                               const vw_deformation_frames *frames, vw_deformation **deformation);

/* A deformation as a call's options ask for it: an affine map, the flow, and another. */
typedef struct vw_route {
    vw_deform_options options;
    vw_context *context;
    vw_affine before, after;
    const vw_grid *from, *to; /* of the frames in which points start and end */
} vw_route;

/* Refuses data, by `name`, of another dimension. */
vw_status vw_route_plan(const vw_deformation *deformation, const vw_deform_options *options,
                        const char *name, int dimension, vw_route *route);

/* The route's flow, whose `theta` this puts on the device as float32 or float64. */
vw_status vw_route_flow(const vw_deformation *deformation, const vw_route *route, vw_dtype dtype,
                        vw_buffers *scratch, vw_tensor *theta, vw_warp *warp);

#endif
