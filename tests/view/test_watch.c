/* Scans that are watched with no display. tests/python/test_window.py has the keys. */
#include "fusion/scene.h"
#include "view/fixtures.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    FRAMES = 4,
    PANEL_HEIGHT = 160,
    PICTURE_WIDTH = 640,
};

typedef struct scan {
    vw_fusion_options options;
    vw_fusion *fusion;
    vw_tensor depths[FRAMES];
    int frames, pushed;
    vw_watch_order last_order;
} scan;

/* A ball's upper left before a wall. The frames from `blank_from` on are empty. */
static scan prepare_scan(vw_context *context, int blank_from)
{
    static const solid SOLIDS[] = {{{0, 0, 1.5}, {0, 0, -1}, 0}, {{0.2, 0.1, 1.1}, {0}, 0.25}};
    scan made = {small_options(), .frames = FRAMES};
    const vw_camera *camera = &made.options.depth_camera;
    const size_t pixels = (size_t)camera->width * camera->height;
    const vw_pose pose = vw_pose_identity();
    float *seen = render_depth(&(scene){2, SOLIDS}, camera, &pose);
    for (int i = 0; i < FRAMES; i++) {
        float *depth = memcpy(host_memory(pixels, 4), seen, i < blank_from ? 4 * pixels : 0);
        made.depths[i] = vw_tensor_image(depth, VW_FLOAT32, camera->width, camera->height, 1);
    }
    free(seen);
    made.fusion = make_fusion(context, &made.options);
    return made;
}

/* cmocka cannot fail on this thread. */
static void run_scan(void *user, vw_watch *watch)
{
    scan *self = user;
    for (int i = 0; i < self->frames; i++) {
        self->pushed += vw_fusion_push(self->fusion, &self->depths[i], NULL, NULL) == VW_OK;
        if (watch)
            self->last_order = vw_watch_frame(watch, self->fusion);
    }
}

static vw_viewer *open_own_viewer(bool copy)
{
    vw_context_options context = vw_context_defaults();
    context.device = vw_context_name(current_context());
    vw_viewer_options options = vw_viewer_defaults();
    options.headless = true;
    options.context_options = &context;
    options.width = PICTURE_WIDTH;
    options.height = 3 * PANEL_HEIGHT;
    return open_viewer(&options, copy);
}

static vw_status record(vw_viewer *viewer, scan *watched, const char *folder)
{
    vw_watch_options options = vw_watch_defaults();
    options.record = folder;
    return vw_viewer_watch(viewer, &options, run_scan, watched);
}

static uint8_t *read_picture(const char *folder, int frame)
{
    vw_raster *raster;
    assert_ok(vw_raster_read(scratch_path("%s/frame-%06d.png", folder, frame).text, &raster));
    assert_int_equal(raster->samples.shape[1], PICTURE_WIDTH);
    const size_t bytes = sizeof(uint8_t[3 * PANEL_HEIGHT][PICTURE_WIDTH][3]);
    uint8_t *pixels = memcpy(host_memory(bytes, 1), raster->samples.data, bytes);
    vw_raster_destroy(&raster);
    return pixels;
}

/* Where a point in the sensor's axes is in a panel. */
static const uint8_t *in_panel(const uint8_t *picture, int panel, double x, double y, double z)
{
    const vw_camera *camera = &SMALL_CAMERA;
    const double width =
        fmin(PANEL_HEIGHT * camera->width / (double)camera->height, PICTURE_WIDTH / 3.0);
    const double scale = floor(width) / camera->width;
    const int column = (int)((camera->fx * x / z + camera->cx + 0.5) * scale);
    const int row = (int)((camera->fy * y / z + camera->cy + 0.5) * scale) + panel * PANEL_HEIGHT;
    return picture + 3 * (row * PICTURE_WIDTH + column);
}

/* In the model's panel, `below` its middle; over a patch, since the model's normals are stepped. */
static double light_on_ball(const uint8_t *picture, double below)
{
    double sum = 0;
    for (int x = -3; x <= 3; x++)
        for (int y = -3; y <= 3; y++)
            sum += in_panel(picture, 2, 0.2 + 0.008 * x, 0.1 + below + 0.008 * y, 0.9)[0];
    return sum / 49;
}

static int count_in_free_view(const uint8_t *picture, bool (*is_counted)(const uint8_t *))
{
    int count = 0;
    for (int i = 0; i < 3 * PANEL_HEIGHT * PICTURE_WIDTH; i++)
        count += i % PICTURE_WIDTH > PICTURE_WIDTH / 3 && is_counted(picture + 3 * i);
    return count;
}

static bool is_clay(const uint8_t *pixel)
{
    return pixel[0] > 80 && pixel[0] > pixel[2] && pixel[0] < 1.15 * pixel[2];
}

static bool is_red(const uint8_t *pixel)
{
    return pixel[0] > 200 && pixel[1] < 110 && pixel[2] < 110;
}

static void the_panels_show_the_scene_on_both_paths(void **state)
{
    const uint8_t *pictures[2];
    for (int copy = 0; copy < 2; copy++) {
        vw_viewer *viewer = open_own_viewer(copy);
        scan watched = prepare_scan(*state, FRAMES - 1);
        assert_ok(record(viewer, &watched, scratch_path("both").text));
        const vw_sharing_info *info = vw_sharing_get_info(vw_viewer_sharing(viewer));
        assert_int_equal(info->bytes_copied > 0, info->copy_reason != NULL);
        pictures[copy] = read_picture("both", FRAMES - 2);
        vw_fusion_destroy(&watched.fusion);
        vw_viewer_close(&viewer);
    }
    assert_memory_equal(pictures[0], pictures[1],
                        sizeof(uint8_t[3 * PANEL_HEIGHT][PICTURE_WIDTH][3]));

    const uint8_t *picture = pictures[0];
    assert_true(in_panel(picture, 0, 0.2, 0.1, 0.85)[0] >
                in_panel(picture, 0, -0.3, 0.2, 1.5)[0] + 50);
    const uint8_t *wall = in_panel(picture, 1, -0.3, 0.2, 1.5);
    assert_true(abs(wall[0] - 128) <= 2 && abs(wall[1] - 128) <= 2 && wall[2] >= 253);
    const uint8_t *flank = in_panel(picture, 1, 0.2 - 0.15, 0.1, 1.1 - 0.2);
    assert_near(flank[0], 127.5 * (1 - 0.6), 10);
    assert_near(flank[2], 127.5 * (1 + 0.8), 10);
    assert_true(is_clay(in_panel(picture, 2, -0.3, 0.2, 1.5)));
    assert_true(light_on_ball(picture, -0.15) > light_on_ball(picture, 0.15) + 40);
    assert_true(count_in_free_view(picture, is_clay) > 30000);
    assert_int_equal(count_in_free_view(picture, is_red), 0);
    assert_true(count_in_free_view(read_picture("both", FRAMES - 1), is_red) >
                300); /* it is lost */
}

static void watching_does_not_change_the_result(void **state)
{
    scan alone = prepare_scan(*state, FRAMES), watched = prepare_scan(*state, FRAMES);
    run_scan(&alone, NULL);
    vw_viewer *viewer = open_own_viewer(false);
    assert_ok(vw_viewer_watch(viewer, NULL, run_scan, &watched));
    assert_ok(record(viewer, &watched, scratch_path("same").text));
    run_scan(&alone, NULL);
    vw_mesh *meshes[] = {make_mesh(alone.fusion, 0), make_mesh(watched.fusion, 0)};
    assert_same_mesh(meshes[0], meshes[1]);
    vw_mesh_destroy(&meshes[0]);
    vw_mesh_destroy(&meshes[1]);
    vw_fusion_destroy(&alone.fusion);
    vw_fusion_destroy(&watched.fusion);
    vw_viewer_close(&viewer);
}

static void a_recording_replaces_a_longer_one_and_a_failed_one_stops_no_scan(void **state)
{
    const test_path folder = scratch_path("again-%s", vw_context_description(*state));
    vw_viewer *viewer = open_own_viewer(false);
    scan watched = prepare_scan(*state, FRAMES);
    assert_ok(record(viewer, &watched, folder.text));
    assert_int_equal(count_entries(folder.text), FRAMES);
    watched.frames = 1;
    assert_ok(record(viewer, &watched, folder.text));
    assert_int_equal(count_entries(folder.text), 1);

    assert_int_equal(
        mkdir(scratch_path("again-%s/frame-000001.png", vw_context_description(*state)).text, 0700),
        0);
    watched.frames = FRAMES;
    watched.pushed = 0;
    assert_fails(record(viewer, &watched, folder.text), VW_ERROR_FILE, "frame-000001.png");
    assert_int_equal(watched.pushed, FRAMES);
    assert_int_equal(watched.last_order, VW_WATCH_GO_ON);
    vw_fusion_destroy(&watched.fusion);
    vw_viewer_close(&viewer);
}

static void the_viewers_own_context_is_refused(void **state)
{
    vw_viewer *viewer = open_viewer(NULL, false);
    scan watched = prepare_scan(*state, FRAMES);
    assert_refused(vw_viewer_watch(viewer, NULL, run_scan, &watched), "on the viewer's context");
    vw_fusion_destroy(&watched.fusion);
    vw_viewer_close(&viewer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(the_panels_show_the_scene_on_both_paths),
        fixture_test(watching_does_not_change_the_result),
        fixture_test(a_recording_replaces_a_longer_one_and_a_failed_one_stops_no_scan),
        fixture_test(the_viewers_own_context_is_refused),
    };
    return run_on_devices(tests);
}
