/* One call of fit.h: its options, checked, and its progress. */
#ifndef VW_FIT_JOB_H
#define VW_FIT_JOB_H

#include <voxweld/fit.h>

typedef struct vw_job {
    vw_context *context;
    vw_fit_options options;
    int64_t done, total; /* in any unit */
} vw_job;

/* `dimension` is 1 to 3. */
vw_status vw_job_start(vw_context *context, const vw_fit_options *options, int dimension,
                       vw_job *job);

/* Fails if the caller cancels. */
vw_status vw_job_report(const vw_job *job);

/* The finest tessellation: as the options give it, or else `usual`, or less for Metropolis. */
int vw_job_boxes(const vw_job *job, int usual, int dimension);

/* Each tessellation has half the boxes of the next, down to `coarsest`. */
int vw_level_count(int coarsest, int finest);

static inline int vw_level_boxes(int finest, int levels_to_go)
{
    return (finest - 1) / (1 << levels_to_go) + 1;
}

#endif
