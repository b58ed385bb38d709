/* A linear map on a device, and its product with a batch of vectors. It works in doubles, whatever
 * theirs. */
#ifndef VW_WARP_DEVICE_MAP_H
#define VW_WARP_DEVICE_MAP_H

#include "core/portable.h"

/* A sparse one is row by row, as a vw_linear is. A dense one is column by column, so that adjacent
 * threads or lanes read adjacent values. */
typedef struct device_map {
    int rows, columns;
    const size_t *ends;     /* [rows]: where each row's entries end; null if it is dense */
    const int32_t *indices; /* the column of each entry; likewise */
    const double *values;
} device_map;

/* A vector for each item of a batch, of floats or of doubles. */
typedef struct vectors {
    void *data;
    int64_t item_stride, stride; /* in elements */
    bool is_double;
} vectors;

/* to = scale map from */
typedef struct apply_pass {
    device_map map;
    vectors from, to;
    double scale;
    int items;
} apply_pass;

enum {
    /* On a GPU, a dense map of more columns than this goes to wide_map.cu. */
    MAX_NARROW_COLUMNS = 64,
    /* A thread block there has this many rows and items, and a thread for each pair of them. */
    WIDE_TILE_ROWS = 32,
    WIDE_TILE_ITEMS = 8,
};

VW_INLINE bool is_wide(const device_map *map)
{
    return !map->ends && map->columns > MAX_NARROW_COLUMNS;
}

VW_INLINE double load_real(const void *data, bool is_double, int64_t index)
{
    return is_double ? ((const double *)data)[index] : ((const float *)data)[index];
}

VW_INLINE void store_real(void *data, bool is_double, int64_t index, double value)
{
    if (is_double)
        ((double *)data)[index] = value;
    else
        ((float *)data)[index] = (float)value;
}

VW_INLINE double load_component(const vectors *from, int item, int index)
{
    return load_real(from->data, from->is_double, item * from->item_stride + index * from->stride);
}

VW_INLINE void store_result(const apply_pass *pass, int item, int row, double product)
{
    const vectors *to = &pass->to;
    store_real(to->data, to->is_double, item * to->item_stride + row * to->stride,
               pass->scale * product);
}

/* So that a GPU's loads run ahead of the sum. */
#ifdef __CUDACC_RTC__
#define LOAD_AHEAD _Pragma("unroll 4")
#else
#define LOAD_AHEAD
#endif

/* These two are of one row with one item's vector. */
VW_INLINE double sparse_row_product(const device_map *map, int row, const vectors *from, int item)
{
    const size_t first = row ? map->ends[row - 1] : 0;
    const int count = (int)(map->ends[row] - first);
    double sum = 0;
    LOAD_AHEAD
    for (int i = 0; i < count; i++)
        sum += map->values[first + i] * load_component(from, item, map->indices[first + i]);
    return sum;
}

VW_INLINE double row_product(const device_map *map, int row, const vectors *from, int item)
{
    if (map->ends)
        return sparse_row_product(map, row, from, item);
    double sum = 0;
    LOAD_AHEAD
    for (int column = 0; column < map->columns; column++)
        sum += map->values[(int64_t)column * map->rows + row] * load_component(from, item, column);
    return sum;
}

#endif
