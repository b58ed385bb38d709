/* `voxweld fuse` on short simulated recordings. */
#include "cli/command.h"

#include <voxweld/voxweld.h>

#include <stdio.h>
#include <unistd.h>

enum {
    FRAMES = 8,
    WIDTH = 160,
    HEIGHT = 120,
};

/* Runs on the recording `name`, with "<name>-out" as the output. Later flags override earlier. */
#define FUSE_ARGUMENTS(name, ...)                                                                  \
    ARGUMENTS("fuse", input(name), "-o", output(name), "--device=cpu", "--voxel=0.02", __VA_ARGS__)
#define FUSE(status, name, ...) run_voxweld(status, FUSE_ARGUMENTS(name, __VA_ARGS__))

static const char *input(const char *name)
{
    static test_path path;
    path = scratch_path("%s", name);
    return path.text;
}

static const char *output(const char *name)
{
    static test_path path;
    path = scratch_path("%s-out", name);
    return path.text;
}

static void simulate(const char *name)
{
    vw_simulation_options options = vw_simulation_defaults();
    options.width = WIDTH;
    options.height = HEIGHT;
    options.frames = FRAMES;
    vw_simulation *simulation;
    assert_ok(vw_simulation_create(&options, &simulation));
    assert_ok(vw_simulation_write(simulation, input(name), NULL, NULL));
    vw_simulation_destroy(&simulation);
}

/* Where a frame's depth image is, when it was taken, and from where. */
typedef struct frame_facts {
    test_path depth;
    double time;
    vw_pose pose;
} frame_facts;

static frame_facts look_up(const char *name, int number)
{
    vw_source_options options = vw_source_defaults();
    options.start = number;
    vw_source *source;
    const vw_frame *frame;
    assert_ok(vw_source_open(input(name), &options, &source));
    assert_ok(vw_source_next(source, &frame));
    frame_facts facts = {.time = frame->time, .pose = *frame->pose};
    snprintf(facts.depth.text, sizeof facts.depth.text, "%s", frame->name);
    vw_source_close(&source);
    return facts;
}

/* The run's trajectory has `count` lines. Returns the one at `index`. */
static vw_timed_pose written_pose(const char *name, size_t count, size_t index)
{
    vw_trajectory *path;
    assert_ok(vw_trajectory_read(scratch_path("%s-out/trajectory.txt", name).text, &path));
    assert_int_equal(path->count, count);
    const vw_timed_pose pose = path->poses[index];
    vw_trajectory_destroy(&path);
    return pose;
}

static bool output_mentions(const char *name, const char *file, const char *text)
{
    char *bytes = read_file(scratch_path("%s-out/%s", name, file).text, NULL);
    const bool found = strstr(bytes, text) != NULL;
    free(bytes);
    return found;
}

static void assert_same_results(const char *name, const char *other)
{
    static const char *const FILES[] = {"mesh.ply", "trajectory.txt", "preview.png"};
    for (int i = 0; i < 3; i++) {
        size_t size, other_size;
        char *bytes = read_file(scratch_path("%s-out/%s", name, FILES[i]).text, &size);
        char *others = read_file(scratch_path("%s-out/%s", other, FILES[i]).text, &other_size);
        assert_true(size == other_size && memcmp(bytes, others, size) == 0);
        free(others);
        free(bytes);
    }
}

static int simulate_room(void **state)
{
    (void)state;
    simulate("room");
    return 0;
}

static void a_run_writes_four_files_and_a_summary(void **state)
{
    (void)state;
    const outcome *result = FUSE(0, "room", "--threads", "1");
    assert_string_equal(result->out, "");
    assert_contains(result->err, "8 fused, 0 lost");
    assert_contains(result->err, "ATE ");
    assert_null(strchr(result->err, '\r'));
    assert_int_equal(count_entries(output("room")), 4);

    assert_int_equal(reported(output("room"), "frames"), FRAMES);
    assert_int_equal(reported(output("room"), "frames_lost"), 0);
    assert_below(0, reported(output("room"), "compute_seconds"));
    assert_below(reported(output("room"), "ate_m"), 0.005);
    assert_true(output_mentions("room", "report.json", "\"device\": \"cpu\""));
    assert_true(output_mentions("room", "mesh.ply", "property uchar red"));
    assert_near(written_pose("room", FRAMES, 7).time, look_up("room", 7).time, 0);
}

static void neither_threads_nor_reference_poses_change_a_byte(void **state)
{
    (void)state;
    simulate("blind");
    write_text(scratch_path("blind/groundtruth.txt").text, "1 2 3");
    assert_contains(FUSE(0, "blind", "--threads=3")->err, "warning: going on without reference");
    assert_true(isnan(reported(output("blind"), "ate_m")));
    assert_string_equal(FUSE(0, "room", "--threads=1", "--quiet")->err, "");
    assert_same_results("room", "blind");
    assert_contains(FUSE(1, "blind", "--poses", "given")->err, "groundtruth.txt, line 1");
}

static void flags_pick_frames_colour_and_the_first_pose(void **state)
{
    (void)state;
    FUSE(0, "room", "--frames", "-6::2", "--no-color", "--first-pose", "-1,2,3,0,0,0,1");
    const vw_timed_pose first = written_pose("room", 3, 0);
    assert_near(first.time, look_up("room", 2).time, 0);
    assert_near(first.pose.translation[0], -1, 0);
    assert_false(output_mentions("room", "mesh.ply", "red"));

    FUSE(0, "room", "--frames=3:4", "--first-pose=given");
    const vw_pose start = written_pose("room", 1, 0).pose;
    const vw_pose truth = look_up("room", 3).pose;
    assert_below(pose_distance(&start, &truth) + pose_angle(&start, &truth), 1e-8);
    assert_contains(FUSE(2, "room", "--frames=8:")->err, "--frames");
}

static void known_poses_are_used_and_frames_without_one_counted(void **state)
{
    (void)state;
    FUSE(0, "room", "--poses", "given");
    assert_below(reported(output("room"), "ate_m"), 1e-9);

    const frame_facts known = look_up("room", 5);
    const test_path file = scratch_path("poses.txt");
    assert_ok(vw_trajectory_write(file.text,
                                  &(vw_trajectory){1, &(vw_timed_pose){known.time, known.pose}}));
    assert_contains(FUSE(0, "room", "--poses", file.text)->err, "skipped 7 of 8 frames");
    assert_int_equal(reported(output("room"), "frames_without_pose"), 7);
    assert_near(written_pose("room", 1, 0).time, known.time, 0);
    assert_contains(FUSE(1, "room", "--poses", file.text, "--frames=:2")->err,
                    "poses.txt has no usable pose");
}

static void a_lost_frame_is_counted_and_gets_no_line(void **state)
{
    (void)state;
    simulate("covered");
    write_flat_depth(look_up("covered", 3).depth.text, WIDTH, HEIGHT, UINT16_MAX);
    const outcome *result = FUSE(0, "covered", "--verbose");
    assert_contains(result->err, ".png is lost: too few pixels");
    assert_contains(result->err, "warning: lost 1 of 8 frames");
    assert_int_equal(reported(output("covered"), "frames_lost"), 1);
    assert_near(written_pose("covered", FRAMES - 1, 3).time, look_up("covered", 4).time, 0);
}

static void a_damaged_frame_keeps_what_came_before(void **state)
{
    (void)state;
    simulate("damaged");
    const test_path damaged = look_up("damaged", 5).depth;
    cut_file(damaged.text, 0.5);
    const outcome *result = FUSE(1, "damaged", "--quiet");
    assert_contains(result->err, damaged.text);
    assert_contains(result->err, "stopping after 5 of 8 frames");
    assert_int_equal(count_occurrences(result->err, "\n"), 1);
    assert_int_equal(reported(output("damaged"), "complete"), false);
    FUSE(0, "room", "--frames=:5");
    assert_same_results("room", "damaged");
}

static void the_memory_limit_keeps_what_fitted(void **state)
{
    (void)state;
    /* The same frames 10 m apart need eight times the room. */
    vw_timed_pose poses[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        poses[i] = (vw_timed_pose){look_up("room", i).time, vw_pose_identity()};
        poses[i].pose.translation[0] = 10 * i;
    }
    const test_path file = scratch_path("apart.txt");
    assert_ok(vw_trajectory_write(file.text, &(vw_trajectory){FRAMES, poses}));

    /* Doubles the limit until a frame fits, when all eight cannot. */
    bool fitted = false;
    for (int megabytes = 1; !fitted; megabytes *= 2) {
        char limit[32];
        snprintf(limit, sizeof limit, "--max-memory=%d", megabytes);
        const outcome *result = FUSE(1, "room", "--poses", file.text, limit, "--min-weight=1");
        assert_contains(result->err, "raise --max-memory");
        assert_int_equal(count_occurrences(result->err, "error:"), 1);
        fitted = strstr(result->err, "writing what they gave") != NULL;
    }
    assert_in_range(reported(output("room"), "frames"), 1, FRAMES - 1);
    assert_below(0, reported(output("room"), "triangles"));
}

static void an_empty_result_is_an_error_that_names_the_remedy(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"--depth-scale=1", "check --depth-scale"},
        {"--max-depth=0.2", "--max-depth"},
        {"--bounds=50,50,50,51,51,51", "--bounds"},
        {"--min-weight=20", "lower --min-weight"},
    };
    simulate("empty");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const outcome *result = FUSE(1, "empty", "--frames=:3", CASES[i][0]);
        assert_contains(result->err, "the median depth is");
        assert_contains(result->err, CASES[i][1]);
        assert_int_equal(count_entries(output("empty")), 0);
    }
    write_flat_depth(look_up("empty", 0).depth.text, WIDTH, HEIGHT, 2000);
    assert_contains(FUSE(1, "empty", "--frames=:1", "--depth-scale=250")->err,
                    "the median depth is 8 m");
}

static void setup_faults_are_found_before_any_frame(void **state)
{
    (void)state;
    const test_path under_a_file = scratch_path("room/depth.txt/out");
    const outcome *result = FUSE(1, "room", "-o", under_a_file.text, "--quiet");
    assert_contains(result->err, "cannot make the folder");
    assert_int_equal(count_occurrences(result->err, "\n"), 1);
    assert_contains(FUSE(2, "room", "--intrinsics=0.8,1.1,0.5,0.5")->err, "--intrinsics");
}

static void a_folder_name_need_not_be_utf8(void **state)
{
    (void)state;
    static const char NAME[] = "caf\xe9 \"%s\"";
    if (symlink("room", input(NAME)) != 0)
        skip(); /* the file system refuses the name */
    FUSE(0, NAME, "--frames=:1");
    assert_int_equal(reported(output(NAME), "frames"), 1);
    assert_true(output_mentions(NAME, "report.json", "caf? \\\"%s\\\""));
}

static void a_terminal_gets_a_progress_bar(void **state)
{
    (void)state;
    const outcome *result = run_voxweld_on_terminal(0, FUSE_ARGUMENTS("room", "--frames=:3"));
    assert_contains(result->err, "\rfusing [========================] 3/3 ");
    assert_contains(result->err, " frames/s  0:00 left");
    assert_contains(result->err, " \rframes  3 fused");
    result = run_voxweld_on_terminal(0, FUSE_ARGUMENTS("room", "--frames=:1", "-q"));
    assert_string_equal(result->err, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_writes_four_files_and_a_summary),
        cmocka_unit_test(neither_threads_nor_reference_poses_change_a_byte),
        cmocka_unit_test(flags_pick_frames_colour_and_the_first_pose),
        cmocka_unit_test(known_poses_are_used_and_frames_without_one_counted),
        cmocka_unit_test(a_lost_frame_is_counted_and_gets_no_line),
        cmocka_unit_test(a_damaged_frame_keeps_what_came_before),
        cmocka_unit_test(the_memory_limit_keeps_what_fitted),
        cmocka_unit_test(an_empty_result_is_an_error_that_names_the_remedy),
        cmocka_unit_test(setup_faults_are_found_before_any_frame),
        cmocka_unit_test(a_folder_name_need_not_be_utf8),
        cmocka_unit_test(a_terminal_gets_a_progress_bar),
    };
    return cmocka_run_group_tests(tests, simulate_room, NULL);
}
