/* The end of every convolution kernel: from sums in registers to rows of the output. */
#ifndef VW_SPARSE_CONV_OUTPUT_H
#define VW_SPARSE_CONV_OUTPUT_H

#include "sparse/conv_pass.h"
#include "sparse/mma.h"

enum {
    LANE_SUMS = COLUMNS / MMA_COLUMNS * MMA_SUMS, /* of two rows */
    LANE_PIECES = COLUMNS / (QUAD * PIECE),       /* of each */
};

/* Where a lane keeps a value of one of its pieces, in its upper (0) or lower (1) row. */
VW_INLINE int sum_index(int lower, int piece_index, int i)
{
    const int tile = piece_index * (PIECE / 2) + i / 2;
    return tile * MMA_SUMS + lower * 2 + i % 2;
}

/* Tells the compiler what the host has made sure of. */
VW_INLINE matrix as_known(matrix features, int column, bool whole_pieces)
{
    if (FACTOR_BYTES == 2)
        features.dtype = FORMAT == BF16 ? ELEMENT_BFLOAT16 : ELEMENT_FLOAT16;
    if (whole_pieces) {
        features.aligned = true;
        features.columns = column + PIECE;
    }
    return features;
}

/* A row of -1 is left out. */
VW_INLINE void store_row(const conv_pass *pass, const real *sums, int lower, int row,
                         int column_tile, bool whole_pieces)
{
    const int padded_columns = pass->column_tiles * COLUMNS;
    VW_UNROLL
    for (int index = 0; index < LANE_PIECES; index++) {
        const int column = column_tile * COLUMNS + (index * QUAD + lane_in_quad()) * PIECE;
        if (row < 0 || column >= pass->output.columns)
            continue;
        piece values;
        FOR_PIECE (i)
            values.at[i] = sums[sum_index(lower, index, i)];
        if (pass->affine) {
            multiply_piece(&values, load_whole_piece(pass->affine, ELEMENT_FLOAT32, column));
            add_piece(&values,
                      load_whole_piece(pass->affine, ELEMENT_FLOAT32, padded_columns + column));
        }
        if (pass->residual.data) {
            const matrix residual = as_known(pass->residual, column, whole_pieces);
            add_piece(&values, load_piece(&residual, row, column));
        }
        if (pass->relu)
            FOR_PIECE (i)
                values.at[i] = values.at[i] < 0 ? 0 : values.at[i];
        const matrix output = as_known(pass->output, column, whole_pieces);
        store_piece(&output, row, column, &values);
    }
}

#endif
