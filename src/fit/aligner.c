#include "fit/aligner.h"

#include <voxweld/warp.h>

#include "fit/host.h"
#include "fit/staging.h"
#include "warp/dense.h"

#include <string.h>

enum {
    BATCH_TIMES = 1 << 20
};

vw_status vw_aligner_start(vw_context *context, const vw_series_set *set,
                           const vw_fit_options *options, vw_aligner *self)
{
    VW_TRY(vw_job_start(context, options, 1, &self->job));
    VW_TRY(vw_signals_clean(set, "the set", self->job.options.standardize, &self->set));
    self->length = (int)vw_series_longest(set);
    self->classes = calloc(set->count, sizeof *self->classes);
    return self->classes ? VW_OK : VW_OUT_OF_MEMORY();
}

void vw_aligner_release(vw_aligner *self)
{
    vw_series_destroy(&self->set);
    vw_series_destroy(&self->averages);
    free(self->classes);
    vw_lattice_release(&self->stacked);
    vw_flows_release(&self->warps);
}

/* Forward, the samples are the series' own; backward, its average's. */
static int64_t length_of(const vw_aligner *self, int64_t series, bool backward)
{
    return backward ? vw_average_of(self, series)->length : self->set->series[series].length;
}

static vw_status trace_batch(const vw_aligner *self, bool backward, int64_t first, int64_t count,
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
        VW_TRY(vw_series_append(traces, length, vw_average_of(self, first + i)->label, &values));
        memcpy(values, times + i * self->length, length * sizeof *values);
    }
    return VW_OK;
}

vw_status vw_aligner_trace(const vw_aligner *self, bool backward, vw_series_set **traces)
{
    const int count = (int)self->set->count;
    const int most = groups_of(BATCH_TIMES, self->length);
    VW_TRY(vw_series_create(1, traces));
    for (int first = 0; first < count; first += most)
        VW_TRY(trace_batch(self, backward, first, min_int(most, count - first), *traces));
    return VW_OK;
}

vw_status vw_aligner_distance(const vw_aligner *self, const vw_series_set *times, double *distance)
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
            vw_signal_at(vw_average_of(self, i), channels, time, values);
            vw_add_multiple(values, -1, series->values + sample * channels, channels);
            sum += vw_dot(values, values, channels) / (double)(series->length * channels);
        }
    }
    *distance = sqrt(sum / (double)self->set->count);
    return VW_OK;
}

static vw_status fill_alignment(const vw_aligner *self, vw_alignment *alignment)
{
    const int channels = self->set->channels;
    VW_SERIES_SET(sources);
    VW_TRY(vw_aligner_trace(self, true, &sources));
    VW_TRY(vw_aligner_trace(self, false, &alignment->paths));
    VW_TRY(vw_aligner_distance(self, alignment->paths, &alignment->distance_after));
    VW_TRY(vw_series_create(channels, &alignment->aligned));
    for (int64_t i = 0; i < self->set->count; i++) {
        const vw_series *average = vw_average_of(self, i);
        const vw_series *path = &alignment->paths->series[i];
        double *values;
        VW_TRY(vw_series_append(alignment->aligned, average->length, average->label, &values));
        for (int64_t sample = 0; sample < average->length; sample++)
            vw_signal_at(&self->set->series[i], channels, sources->series[i].values[sample],
                         values + sample * channels);
        for (int64_t sample = 0; sample < path->length; sample++)
            path->values[sample] *= (double)(average->length - 1);
    }
    return VW_OK;
}

vw_status vw_aligner_apply(const vw_aligner *self, vw_alignment **alignment)
{
    *alignment = calloc(1, sizeof **alignment);
    const vw_status status = *alignment ? fill_alignment(self, *alignment) : VW_OUT_OF_MEMORY();
    if (status != VW_OK)
        vw_alignment_destroy(alignment);
    return status;
}

vw_status vw_aligner_finish(vw_aligner *self, double distance_before, vw_alignment **alignment)
{
    VW_TRY(vw_aligner_apply(self, alignment));
    (*alignment)->distance_before = distance_before;
    (*alignment)->is_standardized = self->job.options.standardize;
    (*alignment)->averages = self->averages;
    (*alignment)->unaligned = self->set;
    self->averages = self->set = NULL;
    return VW_OK;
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
