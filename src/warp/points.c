/* The operations that give points, or their cells and velocities. */
#include "device/tensor.h"
#include "warp/chain.h"

vw_status vw_warp_cells(vw_warp_space *space, const vw_tensor *points, const vw_tensor *cells)
{
    VW_REQUIRE(space);
    VW_REQUIRE(points);
    vw_chain chain = {
        .context = space->info.context,
        .dtype = points->dtype == VW_FLOAT64 ? VW_FLOAT64 : VW_FLOAT32,
        .dimension = space->info.dimension,
        .items = 1,
    };
    VW_TRY(vw_chain_read_points(&chain, points));
    flow_pass pass = vw_flow_in(space, 1, chain.points);
    chain.dtype = VW_INT32;
    VW_TRY(vw_chain_check(&chain, cells, "cells", 1, (int64_t[]){chain.points}));
    pass.from = chain.from;
    pass.cells = (point_view){cells->data, .point_stride = cells->strides[0]};
    return vw_flow_run(space, points->dtype, JOB_PROBE, &pass);
}

vw_status vw_warp_velocity(const vw_warp *warp, const vw_tensor *points,
                           const vw_tensor *velocities)
{
    vw_chain chain;
    point_view to;
    VW_TRY(vw_chain_read(warp, __func__, &chain));
    VW_TRY(vw_chain_read_points(&chain, points));
    VW_TRY(vw_chain_view(&chain, velocities, "velocities", true, &to));
    VW_SCRATCH(scratch, chain.context);
    flow_pass pass;
    chain.stages->time = 1;
    VW_TRY(vw_chain_start_pass(&chain, 0, &scratch, &pass));
    pass.to = to;
    return vw_flow_run(chain.stages->space, chain.dtype, JOB_PROBE, &pass);
}

/* A velocity is linear in theta, and has the derivative that a point has in a field of zeros. */
static vw_status pull_velocity_to_theta(const vw_chain *chain, point_view upstream,
                                        const vw_tensor *theta_gradient)
{
    VW_SCRATCH(scratch, chain->context);
    flow_pass pass = vw_chain_pass(chain, 0);
    pass.to_gradient = upstream;
    VW_TRY(vw_flow_set_fields(chain->stages->space, chain->stages->theta, 0, &scratch, &pass));
    VW_TRY(vw_take_points(&pass, chain->dtype, &scratch, &pass.from_gradient));
    return vw_chain_pull(chain, 0, &pass, theta_gradient);
}

static vw_status pull_velocity_to_points(const vw_chain *chain, point_view upstream,
                                         const vw_tensor *points_gradient)
{
    VW_SCRATCH(scratch, chain->context);
    point_view result;
    flow_pass pass;
    VW_TRY(vw_chain_view(chain, points_gradient, "points_gradient", false, &result));
    VW_TRY(vw_chain_start_pass(chain, 0, &scratch, &pass));
    pass.to_gradient = upstream;
    pass.from_gradient = result;
    return vw_flow_run(chain->stages->space, chain->dtype, JOB_PROBE, &pass);
}

vw_status vw_warp_velocity_backward(const vw_warp *warp, const vw_tensor *points,
                                    const vw_tensor *velocities_gradient,
                                    const vw_tensor *theta_gradient,
                                    const vw_tensor *points_gradient)
{
    vw_chain chain;
    point_view upstream;
    VW_TRY(vw_chain_read(warp, __func__, &chain));
    VW_TRY(vw_chain_read_points(&chain, points));
    VW_TRY(vw_chain_view(&chain, velocities_gradient, "velocities_gradient", true, &upstream));
    VW_TRY(vw_chain_check_theta_gradient(&chain, 0, theta_gradient, "theta_gradient"));
    chain.stages->time = 1;
    if (points_gradient)
        VW_TRY(pull_velocity_to_points(&chain, upstream, points_gradient));
    return theta_gradient ? pull_velocity_to_theta(&chain, upstream, theta_gradient) : VW_OK;
}

vw_status vw_warp_points(const vw_warp *warp, const vw_tensor *points, const vw_tensor *moved)
{
    vw_chain chain;
    vw_chain_end end = {0};
    VW_TRY(vw_chain_read(warp, NULL, &chain));
    VW_TRY(vw_chain_read_points(&chain, points));
    VW_TRY(vw_chain_view(&chain, moved, "moved", true, &end.points));
    if (moved->data && moved->data == points->data && points->rank == 2 && chain.items > 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "moved overlaps points, which all the items share");
    return vw_chain_run(&chain, JOB_MOVE, &end);
}

vw_status vw_warp_points_backward(const vw_warp *warp, const vw_tensor *points,
                                  const vw_tensor *moved_gradient,
                                  const vw_tensor *const *theta_gradients,
                                  const vw_tensor *points_gradient)
{
    vw_chain chain;
    vw_chain_end end = {0};
    VW_TRY(vw_chain_read(warp, NULL, &chain));
    VW_TRY(vw_chain_read_points(&chain, points));
    VW_TRY(vw_chain_view(&chain, moved_gradient, "moved_gradient", true, &end.points));
    return vw_chain_backward(&chain, &end, theta_gradients, points_gradient);
}

vw_status vw_warp_trajectory(const vw_warp *warp, const vw_tensor *points, const vw_tensor *path)
{
    vw_chain chain;
    VW_TRY(vw_chain_read(warp, __func__, &chain));
    VW_TRY(vw_chain_read_points(&chain, points));
    VW_TRY(vw_check_given(chain.context, path, "path"));
    const int64_t frames = path->rank == 4 && path->shape[1] <= VW_MAX_POINTS ? path->shape[1] : 1;
    VW_TRY(vw_chain_check(&chain, path, "path", 4,
                          (int64_t[]){chain.items, frames, chain.points, chain.dimension}));
    if (frames == 0)
        return VW_OK;
    VW_SCRATCH(scratch, chain.context);
    flow_pass pass;
    VW_TRY(vw_chain_start_pass(&chain, 0, &scratch, &pass));
    pass.frames = (int)frames;
    pass.steps = (pass.steps - 1) / pass.frames + 1;
    pass.to = (point_view){path->data, path->strides[0], path->strides[2], path->strides[3],
                           .other_stride = path->strides[1]};
    return vw_flow_run(chain.stages->space, chain.dtype, JOB_MOVE, &pass);
}
