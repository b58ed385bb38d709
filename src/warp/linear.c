#include "warp/linear.h"

#include "core/array.h"
#include "warp/dense.h"

#include <math.h>
#include <string.h>

static const double CANCELLED = 1e-11; /* of the greatest term */

static size_t start_of(const vw_linear *map, int row)
{
    return row ? map->ends[row - 1] : 0;
}

vw_linear_row vw_linear_get(const vw_linear *map, int row)
{
    if (!map->ends)
        return (vw_linear_row){map->columns, NULL, map->values + (size_t)row * map->columns};
    const size_t start = start_of(map, row);
    if (map->ends[row] == start)
        return (vw_linear_row){0};
    return (vw_linear_row){(int)(map->ends[row] - start), map->indices + start,
                           map->values + start};
}

vw_status vw_linear_dense(int rows, int columns, vw_linear *map)
{
    *map = (vw_linear){rows, columns, .values = calloc((size_t)rows * columns + 1, sizeof(double))};
    return map->values ? VW_OK : VW_OUT_OF_MEMORY();
}

vw_status vw_linear_check(const vw_linear *map)
{
    return map->failed ? VW_OUT_OF_MEMORY() : VW_OK;
}

void vw_linear_release(vw_linear *map)
{
    free(map->ends);
    free(map->indices);
    free(map->values);
    *map = (vw_linear){0};
}

void vw_linear_apply(const vw_linear *map, const double *x, double *y)
{
    for (int i = 0; i < map->rows; i++) {
        const vw_linear_row row = vw_linear_get(map, i);
        y[i] = row.indices ? 0 : vw_dot(row.values, x, row.count);
        for (int entry = 0; row.indices && entry < row.count; entry++)
            y[i] += row.values[entry] * x[row.indices[entry]];
    }
}

void vw_linear_apply_transposed(const vw_linear *map, const double *x, double *y)
{
    for (int column = 0; column < map->columns; column++)
        y[column] = 0;
    for (int i = 0; i < map->rows; i++) {
        const vw_linear_row row = vw_linear_get(map, i);
        if (!row.indices)
            vw_add_multiple(y, x[i], row.values, row.count);
        for (int entry = 0; row.indices && entry < row.count; entry++)
            y[row.indices[entry]] += row.values[entry] * x[i];
    }
}

size_t vw_linear_entries(const vw_linear *map)
{
    return map->ends ? start_of(map, map->rows) : (size_t)map->rows * map->columns;
}

static vw_status transpose_dense(const vw_linear *map, vw_linear *transposed)
{
    VW_TRY(vw_linear_dense(map->columns, map->rows, transposed));
    for (size_t i = 0; i < (size_t)map->rows; i++)
        for (size_t j = 0; j < (size_t)map->columns; j++)
            transposed->values[j * map->rows + i] = map->values[i * map->columns + j];
    return VW_OK;
}

/* A counting sort by column. */
static vw_status transpose_sparse(const vw_linear *map, vw_linear *transposed)
{
    const size_t entries = vw_linear_entries(map);
    size_t *next = calloc(map->columns + 1, sizeof *next); /* place in each row; at last, its end */
    *transposed = (vw_linear){map->columns, map->rows, next,
                              .indices = calloc(entries + 1, sizeof *map->indices),
                              .values = calloc(entries + 1, sizeof *map->values)};
    if (!next || !transposed->indices || !transposed->values)
        return VW_OUT_OF_MEMORY();
    for (size_t entry = 0; entry < entries; entry++)
        next[map->indices[entry] + 1]++;
    for (int column = 0; column < map->columns; column++)
        next[column + 1] += next[column];
    for (int i = 0; i < map->rows; i++) {
        for (size_t entry = start_of(map, i); entry < map->ends[i]; entry++) {
            const size_t place = next[map->indices[entry]]++;
            transposed->indices[place] = i;
            transposed->values[place] = map->values[entry];
        }
    }
    return VW_OK;
}

vw_status vw_linear_transpose(const vw_linear *map, vw_linear *transposed)
{
    return map->ends ? transpose_sparse(map, transposed) : transpose_dense(map, transposed);
}

vw_status vw_row_sum_start(vw_row_sum *sum, int columns)
{
    sum->values = calloc(columns + 1, sizeof *sum->values);
    sum->is_touched = calloc(columns + 1, sizeof *sum->is_touched);
    sum->touched = calloc(columns + 1, sizeof *sum->touched);
    return sum->values && sum->is_touched && sum->touched ? VW_OK : VW_OUT_OF_MEMORY();
}

void vw_row_sum_release(vw_row_sum *sum)
{
    free(sum->values);
    free(sum->is_touched);
    free(sum->touched);
}

void vw_row_sum_add(vw_row_sum *sum, int column, double value)
{
    if (!sum->is_touched[column])
        sum->touched[sum->count++] = column;
    sum->is_touched[column] = true;
    sum->values[column] += value;
    if (fabs(value) > sum->greatest_term)
        sum->greatest_term = fabs(value);
}

void vw_row_sum_add_row(vw_row_sum *sum, const vw_linear *map, int row, double factor)
{
    const vw_linear_row terms = vw_linear_get(map, row);
    for (int entry = 0; entry < terms.count; entry++)
        vw_row_sum_add(sum, vw_column_of(&terms, entry), factor * terms.values[entry]);
}

bool vw_row_sum_has(const vw_row_sum *sum, int column)
{
    return fabs(sum->values[column]) > CANCELLED * sum->greatest_term;
}

static void append_entry(vw_linear *map, size_t count, int column, double value)
{
    int32_t *indices = vw_array_grow(map->indices, count, sizeof *indices);
    map->indices = indices ? indices : map->indices;
    double *values = vw_array_grow(map->values, count, sizeof *values);
    map->values = values ? values : map->values;
    map->failed = !indices || !values;
    if (map->failed)
        return;
    indices[count] = column;
    values[count] = value;
}

static void append_row(const vw_row_sum *sum, vw_linear *map)
{
    size_t *ends = vw_array_grow(map->ends, map->rows, sizeof *ends);
    map->ends = ends ? ends : map->ends;
    map->failed = !ends;
    size_t count = ends ? start_of(map, map->rows) : 0;
    for (int i = 0; i < sum->count && !map->failed; i++)
        if (vw_row_sum_has(sum, sum->touched[i]))
            append_entry(map, count++, sum->touched[i], sum->values[sum->touched[i]]);
    if (ends && !map->failed)
        ends[map->rows++] = count;
}

void vw_row_sum_finish(vw_row_sum *sum, vw_linear *map)
{
    if (map && !map->failed)
        append_row(sum, map);
    for (int i = 0; i < sum->count; i++) {
        sum->values[sum->touched[i]] = 0;
        sum->is_touched[sum->touched[i]] = false;
    }
    sum->count = 0;
    sum->greatest_term = 0;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyser does not see a cleanup */
vw_status vw_linear_multiply(const vw_linear *first, const vw_linear *second, vw_linear *product)
{
    VW_ROW_SUM(sum);
    VW_TRY(vw_row_sum_start(&sum, second->columns));
    *product = (vw_linear){.columns = second->columns};
    for (int i = 0; i < first->rows; i++) {
        const vw_linear_row row = vw_linear_get(first, i);
        for (int entry = 0; entry < row.count; entry++)
            vw_row_sum_add_row(&sum, second, vw_column_of(&row, entry), row.values[entry]);
        vw_row_sum_finish(&sum, product);
    }
    return vw_linear_check(product);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
