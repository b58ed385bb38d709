/* Linear maps in host memory, sparse or dense, and the little linear algebra that spaces need. */
#ifndef VW_WARP_LINEAR_H
#define VW_WARP_LINEAR_H

#include "core/status.h"

/* Row by row. Start a sparse one with its columns alone, and add rows to it. */
typedef struct vw_linear {
    int rows, columns;
    size_t *ends;     /* [rows]: where each row's entries end; null if it is dense */
    int32_t *indices; /* the column of each entry; likewise */
    double *values;
    bool failed; /* memory ran out while it was built; vw_linear_check() tells */
} vw_linear;

typedef struct vw_linear_row {
    int count;
    const int32_t *indices; /* null for 0, 1, 2 and so on */
    const double *values;
} vw_linear_row;

vw_linear_row vw_linear_get(const vw_linear *map, int row);

static inline int vw_column_of(const vw_linear_row *row, int entry)
{
    return row->indices ? row->indices[entry] : entry;
}

static inline bool vw_linear_is_dense(const vw_linear *map)
{
    return map->values && !map->ends;
}

/* All zeros. */
vw_status vw_linear_dense(int rows, int columns, vw_linear *map);
vw_status vw_linear_check(const vw_linear *map);
void vw_linear_release(vw_linear *map);

#define VW_LINEAR(name, width)                                                                     \
    __attribute__((cleanup(vw_linear_release))) vw_linear name = {.columns = (width)}

/* y = map x, and y = map^T x. */
void vw_linear_apply(const vw_linear *map, const double *x, double *y);
void vw_linear_apply_transposed(const vw_linear *map, const double *x, double *y);

/* A sparse row in the making. */
typedef struct vw_row_sum {
    double *values;   /* [columns] */
    bool *is_touched; /* [columns] */
    int32_t *touched;
    int count;
    double greatest_term;
} vw_row_sum;

vw_status vw_row_sum_start(vw_row_sum *sum, int columns);
void vw_row_sum_release(vw_row_sum *sum);

#define VW_ROW_SUM(name) __attribute__((cleanup(vw_row_sum_release))) vw_row_sum name = {0}

void vw_row_sum_add(vw_row_sum *sum, int column, double value);
void vw_row_sum_add_row(vw_row_sum *sum, const vw_linear *map, int row, double factor);

/* Whether an entry is more than what rounding leaves of terms that cancel. */
bool vw_row_sum_has(const vw_row_sum *sum, int column);

/* Appends those entries to `map`, if that is given, and empties the sum. */
void vw_row_sum_finish(vw_row_sum *sum, vw_linear *map);

/* How many values it keeps. */
size_t vw_linear_entries(const vw_linear *map);

/* Dense or sparse, as the map is. */
vw_status vw_linear_transpose(const vw_linear *map, vw_linear *transposed);

/* product = first second, which is sparse. */
vw_status vw_linear_multiply(const vw_linear *first, const vw_linear *second, vw_linear *product);

#endif
