/* A table's pair lists on the CPU. Each block of rows is read once, into a mask for each slot, so
 * that listing visits the filled entries alone. */
#include "grid/scan.h"
#include "sparse/map.h"

#include <string.h>

_Static_assert(PAIR_BLOCK == 64, "a mask has a bit for each row of a block");

typedef struct listing {
    links table;
    pair_lists pairs;
    uint64_t *masks; /* [blocks, slots] */
} listing;

static void count_block(void *argument, int block)
{
    const listing work = *(const listing *)argument;
    const int slots = work.table.slots;
    uint64_t *masks = memset(work.masks + block * slots, 0, slots * sizeof *masks);
    const int first = block * PAIR_BLOCK;
    for (int row = min_int(first + PAIR_BLOCK, work.table.rows) - 1; row >= first; row--)
        for (int slot = 0; slot < slots; slot++)
            masks[slot] = 2 * masks[slot] + (work.table.sources[row * slots + slot] >= 0);
    for (int slot = 0; slot < slots; slot++)
        work.pairs.block_starts[slot * work.pairs.blocks + block] =
            __builtin_popcountll(masks[slot]);
}

static void list_block(void *argument, int block)
{
    const listing work = *(const listing *)argument;
    const int slots = work.table.slots;
    for (int slot = 0; slot < slots; slot++) {
        int at = work.pairs.block_starts[slot * work.pairs.blocks + block];
        for (uint64_t left = work.masks[block * slots + slot]; left; left &= left - 1, at++) {
            const int row = block * PAIR_BLOCK + __builtin_ctzll(left);
            work.pairs.sources[at] = work.table.sources[row * slots + slot];
            work.pairs.rows[at] = row;
        }
    }
}

vw_status vw_list_pairs_cpu(vw_buffers *buffers, const links *table, pair_lists *pairs)
{
    vw_context *context = buffers->context;
    const int counts = pairs->slots * pairs->blocks;
    VW_SCRATCH(scratch, context);
    listing work = {*table, *pairs, NULL};
    VW_TRY(VW_TAKE(&scratch, counts, &work.masks));
    vw_pool_run(context->pool, pairs->blocks, count_block, &work);
    VW_TRY(vw_scan(context, pairs->block_starts, counts));
    pairs->capacity = pairs->block_starts[counts];
    VW_TRY(VW_TAKE(buffers, pairs->capacity, &pairs->sources));
    VW_TRY(VW_TAKE(buffers, pairs->capacity, &pairs->rows));
    work.pairs = *pairs;
    vw_pool_run(context->pool, pairs->blocks, list_block, &work);
    for (int slot = 0; slot <= pairs->slots; slot++)
        start_slot(pairs, slot);
    return VW_OK;
}
