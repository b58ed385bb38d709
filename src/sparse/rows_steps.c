#define VW_STEPS_FILE "sparse/rows_steps.c"

#include "sparse/rows_steps.h"
#include "sparse/affine.h"

VW_INLINE piece load_group(const matrix *from, int group, int column)
{
    return group < 0 ? piece_of(0) : load_piece(from, group, column);
}

VW_INLINE void apply_affine(const affine_pass *pass, int row, int part)
{
    const int column = part * PIECE;
    const int group = pass->groups ? pass->groups[row] : 0;
    piece value = load_piece(&pass->input, row, column);
    if (pass->factor.data)
        multiply_piece(&value, load_group(&pass->factor, group, column));
    if (pass->addend.data)
        add_piece(&value, load_group(&pass->addend, group, column));
    if (pass->gate.data) {
        const piece gate = load_piece(&pass->gate, row, column);
        FOR_PIECE (i)
            value.at[i] = pick(gate.at[i] <= 0, vreal_of(0), value.at[i]);
    }
    store_piece(&pass->output, row, column, &value);
}
VW_SPLIT_STEP(apply_affine, affine_pass)

VW_INLINE piece inverse_deviation_of(const norm_pass *pass, int group, int column)
{
    return inverse_deviation(load_piece(&pass->variances, group, column), pass->epsilon);
}

VW_INLINE piece normal_value(const norm_pass *pass, int row, int column, piece inverse)
{
    piece value = load_piece(&pass->input, row, column);
    subtract_piece(&value, load_piece(&pass->means, pass->groups[row], column));
    multiply_piece(&value, inverse);
    return value;
}

VW_INLINE void normalise(const norm_pass *pass, int row, int part)
{
    const int column = part * PIECE;
    const int group = pass->groups[row];
    piece value = piece_of(0);
    if (group >= 0)
        value = normal_value(pass, row, column, inverse_deviation_of(pass, group, column));
    if (pass->weight.data)
        multiply_piece(&value, load_piece(&pass->weight, 0, column));
    if (pass->bias.data)
        add_piece(&value, load_piece(&pass->bias, 0, column));
    store_piece(&pass->output, row, column, &value);
}
VW_SPLIT_STEP(normalise, norm_pass)

/* The moments come in as sums of the gradient times the centred input. */
VW_INLINE void normalise_moments(const norm_pass *pass, int group, int part)
{
    const int column = part * PIECE;
    if (pass->starts[group] == pass->starts[group + 1])
        return;
    piece moment = load_piece(&pass->moments, group, column);
    multiply_piece(&moment, inverse_deviation_of(pass, group, column));
    store_piece(&pass->moments, group, column, &moment);
}
VW_SPLIT_STEP(normalise_moments, norm_pass)

VW_INLINE void normalise_backward(const norm_pass *pass, int row, int part)
{
    const int column = part * PIECE;
    const int group = pass->groups[row];
    piece value = piece_of(0);
    if (group >= 0) {
        const piece inverse = inverse_deviation_of(pass, group, column);
        piece explained = normal_value(pass, row, column, inverse);
        multiply_piece(&explained, load_piece(&pass->moments, group, column));
        add_piece(&explained, load_piece(&pass->sums, group, column));
        multiply_piece(&explained,
                       piece_of(1 / (real)(pass->starts[group + 1] - pass->starts[group])));
        value = load_piece(&pass->gradient, row, column);
        subtract_piece(&value, explained);
        multiply_piece(&value, inverse);
    }
    if (pass->weight.data)
        multiply_piece(&value, load_piece(&pass->weight, 0, column));
    store_piece(&pass->output, row, column, &value);
}
VW_SPLIT_STEP(normalise_backward, norm_pass)
