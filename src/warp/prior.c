/* Smoothness priors, and drawing from them. Each is first worked out on the vertices. */
#include "core/number.h"
#include "core/options.h"
#include "core/random.h"
#include "warp/dense.h"
#include "warp/space.h"

#include <math.h>
#include <string.h>

enum {
    MAX_VERTEX_VALUES = 2 * VW_WARP_MAX_DENSE
};

static const vw_prior_options DEFAULTS = {
    .length_scale = 0.1, .deviation = 1, .offset_deviation = 1};

VW_OPTIONS_END_WITH(vw_prior_options, offset_deviation);

void vw_prior_options_init(vw_prior_options *options, size_t size)
{
    vw_options_init(options, size, &DEFAULTS, sizeof DEFAULTS);
}

static double squared_distance(const vw_linear *places, int a, int b)
{
    double sum = 0;
    for (int axis = 0; axis < places->columns; axis++) {
        const double apart =
            places->values[a * places->columns + axis] - places->values[b * places->columns + axis];
        sum += apart * apart;
    }
    return sum;
}

/* `stretch` multiplies the distance, or its square, as the kind has it. */
static double correlation(const vw_prior_options *prior, double squared, double stretch)
{
    const double length = prior->length_scale;
    if (prior->kind == VW_PRIOR_EXPONENTIAL)
        return exp(-sqrt(squared) / length);
    return exp(-stretch * (prior->kind == VW_PRIOR_DIFW ? sqrt(squared) : squared) /
               (2 * length * length));
}

static void covary_vertices(const vw_warp_space *space, const vw_prior_options *prior,
                            vw_linear *sums)
{
    const int n = space->info.dimension;
    const vw_linear places = {(int)space->info.vertices, n,
                              .values = (double *)space->info.vertex_positions};
    for (int a = 0; a < places.rows; a++) {
        for (int b = 0; b < places.rows; b++) {
            const double value = prior->deviation * prior->deviation *
                                 correlation(prior, squared_distance(&places, a, b), 1);
            for (int i = 0; i < n; i++)
                sums->values[(size_t)(a * n + i) * sums->columns + b * n + i] = value;
        }
    }
}

static void find_box_centre(const vw_warp_space *space, int cell, double *centre)
{
    int box[VW_WARP_MAX_DIMENSION];
    vw_box_of_cell(space, cell, box);
    for (int axis = 0; axis < space->info.dimension; axis++)
        centre[axis] = space->options.lower[axis] + (box[axis] + 0.5) * space->box_size[axis];
}

/* `centre` is zeros at first. */
static void find_simplex_centre(const vw_warp_space_info *info, int cell, double *centre)
{
    const int n = info->dimension;
    const int32_t *vertices = info->cell_vertices + cell * (n + 1);
    for (int k = 0; k <= n; k++)
        vw_add_multiple(centre, 1.0 / (n + 1), info->vertex_positions + vertices[k] * n, n);
}

/* sums += (a row of the map to matrices)^T `other` */
static void add_outer_product(const vw_warp_space *space, int row, const double *other,
                              vw_linear *sums)
{
    const vw_linear_row terms = vw_linear_get(&space->to_matrices, row);
    for (int i = 0; i < terms.count; i++)
        vw_add_multiple(sums->values + (size_t)terms.indices[i] * sums->columns, terms.values[i],
                        other, sums->columns);
}

static vw_status covary_cells(const vw_warp_space *space, const vw_prior_options *prior,
                              vw_linear *sums)
{
    const int n = space->info.dimension;
    const int cells = (int)space->info.cells;
    const int entries = vw_cell_values(space);
    VW_LINEAR(centres, 0);
    VW_LINEAR(room, 0);
    VW_TRY(vw_linear_dense(cells, n, &centres));
    VW_TRY(vw_linear_dense(3, cells * entries, &room));
    double *correlations = room.values;
    double *row = correlations + room.columns;
    double *on_vertices = row + room.columns;
    double farthest = 0;
    for (int cell = 0; cell < cells; cell++) {
        if (space->geometry == VW_GEOMETRY_BOXES)
            find_box_centre(space, cell, centres.values + cell * n);
        else
            find_simplex_centre(&space->info, cell, centres.values + cell * n);
        for (int other = 0; other < cell; other++)
            farthest = fmax(farthest, squared_distance(&centres, cell, other));
    }

    const bool is_exponential = prior->kind == VW_PRIOR_EXPONENTIAL;
    const double unlike = is_exponential ? 0 : correlation(prior, farthest, 100);
    for (int cell = 0; cell < cells; cell++) {
        for (int other = 0; other < cells; other++)
            correlations[other] = correlation(prior, squared_distance(&centres, cell, other), 1);
        for (int entry = 0; entry < entries; entry++) {
            const double deviation =
                is_exponential && entry % (n + 1) == n ? prior->offset_deviation : prior->deviation;
            for (int i = 0; i < cells * entries; i++)
                row[i] = deviation * deviation * unlike;
            for (int other = 0; other < cells; other++)
                row[other * entries + entry] = deviation * deviation * correlations[other];
            vw_linear_apply_transposed(&space->to_matrices, row, on_vertices);
            add_outer_product(space, cell * entries + entry, on_vertices, sums);
        }
    }
    return VW_OK;
}

/* Takes each row from the vertices to theta, and writes it as a column. With the factor of the
 * basis's Gram matrix that is a least-squares fit, and without it the basis's transpose. */
static void carry_rows(const vw_linear *basis, const vw_linear *gram, const vw_linear *from,
                       double *to, double *room)
{
    for (int i = 0; i < from->rows; i++) {
        vw_linear_apply_transposed(basis, vw_linear_get(from, i).values, room);
        if (gram->values) {
            vw_solve_lower(gram, room);
            vw_solve_upper(gram, room);
        }
        for (int j = 0; j < basis->columns; j++)
            to[(size_t)j * from->rows + i] = room[j];
    }
}

static vw_status check_prior(const vw_warp_space *space, const vw_prior_options *prior)
{
    if ((unsigned)prior->kind > VW_PRIOR_EXPONENTIAL)
        return VW_FAIL(VW_ERROR_ARGUMENT, "kind is %d, which is no vw_prior_kind", prior->kind);
    if (!(prior->length_scale > 0) || !isnormal(prior->length_scale * prior->length_scale))
        return VW_FAIL(VW_ERROR_ARGUMENT, "length_scale is %g; it must be positive and finite",
                       prior->length_scale);
    if (!(prior->deviation >= 0 && prior->offset_deviation >= 0) ||
        !isfinite(prior->deviation + prior->offset_deviation))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "deviation and offset_deviation must be finite and not negative");
    if (space->basis.columns > VW_WARP_MAX_DENSE || space->basis.rows > MAX_VERTEX_VALUES)
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "with %d parameters and %lld vertices, the space is too fine for a covariance; "
            "draw from a coarser one, and refine that",
            space->basis.columns, (long long)space->info.vertices);
    return VW_OK;
}

vw_status vw_warp_space_prior(const vw_warp_space *space, const vw_prior_options *options,
                              double *covariance)
{
    VW_REQUIRE(space);
    vw_prior_options prior = DEFAULTS;
    VW_TRY(vw_options_read(&prior, sizeof prior, options, "vw_prior_defaults"));
    VW_TRY(check_prior(space, &prior));
    const vw_linear *basis = &space->basis;
    if (basis->columns == 0)
        return VW_OK;
    VW_REQUIRE(covariance);

    VW_LINEAR(on_vertices, 0);
    VW_LINEAR(halfway, 0);
    VW_LINEAR(gram, 0);
    VW_LINEAR(room, 0);
    VW_TRY(vw_linear_dense(basis->rows, basis->rows, &on_vertices));
    VW_TRY(vw_linear_dense(basis->columns, basis->rows, &halfway));
    VW_TRY(vw_linear_dense(1, basis->columns, &room));
    if (prior.kind == VW_PRIOR_VERTICES) {
        covary_vertices(space, &prior, &on_vertices);
        VW_TRY(vw_factor_gram(basis, &gram));
    } else {
        VW_TRY(covary_cells(space, &prior, &on_vertices));
    }
    carry_rows(basis, &gram, &on_vertices, halfway.values, room.values);
    carry_rows(basis, &gram, &halfway, covariance, room.values);
    /* Exactly symmetric, as other libraries demand. */
    for (size_t i = 0, size = basis->columns; i < size; i++)
        for (size_t j = 0; j < i; j++)
            covariance[i * size + j] = covariance[j * size + i];
    return VW_OK;
}

/* Box and Muller's. */
static double random_normal(uint64_t key, uint64_t counter)
{
    return sqrt(-2 * log(1 - random_share(key, 2 * counter))) *
           cos(2 * M_PI * random_share(key, 2 * counter + 1));
}

vw_status vw_warp_space_sample(const vw_warp_space *space, const double *mean,
                               const double *covariance, uint64_t seed, int64_t count,
                               double *theta)
{
    VW_REQUIRE(space);
    const int size = space->basis.columns;
    VW_TRY(vw_check_field_count(count));
    if (count == 0 || size == 0)
        return VW_OK;
    VW_REQUIRE(theta);
    if (mean && !vw_all_finite(mean, size))
        return VW_FAIL(VW_ERROR_ARGUMENT, "mean is not finite");
    for (int i = 0; covariance && i < size; i++)
        if (!vw_all_finite(covariance + (size_t)i * size, size))
            return VW_FAIL(VW_ERROR_ARGUMENT, "covariance is not finite");

    VW_LINEAR(factor, 0);
    VW_LINEAR(normals, 0);
    int rank = size;
    VW_TRY(vw_linear_dense(1, size, &normals));
    if (covariance)
        VW_TRY(vw_factor_covariance(covariance, size, &factor, &rank));
    for (int64_t vector = 0; vector < count; vector++, theta += size) {
        const uint64_t key = random_bits(random_bits(seed, 0), vector);
        for (int i = 0; i < rank; i++)
            normals.values[i] = random_normal(key, i);
        for (int i = 0; i < size; i++)
            theta[i] = (mean ? mean[i] : 0) +
                       (covariance ? vw_dot(vw_linear_get(&factor, i).values, normals.values, rank)
                                   : normals.values[i]);
    }
    return VW_OK;
}
