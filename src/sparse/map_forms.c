/* The forms of a map that are made on demand, and those that users may see. */
#include "device/builtin.h"
#include "grid/scan.h"
#include "grid/sort.h"
#include "sparse/check.h"
#include "sparse/map.h"
#include "sparse/map_steps.h"

#include <stdlib.h>

enum {
    /* Sorting all the rows would fill tiles best, but scatter each tile's reads over more features
     * than the L2 cache holds. */
    LEAST_CHUNK_SHIFT = 17,
    /* Fewer make so few tiles that all run at once, and the fullest decides the time. */
    LEAST_SORTED_ROWS = 4096,
    TILE_THREADS = TILE_MAX_GROUPS * TILE_GROUP,
};

static void keep(vw_buffers *scratch, const void *memory, vw_map *map)
{
    vw_buffers_move(scratch, memory, &map->relation->buffers);
}

static vw_status reverse_table(vw_map *map)
{
    vw_context *context = vw_map_context(map);
    VW_SCRATCH(scratch, context);
    transpose_pass pass = {.table = vw_map_transpose(map)->plain};
    const int rows = (int)map->info.output_rows;
    const int slots = pass.table.slots;
    VW_TRY(vw_take_table(&scratch, rows, slots, &pass.reversed));
    VW_TRY(vw_fill(context, pass.reversed, 0xff, rows * sizeof(int32_t) * slots));
    VW_TRY(vw_each_reverse_entry(context, &pass, pass.table.rows, slots));
    keep(&scratch, pass.reversed, map);
    map->plain = (links){rows, slots, rows * slots, .sources = pass.reversed};
    return VW_OK;
}

static vw_status group_by_source(vw_map *map)
{
    vw_context *context = vw_map_context(map);
    VW_SCRATCH(scratch, context);
    transpose_pass pass = {.table = vw_map_transpose(map)->plain};
    const int rows = (int)map->info.output_rows;
    const int entries = pass.table.entries;
    vw_sorted sorted;
    VW_TRY(vw_sort(&scratch, (const uint32_t *)pass.table.sources, entries, rows, &sorted));
    pass.sorted_sources = sorted.keys;
    pass.members = sorted.order;
    VW_TRY(VW_TAKE(&scratch, rows + 1, &pass.starts));
    VW_TRY(vw_each_start_group(context, &pass, rows + 1));
    if (pass.table.weights) { /* others have one slot, so their entries are their rows */
        VW_TRY(VW_TAKE(&scratch, entries, &pass.weights));
        VW_TRY(vw_each_name_member(context, &pass, entries));
    }
    keep(&scratch, pass.starts, map);
    keep(&scratch, pass.members, map);
    keep(&scratch, pass.weights, map);
    map->plain = (links){rows, 0, entries, pass.starts, pass.members, .weights = pass.weights};
    map->plain.usual_most = pass.table.usual_most;
    return VW_OK;
}

static vw_map *holder_of_forms(vw_map *map)
{
    return vw_map_is_mirrored(map) ? vw_map_transpose(map) : map;
}

vw_status vw_map_links(vw_map *map, links *plain)
{
    vw_map *holder = holder_of_forms(map);
    if (!holder->plain.sources)
        VW_TRY(map->relation->kind == VW_RELATION_WINDOW ? reverse_table(holder)
                                                         : group_by_source(holder));
    *plain = holder->plain;
    plain->mirrored = holder != map;
    return VW_OK;
}

/* The host would have to wait to learn the total, so the lists have room for `most` in each slot.
 */
static vw_status list_pairs_gpu(vw_buffers *buffers, int most, pairs_pass *pass)
{
    vw_context *context = buffers->context;
    pair_lists *pairs = &pass->pairs;
    pairs->capacity = pairs->slots * most;
    VW_TRY(VW_TAKE(buffers, 2 * (size_t)pairs->capacity, &pairs->sources));
    pairs->rows = pairs->sources + pairs->capacity;
    VW_TRY(vw_each_count_pairs(context, pass, pairs->blocks, pairs->slots));
    VW_TRY(vw_scan(context, pairs->block_starts, pairs->slots * pairs->blocks));
    const vw_builtin kernel = {
        "sparse/map_forms.cu", "list_pairs", {pairs->blocks}, .threads = {PAIRS_THREADS}};
    return vw_builtin_launch(context, &kernel, pass);
}

static vw_status make_pairs(vw_map *map)
{
    vw_context *context = vw_map_context(map);
    VW_SCRATCH(scratch, context);
    pairs_pass pass = {0};
    pair_lists *pairs = &pass.pairs;
    VW_TRY(vw_map_links(map, &pass.table));
    pairs->slots = pass.table.slots;
    pairs->blocks = max_int(1, groups_of(pass.table.rows, PAIR_BLOCK));
    VW_TRY(
        VW_TAKE(&scratch, (pairs->slots + 1) + (pairs->slots * pairs->blocks + 1), &pairs->starts));
    pairs->block_starts = pairs->starts + pairs->slots + 1;
    const int most = min_int(pass.table.rows, (int)map->info.input_rows);
    VW_TRY(vw_on_gpu(context) ? list_pairs_gpu(&scratch, most, &pass)
                              : vw_list_pairs_cpu(&scratch, &pass.table, pairs));
    vw_buffers_move_all(&scratch, &map->relation->buffers);
    map->pairs = *pairs;
    return VW_OK;
}

vw_status vw_map_pairs(vw_map *map, pair_lists *pairs)
{
    vw_map *holder = holder_of_forms(map);
    if (!holder->pairs.starts)
        VW_TRY(make_pairs(holder));
    *pairs = holder->pairs;
    return VW_OK;
}

static int64_t reach_of(const vw_offsets *offsets, int slot)
{
    int64_t reach = 0;
    for (int i = 0; i < offsets->width; i++)
        reach += llabs(offsets->values[slot * offsets->width + i]);
    return reach;
}

/* Far offsets are the rarest, and tiles are fullest when the rarest are sorted by first. Of a large
 * window, some are sampled. */
static void choose_key_slots(const vw_relation *relation, tiles_pass *pass)
{
    const vw_offsets *offsets = &relation->offsets;
    const int sampled = min_int(offsets->count, KEY_SLOTS + 1);
    const bool to_itself = relation->maps->info.input == relation->maps->info.output;
    for (int i = 0; i < sampled && pass->key_bits < KEY_SLOTS; i++) {
        const int slot = i * offsets->count / sampled;
        const int64_t reach = reach_of(offsets, slot);
        if (reach == 0 && to_itself) /* every row has it */
            continue;
        int at = pass->key_bits++;
        for (; at > 0 && reach_of(offsets, pass->key_slots[at - 1]) < reach; at--)
            pass->key_slots[at] = pass->key_slots[at - 1];
        pass->key_slots[at] = slot;
    }
}

static vw_status sort_rows(const vw_map *map, vw_buffers *scratch, tiles_pass *pass)
{
    const int rows = pass->table.rows;
    choose_key_slots(map->relation, pass);
    if (pass->key_bits == 0 || rows < LEAST_SORTED_ROWS)
        return VW_OK;
    pass->chunk_shift = LEAST_CHUNK_SHIFT;
    while (((uint64_t)rows >> pass->chunk_shift << pass->key_bits) > UINT32_MAX)
        pass->chunk_shift++;
    const uint32_t greatest =
        (((uint64_t)rows >> pass->chunk_shift) + 1) * (1 << pass->key_bits) - 1;
    vw_sorted sorted;
    VW_TRY(VW_TAKE(scratch, rows, &pass->keys));
    VW_TRY(vw_each_key_row(scratch->context, pass, rows));
    VW_TRY(vw_sort(scratch, pass->keys, rows, greatest, &sorted));
    pass->sorted = sorted.order;
    return VW_OK;
}

static vw_status make_tiles(vw_map *map)
{
    vw_context *context = vw_map_context(map);
    VW_SCRATCH(scratch, context);
    tiles_pass pass = {0};
    row_tiles *tiles = &pass.tiles;
    VW_TRY(vw_map_links(map, &pass.table));
    VW_TRY(sort_rows(map, &scratch, &pass));
    const int blocks = groups_of(pass.table.rows, TILE_THREADS);
    const size_t rows = (size_t)blocks * TILE_THREADS;
    tiles->groups = blocks * TILE_MAX_GROUPS;
    tiles->slots = pass.table.slots;
    tiles->mask_words = groups_of(tiles->slots, 32);
    const size_t entries = rows * tiles->slots;
    VW_TRY(VW_TAKE(&scratch, rows + entries + (size_t)tiles->groups * tiles->mask_words,
                   &tiles->order));
    tiles->sources = tiles->order + rows;
    tiles->masks = (uint32_t *)tiles->sources + entries;
    const vw_builtin kernel = {
        "sparse/map_forms.cu", "fill_tiles", {blocks}, .threads = {TILE_THREADS}};
    VW_TRY(vw_builtin_launch(context, &kernel, &pass));
    keep(&scratch, tiles->order, map);
    map->tiles = *tiles;
    return VW_OK;
}

vw_status vw_map_tiles(vw_map *map, row_tiles *tiles)
{
    vw_map *holder = holder_of_forms(map);
    if (!holder->tiles.order)
        VW_TRY(make_tiles(holder));
    *tiles = holder->tiles;
    return VW_OK;
}

static bool has_groups(const vw_map *map)
{
    return map->relation->kind != VW_RELATION_WINDOW && map != map->relation->maps;
}

static vw_tensor view_of(const vw_map *map, const int32_t *data, int rank, const int64_t *shape)
{
    return vw_tensor_packed(vw_map_context(map)->device, (void *)data, VW_INT32, rank, shape);
}

vw_status vw_map_get_table(vw_map *map, vw_tensor *table)
{
    VW_REQUIRE(map);
    VW_REQUIRE(table);
    if (has_groups(map))
        return VW_FAIL(VW_ERROR_ARGUMENT, "this map has groups, and its transpose has the table");
    if (!map->plain.sources) /* a mirrored one will not do */
        VW_TRY(reverse_table(map));
    *table = view_of(map, map->plain.sources, 2, (int64_t[]){map->plain.rows, map->plain.slots});
    return VW_OK;
}

vw_status vw_map_get_groups(vw_map *map, vw_tensor *starts, vw_tensor *members)
{
    VW_REQUIRE(map);
    VW_REQUIRE(starts);
    VW_REQUIRE(members);
    if (!has_groups(map))
        return VW_FAIL(VW_ERROR_ARGUMENT, "this map has a table, and no groups");
    links groups;
    VW_TRY(vw_map_links(map, &groups));
    *starts = view_of(map, groups.starts, 1, (int64_t[]){groups.rows + 1});
    *members = view_of(map, groups.sources, 1, (int64_t[]){groups.entries});
    return VW_OK;
}

vw_status vw_map_get_weights(vw_map *map, vw_tensor *weights)
{
    VW_REQUIRE(map);
    VW_REQUIRE(weights);
    if (!map->relation->maps->plain.weights)
        return VW_FAIL(VW_ERROR_ARGUMENT, "this map is no interpolation, and has no weights");
    links plain;
    VW_TRY(vw_map_links(map, &plain));
    const int64_t shape[] = {plain.starts ? plain.entries : plain.rows, plain.slots};
    *weights = vw_tensor_packed(vw_map_context(map)->device, (void *)plain.weights, VW_FLOAT64,
                                plain.starts ? 1 : 2, shape);
    return VW_OK;
}

vw_status vw_map_first_rows(vw_map *map, const vw_tensor *rows)
{
    VW_REQUIRE(map);
    vw_context *context = vw_map_context(map);
    survey_pass pass = {0};
    VW_TRY(vw_check_integers(context, rows, "rows", map->info.output_rows, &pass.results));
    VW_TRY(vw_map_links(map, &pass.over));
    return vw_each_find_first_source(context, &pass, pass.over.rows);
}
