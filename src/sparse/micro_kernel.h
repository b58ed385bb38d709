/* The innermost loop of the CPU's matrix products: a few rows times a panel, in registers. */
#ifndef VW_SPARSE_MICRO_KERNEL_H
#define VW_SPARSE_MICRO_KERNEL_H

#include "core/real.h"

enum {
    /* The sums, one row of the panel and one factor fill the 32 or 16 vector registers. */
    PANEL_VECTORS = SIMD_BYTES == 64 ? 4 : 2,
    PANEL_COLUMNS = PANEL_VECTORS * SIMD_LANES,
    MICRO_ROWS = 6,
    CACHE_LINE = 64,
    LINE_VALUES = CACHE_LINE / sizeof(real),
};

/* [depth, columns], with each row padded with zeros to whole vectors. */
typedef struct panel {
    const real *values;
    int depth;
    int columns; /* at most PANEL_COLUMNS */
} panel;

VW_INLINE int padded_columns(int columns)
{
    return groups_of(columns, SIMD_LANES) * SIMD_LANES;
}

/* One cache line of each of some rows, to prefetch between a product's steps. In a burst,
 * prefetches would wait for each other. */
typedef struct prefetches {
    const real *const *rows; /* null for none */
    int column;
    int interval; /* steps, a power of two */
} prefetches;

/* sums[row] += factors[row] * panel, where a row's factors are `step` apart. Only the first `count`
 * rows are written, but all must be readable. */
typedef struct micro_tile {
    const real *factors[MICRO_ROWS];
    real *sums[MICRO_ROWS];
    int count;
    prefetches ahead;
} micro_tile;

VW_INLINE void add_lanes(real *to, vreal sum, int lanes)
{
    if (lanes >= SIMD_LANES) {
        store_vreal(to, load_vreal(to) + sum);
        return;
    }
    VW_UNROLL
    for (int lane = 0; lane < SIMD_LANES - 1; lane++)
        if (lane < lanes)
            to[lane] += sum[lane];
}

/* `rows` and `vectors` are constants where this is inlined. */
VW_INLINE void multiply_tile_of(const micro_tile *tile, ptrdiff_t step, const panel *by, int rows,
                                int vectors)
{
    vreal sums[MICRO_ROWS][PANEL_VECTORS] = {0};
    const real *panel_row = by->values;
    prefetches ahead = tile->ahead;
    for (ptrdiff_t done = 0, at = 0; at < by->depth * step; done++, at += step) {
        if (tile->ahead.rows && (done & (ahead.interval - 1)) == 0)
            __builtin_prefetch(*ahead.rows++ + ahead.column);
        VW_UNROLL
        for (int row = 0; row < rows; row++) {
            VW_UNROLL
            for (int vector = 0; vector < vectors; vector++)
                sums[row][vector] +=
                    tile->factors[row][at] * load_vreal(panel_row + vector * SIMD_LANES);
        }
        panel_row += vectors * SIMD_LANES;
    }
    VW_UNROLL
    for (int row = 0; row < rows; row++) {
        VW_UNROLL
        for (int vector = 0; vector < vectors; vector++)
            if (row < tile->count)
                add_lanes(tile->sums[row] + vector * SIMD_LANES, sums[row][vector],
                          vector + 1 < vectors ? SIMD_LANES : by->columns - vector * SIMD_LANES);
    }
}

VW_INLINE void multiply_rows(const micro_tile *tile, ptrdiff_t step, const panel *by, int vectors)
{
    if (tile->count > 4)
        multiply_tile_of(tile, step, by, 6, vectors);
    else if (tile->count > 2)
        multiply_tile_of(tile, step, by, 4, vectors);
    else
        multiply_tile_of(tile, step, by, 2, vectors);
}

VW_INLINE void multiply_tile(const micro_tile *tile, ptrdiff_t step, const panel *by)
{
    VW_UNROLL
    for (int vectors = PANEL_VECTORS; vectors > 0; vectors--)
        if (groups_of(by->columns, SIMD_LANES) == vectors)
            multiply_rows(tile, step, by, vectors);
}

#endif
