#include "grid/scan_block.h"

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
