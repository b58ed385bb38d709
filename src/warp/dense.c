#include "warp/dense.h"

#include <math.h>
#include <string.h>

enum {
    STRANDS = 8 /* of a sum; a single one would wait for each addition */
};

static const double ROUNDING = 1e-14;

double vw_dot(const double *a, const double *b, int count)
{
    double sums[STRANDS] = {0};
    int i = 0;
    for (; i + STRANDS <= count; i += STRANDS)
        for (int strand = 0; strand < STRANDS; strand++)
            sums[strand] += a[i + strand] * b[i + strand];
    double sum = 0;
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (int strand = 0; strand < STRANDS; strand++)
        sum += sums[strand];
    return sum;
}

void vw_add_multiple(double *sum, double factor, const double *term, int count)
{
    for (int i = 0; i < count; i++)
        sum[i] += factor * term[i];
}

static double *row_at(const vw_linear *dense, int row)
{
    return dense->values + (size_t)row * dense->columns;
}

vw_status vw_factor_gram(const vw_linear *map, vw_linear *lower)
{
    VW_TRY(vw_linear_dense(map->columns, map->columns, lower));
    for (int i = 0; i < map->rows; i++) {
        const vw_linear_row row = vw_linear_get(map, i);
        for (int a = 0; a < row.count; a++) {
            double *sums = row_at(lower, vw_column_of(&row, a));
            if (!row.indices)
                vw_add_multiple(sums, row.values[a], row.values, a + 1);
            for (int b = 0; row.indices && b < row.count; b++)
                sums[row.indices[b]] += row.values[a] * row.values[b];
        }
    }
    for (int i = 0; i < lower->rows; i++) {
        double *row = row_at(lower, i);
        int first = 0; /* leading zeros stay so */
        while (first < i && row[first] == 0)
            first++;
        for (int j = first; j < i; j++)
            row[j] = (row[j] - vw_dot(row + first, row_at(lower, j) + first, j - first)) /
                     row_at(lower, j)[j];
        const double left = row[i] - vw_dot(row + first, row + first, i - first);
        if (!(left > ROUNDING * row[i]))
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "the basis has columns that are not independent, or the domain is too "
                           "far from zero for its size");
        row[i] = sqrt(left);
    }
    return VW_OK;
}

void vw_solve_lower(const vw_linear *lower, double *b)
{
    int first = 0;
    while (first < lower->rows && b[first] == 0)
        first++;
    for (int i = first; i < lower->rows; i++)
        b[i] =
            (b[i] - vw_dot(row_at(lower, i) + first, b + first, i - first)) / row_at(lower, i)[i];
}

void vw_solve_upper(const vw_linear *lower, double *b)
{
    for (int i = lower->rows - 1; i >= 0; i--) {
        b[i] /= row_at(lower, i)[i];
        vw_add_multiple(b, -b[i], row_at(lower, i), i);
    }
}

/* Cholesky's, taking next whichever variable has most variance left. */
vw_status vw_factor_covariance(const double *covariance, int size, vw_linear *factor, int *rank)
{
    const double negligible = 1e-13; /* of the greatest variance, as is the next */
    const double surely_negative = -1e-6;
    VW_TRY(vw_linear_dense(size + 1, size, factor));
    double *left = row_at(factor, size);
    double greatest = 0;
    for (int i = 0; i < size; i++) {
        left[i] = covariance[(size_t)i * size + i];
        greatest = fmax(greatest, left[i]);
    }
    for (*rank = 0; *rank <= size; ++*rank) {
        int pivot = 0;
        for (int i = 0; i < size; i++) {
            if (left[i] < surely_negative * greatest)
                return VW_FAIL(VW_ERROR_ARGUMENT, "covariance is not positive semi-definite");
            pivot = left[i] > left[pivot] ? i : pivot;
        }
        if (*rank == size || left[pivot] <= negligible * greatest)
            break;
        const double deviation = sqrt(left[pivot]);
        for (int i = 0; i < size; i++) {
            double *row = row_at(factor, i);
            const double shared = vw_dot(row, row_at(factor, pivot), *rank);
            row[*rank] = (covariance[(size_t)pivot * size + i] - shared) / deviation;
            left[i] -= row[*rank] * row[*rank];
        }
    }
    return VW_OK;
}

typedef struct chain {
    const vw_linear *outer, *inner;
    double *between;
} chain;

static void apply_chain(const chain *maps, const double *x, double *y)
{
    vw_linear_apply(maps->inner, x, maps->outer ? maps->between : y);
    if (maps->outer)
        vw_linear_apply(maps->outer, maps->between, y);
}

static void apply_chain_transposed(const chain *maps, const double *y, double *x)
{
    if (maps->outer)
        vw_linear_apply_transposed(maps->outer, y, maps->between);
    vw_linear_apply_transposed(maps->inner, maps->outer ? maps->between : y, x);
}

/* Conjugate gradients on the normal equations. */
vw_status vw_solve_least_squares(const vw_linear *outer, const vw_linear *inner, const double *b,
                                 double *x)
{
    const int rows = outer ? outer->rows : inner->rows;
    const int columns = inner->columns;
    VW_LINEAR(room, 0);
    VW_TRY(vw_linear_dense(5, rows > columns ? rows : columns, &room));
    const chain maps = {outer, inner, row_at(&room, 0)};
    double *residual = row_at(&room, 1);
    double *change = row_at(&room, 2);
    double *descent = row_at(&room, 3);
    double *direction = row_at(&room, 4);
    apply_chain(&maps, x, residual);
    for (int i = 0; i < rows; i++)
        residual[i] = b[i] - residual[i];

    const double solved = ROUNDING * ROUNDING * vw_dot(b, b, rows);
    double gain = 0; /* the most that the maps have been seen to stretch, squared */
    double last_steepness = INFINITY;
    for (int64_t round = 0; round < 100 + 20 * (int64_t)columns; round++) {
        const double misfit = vw_dot(residual, residual, rows);
        if (!(misfit > solved))
            break;
        apply_chain_transposed(&maps, residual, descent);
        const double steepness = vw_dot(descent, descent, columns);
        if (!(steepness > ROUNDING * ROUNDING * gain * misfit))
            break;
        for (int i = 0; i < columns; i++)
            direction[i] = descent[i] + steepness / last_steepness * direction[i];
        apply_chain(&maps, direction, change);
        const double curvature = vw_dot(change, change, rows);
        gain = fmax(gain, curvature / vw_dot(direction, direction, columns));
        vw_add_multiple(x, steepness / curvature, direction, columns);
        vw_add_multiple(residual, -steepness / curvature, change, rows);
        last_steepness = steepness;
    }
    return VW_OK;
}
