/* The gradients of velocities and of log-determinants, against differences of the reference. */
#include "calls.h"
#include "reference.h"

typedef gradients backward_call(job j, matrix upstream, unsigned wanted);

static void check_gradients(backward_call *call, matrix (*truth)(job), job j, matrix upstream,
                            double tolerance)
{
    const gradients g = call(j, upstream, TO_ALL);
    assert_close(g.theta[0], true_theta_gradient(truth, j, upstream), tolerance);
    assert_close(g.points, true_points_gradient(truth, j, upstream), tolerance);
    assert_same(call(j, upstream, TO_THETA).theta[0], g.theta[0]);
    assert_same(call(j, upstream, TO_POINTS).points, g.points);
}

static void check_velocities(job j)
{
    const matrix upstream = random_matrix(j.points.rows, j.n, VW_FLOAT32);
    check_gradients(velocity_backward, true_velocities, j, upstream, by_dtype(j.dtype, 1e-5, 1e-8));

    const matrix last = random_matrix(j.points.rows, 1, VW_FLOAT32);
    const matrix padded = product(last, rows_of(identity(j.n), j.n - 1, 1));
    scatter_points(&j, j.count, 0.1, true);
    const gradients g = velocity_backward(j, last, TO_ALL);
    j.shared = false;
    const gradients expected = velocity_backward(j, padded, TO_ALL);
    assert_same(g.theta[0], expected.theta[0]);
    assert_same(g.points, expected.points);
}

static void velocities_have_gradients_inside_the_domain_and_out(void **state)
{
    (void)state;
    for_each_recipe(check_velocities, 37);
}

static void check_log_determinants(job j)
{
    if (j.n > 1)
        return;
    assert_within(log_determinants_of(j), true_log_determinants(j), by_dtype(j.dtype, 1e-4, 1e-8));
    check_gradients(log_determinant_backward, true_log_determinants, j,
                    random_matrix(j.points.rows, 1, VW_FLOAT32), by_dtype(j.dtype, 1e-3, 1e-6));
}

static void log_determinants_on_a_line_have_gradients(void **state)
{
    (void)state;
    for_each_recipe(check_log_determinants, 37);
}

/* Training starts there. No point moves, so the log-determinant is the slope of its cell. */
static void a_log_determinant_has_a_gradient_at_the_identity(void **state)
{
    (void)state;
    job j = new_job(new_space((recipe){UNIT | ZERO_BOUNDARY, {4}}), VW_FLOAT32, 1, 2);
    j.leg[0] = (leg){j.leg[0].space, filled(1, 3, 0), 0.5};
    j.points = MATRIX(1, 0.125, 0.625);
    const gradients g = log_determinant_backward(j, MATRIX(1, 1, 3), TO_ALL);
    assert_same(g.theta[0], MATRIX(3, 2, -6, 6));
    assert_same(g.points, MATRIX(1, 0, 0));
}

static void check_undefined_point(backward_call *call, vw_dtype dtype)
{
    const job j = new_job(new_space((recipe){0, {5}}), dtype, 2, 19);
    job wild = j;
    wild.points = scaled(j.points, 1);
    wild.points.values[0] = NAN;
    const matrix upstream = random_matrix(j.points.rows, 1, VW_FLOAT32);
    upstream.values[0] = 0;
    const double tolerance = by_dtype(dtype, 1e-5, 1e-12);
    const gradients expected = call(j, upstream, TO_ALL);
    const gradients unharmed = call(wild, upstream, TO_ALL);
    assert_close(unharmed.theta[0], expected.theta[0], tolerance);
    assert_close(unharmed.points, expected.points, tolerance);

    upstream.values[0] = 1;
    const gradients g = call(wild, upstream, TO_ALL);
    assert_true(isnan(g.points.values[0]) && isnan(g.theta[0].values[0]));
    assert_close(rows_of(g.theta[0], 1, 1), rows_of(expected.theta[0], 1, 1), tolerance);
}

static void an_undefined_point_spoils_its_item_only_if_it_has_a_gradient(void **state)
{
    (void)state;
    for (vw_dtype dtype = VW_FLOAT64; dtype >= VW_FLOAT32; dtype--) {
        check_undefined_point(velocity_backward, dtype);
        check_undefined_point(log_determinant_backward, dtype);
    }
}

static void no_points_give_zeros(void **state)
{
    (void)state;
    const job j = new_job(new_space((recipe){0, {5}}), VW_FLOAT32, 2, 0);
    assert_same(velocity_backward(j, j.points, TO_ALL).theta[0], filled(2, 6, 0));
    assert_same(log_determinant_backward(j, j.points, TO_ALL).theta[0], filled(2, 6, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(velocities_have_gradients_inside_the_domain_and_out),
        warp_test(log_determinants_on_a_line_have_gradients),
        warp_test(a_log_determinant_has_a_gradient_at_the_identity),
        warp_test(an_undefined_point_spoils_its_item_only_if_it_has_a_gradient),
        warp_test(no_points_give_zeros),
    };
    return run_on_devices(tests);
}
