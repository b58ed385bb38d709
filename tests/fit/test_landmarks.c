/* Registration of landmarks, and monotone regression. */
#include "fit/scenes.h"

enum {
    COUNT = 150,
    HELD_OUT = 30,
};

/* Fits to some pairs, and gives the mean error at others. All lie `origin` from zero. */
static double fit_and_score(vw_context *context, const true_map *map, double origin,
                            const vw_fit_options *options)
{
    const int n = map->dimension;
    uint64_t seed = 2;
    double fixed[COUNT * 3], moving[COUNT * 3];
    for (int i = 0; i < COUNT * n; i++)
        fixed[i] = random_uniform(&seed, 0, 100);
    for (int i = 0; i < COUNT; i++)
        apply_true_map(map, fixed + i * n, moving + i * n);
    for (int i = 0; i < COUNT * n; i++) {
        fixed[i] += origin;
        moving[i] += origin;
    }
    moving[HELD_OUT * n] = NAN;
    vw_deformation *deformation;
    const vw_points from = {COUNT - HELD_OUT, n, fixed + HELD_OUT * n, NULL};
    const vw_points to = {COUNT - HELD_OUT, n, moving + HELD_OUT * n, NULL};
    assert_ok(vw_register_points(context, &from, &to, options, &deformation));
    assert_ok(vw_deform_points(deformation, NULL, &(vw_points){HELD_OUT, n, fixed, NULL}));
    vw_deformation_destroy(&deformation);
    double sum = 0;
    for (int i = 0; i < HELD_OUT * n; i++)
        sum += fabs(fixed[i] - moving[i]);
    return sum / (HELD_OUT * n);
}

static void landmarks_predict_others(void **state)
{
    vw_fit_options options = vw_fit_defaults();
    for (int n = 2; n <= 3; n++) {
        const true_map map = {n, {50, 50, 50}, 4, 2, 1.5, {10, -20, 5}};
        options.boxes = n == 2 ? 8 : 4;
        options.flow = false;
        assert_below(1.5, fit_and_score(*state, &map, 0, &options));
        options.flow = true;
        assert_below(fit_and_score(*state, &map, 0, &options), n == 2 ? 0.25 : 0.7);
        assert_below(fit_and_score(*state, &map, 1e9, &options), n == 2 ? 0.25 : 0.7);
    }
    options.flow = false;
    assert_below(fit_and_score(*state, &(true_map){2, {50, 50}, 0, 1, 2, {3}}, 0, &options), 1e-9);
}

static void metropolis_fits_too_and_follows_its_seed(void **state)
{
    const true_map map = {2, {50, 50}, 4, 0.5, 1, {0}};
    vw_fit_options options = vw_fit_defaults();
    options.method = VW_FIT_METROPOLIS;
    options.boxes = 4;
    const double first = fit_and_score(*state, &map, 0, &options);
    assert_below(first, 0.6);
    assert_true(fit_and_score(*state, &map, 0, &options) == first);
    options.seed = 1;
    assert_true(fit_and_score(*state, &map, 0, &options) != first);
}

static double evaluate(const vw_deformation *curve, double x)
{
    assert_ok(vw_deform_points(curve, NULL, &(vw_points){1, 1, &x, NULL}));
    return x;
}

static void regression_is_monotone_and_averages_the_noise(void **state)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        uint64_t seed = 4;
        double x[COUNT], y[COUNT];
        for (int i = 0; i < COUNT; i++) {
            x[i] = random_uniform(&seed, -3, 3);
            y[i] = sign * tanh(2 * x[i]) + 0.15 * random_normal(&seed);
        }
        vw_deformation *curve;
        assert_ok(vw_register_points(*state, &(vw_points){COUNT, 1, x, NULL},
                                     &(vw_points){COUNT, 1, y, NULL}, NULL, &curve));
        double squares = 0, before = -INFINITY;
        for (int i = 0; i <= 60; i++) {
            const double value = sign * evaluate(curve, -3 + 0.1 * i);
            assert_below(before, value);
            squares += pow(value - tanh(-6 + 0.2 * i), 2) / 61;
            before = value;
        }
        assert_below(sqrt(squares), 0.06);
        vw_deformation_destroy(&curve);
    }
}

static void a_distribution_function_keeps_its_ends(void **state)
{
    double x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        y[i] = (i + 0.5) / COUNT;
        x[i] = sqrt(y[i]);
    }
    vw_fit_options options = vw_fit_defaults();
    options.affine = false;
    options.zero_boundary = true;
    options.lower = (double[]){0};
    options.upper = (double[]){1};
    vw_deformation *curve;
    assert_ok(vw_register_points(*state, &(vw_points){COUNT, 1, x, NULL},
                                 &(vw_points){COUNT, 1, y, NULL}, &options, &curve));
    assert_near(evaluate(curve, 0), 0, 1e-12);
    assert_near(evaluate(curve, 0.5), 0.25, 0.002);
    assert_near(evaluate(curve, 1), 1, 1e-12);
    vw_deformation_destroy(&curve);
}

static void what_decides_no_warp_is_refused(void **state)
{
    double square[] = {0, 0, 1, 0, 1, 1, 0, 1}, line[] = {0, 0, 1, 1, 2, 2, 3, 3}, same[8] = {0};
    const vw_points good = {4, 2, square, NULL};
    const struct {
        vw_points fixed, moving;
        const char *message;
    } cases[] = {
        {good, {3, 2, square, NULL}, "in pairs"},
        {{4, 2, line, NULL}, good, "on a line"},
        {good, {4, 2, line, NULL}, "inverted"},
        {{4, 2, same, NULL}, good, "two different places"},
        {{0, 2, NULL, NULL}, {0, 2, NULL, NULL}, "two different places"},
        {{2, 4, square, NULL}, {2, 4, square, NULL}, "4 dimensions"},
        {{4, 2, NULL, NULL}, good, "null"},
    };
    vw_deformation *deformation;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(
            vw_register_points(*state, &cases[i].fixed, &cases[i].moving, NULL, &deformation),
            VW_ERROR_ARGUMENT, cases[i].message);
    vw_fit_options options = vw_fit_defaults();
    options.stiffness = NAN;
    assert_fails(vw_register_points(*state, &good, &good, &options, &deformation),
                 VW_ERROR_ARGUMENT, "stiffness");
    assert_null(deformation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(landmarks_predict_others),
        cmocka_unit_test(metropolis_fits_too_and_follows_its_seed),
        cmocka_unit_test(regression_is_monotone_and_averages_the_noise),
        cmocka_unit_test(a_distribution_function_keeps_its_ends),
        cmocka_unit_test(what_decides_no_warp_is_refused),
    };
    return run_on_devices(tests);
}
