/* The bases of a space, each as a map from theta to the velocities at the vertices. */
#include "core/hash.h"
#include "core/number.h"
#include "device/cache.h"
#include "warp/dense.h"
#include "warp/space.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_CACHED = 400 /* parameters; fewer are found as soon as a file is read */
};

static uint64_t hash_map(uint64_t hash, const vw_linear *map)
{
    for (int i = 0; i < map->rows; i++) {
        const vw_linear_row row = vw_linear_get(map, i);
        hash =
            vw_hash(vw_hash_number(hash, row.count), row.indices, row.count * sizeof *row.indices);
        hash = vw_hash(hash, row.values, row.count * sizeof *row.values);
    }
    return hash;
}

static vw_status orthonormalise(const vw_warp_space *space, const vw_linear *sparse,
                                vw_linear *basis)
{
    VW_LINEAR(matrices, 0);
    VW_LINEAR(lower, 0);
    VW_TRY(vw_linear_multiply(&space->to_matrices, sparse, &matrices));
    VW_TRY(vw_factor_gram(&matrices, &lower));
    for (int i = 0; i < sparse->rows; i++) {
        const vw_linear_row terms = vw_linear_get(sparse, i);
        double *row = basis->values + (size_t)i * basis->columns;
        for (int entry = 0; entry < terms.count; entry++)
            row[terms.indices[entry]] = terms.values[entry];
        vw_solve_lower(&lower, row);
    }
    return VW_OK;
}

static vw_status find_orthonormal(vw_warp_space *space, const vw_linear *constraints)
{
    VW_LINEAR(sparse, 0);
    vw_linear *basis = &space->basis;
    VW_TRY(vw_null_space(constraints, &sparse));
    if (sparse.columns > VW_WARP_MAX_DENSE)
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "an orthonormal basis has at most %d parameters, not %d; use VW_BASIS_VERTICES",
            VW_WARP_MAX_DENSE, sparse.columns);
    VW_TRY(vw_linear_dense(sparse.rows, sparse.columns, basis));
    if (sparse.columns < LEAST_CACHED)
        return orthonormalise(space, &sparse, basis);

    const vw_blob own = {(char *)basis->values,
                         (size_t)basis->rows * basis->columns * sizeof(double)};
    const uint64_t key = hash_map(
        hash_map(vw_hash_text(VW_HASH_START, "orthonormal basis"), &sparse), &space->to_matrices);
    vw_blob cached = {0};
    const bool found = vw_cache_load(key, &cached) && cached.size == own.size;
    if (found)
        memcpy(own.bytes, cached.bytes, own.size);
    free(cached.bytes);
    if (!found) {
        VW_TRY(orthonormalise(space, &sparse, basis));
        vw_cache_store(key, &own);
    }
    return VW_OK;
}

/* A column of one of difw's bases at knot k of m, before it is scaled. */
static double difw_velocity(const vw_warp_space_options *options, int column, int knot)
{
    const int m = options->boxes[0];
    const int peak = column + options->zero_boundary;
    if (options->basis == VW_BASIS_DIFW_SPARSE || peak == 0 || peak == m)
        return knot == peak;
    const bool global = !options->zero_boundary && peak == m - 1;
    return knot <= peak || global ? (double)knot / m / m : 0;
}

static vw_status find_difw(vw_warp_space *space)
{
    const vw_warp_space_options *options = &space->options;
    const int m = options->boxes[0];
    if (options->dimension != 1 || m < 2 || m >= VW_WARP_MAX_DENSE || options->volume_preserving ||
        options->equal_ends || space->fixed[0] || space->fixed[1])
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "that basis is difw's, for a dimension of 1, 2 to %d boxes, and no constraint "
            "but zero_boundary",
            VW_WARP_MAX_DENSE - 1);
    const int columns = options->zero_boundary ? m - 1 : m + 1;
    VW_TRY(vw_linear_dense(m + 1, columns, &space->basis));
    for (int column = 0; column < columns; column++) {
        double greatest = 0; /* of its slopes and offsets, on a domain of 0 to 1 */
        for (int knot = 0; knot < m; knot++) {
            const double start = difw_velocity(options, column, knot);
            const double rise = difw_velocity(options, column, knot + 1) - start;
            const double larger = fmax(fabs(rise * m), fabs(start - rise * knot));
            if (larger > greatest) /* a second fmax() crashes GCC 12's vectoriser for Arm */
                greatest = larger;
        }
        if (options->basis == VW_BASIS_DIFW_RREF && !options->zero_boundary && column == m - 1)
            greatest = 1;
        for (int knot = 0; knot <= m; knot++)
            space->basis.values[knot * columns + column] = difw_velocity(options, column, knot) /
                                                           greatest *
                                                           (options->upper[0] - options->lower[0]);
    }
    return VW_OK;
}

static double greatest_of(const double *values, int count)
{
    double greatest = 0;
    for (int i = 0; i < count; i++)
        greatest = fmax(greatest, fabs(values[i]));
    return greatest;
}

static bool meets(const vw_linear *constraints, const double *vertices, double tolerance)
{
    const double allowed = tolerance * greatest_of(vertices, constraints->columns);
    for (int i = 0; i < constraints->rows; i++) {
        const vw_linear_row row = vw_linear_get(constraints, i);
        double sum = 0;
        for (int entry = 0; entry < row.count; entry++)
            sum += row.values[entry] * vertices[row.indices[entry]];
        if (fabs(sum) > allowed * greatest_of(row.values, row.count))
            return false;
    }
    return true;
}

/* `room` has three rows as long as the matrices. */
static vw_status take_column(vw_warp_space *space, const vw_linear *given, int column,
                             const vw_linear *constraints, double *room)
{
    const double tolerance = 1e-4; /* float32's rounding, as an offset's grows across the domain */
    const int values = given->rows;
    double *matrices = room;
    double *vertices = room + values;
    double *misfit = room + 2 * (size_t)values;
    for (int i = 0; i < values; i++)
        matrices[i] = given->values[(size_t)i * given->columns + column];
    if (!vw_all_finite(matrices, values))
        return VW_FAIL(VW_ERROR_ARGUMENT, "column %d of basis_matrix is not finite", column);
    vw_guess_vertices(space, matrices, vertices);
    vw_linear_apply(&space->to_matrices, vertices, misfit);
    vw_add_multiple(misfit, -1, matrices, values);
    if (greatest_of(misfit, values) > tolerance * greatest_of(matrices, values))
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "column %d of basis_matrix is no continuous field; is it for these boxes and "
            "this domain?",
            column);
    if (!meets(constraints, vertices, tolerance))
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "column %d of basis_matrix breaks a constraint; zero_boundary is on by default",
            column);
    for (int i = 0; i < space->basis.rows; i++)
        space->basis.values[(size_t)i * given->columns + column] = vertices[i];
    return VW_OK;
}

static vw_status take_given(vw_warp_space *space, const vw_warp_space_options *options,
                            const vw_linear *constraints)
{
    const int values = (int)space->info.matrix_values;
    if (options->basis_columns < 0 || options->basis_columns > values ||
        (options->basis_columns && !options->basis_matrix))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "VW_BASIS_GIVEN needs a basis_matrix, and 0 to %d basis_columns", values);
    const vw_linear given = {values, (int)options->basis_columns,
                             .values = (double *)options->basis_matrix};
    VW_LINEAR(room, 0);
    VW_TRY(vw_linear_dense(3, values, &room));
    VW_TRY(vw_linear_dense(constraints->columns, given.columns, &space->basis));
    for (int column = 0; column < given.columns; column++)
        VW_TRY(take_column(space, &given, column, constraints, room.values));
    return VW_OK;
}

vw_status vw_choose_basis(vw_warp_space *space, const vw_warp_space_options *options)
{
    VW_LINEAR(constraints, 0);
    VW_TRY(vw_list_constraints(space, &constraints));
    if (options->basis_matrix && options->basis != VW_BASIS_GIVEN)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "there is a basis_matrix, but basis is not VW_BASIS_GIVEN");
    switch (options->basis) {
    case VW_BASIS_VERTICES:
        return vw_null_space(&constraints, &space->basis);
    case VW_BASIS_ORTHONORMAL:
        return find_orthonormal(space, &constraints);
    case VW_BASIS_DIFW_SPARSE:
    case VW_BASIS_DIFW_RREF:
        return find_difw(space);
    case VW_BASIS_GIVEN:
        return take_given(space, options, &constraints);
    }
    return VW_FAIL(VW_ERROR_ARGUMENT, "basis is %d, which is no vw_basis", options->basis);
}
