/* Between the three forms of a field, and from one space to another. */
#include "core/number.h"
#include "warp/dense.h"
#include "warp/space.h"

#include <string.h>

static void velocity_in_cell(const vw_warp_space *space, const double *matrices, int cell,
                             const double *point, double *velocity)
{
    const int n = space->info.dimension;
    const double *row = matrices + (size_t)cell * vw_cell_values(space);
    for (int i = 0; i < n; i++, row += n + 1)
        velocity[i] = vw_dot(row, point, n) + row[n];
}

/* The field of `matrices` in the space `of`, at the vertices of the space `at`. */
static void evaluate(const vw_warp_space *of, const double *matrices, const vw_warp_space *at,
                     double *velocities)
{
    const int n = of->info.dimension;
    for (int vertex = 0; vertex < at->info.vertices; vertex++) {
        const double *point = at->info.vertex_positions + vertex * n;
        velocity_in_cell(of, matrices, vw_cell_at(of, point), point, velocities + vertex * n);
    }
}

void vw_guess_vertices(const vw_warp_space *space, const double *matrices, double *vertices)
{
    const vw_warp_space_info *info = &space->info;
    const int n = info->dimension;
    if (space->geometry == VW_GEOMETRY_BOXES) {
        evaluate(space, matrices, space, vertices);
        return;
    }
    for (int i = 0; i < info->cells * (n + 1); i++) {
        const int vertex = info->cell_vertices[i];
        velocity_in_cell(space, matrices, i / (n + 1), info->vertex_positions + vertex * n,
                         vertices + vertex * n);
    }
}

static int size_of_form(const vw_warp_space *space, vw_field_form form)
{
    return form == VW_FIELD_THETA      ? space->basis.columns
           : form == VW_FIELD_VERTICES ? space->basis.rows
                                       : space->to_matrices.rows;
}

/* Each parameter of the vertices' basis is a component of a velocity, so it can simply be read. */
static void read_parameters(const vw_linear *basis, const double *vertices, double *theta)
{
    for (int i = 0; i < basis->rows; i++) {
        const vw_linear_row row = vw_linear_get(basis, i);
        if (row.count == 1 && row.values[0] == 1)
            theta[row.indices[0]] = vertices[i];
    }
}

/* The first estimate is right already unless the field is outside the space. For a dense basis it
 * comes from the matrices, on which such a basis is as a rule well conditioned. */
static vw_status find_theta(const vw_warp_space *space, const double *vertices,
                            const double *matrices, bool fit_matrices, double *theta)
{
    const vw_linear *basis = &space->basis;
    memset(theta, 0, basis->columns * sizeof *theta);
    if (space->options.basis == VW_BASIS_VERTICES)
        read_parameters(basis, vertices, theta);
    else if (!fit_matrices)
        VW_TRY(vw_solve_least_squares(&space->to_matrices, basis, matrices, theta));
    return fit_matrices ? vw_solve_least_squares(&space->to_matrices, basis, matrices, theta)
                        : vw_solve_least_squares(NULL, basis, vertices, theta);
}

/* `room` has two rows as long as the matrices. */
static vw_status convert_one(const vw_warp_space *space, vw_field_form from_form,
                             const double *from, vw_field_form to_form, double *to, double *room)
{
    double *vertices = room;
    double *matrices = room + space->to_matrices.rows;
    if (from_form == VW_FIELD_THETA)
        vw_linear_apply(&space->basis, from, vertices);
    else if (from) /* only a theta can be empty */
        memcpy(from_form == VW_FIELD_VERTICES ? vertices : matrices, from,
               size_of_form(space, from_form) * sizeof *from);
    if (from_form == VW_FIELD_MATRICES)
        vw_guess_vertices(space, matrices, vertices);
    else
        vw_linear_apply(&space->to_matrices, vertices, matrices);

    if (to_form == VW_FIELD_THETA)
        return find_theta(space, vertices, matrices, from_form == VW_FIELD_MATRICES, to);
    if (from_form == VW_FIELD_MATRICES)
        VW_TRY(vw_solve_least_squares(NULL, &space->to_matrices, matrices, vertices));
    memcpy(to, to_form == VW_FIELD_VERTICES ? vertices : matrices,
           size_of_form(space, to_form) * sizeof *to);
    return VW_OK;
}

vw_status vw_check_field_count(int64_t count)
{
    if (count < 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "count is %lld; it must not be negative",
                       (long long)count);
    return VW_OK;
}

static vw_status check_fields(int64_t count, const double *from, const char *from_name,
                              int from_size, const double *to, const char *to_name, int to_size)
{
    VW_TRY(vw_check_field_count(count));
    if (count && ((!from && from_size) || (!to && to_size)))
        return VW_FAIL(VW_ERROR_ARGUMENT, "`%s` is null", !from && from_size ? from_name : to_name);
    for (int64_t i = 0; i < count && from_size; i++)
        if (!vw_all_finite(from + i * from_size, from_size))
            return VW_FAIL(VW_ERROR_ARGUMENT, "field %lld of %s is not finite", (long long)i,
                           from_name);
    return VW_OK;
}

vw_status vw_warp_space_convert(const vw_warp_space *space, int64_t count, vw_field_form from_form,
                                const double *from, vw_field_form to_form, double *to)
{
    VW_REQUIRE(space);
    if ((unsigned)from_form > VW_FIELD_MATRICES || (unsigned)to_form > VW_FIELD_MATRICES)
        return VW_FAIL(VW_ERROR_ARGUMENT, "from_form or to_form is no vw_field_form");
    const int from_size = size_of_form(space, from_form);
    const int to_size = size_of_form(space, to_form);
    VW_TRY(check_fields(count, from, "from", from_size, to, "to", to_size));
    VW_LINEAR(room, 0);
    VW_TRY(vw_linear_dense(2, space->to_matrices.rows, &room));
    for (int64_t i = 0; i < count && to_size; i++) {
        const double *field = from_size ? from + i * from_size : NULL;
        if (field && from_form == to_form)
            memmove(to + i * to_size, field, to_size * sizeof *to);
        else
            VW_TRY(convert_one(space, from_form, field, to_form, to + i * to_size, room.values));
    }
    return VW_OK;
}

vw_status vw_warp_space_refine(const vw_warp_space *coarse, const vw_warp_space *fine,
                               int64_t count, const double *coarse_theta, double *fine_theta)
{
    VW_REQUIRE(coarse);
    VW_REQUIRE(fine);
    bool alike = coarse->info.dimension == fine->info.dimension;
    for (int axis = 0; alike && axis < fine->info.dimension; axis++)
        alike = coarse->options.lower[axis] == fine->options.lower[axis] &&
                coarse->options.upper[axis] == fine->options.upper[axis];
    if (!alike)
        return VW_FAIL(VW_ERROR_ARGUMENT, "coarse and fine must have one dimension and one domain");
    const int from_size = coarse->basis.columns;
    const int to_size = fine->basis.columns;
    VW_TRY(check_fields(count, coarse_theta, "coarse_theta", from_size, fine_theta, "fine_theta",
                        to_size));

    VW_LINEAR(matrices, 0);
    VW_LINEAR(vertices, 0);
    VW_TRY(vw_linear_dense(1, coarse->to_matrices.rows, &matrices));
    VW_TRY(vw_linear_dense(1, fine->basis.rows, &vertices));
    for (int64_t i = 0; i < count && to_size; i++) {
        VW_TRY(vw_warp_space_convert(coarse, 1, VW_FIELD_THETA,
                                     from_size ? coarse_theta + i * from_size : NULL,
                                     VW_FIELD_MATRICES, matrices.values));
        evaluate(coarse, matrices.values, fine, vertices.values);
        VW_TRY(vw_warp_space_convert(fine, 1, VW_FIELD_VERTICES, vertices.values, VW_FIELD_THETA,
                                     fine_theta + i * to_size));
    }
    return VW_OK;
}
