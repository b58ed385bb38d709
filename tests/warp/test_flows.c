/* Random warps of points, and their derivatives, against the reference. */
#include "calls.h"
#include "reference.h"

static const vw_warp_space_options *options_in(job j)
{
    return vw_warp_space_get_info(j.leg[0].space)->options;
}

/* Against central differences, which are not good enough for the 1e-7 of the cases. */
static double slope_tolerance(job j)
{
    return by_dtype(j.dtype, 1e-3, 1e-6);
}

static void check_flow(job j)
{
    assert_points(j.dtype, velocities_of(j), true_velocities(j));
    const matrix moved = moved_by(j);
    assert_points(j.dtype, moved, true_points(j));

    job back = j;
    back.points = moved;
    back.leg[0].time *= -1;
    assert_within(moved_by(back), j.points, by_dtype(j.dtype, 1e-4, 1e-8));
    back.leg[0].time = 0;
    assert_points(j.dtype, moved_by(back), moved);

    const vw_tensor *in_place = points_of(j);
    assert_ok(vw_warp_points(warp_of(j), in_place, in_place));
    assert_same(fetch(in_place), moved);
}

static void points_follow_the_field_and_come_back(void **state)
{
    (void)state;
    for_each_recipe(check_flow, 37);
}

static void check_cells(job j)
{
    const matrix cells = cells_of(j);
    const int per_box = cells_per_box(options_in(j));
    for (int64_t i = 0; i < j.count; i++)
        assert_int_equal((int64_t)cells.values[i] / per_box,
                         true_cell(options_in(j), row_of(j.points, i)) / per_box);
    scatter_points(&j, j.count, 0, true);
    const matrix inside = cells_of(j);
    for (int64_t i = 0; i < j.count; i++)
        assert_int_equal((int64_t)inside.values[i], true_cell(options_in(j), row_of(j.points, i)));
}

static void points_are_found_in_their_cells(void **state)
{
    (void)state;
    for_each_recipe(check_cells, 67);
}

static void check_long_time(job j)
{
    /* Only a flow that keeps its area and its bounds stretches errors slowly enough. */
    if (!options_in(j)->volume_preserving || !options_in(j)->zero_boundary)
        return;
    scatter_points(&j, j.count, 0, true);
    j.leg[0].time = 6;
    assert_within(moved_by(j), true_points(j), by_dtype(j.dtype, 6e-5, 6e-9));
}

static void points_can_be_followed_for_long(void **state)
{
    (void)state;
    for_each_recipe(check_long_time, 19);
}

static void check_solvers(job j)
{
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const matrix exact = points_backward(j, upstream, TO_THETA).theta[0];
    for (j.solver = VW_SOLVER_MIDPOINT; j.solver <= VW_SOLVER_LIBCPAB; j.solver++) {
        j.steps = random_int(3, 12);
        assert_points(j.dtype, moved_by(j), true_points(j));
        assert_close(points_backward(j, upstream, TO_THETA).theta[0], exact,
                     by_dtype(j.dtype, 1e-5, 1e-12));
    }
}

static void solvers_with_steps_change_positions_and_not_gradients(void **state)
{
    (void)state;
    for_each_recipe(check_solvers, 19);
}

static void check_trajectories(job j)
{
    const int frames = 3;
    j.steps = 7; /* so three to a frame */
    for (j.solver = VW_SOLVER_EXACT; j.solver <= VW_SOLVER_LIBCPAB; j.solver++) {
        const vw_tensor *path =
            VIEW(blank(frames * j.points.rows, j.n), j.dtype, j.how, j.items, frames, j.count, j.n);
        assert_ok(vw_warp_trajectory(warp_of(j), points_of(j), path));
        const matrix ours = fetch(path);
        job part = j;
        part.steps = 3;
        part.leg[0].time /= frames;
        for (int frame = 0; frame < frames; frame++) {
            part.points = true_points(part);
            for (int item = 0; item < j.items; item++)
                assert_points(j.dtype, rows_of(ours, (item * frames + frame) * j.count, j.count),
                              rows_of(part.points, item * j.count, j.count));
        }
    }
}

static void trajectories_pass_through_each_frame(void **state)
{
    (void)state;
    for_each_recipe(check_trajectories, 9);
}

/* Of each row's square matrix, by Gram-Schmidt. */
static matrix log_volumes(matrix jacobians, int n)
{
    const matrix result = filled(jacobians.rows, 1, 0);
    for (int64_t i = 0; i < jacobians.rows; i++) {
        matrix rest = reshaped(rows_of(jacobians, i, 1), n);
        for (int k = 0; k < n; k++) {
            const matrix row = rows_of(rest, k, 1), along = product(rest, transposed(row));
            result.values[i] += log(along.values[k]) / 2;
            rest = subtract(rest, scaled(product(along, row), 1 / along.values[k]));
        }
    }
    return result;
}

static void check_derivatives(job j)
{
    const double tolerance = slope_tolerance(j);
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const matrix jacobians = filled(j.points.rows, j.n * j.n, 0);
    const matrix to_points = filled(j.points.rows, j.n, 0);
    for (int axis = 0; axis < j.n; axis++) {
        const matrix slope = slope_by_points(j, rows_of(identity(j.n), axis, 1));
        for (int64_t i = 0; i < size_of(slope); i++) {
            jacobians.values[i * j.n + axis] = slope.values[i];
            row_of(to_points, i / j.n)[axis] += upstream.values[i] * slope.values[i];
        }
    }
    assert_close(jacobians_of(j), jacobians, tolerance);
    assert_within(log_determinants_of(j), log_volumes(jacobians, j.n), tolerance);
    const gradients g = points_backward(j, upstream, TO_ALL);
    assert_close(g.points, to_points, tolerance);
    assert_close(points_backward(j, upstream, TO_POINTS).points, to_points, tolerance);

    for (int k = 0; k < j.legs; k++) {
        const matrix change = random_matrix(j.items, j.leg[k].theta.columns, VW_FLOAT64);
        const matrix terms = multiply(slope_by_theta(j, k, change), upstream);
        /* The sums may cancel, so their terms give the scale. */
        assert_within(column_sums(transposed(multiply(g.theta[k], change))),
                      column_sums(transposed(reshaped(terms, j.items))),
                      tolerance *
                          column_sums(apply(fabs, reshaped(terms, size_of(terms)))).values[0]);
        assert_close(points_backward(j, upstream, 1U << k).theta[k], g.theta[k],
                     by_dtype(j.dtype, 1e-5, 1e-10));
    }
}

static void derivatives_match_central_differences(void **state)
{
    (void)state;
    for_each_recipe(check_derivatives, 9);
}

static void check_theta_jacobian(job j)
{
    const int64_t d = j.leg[0].theta.columns, rows = j.count * j.n;
    const vw_tensor *tensor =
        VIEW(blank(j.items * rows, d), j.dtype, ROW_MAJOR, j.items, j.count, j.n, d);
    assert_ok(vw_warp_theta_jacobian(warp_of(j), points_of(j), tensor));
    const matrix jacobians = fetch(tensor), change = random_matrix(1, d, VW_FLOAT64);
    assert_close(reshaped(product(jacobians, transposed(change)), j.points.rows),
                 slope_by_theta(j, 0, change), slope_tolerance(j));
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const matrix to_theta = points_backward(j, upstream, TO_THETA).theta[0];
    for (int item = 0; item < j.items; item++)
        assert_close(rows_of(to_theta, item, 1),
                     product(rows_of(reshaped(upstream, j.items), item, 1),
                             rows_of(jacobians, item * rows, rows)),
                     by_dtype(j.dtype, 1e-3, 1e-7));
}

static void the_jacobian_by_theta_matches_differences_and_the_adjoint(void **state)
{
    (void)state;
    for_each_recipe(check_theta_jacobian, 11);
}

static void check_dtypes(job j)
{
    if (j.dtype != VW_FLOAT32)
        return;
    scatter_points(&j, j.count, 0.1, true);
    job wide = j;
    wide.dtype = VW_FLOAT64;
    wide.shared = false;
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const gradients g = points_backward(j, upstream, TO_ALL);
    const gradients expected = points_backward(wide, upstream, TO_ALL);
    assert_points(j.dtype, moved_by(j), moved_by(wide));
    assert_close(g.theta[0], expected.theta[0], 1e-3);
    assert_close(g.points, expected.points, 1e-3);
}

static void shared_points_in_float32_match_separate_ones_in_float64(void **state)
{
    (void)state;
    for_each_recipe(check_dtypes, 531);
}

static void check_volume(job j)
{
    if (!options_in(j)->volume_preserving)
        return;
    if (options_in(j)->zero_boundary) /* the nearest point's field has a divergence */
        scatter_points(&j, j.count, 0, false);
    assert_below(largest(log_determinants_of(j)), by_dtype(j.dtype, 1e-4, 1e-9));
    assert_below(largest(log_volumes(jacobians_of(j), j.n)), by_dtype(j.dtype, 1e-4, 1e-9));
}

static void preserving_volume_gives_a_determinant_of_one(void **state)
{
    (void)state;
    for_each_recipe(check_volume, 101);
}

static void check_last_coordinate(job j)
{
    const matrix last = rows_of(identity(j.n), j.n - 1, 1), moved = moved_by(j);
    const vw_tensor *alone = per_point(j, blank(j.points.rows, 1));
    assert_ok(vw_warp_points(warp_of(j), points_of(j), alone));
    assert_points(j.dtype, fetch(alone), product(moved, transposed(last)));
    if (options_in(j)->scalar)
        assert_points(j.dtype, rows_of(transposed(moved), 0, j.n - 1),
                      rows_of(transposed(j.points), 0, j.n - 1));
    const matrix upstream = random_matrix(j.points.rows, 1, VW_FLOAT32);
    const gradients g = points_backward(j, upstream, TO_ALL);
    const gradients expected = points_backward(j, product(upstream, last), TO_ALL);
    assert_close(g.theta[0], expected.theta[0], by_dtype(j.dtype, 1e-5, 1e-10));
    assert_close(g.points, expected.points, by_dtype(j.dtype, 1e-5, 1e-10));
}

static void the_last_coordinate_can_be_had_alone(void **state)
{
    (void)state;
    for_each_recipe(check_last_coordinate, 21);
}

static void chains_compose_warps_of_different_spaces(void **state)
{
    (void)state;
    static const recipe CHAINS[][MAX_LEGS] = {
        {{0, {5}}, {ZERO_BOUNDARY | ORTHONORMAL, {3}}, {EQUAL_ENDS, {4}}},
        {{ZERO_BOUNDARY, {2, 3}}, {BOXES, {3, 2}}, {OUTSIDE | ORTHONORMAL, {2, 2}}},
        {{BOXES, {2, 2, 2}}, {0, {2, 1, 2}}},
        {{BOXES, {2, 1, 2, 1}}, {BOXES | ORTHONORMAL, {1, 2, 1, 3}}},
    };
    for (int i = 0; i < 2 * COUNT(CHAINS); i++) {
        const recipe *chain = CHAINS[i / 2];
        begin_round("chain %d, round %d", i / 2, i % 2);
        job j = new_job(new_space(chain[0]), i % 2 ? VW_FLOAT32 : VW_FLOAT64, 2, 9);
        for (int k = 1; k < MAX_LEGS && chain[k].boxes[0]; k++)
            add_leg(&j, new_space(chain[k]));
        j.how = i % 3;
        assert_points(j.dtype, moved_by(j), true_points(j));
        check_derivatives(j);
        check_last_coordinate(j);
        end_round();
    }
}

static void the_longest_chain_of_short_times_is_one_warp(void **state)
{
    (void)state;
    enum {
        LONGEST = 64
    };
    const job j = new_job(new_space((recipe){ORTHONORMAL, {6, 6}}), VW_FLOAT64, 2, 9);
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    const int64_t d = j.leg[0].theta.columns;
    vw_warp chain[LONGEST];
    const vw_tensor *parts[LONGEST];
    for (int i = 0; i < LONGEST; i++) {
        chain[i] = i ? chain[0] : *warp_of(j);
        chain[i].time = j.leg[0].time / LONGEST;
        chain[i].then = i + 1 < LONGEST ? &chain[i + 1] : NULL;
        parts[i] = VIEW(blank(j.items, d), j.dtype, ROW_MAJOR, j.items, d);
    }
    assert_ok(vw_warp_points_backward(chain, points_of(j), per_point(j, upstream), parts, NULL));
    matrix sum = filled(j.items, d, 0);
    for (int i = 0; i < LONGEST; i++)
        sum = add(sum, fetch(parts[i]));
    assert_close(sum, points_backward(j, upstream, TO_THETA).theta[0], 1e-7);
}

/* A GPU takes it in tiles of rows, columns and items, and these sizes fill none of them. */
static void a_large_dense_basis_serves_any_number_of_items(void **state)
{
    (void)state;
    vw_warp_space *space = new_space((recipe){ZERO_BOUNDARY | ORTHONORMAL, {9, 8}});
    for (vw_dtype dtype = VW_FLOAT64; dtype >= VW_FLOAT32; dtype--) {
        job j = new_job(space, dtype, dtype == VW_FLOAT32 ? 1 : 11, 5);
        j.how = SHUFFLED;
        assert_points(dtype, moved_by(j), true_points(j));
        check_derivatives(j);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(points_follow_the_field_and_come_back),
        warp_test(points_are_found_in_their_cells),
        warp_test(points_can_be_followed_for_long),
        warp_test(solvers_with_steps_change_positions_and_not_gradients),
        warp_test(trajectories_pass_through_each_frame),
        warp_test(derivatives_match_central_differences),
        warp_test(the_jacobian_by_theta_matches_differences_and_the_adjoint),
        warp_test(shared_points_in_float32_match_separate_ones_in_float64),
        warp_test(preserving_volume_gives_a_determinant_of_one),
        warp_test(the_last_coordinate_can_be_had_alone),
        warp_test(chains_compose_warps_of_different_spaces),
        warp_test(the_longest_chain_of_short_times_is_one_warp),
        warp_test(a_large_dense_basis_serves_any_number_of_items),
    };
    return run_on_devices(tests);
}
