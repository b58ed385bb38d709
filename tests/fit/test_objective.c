/* The optimiser, the sampler, the prior and affine maps, on problems with known answers. */
#include "fit/affine.h"
#include "fit/objective.h"
#include "fit/roughness.h"
#include "fit/scenes.h"

/* Rosenbrock's valley, with item i's lowest point at (i, i^2). It is NaN far away. */
static vw_status valley(void *user, const vw_trial *trial)
{
    const int first = *(const int *)user;
    for (int i = 0; i < trial->count; i++) {
        const double x = trial->x[2 * i], y = trial->x[2 * i + 1];
        const double along = x - (first + trial->items[i]), across = y - x * x;
        trial->energies[i] = fabs(y) > 6 ? NAN : 1e4 * (along * along + 100 * across * across);
        trial->gradients[2 * i] = 2e4 * (along - 200 * across * x);
        trial->gradients[2 * i + 1] = 2e6 * across;
    }
    return VW_OK;
}

static void each_item_finds_its_minimum_whatever_the_batch(void **state)
{
    (void)state;
    int first = 0;
    double x[3][2] = {{-1.2, 1}, {-1.2, 1}, {-1.2, 1}}, energies[3];
    vw_objective objective = {3, 2, 300, 20, valley, &first};
    assert_ok(vw_minimise(&objective, x[0], energies));
    for (first = 0; first < 3; first++) {
        assert_near(x[first][0], first, 0.01);
        assert_near(x[first][1], first * first, 0.04);
        assert_below(energies[first], 0.1);
        double alone[2] = {-1.2, 1}, energy;
        objective.items = 1;
        assert_ok(vw_minimise(&objective, alone, &energy));
        assert_memory_equal(alone, x[first], sizeof alone);
    }
}

/* Means of 3 and 3, variances of 0.25 and 0.5, and a covariance of 0.25. */
static vw_status gaussian(void *user, const vw_trial *trial)
{
    (void)user;
    for (int i = 0; i < trial->count; i++) {
        const double x = trial->x[2 * i], y = trial->x[2 * i + 1];
        trial->energies[i] = 2 * (x - 3) * (x - 3) + 2 * (y - x) * (y - x);
    }
    return VW_OK;
}

static void metropolis_draws_from_the_distribution(void **state)
{
    (void)state;
    enum {
        CHAINS = 2000
    };
    static double x[CHAINS][2], energies[CHAINS];
    const vw_objective objective = {CHAINS, 2, 600, 0.01, gaussian, NULL};
    assert_ok(vw_metropolis(&objective, 5, x[0], energies));
    double moments[5] = {0};
    for (int i = 0; i < CHAINS; i++) {
        const double a = x[i][0] - 3, b = x[i][1] - 3;
        const double terms[] = {a, b, a * a, b * b, a * b};
        for (int j = 0; j < 5; j++)
            moments[j] += terms[j] / CHAINS;
    }
    const double expected[] = {0, 0, 0.25, 0.5, 0.25};
    for (int j = 0; j < 5; j++)
        assert_near(moments[j], expected[j], 0.05);
}

/* Of the field whose first component is a + b x + c x y + d x^2, on a box of 1 by 0.5 by 0.5. */
static double energy_of(int n, vw_roughness weights, const double terms[4])
{
    vw_context *context = open_device("cpu", 1);
    vw_warp_space_options options = vw_warp_space_defaults();
    options.dimension = n;
    options.zero_boundary = false;
    for (int axis = 0; axis < n; axis++) {
        options.boxes[axis] = n == 3 ? 12 : 32;
        options.upper[axis] = axis ? 0.5 : 1;
    }
    vw_warp_space *space;
    assert_ok(vw_warp_space_create(context, &options, &space));
    double *theta = calloc(space->info.parameters, sizeof *theta);
    for (int i = 0; i < space->info.vertices; i++) {
        const double *at = space->info.vertex_positions + i * n;
        theta[i * n] = terms[0] + at[0] * (terms[1] + terms[2] * at[n - 1] + terms[3] * at[0]);
    }
    vw_linear map;
    assert_ok(vw_roughness_map(space, &weights, &map));
    double *rows = calloc(map.rows, sizeof *rows);
    double energy = 0;
    vw_linear_apply(&map, theta, rows);
    for (int i = 0; i < map.rows; i++)
        energy += rows[i] * rows[i] / 2;
    free(rows);
    free(theta);
    vw_linear_release(&map);
    vw_warp_space_destroy(&space);
    vw_context_close(&context);
    return energy;
}

/* Sums over a lattice stand for means, to within a row at each side. */
static void roughness_is_the_mean_square_of_the_derivatives(void **state)
{
    (void)state;
    for (int n = 1; n <= 3; n++) {
        assert_near(energy_of(n, (vw_roughness){.shift = 2}, (double[4]){3}), 9, 1e-9);
        assert_near(energy_of(n, (vw_roughness){.stretch = 2}, (double[4]){5, 3}), 9, 0.2 * 9);
        assert_near(energy_of(n, (vw_roughness){.bend = 2}, (double[4]){5, 3}), 0, 1e-15);
    }
    assert_near(energy_of(1, (vw_roughness){.bend = 2}, (double[4]){0, 0, 0, 1}), 4, 0.2);
    assert_near(energy_of(2, (vw_roughness){.bend = 2}, (double[4]){0, 0, 1}), 2, 1e-6);
}

static void an_affine_map_and_its_inverse_cancel(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 80; round++) {
        const int n = 1 + round % VW_WARP_MAX_DIMENSION;
        double rows[72];
        for (int i = 0; i < n * (n + 1); i++)
            rows[i] = i == 0 && n > 1 ? 0 : random_normal(&seed);
        const vw_affine map = vw_affine_unpack(n, rows);
        const vw_affine inverse = vw_affine_inverse(map);
        const vw_affine both = vw_affine_then(map, inverse);
        vw_affine_pack(&both, rows);
        for (int i = 0; i < n * (n + 1); i++)
            assert_near(rows[i], i / (n + 1) == i % (n + 1), 1e-9);
        assert_near(vw_affine_determinant(map) * vw_affine_determinant(inverse), 1, 1e-9);
    }
    assert_near(vw_affine_determinant(vw_affine_unpack(2, (double[]){0, 2, 9, 3, 0, 9})), -6, 0);
    assert_false(
        vw_affine_is_finite(vw_affine_inverse(vw_affine_unpack(2, (double[]){1, 2, 0, 2, 4, 0}))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_finds_its_minimum_whatever_the_batch),
        cmocka_unit_test(metropolis_draws_from_the_distribution),
        cmocka_unit_test(roughness_is_the_mean_square_of_the_derivatives),
        cmocka_unit_test(an_affine_map_and_its_inverse_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
