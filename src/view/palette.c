#include "view/palette.h"

#include "core/number.h"
#include "core/status.h"
#include "warp/dense.h"

#include <stdlib.h>

enum {
    CHANNELS = 3,
    POWER_ITERATIONS = 16,
};

/* The share of values that may fall off each end of a scale. */
static const double CLIPPED = 0.02;

/* Programs keep colours as floats up to 1, as bytes, or in 16 bits. */
static double choose_white(const number_table *table, const vw_sample *sample)
{
    if (table->bytes == 1)
        return UINT8_MAX;
    double brightest = 0;
    for (int row = 0; row < sample->count; row++)
        for (int column = 0; column < min_int(sample->columns, CHANNELS); column++)
            brightest = fmax(brightest, vw_sample_row(sample, row)[column]);
    const double overshoot = 2; /* that floats up to 1 may have */
    const bool is_float = table->kind == NUMBER_FLOAT || table->kind == NUMBER_BFLOAT;
    if (is_float ? brightest < overshoot : brightest <= 1)
        return 1;
    if (brightest <= UINT8_MAX + 1)
        return UINT8_MAX;
    return fmax(brightest, UINT16_MAX);
}

/* Such that gain * value + bias mostly runs from 0 to 1. Sorts the values. */
static void fit_scale(double *values, int count, double *gain, double *bias)
{
    double low = vw_quantile(values, count, CLIPPED);
    double high = vw_quantile(values, count, 1 - CLIPPED);
    if (low == high) { /* nearly all are alike, and the rest are what matters */
        low = vw_quantile(values, count, 0);
        high = vw_quantile(values, count, 1);
    }
    *gain = high > low ? 1 / (high - low) : 1;
    *bias = 0.5 - *gain * (low + high) / 2;
}

/* Also gives the means. */
static void centre(vw_sample *sample, double *means)
{
    for (int column = 0; column < sample->columns; column++) {
        for (int row = 0; row < sample->count; row++)
            means[column] += vw_sample_row(sample, row)[column] / sample->count;
        for (int row = 0; row < sample->count; row++)
            vw_sample_row(sample, row)[column] -= means[column];
    }
}

/* The direction in which the rows vary most, by power iteration from the longest of them, and each
 * row's `score` along it. */
static void find_component(const vw_sample *sample, double *direction, double *scores)
{
    const int columns = sample->columns;
    int longest = 0;
    for (int row = 0; row < sample->count; row++) {
        scores[row] = vw_dot(vw_sample_row(sample, row), vw_sample_row(sample, row), columns);
        longest = scores[row] > scores[longest] ? row : longest;
    }
    for (int row = 0; row < sample->count; row++)
        scores[row] = row == longest;
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
        for (int column = 0; column < columns; column++)
            direction[column] = 0;
        for (int row = 0; row < sample->count; row++)
            for (int column = 0; column < columns; column++)
                direction[column] += scores[row] * vw_sample_row(sample, row)[column];
        const double length = sqrt(vw_dot(direction, direction, columns));
        for (int column = 0; column < columns && length > 0; column++)
            direction[column] /= length;
        for (int row = 0; row < sample->count; row++)
            scores[row] = vw_dot(vw_sample_row(sample, row), direction, columns);
    }
}

/* `weights` is zeros, [CHANNELS + 1][columns + 1], whose last row is scratch. */
static void find_mixture(vw_sample *sample, double *weights, double *scores)
{
    const int columns = sample->columns;
    const double negligible = 1e-4; /* of the first component's spread: what is left is rounding */
    double *means = weights + CHANNELS * (columns + 1);
    double first_gain = 0;
    centre(sample, means);
    for (int channel = 0; channel < CHANNELS; channel++) {
        double *direction = weights + channel * (columns + 1);
        find_component(sample, direction, scores);
        for (int row = 0; row < sample->count; row++)
            for (int column = 0; column < columns; column++)
                vw_sample_row(sample, row)[column] -= scores[row] * direction[column];
        double gain, bias;
        fit_scale(scores, sample->count, &gain, &bias);
        first_gain = channel == 0 ? gain : first_gain;
        if (gain * negligible > first_gain) {
            gain = 0;
            bias = 0.5;
        }
        for (int column = 0; column < columns; column++)
            direction[column] *= gain;
        direction[columns] = bias - vw_dot(direction, means, columns);
    }
}

static vw_status upload_mixture(vw_buffers *scratch, vw_sample *sample, const double **on_device)
{
    const size_t row = sample->columns + 1;
    double *weights = calloc((CHANNELS + 1) * row + sample->count, sizeof *weights);
    if (!weights)
        return VW_OUT_OF_MEMORY();
    find_mixture(sample, weights, weights + (CHANNELS + 1) * row);
    const vw_status status = VW_UPLOAD(scratch, weights, CHANNELS * row, on_device);
    free(weights);
    return status;
}

vw_status vw_paint(vw_context *context, const number_table *table, vw_meaning meaning,
                   uint8_t *colors)
{
    paint_pass pass = {.from = *table, .kind = PAINT_LABELS, .to = colors};
    VW_SCRATCH(scratch, context);
    VW_SAMPLE(sample);
    if (meaning != VW_MEANS_LABELS) {
        VW_TRY(vw_table_sample(context, table, &sample));
        vw_sample_keep_finite(&sample);
    }
    if (meaning == VW_MEANS_COLORS) {
        pass.kind = PAINT_COLORS;
        pass.gain = 1 / choose_white(table, &sample);
        if (table->columns == 1 && table->bytes > 1) /* an instrument's, with a range of its own */
            fit_scale(sample.values, sample.count, &pass.gain, &pass.bias);
    } else if (meaning == VW_MEANS_FEATURES && table->columns == 1) {
        pass.kind = PAINT_RAMP;
        fit_scale(sample.values, sample.count, &pass.gain, &pass.bias);
    } else if (meaning == VW_MEANS_FEATURES) {
        pass.kind = PAINT_MIXTURE;
        VW_TRY(upload_mixture(&scratch, &sample, &pass.weights));
    }
    return vw_each_paint_row(context, &pass, table->rows);
}
