/* A thread block has a tile of the keys, and each of its threads looks after one digit. */
#include "grid/scan_block.h"

enum {
    SORT_WARPS = SORT_THREADS / WARP_SIZE
};

static_assert(SORT_THREADS == SCAN_THREADS, "a thread block scans its digits");

/* A warp has adjacent keys, and takes them a lane each, round by round. */
VW_INLINE int64_t key_index(int round)
{
    const int warp = blockIdx.x * SORT_WARPS + threadIdx.x / WARP_SIZE;
    return ((int64_t)warp * SORT_ROUNDS + round) * WARP_SIZE + threadIdx.x % WARP_SIZE;
}

/* Of this thread's digit in a tile. */
VW_INLINE int32_t *place_of(const sort_pass *pass, int tile)
{
    return pass->places +
           (is_scanned(pass) ? threadIdx.x * pass->tiles + tile : tile * DIGITS + threadIdx.x);
}

VW_KERNEL(SORT_THREADS) count_digits(VW_ARGUMENT sort_pass pass)
{
    __shared__ int counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    VW_UNROLL
    for (int round = 0; round < SORT_ROUNDS; round++)
        if (key_index(round) < pass.count)
            atomicAdd(&counts[digit_of(&pass, pass.keys[key_index(round)])], 1);
    __syncthreads();
    *place_of(&pass, blockIdx.x) = counts[threadIdx.x];
}

/* How many of the warp's keys before this one have its digit. `counts` is the warp's so far. */
VW_INLINE int rank_in_warp(int *counts, int digit)
{
    const unsigned alike = __match_any_sync(WHOLE_WARP, digit);
    const int earlier_lanes = __popc(alike & ((1u << threadIdx.x % WARP_SIZE) - 1));
    const int earlier_rounds = counts[digit];
    __syncwarp();
    if (earlier_lanes == 0)
        counts[digit] = earlier_rounds + __popc(alike);
    __syncwarp();
    return earlier_rounds + earlier_lanes;
}

/* Where the tile's first key with this thread's digit goes. */
VW_INLINE int first_place(const sort_pass *pass)
{
    if (is_scanned(pass))
        return *place_of(pass, blockIdx.x);
    int in_earlier_tiles = 0;
    int in_all_tiles = 0;
#pragma unroll 16
    for (int tile = 0; tile < pass->tiles; tile++) {
        const int count = *place_of(pass, tile);
        in_earlier_tiles += tile < blockIdx.x ? count : 0;
        in_all_tiles += count;
    }
    int keys;
    return scan_block(in_all_tiles, &keys) + in_earlier_tiles;
}

VW_KERNEL(SORT_THREADS) place_keys(VW_ARGUMENT sort_pass pass)
{
    __shared__ int places[SORT_WARPS][DIGITS];
    int *warp_places = places[threadIdx.x / WARP_SIZE];
    for (int warp = 0; warp < SORT_WARPS; warp++)
        places[warp][threadIdx.x] = 0;
    int place = first_place(&pass);

    uint32_t keys[SORT_ROUNDS];
    int origins[SORT_ROUNDS];
    int ranks[SORT_ROUNDS];
    VW_UNROLL
    for (int round = 0; round < SORT_ROUNDS; round++) {
        const int64_t index = key_index(round);
        const bool real = index < pass.count; /* the rest come last, and so displace none */
        keys[round] = real ? pass.keys[index] : 0;
        origins[round] = real && pass.order ? pass.order[index] : index;
    }
    __syncthreads();
    VW_UNROLL
    for (int round = 0; round < SORT_ROUNDS; round++)
        ranks[round] = rank_in_warp(warp_places, digit_of(&pass, keys[round]));
    __syncthreads();

    for (int warp = 0; warp < SORT_WARPS; warp++) {
        const int count = places[warp][threadIdx.x];
        places[warp][threadIdx.x] = place;
        place += count;
    }
    __syncthreads();

    VW_UNROLL
    for (int round = 0; round < SORT_ROUNDS; round++) {
        if (key_index(round) < pass.count) {
            const int to = warp_places[digit_of(&pass, keys[round])] + ranks[round];
            pass.next_keys[to] = keys[round];
            pass.next_order[to] = origins[round];
        }
    }
}
