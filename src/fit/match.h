/* Fitting a warp of time for each series, onto its average. */
#ifndef VW_FIT_MATCH_H
#define VW_FIT_MATCH_H

#include "fit/flows.h"
#include "fit/lattice.h"

/* A lattice of one dimension holds a series in each of its rows, from time 0 to time 1. */
typedef struct vw_matching {
    vw_job *job;
    const sample_lattice *series, *averages; /* of one length, with a variance of about 1 */
    const int *classes;                      /* [series]: each one's average */
} vw_matching;

vw_domain vw_time_domain(void);

/* How many tessellations lead to the finest. */
int vw_match_levels(const vw_matching *matching);

/* Fits through the first `levels` of them, and adds the series times that to the job's progress.
 * Replaces `warps` by ones that take each series' time to its average's. */
vw_status vw_match(const vw_matching *matching, int levels, vw_flows *warps);

#endif
