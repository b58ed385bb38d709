/* Adding to the exact_sums of table_steps.h. */
#ifndef VW_WARP_SUMS_H
#define VW_WARP_SUMS_H

#include "core/atomic.h"
#include "warp/region.h"

enum {
    LIMBS = FOR_PRECISION(1, 2)
};

/* One item's. */
typedef struct sum_target {
    uint64_t *limbs;
    double per_unit;
    bool in_shared_memory;
} sum_target;

VW_INLINE sum_target target_of(const exact_sums *sums, int item)
{
    const sum_target target = {sums->limbs + item * sums->size * LIMBS,
                               power_of_two(-unit_exponent(sums, item)), false};
    return target;
}

VW_INLINE void add_to_limb(const sum_target *target, uint64_t *limb, int64_t term)
{
    if (term == 0)
        return;
#ifdef __CUDACC_RTC__
    if (target->in_shared_memory) { /* where only 32 bits are added at once */
        uint32_t *words = (uint32_t *)limb;
        __builtin_assume(__isShared(words));
        const uint32_t low = (uint32_t)term;
        const bool carries = atomicAdd(&words[0], low) + low < low;
        atomicAdd(&words[1], (uint32_t)(term >> 32) + carries);
        return;
    }
#endif
    (void)target;
    add_uint64(limb, (uint64_t)term);
}

/* What does not fit is left out. Its bound is not finite then, or it has been reported. */
VW_INLINE void add_exactly(const sum_target *target, int64_t index, real term)
{
    const double units = term * target->per_unit;
    if (!(fabs(units) < 0x1p62))
        return;
    const int64_t whole = llrint(units);
    add_to_limb(target, &target->limbs[index * LIMBS], whole);
    if (LIMBS > 1)
        add_to_limb(target, &target->limbs[index * LIMBS + 1],
                    llrint((units - (double)whole) * (1 << LOW_LIMB_BITS)));
}

/* Points that are near each other are mostly in the same cell, so their terms are added up before
 * they go to the target. That happens in an order which the points' numbers alone decide. */
#ifdef __CUDACC_RTC__

typedef struct collector {
    sum_target target;
} collector;

VW_INLINE void collect(const field *in, collector *into, int cell, bool wanted,
                       real terms[AXES][AXES + 1])
{
    const int most_groups = 4; /* the lanes of any other cells add by themselves */
    const int lane = threadIdx.x % WARP_SIZE;
    uint32_t waiting = __ballot_sync(WHOLE_WARP, wanted);
    for (int group = 0; group < most_groups && waiting; group++) {
        const int leader = lowest_bit(waiting);
        const int common = __shfl_sync(WHOLE_WARP, cell, leader);
        const bool joins = (waiting >> lane & 1) && cell == common;
        waiting &= ~__ballot_sync(WHOLE_WARP, joins);
        FOR_AXES (i) {
            UNROLL_IF_SMALL
            for (int j = 0; j <= AXES; j++) {
                real sum = joins ? terms[i][j] : 0;
                VW_UNROLL
                for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
                    sum += __shfl_xor_sync(WHOLE_WARP, sum, distance);
                terms[i][j] = lane == leader ? sum : terms[i][j];
            }
        }
        wanted &= !joins || lane == leader;
    }
    if (!wanted)
        return;
    FOR_AXES (i) {
        UNROLL_IF_SMALL
        for (int j = 0; j <= AXES; j++)
            add_exactly(&into->target, (cell * AXES + i) * (AXES + 1) + j, terms[i][j]);
    }
}

#else

enum {
    COLLECTED_CELLS = GEOMETRY == BOXES ? 7 : 61 /* primes, so that no stride of cells is unlucky */
};

/* A cache of sums, each lane's apart. */
typedef struct collector {
    sum_target target;
    int cells[COLLECTED_CELLS]; /* -1 for none */
    vreal sums[COLLECTED_CELLS][AXES][AXES + 1];
} collector;

COMPILED_ONCE void flush_entry(const field *in, collector *from, int entry)
{
    const int n = DIMENSION_OF(in);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= n; j++) {
            real sum = 0;
            for (int lane = 0; lane < SIMD_LANES && from->cells[entry] >= 0; lane++)
                sum += from->sums[entry][i][j][lane];
            if (from->cells[entry] >= 0)
                add_exactly(&from->target, (from->cells[entry] * n + i) * (n + 1) + j, sum);
            from->sums[entry][i][j] = vreal_of(0);
        }
    }
}

VW_INLINE void collect(const field *in, collector *into, vint32 cells, vindex wanted,
                       vreal terms[AXES][AXES + 1])
{
    while (any_lane(wanted)) {
        const int lane = first_lane(wanted);
        const int entry = (int)((unsigned)cells[lane] % COLLECTED_CELLS);
        const vindex joins = wanted & (widened(cells - cells[lane]) == 0);
        if (into->cells[entry] != cells[lane])
            flush_entry(in, into, entry);
        into->cells[entry] = cells[lane];
        FOR_AXES (i) {
            UNROLL_IF_SMALL
            for (int j = 0; j <= DIMENSION_OF(in); j++)
                into->sums[entry][i][j] += pick(joins, terms[i][j], vreal_of(0));
        }
        wanted &= ~joins;
    }
}

#endif

#endif
