/* What a set spans: its batch items and its bounds. */
#include "grid/sort.h"
#include "sparse/draft.h"
#include "sparse/map.h"

#include <stdlib.h>
#include <string.h>

static bool feeds_origin(const vw_coords *coords)
{
    return coords->has_new_batches || coords == coords->info.manager->origin;
}

static vw_status propose_batches(vw_draft *draft)
{
    int64_t rows = 0;
    for (const vw_coords *coords = draft->manager->sets; coords; coords = coords->next)
        rows += feeds_origin(coords) ? coords->info.rows : 0;
    VW_TRY(vw_draft_start(draft, rows));
    derive_pass pass = {.proposed = draft->proposed};
    for (const vw_coords *coords = draft->manager->sets; coords; coords = coords->next) {
        if (!feeds_origin(coords))
            continue;
        pass.from = coords->table.coordinates;
        VW_TRY(vw_each_propose_origin(draft->manager->context, &pass, (int)coords->info.rows));
        pass.proposed.coordinates += coords->info.rows * pass.proposed.width;
    }
    return VW_OK;
}

static vw_status sort_batches(vw_draft *draft)
{
    vw_context *context = draft->manager->context;
    column_pass pass = {(int32_t *)draft->table.coordinates, .width = draft->table.width};
    vw_sorted sorted;
    VW_TRY(VW_TAKE(draft->scratch, draft->rows, &pass.batches));
    VW_TRY(vw_each_read_batch(context, &pass, draft->rows));
    VW_TRY(vw_sort(draft->scratch, pass.batches, draft->rows, INT32_MAX, &sorted));
    pass.batches = sorted.keys;
    draft->table = coord_table_over(pass.coordinates, draft->rows, pass.width);
    return vw_each_write_batch(context, &pass, draft->rows);
}

static vw_status update_origin(vw_coord_manager *manager)
{
    VW_SCRATCH(scratch, manager->context);
    vw_draft draft = {manager, &scratch, .origin = "the inserted sets"};
    VW_TRY(propose_batches(&draft));
    VW_TRY(vw_draft_merge(&draft));
    if (!manager->origin || manager->origin->info.rows < draft.rows) {
        VW_TRY(sort_batches(&draft));
        VW_TRY(vw_draft_file(&draft, &(vw_key){0}, &manager->origin));
    }
    for (vw_coords *coords = manager->sets; coords; coords = coords->next)
        coords->has_new_batches = false;
    return VW_OK;
}

vw_status vw_coords_origin(vw_coord_manager *manager, vw_coords **origin)
{
    VW_REQUIRE(origin);
    *origin = NULL;
    VW_REQUIRE(manager);
    bool stale = !manager->origin;
    for (const vw_coords *coords = manager->sets; coords; coords = coords->next)
        stale |= coords->has_new_batches;
    if (stale)
        VW_TRY(update_origin(manager));
    *origin = manager->origin;
    return VW_OK;
}

/* `values` has room for the indices and then the starts, which become the sizes. */
static vw_status read_batches(vw_map *global, int32_t *values)
{
    vw_coords *origin = global->info.output;
    vw_coord_manager *manager = origin->info.manager;
    const int count = (int)origin->info.rows;
    VW_SCRATCH(scratch, manager->context);
    links groups;
    column_pass pass = {(int32_t *)origin->table.coordinates, .width = origin->table.width};
    VW_TRY(vw_map_links(global, &groups));
    VW_TRY(VW_TAKE(&scratch, 2 * (size_t)count + 1, &pass.batches));
    VW_TRY(vw_each_read_batch(manager->context, &pass, count));
    VW_TRY(vw_copy(manager->context, pass.batches + count, groups.starts,
                   (count + 1) * sizeof *values));
    VW_TRY(vw_manager_read_back(manager, values, pass.batches,
                                (2 * (size_t)count + 1) * sizeof *values));
    for (int32_t *size = values + count; size < values + 2 * (size_t)count; size++)
        *size = size[1] - size[0];
    return VW_OK;
}

vw_status vw_coords_get_batches(vw_coords *coords, const vw_batches **batches)
{
    VW_REQUIRE(batches);
    *batches = NULL;
    VW_REQUIRE(coords);
    vw_coords *origin;
    VW_TRY(vw_coords_origin(coords->info.manager, &origin));
    const int count = (int)origin->info.rows;
    if (!coords->batches.indices || coords->batches.count != count) {
        vw_map *global;
        VW_TRY(vw_map_global(coords, origin, &global));
        int32_t *values = calloc(2 * (size_t)count + 1, sizeof *values);
        const vw_status status = values ? read_batches(global, values) : VW_OUT_OF_MEMORY();
        if (status != VW_OK) {
            free(values);
            return status;
        }
        free((void *)coords->batches.indices);
        coords->batches = (vw_batches){count, values, values + count};
    }
    *batches = &coords->batches;
    return VW_OK;
}

static vw_status find_bounds(vw_coords *coords)
{
    vw_coord_manager *manager = coords->info.manager;
    const int rows = (int)coords->info.rows;
    const int width = coords->table.width;
    uint32_t bounds[2 * MAX_WIDTH + 1] = {0};
    const size_t bytes = (2 * width + 1) * sizeof *bounds;
    VW_SCRATCH(scratch, manager->context);
    column_pass pass = {(int32_t *)coords->table.coordinates, .rows = rows, .width = width};
    memcpy(pass.tensor_stride, coords->info.tensor_stride, sizeof pass.tensor_stride);
    VW_TRY(vw_buffers_take(&scratch, bytes, &pass.bounds));
    VW_TRY(vw_fill(manager->context, pass.bounds, 0xff, bytes));
    VW_TRY(vw_each_bound_column(manager->context, &pass, groups_of(rows, BOUNDS_RUN), width));
    VW_TRY(vw_manager_read_back(manager, bounds, pass.bounds, bytes));
    for (int i = 0; i < width; i++) {
        coords->least[i] = rows ? (int32_t)(bounds[i] ^ SIGN_BIT) : 0;
        coords->greatest[i] = rows ? (int32_t)(~bounds[width + i] ^ SIGN_BIT) : -1;
    }
    coords->off_stride = bounds[2 * width] == 0;
    coords->has_bounds = true;
    return VW_OK;
}

vw_status vw_coords_get_bounds(vw_coords *coords, int32_t *least, int32_t *greatest)
{
    VW_REQUIRE(coords);
    VW_REQUIRE(least);
    VW_REQUIRE(greatest);
    if (!coords->has_bounds)
        VW_TRY(find_bounds(coords));
    for (int i = 0; i < coords->table.width; i++) {
        least[i] = coords->least[i];
        greatest[i] = coords->greatest[i];
    }
    return VW_OK;
}
