/* All of a frame's ICP iterations in one cooperative kernel, with a thread block on each
 * multiprocessor. An iteration has a single barrier across the grid: after it every thread block
 * adds up everyone's sums in the same order and solves the same system, so all reach the same
 * estimate and none has to be told. */
#include "fusion/track_math.h"

enum {
    WARPS = TRACK_THREADS / WARP_SIZE
};

/* Sums go through the reductions in sets of 32, in which each lane of a warp looks after one. */
static_assert(DEPTH_SUMS == WARP_SIZE && SUMS == 2 * WARP_SIZE, "one set, or two with colour");

/* Leaves the warp's total of sum i in lane i. At each step a lane gives away half of the sums that
 * it holds and adds up the other half: 31 shuffles, where one sum at a time takes 160. */
VW_INLINE float reduce_in_warp(float sums[WARP_SIZE], int lane)
{
    VW_UNROLL
    for (int half = WARP_SIZE / 2; half > 0; half /= 2) {
        const bool keeps_upper = lane & half;
        VW_UNROLL
        for (int i = 0; i < WARP_SIZE / 2; i++) {
            if (i < half) {
                const float kept = keeps_upper ? sums[half + i] : sums[i];
                const float given = keeps_upper ? sums[i] : sums[half + i];
                sums[i] = kept + __shfl_xor_sync(WHOLE_WARP, given, half);
            }
        }
    }
    return sums[0];
}

typedef double warp_sums[WARPS][SUMS];

/* Once every warp has written its row, each of the first `count` threads gets a column's total. */
VW_INLINE double reduce_across_warps(const warp_sums values, int count)
{
    __syncthreads();
    double total = 0;
    if (threadIdx.x < count)
        for (int i = 0; i < WARPS; i++)
            total += values[i][threadIdx.x];
    return total;
}

/* The counter only ever rises: barrier number n is passed at n arrivals from each thread block. */
VW_INLINE void wait_for_grid(unsigned *arrivals, unsigned barrier_number)
{
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrivals, 1);
        while (*(volatile unsigned *)arrivals < barrier_number * gridDim.x)
            ;
        __threadfence();
    }
    __syncthreads();
}

VW_INLINE void accumulate_in_warp(const track_pass *pass, const icp_round *round, bool with_color,
                                  int warp, int lane, double totals[SUMS])
{
    const pinhole *camera = &pass->levels[round->level].camera;
    /* Consecutive warps' worth of pixels go to different thread blocks, to share a small level. */
    const int first = (warp * gridDim.x + blockIdx.x) * WARP_SIZE + lane;
    float sums[SUMS] = {0};
    for (int pixel = first; pixel < camera->width * camera->height;
         pixel += gridDim.x * TRACK_THREADS)
        accumulate_pixels(pass, round, with_color, pixel % camera->width, pixel / camera->width,
                          sums);
    totals[lane] = reduce_in_warp(sums, lane);
    if (with_color)
        totals[WARP_SIZE + lane] = reduce_in_warp(sums + WARP_SIZE, lane);
}

VW_INLINE void iterate(const track_pass *pass, bool may_have_color)
{
    __shared__ icp state;
    __shared__ icp_round round;
    __shared__ warp_sums by_warp;
    __shared__ double sums[SUMS];
    const int warp = threadIdx.x / WARP_SIZE;
    const int lane = threadIdx.x % WARP_SIZE;
    const int mode = pass->job->mode;
    const bool with_color = may_have_color && pass->job->rules.color_weight > 0;
    const int count = with_color ? SUMS : DEPTH_SUMS;
    if (threadIdx.x == 0) {
        icp_begin(&state, &pass->job->relative, &pass->job->rules);
        round = first_round(pass, &state);
    }
    __syncthreads();

    for (unsigned iteration = 1; !state.done; iteration++) {
        /* Two sets take turns, since a quick thread block writes while a slow one still reads. */
        float *partial_sums = (float *)pass->partial_sums + iteration % 2 * gridDim.x * SUMS;
        accumulate_in_warp(pass, &round, with_color, warp, lane, by_warp[warp]);
        const double ours = reduce_across_warps(by_warp, count);
        if (threadIdx.x < count)
            partial_sums[blockIdx.x * SUMS + threadIdx.x] = (float)ours;
        wait_for_grid(pass->arrivals, iteration);

        for (int sum = lane; sum < count; sum += WARP_SIZE) {
            double share = 0;
            for (int group = warp; group < gridDim.x; group += WARPS)
                share +=
                    __ldcg(&partial_sums[group * SUMS + sum]); /* L1 may hold an older turn's */
            by_warp[warp][sum] = share;
        }
        const double total = reduce_across_warps(by_warp, count);
        if (threadIdx.x < count)
            sums[threadIdx.x] = total;
        __syncthreads();
        if (threadIdx.x == 0) {
            track_advance(pass, mode, &state, sums);
            update_round(&round, &state);
        }
        __syncthreads();
    }
    if (blockIdx.x == 0 && threadIdx.x == 0)
        track_conclude(pass, &state);
}

/* A kernel of its own, since the sums for colour take registers even when they are not used. */
VW_KERNEL(TRACK_THREADS) track(VW_ARGUMENT track_pass pass)
{
    iterate(&pass, false);
}

VW_KERNEL(TRACK_THREADS) track_with_color(VW_ARGUMENT track_pass pass)
{
    iterate(&pass, true);
}
