#include "warp/tables.h"

#include "device/builtin.h"
#include "warp/space.h"

enum {
    BASIS,
    TO_LOCAL,
};

/* `stored` has the entries in the order that the device wants. */
static vw_status upload(vw_warp_space *space, const vw_linear *stored, device_map *map)
{
    const size_t entries = vw_linear_entries(stored);
    VW_SCRATCH(scratch, space->info.context);
    VW_TRY(VW_UPLOAD(&scratch, stored->values, entries, &map->values));
    if (stored->ends) {
        VW_TRY(VW_UPLOAD(&scratch, stored->ends, stored->rows, &map->ends));
        VW_TRY(VW_UPLOAD(&scratch, stored->indices, entries, &map->indices));
    }
    vw_buffers_move_all(&scratch, &space->buffers);
    return VW_OK;
}

static vw_status find_map(vw_warp_space *space, int which, bool transposed, device_map *map)
{
    *map = space->device_maps[which][transposed];
    if (map->rows || map->columns) /* every map has the vertices on one side */
        return VW_OK;
    const vw_linear *host = which == BASIS ? &space->basis : &space->to_local;
    map->rows = transposed ? host->columns : host->rows;
    map->columns = transposed ? host->rows : host->columns;
    const bool by_columns = transposed != vw_linear_is_dense(host);
    VW_LINEAR(columns, 0);
    if (by_columns)
        VW_TRY(vw_linear_transpose(host, &columns));
    VW_TRY(upload(space, by_columns ? &columns : host, map));
    space->device_maps[which][transposed] = *map;
    return VW_OK;
}

static vw_status apply(vw_context *context, apply_pass pass)
{
    const device_map *map = &pass.map;
    if (!vw_on_gpu(context))
        return vw_each_apply_map(context, &pass, pass.items, groups_of(map->rows, CPU_RUN));
    if (!is_wide(map) || map->rows == 0 || pass.items == 0)
        return vw_each_apply_map(context, &pass, pass.items, map->rows);
    const vw_builtin kernel = {
        .program = "warp/wide_map.cu",
        .name = "apply_wide_map",
        .groups = {groups_of(map->rows, WIDE_TILE_ROWS) * groups_of(pass.items, WIDE_TILE_ITEMS)},
        .threads = {WIDE_TILE_ROWS, WIDE_TILE_ITEMS},
    };
    return vw_builtin_launch(context, &kernel, &pass);
}

static vw_status take_vectors(vw_buffers *scratch, int items, int size, bool is_double,
                              vectors *taken)
{
    *taken = (vectors){NULL, size, 1, is_double};
    return vw_buffers_take(
        scratch, (size_t)items * size * (is_double ? sizeof(double) : sizeof(float)), &taken->data);
}

vectors vw_vectors_of(const vw_tensor *tensor)
{
    return (vectors){tensor->data, tensor->strides[0], tensor->strides[1],
                     tensor->dtype == VW_FLOAT64};
}

vw_status vw_tables_recipe(vw_warp_space *space, const vw_tensor *theta, double time,
                           table_recipe *recipe)
{
    recipe->theta = vw_vectors_of(theta);
    recipe->time = time;
    VW_TRY(find_map(space, BASIS, false, &recipe->basis));
    return find_map(space, TO_LOCAL, false, &recipe->to_local);
}

vw_status vw_tables_make(const table_recipe *recipe, int items, vw_buffers *scratch,
                         const void **tables)
{
    vw_context *context = scratch->context;
    VW_SCRATCH(between, context);
    vectors vertices, local;
    VW_TRY(take_vectors(scratch, items, recipe->to_local.rows, recipe->theta.is_double, &local));
    *tables = local.data;
    VW_TRY(take_vectors(&between, items, recipe->basis.rows, true, &vertices));
    VW_TRY(apply(context, (apply_pass){recipe->basis, recipe->theta, vertices, 1, items}));
    return apply(context, (apply_pass){recipe->to_local, vertices, local, recipe->time, items});
}

vw_status vw_tables_pull(vw_warp_space *space, int items, vectors tables, double time,
                         vectors theta)
{
    vw_context *context = space->info.context;
    device_map to_vertices, to_theta;
    VW_TRY(find_map(space, TO_LOCAL, true, &to_vertices));
    VW_TRY(find_map(space, BASIS, true, &to_theta));
    VW_SCRATCH(between, context);
    vectors vertices;
    VW_TRY(take_vectors(&between, items, to_vertices.rows, true, &vertices));
    VW_TRY(apply(context, (apply_pass){to_vertices, tables, vertices, time, items}));
    return apply(context, (apply_pass){to_theta, vertices, theta, 1, items});
}

vw_status vw_exact_sums_take(vw_buffers *scratch, vw_dtype dtype, int items, int64_t size,
                             int64_t terms, int growth_bits, exact_sums *sums)
{
    *sums = (exact_sums){.size = size, .limb_count = dtype == VW_FLOAT64 ? 2 : 1};
    sums->spare_bits = growth_bits + 64 - __builtin_clzll((uint64_t)terms | 1);
    const size_t limbs = (size_t)items * size * sums->limb_count;
    /* An item's bounds are as large as a limb. */
    VW_TRY(VW_TAKE(scratch, limbs + items, &sums->limbs));
    sums->bounds = (int *)(sums->limbs + limbs);
    return vw_fill(scratch->context, sums->limbs, 0, (limbs + items) * sizeof *sums->limbs);
}
