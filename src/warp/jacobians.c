/* The derivatives of moved points, by the points and by theta. */
#include "device/tensor.h"
#include "warp/chain.h"
#include "warp/tables.h"

enum {
    CHUNK_BYTES = 64 << 20 /* of the points' own gradients by the tables */
};

/* [B, P] */
static vw_status view_scalars(const vw_chain *chain, const vw_tensor *tensor, const char *name,
                              point_view *view)
{
    VW_TRY(vw_chain_check(chain, tensor, name, 2, (int64_t[]){chain->items, chain->points}));
    *view = (point_view){tensor->data, tensor->strides[0], .point_stride = tensor->strides[1]};
    return VW_OK;
}

vw_status vw_warp_jacobian(const vw_warp *warp, const vw_tensor *points, const vw_tensor *jacobians,
                           const vw_tensor *log_determinants)
{
    vw_chain chain;
    vw_chain_end end = {0};
    VW_TRY(vw_chain_read(warp, NULL, &chain));
    VW_TRY(vw_chain_read_points(&chain, points));
    if (jacobians) {
        const int64_t shape[] = {chain.items, chain.points, chain.dimension, chain.dimension};
        VW_TRY(vw_chain_check(&chain, jacobians, "jacobians", 4, shape));
        const int64_t *strides = jacobians->strides;
        end.jacobians = (point_view){jacobians->data, strides[0], strides[1], strides[2],
                                     .other_stride = strides[3]};
    }
    if (log_determinants)
        VW_TRY(view_scalars(&chain, log_determinants, "log_determinants", &end.log_determinants));
    return vw_chain_run(&chain, JOB_DIFFERENTIATE, &end);
}

vw_status vw_warp_log_determinant_backward(const vw_warp *warp, const vw_tensor *points,
                                           const vw_tensor *log_determinants_gradient,
                                           const vw_tensor *theta_gradient,
                                           const vw_tensor *points_gradient)
{
    vw_chain chain;
    VW_TRY(vw_chain_read(warp, __func__, &chain));
    if (chain.dimension != 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is for a dimension of 1, not %d", __func__,
                       chain.dimension);
    VW_TRY(vw_chain_read_points(&chain, points));
    flow_pass pass = vw_chain_pass(&chain, 0);
    VW_TRY(view_scalars(&chain, log_determinants_gradient, "log_determinants_gradient",
                        &pass.log_determinants_gradient));
    VW_TRY(vw_chain_check_theta_gradient(&chain, 0, theta_gradient, "theta_gradient"));
    if (points_gradient)
        VW_TRY(
            vw_chain_view(&chain, points_gradient, "points_gradient", false, &pass.from_gradient));
    VW_SCRATCH(scratch, chain.context);
    const vw_warp *own = chain.stages;
    VW_TRY(vw_flow_set_fields(own->space, own->theta, own->time, &scratch, &pass));
    return vw_chain_pull(&chain, 0, &pass, theta_gradient);
}

/* A backward pass for each moved coordinate, in which every point keeps sums of its own. `rows` is
 * the first of the chunk's in the result. */
static vw_status differentiate_chunk(const vw_chain *chain, flow_pass pass, char *units, char *rows)
{
    const vw_warp *warp = chain->stages;
    const size_t size = vw_dtype_size(chain->dtype);
    const int64_t parameters = warp->space->info.parameters;
    const int count = pass.items * pass.points;
    const size_t sums_bytes = size * count * pass.table_size;
    const bool is_double = chain->dtype == VW_FLOAT64;
    VW_SCRATCH(scratch, chain->context);
    VW_TRY(vw_take_points(&pass, chain->dtype, &scratch, &pass.from_gradient));
    VW_TRY(vw_buffers_take(&scratch, sums_bytes, &pass.point_sums));
    for (int axis = 0; axis < chain->dimension; axis++) {
        pass.to_gradient = (point_view){units + (MAX_WARP_AXES - axis) * size, .axis_stride = 1};
        VW_TRY(vw_fill(chain->context, pass.point_sums, 0, sums_bytes));
        VW_TRY(vw_flow_run(warp->space, chain->dtype, JOB_DIFFERENTIATE, &pass));
        VW_TRY(vw_flow_run(warp->space, chain->dtype, JOB_ACCUMULATE, &pass));
        const vectors sums = {pass.point_sums, pass.table_size, 1, is_double};
        const vectors result = {rows + axis * parameters * size, chain->dimension * parameters, 1,
                                is_double};
        VW_TRY(vw_tables_pull(warp->space, count, sums, warp->time, result));
    }
    return VW_OK;
}

/* A one amid zeros, so that each unit vector is a view of it. */
static vw_status upload_units(vw_dtype dtype, vw_buffers *scratch, char **units)
{
    static const float floats[2 * MAX_WARP_AXES] = {[MAX_WARP_AXES] = 1};
    static const double doubles[2 * MAX_WARP_AXES] = {[MAX_WARP_AXES] = 1};
    const size_t bytes = dtype == VW_FLOAT64 ? sizeof doubles : sizeof floats;
    VW_TRY(vw_buffers_take(scratch, bytes, units));
    return vw_copy(scratch->context, *units, dtype == VW_FLOAT64 ? (const void *)doubles : floats,
                   bytes);
}

vw_status vw_warp_theta_jacobian(const vw_warp *warp, const vw_tensor *points,
                                 const vw_tensor *jacobians)
{
    vw_chain chain;
    VW_TRY(vw_chain_read(warp, __func__, &chain));
    VW_TRY(vw_chain_read_points(&chain, points));
    const int64_t parameters = chain.stages->space->info.parameters;
    VW_TRY(vw_chain_check(&chain, jacobians, "jacobians", 4,
                          (int64_t[]){chain.items, chain.points, chain.dimension, parameters}));
    if (!vw_tensor_is_packed(jacobians))
        return VW_FAIL(VW_ERROR_ARGUMENT, "jacobians must be densely packed");
    if (vw_tensor_elements(jacobians) == 0)
        return VW_OK;

    VW_SCRATCH(scratch, chain.context);
    const vw_warp *own = chain.stages;
    flow_pass whole = vw_chain_pass(&chain, 0);
    char *units;
    VW_TRY(vw_tables_recipe(own->space, own->theta, own->time, &whole.recipe));
    VW_TRY(vw_tables_make(&whole.recipe, chain.items, &scratch, &whole.tables));
    VW_TRY(upload_units(chain.dtype, &scratch, &units));
    const size_t size = vw_dtype_size(chain.dtype);
    const int most = max_int(1, (int)(CHUNK_BYTES / (size * whole.table_size)));
    const int most_items = max_int(1, most / chain.points);
    for (int64_t item = 0; item < chain.items; item += most_items) {
        for (int64_t first = 0; first < chain.points; first += most) {
            flow_pass pass = whole;
            pass.items = min_int(most_items, (int)(chain.items - item));
            pass.points = min_int(most, (int)(chain.points - first));
            pass.tables = (const char *)whole.tables + item * whole.table_size * size;
            pass.from.data =
                (char *)whole.from.data +
                (item * whole.from.item_stride + first * whole.from.point_stride) * size;
            const int64_t row = (item * chain.points + first) * chain.dimension;
            VW_TRY(differentiate_chunk(&chain, pass, units,
                                       (char *)jacobians->data + row * parameters * size));
        }
    }
    return VW_OK;
}
