#include "fit/metric.h"

#include "fit/signals.h"
#include "warp/dense.h"

#include <string.h>

enum {
    KNOTS = 17,
    /* The work grows with the square of the features, so shape is taken at a lower resolution. */
    SHAPE_FEATURES = 256,
    FEWEST_SHAPE_SAMPLES = 32,
    MOST_SHAPE_FEATURES = 4096,
};

/* Timing and shape are each scaled to a total variance of 1, and then every feature gets this much
 * more. So a few dozen series, which cannot give a whole covariance, discount the main ways only.
 */
static const double RIDGE = 0.005;

/* One series more is taken to differ by these shares of the length and of the deviation, which
 * gives the scales even if each class has a single member. */
static const double USUAL_TIMING = 0.1;
static const double USUAL_SHAPE = 0.3;

static void find_features(const vw_metric *self, const vw_alignment *alignment, int64_t index,
                          const vw_series *average, double *features)
{
    for (int knot = 0; knot < KNOTS; knot++) {
        const double time = vw_time_of(knot, KNOTS);
        double place;
        vw_signal_at(&alignment->paths->series[index], 1, time, &place);
        features[knot] = place / (double)(average->length - 1) - time;
    }
    const double *values = alignment->aligned->series[index].values;
    for (int bin = 0; bin < self->shape_samples; bin++) {
        const int64_t first = average->length * bin / self->shape_samples;
        const int64_t end = average->length * (bin + 1) / self->shape_samples;
        const double share = 1 / (double)(end - first);
        double *means = features + KNOTS + bin * self->channels;
        memset(means, 0, self->channels * sizeof *means);
        for (int64_t at = first * self->channels; at < end * self->channels; at++)
            means[at % self->channels] += share * (values[at] - average->values[at]);
    }
    for (int i = 0; i < self->size; i++)
        features[i] *= self->scales[i];
}

/* Of the features from `first` up to `end`, in the first `count` rows. */
static void scale_to_unit_variance(vw_metric *self, vw_linear *rows, int count, int freedom,
                                   int first, int end, double usual)
{
    double squares = (end - first) * usual * usual;
    for (int row = 0; row < count; row++) {
        const double *part = vw_linear_get(rows, row).values + first;
        squares += vw_dot(part, part, end - first);
    }
    for (int i = first; i < end; i++) {
        self->scales[i] *= sqrt((freedom + 1) / squares);
        for (int row = 0; row < count; row++)
            rows->values[(size_t)row * self->size + i] /= sqrt(squares);
    }
}

static const vw_series *average_named(const vw_series_set *averages, const char *label)
{
    int64_t index = 0;
    while (index + 1 < averages->count && !vw_is_same_label(averages->series[index].label, label))
        index++;
    return &averages->series[index];
}

static vw_status choose_features(const vw_alignment *training, vw_metric *self)
{
    const int channels = self->channels = training->averages->channels;
    if (channels > MOST_SHAPE_FEATURES)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "series of %d channels cannot be classified; the most is %d", channels,
                       MOST_SHAPE_FEATURES);
    const int wanted = max_int(SHAPE_FEATURES / channels, FEWEST_SHAPE_SAMPLES);
    self->shape_samples = min_int(min_int(wanted, MOST_SHAPE_FEATURES / channels),
                                  (int)training->averages->series[0].length);
    self->size = KNOTS + self->shape_samples * channels;
    VW_TRY(VW_HOST_TAKE(&self->host, self->size, &self->scales));
    for (int knot = 0; knot < KNOTS; knot++)
        self->scales[knot] = 1;
    for (int channel = 0; channel < channels; channel++) {
        const double scale = 1 / vw_signals_deviation(training->unaligned, channel);
        for (int bin = 0; bin < self->shape_samples; bin++)
            self->scales[KNOTS + bin * channels + channel] = scale;
    }
    return VW_HOST_TAKE(&self->host, self->size, &self->features);
}

/* The covariance is the Gram matrix of a row for each series, and one for each feature's ridge. */
vw_status vw_metric_learn(const vw_alignment *training, vw_metric *metric)
{
    VW_TRY(choose_features(training, metric));
    const size_t size = metric->size;
    const int count = (int)training->aligned->count;
    const int freedom = count - (int)training->averages->count;
    VW_LINEAR(rows, 0);
    VW_TRY(vw_linear_dense(count + metric->size, metric->size, &rows));
    for (int i = 0; i < count; i++)
        find_features(metric, training, i,
                      average_named(training->averages, training->aligned->series[i].label),
                      rows.values + i * size);
    scale_to_unit_variance(metric, &rows, count, freedom, 0, KNOTS, USUAL_TIMING);
    scale_to_unit_variance(metric, &rows, count, freedom, KNOTS, metric->size, USUAL_SHAPE);
    for (size_t i = 0; i < size; i++)
        rows.values[(count + i) * size + i] = sqrt(RIDGE);
    return vw_factor_gram(&rows, &metric->lower);
}

void vw_metric_release(vw_metric *metric)
{
    vw_linear_release(&metric->lower);
    vw_host_release(&metric->host);
}

double vw_metric_distance(const vw_metric *metric, const vw_alignment *alignment, int64_t index,
                          const vw_series *average)
{
    find_features(metric, alignment, index, average, metric->features);
    vw_solve_lower(&metric->lower, metric->features);
    return vw_dot(metric->features, metric->features, metric->size);
}
