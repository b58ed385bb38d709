/* Joint alignment: fits the series to their averages and then renews those, in turn. */
#include "fit/aligner.h"
#include "fit/host.h"
#include "fit/match.h"
#include "warp/dense.h"

enum {
    ROUNDS_PER_LEVEL = 2
};

/* A series that does not reach an end of its average goes on as at its own. To leave it out there
 * would put a step in the average. */
static vw_status renew_averages(vw_aligner *self)
{
    const int channels = self->set->channels;
    VW_SERIES_SET(sources);
    VW_HOST_ARRAYS(host);
    int *members;
    double *values;
    VW_TRY(vw_aligner_trace(self, true, &sources));
    VW_TRY(VW_HOST_TAKE(&host, self->averages->count, &members));
    VW_TRY(VW_HOST_TAKE(&host, channels, &values));
    for (int64_t i = 0; i < self->set->count; i++) {
        const double share = 1.0 / ++members[self->classes[i]];
        double *mean = vw_average_of(self, i)->values;
        for (int sample = 0; sample < self->length; sample++, mean += channels) {
            vw_signal_at(&self->set->series[i], channels, sources->series[i].values[sample],
                         values);
            vw_add_multiple(values, -1, mean, channels);
            vw_add_multiple(mean, share, values, channels);
        }
    }
    return VW_OK;
}

/* A class could all drift one way, and its average with it. */
static vw_status centre_warps(vw_aligner *self)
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

/* With their plain means as the averages. */
static vw_status find_classes(vw_aligner *self)
{
    VW_TRY(vw_series_create(self->set->channels, &self->averages));
    for (int64_t i = 0; i < self->set->count; i++) {
        const char *label = self->set->series[i].label;
        double *values;
        while (self->classes[i] < self->averages->count &&
               !vw_is_same_label(vw_average_of(self, i)->label, label))
            self->classes[i]++;
        if (self->classes[i] == self->averages->count)
            VW_TRY(vw_series_append(self->averages, self->length, label, &values));
    }
    self->warps = (vw_flows){&self->job, vw_time_domain(), .items = (int)self->set->count};
    VW_TRY(vw_flows_tessellate(&self->warps, 2));
    return renew_averages(self);
}

/* A mean of series that lie far apart has a copy of each one's peaks, on which each would stay. So
 * the first average is the member that is nearest to the mean. */
static vw_status start_from_members(vw_aligner *self)
{
    const size_t size = (size_t)self->length * self->set->channels;
    VW_LATTICE(means);
    VW_HOST_ARRAYS(host);
    double *nearest;
    VW_TRY(vw_signals_stack(self->averages, self->set, self->length, &means));
    VW_TRY(VW_HOST_TAKE(&host, self->averages->count, &nearest));
    for (int64_t k = 0; k < self->averages->count; k++)
        nearest[k] = INFINITY;
    for (int64_t i = 0; i < self->set->count; i++) {
        const float *member = self->stacked.values + i * size;
        const float *mean = means.values + self->classes[i] * size;
        double distance = 0;
        for (size_t at = 0; at < size; at++)
            distance += pow(member[at] - mean[at], 2);
        if (distance >= nearest[self->classes[i]])
            continue;
        nearest[self->classes[i]] = distance;
        for (int sample = 0; sample < self->length; sample++)
            vw_signal_at(&self->set->series[i], self->set->channels,
                         vw_time_of(sample, self->length),
                         vw_average_of(self, i)->values + sample * self->set->channels);
    }
    return VW_OK;
}

static vw_status fit_round(vw_aligner *self, vw_matching matching, int levels, bool is_last)
{
    VW_LATTICE(averages);
    VW_TRY(vw_signals_stack(self->averages, self->set, self->length, &averages));
    matching.averages = &averages;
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
    VW_ALIGNER(self);
    double distance_before;
    VW_TRY(vw_aligner_start(context, set, options, &self));
    VW_TRY(find_classes(&self));
    VW_TRY(vw_aligner_distance(&self, NULL, &distance_before));
    VW_TRY(vw_signals_stack(self.set, self.set, self.length, &self.stacked));
    VW_TRY(start_from_members(&self));

    /* While the averages are blurred, fine warps would fit the blur. So the early rounds stop at
     * coarse ones. Each round starts anew, and can leave a wrong match of the one before. */
    const vw_matching matching = {&self.job, &self.stacked, .classes = self.classes};
    const int levels = vw_match_levels(&matching);
    const int rounds = ROUNDS_PER_LEVEL * levels;
    self.job.total = set->count * rounds * (levels + 1) / 2;
    for (int round = 0; round < rounds; round++)
        VW_TRY(fit_round(&self, matching, round / ROUNDS_PER_LEVEL + 1, round + 1 == rounds));
    return vw_aligner_finish(&self, distance_before, alignment);
}
