/* Registration of images and volumes whose true map is known. */
#include "fit/ladder.h"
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
        for (vw_fit_measure measure = VW_MEASURE_GRADIENTS; measure <= VW_MEASURE_SQUARED + 1;
             measure++) {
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
        vw_fit_measure measure;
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

/* A round, smooth spot, `shift` samples to the right of the middle. */
static vw_raster *paint_spot(double shift)
{
    vw_raster *raster = paint_shapes(2, (int64_t[]){48, 48}, NULL, PLAIN);
    float *sample = raster->samples.data;
    for (int y = 0; y < 48; y++)
        for (int x = 0; x < 48; x++)
            *sample++ = (float)exp(-(pow(x - 23.5 - shift, 2) + pow(y - 23.5, 2)) / 72);
    return raster;
}

static void a_smooth_symmetric_shape_neither_swells_nor_turns(void **state)
{
    pair spots = {{2, {24, 24}, .scale = 1, .shift = {2}}, paint_spot(0), paint_spot(2)};
    assert_below(error_of(*state, &spots, NULL), 0.05);
    free_pair(&spots);
}

static void a_picture_stays_put_against_itself(void **state)
{
    const int64_t shape[] = {64, 56};
    pair same = paint_pair((true_map){2, .scale = 1}, shape, shape, PLAIN);
    vw_fit_options options = flow_alone();
    options.stiffness = 0.01;
    assert_below(error_of(*state, &same, &options), 0.001);
    free_pair(&same);
}

/* The sheared map fits the middle row alone. */
static void a_plainer_affine_map_can_replace_one_that_strands_the_flow(void **state)
{
    pair pictures = small_pair(PLAIN);
    VW_PYRAMID(fixed);
    VW_PYRAMID(moving);
    assert_ok(vw_pyramid_create(pictures.fixed, "fixed", &fixed));
    assert_ok(vw_pyramid_create(pictures.moving, "moving", &moving));
    const vw_fit_options options = flow_alone();
    vw_job job;
    assert_ok(vw_job_start(*state, &options, 2, &job));
    const vw_affine sheared = vw_affine_unpack(2, (double[]){1, 0.7, -0.3, 0, 1, 0});
    for (int good = 0; good < 2; good++) {
        vw_picture_pair both = {&job, &fixed, &moving, good ? vw_affine_identity(2) : sheared, 0};
        const vw_rivals rivals = {1, {good ? sheared : vw_affine_identity(2)}};
        VW_FLOWS(flows) = {0};
        assert_ok(vw_climb_ladder(&both, &rivals, &flows));
        assert_near(both.affine.linear[0][1], 0, 0);
    }
    free_pair(&pictures);
}

/* A texture that is too fine to show at the coarse levels, and much stronger than the shapes. */
static void add_grain(vw_raster *raster, double strength, uint64_t seed)
{
    float *samples = raster->samples.data;
    const int64_t line = raster->samples.shape[1];
    for (int64_t i = 0; i + line + 1 < line * raster->samples.shape[2]; i++) {
        const float grain = (float)(strength * random_normal(&seed));
        samples[i] += grain;
        samples[i + 1] -= grain;
        samples[i + line] -= grain;
        samples[i + line + 1] += grain;
    }
}

static void without_common_detail_only_a_confirmed_field_is_kept(void **state)
{
    const int64_t shape[] = {200, 100};
    const true_map straight = {2, {100, 50}, .scale = 0.5};
    const struct {
        double wave, grain;
        bool is_local;
    } cases[] = {{0, 3.5, true}, {9, 3.5, false}, {4, 0.7, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        true_map map = straight;
        map.wave = cases[i].wave;
        pair pictures = {map, paint_shapes(2, shape, &map, PLAIN),
                         paint_shapes(2, shape, &straight, PLAIN)};
        add_grain(pictures.fixed, cases[i].grain, 1);
        add_grain(pictures.moving, cases[i].grain, 2);
        VW_PYRAMID(fixed);
        VW_PYRAMID(moving);
        assert_ok(vw_pyramid_create(pictures.fixed, "fixed", &fixed));
        assert_ok(vw_pyramid_create(pictures.moving, "moving", &moving));
        vw_fit_options options = flow_alone();
        options.boxes = 8;
        vw_job job;
        assert_ok(vw_job_start(*state, &options, 2, &job));
        vw_picture_pair both = {&job, &fixed, &moving, vw_affine_identity(2), 0};
        VW_FLOWS(flows) = {0};
        assert_ok(vw_climb_ladder(&both, &(vw_rivals){0}, &flows));
        assert_int_equal(flows.roughness.shift > 0, cases[i].is_local);
        free_pair(&pictures);
    }
}

static void pictures_with_nothing_in_common_are_reported(void **state)
{
    pair pictures = small_pair(PLAIN);
    const vw_fit_options options = flow_alone();
    uint64_t seed = 1;
    for (int is_noise = 0; is_noise < 2; is_noise++) {
        const char *log = capture_log();
        vw_deformation *deformation;
        assert_ok(
            vw_register_rasters(*state, pictures.fixed, pictures.moving, &options, &deformation));
        assert_near(vw_deformation_get_info(deformation)->correlation, !is_noise, 0.2);
        assert_int_equal(strstr(log, "may be wrong") != NULL, is_noise);
        vw_deformation_destroy(&deformation);
        for (int i = 0; i < 64 * 56; i++)
            ((float *)pictures.moving->samples.data)[i] = (float)random_normal(&seed);
    }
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
        cmocka_unit_test(a_smooth_symmetric_shape_neither_swells_nor_turns),
        cmocka_unit_test(a_picture_stays_put_against_itself),
        cmocka_unit_test(a_plainer_affine_map_can_replace_one_that_strands_the_flow),
        cmocka_unit_test(without_common_detail_only_a_confirmed_field_is_kept),
        cmocka_unit_test(pictures_with_nothing_in_common_are_reported),
        cmocka_unit_test(volumes_start_from_their_placements),
        cmocka_unit_test(the_bits_do_not_depend_on_the_run_or_the_threads),
        cmocka_unit_test(bad_pairs_are_refused_and_a_fit_can_be_cancelled),
    };
    return run_on_devices(tests);
}
