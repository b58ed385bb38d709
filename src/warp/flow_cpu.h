/* The body of each flow_*_cpu.c, which sets GEOMETRY and FLOW_FUNCTION. A task has a range of one
 * item's points. */
#ifndef VW_WARP_FLOW_CPU_H
#define VW_WARP_FLOW_CPU_H

#include "warp/flow.h"
#include "warp/jobs.h"

enum {
    WALKS = 4 /* under way at once */
};

/* A plain move. A segment is a long chain of steps that each
 * wait for the one before, so several walks take turns, and the processor overlaps them. */
static void move_together(const field *in, const flow_pass *pass, int item, int first, int count)
{
    lanes own[WALKS];
    place at[WALKS];
    walk paths[WALKS];
    for (int i = 0; i < count; i++) {
        start_lanes(in, pass, item, first + i * SIMD_LANES, &own[i]);
        at[i] = own[i].origin;
        start_walk(in, &at[i], vreal_of(1), &paths[i]);
    }
    for (unsigned walking = (1U << count) - 1; walking;)
        for (unsigned left = walking; left; left &= left - 1)
            if (!next_segment(in, true, &paths[lowest_bit(left)]))
                walking ^= 1U << lowest_bit(left);
    for (int i = 0; i < count; i++)
        arrive(in, &own[i], &at[i]);
}

static void accumulate_range(const field *in, const flow_pass *pass, int item, int first, int end)
{
    collector into;
    into.target = pass->point_sums ? (sum_target){0} : target_of(&pass->sums, item);
    for (int entry = 0; entry < COLLECTED_CELLS; entry++)
        into.cells[entry] = -1;
    for (; first < end; first += SIMD_LANES) {
        lanes own;
        start_lanes(in, pass, item, first, &own);
        accumulate(in, &own, &into);
    }
    for (int entry = 0; entry < COLLECTED_CELLS; entry++)
        if (into.cells[entry] >= 0)
            flush_entry(in, &into, entry);
}

void VW_REAL_NAME(FLOW_FUNCTION)(const flow_pass *pass, flow_job job, int item, int first, int end)
{
    const field in = field_of(pass, stored_table(pass, item));
    if (job == JOB_ACCUMULATE) {
        accumulate_range(&in, pass, item, first, end);
        return;
    }
    if (is_plain_move(pass, job)) {
        for (; first < end; first += WALKS * SIMD_LANES)
            move_together(&in, pass, item, first,
                          min_int(WALKS, groups_of(end - first, SIMD_LANES)));
        return;
    }
    for (; first < end; first += SIMD_LANES) {
        lanes own;
        start_lanes(&in, pass, item, first, &own);
        if (job == JOB_PROBE)
            probe(&in, &own);
        else if (job == JOB_MOVE)
            move(&in, &own);
        else
            differentiate(&in, &own);
    }
}

#endif
