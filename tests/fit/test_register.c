/* Registration of images and volumes whose true map is known. */
#include "fit/measure.h"
#include "fit/scenes.h"

typedef struct pair {
    true_map map;
    vw_raster *fixed, *moving;
} pair;

static pair paint_pair(true_map map, const int64_t *fixed, const int64_t *moving, contrast look)
{
    for (int axis = 0; axis < map.dimension; axis++) {
        map.centre[axis] = (double)fixed[axis] / 2;
        map.shift[axis] += (double)(moving[axis] - fixed[axis]) / 2;
    }
    return (pair){map, paint_shapes(map.dimension, fixed, &map, look),
                  paint_shapes(map.dimension, moving, NULL, PLAIN)};
}

static pair small_pair(contrast look)
{
    const int64_t shape[] = {64, 56};
    return paint_pair((true_map){2, .wave = 1.5, .scale = 1}, shape, shape, look);
}

static void free_pair(pair *pictures)
{
    vw_raster_destroy(&pictures->fixed);
    vw_raster_destroy(&pictures->moving);
}

static double error_of(vw_context *context, const pair *pictures, const vw_fit_options *options)
{
    vw_deformation *deformation;
    assert_ok(
        vw_register_rasters(context, pictures->fixed, pictures->moving, options, &deformation));
    const double error = mean_error(deformation, &pictures->map, pictures->fixed);
    vw_deformation_destroy(&deformation);
    return error;
}

static vw_fit_options flow_alone(void)
{
    vw_fit_options options = vw_fit_defaults();
    options.affine = false;
    options.boxes = 4;
    options.iterations = 20;
    return options;
}

static void check_gradient(const vw_picture_pair *pictures)
{
    const int n = pictures->affine.dimension;
    VW_COMPARISON(comparison);
    assert_ok(
        vw_comparison_start(pictures, &(vw_comparison_plan){20, 40000, true, 1}, &comparison));
    overlay_map maps[25];
    double energies[25], gradients[25 * 12], rows[12];
    const double step = 5e-4;
    for (int i = 0; i <= 2 * n * (n + 1); i++) {
        vw_affine_pack(&pictures->affine, rows);
        if (i > 0)
            rows[(i - 1) / 2] += i % 2 ? step : -step;
        const vw_affine map = vw_affine_unpack(n, rows);
        maps[i] = vw_overlay_map(&map, &pictures->affine);
    }
    assert_ok(vw_compare_maps(&comparison, 2 * n * (n + 1) + 1, maps, energies, gradients));
    double error = 0, length = 0;
    for (int i = 0; i < n * (n + 1); i++) {
        error =
            hypot(error, (energies[2 * i + 1] - energies[2 * i + 2]) / (2 * step) - gradients[i]);
        length = hypot(length, gradients[i]);
    }
    assert_below(error, 0.02 * length);
}

static void each_measure_has_the_gradient_of_its_energy(void **state)
{
    for (int n = 2; n <= 3; n++) {
        const int64_t shape[] = {24, 20, 12};
        pair pictures = paint_pair((true_map){n, .angle = 0.1, .scale = 1}, shape, shape, PLAIN);
        VW_PYRAMID(fixed);
        VW_PYRAMID(moving);
        assert_ok(vw_pyramid_create(pictures.fixed, "fixed", &fixed));
        assert_ok(vw_pyramid_create(pictures.moving, "moving", &moving));
        vw_job job = {.context = *state};
        vw_picture_pair both = {&job, &fixed, &moving, vw_affine_identity(n), 0};
        both.affine.linear[1][0] = 0.05;
        both.affine.offset[0] = 0.03;
        for (vw_measure measure = 0; measure <= VW_MEASURE_SQUARED + 1; measure++) {
            both.polarity = measure > VW_MEASURE_SQUARED;
            job.options.measure = both.polarity ? VW_MEASURE_GRADIENTS : measure;
            check_gradient(&both);
        }
        free_pair(&pictures);
    }
}

static void each_measure_finds_the_flow_in_the_contrasts_that_it_suits(void **state)
{
    const struct {
        vw_measure measure;
        contrast look;
    } cases[] = {
        {VW_MEASURE_GRADIENTS, PLAIN},  {VW_MEASURE_GRADIENTS, INVERTED},
        {VW_MEASURE_GRADIENTS, FOLDED}, {VW_MEASURE_MUTUAL, FOLDED},
        {VW_MEASURE_SQUARED, PLAIN},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pair pictures = small_pair(cases[i].look);
        vw_fit_options options = flow_alone();
        options.measure = cases[i].measure;
        assert_below(error_of(*state, &pictures, &options), 0.3);
        options.flow = false;
        assert_below(1.2, error_of(*state, &pictures, &options));
        free_pair(&pictures);
    }
}

static void the_defaults_find_a_turned_crop_with_holes(void **state)
{
    const true_map map = {2, .wave = 1.5, .angle = 2.4, .scale = 1.15, .shift = {9, -6}};
    pair pictures = paint_pair(map, (int64_t[]){72, 64}, (int64_t[]){120, 110}, INVERTED);
    float *samples = pictures.fixed->samples.data;
    samples[1000] = NAN;
    samples[2000] = 1e30f;
    assert_below(error_of(*state, &pictures, NULL), 0.2);
    free_pair(&pictures);
}

/* The moving volume is stored back to front along x, and its placement says so. */
static void volumes_start_from_their_placements(void **state)
{
    const int64_t shape[] = {32, 28, 24};
    const true_map map = {3, .wave = 0.8, .angle = 0.25, .scale = 1, .shift = {2, -1, 1}};
    pair pictures = paint_pair(map, shape, shape, PLAIN);
    float *line = pictures.moving->samples.data;
    for (int row = 0; row < 28 * 24; row++, line += 32) {
        for (int x = 0; x < 16; x++) {
            const float held = line[x];
            line[x] = line[31 - x];
            line[31 - x] = held;
        }
    }
    pictures.fixed->placement = (vw_placement){1, {{1}, {0, 1}, {0, 0, 1}}};
    pictures.moving->placement = (vw_placement){1, {{-1, 0, 0, 31}, {0, 1}, {0, 0, 1}}};
    vw_fit_options options = flow_alone();
    options.affine = true;
    vw_deformation *deformation;
    assert_ok(vw_register_rasters(*state, pictures.fixed, pictures.moving, &options, &deformation));
    vw_deform_options in_world = vw_deform_defaults();
    in_world.world = true;
    for (int i = 0; i < 8; i++) {
        double point[3] = {i & 1 ? 10 : 21, i & 2 ? 9 : 18, i & 4 ? 8 : 15}, truth[3];
        apply_true_map(&pictures.map, point, truth);
        assert_ok(vw_deform_points(deformation, &in_world, &(vw_points){1, 3, point, NULL}));
        for (int axis = 0; axis < 3; axis++)
            assert_near(point[axis], truth[axis], 0.35);
    }
    vw_deformation_destroy(&deformation);
    free_pair(&pictures);
}

static void the_bits_do_not_depend_on_the_run_or_the_threads(void **state)
{
    pair pictures = small_pair(FOLDED);
    vw_fit_options options = flow_alone();
    options.measure = VW_MEASURE_MUTUAL;
    options.boxes = 16;
    options.iterations = 3;
    double errors[2];
    for (int i = 0; i < 2; i++) {
        vw_context *context = open_device(vw_context_name(*state), 1 + 4 * i);
        errors[i] = error_of(context, &pictures, &options);
        vw_context_close(&context);
    }
    assert_true(errors[0] == errors[1]);
    free_pair(&pictures);
}

static void bad_pairs_are_refused_and_a_fit_can_be_cancelled(void **state)
{
    pair pictures = small_pair(PLAIN);
    vw_deformation *deformation;
    for (int allowed = 0; allowed < 12; allowed += 5) {
        int calls = allowed;
        vw_fit_options options = flow_alone();
        options.affine = allowed == 0;
        options.progress = cancel_after;
        options.user = &calls;
        assert_fails(
            vw_register_rasters(*state, pictures.fixed, pictures.moving, &options, &deformation),
            VW_ERROR_CANCELLED, "cancelled");
    }
    vw_raster *volume = paint_shapes(3, (int64_t[]){4, 5, 6}, NULL, PLAIN);
    assert_fails(vw_register_rasters(*state, pictures.fixed, volume, NULL, &deformation),
                 VW_ERROR_ARGUMENT, "4x5x6");
    vw_raster_destroy(&volume);
    memset(pictures.moving->samples.data, 0, sizeof(float[64][56]));
    assert_fails(vw_register_rasters(*state, pictures.fixed, pictures.moving, NULL, &deformation),
                 VW_ERROR_ARGUMENT, "the moving raster is blank");
    pictures.fixed->samples.shape[2] = 1;
    assert_fails(vw_register_rasters(*state, pictures.fixed, pictures.moving, NULL, &deformation),
                 VW_ERROR_ARGUMENT, "64x1");
    assert_null(deformation);
    free_pair(&pictures);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_measure_has_the_gradient_of_its_energy),
        cmocka_unit_test(each_measure_finds_the_flow_in_the_contrasts_that_it_suits),
        cmocka_unit_test(the_defaults_find_a_turned_crop_with_holes),
        cmocka_unit_test(volumes_start_from_their_placements),
        cmocka_unit_test(the_bits_do_not_depend_on_the_run_or_the_threads),
        cmocka_unit_test(bad_pairs_are_refused_and_a_fit_can_be_cancelled),
    };
    return run_on_devices(tests);
}
