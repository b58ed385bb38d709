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

VW_INLINE int sum_in_block(const int32_t *values, int count)
{
    int sum = 0;
    for (int i = threadIdx.x; i < count; i += SCAN_THREADS)
        sum += values[i];
    int total;
    scan_block(sum, &total);
    return total;
}

/* For every range but the last, so each is whole. */
VW_KERNEL(SCAN_THREADS) sum_ranges(VW_ARGUMENT scan_pass pass)
{
    const int sum = sum_in_block(pass.values + (int64_t)blockIdx.x * pass.range, pass.range);
    if (threadIdx.x == 0)
        pass.range_sums[blockIdx.x] = sum;
}

VW_KERNEL(SCAN_THREADS) scan_ranges(VW_ARGUMENT scan_pass pass)
{
    int carried = sum_in_block(pass.range_sums, blockIdx.x);
    for (int tile = 0; tile < pass.range; tile += SCAN_TILE) {
        const int64_t first = (int64_t)blockIdx.x * pass.range + tile + threadIdx.x * SCAN_RUN;
        int run[SCAN_RUN];
        int run_sum = 0;
        VW_UNROLL
        for (int i = 0; i < SCAN_RUN; i++) {
            run[i] = run_sum;
            run_sum += first + i < pass.count ? pass.values[first + i] : 0;
        }
        int tile_sum;
        const int before = carried + scan_block(run_sum, &tile_sum);
        VW_UNROLL
        for (int i = 0; i < SCAN_RUN; i++)
            if (first + i <= pass.count)
                pass.values[first + i] = before + run[i];
        carried += tile_sum;
    }
}
