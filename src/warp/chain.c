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
    const bool is_last = may_be_last && tensor && tensor->rank == 3 && tensor->shape[2] == 1;
    const int axes = is_last ? 1 : chain->dimension;
    VW_TRY(vw_chain_check(chain, tensor, name, 3, (int64_t[]){chain->items, chain->points, axes}));
    *view = (point_view){tensor->data, tensor->strides[0], tensor->strides[1], tensor->strides[2],
                         .first_axis = chain->dimension - axes};
    return VW_OK;
}

vw_status vw_chain_take_points(const vw_chain *chain, vw_buffers *scratch, point_view *view)
{
    const int64_t item_stride = (int64_t)chain->points * chain->dimension;
    *view =
        (point_view){.item_stride = item_stride, .point_stride = 1, .axis_stride = chain->points};
    return vw_buffers_take(scratch, chain->items * item_stride * vw_dtype_size(chain->dtype),
                           &view->data);
}

vw_status vw_chain_start_pass(const vw_chain *chain, int stage, vw_buffers *scratch,
                              flow_pass *pass)
{
    const vw_warp *warp = &chain->stages[stage];
    *pass = vw_flow_in(warp->space, chain->items, chain->points);
    pass->solver = (int)warp->solver;
    pass->steps = warp->steps;
    pass->from = chain->from;
    pass->grid = chain->grid;
    pass->output_on_grid = !chain->from.data;
    return vw_flow_make_tables(warp->space, warp->theta, warp->time, scratch, &pass->tables);
}

/* From the chain's own points if `from` has no data. */
static vw_status move_stage(const vw_chain *chain, int stage, bool exactly, point_view from,
                            const vw_chain_end *end)
{
    VW_SCRATCH(scratch, chain->context);
    flow_pass pass;
    VW_TRY(vw_chain_start_pass(chain, stage, &scratch, &pass));
    pass.solver = exactly ? SOLVER_EXACT : pass.solver;
    pass.from = from.data ? from : pass.from;
    pass.to = end->points;
    pass.image = end->image;
    return vw_flow_run(chain->stages[stage].space, chain->dtype, JOB_MOVE, &pass);
}

vw_status vw_chain_move(const vw_chain *chain, const vw_chain_end *end)
{
    VW_SCRATCH(scratch, chain->context);
    vw_chain_end between = {0};
    if (chain->count > 1)
        VW_TRY(vw_chain_take_points(chain, &scratch, &between.points));
    for (int stage = 0; stage < chain->count; stage++)
        VW_TRY(move_stage(chain, stage, false, stage ? between.points : chain->from,
                          stage + 1 < chain->count ? &between : end));
    return VW_OK;
}

static vw_status find_theta_gradient(const vw_chain *chain, const vw_warp *warp,
                                     const flow_pass *pass, const vw_tensor *gradient)
{
    VW_SCRATCH(scratch, chain->context);
    total_pass total = {.sums = pass->sums};
    VW_TRY(VW_TAKE(&scratch, (size_t)chain->items * pass->table_size, &total.totals));
    VW_TRY(vw_flow_run(warp->space, chain->dtype, JOB_ACCUMULATE, pass));
    VW_TRY(vw_each_total_sum(chain->context, &total, chain->items, pass->table_size));
    const vectors tables = {total.totals, pass->table_size, 1, true};
    const vectors theta = {gradient->data, gradient->strides[0], gradient->strides[1],
                           chain->dtype == VW_FLOAT64};
    return vw_flow_pull_tables(warp->space, chain->items, tables, warp->time, theta);
}

static vw_status pull_stage(const vw_chain *chain, int stage, point_view from,
                            const vw_chain_end *end, point_view from_gradient,
                            const vw_tensor *theta_gradient)
{
    const vw_warp *warp = &chain->stages[stage];
    VW_SCRATCH(scratch, chain->context);
    flow_pass pass;
    VW_TRY(vw_chain_start_pass(chain, stage, &scratch, &pass));
    pass.from = from;
    pass.to_gradient = end->points;
    pass.image = end->image;
    pass.from_gradient = from_gradient;
    if (theta_gradient)
        VW_TRY(vw_exact_sums_take(&scratch, chain->dtype, chain->items, pass.table_size,
                                  chain->points, GROWTH_BITS + 1, &pass.sums));
    VW_TRY(vw_flow_run(warp->space, chain->dtype, JOB_DIFFERENTIATE, &pass));
    return theta_gradient ? find_theta_gradient(chain, warp, &pass, theta_gradient) : VW_OK;
}

/* The points that go into each stage, of which all but the first are in one allocation. */
static vw_status record_stages(const vw_chain *chain, vw_buffers *scratch, point_view *inputs)
{
    vw_chain stacked = {
        .dtype = chain->dtype, .dimension = chain->dimension, .points = chain->points};
    vw_chain_end next = {0};
    inputs[0] = chain->from;
    if (chain->count == 1)
        return VW_OK;
    if (__builtin_mul_overflow(chain->items, chain->count - 1, &stacked.items))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%d items are too many for so long a chain",
                       chain->items);
    VW_TRY(vw_chain_take_points(&stacked, scratch, &next.points));
    for (int stage = 1; stage < chain->count; stage++) {
        VW_TRY(move_stage(chain, stage - 1, true, inputs[stage - 1], &next));
        inputs[stage] = next.points;
        next.points.data = (char *)next.points.data +
                           chain->items * next.points.item_stride * vw_dtype_size(chain->dtype);
    }
    return VW_OK;
}

vw_status vw_chain_backward(const vw_chain *chain, const vw_chain_end *end,
                            const vw_tensor *const *theta_gradients,
                            const vw_tensor *points_gradient)
{
    int earliest = points_gradient ? 0 : chain->count; /* stage whose points' gradient is needed */
    for (int stage = chain->count - 1; theta_gradients && stage >= 0; stage--) {
        const vw_tensor *theta = chain->stages[stage].theta;
        if (theta_gradients[stage])
            VW_TRY(vw_chain_check(chain, theta_gradients[stage], "one of theta_gradients", 2,
                                  theta->shape));
        earliest = theta_gradients[stage] ? min_int(earliest, stage) : earliest;
    }
    VW_SCRATCH(scratch, chain->context);
    vw_chain_end between = {0};
    if (points_gradient)
        VW_TRY(vw_chain_view(chain, points_gradient, "points_gradient", false, &between.points));
    else if (earliest < chain->count)
        VW_TRY(vw_chain_take_points(chain, &scratch, &between.points));
    else if (!end->image.gradient.limbs)
        return VW_OK;

    point_view inputs[VW_MAX_CHAIN];
    VW_TRY(record_stages(chain, &scratch, inputs));
    for (int stage = chain->count - 1; stage >= min_int(earliest, chain->count - 1); stage--)
        VW_TRY(pull_stage(chain, stage, inputs[stage], stage + 1 < chain->count ? &between : end,
                          between.points, theta_gradients ? theta_gradients[stage] : NULL));
    return VW_OK;
}
