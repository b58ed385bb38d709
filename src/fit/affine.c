#include "fit/affine.h"

#include "core/number.h"
#include "warp/dense.h"

#include <math.h>
#include <string.h>

vw_affine vw_affine_identity(int dimension)
{
    vw_affine map = {.dimension = dimension};
    for (int i = 0; i < dimension; i++)
        map.linear[i][i] = 1;
    return map;
}

vw_affine vw_affine_unpack(int dimension, const double *rows)
{
    vw_affine map = {.dimension = dimension};
    for (int i = 0; i < dimension; i++, rows += dimension + 1) {
        memcpy(map.linear[i], rows, dimension * sizeof *rows);
        map.offset[i] = rows[dimension];
    }
    return map;
}

void vw_affine_pack(const vw_affine *map, double *rows)
{
    const int n = map->dimension;
    for (int i = 0; i < n; i++, rows += n + 1) {
        memcpy(rows, map->linear[i], n * sizeof *rows);
        rows[n] = map->offset[i];
    }
}

vw_affine vw_affine_then(vw_affine first, vw_affine second)
{
    const int n = first.dimension;
    vw_affine both = {.dimension = n};
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            vw_add_multiple(both.linear[i], second.linear[i][k], first.linear[k], n);
    vw_affine_apply(&second, first.offset, both.offset);
    return both;
}

static void swap_rows(vw_affine *map, int a, int b)
{
    for (int j = 0; j < map->dimension; j++) {
        const double held = map->linear[a][j];
        map->linear[a][j] = map->linear[b][j];
        map->linear[b][j] = held;
    }
}

/* Gauss-Jordan, with the greatest pivot of each column. Returns the determinant. */
static double invert_linear(vw_affine map, vw_affine *inverse)
{
    const int n = map.dimension;
    double determinant = 1;
    *inverse = vw_affine_identity(n);
    for (int column = 0; column < n; column++) {
        int best = column;
        for (int row = column + 1; row < n; row++)
            if (fabs(map.linear[row][column]) > fabs(map.linear[best][column]))
                best = row;
        swap_rows(&map, column, best);
        swap_rows(inverse, column, best);
        const double pivot = map.linear[column][column];
        determinant *= best == column ? pivot : -pivot;
        if (pivot == 0)
            return 0;
        for (int j = 0; j < n; j++) {
            map.linear[column][j] /= pivot;
            inverse->linear[column][j] /= pivot;
        }
        for (int row = 0; row < n; row++) {
            const double factor = row == column ? 0 : -map.linear[row][column];
            vw_add_multiple(map.linear[row], factor, map.linear[column], n);
            vw_add_multiple(inverse->linear[row], factor, inverse->linear[column], n);
        }
    }
    return determinant;
}

vw_affine vw_affine_inverse(vw_affine map)
{
    static const double origin[VW_WARP_MAX_DIMENSION];
    vw_affine inverse;
    if (invert_linear(map, &inverse) == 0)
        for (int i = 0; i < map.dimension; i++)
            for (int j = 0; j < map.dimension; j++)
                inverse.linear[i][j] = NAN;
    vw_affine_pin(&inverse, map.offset, origin);
    return inverse;
}

double vw_affine_determinant(vw_affine map)
{
    vw_affine inverse;
    return invert_linear(map, &inverse);
}

bool vw_affine_is_finite(vw_affine map)
{
    bool finite = vw_all_finite(map.offset, map.dimension);
    for (int i = 0; i < map.dimension; i++)
        finite = finite && vw_all_finite(map.linear[i], map.dimension);
    return finite;
}

void vw_affine_apply(const vw_affine *map, const double *point, double *moved)
{
    double result[VW_WARP_MAX_DIMENSION];
    for (int i = 0; i < map->dimension; i++) {
        result[i] = map->offset[i];
        for (int j = 0; j < map->dimension; j++)
            result[i] += map->linear[i][j] * point[j];
    }
    memcpy(moved, result, map->dimension * sizeof *moved);
}

void vw_affine_pin(vw_affine *map, const double *point, const double *target)
{
    for (int i = 0; i < map->dimension; i++)
        map->offset[i] = target[i] - vw_dot(map->linear[i], point, map->dimension);
}
