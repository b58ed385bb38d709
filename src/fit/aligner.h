/* Series, each with an average and a warp of its time onto that; and the results that they give. */
#ifndef VW_FIT_ALIGNER_H
#define VW_FIT_ALIGNER_H

#include "fit/flows.h"
#include "fit/signals.h"

typedef struct vw_aligner {
    vw_job job;
    vw_series_set *set, *averages; /* clean */
    int *classes;                  /* [series]: each one's average */
    int length;                    /* the longest in either set */
    sample_lattice stacked;        /* the set, as long as the averages */
    vw_flows warps;
} vw_aligner;

#define VW_ALIGNER(name) __attribute__((cleanup(vw_aligner_release))) vw_aligner name = {0}

/* With no averages yet, and all in the first class. */
vw_status vw_aligner_start(vw_context *context, const vw_series_set *set,
                           const vw_fit_options *options, vw_aligner *self);

void vw_aligner_release(vw_aligner *self);

static inline vw_series *vw_average_of(const vw_aligner *self, int64_t series)
{
    return &self->averages->series[self->classes[series]];
}

/* The times to which each warp takes its series' samples, or its inverse the average's. */
vw_status vw_aligner_trace(const vw_aligner *self, bool backward, vw_series_set **traces);

/* Of the series from their averages, which are read at `times`, or if that is null unwarped. */
vw_status vw_aligner_distance(const vw_aligner *self, const vw_series_set *times, double *distance);

/* Gives the aligned series, the paths and the distance after. */
vw_status vw_aligner_apply(const vw_aligner *self, vw_alignment **alignment);

/* The same, and hands over both sets. */
vw_status vw_aligner_finish(vw_aligner *self, double distance_before, vw_alignment **alignment);

#endif
