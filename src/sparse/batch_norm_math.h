/* Batch norm's arithmetic on pieces, for host and device. `way` is a constant in every call. */
#ifndef VW_SPARSE_BATCH_NORM_MATH_H
#define VW_SPARSE_BATCH_NORM_MATH_H

#include "sparse/affine.h"
#include "sparse/batch_norm_pass.h"

/* A kernel's variant may know the features' dtype, and then that they have only whole pieces. With
 * no branch round them, several rows' loads are under way at once. */
#ifndef KNOWN_DTYPE
#define KNOWN_DTYPE 0
#endif

VW_INLINE piece load_features(const matrix *from, int row, int column)
{
    if (KNOWN_DTYPE)
        return load_whole_piece(from->data + row * from->pitch, KNOWN_DTYPE, column);
    return load_piece(from, row, column);
}

VW_INLINE void store_features(const matrix *to, int row, int column, const piece *values)
{
    if (KNOWN_DTYPE)
        store_whole_piece(to->data + row * to->pitch, KNOWN_DTYPE, column, values);
    else
        store_piece(to, row, column, values);
}

/* Of some rows. Forward it has their mean, and their squared distances from it, which keeps the
 * variance exact far from zero. Backward it has the gradient's sums: plain, and times the centred
 * input. */
typedef struct tally {
    piece first, second;
    int rows;
} tally;

VW_INLINE tally empty_tally(void)
{
    const tally none = {piece_of(0), piece_of(0), 0};
    return none;
}

VW_INLINE void merge_tally(direction way, tally *into, const tally *more)
{
    const int rows = into->rows + more->rows;
    add_piece(&into->second, more->second);
    if (way == BACKWARD) {
        add_piece(&into->first, more->first);
    } else {
        const real share = (real)more->rows / (real)max_int(rows, 1);
        FOR_PIECE (i) {
            const vreal step = more->first.at[i] - into->first.at[i];
            into->first.at[i] += step * share;
            into->second.at[i] += step * (step * (share * (real)into->rows));
        }
    }
    into->rows = rows;
}

/* What passes the ReLU. */
VW_INLINE piece load_gradient(const batch_norm_pass *pass, int row, int column)
{
    piece gradient = load_features(&pass->gradient, row, column);
    if (pass->relu) {
        const piece output = load_features(&pass->output, row, column);
        FOR_PIECE (i)
            gradient.at[i] = pick(output.at[i] <= 0, vreal_of(0), gradient.at[i]);
    }
    return gradient;
}

/* Forward there is none yet. */
VW_INLINE piece known_mean(const batch_norm_pass *pass, direction way, int column)
{
    return way == BACKWARD ? load_piece(&pass->statistics, 0, column) : piece_of(0);
}

VW_INLINE void tally_row(const batch_norm_pass *pass, direction way, int row, int column,
                         const piece *mean, tally *into)
{
    tally one = {load_features(&pass->input, row, column), piece_of(0), 1};
    if (way == BACKWARD) {
        one.second = one.first;
        one.first = load_gradient(pass, row, column);
        subtract_piece(&one.second, *mean);
        multiply_piece(&one.second, one.first);
    }
    merge_tally(way, into, &one);
}

VW_INLINE void store_band(const batch_norm_pass *pass, int band, int column, const tally *of)
{
    store_piece(&pass->tallies, 2 * band, column, &of->first);
    store_piece(&pass->tallies, 2 * band + 1, column, &of->second);
}

VW_INLINE void merge_band(const batch_norm_pass *pass, direction way, int band, int column,
                          tally *into)
{
    const tally stored = {load_piece(&pass->tallies, 2 * band, column),
                          load_piece(&pass->tallies, 2 * band + 1, column),
                          end_of_band(pass, band) - band * pass->band_rows};
    merge_tally(way, into, &stored);
}

/* A row's result is (input - mean) * slope + addend, and backward also + gradient * factor. */
typedef struct recipe {
    piece mean, slope, addend, factor;
} recipe;

VW_INLINE void update_running(const matrix *running, int column, piece latest, double momentum)
{
    piece value = load_piece(running, 0, column);
    FOR_PIECE (i)
        value.at[i] = value.at[i] * (real)(1 - momentum) + latest.at[i] * (real)momentum;
    store_piece(running, 0, column, &value);
}

VW_INLINE void record_statistics(const batch_norm_pass *pass, int column, piece mean,
                                 piece variance)
{
    if (pass->statistics.data) {
        store_piece(&pass->statistics, 0, column, &mean);
        store_piece(&pass->statistics, 1, column, &variance);
    }
    if (pass->frozen)
        return;
    if (pass->batches && column == 0)
        ++*pass->batches;
    if (pass->channels.mean.data && pass->rows > 1) {
        multiply_piece(&variance, piece_of((real)pass->rows / (real)(pass->rows - 1)));
        update_running(&pass->channels.mean, column, mean, pass->momentum);
        update_running(&pass->channels.variance, column, variance, pass->momentum);
    }
}

VW_INLINE recipe forward_recipe(const batch_norm_pass *pass, int column, const tally *total,
                                bool records)
{
    const channel_affine *channels = &pass->channels;
    recipe made = {total->first, channel_values_or(&channels->scale, column, 1),
                   channel_values_or(&channels->bias, column, 0), piece_of(0)};
    piece variance = total->second;
    multiply_piece(&variance, piece_of(1 / (real)max_int(pass->rows, 1)));
    if (pass->frozen) {
        made.mean = load_piece(&channels->mean, 0, column);
        variance = load_piece(&channels->variance, 0, column);
    }
    multiply_piece(&made.slope, inverse_deviation(variance, channels->epsilon));
    if (records)
        record_statistics(pass, column, made.mean, variance);
    return made;
}

VW_INLINE recipe backward_recipe(const batch_norm_pass *pass, int column, const tally *total,
                                 bool records)
{
    const piece inverse =
        inverse_deviation(load_piece(&pass->statistics, 1, column), pass->channels.epsilon);
    piece to_weight = total->second;
    multiply_piece(&to_weight, inverse);
    if (records && pass->to_weight.data)
        store_piece(&pass->to_weight, 0, column, &to_weight);
    if (records && pass->to_bias.data)
        store_piece(&pass->to_bias, 0, column, &total->first);

    recipe made = {known_mean(pass, BACKWARD, column), piece_of(0), piece_of(0),
                   channel_values_or(&pass->channels.scale, column, 1)};
    multiply_piece(&made.factor, inverse);
    if (pass->frozen)
        return made;
    const real each = -1 / (real)max_int(pass->rows, 1); /* row's part in the statistics */
    FOR_PIECE (i) {
        made.addend.at[i] = made.factor.at[i] * each * total->first.at[i];
        made.slope.at[i] = made.factor.at[i] * each * to_weight.at[i] * inverse.at[i];
    }
    return made;
}

/* `total` is of all the rows. One caller for each piece `records` what there is for each channel.
 */
VW_INLINE recipe make_recipe(const batch_norm_pass *pass, direction way, int column,
                             const tally *total, bool records)
{
    return way == FORWARD ? forward_recipe(pass, column, total, records)
                          : backward_recipe(pass, column, total, records);
}

VW_INLINE void write_row(const batch_norm_pass *pass, direction way, int row, int column,
                         const recipe *by)
{
    piece value = load_features(&pass->input, row, column);
    FOR_PIECE (i)
        value.at[i] = (value.at[i] - by->mean.at[i]) * by->slope.at[i] + by->addend.at[i];
    if (way == FORWARD) {
        if (pass->residual.data)
            add_piece(&value, load_features(&pass->residual, row, column));
        if (pass->relu)
            FOR_PIECE (i)
                value.at[i] = pick(value.at[i] < 0, vreal_of(0), value.at[i]);
        store_features(&pass->output, row, column, &value);
        return;
    }
    const piece gradient = load_gradient(pass, row, column);
    FOR_PIECE (i)
        value.at[i] += gradient.at[i] * by->factor.at[i];
    if (pass->to_input.data)
        store_features(&pass->to_input, row, column, &value);
    if (pass->to_residual.data)
        store_features(&pass->to_residual, row, column, &gradient);
}

#endif
