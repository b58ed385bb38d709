/* A channel_affine as a factor and an addend, for host and device. */
#ifndef VW_SPARSE_AFFINE_H
#define VW_SPARSE_AFFINE_H

#include "sparse/piece.h"

VW_INLINE piece channel_values_or(const matrix *values, int column, real otherwise)
{
    return values->data ? load_piece(values, 0, column) : piece_of(otherwise);
}

VW_INLINE piece inverse_deviation(piece variance, double epsilon)
{
    FOR_PIECE (i)
        variance.at[i] = 1 / root_of(variance.at[i] + (real)epsilon);
    return variance;
}

/* Writes a piece of each row of `folded`, [2, channels]: the factors, and then the addends. */
VW_INLINE void fold_affine(const channel_affine *of, int column, const matrix *folded)
{
    piece factor = channel_values_or(&of->scale, column, 1);
    piece addend = channel_values_or(&of->bias, column, 0);
    if (of->mean.data) {
        piece shift = load_piece(&of->mean, 0, column);
        multiply_piece(&factor,
                       inverse_deviation(load_piece(&of->variance, 0, column), of->epsilon));
        multiply_piece(&shift, factor);
        subtract_piece(&addend, shift);
    }
    store_piece(folded, 0, column, &factor);
    store_piece(folded, 1, column, &addend);
}

#endif
