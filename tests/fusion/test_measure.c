#include "fusion/scene.h"

#include "fusion/fusion.h"

enum {
    WIDTH = 163,
    HEIGHT = 122,
    PIXELS = WIDTH * HEIGHT,
};

static void *read_map(vw_context *context, vw_fusion *fusion, vw_frame_map map, int level)
{
    vw_tensor view;
    assert_ok(vw_fusion_map(fusion, map, level, &view));
    assert_int_equal(view.device.type, vw_context_device(context).type);
    assert_int_equal(view.shape[0], HEIGHT >> level);
    assert_int_equal(view.shape[1], WIDTH >> level);
    return read_tensor(context, &view);
}

static void push_image(vw_fusion *fusion, void *pixels, vw_dtype dtype)
{
    const vw_tensor depth = vw_tensor_image(pixels, dtype, WIDTH, HEIGHT, 1);
    const vw_pose pose = vw_pose_identity();
    assert_ok(vw_fusion_push(fusion, &depth, NULL, &pose));
}

static void every_mark_of_a_missing_depth_is_missing(void **state)
{
    vw_context *context = *state;
    vw_fusion_options options = small_options();
    options.depth_scale = 25000; /* puts 65535 within range */
    vw_fusion *fusion = make_fusion(context, &options);
    static uint16_t integers[PIXELS];
    static float floats[PIXELS];
    const uint16_t missing_integers[] = {0, 65535, 2499};
    const float missing_floats[] = {0, NAN, INFINITY, -INFINITY, -30000, 75100};
    for (int i = 0; i < PIXELS; i++) {
        integers[i] = i % 7 == 3 ? missing_integers[i / 7 % 3] : 30000 + i % WIDTH;
        floats[i] = i % 7 == 3 ? missing_floats[i / 7 % 6] : (float)integers[i];
    }
    for (int as_float = 0; as_float <= 1; as_float++) {
        push_image(fusion, as_float ? (void *)floats : integers, as_float ? VW_FLOAT32 : VW_UINT16);
        float *raw = read_map(context, fusion, VW_FRAME_RAW_DEPTH, 0);
        float *filtered = read_map(context, fusion, VW_FRAME_DEPTH, 0);
        for (int i = 0; i < PIXELS; i++) {
            const double expected = i % 7 == 3 ? 0 : (30000 + i % WIDTH) / 25000.0;
            assert_near(raw[i], expected, 2e-7);
            assert_near(filtered[i], expected, 1e-4);
        }
        free(raw);
        free(filtered);
    }
    vw_fusion_destroy(&fusion);
}

static void check_plane_at_level(vw_context *context, vw_fusion *fusion, const solid *plane,
                                 const vw_camera *camera, int level)
{
    float *vertices = read_map(context, fusion, VW_FRAME_VERTICES, level);
    float *normals = read_map(context, fusion, VW_FRAME_NORMALS, level);
    uint8_t *valid = read_map(context, fusion, VW_FRAME_VALID, level);
    const int width = WIDTH >> level;
    const int height = HEIGHT >> level;
    for (int i = 0; i < width * height; i++) {
        const int x = i % width;
        const int y = i / width;
        double vertex[3];
        double normal[3];
        double true_normal[3];
        widen(vertices, i, vertex);
        widen(normals, i, normal);
        /* A pixel stands at the middle of the finest ones that it covers. */
        assert_near(camera->fx * vertex[0] / vertex[2] + camera->cx, (x + 0.5) * (1 << level) - 0.5,
                    1e-3);
        assert_near(camera->fy * vertex[1] / vertex[2] + camera->cy, (y + 0.5) * (1 << level) - 0.5,
                    1e-3);
        assert_int_equal(valid[i], x > 0 && y > 0 && x < width - 1 && y < height - 1);
        assert_near(dot(normal, normal), valid[i], 1e-5);
        if (x < 3 || y < 3 || x >= width - 3 || y >= height - 3)
            continue; /* the filter is lopsided at the image's edge */
        /* Depth is convex across a slanted plane, so its averages lie up to 0.2 mm behind it. */
        assert_near(scene_distance(&(scene){1, plane}, vertex, true_normal), 0, 2e-4);
        assert_near(dot(normal, true_normal), 1, 1e-5);
    }
    free(vertices);
    free(normals);
    free(valid);
}

/* At the image's edges too, where there is no normal and the differences are one-sided. */
static void check_slants(vw_context *context, vw_fusion *fusion, const solid *plane)
{
    vw_tensor view;
    assert_ok(vw_fusion_map(fusion, VW_FRAME_DEPTH, COARSEST, &view));
    view.data = fusion->measurer.maps.slant;
    float *slants = read_tensor(context, &view);
    float *vertices = read_map(context, fusion, VW_FRAME_VERTICES, COARSEST);
    for (int i = 0; i < view.shape[0] * view.shape[1]; i++) {
        double vertex[3];
        widen(vertices, i, vertex);
        assert_near(slants[i], fmin(-dot(plane->normal, vertex) / vertex[2], 1), 0.03);
    }
    free(slants);
    free(vertices);
}

static void a_plane_has_its_vertices_and_normal_at_every_level(void **state)
{
    vw_context *context = *state;
    const solid plane = {{0, 0, 1.5}, {2 / 7.0, -3 / 7.0, -6 / 7.0}, 0};
    const vw_pose pose = vw_pose_identity();
    for (int mirrored = 0; mirrored <= 1; mirrored++) {
        vw_fusion_options options = small_options();
        options.depth_camera.fy *= mirrored ? -1 : 1;
        vw_fusion *fusion = make_fusion(context, &options);
        assert_ok(push_scene(fusion, &options, &(scene){1, &plane}, &pose, true));
        for (int level = 0; level < VW_PYRAMID_LEVELS; level++)
            check_plane_at_level(context, fusion, &plane, &options.depth_camera, level);
        check_slants(context, fusion, &plane);
        vw_fusion_destroy(&fusion);
    }
}

static void the_filter_removes_noise_and_keeps_edges(void **state)
{
    vw_context *context = *state;
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(context, &options);
    const double sigma = 0.003;
    const int edge = 81; /* inside a pixel of both coarser levels */
    static float depth[PIXELS];
    uint64_t seed = 1;
    for (int i = 0; i < PIXELS; i++)
        depth[i] = (float)((i % WIDTH < edge ? 1.0 : 1.3) + sigma * random_normal(&seed));
    push_image(fusion, depth, VW_FLOAT32);

    for (int level = 0; level < VW_PYRAMID_LEVELS; level++) {
        float *filtered = read_map(context, fusion, VW_FRAME_DEPTH, level);
        uint8_t *valid = read_map(context, fusion, VW_FRAME_VALID, level);
        const int width = WIDTH >> level;
        const int count = width * (HEIGHT >> level);
        const int last_near = (edge - 1) >> level;
        double squared_error = 0;
        for (int i = 0; i < count; i++) {
            const double error = filtered[i] - (i % width <= last_near ? 1.0 : 1.3);
            assert_below(fabs(error), 2 * sigma);
            squared_error += error * error;
            if (i % width == last_near || i % width == last_near + 1)
                assert_false(valid[i]);
        }
        assert_below(sqrt(squared_error / count), sigma / 4);
        free(filtered);
        free(valid);
    }
    vw_fusion_destroy(&fusion);
}

/* Cutting the readings themselves would keep the half that errs towards the camera. */
static void noise_at_the_greatest_depth_leaves_no_bias(void **state)
{
    vw_context *context = *state;
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(context, &options);
    const double truth = options.max_depth - 0.008;
    static float depth[PIXELS];
    uint64_t seed = 2;
    for (int i = 0; i < PIXELS; i++)
        depth[i] = (float)(truth + 0.013 * random_normal(&seed));
    push_image(fusion, depth, VW_FLOAT32);

    float *raw = read_map(context, fusion, VW_FRAME_RAW_DEPTH, 0);
    double sum = 0;
    int kept = 0;
    for (int i = 0; i < PIXELS; i++) {
        sum += raw[i];
        kept += raw[i] > 0;
    }
    assert_true(kept > 0.98 * PIXELS);
    assert_near(sum / kept, truth, 3e-4);
    free(raw);
    vw_fusion_destroy(&fusion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mark_of_a_missing_depth_is_missing),
        cmocka_unit_test(a_plane_has_its_vertices_and_normal_at_every_level),
        cmocka_unit_test(the_filter_removes_noise_and_keeps_edges),
        cmocka_unit_test(noise_at_the_greatest_depth_leaves_no_bias),
    };
    return run_on_devices(tests);
}
