/* Applying deformations, and drawing random ones. */
#include "core/elements.h"
#include "core/raster.h"
#include "fit/scenes.h"

static vw_deformation *draw_one(vw_context *context, vw_grid grid, double strength)
{
    vw_random_options options = vw_random_defaults();
    options.grid = grid;
    options.boxes = 3;
    options.strength = strength;
    vw_deformation *deformation;
    assert_ok(vw_deformation_random(context, &options, 1, &deformation));
    return deformation;
}

static void points_take_the_flow_and_then_the_affine_map(void **state)
{
    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.affine = (double[]){0, -2, 100, 3, 0, 200};
    vw_deformation *deformation = uniform_flow(*state, 2, 10, (double[]){1, -2}, &frames);
    double xy[] = {4, 5, -30, 70, NAN, 1};
    vw_points points = {3, 2, xy, NULL};
    assert_ok(vw_deform_points(deformation, NULL, &points));
    const double moved[] = {94, 215, -36, 113};
    for (int i = 0; i < 4; i++)
        assert_near(xy[i], moved[i], 1e-9);
    assert_true(isnan(xy[4]) && isnan(xy[5]));

    vw_deform_options options = vw_deform_defaults();
    options.inverse = true;
    assert_ok(vw_deform_points(deformation, &options, &points));
    assert_near(xy[0], 4, 1e-9);
    assert_near(xy[3], 70, 1e-9);
    points.dimension = 3;
    assert_fails(vw_deform_points(deformation, NULL, &points), VW_ERROR_ARGUMENT, "2 dimensions");
    options.world = true;
    points.dimension = 2;
    assert_fails(vw_deform_points(deformation, &options, &points), VW_ERROR_ARGUMENT, "no world");
    vw_deformation_destroy(&deformation);
}

static void any_basis_gives_its_own_field(void **state)
{
    vw_warp_space_options options = vw_warp_space_defaults();
    options.basis = VW_BASIS_ORTHONORMAL;
    options.volume_preserving = true;
    vw_warp_space *space;
    vw_deformation *deformation;
    double theta[64], expected[64 * 6], kept[64 * 6];
    assert_ok(vw_warp_space_create(*state, &options, &space));
    assert_ok(vw_warp_space_sample(space, NULL, NULL, 1, 1, theta));
    assert_ok(vw_warp_space_convert(space, 1, VW_FIELD_THETA, theta, VW_FIELD_MATRICES, expected));
    assert_ok(vw_deformation_create(space, theta, NULL, &deformation));
    const vw_deformation_info *info = vw_deformation_get_info(deformation);
    assert_ok(vw_warp_space_convert(info->space, 1, VW_FIELD_THETA, info->theta, VW_FIELD_MATRICES,
                                    kept));
    for (int i = 0; i < 64 * 6; i++)
        assert_near(kept[i], expected[i], 1e-12);
    vw_deformation_destroy(&deformation);

    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.affine = (double[]){1, 1, 0, 2, 2, 0};
    assert_fails(vw_deformation_create(space, theta, &frames, &deformation), VW_ERROR_ARGUMENT,
                 "singular");
    frames.affine = NULL;
    frames.fixed = frames.moving = (vw_grid){.shape = {4, 4, 4}};
    assert_fails(vw_deformation_create(space, theta, &frames, &deformation), VW_ERROR_ARGUMENT,
                 "4x4x4");
    assert_null(deformation);
    vw_warp_space_destroy(&space);
}

/* Channel c is 2 x + 6 y + c, which linear interpolation keeps. */
static vw_raster *make_ramp(vw_dtype dtype, int width, int height, double base)
{
    vw_raster *raster;
    assert_ok(vw_raster_create(dtype, 2, 2, (int64_t[]){width, height}, &raster));
    for (int i = 0; i < 2 * width * height; i++) {
        const int x = i / 2 % width, y = i / 2 / width;
        const double value = base + 2 * x + 6 * y + i % 2;
        vw_store_elements(dtype, (char *)raster->samples.data + i * vw_dtype_size(dtype), 1, 1,
                          &value);
    }
    return raster;
}

static double sample_of(const vw_raster *raster, int channel, int x, int y)
{
    const vw_tensor *samples = &raster->samples;
    const int64_t at =
        channel * samples->strides[0] + x * samples->strides[1] + y * samples->strides[2];
    return vw_load_element(samples->dtype,
                           (char *)samples->data + at * vw_dtype_size(samples->dtype), false);
}

static vw_deformation *shift_between_grids(vw_context *context, double x, double y)
{
    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.fixed = (vw_grid){.shape = {10, 6}};
    frames.moving = (vw_grid){.shape = {12, 8}};
    return uniform_flow(context, 2, 9, (double[]){x, y}, &frames);
}

static void rasters_of_every_dtype_keep_it(void **state)
{
    vw_deformation *deformation = shift_between_grids(*state, 3.5, 1);
    for (vw_dtype dtype = VW_UINT8; dtype <= VW_UINT32; dtype++) {
        const bool is_wide = vw_dtype_size(dtype) >= 4 && dtype != VW_FLOAT32;
        const double base = is_wide ? 2e9 : 10; /* beyond what float32 tells apart */
        vw_raster *ramp = make_ramp(dtype, 12, 8, base);
        vw_raster *warped;
        vw_deform_options options = vw_deform_defaults();
        assert_ok(vw_deform_raster(deformation, &options, ramp, &warped));
        assert_true(warped->samples.dtype == dtype && warped->samples.shape[1] == 10 &&
                    warped->samples.shape[2] == 6);
        assert_near(sample_of(warped, 1, 2, 3), base + 2 * 5.5 + 6 * 4 + 1, 1e-4);
        assert_near(sample_of(warped, 0, 9, 0), 0, 0);
        vw_raster_destroy(&warped);
        options.extend = true;
        assert_ok(vw_deform_raster(deformation, &options, ramp, &warped));
        assert_near(sample_of(warped, 0, 9, 0), base + 2 * 11 + 6, 1e-4);
        vw_raster_destroy(&warped);
        vw_raster_destroy(&ramp);
    }
    vw_deformation_destroy(&deformation);
}

static void labels_are_not_blended_and_go_back_by_the_inverse(void **state)
{
    vw_deformation *deformation = shift_between_grids(*state, 1.4, 0.7);
    vw_raster *labels = make_ramp(VW_INT64, 12, 8, 1e15);
    vw_raster *there, *back;
    vw_deform_options options = vw_deform_defaults();
    options.nearest = true;
    assert_ok(vw_deform_raster(deformation, &options, labels, &there));
    assert_near(sample_of(there, 0, 4, 2), sample_of(labels, 0, 5, 3), 0);
    options.inverse = true;
    assert_ok(vw_deform_raster(deformation, &options, there, &back));
    assert_int_equal(back->samples.shape[1], 12);
    assert_near(sample_of(back, 1, 5, 3), sample_of(labels, 1, 5, 3), 0);
    vw_raster_destroy(&back);
    int calls = 0;
    options.progress = cancel_after;
    options.user = &calls;
    assert_fails(vw_deform_raster(deformation, &options, there, &back), VW_ERROR_CANCELLED,
                 "cancel");
    assert_null(back);
    vw_raster_destroy(&there);
    vw_raster_destroy(&labels);
    vw_deformation_destroy(&deformation);
}

/* It is large enough to take two slabs. */
static void another_resolution_is_the_same_view(void **state)
{
    vw_deformation *deformation = shift_between_grids(*state, 1, 2);
    vw_raster *large = make_ramp(VW_FLOAT32, 12 * 190, 8 * 190, 0);
    vw_raster *warped;
    assert_ok(vw_deform_raster(deformation, NULL, large, &warped));
    assert_true(warped->samples.shape[1] == 1900 && warped->samples.shape[2] == 1140);
    for (int y = 0; y < 1130; y += 37)
        assert_near(sample_of(warped, 0, y, y), sample_of(large, 0, y + 190, y + 380), 0.01);
    vw_raster_destroy(&warped);
    vw_raster_destroy(&large);
    vw_raster *other = make_ramp(VW_UINT8, 8, 24, 0);
    assert_fails(vw_deform_raster(deformation, NULL, other, &warped), VW_ERROR_ARGUMENT, "8x24");
    vw_raster_destroy(&other);
    vw_deformation_destroy(&deformation);
}

static void placed_rasters_and_points_meet_in_millimetres(void **state)
{
    vw_deformation_frames frames = vw_deformation_frames_defaults();
    frames.fixed = (vw_grid){{6, 6}, {1, {{1, 0, 0, 50}, {0, 1, 0, 60}, {0, 0, 1}}}};
    frames.moving = (vw_grid){{6, 6}, {1, {{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 1}}}};
    vw_deformation *deformation = uniform_flow(*state, 2, 5, (double[]){1, 0}, &frames);
    vw_raster *mirrored = make_ramp(VW_FLOAT32, 14, 12, 0);
    mirrored->placement = (vw_placement){2, {{-1, 0, 0, 13}, {0, 1, 0, 0}, {0, 0, 1}}};
    vw_raster *warped;
    assert_ok(vw_deform_raster(deformation, NULL, mirrored, &warped));
    assert_near(sample_of(warped, 0, 2, 4), sample_of(mirrored, 0, 13 - 6, 8), 1e-4);
    assert_near(warped->placement.to_world[1][3], 60, 0);

    vw_deform_options options = vw_deform_defaults();
    options.world = true;
    double xy[] = {52, 64};
    assert_ok(vw_deform_points(deformation, &options, &(vw_points){1, 2, xy, NULL}));
    assert_near(hypot(xy[0] - 6, xy[1] - 8), 0, 1e-9);
    vw_raster_destroy(&warped);
    vw_raster_destroy(&mirrored);
    vw_deformation_destroy(&deformation);
}

static void normals_follow_their_triangles_even_in_a_mirror(void **state)
{
    vw_deformation *drawn = draw_one(*state, (vw_grid){.shape = {2, 2, 2}}, 0.2);
    const vw_deformation_info *info = vw_deformation_get_info(drawn);
    for (int sign = -1; sign <= 1; sign += 2) {
        vw_deformation_frames frames = vw_deformation_frames_defaults();
        frames.affine = (double[]){sign, 0, 0.5, 0, 0, 2, 0, 0, 0.3, 0, 1, 0};
        vw_deformation *deformation;
        assert_ok(vw_deformation_create(info->space, info->theta, &frames, &deformation));
        float at[3][3] = {{0.4f, 0.5f, 0.3f}, {0.401f, 0.5f, 0.3f}, {0.4f, 0.501f, 0.3f}};
        float normals[3][3] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
        uint32_t corners[] = {0, 1, 2};
        assert_ok(
            vw_deform_mesh(deformation, NULL, &(vw_mesh){3, 1, at[0], normals[0], NULL, corners}));
        double cross[3];
        for (int i = 0; i < 3; i++) {
            const int j = (i + 1) % 3, k = (i + 2) % 3;
            const float *a = at[corners[0]], *b = at[corners[1]], *c = at[corners[2]];
            cross[i] = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]);
        }
        for (int i = 0; i < 3; i++)
            assert_near(normals[0][i], cross[i] / hypot(hypot(cross[0], cross[1]), cross[2]), 0.01);
        vw_deformation_destroy(&deformation);
    }
    vw_deformation_destroy(&drawn);
}

static void draws_have_their_strength_and_keep_the_sides(void **state)
{
    enum {
        COUNT = 200
    };
    vw_random_options options = vw_random_defaults();
    options.grid = (vw_grid){.shape = {201, 101}};
    options.boxes = 4;
    options.strength = 0.01;
    vw_deformation *many[COUNT], *one;
    assert_ok(vw_deformation_random(*state, &options, COUNT, many));
    assert_ok(vw_deformation_random(*state, &options, 1, &one));
    assert_true(have_same_field(one, many[0]) && !have_same_field(one, many[1]));
    vw_deformation_destroy(&one);
    double squares = 0;
    for (int i = 0; i < COUNT; i++) {
        double xy[] = {100, 50, 0, 30};
        assert_ok(vw_deform_points(many[i], NULL, &(vw_points){2, 2, xy, NULL}));
        squares += pow(xy[0] - 100, 2) + pow(xy[1] - 50, 2);
        assert_near(xy[2], 0, 1e-12);
        vw_deformation_destroy(&many[i]);
    }
    assert_near(sqrt(squares / (2 * COUNT)), 2, 0.25);
    options.grid.shape[1] = 1;
    assert_fails(vw_deformation_random(*state, &options, 1, &one), VW_ERROR_ARGUMENT, "201x1");
    assert_fails(vw_deformation_random(*state, NULL, 1, &one), VW_ERROR_ARGUMENT, "neither");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_take_the_flow_and_then_the_affine_map),
        cmocka_unit_test(any_basis_gives_its_own_field),
        cmocka_unit_test(rasters_of_every_dtype_keep_it),
        cmocka_unit_test(labels_are_not_blended_and_go_back_by_the_inverse),
        cmocka_unit_test(another_resolution_is_the_same_view),
        cmocka_unit_test(placed_rasters_and_points_meet_in_millimetres),
        cmocka_unit_test(normals_follow_their_triangles_even_in_a_mirror),
        cmocka_unit_test(draws_have_their_strength_and_keep_the_sides),
    };
    return run_on_devices(tests);
}
