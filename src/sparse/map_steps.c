#define VW_STEPS_FILE "sparse/map_steps.c"

#include "sparse/map_steps.h"

VW_INLINE int find_shifted(const search_pass *pass, int row, int slot, int width)
{
    coord_table table = pass->to;
    table.width = width;
    const int32_t *base = pass->from + (int64_t)row * width;
    const int32_t *shift = pass->offsets + slot * width;
    return coord_table_find(&table, base, shift);
}

VW_INLINE void find_neighbours(const search_pass *pass, int row, int slot)
{
    /* For 3D, the compiler gets to unroll. */
    pass->found[row * pass->slots + slot] = pass->to.width == 4
                                                ? find_shifted(pass, row, slot, 4)
                                                : find_shifted(pass, row, slot, pass->to.width);
}
VW_SPLIT_STEP(find_neighbours, search_pass)

VW_INLINE void find_cell(const search_pass *pass, int row)
{
    const int32_t *from = pass->from + (int64_t)row * pass->to.width;
    int32_t corner[MAX_WIDTH] = {from[0]};
    bool fits = true;
    for (int i = 1; i < pass->to.width; i++) {
        const int64_t rounded = round_down(from[i], pass->cell[i - 1]);
        corner[i] = (int32_t)rounded;
        fits &= corner[i] == rounded;
    }
    pass->found[row] = fits ? coord_table_find(&pass->to, corner, NULL) : -1;
}
VW_STEP(find_cell, search_pass)

VW_INLINE void reverse_entry(const transpose_pass *pass, int row, int slot)
{
    const int source = pass->table.sources[row * pass->table.slots + slot];
    if (source >= 0)
        pass->reversed[source * pass->table.slots + slot] = row;
}
VW_SPLIT_STEP(reverse_entry, transpose_pass)

VW_INLINE void start_group(const transpose_pass *pass, int group)
{
    int low = 0;
    for (int high = pass->table.entries; low < high;) {
        const int middle = low + (high - low) / 2;
        if (pass->sorted_sources[middle] < (uint32_t)group)
            low = middle + 1;
        else
            high = middle;
    }
    pass->starts[group] = low;
}
VW_STEP(start_group, transpose_pass)

VW_INLINE void name_member(const transpose_pass *pass, int member)
{
    const int entry = pass->members[member];
    pass->members[member] = entry / pass->table.slots;
    pass->weights[member] = pass->table.weights[entry];
}
VW_STEP(name_member, transpose_pass)

VW_INLINE void count_pairs(const pairs_pass *pass, int block, int slot)
{
    const links *table = &pass->table;
    const int end = min_int((block + 1) * PAIR_BLOCK, table->rows);
    int count = 0;
    for (int row = block * PAIR_BLOCK; row < end; row++)
        count += table->sources[row * table->slots + slot] >= 0;
    pass->pairs.block_starts[slot * pass->pairs.blocks + block] = count;
}
VW_SPLIT_STEP(count_pairs, pairs_pass)

/* The key is the place of the row's mask in the Gray code, where next neighbours differ in one
 * slot. */
VW_INLINE void key_row(const tiles_pass *pass, int row)
{
    const int32_t *sources = pass->table.sources + row * pass->table.slots;
    uint32_t key = (uint32_t)(row >> pass->chunk_shift);
    uint32_t parity = 0;
    for (int bit = 0; bit < pass->key_bits; bit++) {
        parity ^= sources[pass->key_slots[bit]] >= 0;
        key = key << 1 | parity;
    }
    pass->keys[row] = key;
}
VW_STEP(key_row, tiles_pass)

VW_INLINE void find_first_source(const survey_pass *pass, int row)
{
    const int first = first_entry(&pass->over, row);
    const int end = first_entry(&pass->over, row + 1);
    int source = -1;
    for (int at = first; at < end && source < 0; at++)
        source = source_of(&pass->over, entry_at(&pass->over, first, end, at));
    store_integer(&pass->results, row, source);
}
VW_STEP(find_first_source, survey_pass)

VW_INLINE void count_sources(const survey_pass *pass, int row)
{
    const int first = first_entry(&pass->over, row);
    const int end = first_entry(&pass->over, row + 1);
    int count = end - first;
    for (int entry = first; entry < end && !pass->over.starts; entry++)
        count -= source_of(&pass->over, entry) < 0;
    store_integer(&pass->results, row, count);
}
VW_STEP(count_sources, survey_pass)

VW_INLINE void agree_on_label(const survey_pass *pass, int row)
{
    const int end = first_entry(&pass->over, row + 1);
    int64_t label = pass->ignore_label;
    bool seen = false;
    for (int entry = first_entry(&pass->over, row); entry < end; entry++) {
        const int source = source_of(&pass->over, entry);
        if (source < 0)
            continue;
        const int64_t other = load_integer(&pass->labels, source);
        label = !seen || other == label ? other : pass->ignore_label;
        seen = true;
    }
    store_integer(&pass->results, row, label);
}
VW_STEP(agree_on_label, survey_pass)
