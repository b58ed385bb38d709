/* A refusal names the argument as the header spells it. */
#include "calls.h"

#define FLOATS(...) zeros(VW_FLOAT32, COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})
#define DOUBLES(...) zeros(VW_FLOAT64, COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})

/* Creating the default space fails once `o` has had these changes. */
#define assert_no_space(part, ...)                                                                 \
    do {                                                                                           \
        vw_warp_space_options o = vw_warp_space_defaults();                                        \
        vw_warp_space *made = NULL;                                                                \
        __VA_ARGS__;                                                                               \
        assert_refused(vw_warp_space_create(current_context(), &o, &made), part);                  \
        assert_null(made);                                                                         \
    } while (0)

/* Moving points fails once `w` has had these changes. */
#define assert_no_warp(part, ...)                                                                  \
    do {                                                                                           \
        vw_warp w = good_warp();                                                                   \
        __VA_ARGS__;                                                                               \
        assert_refused(vw_warp_points(&w, FLOATS(5, 2), FLOATS(3, 5, 2)), part);                   \
    } while (0)

enum {
    D = 62, /* the default space's parameters */
};

static vw_tensor *zeros(vw_dtype dtype, int rank, const int64_t *shape)
{
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        count *= shape[i];
    return view(filled(1, count, 0), dtype, ROW_MAJOR, rank, shape);
}

static vw_warp good_warp(void)
{
    return vw_warp_of(create_space(NULL), FLOATS(3, D));
}

static void impossible_spaces_are_refused(void **state)
{
    vw_warp_space *space = NULL;
    assert_refused(vw_warp_space_create(NULL, NULL, &space), "context");
    assert_refused(vw_warp_space_create(*state, NULL, NULL), "space");
    assert_no_space("dimension", o.dimension = 0);
    assert_no_space("dimension", o.dimension = MAX_N + 1, o.tessellation = VW_BOXES);
    assert_no_space("dimension", o.dimension = 4);
    assert_no_space("tessellation", o.tessellation = 7);
    assert_no_space("boxes", o.boxes[1] = 0);
    assert_no_space("boxes", o.boxes[0] = o.boxes[1] = INT_MAX);
    assert_no_space("upper", o.upper[1] = 0);
    assert_no_space("upper", o.upper[0] = INFINITY);
    assert_no_space("lower", o.lower[0] = NAN);
    assert_no_space("equal_ends", o.equal_ends = true);
    assert_no_space("basis", o.basis = 9);
    assert_no_space("basis", o.basis = VW_BASIS_DIFW_RREF);
    assert_no_space("basis", o.basis = VW_BASIS_ORTHONORMAL, o.boxes[0] = o.boxes[1] = 64);
    assert_no_space("basis_matrix", o.basis = VW_BASIS_GIVEN, o.basis_columns = 1);

    /* Of two cells: one that jumps, one that crosses the boundary, and one that is undefined. */
    static const double COLUMNS[][4] = {{1, 0, 1, -1}, {0, 1, 0, 1}, {NAN, 0, -1, 1}};
    for (int i = 0; i < COUNT(COLUMNS); i++)
        assert_no_space("basis_matrix", o.dimension = 1, o.boxes[0] = 2, o.basis = VW_BASIS_GIVEN,
                        o.basis_columns = 1, o.basis_matrix = COLUMNS[i]);
}

static void bad_uses_of_a_space_are_refused(void **state)
{
    (void)state;
    const vw_warp_space *space = create_space(NULL);
    double *in = filled(D, D, 0).values, *out = filled(D, D, 0).values;
    const vw_field_form theta = VW_FIELD_THETA;
    assert_refused(vw_warp_space_convert(NULL, 1, theta, in, theta, out), "space");
    assert_refused(vw_warp_space_convert(space, -1, theta, in, theta, out), "count");
    assert_refused(vw_warp_space_convert(space, 1, 3, in, theta, out), "from_form");
    assert_refused(vw_warp_space_convert(space, 1, theta, in, 3, out), "to_form");
    assert_refused(vw_warp_space_convert(space, 1, theta, NULL, theta, out), "from");
    assert_refused(vw_warp_space_refine(space, new_space((recipe){0, {8, 8}}), 1, in, out), "fine");
    assert_refused(vw_warp_space_refine(space, new_space((recipe){UNIT, {8}}), 1, in, out), "fine");
    assert_refused(vw_warp_space_sample(space, NULL, NULL, 1, 1, NULL), "theta");
    assert_refused(vw_warp_space_prior(space, NULL, NULL), "covariance");
    vw_prior_options prior = vw_prior_defaults();
    prior.length_scale = 0;
    assert_refused(vw_warp_space_prior(space, &prior, out), "length_scale");
    prior = vw_prior_defaults();
    prior.kind = 9;
    assert_refused(vw_warp_space_prior(space, &prior, out), "kind");
}

static void bad_warps_are_refused(void **state)
{
    (void)state;
    assert_refused(vw_warp_points(NULL, FLOATS(5, 2), FLOATS(3, 5, 2)), "warp");
    assert_no_warp("space", w.space = NULL);
    assert_no_warp("theta", w.theta = NULL);
    assert_no_warp("theta", w.theta = FLOATS(3, D + 1));
    assert_no_warp("theta", w.theta = FLOATS(D));
    assert_no_warp("theta", w.theta = zeros(VW_INT32, 2, (int64_t[]){3, D}));
    assert_no_warp("time", w.time = NAN);
    assert_no_warp("solver", w.solver = 3);
    assert_no_warp("steps", w.solver = VW_SOLVER_MIDPOINT, w.steps = 0);
    assert_no_warp("then", w.then = &w);
    vw_warp next = good_warp();
    assert_no_warp("theta", next.theta = FLOATS(2, D), w.then = &next);
    assert_no_warp("theta", next.theta = DOUBLES(3, D), w.then = &next);
    next = vw_warp_of(new_space((recipe){0, {4}}), FLOATS(3, 5));
    assert_no_warp("dimension", w.then = &next);
    if (on_gpu())
        assert_no_warp("theta", w.theta = on_host(filled(3, D, 0), VW_FLOAT32));
}

static void bad_points_and_outputs_are_refused(void **state)
{
    (void)state;
    vw_warp w = good_warp();
    const vw_tensor *x = FLOATS(5, 2), *y = FLOATS(3, 5, 2), *wrong = FLOATS(3, D - 1);
    assert_ok(vw_warp_points(&w, x, y));
    assert_refused(vw_warp_points(&w, NULL, y), "points");
    assert_refused(vw_warp_points(&w, FLOATS(5, 3), y), "points");
    assert_refused(vw_warp_points(&w, FLOATS(2, 5, 2), y), "points");
    assert_refused(vw_warp_points(&w, DOUBLES(5, 2), y), "points");
    assert_refused(vw_warp_points(&w, x, NULL), "moved");
    assert_refused(vw_warp_points(&w, x, FLOATS(3, 4, 2)), "moved");
    assert_refused(vw_warp_points(&w, x, DOUBLES(3, 5, 2)), "moved");
    assert_refused(vw_warp_cells(w.space, x, FLOATS(5)), "cells");
    assert_refused(vw_warp_velocity(&w, x, FLOATS(3, 5, 3)), "velocities");
    assert_refused(vw_warp_trajectory(&w, x, y), "path");
    assert_refused(vw_warp_jacobian(&w, x, y, NULL), "jacobians");
    assert_refused(vw_warp_jacobian(&w, x, NULL, FLOATS(3, 4)), "log_determinants");
    const vw_tensor *strided = VIEW(blank(30, D), VW_FLOAT32, SECOND_AXIS_LAST, 3, 5, 2, D);
    assert_refused(vw_warp_theta_jacobian(&w, x, strided), "jacobians");
    assert_refused(vw_warp_points_backward(&w, x, FLOATS(3, 4, 2), NULL, y), "moved_gradient");
    assert_refused(vw_warp_points_backward(&w, x, y, &wrong, NULL), "theta_gradients");
    assert_refused(vw_warp_points_backward(&w, x, y, NULL, FLOATS(5, 2)), "points_gradient");
    assert_refused(vw_warp_velocity_backward(&w, x, x, NULL, y), "velocities_gradient");
    assert_refused(vw_warp_velocity_backward(&w, x, y, wrong, NULL), "theta_gradient");
    assert_refused(vw_warp_velocity_backward(&w, x, y, NULL, x), "points_gradient");
    assert_refused(vw_warp_log_determinant_backward(&w, x, FLOATS(3, 5), NULL, y), "dimension");
    const vw_warp next = w;
    w.then = &next;
    assert_refused(vw_warp_velocity_backward(&w, x, y, NULL, NULL), "then");
    assert_refused(vw_warp_velocity(&w, x, y), "then");
    assert_refused(vw_warp_trajectory(&w, x, FLOATS(3, 2, 5, 2)), "then");
    assert_refused(vw_warp_theta_jacobian(&w, x, FLOATS(3, 5, 2, D)), "then");
}

static void bad_gradients_of_log_determinants_are_refused(void **state)
{
    (void)state;
    vw_warp w = vw_warp_of(new_space((recipe){0, {4}}), FLOATS(3, 5));
    const vw_tensor *x = FLOATS(7, 1), *g = FLOATS(3, 7);
    assert_ok(vw_warp_log_determinant_backward(&w, x, g, NULL, NULL));
    assert_refused(vw_warp_log_determinant_backward(&w, x, x, NULL, NULL),
                   "log_determinants_gradient");
    assert_refused(vw_warp_log_determinant_backward(&w, x, g, g, NULL), "theta_gradient");
    assert_refused(vw_warp_log_determinant_backward(&w, x, g, NULL, g), "points_gradient");
    const vw_warp next = w;
    w.then = &next;
    assert_refused(vw_warp_log_determinant_backward(&w, x, g, NULL, NULL), "then");
}

static void bad_images_are_refused(void **state)
{
    (void)state;
    const vw_warp w = good_warp();
    const vw_tensor *in = FLOATS(3, 2, 4, 4), *out = FLOATS(3, 2, 5, 5);
    assert_ok(vw_warp_resample(&w, in, NULL, out));
    assert_refused(vw_warp_resample(&w, NULL, NULL, out), "data");
    assert_refused(vw_warp_resample(&w, FLOATS(3, 2, 4), NULL, out), "data");
    assert_refused(vw_warp_resample(&w, FLOATS(2, 2, 4, 4), NULL, out), "data");
    assert_refused(vw_warp_resample(&w, FLOATS(3, 2, 0, 4), NULL, out), "data");
    assert_refused(vw_warp_resample(&w, DOUBLES(3, 2, 4, 4), NULL, out), "data");
    assert_refused(vw_warp_resample(&w, in, NULL, NULL), "output");
    assert_refused(vw_warp_resample(&w, in, NULL, FLOATS(3, 1, 5, 5)), "output");
    assert_refused(vw_warp_resample_backward(&w, in, NULL, NULL, FLOATS(3, 2, 4, 4), NULL, NULL),
                   "output_gradient");
    assert_refused(vw_warp_resample_backward(&w, in, NULL, out, FLOATS(3, 2, 4, 5), NULL, NULL),
                   "data_gradient");
    assert_refused(vw_warp_resample_backward(&w, in, NULL, out, NULL, NULL, FLOATS(3, 25, 2)),
                   "points_gradient");
    vw_resample_options options = vw_resample_defaults();
    options.nearest = true;
    assert_refused(vw_warp_resample(&w, in, &options, DOUBLES(3, 2, 5, 5)), "output");
    assert_refused(vw_warp_resample_backward(&w, in, &options, out, FLOATS(3, 2, 4, 4), NULL, NULL),
                   "nearest");
    options.points = FLOATS(5, 2);
    assert_refused(vw_warp_resample(&w, in, &options, out), "output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(impossible_spaces_are_refused),
        warp_test(bad_uses_of_a_space_are_refused),
        warp_test(bad_warps_are_refused),
        warp_test(bad_points_and_outputs_are_refused),
        warp_test(bad_gradients_of_log_determinants_are_refused),
        warp_test(bad_images_are_refused),
    };
    return run_on_devices(tests);
}
