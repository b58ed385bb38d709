/* Thread blocks have a tile of channels along x, and rows along y. Each block that writes rows adds
 * up its tile's bands for itself, which takes less time than another launch would. */
#include "sparse/batch_norm_math.h"

enum {
    WARP_ROWS = WARP_SIZE / NORM_TILE_PIECES,
    WARPS = NORM_THREADS / WARP_SIZE,
};

static_assert(WARPS == WARP_ROWS, "one warp's rows can take a tally from each warp");

VW_INLINE int own_piece(void)
{
    return threadIdx.x % NORM_TILE_PIECES;
}

VW_INLINE int own_row(void)
{
    return threadIdx.x / NORM_TILE_PIECES;
}

VW_INLINE int own_column(void)
{
    return (blockIdx.x * NORM_TILE_PIECES + own_piece()) * PIECE;
}

/* Into the warp's first row. */
VW_INLINE void merge_across_warp(direction way, tally *own)
{
    VW_UNROLL
    for (int distance = WARP_SIZE / 2; distance >= NORM_TILE_PIECES; distance /= 2) {
        tally other;
        FOR_PIECE (i) {
            other.first.at[i] = __shfl_down_sync(WHOLE_WARP, own->first.at[i], distance);
            other.second.at[i] = __shfl_down_sync(WHOLE_WARP, own->second.at[i], distance);
        }
        other.rows = __shfl_down_sync(WHOLE_WARP, own->rows, distance);
        merge_tally(way, own, &other);
    }
}

/* Into the block's first row. */
VW_INLINE void merge_across_block(direction way, tally *own)
{
    __shared__ tally of_warps[WARPS][NORM_TILE_PIECES];
    merge_across_warp(way, own);
    if (own_row() % WARP_ROWS == 0)
        of_warps[own_row() / WARP_ROWS][own_piece()] = *own;
    __syncthreads();
    if (own_row() < WARPS) {
        *own = of_warps[own_row()][own_piece()];
        merge_across_warp(way, own);
    }
}

/* Into the block's first row. */
VW_INLINE tally tally_own_band(const batch_norm_pass *pass, direction way)
{
    const int column = own_column();
    tally own = empty_tally();
    if (column < pass->input.columns) {
        const piece mean = known_mean(pass, way, column);
        const int end = end_of_band(pass, blockIdx.y);
#pragma unroll 4
        for (int row = blockIdx.y * pass->band_rows + own_row(); row < end;
             row += NORM_ROWS_AT_ONCE)
            tally_row(pass, way, row, column, &mean, &own);
    }
    merge_across_block(way, &own);
    return own;
}

VW_INLINE void tally_band(const batch_norm_pass *pass, direction way)
{
    const tally own = tally_own_band(pass, way);
    if (own_column() < pass->input.columns && own_row() == 0)
        store_band(pass, blockIdx.y, own_column(), &own);
}

VW_INLINE void write_rows(const batch_norm_pass *pass, direction way)
{
    __shared__ recipe recipes[NORM_TILE_PIECES];
    const int column = own_column();
    const bool has_channels = column < pass->input.columns;
    tally total = empty_tally();
    if (needs_tallies(pass, way) && !pass->tallies.data) { /* this block has all the rows */
        total = tally_own_band(pass, way);
    } else if (needs_tallies(pass, way)) {
        for (int band = own_row(); has_channels && band < pass->bands; band += NORM_ROWS_AT_ONCE)
            merge_band(pass, way, band, column, &total);
        merge_across_block(way, &total);
    }
    if (has_channels && own_row() == 0)
        recipes[own_piece()] = make_recipe(pass, way, column, &total, blockIdx.y == 0);
    __syncthreads();
    if (!has_channels)
        return;
    const recipe by = recipes[own_piece()];
    for (int row = blockIdx.y * NORM_ROWS_AT_ONCE + own_row(); row < pass->rows;
         row += gridDim.y * NORM_ROWS_AT_ONCE)
        write_row(pass, way, row, column, &by);
}

VW_KERNEL(NORM_THREADS) tally_forward(VW_ARGUMENT batch_norm_pass pass)
{
    tally_band(&pass, FORWARD);
}

VW_KERNEL(NORM_THREADS) tally_backward(VW_ARGUMENT batch_norm_pass pass)
{
    tally_band(&pass, BACKWARD);
}

VW_KERNEL(NORM_THREADS) write_forward(VW_ARGUMENT batch_norm_pass pass)
{
    write_rows(&pass, FORWARD);
}

VW_KERNEL(NORM_THREADS) write_backward(VW_ARGUMENT batch_norm_pass pass)
{
    write_rows(&pass, BACKWARD);
}
