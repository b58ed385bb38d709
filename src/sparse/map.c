/* Making relations, finding them again, and freeing them. */
#include "sparse/map.h"

#include "sparse/draft.h"
#include "sparse/map_steps.h"

#include <stdlib.h>
#include <string.h>

static size_t offset_bytes(const vw_offsets *offsets)
{
    return (size_t)offsets->count * offsets->width * sizeof *offsets->values;
}

vw_offsets vw_offsets_of_zero(const vw_coord_manager *manager)
{
    static const int32_t zeros[1 + VW_MAX_DIMENSION] = {0};
    return (vw_offsets){zeros, 1, 1 + manager->dimension};
}

vw_status vw_offsets_upload(vw_buffers *buffers, const vw_offsets *offsets,
                            const int32_t **on_device)
{
    VW_TRY(vw_buffers_take(buffers, offset_bytes(offsets), on_device));
    return vw_copy(buffers->context, (void *)*on_device, offsets->values, offset_bytes(offsets));
}

/* Whether a[i] is `sign` * b[i], or with `reversed`, that of b's other end. */
static bool offsets_match(const vw_offsets *a, const vw_offsets *b, int sign, bool reversed)
{
    if (a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++) {
        const int32_t *other = b->values + (reversed ? b->count - 1 - i : i) * b->width;
        for (int column = 0; column < a->width; column++)
            if (a->values[i * a->width + column] != sign * other[column])
                return false;
    }
    return true;
}

static bool is_symmetric(const vw_relation_plan *plan)
{
    return plan->kind == VW_RELATION_WINDOW && plan->from == plan->to &&
           offsets_match(&plan->offsets, &plan->offsets, -1, true);
}

static vw_status check_entries(int64_t rows, int slots)
{
    if (rows * slots > MAX_ENTRIES)
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "a map of %lld rows and %d offsets has more than %d entries; split the batch",
            (long long)rows, slots, MAX_ENTRIES);
    return VW_OK;
}

vw_status vw_take_table(vw_buffers *buffers, int64_t rows, int slots, int32_t **table)
{
    VW_TRY(check_entries(rows, slots));
    return VW_TAKE(buffers, rows * slots, table);
}

vw_status vw_relation_create(const vw_relation_plan *plan, vw_buffers *scratch, vw_map **map)
{
    vw_coord_manager *manager = plan->to->info.manager;
    vw_relation *made = malloc(sizeof *made + offset_bytes(&plan->offsets));
    if (!made)
        return VW_OUT_OF_MEMORY();
    const int64_t from_rows = plan->table.rows;
    const int64_t to_rows = plan->to->info.rows;
    const int offsets = plan->offsets.count;
    *made = (vw_relation){
        .maps = {{{plan->to, plan->from, to_rows, from_rows, offsets}, made, .plain = plan->table},
                 {{plan->from, plan->to, from_rows, to_rows, offsets}, .relation = made}},
        .asked_for = plan->transposed,
        .manager = manager,
        .kind = plan->kind,
        .symmetric = is_symmetric(plan),
        .references = 1,
        .buffers = {.context = manager->context},
        .offsets = {made->offset_values, offsets, plan->offsets.width},
    };
    made->maps[0].plain.entries = plan->table.rows * plan->table.slots;
    if (offsets)
        memcpy(made->offset_values, plan->offsets.values, offset_bytes(&plan->offsets));
    vw_buffers_move(scratch, plan->table.sources, &made->buffers);
    vw_buffers_move(scratch, plan->table.weights, &made->buffers);

    vw_relation **end = &manager->relations;
    while (*end)
        end = &(*end)->next;
    *end = made;
    *map = &made->maps[plan->transposed];
    return VW_OK;
}

void vw_relation_destroy(vw_relation *relation)
{
    vw_relation **link = &relation->manager->relations;
    while (*link != relation)
        link = &(*link)->next;
    *link = relation->next;
    vw_buffers_release(&relation->buffers);
    free(relation);
}

void vw_map_release(vw_map **map)
{
    if (!map || !*map)
        return;
    if (--(*map)->relation->references == 0)
        vw_relation_destroy((*map)->relation);
    *map = NULL;
}

void vw_map_retain(vw_map *map)
{
    if (map)
        map->relation->references++;
}

vw_map *vw_map_transpose(vw_map *map)
{
    return map ? &map->relation->maps[map == map->relation->maps] : NULL;
}

const vw_map_info *vw_map_get_info(const vw_map *map)
{
    return map ? &map->info : NULL;
}

vw_status vw_map_check_window(const vw_map *map)
{
    if (map->relation->kind != VW_RELATION_WINDOW)
        return VW_FAIL(VW_ERROR_ARGUMENT, "map has no offsets; make it with vw_map_window()");
    return VW_OK;
}

vw_status vw_map_check_global(const vw_map *map, const int32_t **groups)
{
    const vw_relation *relation = map->relation;
    if (relation->kind != VW_RELATION_CELLS || map == relation->maps)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "map must be what vw_map_global() gives for the input's set");
    *groups = relation->maps->plain.sources;
    return VW_OK;
}

static vw_map *reuse(vw_relation_kind kind, const vw_coords *input, const vw_coords *output,
                     const vw_offsets *offsets, int sign)
{
    vw_coord_manager *manager = input->info.manager;
    for (vw_relation *each = manager->relations; each; each = each->next) {
        for (int side = 0; side < 2 && each->kind == kind; side++) {
            vw_map *map = &each->maps[side];
            if (map->info.input == input && map->info.output == output &&
                (kind != VW_RELATION_CELLS || side == each->asked_for) &&
                offsets_match(&each->offsets, offsets, side ? -sign : sign, false)) {
                each->references++;
                manager->stats.map_reuses++;
                return map;
            }
        }
    }
    return NULL;
}

/* Readies a pass that fills the plan's table. */
static vw_status start_search(vw_relation_plan *plan, int slots, vw_buffers *scratch,
                              search_pass *pass)
{
    VW_TRY(vw_coords_hash(plan->to));
    *pass = (search_pass){.from = plan->from->table.coordinates, .to = plan->to->table};
    pass->slots = slots;
    VW_TRY(vw_take_table(scratch, plan->from->info.rows, slots, &pass->found));
    plan->table = (links){.rows = (int)plan->from->info.rows, slots, .sources = pass->found};
    return VW_OK;
}

static vw_status search_window(vw_relation_plan *plan, vw_map **map)
{
    vw_context *context = vw_coords_context(plan->to);
    const int slots = plan->offsets.count;
    VW_SCRATCH(scratch, context);
    search_pass pass;
    VW_TRY(start_search(plan, slots, &scratch, &pass));
    VW_TRY(vw_offsets_upload(&scratch, &plan->offsets, &pass.offsets));
    VW_TRY(vw_on_gpu(context) ? vw_each_find_neighbours(context, &pass, plan->table.rows, slots)
                              : vw_search_cpu(&scratch, plan, &pass, is_symmetric(plan)));
    return vw_relation_create(plan, &scratch, map);
}

vw_status vw_map_shifted(vw_coords *input, vw_coords *output, const vw_offsets *offsets, int sign,
                         vw_map **map)
{
    VW_TRY(vw_coords_check_kin(input, output, "input and output"));
    *map = reuse(VW_RELATION_WINDOW, input, output, offsets, sign);
    if (*map)
        return VW_OK;

    /* The smaller set does the searching, but the other's table will be needed too. */
    VW_TRY(check_entries(max_int((int)input->info.rows, (int)output->info.rows), offsets->count));
    const bool transposed = input == output ? sign < 0 : input->info.rows < output->info.rows;
    int32_t *values = malloc(offset_bytes(offsets));
    if (!values)
        return VW_OUT_OF_MEMORY();
    for (int i = 0; i < offsets->count * offsets->width; i++)
        values[i] = (transposed ? -sign : sign) * offsets->values[i];
    vw_relation_plan plan = {
        .kind = VW_RELATION_WINDOW,
        .from = transposed ? input : output,
        .to = transposed ? output : input,
        .offsets = {values, offsets->count, offsets->width},
        .transposed = transposed,
    };
    const vw_status status = search_window(&plan, map);
    free(values);
    return status;
}

vw_status vw_map_same(vw_coords *input, vw_coords *output, vw_map **map)
{
    VW_REQUIRE(map);
    *map = NULL;
    VW_REQUIRE(input);
    VW_REQUIRE(output);
    const vw_offsets zero = vw_offsets_of_zero(input->info.manager);
    return vw_map_shifted(input, output, &zero, 1, map);
}

/* How many sites of the fine set's stride a coarse cell has, or zero for very many. */
static int cell_volume(const vw_coords *fine, const vw_coords *coarse)
{
    double volume = 1;
    for (int axis = 0; axis < fine->info.dimension; axis++)
        volume *= ceil((double)coarse->info.tensor_stride[axis] /
                       max_int(1, fine->info.tensor_stride[axis]));
    return volume < INT32_MAX ? (int)volume : 0;
}

vw_status vw_map_cells(vw_coords *fine, vw_coords *coarse, vw_map **map)
{
    VW_REQUIRE(map);
    *map = NULL;
    VW_REQUIRE(fine);
    VW_REQUIRE(coarse);
    VW_TRY(vw_coords_check_kin(fine, coarse, "the two sets"));
    vw_relation_plan plan = {VW_RELATION_CELLS, .from = fine, .to = coarse, .transposed = true};
    *map = reuse(plan.kind, fine, coarse, &plan.offsets, 1);
    if (*map)
        return VW_OK;

    VW_SCRATCH(scratch, vw_coords_context(fine));
    search_pass pass;
    VW_TRY(start_search(&plan, 1, &scratch, &pass));
    memcpy(pass.cell, coarse->info.tensor_stride, sizeof pass.cell);
    plan.table.usual_most = cell_volume(fine, coarse);
    VW_TRY(vw_each_find_cell(scratch.context, &pass, plan.table.rows));
    return vw_relation_create(&plan, &scratch, map);
}

vw_status vw_map_global(vw_coords *input, vw_coords *origin, vw_map **map)
{
    VW_REQUIRE(map);
    *map = NULL;
    VW_REQUIRE(input);
    if (!origin)
        VW_TRY(vw_coords_origin(input->info.manager, &origin));
    VW_TRY(vw_coords_check_kin(input, origin, "input and origin"));
    if (origin->info.tensor_stride[0] != 0)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "origin has a tensor stride; it must be a globally pooled set");
    return vw_map_cells(input, origin, map);
}
