/* Joint alignment, which fits the series to their averages and then renews those, in turn; and
 * classification by the same fit. */
#include <voxweld/warp.h>

#include "fit/host.h"
#include "fit/match.h"
#include "fit/signals.h"
#include "fit/staging.h"
#include "warp/dense.h"

#include <string.h>

enum {
    ROUNDS_PER_LEVEL = 2,
    BATCH_TIMES = 1 << 20,
};

typedef struct aligner {
    vw_job job;
    vw_series_set *set, *averages; /* clean */
    int *classes;                  /* [series] */
    int length;                    /* the longest in either set */
    sample_lattice stacked;
    vw_flows warps;
} aligner;

static void release_aligner(aligner *self)
{
    vw_series_destroy(&self->set);
    vw_series_destroy(&self->averages);
    free(self->classes);
    vw_lattice_release(&self->stacked);
    vw_flows_release(&self->warps);
}

#define ALIGNER(name) __attribute__((cleanup(release_aligner))) aligner name = {0}

static vw_series *average_of(const aligner *self, int64_t series)
{
    return &self->averages->series[self->classes[series]];
}

/* Forward, the samples are the series' own; backward, its average's. */
static int64_t length_of(const aligner *self, int64_t series, bool backward)
{
    return backward ? average_of(self, series)->length : self->set->series[series].length;
}

static vw_status trace_batch(const aligner *self, bool backward, int64_t first, int64_t count,
                             vw_series_set *traces)
{
    const vw_flows *warps = &self->warps;
    VW_SCRATCH(scratch, self->job.context);
    VW_HOST_ARRAYS(host);
    vw_tensor theta, staged;
    double *times;
    VW_TRY(VW_HOST_TAKE(&host, count * self->length, &times));
    VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT64, 2, (int64_t[]){count, warps->size}, &theta));
    VW_TRY(vw_stage_tensor(&scratch, VW_FLOAT64, 3, (int64_t[]){count, self->length, 1}, &staged));
    for (int64_t i = 0; i < count; i++) {
        const int64_t length = length_of(self, first + i, backward);
        for (int64_t sample = 0; sample < length; sample++)
            times[i * self->length + sample] = vw_time_of(sample, length);
    }
    vw_warp warp = vw_warp_of(warps->space, &theta);
    warp.time = backward ? -1 : 1;
    VW_TRY(vw_send_doubles(scratch.context, warps->theta + first * warps->size, &theta));
    VW_TRY(vw_send_doubles(scratch.context, times, &staged));
    VW_TRY(vw_warp_points(&warp, &staged, &staged));
    VW_TRY(vw_fetch_doubles(scratch.context, &staged, times));
    for (int64_t i = 0; i < count; i++) {
        const int64_t length = length_of(self, first + i, backward);
        double *values;
        VW_TRY(vw_series_append(traces, length, average_of(self, first + i)->label, &values));
        memcpy(values, times + i * self->length, length * sizeof *values);
    }
    return VW_OK;
}

/* The times to which each series' warp, or its inverse, takes the samples. */
static vw_status trace(const aligner *self, bool backward, vw_series_set **traces)
{
    const int count = (int)self->set->count;
    const int most = groups_of(BATCH_TIMES, self->length);
    VW_TRY(vw_series_create(1, traces));
    for (int first = 0; first < count; first += most)
        VW_TRY(trace_batch(self, backward, first, min_int(most, count - first), *traces));
    return VW_OK;
}

/* A series that does not reach an end of its average goes on as at its own. To leave it out there
 * would put a step in the average. */
static vw_status renew_averages(aligner *self)
{
    const int channels = self->set->channels;
    VW_SERIES_SET(sources);
    VW_HOST_ARRAYS(host);
    int *members;
    double *values;
    VW_TRY(trace(self, true, &sources));
    VW_TRY(VW_HOST_TAKE(&host, self->averages->count, &members));
    VW_TRY(VW_HOST_TAKE(&host, channels, &values));
    for (int64_t i = 0; i < self->set->count; i++) {
        const double share = 1.0 / ++members[self->classes[i]];
        double *mean = average_of(self, i)->values;
        for (int sample = 0; sample < self->length; sample++, mean += channels) {
            vw_signal_at(&self->set->series[i], channels, sources->series[i].values[sample], values);
            vw_add_multiple(values, -1, mean, channels);
            vw_add_multiple(mean, share, values, channels);
        }
    }
    return VW_OK;
}

/* A class could all drift one way, and its average with it. */
static vw_status centre_warps(aligner *self)
{
    const size_t size = self->warps.size;
    VW_HOST_ARRAYS(host);
    double *sums;
    int *members;
    VW_TRY(VW_HOST_TAKE(&host, self->averages->count * size, &sums));
    VW_TRY(VW_HOST_TAKE(&host, self->averages->count, &members));
    for (int i = 0; i < self->warps.items; i++) {
        vw_add_multiple(sums + self->classes[i] * size, 1, self->warps.theta + i * size, (int)size);
        members[self->classes[i]]++;
    }
    for (int i = 0; i < self->warps.items; i++)
        vw_add_multiple(self->warps.theta + i * size, -1.0 / members[self->classes[i]],
                        sums + self->classes[i] * size, (int)size);
    return VW_OK;
}

/* Of each series from its average, which is read at `times`, or else at the series' own. */
static vw_status find_distance(const aligner *self, const vw_series_set *times, double *distance)
{
    const int channels = self->set->channels;
    VW_HOST_ARRAYS(host);
    double *values;
    VW_TRY(VW_HOST_TAKE(&host, channels, &values));
    double sum = 0;
    for (int64_t i = 0; i < self->set->count; i++) {
        const vw_series *series = &self->set->series[i];
        for (int64_t sample = 0; sample < series->length; sample++) {
            const double time =
                times ? times->series[i].values[sample] : vw_time_of(sample, series->length);
            vw_signal_at(average_of(self, i), channels, time, values);
            vw_add_multiple(values, -1, series->values + sample * channels, channels);
            sum += vw_dot(values, values, channels) / (double)(series->length * channels);
        }
    }
    *distance = sqrt(sum / (double)self->set->count);
    return VW_OK;
}

static vw_status fill_alignment(aligner *self, vw_alignment *alignment)
{
    const int channels = self->set->channels;
    VW_SERIES_SET(sources);
    VW_TRY(trace(self, true, &sources));
    VW_TRY(trace(self, false, &alignment->paths));
    VW_TRY(find_distance(self, alignment->paths, &alignment->distance_after));
    VW_TRY(vw_series_create(channels, &alignment->aligned));
    for (int64_t i = 0; i < self->set->count; i++) {
        const vw_series *average = average_of(self, i);
        const vw_series *path = &alignment->paths->series[i];
        double *values;
        VW_TRY(vw_series_append(alignment->aligned, average->length, average->label, &values));
        for (int64_t sample = 0; sample < average->length; sample++)
            vw_signal_at(&self->set->series[i], channels, sources->series[i].values[sample],
                         values + sample * channels);
        for (int64_t sample = 0; sample < path->length; sample++)
            path->values[sample] *= (double)(average->length - 1);
    }
    alignment->averages = self->averages;
    alignment->unaligned = self->set;
    self->averages = self->set = NULL;
    return VW_OK;
}

static vw_status finish(aligner *self, double distance_before, vw_alignment **alignment)
{
    *alignment = calloc(1, sizeof **alignment);
    if (!*alignment)
        return VW_OUT_OF_MEMORY();
    (*alignment)->distance_before = distance_before;
    const vw_status status = fill_alignment(self, *alignment);
    if (status != VW_OK)
        vw_alignment_destroy(alignment);
    return status;
}

static vw_status start(vw_context *context, const vw_series_set *set, const vw_fit_options *options,
                       aligner *self)
{
    VW_TRY(vw_job_start(context, options, &self->job));
    VW_TRY(vw_signals_clean(set, "the set", self->job.options.standardize, &self->set));
    self->length = (int)vw_signals_longest(set);
    self->classes = calloc(set->count, sizeof *self->classes);
    return self->classes ? VW_OK : VW_OUT_OF_MEMORY();
}

static bool is_same_label(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* With their plain means as the averages. */
static vw_status find_classes(aligner *self)
{
    VW_TRY(vw_series_create(self->set->channels, &self->averages));
    for (int64_t i = 0; i < self->set->count; i++) {
        const char *label = self->set->series[i].label;
        double *values;
        while (self->classes[i] < self->averages->count &&
               !is_same_label(average_of(self, i)->label, label))
            self->classes[i]++;
        if (self->classes[i] == self->averages->count)
            VW_TRY(vw_series_append(self->averages, self->length, label, &values));
    }
    self->warps = (vw_flows){&self->job, vw_time_domain(), .items = (int)self->set->count};
    VW_TRY(vw_flows_tessellate(&self->warps, 2));
    return renew_averages(self);
}

static vw_status fit_round(aligner *self, vw_matching matching, int levels, bool is_last)
{
    VW_LATTICE(averages);
    VW_TRY(vw_signals_stack(self->averages, self->set, self->length, &averages));
    matching.averages = &averages;
    vw_flows_release(&self->warps);
    VW_TRY(vw_match(&matching, levels, &self->warps));
    if (!is_last)
        VW_TRY(centre_warps(self));
    return renew_averages(self);
}

vw_status vw_align_jointly(vw_context *context, const vw_series_set *set,
                           const vw_fit_options *options, vw_alignment **alignment)
{
    VW_REQUIRE(alignment);
    *alignment = NULL;
    VW_REQUIRE(context);
    ALIGNER(self);
    double distance_before;
    VW_TRY(start(context, set, options, &self));
    VW_TRY(find_classes(&self));
    VW_TRY(find_distance(&self, NULL, &distance_before));
    VW_TRY(vw_signals_stack(self.set, self.set, self.length, &self.stacked));

    /* While the averages are blurred, fine warps would fit the blur. So the early rounds stop at
     * coarse ones. Each round starts anew, and can leave a wrong match of the one before. */
    const vw_matching matching = {&self.job, &self.stacked, .classes = self.classes};
    const int levels = vw_match_levels(&matching);
    const int rounds = ROUNDS_PER_LEVEL * levels;
    self.job.total = set->count * rounds * (levels + 1) / 2;
    for (int round = 0; round < rounds; round++)
        VW_TRY(fit_round(&self, matching, round / ROUNDS_PER_LEVEL + 1, round + 1 == rounds));
    return finish(&self, distance_before, alignment);
}

vw_status vw_align_to_nearest(vw_context *context, const vw_series_set *set,
                              const vw_series_set *averages, const vw_fit_options *options,
                              vw_alignment **alignment)
{
    VW_REQUIRE(alignment);
    *alignment = NULL;
    VW_REQUIRE(context);
    ALIGNER(self);
    VW_TRY(start(context, set, options, &self));
    VW_TRY(vw_signals_clean(averages, "the averages", false, &self.averages));
    if (averages->channels != set->channels)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the series have %d channels, and the averages %d",
                       set->channels, averages->channels);

    /* Only the averages set the length and the scale, so a series gets one label in any set. */
    const int length = (int)vw_signals_longest(averages);
    self.length = max_int(self.length, length);
    VW_LATTICE(stacked_averages);
    VW_TRY(vw_signals_stack(self.set, self.averages, length, &self.stacked));
    VW_TRY(vw_signals_stack(self.averages, self.averages, length, &stacked_averages));
    const vw_matching matching = {&self.job, &self.stacked, &stacked_averages, true, self.classes};
    const int levels = vw_match_levels(&matching);
    self.job.total = set->count * averages->count * levels;
    double distance_before;
    VW_TRY(vw_match(&matching, levels, &self.warps));
    VW_TRY(find_distance(&self, NULL, &distance_before));
    return finish(&self, distance_before, alignment);
}

void vw_alignment_destroy(vw_alignment **alignment)
{
    if (!alignment || !*alignment)
        return;
    vw_series_destroy(&(*alignment)->averages);
    vw_series_destroy(&(*alignment)->unaligned);
    vw_series_destroy(&(*alignment)->aligned);
    vw_series_destroy(&(*alignment)->paths);
    free(*alignment);
    *alignment = NULL;
}
