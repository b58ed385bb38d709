/* Nearest-centroid classification: aligns the series to each average in turn. */
#include "fit/aligner.h"
#include "fit/match.h"
#include "fit/metric.h"

#include <string.h>

/* For each series, the best so far. */
typedef struct nearest {
    double *distances;
    int *classes;
    double *theta; /* [series, parameters] */
} nearest;

static vw_status keep_nearer(const vw_aligner *self, const vw_metric *metric, const nearest *best)
{
    const size_t size = self->warps.size;
    vw_alignment *trial;
    VW_TRY(vw_aligner_apply(self, &trial));
    for (int64_t i = 0; i < self->set->count; i++) {
        const double distance = vw_metric_distance(metric, trial, i, vw_average_of(self, i));
        if (self->classes[i] > 0 && !(distance < best->distances[i]))
            continue;
        best->distances[i] = distance;
        best->classes[i] = self->classes[i];
        memcpy(best->theta + i * size, self->warps.theta + i * size, size * sizeof *best->theta);
    }
    vw_alignment_destroy(&trial);
    return VW_OK;
}

/* Leaves each series with its nearest average, and its warp onto that. */
static vw_status classify(vw_aligner *self, const vw_matching *matching, const vw_metric *metric)
{
    const size_t count = self->set->count;
    const int levels = vw_match_levels(matching);
    VW_HOST_ARRAYS(host);
    nearest best = {0};
    VW_TRY(VW_HOST_TAKE(&host, count, &best.distances));
    VW_TRY(VW_HOST_TAKE(&host, count, &best.classes));
    self->job.total = self->set->count * self->averages->count * levels;
    for (int average = 0; average < self->averages->count; average++) {
        for (size_t i = 0; i < count; i++)
            self->classes[i] = average;
        VW_TRY(vw_match(matching, levels, &self->warps));
        if (!best.theta)
            VW_TRY(VW_HOST_TAKE(&host, count * self->warps.size, &best.theta));
        VW_TRY(keep_nearer(self, metric, &best));
    }
    memcpy(self->classes, best.classes, count * sizeof *best.classes);
    if (best.theta)
        memcpy(self->warps.theta, best.theta, count * self->warps.size * sizeof *best.theta);
    return VW_OK;
}

vw_status vw_align_to_nearest(vw_context *context, const vw_series_set *set,
                              const vw_alignment *training, const vw_fit_options *options,
                              vw_alignment **alignment)
{
    VW_REQUIRE(alignment);
    *alignment = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(training);
    if (!training->unaligned || !training->aligned || !training->paths)
        return VW_FAIL(VW_ERROR_ARGUMENT, "training must come from vw_align_jointly()");
    VW_ALIGNER(self);
    VW_TRY(vw_aligner_start(context, set, options, &self));
    if (self.job.options.standardize != training->is_standardized)
        return VW_FAIL(VW_ERROR_ARGUMENT, "standardize must be as it was for the training set");
    VW_TRY(vw_signals_clean(training->averages, "the averages", false, &self.averages));
    if (self.averages->channels != set->channels)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the series have %d channels, and the averages %d",
                       set->channels, self.averages->channels);

    /* The training set gives the length and the scale, so a series gets one label in any set. */
    const int length = (int)vw_series_longest(self.averages);
    self.length = max_int(self.length, length);
    VW_LATTICE(averages);
    VW_METRIC(metric);
    VW_TRY(vw_signals_stack(self.set, training->unaligned, length, &self.stacked));
    VW_TRY(vw_signals_stack(self.averages, training->unaligned, length, &averages));
    VW_TRY(vw_metric_learn(training, &metric));
    const vw_matching matching = {&self.job, &self.stacked, &averages, self.classes};
    double distance_before;
    VW_TRY(classify(&self, &matching, &metric));
    VW_TRY(vw_aligner_distance(&self, NULL, &distance_before));
    return vw_aligner_finish(&self, distance_before, alignment);
}
