/* What holds for the pipeline as a whole. */
#include "fusion/scene.h"

#include "device/context.h"

enum {
    FRAMES = 8
};

typedef struct outcome {
    vw_pose poses[FRAMES];
    vw_mesh *mesh;
} outcome;

static vw_pose path_pose(int frame)
{
    return look_at((double[]){0.02 * frame, -0.01 * frame, 0.01 * frame},
                   (double[]){-0.03 * frame, 0, 1.5});
}

static outcome track_corner(vw_context *context)
{
    vw_fusion_options options = small_options();
    options.color_camera = SMALL_CAMERA;
    vw_fusion *fusion = make_fusion(context, &options);
    outcome result;
    for (int frame = 0; frame < FRAMES; frame++) {
        const vw_pose truth = path_pose(frame);
        assert_ok(push_scene(fusion, &options, &CORNER, &truth, false));
        result.poses[frame] = vw_fusion_get_state(fusion)->pose;
        assert_below(pose_distance(&result.poses[frame], &truth), 0.002);
    }
    result.mesh = make_mesh(fusion, 0);
    vw_fusion_destroy(&fusion);
    return result;
}

static void every_run_gives_the_same_bits_at_any_thread_count(void **state)
{
    outcome first = track_corner(*state);
    for (int threads = 1; threads <= 5; threads += 2) {
        vw_context *context = open_device(vw_context_name(*state), threads);
        outcome again = track_corner(context);
        assert_memory_equal(again.poses, first.poses, sizeof first.poses);
        assert_same_mesh(again.mesh, first.mesh);
        vw_mesh_destroy(&again.mesh);
        vw_context_close(&context);
    }
    vw_mesh_destroy(&first.mesh);
}

/* At 2.5 mm the wall is several times the first capacity, so frames overflow and run again. */
static vw_fusion_options fine_options(void)
{
    vw_fusion_options options = small_options();
    options.voxel_size = 0.0025;
    options.truncation = 0.01;
    options.depth_camera = (vw_camera){640, 480, 400, 400, 319.5, 239.5};
    return options;
}

static void the_volume_grows_and_loses_nothing(void **state)
{
    const vw_fusion_options options = fine_options();
    vw_fusion *fusion = make_fusion(*state, &options);
    const vw_volume_info *info = vw_volume_get_info(vw_fusion_volume(fusion));
    const size_t first_bytes = info->bytes;
    const vw_pose near = look_at((double[]){0, 0, 1}, (double[]){0, 0, 2});
    const vw_pose far = vw_pose_identity();
    assert_ok(push_scene(fusion, &options, &WALL, &near, true));
    assert_int_equal(info->bytes, first_bytes);
    assert_ok(push_scene(fusion, &options, &WALL, &far, true));
    assert_true(info->bytes > first_bytes);
    assert_ok(push_scene(fusion, &options, &WALL, &far, false));
    assert_below(pose_distance(&vw_fusion_get_state(fusion)->pose, &far), 1e-4);

    /* A vertex for each column of voxels: 2.4 by 1.8 m seen twice, and 0.8 by 0.6 m three times. */
    for (int min_weight = 2; min_weight <= 4; min_weight++) {
        const double area = min_weight == 2 ? 2.4 * 1.8 : min_weight == 3 ? 0.8 * 0.6 : 0;
        vw_mesh *mesh = make_mesh(fusion, min_weight);
        assert_near((double)mesh->vertex_count * 0.0025 * 0.0025, area, 0.01 * area);
        vw_mesh_destroy(&mesh);
    }
    vw_fusion_destroy(&fusion);
}

static void at_the_memory_limit_what_was_fused_stays(void **state)
{
    vw_fusion_options options = small_options();
    vw_fusion *unlimited = make_fusion(*state, &options);
    options.memory_limit = 1000000;
    vw_fusion *limited = make_fusion(*state, &options);
    const vw_pose near = look_at((double[]){0, 0, 1}, (double[]){0, 0, 2});
    const vw_pose far = look_at((double[]){0, 0, -1}, (double[]){0, 0, 2});
    for (int frame = 0; frame < 2; frame++) {
        assert_ok(push_scene(unlimited, &options, &WALL, &near, frame == 0));
        assert_ok(push_scene(limited, &options, &WALL, &near, frame == 0));
        assert_fails(push_scene(limited, &options, &WALL, &far, true), VW_ERROR_MEMORY,
                     "memory limit");
    }
    assert_int_equal(vw_fusion_get_state(limited)->frames, 2);
    assert_true(vw_volume_get_info(vw_fusion_volume(limited))->bytes <= options.memory_limit);
    vw_mesh *meshes[] = {make_mesh(limited, 2), make_mesh(unlimited, 2)};
    assert_same_mesh(meshes[0], meshes[1]);
    vw_mesh_destroy(&meshes[0]);
    vw_mesh_destroy(&meshes[1]);
    vw_fusion_destroy(&limited);
    vw_fusion_destroy(&unlimited);
}

/* The second fusion gets the first one's used memory, and ends on another stream than it began. */
static void a_limited_context_and_a_change_of_stream_give_the_same_mesh(void **state)
{
    vw_memory_options memory = vw_memory_defaults();
    memory.limit_bytes = 100000000; /* room for one volume, but not for it to grow */
    vw_context_options limited = vw_context_defaults();
    limited.device = vw_context_name(*state);
    limited.memory = &memory;
    vw_context *context;
    vw_stream *other;
    assert_ok(vw_context_open(&limited, &context));
    assert_ok(vw_stream_create(context, &other));

    const vw_fusion_options options = fine_options();
    const vw_pose near = look_at((double[]){0, 0, 1}, (double[]){0, 0, 2});
    const vw_pose far = vw_pose_identity();
    vw_mesh *meshes[2];
    for (int run = 0; run < 2; run++) {
        vw_fusion *fusion = make_fusion(context, &options);
        assert_ok(push_scene(fusion, &options, &WALL, &near, true));
        if (run == 1) {
            assert_fails(push_scene(fusion, &options, &WALL, &far, true), VW_ERROR_MEMORY,
                         "the context's limit");
            assert_ok(vw_context_wait(context));
            assert_ok(vw_context_set_stream(context, other));
        }
        assert_ok(push_scene(fusion, &options, &WALL, &near, true));
        meshes[run] = make_mesh(fusion, 2);
        vw_fusion_destroy(&fusion);
        assert_int_equal(vw_memory_get_stats(context)->in_use, 0);
    }
    assert_same_mesh(meshes[0], meshes[1]);
    vw_mesh_destroy(&meshes[0]);
    vw_mesh_destroy(&meshes[1]);
    vw_context_close(&context);
}

static void memory_follows_the_surface(void **state)
{
    vw_fusion_options options = small_options();
    options.max_depth = 900;
    vw_fusion *fusion = make_fusion(*state, &options);
    const vw_volume_info *info = vw_volume_get_info(vw_fusion_volume(fusion));
    const vw_pose pose = vw_pose_identity();
    assert_ok(push_scene(fusion, &options, &WALL, &pose, true));
    const int64_t blocks = info->blocks;
    for (int frame = 0; frame < 10; frame++)
        assert_ok(push_scene(fusion, &options, &WALL, &pose, true));
    assert_int_equal(info->blocks, blocks);

    float *depth = render_depth(&WALL, &SMALL_CAMERA, &pose);
    depth[1000] = 800;
    const vw_tensor image =
        vw_tensor_image(depth, VW_FLOAT32, SMALL_CAMERA.width, SMALL_CAMERA.height, 1);
    assert_ok(vw_fusion_push(fusion, &image, NULL, NULL));
    assert_in_range(info->blocks, blocks + 1, blocks + 200);
    free(depth);
    vw_fusion_destroy(&fusion);
}

/* The same image with gaps between its rows, on the host or the context's device. */
static vw_tensor pad_rows(vw_context *context, const vw_tensor *image, size_t element,
                          bool on_device)
{
    const size_t row_bytes = element * image->strides[0];
    vw_tensor padded = *image;
    padded.strides[0] += 5;
    const size_t pitch = element * padded.strides[0];
    char *rows = calloc(image->shape[0], pitch);
    for (int y = 0; y < image->shape[0]; y++)
        memcpy(rows + y * pitch, (char *)image->data + y * row_bytes, row_bytes);
    padded.data = rows;
    if (on_device) {
        padded.device = vw_context_device(context);
        assert_ok(vw_allocate_zeroed(context, image->shape[0] * pitch, &padded.data));
        assert_ok(vw_copy(context, padded.data, rows, image->shape[0] * pitch));
        free(rows);
    }
    return padded;
}

static void images_may_be_padded_or_on_the_device(void **state)
{
    vw_context *context = *state;
    vw_fusion_options options = small_options();
    const vw_camera *camera = &options.depth_camera;
    options.color_camera = *camera;
    const vw_pose pose = vw_pose_identity();
    const vw_tensor depth = vw_tensor_image(render_depth(&CORNER, camera, &pose), VW_FLOAT32,
                                            camera->width, camera->height, 1);
    const vw_tensor color = vw_tensor_image(render_color(&CORNER, camera, &pose), VW_UINT8,
                                            camera->width, camera->height, 3);
    vw_fusion *fusion = make_fusion(context, &options);
    assert_ok(vw_fusion_push(fusion, &depth, &color, NULL));
    vw_mesh *expected = make_mesh(fusion, 0);
    vw_fusion_destroy(&fusion);

    for (int on_device = 0; on_device <= 1; on_device++) {
        const vw_tensor padded[] = {pad_rows(context, &depth, sizeof(float), on_device),
                                    pad_rows(context, &color, 1, on_device)};
        fusion = make_fusion(context, &options);
        assert_ok(vw_fusion_push(fusion, &padded[0], &padded[1], NULL));
        for (int i = 0; i < 2; i++)
            on_device ? vw_free(context, padded[i].data) : free(padded[i].data);
        vw_mesh *mesh = make_mesh(fusion, 0);
        assert_same_mesh(mesh, expected);
        vw_mesh_destroy(&mesh);
        vw_fusion_destroy(&fusion);
    }
    vw_mesh_destroy(&expected);
    free(depth.data);
    free(color.data);
}

#define assert_option_refused(change, part)                                                        \
    do {                                                                                           \
        vw_fusion_options options = small_options();                                               \
        vw_fusion *fusion;                                                                         \
        (void)(change);                                                                            \
        assert_fails(vw_fusion_create(*state, &options, &fusion), VW_ERROR_ARGUMENT, part);        \
        assert_null(fusion);                                                                       \
    } while (0)

static void bad_options_are_named(void **state)
{
    assert_option_refused(options.size = 0, "vw_fusion_defaults");
    assert_option_refused(options.depth_camera.width = 0, "depth_camera");
    assert_option_refused(options.depth_camera.height = 15, "each side needs 16");
    assert_option_refused(options.color_camera.width = 10, "color_camera");
    assert_option_refused(options.depth_to_color.rotation[0][0] = 2, "depth_to_color");
    assert_option_refused(options.depth_scale = 0, "depth_scale");
    assert_option_refused(options.min_depth = -1, "min_depth");
    assert_option_refused(options.max_depth = 0.05, "above min_depth");
    assert_option_refused(options.max_depth = INFINITY, "max_depth");
    assert_option_refused(options.voxel_size = NAN, "voxel_size");
    assert_option_refused(options.truncation = 0.015, "truncation");
    assert_option_refused(options.max_weight = 0, "max_weight");
    assert_option_refused(options.bounded = true, "bounds along x");
    assert_option_refused(options.memory_limit = 100, "memory_limit");
    assert_option_refused(options.first_pose.translation[1] = 5e6, "subtract an offset");
}

static void bad_frames_are_named_and_not_counted(void **state)
{
    const vw_fusion_options options = small_options();
    vw_fusion *fusion = make_fusion(*state, &options);
    static float pixels[200 * 200];
    const vw_tensor good = vw_tensor_image(pixels, VW_FLOAT32, 163, 122, 1);
    const vw_tensor turned = vw_tensor_image(pixels, VW_FLOAT32, 122, 163, 1);
    const vw_tensor bytes = vw_tensor_image(pixels, VW_UINT8, 163, 122, 3);
    const vw_tensor pairs = vw_tensor_image(pixels, VW_UINT16, 163, 122, 2);
    vw_tensor by_columns = good;
    by_columns.strides[0] = 1;
    by_columns.strides[1] = 122;
    vw_pose endless = vw_pose_identity();
    endless.translation[0] = INFINITY;

    const vw_status refused = VW_ERROR_ARGUMENT;
    assert_fails(vw_fusion_push(fusion, NULL, NULL, NULL), refused, "`depth` is null");
    assert_fails(vw_fusion_push(fusion, &turned, NULL, NULL), refused, "is 122x163, but");
    assert_fails(vw_fusion_push(fusion, &bytes, NULL, NULL), refused, "uint16 or float32");
    assert_fails(vw_fusion_push(fusion, &pairs, NULL, NULL), refused, "[height, width]");
    assert_fails(vw_fusion_push(fusion, &by_columns, NULL, NULL), refused, "row by row");
    assert_fails(vw_fusion_push(fusion, &good, &bytes, NULL), refused, "color_camera");
    assert_fails(vw_fusion_push(fusion, &good, NULL, &endless), refused, "not finite");
    assert_int_equal(vw_fusion_get_state(fusion)->frames, 0);

    vw_tensor view;
    assert_fails(vw_fusion_map(fusion, VW_FRAME_DEPTH, 3, &view), refused, "levels 0 to 2");
    assert_fails(vw_fusion_map(fusion, VW_FRAME_RAW_DEPTH, 1, &view), refused, "levels 0 to 0");
    assert_fails(vw_fusion_map(fusion, (vw_frame_map)7, 0, &view), refused, "not a vw_frame_map");
    vw_fusion_destroy(&fusion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_run_gives_the_same_bits_at_any_thread_count),
        cmocka_unit_test(the_volume_grows_and_loses_nothing),
        cmocka_unit_test(at_the_memory_limit_what_was_fused_stays),
        cmocka_unit_test(a_limited_context_and_a_change_of_stream_give_the_same_mesh),
        cmocka_unit_test(memory_follows_the_surface),
        cmocka_unit_test(images_may_be_padded_or_on_the_device),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(bad_frames_are_named_and_not_counted),
    };
    return run_on_devices(tests);
}
