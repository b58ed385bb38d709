#include "fit/signals.h"

#include "fit/host.h"

#include <string.h>

enum {
    MAX_LENGTH = 1 << 24 /* in which a float still tells samples apart */
};

static const double MAX_VALUE = 1e100; /* so that squares can be summed */

typedef struct moments {
    double mean, deviation;
} moments;

/* Of one channel, over some series. A constant has a deviation of 1, so that it can divide. */
static moments moments_of(const vw_series *series, int64_t count, int channels, int channel)
{
    double seen = 0, mean = 0, squares = 0;
    for (int64_t i = 0; i < count; i++) {
        for (int64_t sample = 0; sample < series[i].length; sample++) {
            const double value = series[i].values[sample * channels + channel];
            const double surprise = value - mean;
            mean += surprise / ++seen;
            squares += surprise * (value - mean);
        }
    }
    return (moments){mean, squares > 0 ? sqrt(squares / seen) : 1};
}

/* `values` are `stride` apart. False if all are missing. */
static bool bridge_gaps(double *values, int64_t length, int stride)
{
    int64_t known = -1;
    for (int64_t next = 0; next <= length; next++) {
        if (next < length && isnan(values[next * stride]))
            continue;
        if (known < 0 && next == length)
            return false;
        const double from = values[(known < 0 ? next : known) * stride];
        const double to = values[(next == length ? known : next) * stride];
        for (int64_t i = known + 1; i < next; i++)
            values[i * stride] = from + (to - from) * vw_time_of(i - known, next - known + 1);
        known = next;
    }
    return true;
}

static vw_status clean_series(vw_series *series, int channels, bool standardize)
{
    for (int64_t i = 0; i < series->length * channels; i++)
        if (fabs(series->values[i]) > MAX_VALUE)
            return VW_FAIL(VW_ERROR_ARGUMENT, "passes %g at sample %lld", MAX_VALUE,
                           (long long)(i / channels + 1));
    for (int channel = 0; channel < channels; channel++) {
        double *values = series->values + channel;
        if (!bridge_gaps(values, series->length, channels))
            return VW_FAIL(VW_ERROR_ARGUMENT, "has no value that is a number");
        if (!standardize)
            continue;
        const moments own = moments_of(series, 1, channels, channel);
        for (int64_t i = 0; i < series->length; i++)
            values[i * channels] = (values[i * channels] - own.mean) / own.deviation;
    }
    return VW_OK;
}

vw_status vw_signals_clean(const vw_series_set *set, const char *name, bool standardize,
                           vw_series_set **clean)
{
    VW_TRY(vw_series_check(set, name));
    const int64_t longest = vw_series_longest(set);
    if (longest < 2 || longest > MAX_LENGTH / set->channels || set->count > INT32_MAX)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the longest series of %s has a length of %lld; it must be 2 to %d", name,
                       (long long)longest, MAX_LENGTH / set->channels);
    VW_TRY(vw_series_create(set->channels, clean));
    for (int64_t i = 0; i < set->count; i++) {
        const vw_series *given = &set->series[i];
        double *values;
        VW_TRY(vw_series_append(*clean, given->length, given->label, &values));
        memcpy(values, given->values, given->length * set->channels * sizeof *values);
        if (clean_series(&(*clean)->series[i], set->channels, standardize) != VW_OK)
            return VW_FAIL(VW_ERROR_ARGUMENT, "series %lld of %s %s", (long long)i + 1, name,
                           vw_last_error());
    }
    return VW_OK;
}

bool vw_is_same_label(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

double vw_signals_deviation(const vw_series_set *set, int channel)
{
    return moments_of(set->series, set->count, set->channels, channel).deviation;
}

void vw_signal_at(const vw_series *series, int channels, double time, double *values)
{
    const double place = (time > 0 ? (time < 1 ? time : 1) : 0) * (double)(series->length - 1);
    const int64_t index = (int64_t)place;
    const double *before = series->values + index * channels;
    const double *after = index + 1 < series->length ? before + channels : before;
    for (int channel = 0; channel < channels; channel++)
        values[channel] =
            before[channel] + (place - (double)index) * (after[channel] - before[channel]);
}

vw_status vw_signals_stack(const vw_series_set *set, const vw_series_set *model, int length,
                           sample_lattice *lattice)
{
    const int channels = set->channels;
    VW_HOST_ARRAYS(host);
    moments *scales;
    double *values;
    VW_TRY(VW_HOST_TAKE(&host, channels, &scales));
    VW_TRY(VW_HOST_TAKE(&host, channels, &values));
    for (int channel = 0; channel < channels; channel++)
        scales[channel] = moments_of(model->series, model->count, channels, channel);
    *lattice =
        (sample_lattice){NULL, {length, (int)set->count, 1}, {(float)(length - 1)}, 1, channels};
    VW_TRY(vw_lattice_allocate(lattice));
    float *out = lattice->values;
    for (int64_t i = 0; i < set->count; i++) {
        for (int sample = 0; sample < length; sample++) {
            vw_signal_at(&set->series[i], channels, vw_time_of(sample, length), values);
            for (int channel = 0; channel < channels; channel++)
                *out++ =
                    (float)((values[channel] - scales[channel].mean) / scales[channel].deviation);
        }
    }
    return VW_OK;
}
