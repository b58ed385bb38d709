#include "warp/chain.h"

#include "core/options.h"
#include "device/tensor.h"

#include <math.h>
#include <string.h>

static const vw_warp DEFAULTS = {.time = 1, .steps = 50};

VW_OPTIONS_END_WITH(vw_warp, then);
_Static_assert(SOLVER_LIBCPAB == (int)VW_SOLVER_LIBCPAB && MAX_WARP_AXES == VW_WARP_MAX_DIMENSION,
               "flow_pass.h has copies");

void vw_warp_init(vw_warp *warp, size_t size)
{
    vw_options_init(warp, size, &DEFAULTS, sizeof DEFAULTS);
}

vw_status vw_chain_check(const vw_chain *chain, const vw_tensor *tensor, const char *name, int rank,
                         const int64_t *shape)
{
    VW_TRY(vw_check_on_device(chain->context, tensor, name));
    if (tensor->dtype != chain->dtype || tensor->rank != rank ||
        memcmp(tensor->shape, shape, rank * sizeof *shape) != 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %s %s; it must be %s %s", name,
                       vw_dtype_name(tensor->dtype), vw_shape_of(tensor).text,
                       vw_dtype_name(chain->dtype), vw_shape_as_text(rank, shape).text);
    return VW_OK;
}

static vw_status start_chain(const vw_warp *first, vw_chain *chain)
{
    const vw_tensor *theta = first->theta;
    chain->context = first->space->info.context;
    VW_TRY(vw_check_on_device(chain->context, theta, "theta"));
    if ((theta->dtype != VW_FLOAT32 && theta->dtype != VW_FLOAT64) || theta->rank != 2 ||
        theta->shape[0] > VW_MAX_POINTS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "theta is %s %s; it must be float32 or float64 [B, %lld]",
                       vw_dtype_name(theta->dtype), vw_shape_of(theta).text,
                       (long long)first->space->info.parameters);
    chain->dtype = theta->dtype;
    chain->items = (int)theta->shape[0];
    chain->dimension = first->space->info.dimension;
    return VW_OK;
}

static vw_status check_stage(const vw_chain *chain, const vw_warp *stage)
{
    const vw_warp_space_info *info = &stage->space->info;
    if (info->context != chain->context || info->dimension != chain->dimension)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the space of `then` has another context or dimension");
    if (!isfinite(stage->time))
        return VW_FAIL(VW_ERROR_ARGUMENT, "time is %g; it must be finite", stage->time);
    if ((unsigned)stage->solver > VW_SOLVER_LIBCPAB)
        return VW_FAIL(VW_ERROR_ARGUMENT, "solver is %d, which is no vw_solver", stage->solver);
    if (stage->solver != VW_SOLVER_EXACT && stage->steps < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "steps is %d; it must be at least 1", stage->steps);
    return vw_chain_check(chain, stage->theta,
                          stage == chain->stages ? "theta" : "the theta of `then`", 2,
                          (int64_t[]){chain->items, info->parameters});
}

vw_status vw_chain_read(const vw_warp *warp, const char *single, vw_chain *chain)
{
    VW_REQUIRE(warp);
    chain->from = (point_view){0};
    chain->grid = (lattice){0};
    for (chain->count = 0; warp; chain->count++) {
        if (single && chain->count == 1)
            return VW_FAIL(VW_ERROR_ARGUMENT, "%s is for a single warp, with no `then`", single);
        if (chain->count == VW_MAX_CHAIN)
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "`then` leads to more than %d warps, or round in a circle",
                           VW_MAX_CHAIN);
        vw_warp *stage = &chain->stages[chain->count];
        *stage = DEFAULTS;
        VW_TRY(vw_options_read(stage, sizeof *stage, warp, "vw_warp_of"));
        VW_REQUIRE(stage->space);
        if (chain->count == 0)
            VW_TRY(start_chain(stage, chain));
        VW_TRY(check_stage(chain, stage));
        warp = stage->then;
    }
    return VW_OK;
}

vw_status vw_chain_set_points(vw_chain *chain, int64_t count)
{
    if (count > VW_MAX_POINTS || (count / FLOW_THREADS + 1) * chain->items > VW_MAX_POINTS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%d items of %lld points are too many for one call",
                       chain->items, (long long)count);
    chain->points = (int)count;
    return VW_OK;
}

vw_status vw_chain_read_points(vw_chain *chain, const vw_tensor *points)
{
    VW_TRY(vw_check_given(chain->context, points, "points"));
    const bool shared = points->rank == 2;
    const int64_t shape[] = {chain->items, points->rank > 1 ? points->shape[!shared] : 0,
                             chain->dimension};
    VW_TRY(vw_chain_check(chain, points, "points", 3 - shared, shape + shared));
    chain->from =
        (point_view){points->data, shared ? 0 : points->strides[0], points->strides[!shared],
                     .axis_stride = points->strides[!shared + 1]};
    return vw_chain_set_points(chain, shape[1]);
}

vw_status vw_chain_view(const vw_chain *chain, const vw_tensor *tensor, const char *name,
                        bool may_be_last, point_view *view)
{
    VW_TRY(vw_check_given(chain->context, tensor, name));
    const bool is_last = may_be_last && tensor->rank == 3 && tensor->shape[2] == 1;
    const int axes = is_last ? 1 : chain->dimension;
    VW_TRY(vw_chain_check(chain, tensor, name, 3, (int64_t[]){chain->items, chain->points, axes}));
    *view = (point_view){tensor->data, tensor->strides[0], tensor->strides[1], tensor->strides[2],
                         .first_axis = chain->dimension - axes};
    return VW_OK;
}

vw_status vw_take_points(const flow_pass *pass, vw_dtype dtype, vw_buffers *scratch,
                         point_view *view)
{
    const int64_t item_stride = (int64_t)pass->points * pass->space.dimension;
    *view =
        (point_view){.item_stride = item_stride, .point_stride = 1, .axis_stride = pass->points};
    return vw_buffers_take(scratch, pass->items * item_stride * vw_dtype_size(dtype), &view->data);
}

flow_pass vw_chain_pass(const vw_chain *chain, int stage)
{
    const vw_warp *warp = &chain->stages[stage];
    flow_pass pass = vw_flow_in(warp->space, chain->items, chain->points);
    pass.solver = (int)warp->solver;
    pass.steps = warp->steps;
    pass.from = chain->from;
    pass.grid = chain->grid;
    pass.output_on_grid = !chain->from.data;
    return pass;
}

vw_status vw_chain_start_pass(const vw_chain *chain, int stage, vw_buffers *scratch,
                              flow_pass *pass)
{
    const vw_warp *warp = &chain->stages[stage];
    *pass = vw_chain_pass(chain, stage);
    return vw_flow_set_fields(warp->space, warp->theta, warp->time, scratch, pass);
}

vw_status vw_chain_run(const vw_chain *chain, flow_job job, const vw_chain_end *end)
{
    VW_SCRATCH(scratch, chain->context);
    point_view between = {0};
    for (int stage = 0; stage < chain->count; stage++) {
        const bool is_last = stage + 1 == chain->count;
        VW_SCRATCH(tables, chain->context);
        flow_pass pass;
        VW_TRY(vw_chain_start_pass(chain, stage, &tables, &pass));
        if (stage > 0)
            pass.from = between;
        else if (!is_last)
            VW_TRY(vw_take_points(&pass, chain->dtype, &scratch, &between));
        pass.to = is_last ? end->points : between;
        if (is_last)
            pass.image = end->image;
        pass.jacobians = end->jacobians;
        pass.log_determinants = end->log_determinants;
        pass.continues = stage > 0;
        VW_TRY(vw_flow_run(chain->stages[stage].space, chain->dtype, job, &pass));
    }
    return VW_OK;
}
