/* Spaces are built on the host, so one device will do. */
#include "reference.h"

#include <glob.h>

static int64_t parameters_of(const vw_warp_space *space)
{
    return vw_warp_space_get_info(space)->parameters;
}

static matrix random_theta(const vw_warp_space *space, int64_t count)
{
    return random_matrix(count, parameters_of(space), VW_FLOAT64);
}

static matrix matrices_of(const vw_warp_space *space, matrix theta)
{
    return convert(space, VW_FIELD_THETA, theta, VW_FIELD_MATRICES);
}

/* In both bases, on a random domain. */
static void for_each_space(void (*check)(vw_warp_space *, vw_warp_space_options))
{
    for (int i = 0; i < 2 * COUNT(RECIPES); i++) {
        begin_round("recipe %d, basis %d", i / 2, i % 2);
        vw_warp_space_options options = options_of(RECIPES[i / 2]);
        options.basis = i % 2 ? VW_BASIS_ORTHONORMAL : VW_BASIS_VERTICES;
        check(create_space(&options), options);
        end_round();
    }
}

static void parameters_are_as_many_as_in_libcpab(void **state)
{
    (void)state;
    static const unsigned COLUMNS[] = {ZERO_BOUNDARY, ZERO_BOUNDARY | VOLUME, OUTSIDE,
                                       OUTSIDE | VOLUME, 0};
    static const struct {
        int boxes[3], cells, parameters[5];
    } TABLE[] = {
        {{1}, 1, {0, 0, 2, 1, 2}},
        {{9}, 9, {8, 0, 10, 1, 10}},
        {{1, 1}, 4, {2, 0, 10, 7, 10}},
        {{2, 2}, 16, {14, 3, 20, 10, 26}},
        {{3, 2}, 24, {22, 5, 24, 10, 36}},
        {{3, 3}, 36, {34, 8, 34, 11, 50}},
        {{4, 4}, 64, {62, 15, 58, 15, 82}},
        {{6, 6}, 144, {142, 35, 130, 27, 170}},
        {{1, 1, 1}, 5, {0, 0, 15, 11, 24}},
        {{2, 2, 2}, 40, {27, 3, 48, 17, 81}},
        {{3, 2, 2}, 60, {42, 2, 42, 19, 108}},
        {{3, 3, 3}, 135, {96, 11, 78, 23, 192}},
    };
    for (int i = 0; i < 10 * COUNT(TABLE); i++) {
        const int row = i / 10, column = i % 5;
        begin_round("row %d, column %d, basis %d", row, column, i / 5 % 2);
        recipe r = {COLUMNS[column] | (i / 5 % 2 ? ORTHONORMAL | UNIT : 0), {0}};
        memcpy(r.boxes, TABLE[row].boxes, sizeof TABLE[row].boxes);
        const vw_warp_space_info *info = vw_warp_space_get_info(new_space(r));
        assert_int_equal(info->cells, TABLE[row].cells);
        assert_int_equal(info->parameters, TABLE[row].parameters[column]);
        end_round();
    }
    assert_int_equal(parameters_of(create_space(NULL)), 62);
}

/* Each of n components is a sum of n functions of one coordinate. A zero boundary leaves only that
 * of its own coordinate, and a zero trace makes those linear, with slopes that sum to zero. */
static void boxes_have_the_parameters_of_sums_of_functions(void **state)
{
    (void)state;
    recipe r = {0};
    for (int n = 1, sum = 0; n <= 6; n++) {
        sum += r.boxes[n - 1] = 2 + n % 2;
        const int all = n * (1 + sum);
        const int expected[] = {all, sum - n, all - (sum - n) - 1, 1 + sum};
        const unsigned flags[] = {0, ZERO_BOUNDARY, VOLUME, SCALAR};
        for (int i = 0; i < COUNT(flags); i++) {
            r.flags = BOXES | flags[i];
            assert_int_equal(parameters_of(new_space(r)), expected[i]);
        }
    }
}

static void vertices_are_in_the_promised_order(void **state)
{
    (void)state;
    const vw_warp_space_info *info = vw_warp_space_get_info(new_space((recipe){UNIT, {2, 1}}));
    assert_same(((matrix){info->vertices, 2, (double *)info->vertex_positions}),
                MATRIX(2, 0, 0, .5, 0, 1, 0, 0, 1, .5, 1, 1, 1, .25, .5, .75, .5));
    info = vw_warp_space_get_info(new_space((recipe){UNIT | BOXES, {2, 1}}));
    assert_same(((matrix){info->vertices, 2, (double *)info->vertex_positions}),
                MATRIX(2, 0, 0, .5, 0, 1, 0, 0, 1));
    assert_null(info->cell_vertices);
}

static void random_place(const vw_warp_space_options *o, double margin, double *x)
{
    for (int i = 0; i < o->dimension; i++)
        x[i] = o->lower[i] + (o->upper[i] - o->lower[i]) * uniform(-margin, 1 + margin);
}

/* Closes in on a face between two places, and compares the cells on its two sides. */
static void check_continuity(field f, double margin)
{
    const vw_warp_space_options *o = f.options;
    double ends[2][MAX_N] = {{0}}, middle[MAX_N] = {0}, v[2][MAX_N] = {{0}};
    random_place(o, margin, ends[0]);
    random_place(o, margin, ends[1]);
    for (int step = 0; step < 45; step++) {
        for (int i = 0; i < o->dimension; i++)
            middle[i] = (ends[0][i] + ends[1][i]) / 2;
        memcpy(ends[true_cell(o, middle) != true_cell(o, ends[0])], middle, sizeof middle);
    }
    for (int side = 0; side < 2; side++)
        cell_velocity(f, true_cell(o, ends[side]), middle, v[side]);
    for (int i = 0; i < o->dimension; i++)
        assert_near(v[0][i], v[1][i], 1e-9);
}

static double velocity_across(field f, int axis, bool upper)
{
    double x[MAX_N] = {0}, v[MAX_N] = {0};
    random_place(f.options, 0, x);
    x[axis] = upper ? f.options->upper[axis] : f.options->lower[axis];
    cell_velocity(f, true_cell(f.options, x), x, v);
    return v[axis];
}

static void check_constraints(vw_warp_space *space, vw_warp_space_options o)
{
    const int n = o.dimension;
    const matrix a =
        reshaped(matrices_of(space, random_theta(space, 1)), vw_warp_space_get_info(space)->cells);
    const field f = {&o, a.values};
    assert_true(largest(a) > 1e-3);
    for (int i = 0; i < 300; i++) {
        check_continuity(f, cells_per_box(&o) == 1 || (n == 2 && o.valid_outside) ? 0.5 : 0);
        if (o.zero_boundary)
            assert_near(velocity_across(f, i / 2 % n, i % 2), 0, 1e-10);
    }
    if (o.equal_ends)
        assert_near(velocity_across(f, 0, true), velocity_across(f, 0, false), 1e-10);
    for (int64_t cell = 0; cell < a.rows; cell++) {
        double trace = 0;
        for (int i = 0; i < n * (n + 1); i++) {
            trace += i % (n + 2) ? 0 : row_of(a, cell)[i];
            if ((o.fixed && o.fixed[i]) || (o.scalar && i / (n + 1) < n - 1))
                assert_near(row_of(a, cell)[i], 0, 1e-10);
        }
        if (o.volume_preserving)
            assert_near(trace, 0, 1e-10);
    }
}

static void every_constraint_holds(void **state)
{
    (void)state;
    for_each_space(check_constraints);
}

static void check_basis(vw_warp_space *space, vw_warp_space_options o)
{
    if (o.basis == VW_BASIS_VERTICES) {
        const matrix theta = random_theta(space, 1);
        const matrix v = convert(space, VW_FIELD_THETA, theta, VW_FIELD_VERTICES);
        int64_t found = 0;
        for (int64_t i = 0; i < v.columns && found < theta.columns; i++)
            found += fabs(v.values[i] - theta.values[found]) < 1e-12;
        assert_int_equal(found, theta.columns);
        return;
    }
    const matrix q = basis_rows(space);
    assert_within(product(q, transposed(q)), identity(q.rows), 1e-10);
    o.basis = VW_BASIS_VERTICES;
    const matrix r = product(q, transposed(basis_rows(create_space(&o))));
    for (int64_t i = 0; i < r.rows; i++) {
        assert_true(row_of(r, i)[i] > 0);
        assert_below(largest((matrix){1, i, row_of(r, i)}), 1e-9);
    }
}

static void bases_are_vertex_velocities_and_their_gram_schmidt(void **state)
{
    (void)state;
    for_each_space(check_basis);
}

static void check_conversions(vw_warp_space *space, vw_warp_space_options o)
{
    const matrix theta = random_theta(space, 3);
    const matrix forms[] = {theta, convert(space, VW_FIELD_THETA, theta, VW_FIELD_VERTICES),
                            matrices_of(space, theta)};
    for (int i = 0; i < 9; i++)
        assert_close(convert(space, i / 3, forms[i / 3], i % 3), forms[i % 3], 1e-9);
    const vw_warp_space_info *info = vw_warp_space_get_info(space);
    const matrix v = filled(info->vertices, o.dimension, 0);
    for (int64_t i = 0; i < v.rows; i++) {
        const double *x = info->vertex_positions + i * o.dimension;
        cell_velocity((field){&o, forms[VW_FIELD_MATRICES].values}, true_cell(&o, x), x,
                      row_of(v, i));
    }
    assert_close(rows_of(forms[VW_FIELD_VERTICES], 0, 1), reshaped(v, 1), 1e-10);
}

static void conversions_go_there_and_back(void **state)
{
    (void)state;
    for_each_space(check_conversions);
}

/* What is left of a projection is at right angles to every field of the space. */
static void check_projections(vw_warp_space *space, vw_warp_space_options o)
{
    (void)o;
    for (vw_field_form from = VW_FIELD_VERTICES; from <= VW_FIELD_MATRICES; from++) {
        const matrix basis = convert(space, VW_FIELD_THETA, identity(parameters_of(space)), from);
        const matrix noise = random_matrix(2, basis.columns, VW_FLOAT64);
        const matrix fit = product(convert(space, from, noise, VW_FIELD_THETA), basis);
        assert_close(product(fit, transposed(basis)), product(noise, transposed(basis)), 1e-8);
    }
}

static void other_fields_are_projected_by_least_squares(void **state)
{
    (void)state;
    for_each_space(check_projections);
}

static void check_refinement(vw_warp_space *coarse, vw_warp_space_options o)
{
    for (int i = 0; i < o.dimension; i++)
        o.boxes[i] *= 2;
    vw_warp_space *fine = create_space(&o);
    job j = new_job(coarse, VW_FLOAT64, 2, 100);
    const matrix expected = true_velocities(j), theta = filled(2, parameters_of(fine), NAN);
    assert_ok(vw_warp_space_refine(coarse, fine, 2, j.leg[0].theta.values, theta.values));
    j.leg[0] = (leg){fine, theta, 1};
    assert_within(true_velocities(j), expected, 1e-9);
}

static void refinement_carries_a_field_exactly(void **state)
{
    (void)state;
    for_each_space(check_refinement);
}

static matrix cell_centres(const vw_warp_space_info *info)
{
    const vw_warp_space_options *o = info->options;
    const int n = info->dimension;
    const matrix centres = filled(info->cells, n, 0);
    for (int64_t cell = 0; cell < info->cells; cell++) {
        for (int64_t i = 0, rest = cell; i < n; rest /= o->boxes[i++]) {
            double *x = &row_of(centres, cell)[i];
            for (int k = 0; info->cell_vertices && k <= n; k++)
                *x += info->vertex_positions[n * info->cell_vertices[cell * (n + 1) + k] + i];
            const double share = ((double)(rest % o->boxes[i]) + 0.5) / o->boxes[i];
            *x = info->cell_vertices ? *x / (n + 1)
                                     : o->lower[i] + share * (o->upper[i] - o->lower[i]);
        }
    }
    return centres;
}

static matrix distances(matrix places)
{
    const matrix r = filled(places.rows, places.rows, 0);
    for (int64_t i = 0; i < size_of(r); i++)
        for (int k = 0; k < places.columns; k++)
            r.values[i] =
                hypot(r.values[i], row_of(places, i / r.rows)[k] - row_of(places, i % r.rows)[k]);
    return r;
}

static matrix true_prior(const vw_warp_space *space, vw_prior_options p)
{
    const vw_warp_space_info *info = vw_warp_space_get_info(space);
    const int n = info->dimension;
    const bool on_vertices = p.kind == VW_PRIOR_VERTICES;
    const bool peer = p.kind == VW_PRIOR_LIBCPAB || p.kind == VW_PRIOR_DIFW;
    matrix r = distances(on_vertices ? (matrix){info->vertices, n, (double *)info->vertex_positions}
                                     : cell_centres(info));
    r = on_vertices || p.kind == VW_PRIOR_LIBCPAB ? multiply(r, r) : r;
    const double l = p.length_scale, scale = p.kind == VW_PRIOR_EXPONENTIAL ? l : 2 * l * l;
    const double unlike = peer ? 100 * largest(r) : INFINITY;
    const int64_t entries = on_vertices ? n : n * (n + 1), size = r.rows * entries;
    const matrix s = filled(size, size, 0);
    for (int64_t i = 0; i < size_of(s); i++) {
        const int64_t a = i / size, b = i % size;
        const bool offset = p.kind == VW_PRIOR_EXPONENTIAL && a % (n + 1) == n;
        const double apart = (a - b) % entries ? unlike : row_of(r, a / entries)[b / entries];
        s.values[i] = pow(offset ? p.offset_deviation : p.deviation, 2) * exp(-apart / scale);
    }
    const matrix b = on_vertices ? convert(space, VW_FIELD_VERTICES, identity(size), VW_FIELD_THETA)
                                 : transposed(basis_rows(space));
    return product(product(transposed(b), s), b);
}

static void priors_follow_their_formulas(void **state)
{
    (void)state;
    static const recipe SMALL[] = {{ZERO_BOUNDARY, {6}},
                                   {ORTHONORMAL | ZERO_BOUNDARY, {3, 2}},
                                   {OUTSIDE, {2, 2}},
                                   {ORTHONORMAL, {2, 1, 1}},
                                   {BOXES, {2, 3, 2}}};
    for (int i = 0; i < COUNT(SMALL); i++) {
        const vw_warp_space *space = new_space(SMALL[i]);
        const matrix covariance = filled(parameters_of(space), parameters_of(space), NAN);
        assert_ok(vw_warp_space_prior(space, NULL, covariance.values));
        const vw_prior_options defaults = {0, VW_PRIOR_VERTICES, 0.1, 1, 1};
        assert_close(covariance, true_prior(space, defaults), 1e-9);
        for (int k = 0; k < 8; k++) {
            /* Only a long scale shows the peers' covariance between unlike entries. */
            const vw_prior_options p = {sizeof p, k / 2, k % 2 ? 6 : 0.4, 1.5, 0.3};
            begin_round("space %d, prior %d, length %g", i, p.kind, p.length_scale);
            assert_ok(vw_warp_space_prior(space, &p, covariance.values));
            assert_close(covariance, true_prior(space, p), 1e-9);
            end_round();
        }
    }
}

static matrix draw(const vw_warp_space *space, matrix mean, matrix covariance, int seed, int count)
{
    const matrix theta = filled(count, parameters_of(space), NAN);
    assert_ok(
        vw_warp_space_sample(space, mean.values, covariance.values, seed, count, theta.values));
    return theta;
}

static void samples_are_seeded_and_have_the_moments_asked_for(void **state)
{
    (void)state;
    const vw_warp_space *space = new_space((recipe){0, {4}});
    const int d = 5, count = 20000;
    for (int rank = 0; rank <= d; rank++) { /* none stands for the defaults */
        const matrix root = random_matrix(d, rank, VW_FLOAT64);
        const matrix mean = rank ? random_matrix(1, d, VW_FLOAT64) : blank(1, d);
        const matrix covariance = rank ? product(root, transposed(root)) : blank(d, d);
        const matrix theta = draw(space, mean, covariance, 7, count);
        assert_same(draw(space, mean, covariance, 7, 3), rows_of(theta, 0, 3));
        assert_true(largest(subtract(draw(space, mean, covariance, 8, 3), rows_of(theta, 0, 3))) >
                    1e-3);
        /* Each within five standard errors. */
        const matrix x = rank ? subtract(theta, mean) : theta;
        const matrix expected = rank ? covariance : identity(d);
        const double variance = largest(expected);
        assert_below(largest(column_sums(x)) / count, 5 * sqrt(variance / count));
        assert_within(scaled(product(transposed(x), x), 1.0 / count), expected,
                      5 * variance * sqrt(2.0 / count));
        const matrix squares = multiply(x, x);
        if (!rank) /* a normal's fourth moment is 3, with a variance of 96 */
            assert_within(scaled(column_sums(multiply(squares, squares)), 1.0 / count),
                          MATRIX(1, 3), 5 * sqrt(96.0 / count));
    }
}

/* This basis is badly conditioned: a change at one vertex is felt at all that follow it. */
static void a_fine_field_that_preserves_volume_gives_its_parameters_back(void **state)
{
    (void)state;
    const vw_warp_space *space = new_space((recipe){ZERO_BOUNDARY | VOLUME | UNIT, {32, 32}});
    const matrix theta = random_theta(space, 1);
    const matrix vertices = convert(space, VW_FIELD_THETA, theta, VW_FIELD_VERTICES);
    assert_same(convert(space, VW_FIELD_VERTICES, vertices, VW_FIELD_THETA), theta);
    assert_close(convert(space, VW_FIELD_MATRICES, matrices_of(space, theta), VW_FIELD_THETA),
                 theta, 1e-9);
}

static void fine_spaces_build(void **state)
{
    (void)state;
    static const recipe FINE[] = {{0, {64, 64}},           {0, {16, 16, 16}},
                                  {ORTHONORMAL, {8, 8}},   {ORTHONORMAL, {12, 12}},
                                  {ORTHONORMAL, {16, 16}}, {ORTHONORMAL, {4, 4, 4}}};
    static const int EXPECTED[] = {16382, 13005, 254, 574, 1022, 225};
    for (int i = 0; i < COUNT(FINE); i++) {
        recipe r = FINE[i];
        r.flags |= ZERO_BOUNDARY | UNIT;
        vw_warp_space *space = new_space(r);
        assert_int_equal(parameters_of(space), EXPECTED[i]);
        check_constraints(space, options_of(r));
        const matrix theta = random_theta(space, 4), a = matrices_of(space, theta);
        if (r.flags & ORTHONORMAL)
            assert_close(product(a, transposed(a)), product(theta, transposed(theta)), 1e-9);
    }
}

static void a_costly_basis_is_cached_and_survives_damage(void **state)
{
    (void)state;
    setenv("VOXWELD_CACHE_DIR", scratch_path("bases").text, 1);
    const recipe r = {ZERO_BOUNDARY | ORTHONORMAL | UNIT, {16, 16}};
    const vw_warp_space *first = new_space(r);
    const matrix theta = random_theta(first, 1), expected = matrices_of(first, theta);
    glob_t found;
    assert_int_equal(glob(scratch_path("bases/*").text, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const test_path entry = scratch_path("bases/%s", basename(found.gl_pathv[0]));
    globfree(&found);
    assert_same(matrices_of(new_space(r), theta), expected);

    size_t size;
    char *bytes = read_file(entry.text, &size);
    memset(bytes + size / 2, 0x3F, 64);
    write_file(entry.text, bytes, size);
    free(bytes);
    assert_same(matrices_of(new_space(r), theta), expected);
    cut_file(entry.text, 0.5);
    assert_same(matrices_of(new_space(r), theta), expected);

    /* Another domain must not be given this one's entry. */
    vw_warp_space_options wider = options_of(r);
    wider.upper[1] = 2;
    const matrix a = matrices_of(create_space(&wider), theta);
    assert_close(product(a, transposed(a)), product(theta, transposed(theta)), 1e-9);
}

static int open_cpu(void **state)
{
    setenv("VOXWELD_CACHE_DIR", scratch_path("cache").text, 1);
    *state = open_device("cpu", 0);
    return 0;
}

static int close_cpu(void **state)
{
    vw_context_close(&(vw_context *){*state});
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(parameters_are_as_many_as_in_libcpab),
        warp_test(boxes_have_the_parameters_of_sums_of_functions),
        warp_test(vertices_are_in_the_promised_order),
        warp_test(every_constraint_holds),
        warp_test(bases_are_vertex_velocities_and_their_gram_schmidt),
        warp_test(conversions_go_there_and_back),
        warp_test(other_fields_are_projected_by_least_squares),
        warp_test(refinement_carries_a_field_exactly),
        warp_test(priors_follow_their_formulas),
        warp_test(samples_are_seeded_and_have_the_moments_asked_for),
        warp_test(fine_spaces_build),
        warp_test(a_fine_field_that_preserves_volume_gives_its_parameters_back),
        warp_test(a_costly_basis_is_cached_and_survives_damage),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
