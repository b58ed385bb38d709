/* An image too large to keep a grid or a Jacobian for. */
#include "calls.h"
#include "core/cpu.h"
#include "reference.h"

enum {
    SIDE = 4000,
    COARSE = 200,
};

static vw_simd best_simd;

static vw_tensor *image_of_rows(matrix row)
{
    return reshape(tile(row, VW_FLOAT32, SIDE), 4, (int64_t[]){1, 1, SIDE, SIDE});
}

/* The gradient of the mean of the last moved coordinate, by the midpoint rule. */
static matrix mean_gradient(job j)
{
    j.count = COARSE * COARSE;
    j.points = filled(j.count, 2, 0);
    for (int row = 0; row < COARSE; row++) {
        for (int column = 0; column < COARSE; column++) {
            row_of(j.points, row * COARSE + column)[0] = (row + 0.5) / COARSE;
            row_of(j.points, row * COARSE + column)[1] = (column + 0.5) / COARSE;
        }
    }
    return points_backward(j, filled(j.count, 1, 1.0 / (double)j.count), TO_THETA).theta[0];
}

static void sixteen_million_pixels_warp_with_gradients_in_a_gigabyte(void **state)
{
    const char *level = getenv("VOXWELD_SIMD");
    if (!on_gpu() && level && strcmp(level, vw_simd_name(best_simd)) != 0)
        skip();
    job j = new_job(new_space((recipe){UNIT | ZERO_BOUNDARY, {4, 4}}), VW_FLOAT32, 1, 100);
    /* The data is the last coordinate, so the output is the last moved one. */
    const matrix ramp = filled(1, SIDE, 0), undefined = filled(1, SIDE, NAN);
    for (int i = 0; i < SIDE; i++)
        ramp.values[i] = i / (SIDE - 1.0);
    const vw_tensor *data = image_of_rows(ramp), *ones = image_of_rows(filled(1, SIDE, 1));
    const vw_tensor *output = image_of_rows(undefined), *to_data = image_of_rows(undefined);
    const int64_t d = j.leg[0].theta.columns;
    const vw_tensor *to_theta = VIEW(blank(1, d), VW_FLOAT32, ROW_MAJOR, 1, d);
    assert_ok(vw_warp_resample(warp_of(j), data, NULL, output));
    assert_ok(vw_warp_resample_backward(warp_of(j), data, NULL, ones, to_data, &to_theta, NULL));
    const matrix gradient = fetch(to_theta);
    assert_below(vw_memory_get_stats(*state)->peak, 1e9);
    assert_close(scaled(gradient, 1.0 / (SIDE * SIDE)), mean_gradient(j), 1e-2);

    float *pixels = host_memory(SIDE * SIDE, sizeof *pixels);
    assert_ok(vw_tensor_read(*state, output, pixels, SIDE * SIDE * sizeof *pixels));
    const matrix places = random_integers(j.count, 2, 0, SIDE - 1);
    j.points = scaled(places, 1 / (SIDE - 1.0));
    const matrix moved = true_points(j);
    for (int64_t i = 0; i < j.count; i++)
        assert_near(pixels[(int64_t)(row_of(places, i)[0] * SIDE + row_of(places, i)[1])],
                    row_of(moved, i)[1], 1e-5);

    /* Each pixel shares out a gradient of one. */
    assert_ok(vw_tensor_read(*state, to_data, pixels, SIDE * SIDE * sizeof *pixels));
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += pixels[i];
    assert_near(sum / (SIDE * SIDE), 1, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        warp_test(sixteen_million_pixels_warp_with_gradients_in_a_gigabyte),
    };
    return vw_simd_choose(&best_simd) == VW_OK ? run_on_devices(tests) : EXIT_FAILURE;
}
