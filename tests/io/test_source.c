#include "io/fixtures.h"

#include <voxweld/source.h>

#include <stdio.h>
#include <unistd.h>

#define IDENTITY_AT_X(x) "1 0 0 " #x "\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"

/* Depth images of 8x6 pixels, in which frame i reads 100 + i. */
static test_path make_scene(const char *name, int frames)
{
    for (int i = 0; i < frames; i++)
        write_flat_depth(scratch_path("%s/frame-%d.depth.png", name, i).text, 8, 6, 100 + i);
    write_text(scratch_path("%s/camera-intrinsics.txt", name).text, "10 0 3.5\n0 10 2.5\n0 0 1\n");
    return scratch_path("%s", name);
}

/* The images of make_scene(), with `list` as depth.txt. */
static test_path make_tum(const char *name, int frames, const char *list)
{
    write_text(scratch_path("%s/depth.txt", name).text, list);
    return make_scene(name, frames);
}

static const vw_frame *next_reading(vw_source *source, int reading)
{
    const vw_frame *frame;
    assert_ok(vw_source_next(source, &frame));
    if (!frame)
        fail_now("the source ended before the frame that reads %d", reading);
    assert_int_equal(((const uint16_t *)frame->depth->data)[47], reading);
    return frame;
}

static void assert_ends(vw_source *source)
{
    const vw_frame *frame;
    assert_ok(vw_source_next(source, &frame));
    assert_null(frame);
}

static void frames_come_in_natural_order_through_any_rewind(void **state)
{
    (void)state;
    const test_path folder = make_scene("order", 40);
    uint64_t seed = 1;
    vw_source_options options = vw_source_defaults();
    for (options.threads = 1; options.threads < 30; options.threads *= 3) {
        vw_source *source;
        assert_ok(vw_source_open(folder.text, &options, &source));
        for (int pass = 0; pass < 10; pass++) {
            const int count = pass % 3 == 1 ? 40 : (int)random_uniform(&seed, 0, 40);
            for (int i = 0; i < count; i++)
                assert_near(next_reading(source, 100 + i)->time, i, 0);
            if (count == 40)
                assert_ends(source);
            assert_ok(vw_source_seek(source, 0));
        }
        vw_source_close(&source);
    }
}

static void ranges_are_python_slices(void **state)
{
    (void)state;
    static const struct {
        int64_t start, stop, step, first, count;
    } CASES[] = {
        {2, 5, 1, 2, 3},  {1, INT64_MAX, 3, 1, 3}, {-3, INT64_MAX, 1, 7, 3},
        {0, -8, 1, 0, 2}, {-99, 99, 9, 0, 2},      {4, 9, INT64_MAX, 4, 1},
    };
    const test_path folder = make_scene("ranges", 10);
    vw_source_options options = vw_source_defaults();
    vw_source *source;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        options.start = CASES[i].start;
        options.stop = CASES[i].stop;
        options.step = CASES[i].step;
        assert_ok(vw_source_open(folder.text, &options, &source));
        assert_int_equal(vw_source_get_info(source)->frames, CASES[i].count);
        for (int k = 0; k < CASES[i].count; k++) {
            const int64_t number = CASES[i].first + k * CASES[i].step;
            assert_int_equal(next_reading(source, 100 + (int)number)->number, number);
        }
        assert_ends(source);
        vw_source_close(&source);
    }
    options.start = 10;
    assert_fails(vw_source_open(folder.text, &options, &source), VW_ERROR_ARGUMENT,
                 "none of the 10");
    options.step = 0;
    assert_fails(vw_source_open(folder.text, &options, &source), VW_ERROR_ARGUMENT, "step");
}

static void tum_matches_colour_and_poses_by_time(void **state)
{
    (void)state;
    const test_path folder = make_tum(
        "tum", 3, "1.0 frame-0.depth.png\r\n1.1,.\\frame-1.depth.png\r\n2 frame-2.depth.png");
    write_text(scratch_path("tum/rgb.txt").text, "1.005 near one.png\n0.99 far.png\n2.01 b.jpg\n");
    write_flat_color(scratch_path("tum/near one.png").text, 16, 12, 50);
    write_flat_color(scratch_path("tum/b.jpg").text, 16, 12, 60);
    write_text(scratch_path("tum/groundtruth.txt").text, "0.95 0 0 0 0 0 0 1\n1.15 4 0 0 0 0 0 1");

    vw_source *source;
    assert_ok(vw_source_open(folder.text, NULL, &source));
    const vw_source_info *info = vw_source_get_info(source);
    assert_string_equal(info->layout, "TUM");
    assert_near(info->depth_scale, 5000, 0);
    assert_true(info->has_poses);
    assert_near(info->color_camera.fx, 20, 1e-12);
    assert_near(info->color_camera.cx, 7.5, 1e-12);

    const vw_frame *frame = next_reading(source, 100);
    assert_int_equal(*(const uint8_t *)frame->color->data, 50);
    assert_near(frame->pose->translation[0], 1, 1e-12);
    frame = next_reading(source, 101);
    assert_null(frame->color);
    assert_near(frame->pose->translation[0], 3, 1e-12);
    frame = next_reading(source, 102);
    assert_int_equal(*(const uint8_t *)frame->color->data, 60);
    assert_null(frame->pose);
    vw_source_close(&source);
}

static void tum_lists_out_of_order_are_sorted_unless_their_names_are(void **state)
{
    (void)state;
    static const char *const LISTS[] = {"2 frame-1.depth.png\n1 frame-0.depth.png\n",
                                        "2 frame-0.depth.png\n1 frame-1.depth.png\n"};
    for (int i = 0; i < 2; i++) {
        const char *log = capture_log();
        vw_source *source;
        assert_ok(vw_source_open(make_tum("shuffled", 2, LISTS[i]).text, NULL, &source));
        assert_contains(log, "out of order");
        next_reading(source, 100);
        next_reading(source, 101);
        vw_source_close(&source);
    }
}

static void assert_focal_length(const char *path, const vw_source_options *options, double fx)
{
    vw_source *source;
    assert_ok(vw_source_open(path, options, &source));
    assert_near(vw_source_get_info(source)->depth_camera.fx, fx, 0);
    vw_source_close(&source);
}

static test_path make_full_size_tum(const char *name)
{
    write_flat_depth(scratch_path("%s/a.png", name).text, 640, 480, 1);
    write_text(scratch_path("%s/depth.txt", name).text, "1 a.png");
    return scratch_path("%s", name);
}

static void tum_intrinsics_go_by_option_then_file_then_name(void **state)
{
    (void)state;
    const char *log = capture_log();
    const test_path folder = make_full_size_tum("rgbd_dataset_freiburg2_desk");
    assert_focal_length(folder.text, NULL, 520.9);
    assert_contains(log, "notice: using the published intrinsics of TUM freiburg2");
    assert_focal_length(make_full_size_tum("fr3_office/").text, NULL, 535.4);
    assert_focal_length(make_full_size_tum("fr1/xyz").text, NULL, 517.3);
    assert_int_equal(symlink(folder.text, scratch_path("link").text), 0);
    assert_focal_length(scratch_path("link").text, NULL, 520.9);
    assert_int_equal(chdir(folder.text), 0);
    assert_focal_length(".", NULL, 520.9);
    assert_int_equal(chdir("/"), 0);

    write_text(scratch_path("link/camera-intrinsics.txt").text, "600 600 320 240");
    assert_focal_length(folder.text, NULL, 600);
    vw_source_options options = vw_source_defaults();
    memcpy(options.depth_intrinsics, (const double[4]){700, 700, 640, 360}, sizeof(double[4]));
    assert_focal_length(folder.text, &options, 700);
    assert_contains(log, "far from the middle of a 640x480 image");

    vw_source *source;
    assert_fails(vw_source_open(make_full_size_tum("nameless/fr10").text, NULL, &source),
                 VW_ERROR_FORMAT, "--intrinsics");
}

static void seven_scenes_intrinsics_go_by_the_parent_folder_then_the_size(void **state)
{
    (void)state;
    const test_path folder = scratch_path("chess/seq-01");
    const test_path depth = scratch_path("chess/seq-01/frame-000000.depth.png");
    write_flat_depth(depth.text, 640, 480, 1);
    assert_focal_length(folder.text, NULL, 585);
    write_flat_depth(depth.text, 320, 240, 1);
    vw_source *source;
    assert_fails(vw_source_open(folder.text, NULL, &source), VW_ERROR_FORMAT, "--intrinsics");
    write_text(scratch_path("chess/camera-intrinsics.txt").text, "290 290 160 120");
    assert_focal_length(folder.text, NULL, 290);
}

static void bad_poses_stop_only_those_who_need_them(void **state)
{
    (void)state;
    const test_path folder = make_scene("poses", 4);
    write_text(scratch_path("poses/frame-0.pose.txt").text, IDENTITY_AT_X(7));
    write_text(scratch_path("poses/frame-1.pose.txt").text, IDENTITY_AT_X(inf));
    write_text(scratch_path("poses/frame-3.pose.txt").text, "1 0 0");
    vw_source_options options = vw_source_defaults();
    vw_source *source;
    for (int required = 0; required < 2; required++) {
        const char *log = capture_log();
        options.require_poses = required;
        assert_ok(vw_source_open(folder.text, &options, &source));
        assert_near(next_reading(source, 100)->pose->translation[0], 7, 0);
        assert_null(next_reading(source, 101)->pose);
        assert_null(next_reading(source, 102)->pose);
        const vw_frame *frame;
        assert_int_equal(vw_source_next(source, &frame), required ? VW_ERROR_FORMAT : VW_OK);
        assert_contains(required ? vw_last_error() : log, "frame-3.pose.txt: it holds 3 numbers");
        vw_source_close(&source);
    }

    const test_path tum = make_tum("truth", 1, "1 frame-0.depth.png");
    assert_fails(vw_source_open(tum.text, &options, &source), VW_ERROR_FORMAT,
                 "no reference poses");
    write_text(scratch_path("truth/groundtruth.txt").text, "1 2 3");
    assert_fails(vw_source_open(tum.text, &options, &source), VW_ERROR_FORMAT, "line 1");
    const char *log = capture_log();
    assert_ok(vw_source_open(tum.text, NULL, &source));
    assert_contains(log, "warning: going on without reference poses");
    assert_false(vw_source_get_info(source)->has_poses);
    vw_source_close(&source);
}

static void a_bad_frame_is_named_and_the_rest_still_come(void **state)
{
    (void)state;
    const test_path folder = make_tum("bad", 4,
                                      "0 frame-0.depth.png\n1 frame-1.depth.png\n2 gone.png\n"
                                      "3 frame-2.depth.png\n4 frame-3.depth.png\n");
    cut_file(scratch_path("bad/frame-1.depth.png").text, 0.7);
    write_flat_depth(scratch_path("bad/frame-2.depth.png").text, 6, 8, 1);
    vw_source *source;
    const vw_frame *frame;
    assert_ok(vw_source_open(folder.text, NULL, &source));
    next_reading(source, 100);
    assert_fails(vw_source_next(source, &frame), VW_ERROR_FORMAT, "frame-1.depth.png: the PNG");
    assert_fails(vw_source_next(source, &frame), VW_ERROR_FILE, "gone.png: No such file");
    assert_fails(vw_source_next(source, &frame), VW_ERROR_FORMAT, "frame-2.depth.png is 6x8");
    next_reading(source, 103);
    vw_source_close(&source);
}

static void colour_is_not_opened_when_it_is_off(void **state)
{
    (void)state;
    const test_path folder = make_scene("grey", 1);
    write_text(scratch_path("grey/frame-0.color.jpg").text, "not an image");
    vw_source *source;
    assert_fails(vw_source_open(folder.text, NULL, &source), VW_ERROR_FORMAT, "frame-0.color.jpg");
    vw_source_options options = vw_source_defaults();
    options.color = false;
    assert_ok(vw_source_open(folder.text, &options, &source));
    assert_int_equal(vw_source_get_info(source)->color_camera.width, 0);
    assert_null(next_reading(source, 100)->color);
    vw_source_close(&source);
}

static void what_is_no_recording_is_refused(void **state)
{
    (void)state;
    const test_path list = scratch_path("none/depth.txt");
    const test_path folder = scratch_path("none");
    vw_source *source;
    assert_fails(vw_source_open(folder.text, NULL, &source), VW_ERROR_FILE, "No such file");
    write_text(list.text, "# empty\n");
    assert_fails(vw_source_open(list.text, NULL, &source), VW_ERROR_FILE, "give the folder");
    assert_fails(vw_source_open(folder.text, NULL, &source), VW_ERROR_FORMAT, "lists no frames");
    write_text(list.text, "1 a.png\n2\n");
    assert_fails(vw_source_open(folder.text, NULL, &source), VW_ERROR_FORMAT,
                 "line 2: the file name is missing");
    remove(list.text);
    assert_fails(vw_source_open(folder.text, NULL, &source), VW_ERROR_FORMAT, "no depth.txt (TUM)");
    assert_null(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_come_in_natural_order_through_any_rewind),
        cmocka_unit_test(ranges_are_python_slices),
        cmocka_unit_test(tum_matches_colour_and_poses_by_time),
        cmocka_unit_test(tum_lists_out_of_order_are_sorted_unless_their_names_are),
        cmocka_unit_test(tum_intrinsics_go_by_option_then_file_then_name),
        cmocka_unit_test(seven_scenes_intrinsics_go_by_the_parent_folder_then_the_size),
        cmocka_unit_test(bad_poses_stop_only_those_who_need_them),
        cmocka_unit_test(a_bad_frame_is_named_and_the_rest_still_come),
        cmocka_unit_test(colour_is_not_opened_when_it_is_off),
        cmocka_unit_test(what_is_no_recording_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
