#include "sparse/map_steps.h"

/* A thread block for each block of rows. Its warps take the slots in turn. */
VW_KERNEL(PAIRS_THREADS) list_pairs(VW_ARGUMENT pairs_pass pass)
{
    const pair_lists *pairs = &pass.pairs;
    const int lane = threadIdx.x % WARP_SIZE;
    for (int slot = threadIdx.x; blockIdx.x == 0 && slot <= pairs->slots; slot += PAIRS_THREADS)
        start_slot(pairs, slot);
    for (int slot = threadIdx.x / WARP_SIZE; slot < pairs->slots;
         slot += PAIRS_THREADS / WARP_SIZE) {
        int start = pairs->block_starts[slot * pairs->blocks + blockIdx.x];
        VW_UNROLL
        for (int first = 0; first < PAIR_BLOCK; first += WARP_SIZE) {
            const int row = blockIdx.x * PAIR_BLOCK + first + lane;
            const int source =
                row < pass.table.rows ? __ldg(&pass.table.sources[row * pairs->slots + slot]) : -1;
            const uint32_t filled = __ballot_sync(WHOLE_WARP, source >= 0);
            const int at = start + __popc(filled & ((1u << lane) - 1));
            if (source >= 0) {
                pairs->sources[at] = source;
                pairs->rows[at] = row;
            }
            start += __popc(filled);
        }
    }
}

/* A warp for each group, and a lane for each of its rows. */
VW_KERNEL(TILE_MAX_GROUPS *TILE_GROUP) fill_tiles(VW_ARGUMENT tiles_pass pass)
{
    const row_tiles *tiles = &pass.tiles;
    const int position = blockIdx.x * blockDim.x + threadIdx.x;
    const int group = position / TILE_GROUP;
    const int lane = position % TILE_GROUP;
    const int row = position >= pass.table.rows ? -1
                    : pass.sorted               ? pass.sorted[position]
                                                : position;
    tiles->order[position] = row;

    for (int word = 0; word < tiles->mask_words; word++) {
        const int first = 32 * word;
        int sources[32];
        VW_UNROLL
        for (int bit = 0; bit < 32; bit++) {
            const bool real = row >= 0 && first + bit < tiles->slots;
            sources[bit] = real ? pass.table.sources[row * tiles->slots + first + bit] : -1;
        }
        uint32_t mask = 0;
        VW_UNROLL
        for (int bit = 0; bit < 32; bit++) {
            if (__any_sync(WHOLE_WARP, sources[bit] >= 0)) {
                tile_sources(tiles, group, first + bit)[lane] = sources[bit];
                mask |= 1u << bit;
            }
        }
        if (lane == 0)
            tiles->masks[group * tiles->mask_words + word] = mask;
    }
}
