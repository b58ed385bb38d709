/* Empty work, and points and fields that are awkward or absurd. */
#include "calls.h"
#include "reference.h"

/* With two boxes or four along an axis of the unit domain, faces are exact in float32. */
static const recipe AWKWARD[] = {
    {UNIT | ZERO_BOUNDARY, {4}}, {UNIT | ZERO_BOUNDARY, {2, 4}},
    {UNIT | OUTSIDE, {2, 2}},    {UNIT | ZERO_BOUNDARY, {2, 2, 2}},
    {UNIT, {2, 2, 2}},           {UNIT | BOXES, {2, 2, 2, 2}},
};

static void for_each_awkward(void (*check)(job), int64_t items, int64_t count)
{
    for (int i = 0; i < 2 * COUNT(AWKWARD); i++) {
        const vw_dtype dtype = i % 2 ? VW_FLOAT32 : VW_FLOAT64;
        begin_round("space %d, %s", i / 2, vw_dtype_name(dtype));
        check(new_job(new_space(AWKWARD[i / 2]), dtype, items, count));
        end_round();
    }
}

static void check_counts(job j)
{
    static const int COUNTS[] = {1, 2, 7, 15, 17, 31, 33, 63, 65, 255, 257};
    const matrix moved = moved_by(j);
    for (int i = 0; i < COUNT(COUNTS); i++) {
        job few = j;
        few.count = COUNTS[i];
        few.points = rows_of(j.points, 0, few.count);
        assert_points(j.dtype, moved_by(few), rows_of(moved, 0, few.count));
        const matrix some = random_matrix(few.count, j.n, VW_FLOAT32);
        const matrix padded = stack(some, filled(j.count - few.count, j.n, 0));
        assert_close(points_backward(few, some, TO_ALL).theta[0],
                     points_backward(j, padded, TO_ALL).theta[0], by_dtype(j.dtype, 1e-3, 1e-7));
    }
}

static void any_number_of_points_will_do(void **state)
{
    (void)state;
    for_each_awkward(check_counts, 1, 260);
}

static void no_points_or_no_items_give_zero_gradients(void **state)
{
    (void)state;
    vw_warp_space *space = new_space(AWKWARD[1]);
    for (int items = 0; items <= 2; items += 2) {
        const job j = new_job(space, VW_FLOAT32, items, items ? 0 : 5);
        const picture p = new_picture(&j, 1, 3);
        const matrix zeros = filled(items, j.leg[0].theta.columns, 0);
        moved_by(j);
        velocities_of(j);
        jacobians_of(j);
        const matrix output = resampled(j, p);
        assert_same(points_backward(j, j.points, TO_ALL).theta[0], zeros);
        const gradients g = resample_backward(j, p, output, TO_ALL);
        assert_same(g.theta[0], zeros);
        assert_same(g.data, scaled(p.data, 0));
    }
}

static void no_channels_give_zero_gradients(void **state)
{
    (void)state;
    const job j = new_job(new_space(AWKWARD[1]), VW_FLOAT32, 2, 5);
    const picture p = {j.dtype, 2, 0, {3, 3}, .data = filled(0, 9, 0), .at_points = true};
    const gradients g = resample_backward(j, p, resampled(j, p), TO_ALL);
    assert_same(g.theta[0], scaled(j.leg[0].theta, 0));
    assert_same(g.points, scaled(j.points, 0));
}

static void a_space_with_no_parameters_has_only_the_identity(void **state)
{
    (void)state;
    static const recipe RIGID[] = {{ZERO_BOUNDARY | VOLUME, {4}},
                                   {ZERO_BOUNDARY | VOLUME | ORTHONORMAL, {1, 1}},
                                   {ZERO_BOUNDARY, {1, 1, 1}}};
    for (int i = 0; i < COUNT(RIGID); i++) {
        const job j = new_job(new_space(RIGID[i]), VW_FLOAT64, 2, 9);
        assert_int_equal(j.leg[0].theta.columns, 0);
        assert_points(j.dtype, moved_by(j), j.points);
        const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
        assert_close(points_backward(j, upstream, TO_ALL).points, upstream, 1e-12);
        const picture p = new_picture(&j, 2, 4);
        assert_close(resampled(j, p), true_sampling(j, p, j.points, blank(0, 0)).output, 1e-9);
    }
}

static void check_faces(job j)
{
    for (int64_t i = 0; i < size_of(j.points); i++)
        j.points.values[i] = random_int(0, 4) / 4.0;
    /* Training starts from zero, where such points never leave their faces. */
    for (int64_t i = 0; i < j.leg[0].theta.columns; i++)
        row_of(j.leg[0].theta, 1)[i] = 0;
    assert_points(j.dtype, moved_by(j), true_points(j));
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const matrix change = random_matrix(j.items, j.leg[0].theta.columns, VW_FLOAT64);
    const matrix terms = reshaped(multiply(slope_by_theta(j, 0, change), upstream), j.items);
    const matrix to_theta = points_backward(j, upstream, TO_ALL).theta[0];
    /* At a kink, a central difference is only as good as its step times the slope. */
    assert_within(
        column_sums(transposed(multiply(to_theta, change))), column_sums(transposed(terms)),
        by_dtype(j.dtype, 1e-3, 1e-5) * largest(column_sums(transposed(apply(fabs, terms)))));
}

static void points_on_faces_edges_and_corners_are_followed(void **state)
{
    (void)state;
    for_each_awkward(check_faces, 2, 41);
}

static void check_wild_points(job j)
{
    static const double WILD[] = {NAN, INFINITY, -INFINITY, 1e6, -1e12, 1e30, -3e38};
    const picture p = new_picture(&j, 2, 3);
    job wild = j;
    wild.points = scaled(j.points, 1);
    const matrix tame = filled(j.points.rows, 1, 1);
    for (int i = 0; i < COUNT(WILD); i++) {
        row_of(wild.points, 5 * i)[i % j.n] = WILD[i];
        tame.values[5 * i] = 0;
    }
    const matrix moved = moved_by(wild), cells = cells_of(wild);
    for (int i = 0; i < COUNT(WILD); i++) {
        if (isfinite(WILD[i])) {
            assert_in_range(cells.values[5 * i], 0,
                            vw_warp_space_get_info(j.leg[0].space)->cells - 1);
            continue;
        }
        assert_true(cells.values[5 * i] == -1);
        for (int k = 0; k < j.n; k++)
            assert_true(isnan(row_of(moved, 5 * i)[k]));
    }
    const double tolerance = by_dtype(j.dtype, 1e-4, 1e-8);
    assert_points(j.dtype, keep_rows(moved, tame), keep_rows(moved_by(j), tame));
    assert_close(keep_rows(jacobians_of(wild), tame), keep_rows(jacobians_of(j), tame), tolerance);
    assert_close(keep_rows(transpose_blocks(resampled(wild, p), 2), tame),
                 keep_rows(transpose_blocks(resampled(j, p), 2), tame), tolerance);

    /* With no gradient of their own they change nothing. */
    const matrix weights = multiply(random_matrix(tame.rows, p.channels, VW_FLOAT32), tame);
    const gradients r = resample_backward(wild, p, transpose_blocks(weights, 2), TO_ALL);
    const gradients tame_r = resample_backward(j, p, transpose_blocks(weights, 2), TO_ALL);
    assert_close(r.theta[0], tame_r.theta[0], tolerance);
    assert_close(r.data, tame_r.data, tolerance);
    const matrix upstream = multiply(random_matrix(tame.rows, j.n, VW_FLOAT32), tame);
    const gradients expected = points_backward(j, upstream, TO_ALL);
    assert_close(points_backward(wild, upstream, TO_ALL).theta[0], expected.theta[0], tolerance);

    upstream.values[0] = 1;
    const gradients g = points_backward(wild, upstream, TO_ALL);
    assert_true(isnan(largest(rows_of(g.theta[0], 0, 1))));
    assert_close(rows_of(g.theta[0], 1, 1), rows_of(expected.theta[0], 1, 1), tolerance);
    assert_close(keep_rows(g.points, tame), keep_rows(expected.points, tame), tolerance);
}

static void distant_and_undefined_points_leave_their_neighbours_alone(void **state)
{
    (void)state;
    for_each_awkward(check_wild_points, 2, 37);
}

static void an_undefined_point_has_no_jacobian_by_any_parameter(void **state)
{
    (void)state;
    const job j = new_job(new_space((recipe){ZERO_BOUNDARY | SCALAR, {2, 3}}), VW_FLOAT32, 1, 2);
    const int64_t d = j.leg[0].theta.columns;
    j.points.values[0] = NAN;
    const vw_tensor *tensor = VIEW(blank(2, 2 * d), j.dtype, ROW_MAJOR, 1, 2, 2, d);
    assert_ok(vw_warp_theta_jacobian(warp_of(j), points_of(j), tensor));
    const matrix jacobians = fetch(tensor);
    for (int64_t i = 0; i < jacobians.columns; i++)
        assert_true(isnan(row_of(jacobians, 0)[i]) && isfinite(row_of(jacobians, 1)[i]));
}

static void check_wild_theta(job j)
{
    static const double SCALES[] = {1e3, 1e6, 1e30, INFINITY, NAN};
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const matrix moved = moved_by(j), theta = j.leg[0].theta, others = MATRIX(1, 0, 2);
    const matrix to_theta = points_backward(j, upstream, TO_ALL).theta[0];
    const picture p = new_picture(&j, 3, 3);
    const matrix weights = random_matrix(3 * p.channels, j.count, VW_FLOAT32);
    const matrix to_data = resample_backward(j, p, weights, TO_DATA).data;
    const double tolerance = by_dtype(j.dtype, 1e-5, 1e-10);
    for (int i = 0; i < COUNT(SCALES); i++) {
        begin_round("theta of %g", SCALES[i]);
        j.leg[0].theta = multiply(theta, MATRIX(1, 1, SCALES[i], 1));
        for (j.solver = VW_SOLVER_LIBCPAB; j.solver != VW_SOLVER_EXACT; j.solver--)
            assert_true(isfinite(largest(rows_of(moved_by(j), 0, j.count))));
        const matrix wild = moved_by(j);
        assert_close(take_rows(reshaped(wild, 3), others), take_rows(reshaped(moved, 3), others),
                     tolerance);
        const matrix g = points_backward(j, upstream, TO_ALL).theta[0];
        assert_close(take_rows(g, others), take_rows(to_theta, others), tolerance);
        assert_close(take_rows(reshaped(resample_backward(j, p, weights, TO_DATA).data, 3), others),
                     take_rows(reshaped(to_data, 3), others), tolerance);
        if (!isfinite(SCALES[i])) {
            assert_true(isnan(largest(rows_of(wild, j.count, j.count))));
            assert_true(isnan(largest(rows_of(g, 1, 1))));
        }
        end_round();
    }
}

static void an_absurd_theta_ends_and_leaves_other_items_alone(void **state)
{
    (void)state;
    for_each_awkward(check_wild_theta, 3, 12);
}

/* Sums that are made repeatable by fixing their scale must take that scale from the input. */
static void check_scales(job j)
{
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const picture p = new_picture(&j, 2, 3);
    const matrix weights = random_matrix(2 * p.channels, j.count, VW_FLOAT32);
    const matrix scales = MATRIX(1, 0x1p-50, 0x1p50), undo = MATRIX(1, 0x1p50, 0x1p-50);
    const matrix far_apart = reshaped(multiply(reshaped(upstream, 2), scales), upstream.rows);
    const double tolerance = by_dtype(j.dtype, 1e-3, 1e-7);
    assert_close(multiply(points_backward(j, far_apart, TO_THETA).theta[0], undo),
                 points_backward(j, upstream, TO_THETA).theta[0], tolerance);
    const gradients expected = resample_backward(j, p, weights, TO_ALL);
    for (int i = 0; i < 2; i++) {
        const gradients g = resample_backward(j, p, scaled(weights, scales.values[i]), TO_ALL);
        assert_close(scaled(g.theta[0], undo.values[i]), expected.theta[0], tolerance);
        assert_close(scaled(g.data, undo.values[i]), expected.data, tolerance);
    }
}

static void gradients_may_be_tiny_or_vast(void **state)
{
    (void)state;
    for_each_awkward(check_scales, 2, 37);
}

/* The lower corner's velocity goes into every cell, and each other vertex's into a few. */
static void many_boxes_take_memory_in_proportion(void **state)
{
    const job j = new_job(new_space((recipe){UNIT | BOXES, {128, 128}}), VW_FLOAT32, 1, 5);
    const size_t before = vw_memory_get_stats(*state)->in_use;
    assert_true(isfinite(largest(points_backward(j, j.points, TO_THETA).theta[0])));
    assert_below(vw_memory_get_stats(*state)->in_use - before, 10e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(any_number_of_points_will_do),
        warp_test(no_points_or_no_items_give_zero_gradients),
        warp_test(no_channels_give_zero_gradients),
        warp_test(a_space_with_no_parameters_has_only_the_identity),
        warp_test(points_on_faces_edges_and_corners_are_followed),
        warp_test(distant_and_undefined_points_leave_their_neighbours_alone),
        warp_test(an_undefined_point_has_no_jacobian_by_any_parameter),
        warp_test(an_absurd_theta_ends_and_leaves_other_items_alone),
        warp_test(gradients_may_be_tiny_or_vast),
        warp_test(many_boxes_take_memory_in_proportion),
    };
    return run_on_devices(tests);
}
