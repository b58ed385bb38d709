/* A space's linear maps on its device. They work in doubles, whatever theta's dtype. */
#include "device/context.h"
#include "warp/flow.h"
#include "warp/space.h"

#include <stdlib.h>

enum {
    BASIS,
    TO_LOCAL,
};

/* Counts each row's entries in `lengths`, and with `padded` also writes them. */
static void deal_entries(const vw_linear *map, bool transposed, int *lengths,
                         const padded_map *padded)
{
    for (int i = 0; i < map->rows; i++) {
        const vw_linear_row terms = vw_linear_get(map, i);
        for (int entry = 0; entry < terms.count; entry++) {
            const int row = transposed ? vw_column_of(&terms, entry) : i;
            const int place = lengths[row]++;
            if (!padded)
                continue;
            const size_t at = (size_t)place * padded->rows + row;
            ((double *)padded->values)[at] = terms.values[entry];
            if (padded->indices)
                ((int32_t *)padded->indices)[at] = transposed ? i : vw_column_of(&terms, entry);
        }
    }
}

static vw_status upload(vw_warp_space *space, const padded_map *host, padded_map *device)
{
    vw_context *context = space->info.context;
    const size_t count = (size_t)host->rows * host->length;
    VW_SCRATCH(scratch, context);
    padded_map made = {host->rows, host->length, NULL, NULL};
    VW_TRY(VW_TAKE(&scratch, count, &made.values));
    VW_TRY(vw_copy(context, (void *)made.values, host->values, count * sizeof *made.values));
    if (host->indices) {
        VW_TRY(VW_TAKE(&scratch, count, &made.indices));
        VW_TRY(vw_copy(context, (void *)made.indices, host->indices, count * sizeof *made.indices));
    }
    vw_buffers_move(&scratch, made.values, &space->buffers);
    vw_buffers_move(&scratch, made.indices, &space->buffers);
    *device = made;
    return VW_OK;
}

static vw_status pad_map(vw_warp_space *space, const vw_linear *map, bool transposed,
                         padded_map *device)
{
    padded_map host = {.rows = transposed ? map->columns : map->rows};
    int *lengths = calloc(host.rows + 1, sizeof *lengths);
    if (!lengths)
        return VW_OUT_OF_MEMORY();
    deal_entries(map, transposed, lengths, NULL);
    for (int row = 0; row < host.rows; lengths[row++] = 0)
        host.length = max_int(host.length, lengths[row]);

    const size_t count = (size_t)host.rows * host.length + 1;
    double *values = calloc(count, sizeof *values + sizeof *host.indices);
    vw_status status = values ? VW_OK : VW_OUT_OF_MEMORY();
    if (values) {
        host.values = values;
        host.indices = vw_linear_is_dense(map) ? NULL : (int32_t *)(values + count);
        deal_entries(map, transposed, lengths, &host);
        status = upload(space, &host, device);
    }
    free(values);
    free(lengths);
    return status;
}

static vw_status apply(vw_warp_space *space, int which, bool transposed, int items, vectors from,
                       double scale, vectors to)
{
    vw_context *context = space->info.context;
    padded_map *map = &space->device_maps[which][transposed];
    if (!map->values)
        VW_TRY(pad_map(space, which == BASIS ? &space->basis : &space->to_local, transposed, map));
    const apply_pass pass = {*map, from, to, scale};
    return vw_each_apply_map(context, &pass, items,
                             groups_of(map->rows, vw_on_gpu(context) ? 1 : CPU_RUN));
}

static vw_status take_vectors(vw_buffers *scratch, int items, int size, bool is_double,
                              vectors *taken)
{
    *taken = (vectors){NULL, size, 1, is_double};
    return vw_buffers_take(
        scratch, (size_t)items * size * (is_double ? sizeof(double) : sizeof(float)), &taken->data);
}

vw_status vw_flow_make_tables(vw_warp_space *space, const vw_tensor *theta, double time,
                              vw_buffers *scratch, const void **tables)
{
    const int items = (int)theta->shape[0];
    const vectors given = {theta->data, theta->strides[0], theta->strides[1],
                           theta->dtype == VW_FLOAT64};
    VW_SCRATCH(between, scratch->context);
    vectors vertices, local;
    VW_TRY(take_vectors(scratch, items, space->to_local.rows, given.is_double, &local));
    *tables = local.data;
    VW_TRY(take_vectors(&between, items, space->basis.rows, true, &vertices));
    VW_TRY(apply(space, BASIS, false, items, given, 1, vertices));
    return apply(space, TO_LOCAL, false, items, vertices, time, local);
}

vw_status vw_flow_pull_tables(vw_warp_space *space, int items, vectors tables, double time,
                              vectors theta)
{
    VW_SCRATCH(between, space->info.context);
    vectors vertices;
    VW_TRY(take_vectors(&between, items, space->basis.rows, true, &vertices));
    VW_TRY(apply(space, TO_LOCAL, true, items, tables, time, vertices));
    return apply(space, BASIS, true, items, vertices, 1, theta);
}

vw_status vw_exact_sums_take(vw_buffers *scratch, vw_dtype dtype, int items, int64_t size,
                             int64_t terms, int growth_bits, exact_sums *sums)
{
    *sums = (exact_sums){.size = size, .limb_count = dtype == VW_FLOAT64 ? 2 : 1};
    sums->spare_bits = growth_bits + 64 - __builtin_clzll((uint64_t)terms | 1);
    const size_t limbs = (size_t)items * size * sums->limb_count;
    VW_TRY(VW_TAKE(scratch, limbs + items,
                   &sums->limbs)); /* an item's bounds are as large as a limb */
    sums->bounds = (int *)(sums->limbs + limbs);
    return vw_fill(scratch->context, sums->limbs, 0, (limbs + items) * sizeof *sums->limbs);
}
