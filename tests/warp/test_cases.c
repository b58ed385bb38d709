/* The peers' cases, and the exact flows that come with them. */
#include "calls.h"
#include "reference.h"
#include "support/npy.h"

#include <stdio.h>

typedef struct peer_case {
    const char *name;
    recipe recipe;
    bool unsound; /* libcpab looks up wrong cells in it */
} peer_case;

static const peer_case CASES[] = {
    {"difw_1d_16_zb_svd", {ZERO_BOUNDARY, {16}}, false},
    {"difw_1d_30_zb_rref", {ZERO_BOUNDARY, {30}}, false},
    {"difw_1d_8_free_sparse", {0, {8}}, false},
    {"libcpab_1d_16_zb", {ZERO_BOUNDARY, {16}}, false},
    {"libcpab_1d_5_free", {OUTSIDE, {5}}, false},
    {"libcpab_2d_2x2_free_vp", {OUTSIDE | VOLUME, {2, 2}}, false},
    {"libcpab_2d_2x2_zb", {ZERO_BOUNDARY, {2, 2}}, false},
    {"libcpab_2d_3x2_free", {OUTSIDE, {3, 2}}, false},
    {"libcpab_2d_3x3_zb_vp", {ZERO_BOUNDARY | VOLUME, {3, 3}}, false},
    {"libcpab_2d_4x3_zb", {ZERO_BOUNDARY, {4, 3}}, false},
    {"libcpab_3d_2x2x2_free", {OUTSIDE, {2, 2, 2}}, true},
    {"libcpab_3d_2x2x2_zb", {ZERO_BOUNDARY, {2, 2, 2}}, true},
    {"libcpab_3d_3x2x2_zb", {ZERO_BOUNDARY, {3, 2, 2}}, true},
    {"libcpab_3d_3x3x3_zb_vp", {ZERO_BOUNDARY | VOLUME, {3, 3, 3}}, false},
};

typedef struct trial {
    const peer_case *source;
    bool difw;
    vw_warp_space_options options;
    const vw_warp_space_info *info;
    job job;
} trial;

static npy load(const trial *t, const char *array)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s.npy", data_path("warp/cases").text, t->source->name,
             array);
    return read_npy(path);
}

/* From the peers' [2, n, P]. */
static matrix load_points(const trial *t, const char *array)
{
    return transpose_blocks(load(t, array).values, 2);
}

static void run_case(const peer_case *source, void (*check)(const trial *), vw_dtype dtype)
{
    trial t = {.source = source, .difw = strstr(source->name, "difw")};
    recipe r = source->recipe;
    r.flags |= UNIT;
    t.options = options_of(r);
    const matrix basis = load(&t, "B").values, points = transposed(load(&t, "points").values);
    vw_warp_space_options given = t.options;
    given.basis = VW_BASIS_GIVEN;
    given.basis_matrix = basis.values;
    given.basis_columns = basis.columns;
    vw_warp_space *space = create_space(&given);
    t.info = vw_warp_space_get_info(space);
    t.job = new_job(space, dtype, 2, points.rows);
    t.job.leg[0] = (leg){space, load(&t, "theta").values, 1};
    t.job.points = stack(points, points);
    t.job.shared = true;
    t.job.how = SECOND_AXIS_LAST;
    check(&t);
}

static void run_cases(void (*check)(const trial *), vw_dtype dtype)
{
    assert_int_equal(count_entries(data_path("warp/cases").text), 14 + 1); /* and the README */
    for (int i = 0; i < COUNT(CASES); i++) {
        begin_round("%s, %s", CASES[i].name, vw_dtype_name(dtype));
        run_case(&CASES[i], check, dtype);
        end_round();
    }
}

static const double *vertex_of(const trial *t, int64_t cell, int k)
{
    const int n = t->job.n;
    return t->info->vertex_positions + n * t->info->cell_vertices[cell * (n + 1) + k];
}

static void check_cell_vertices(const trial *t)
{
    const int n = t->job.n;
    const matrix expected = load(t, "cell_vertices").values;
    assert_int_equal(expected.rows, t->info->cells * (n + 1));
    for (int64_t i = 0; i < expected.rows; i++) {
        int matches = 0; /* their order within a cell is not promised */
        for (int k = 0; k <= n; k++) {
            const matrix ours = {1, n, (double *)vertex_of(t, i / (n + 1), k)};
            matches += largest(subtract(ours, rows_of(expected, i, 1))) < 1e-7;
        }
        assert_int_equal(matches, 1);
    }
}

static void check_space(const trial *t)
{
    const leg l = t->job.leg[0];
    const matrix basis = transposed(load(t, "B").values), a = reshaped(load(t, "A").values, 2);
    assert_within(convert(l.space, VW_FIELD_THETA, l.theta, VW_FIELD_MATRICES), a, 1e-11);
    assert_within(convert(l.space, VW_FIELD_MATRICES, a, VW_FIELD_THETA), l.theta, 1e-9);

    vw_warp_space_options options = t->options;
    options.basis = VW_BASIS_ORTHONORMAL;
    const matrix ours = basis_rows(create_space(&options));
    assert_int_equal(ours.rows, basis.rows);
    assert_within(product(product(basis, transposed(ours)), ours), basis, 1e-9);
    if (!t->difw) {
        check_cell_vertices(t);
        return;
    }
    if (!strstr(t->source->name, "svd")) {
        options.basis = strstr(t->source->name, "rref") ? VW_BASIS_DIFW_RREF : VW_BASIS_DIFW_SPARSE;
        assert_within(basis_rows(create_space(&options)), basis, 1e-12);
    }
    vw_prior_options prior = vw_prior_defaults();
    prior.kind = VW_PRIOR_DIFW;
    const matrix covariance = filled(basis.rows, basis.rows, NAN);
    assert_ok(vw_warp_space_prior(l.space, &prior, covariance.values));
    assert_close(covariance, load(t, "peer_prior_cov").values, 1e-5);
}

static void spaces_agree_with_the_peers(void **state)
{
    (void)state;
    run_cases(check_space, VW_FLOAT64);
}

/* The domain's sides count as faces. */
static bool on_a_face(const trial *t, const double *x)
{
    for (int i = 0; i < 2 * t->job.n; i++) {
        double beside[MAX_N];
        memcpy(beside, x, t->job.n * sizeof *x);
        beside[i / 2] += i % 2 ? 1e-6 : -1e-6;
        if (fabs(fabs(x[i / 2] - 0.5) - 0.5) < 1e-6 ||
            true_cell(&t->options, beside) != true_cell(&t->options, x))
            return true;
    }
    return false;
}

/* It does if a nudge towards the cell's centre takes the point inside. */
static bool adjoins(const trial *t, int64_t cell, const double *x)
{
    double nudged[MAX_N] = {0};
    for (int i = 0; i < t->job.n; i++) {
        nudged[i] = x[i];
        for (int k = 0; k <= t->job.n; k++)
            nudged[i] += 1e-5 * (vertex_of(t, cell, k)[i] - x[i]);
    }
    return true_cell(&t->options, nudged) == cell;
}

static void check_field(const trial *t)
{
    const job j = t->job;
    const matrix cells = cells_of(j), listed = load(t, "cell_index").values;
    const matrix a = reshaped(load(t, "A").values, 2), velocities = filled(j.points.rows, j.n, 0);
    const int per_box = cells_per_box(&t->options);
    for (int64_t i = 0; i < j.points.rows; i++) {
        const double *x = row_of(j.points, i);
        const int64_t ours = (int64_t)cells.values[i % j.count];
        const int64_t theirs = (int64_t)listed.values[i % j.count];
        assert_in_range(ours, 0, t->info->cells - 1);
        if (largest(subtract(rows_of(j.points, i, 1), MATRIX(1, 0.5))) > 0.5)
            assert_int_equal(ours / per_box, theirs / per_box);
        else if (ours != theirs && !adjoins(t, ours, x))
            fail_now("point %ld is in cell %ld, not %ld", i, theirs, ours);
        cell_velocity((field){&t->options, row_of(a, i / j.count)}, theirs, x,
                      row_of(velocities, i));
    }
    /* A point that was rounded off a face may be listed in the cell on its other side. */
    assert_within(velocities_of(j), velocities, by_dtype(j.dtype, 1e-5, 1e-6));
    assert_points(j.dtype, velocities_of(j), true_velocities(j));
    if (!t->source->unsound)
        assert_within(velocities_of(j), load_points(t, "peer_velocity"), 1e-5);
}

static void cells_and_velocities_agree_with_the_peers(void **state)
{
    (void)state;
    run_cases(check_field, VW_FLOAT64);
    run_cases(check_field, VW_FLOAT32);
}

static void check_flow(const trial *t)
{
    const job j = t->job;
    const matrix truth = load_points(t, "true_points");
    const matrix known = filled(truth.rows, 1, 0), smooth = filled(truth.rows, 1, 0);
    for (int64_t i = 0; i < truth.rows; i++) {
        known.values[i] = !isnan(row_of(truth, i)[0]);
        /* The derivative of a point that stays on a face is one-sided. */
        smooth.values[i] = known.values[i] != 0 &&
                           !(on_a_face(t, row_of(j.points, i)) && on_a_face(t, row_of(truth, i)));
    }
    assert_within(keep_rows(moved_by(j), known), keep_rows(truth, known),
                  by_dtype(j.dtype, 1e-5, 1e-9));

    const gradients g = points_backward(j, load_points(t, "upstream"), TO_ALL);
    const matrix to_theta = load(t, "true_grad_theta").values;
    const matrix to_points = load_points(t, "true_grad_points");
    const double tolerance = by_dtype(j.dtype, 1e-3, 1e-7);
    for (int item = 0; item < 2; item++) {
        const matrix kept = rows_of(smooth, item * j.count, j.count);
        assert_true(column_sums(kept).values[0] > 20);
        assert_close(rows_of(g.theta[0], item, 1), rows_of(to_theta, item, 1), tolerance);
        assert_close(keep_rows(rows_of(g.points, item * j.count, j.count), kept),
                     keep_rows(rows_of(to_points, item * j.count, j.count), kept), tolerance);
    }
}

static void points_and_gradients_are_exact_in_float64(void **state)
{
    (void)state;
    run_cases(check_flow, VW_FLOAT64);
}

static void points_and_gradients_are_exact_in_float32(void **state)
{
    (void)state;
    run_cases(check_flow, VW_FLOAT32);
}

/* The peer rounds each of 50 steps to float32, and the flow stretches those errors some tenfold. */
static const double PEER_ROUNDING = 1e-4;

/* libcpab's first step from a face depends on which cell it takes, so those points are left out.
 * In the one sound case in 3D that is the whole grid, but its field is too mild for it to show. */
static matrix comparable(const trial *t, job j)
{
    const matrix keep = filled(j.points.rows, 1, 0);
    for (int64_t i = 0; i < keep.rows; i++)
        keep.values[i] = t->difw || j.n == 3 || !on_a_face(t, row_of(j.points, i));
    assert_true(column_sums(keep).values[0] > 20);
    return keep;
}

static void check_peer(const trial *t)
{
    if (t->source->unsound)
        return;
    job j = t->job;
    j.solver = t->difw ? VW_SOLVER_EXACT : VW_SOLVER_LIBCPAB;
    matrix keep = comparable(t, j);
    assert_within(keep_rows(moved_by(j), keep), keep_rows(load_points(t, "peer_points"), keep),
                  PEER_ROUNDING);

    /* difw has its channels last. */
    const npy data = load(t, "data"), output = load(t, "peer_data_out");
    const int first_axis = t->difw ? 1 : 2;
    picture p = {.dtype = j.dtype, .items = 2, .channels = 2};
    memcpy(p.from, data.shape + first_axis, j.n * sizeof *p.from);
    p.data = t->difw ? transpose_blocks(data.values, 2) : reshaped(data.values, 4);
    use_grid(&j, &p, output.shape + first_axis);
    const matrix expected =
        t->difw ? output.values : transpose_blocks(reshaped(output.values, 4), 2);
    keep = comparable(t, j);
    /* The data is between 0 and 1, so its slope along an axis is less than its size there. */
    assert_within(keep_rows(transpose_blocks(resampled(j, p), 2), keep), keep_rows(expected, keep),
                  PEER_ROUNDING * (double)(p.from[0] + p.from[1] + p.from[2]));
}

static void the_peers_points_and_images_are_reproduced(void **state)
{
    (void)state;
    run_cases(check_peer, VW_FLOAT64);
    run_cases(check_peer, VW_FLOAT32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(spaces_agree_with_the_peers),
        warp_test(cells_and_velocities_agree_with_the_peers),
        warp_test(points_and_gradients_are_exact_in_float64),
        warp_test(points_and_gradients_are_exact_in_float32),
        warp_test(the_peers_points_and_images_are_reproduced),
    };
    return run_on_devices(tests);
}
