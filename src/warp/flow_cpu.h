/* The body of each flow_*_cpu.c, which sets GEOMETRY and FLOW_FUNCTION. A task has a range of one
 * item's points. */
#ifndef VW_WARP_FLOW_CPU_H
#define VW_WARP_FLOW_CPU_H

#include "warp/flow.h"
#include "warp/jobs.h"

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
