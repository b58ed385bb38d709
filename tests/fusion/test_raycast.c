#include "fusion/scene.h"

#include "fusion/block_window.h"

#include <voxweld/memory.h>

static const vw_camera OTHER_CAMERA = {101, 77, 95, -90, 47.2, 40.1};

/* The cosine of the steepest view of a surface in which every ray must find it: 72 degrees. */
static const double SQUARELY = 0.3;

typedef struct picture {
    float *depth, *vertices, *normals;
    uint8_t *color;
} picture;

static picture read_picture(vw_context *context, const vw_raycast *images)
{
    return (picture){read_tensor(context, &images->depth), read_tensor(context, &images->vertices),
                     read_tensor(context, &images->normals), read_tensor(context, &images->color)};
}

static picture take_picture(vw_context *context, vw_fusion *fusion, const vw_camera *camera,
                            const vw_pose *pose, double max_depth)
{
    const vw_raycast *images;
    assert_ok(vw_volume_raycast(vw_fusion_volume(fusion), camera, pose, max_depth, &images));
    assert_int_equal(images->depth.device.type, vw_context_device(context).type);
    return read_picture(context, images);
}

static void free_picture(const picture *taken)
{
    free(taken->depth);
    free(taken->vertices);
    free(taken->normals);
    free(taken->color);
}

static int count_hits(vw_context *context, vw_fusion *fusion, const vw_pose *pose, double max_depth)
{
    const picture taken = take_picture(context, fusion, &OTHER_CAMERA, pose, max_depth);
    int hits = 0;
    for (int i = 0; i < OTHER_CAMERA.width * OTHER_CAMERA.height; i++)
        hits += taken.depth[i] != 0;
    free_picture(&taken);
    return hits;
}

/* Returns one minus the cosine of the normal's error. */
static double check_ball_pixel(const picture *taken, const vw_camera *camera, const vw_pose *pose,
                               int pixel)
{
    const ray_hit truth =
        trace_pixel(&BALL, camera, pose, pixel % camera->width, pixel / camera->width);
    double vertex[3];
    double normal[3];
    double true_normal[3];
    widen(taken->vertices, pixel, vertex);
    widen(taken->normals, pixel, normal);
    double ray[3];
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = truth.point[axis] - pose->translation[axis];
    const bool squarely_seen = dot(ray, truth.normal) < -SQUARELY * sqrt(dot(ray, ray));

    if (taken->depth[pixel] == 0) {
        assert_false(squarely_seen);
        assert_true(dot(vertex, vertex) + dot(normal, normal) + taken->color[3 * pixel] == 0);
        return 0;
    }
    assert_near(scene_distance(&BALL, vertex, true_normal), 0, BALL_TOLERANCE);
    assert_near(dot(normal, normal), 1, 1e-5);
    assert_true(dot(normal, true_normal) > cos(M_PI / 4));
    for (int channel = 0; channel < 3; channel++)
        assert_near(taken->color[3 * pixel + channel], scene_color(vertex, channel), 6);
    if (squarely_seen)
        assert_near(taken->depth[pixel], truth.depth, BALL_TOLERANCE / SQUARELY);
    return 1 - dot(normal, true_normal);
}

static void a_ball_looks_right_from_anywhere(void **state)
{
    vw_context *context = *state;
    vw_fusion_options options = small_options();
    options.color_camera = SMALL_CAMERA;
    vw_fusion *fusion = make_fusion(context, &options);
    scan_ball(fusion, &options, (double[]){0, 0, 0});

    uint64_t seed = 1;
    for (int trial = 0; trial < 12; trial++) {
        /* The first stands so close that blocks reach behind it. */
        const double distance = trial == 0 ? BALL_RADIUS + 0.03 : random_uniform(&seed, 0.4, 2.5);
        vw_pose pose = random_pose(&seed, M_PI, 0);
        for (int axis = 0; axis < 3; axis++)
            pose.translation[axis] = BALL_CENTRE[axis] - distance * pose.rotation[axis][2];
        const vw_camera *camera = trial % 3 ? &OTHER_CAMERA : &SMALL_CAMERA;
        const picture taken = take_picture(context, fusion, camera, &pose, INFINITY);
        double errors = 0;
        int hits = 0;
        for (int pixel = 0; pixel < camera->width * camera->height; pixel++) {
            errors += check_ball_pixel(&taken, camera, &pose, pixel);
            hits += taken.depth[pixel] > 0;
        }
        assert_below(acos(1 - errors / hits), BALL_NORMAL_NOISE);
        free_picture(&taken);
    }
    vw_fusion_destroy(&fusion);
}

/* A wall's field is linear, so trilinear sampling finds it far more finely than a voxel. */
static void a_wall_is_found_between_the_voxels(void **state)
{
    vw_context *context = *state;
    vw_fusion_options options = small_options();
    options.voxel_size = 0.037;
    vw_fusion *fusion = make_fusion(context, &options);
    const vw_pose ahead = vw_pose_identity();
    assert_ok(push_scene(fusion, &options, &WALL, &ahead, true));

    const vw_pose pose = look_at((double[]){0.3, 0.1, 0.9}, (double[]){0, 0, 1.5});
    const picture taken = take_picture(context, fusion, &OTHER_CAMERA, &pose, 3);
    for (int i = 0; i < OTHER_CAMERA.width * OTHER_CAMERA.height; i++) {
        const ray_hit truth = trace_pixel(&WALL, &OTHER_CAMERA, &pose, i % OTHER_CAMERA.width,
                                          i / OTHER_CAMERA.width);
        assert_near(taken.depth[i], truth.depth, 2e-5);
        for (int axis = 0; axis < 3; axis++) {
            assert_near(taken.vertices[3 * i + axis], truth.point[axis], 2e-5);
            assert_near(taken.normals[3 * i + axis], truth.normal[axis], 1e-3);
            assert_int_equal(taken.color[3 * i + axis], 128);
        }
    }
    free_picture(&taken);
    vw_fusion_destroy(&fusion);
}

/* The CPU finds near blocks in a window, and the others in the table. */
static void a_wall_is_whole_on_both_sides_of_the_windows_edge(void **state)
{
    vw_context *context = *state;
    const vw_camera telephoto = {33, 23, 600, 600, 16, 11};
    vw_fusion_options options = small_options();
    options.voxel_size = 0.01;
    vw_fusion *fusion = make_fusion(context, &options);
    const vw_pose ahead = vw_pose_identity();
    assert_ok(push_scene(fusion, &options, &WALL, &ahead, true));

    const double reach = (WINDOW_LEAD + 0.5 * WINDOW_SIDE) * BLOCK_SIDE * options.voxel_size;
    uint64_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        const double back = random_uniform(&seed, 0.8, 1.1) * reach;
        const double eye[] = {random_uniform(&seed, -2, 2), random_uniform(&seed, -2, 2),
                              1.5 - back};
        const vw_pose pose = look_at(eye, (double[]){0, 0, 1.5});
        const picture taken = take_picture(context, fusion, &telephoto, &pose, INFINITY);
        for (int i = 0; i < telephoto.width * telephoto.height; i++) {
            const ray_hit truth =
                trace_pixel(&WALL, &telephoto, &pose, i % telephoto.width, i / telephoto.width);
            assert_near(taken.depth[i], truth.depth, 0.01 * options.voxel_size);
        }
        free_picture(&taken);
    }
    vw_fusion_destroy(&fusion);
}

static void nothing_is_seen_from_behind_or_beyond_the_range(void **state)
{
    vw_context *context = *state;
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(context, &options);
    const vw_pose ahead = vw_pose_identity();
    assert_int_equal(count_hits(context, fusion, &ahead, 3), 0);
    assert_ok(push_scene(fusion, &options, &WALL, &ahead, true));

    assert_true(count_hits(context, fusion, &ahead, 1.501) > 7000);
    assert_int_equal(count_hits(context, fusion, &ahead, 1.499), 0);
    const vw_pose behind = look_at((double[]){0, 0, 2.5}, (double[]){0, 0, 0});
    assert_int_equal(count_hits(context, fusion, &behind, 3), 0);

    const vw_raycast *images;
    vw_volume *volume = vw_fusion_volume(fusion);
    assert_fails(vw_volume_raycast(volume, &OTHER_CAMERA, &ahead, NAN, &images), VW_ERROR_ARGUMENT,
                 "max_depth");
    assert_fails(vw_volume_raycast(volume, &OTHER_CAMERA, &(vw_pose){0}, 3, &images),
                 VW_ERROR_ARGUMENT, "not a rotation");
    assert_fails(vw_volume_raycast(volume, &(vw_camera){0}, &ahead, 3, &images), VW_ERROR_ARGUMENT,
                 "0x0");
    vw_fusion_destroy(&fusion);
}

static void the_callers_images_get_the_same_picture(void **state)
{
    vw_context *context = *state;
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(context, &options);
    vw_volume *volume = vw_fusion_volume(fusion);
    const vw_pose ahead = vw_pose_identity();
    assert_ok(push_scene(fusion, &options, &WALL, &ahead, true));

    const int64_t shape[] = {OTHER_CAMERA.height, OTHER_CAMERA.width, 3};
    vw_raycast mine;
    assert_ok(vw_tensor_create(context, VW_FLOAT32, 2, shape, NULL, &mine.depth));
    assert_ok(vw_tensor_create(context, VW_FLOAT32, 3, shape, NULL, &mine.vertices));
    assert_ok(vw_tensor_create(context, VW_FLOAT32, 3, shape, NULL, &mine.normals));
    assert_ok(vw_tensor_create(context, VW_UINT8, 3, shape, NULL, &mine.color));
    assert_ok(vw_volume_raycast_into(volume, &OTHER_CAMERA, &ahead, 3, &mine));
    const picture ours = read_picture(context, &mine);
    const picture theirs = take_picture(context, fusion, &OTHER_CAMERA, &ahead, 3);
    const size_t pixels = shape[0] * shape[1];
    assert_memory_equal(ours.depth, theirs.depth, pixels * sizeof(float));
    assert_memory_equal(ours.vertices, theirs.vertices, 3 * pixels * sizeof(float));
    assert_memory_equal(ours.normals, theirs.normals, 3 * pixels * sizeof(float));
    assert_memory_equal(ours.color, theirs.color, 3 * pixels);

    vw_raycast wrong = mine;
    wrong.normals.shape[0]--;
    assert_fails(vw_volume_raycast_into(volume, &OTHER_CAMERA, &ahead, 3, &wrong),
                 VW_ERROR_ARGUMENT, "images.normals must be densely packed float32 [77, 101, 3]");
    free_picture(&ours);
    free_picture(&theirs);
    assert_ok(vw_free(context, mine.depth.data));
    assert_ok(vw_free(context, mine.vertices.data));
    assert_ok(vw_free(context, mine.normals.data));
    assert_ok(vw_free(context, mine.color.data));
    vw_fusion_destroy(&fusion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_looks_right_from_anywhere),
        cmocka_unit_test(a_wall_is_found_between_the_voxels),
        cmocka_unit_test(a_wall_is_whole_on_both_sides_of_the_windows_edge),
        cmocka_unit_test(nothing_is_seen_from_behind_or_beyond_the_range),
        cmocka_unit_test(the_callers_images_get_the_same_picture),
    };
    return run_on_devices(tests);
}
