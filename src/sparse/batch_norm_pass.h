/* What batch norm's loops are given, on the CPU and on a GPU. */
#ifndef VW_SPARSE_BATCH_NORM_PASS_H
#define VW_SPARSE_BATCH_NORM_PASS_H

#include "sparse/element.h"

/* Either direction first tallies each band of rows, and then adds up the bands and writes the rows.
 */
typedef struct batch_norm_pass {
    int rows, band_rows, bands;
    matrix input, output, residual;
    channel_affine channels; /* with the running mean and variance */
    matrix statistics;       /* [2, channels] reals: the mean and the variance that were used */
    matrix tallies;          /* [2 * bands, channels] reals */
    double momentum;
    int64_t *batches;
    bool frozen, relu;
    matrix gradient, to_input, to_residual, to_weight, to_bias;
} batch_norm_pass;

typedef enum direction {
    FORWARD,
    BACKWARD,
} direction;

/* A GPU's thread block has a thread for each piece of a tile of channels, in each of a few rows. */
enum {
    NORM_TILE_PIECES = 4,
    NORM_ROWS_AT_ONCE = 64,
    NORM_THREADS = NORM_TILE_PIECES * NORM_ROWS_AT_ONCE,
};

VW_INLINE bool needs_tallies(const batch_norm_pass *pass, direction way)
{
    return way == BACKWARD || !pass->frozen;
}

VW_INLINE int end_of_band(const batch_norm_pass *pass, int band)
{
    return min_int((band + 1) * pass->band_rows, pass->rows);
}

#endif
