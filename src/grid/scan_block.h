/* For kernels of SCAN_THREADS. */
#ifndef VW_GRID_SCAN_BLOCK_H
#define VW_GRID_SCAN_BLOCK_H

#include "grid/scan_pass.h"

/* The sum of `value` over the threads before this one, and over the whole block. */
VW_INLINE int scan_block(int value, int *total)
{
    __shared__ int warp_sums[SCAN_THREADS / WARP_SIZE];
    const int lane = threadIdx.x % WARP_SIZE;
    const int warp = threadIdx.x / WARP_SIZE;
    int through_here = value;
    for (int distance = 1; distance < WARP_SIZE; distance *= 2) {
        const int earlier = __shfl_up_sync(WHOLE_WARP, through_here, distance);
        through_here += lane >= distance ? earlier : 0;
    }
    __syncthreads(); /* the call before this one has read its sums */
    if (lane == WARP_SIZE - 1)
        warp_sums[warp] = through_here;
    __syncthreads();

    int before = through_here - value;
    *total = 0;
    for (int other = 0; other < SCAN_THREADS / WARP_SIZE; other++) {
        before += other < warp ? warp_sums[other] : 0;
        *total += warp_sums[other];
    }
    return before;
}

#endif
