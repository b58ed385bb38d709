/* `voxweld fuse` once round the hallway, with a sensor that drifts and a lens that gets covered. */
#include "cli/command.h"

enum {
    LOOP = 280,
    FRAMES = 330,
    COVERED = 100, /* the first of three frames without depth; the last two have none either */
};

static test_path input, output;

#define FUSE(...)                                                                                  \
    run_voxweld(0, ARGUMENTS("fuse", input.text, "-o", output.text, "--voxel=0.04", __VA_ARGS__))

static int simulate_hall(void **state)
{
    (void)state;
    input = scratch_path("hall");
    output = scratch_path("out");
    run_voxweld(0, ARGUMENTS("simulate", input.text, "--scene=hall", "--size=160x120",
                             "--loop-frames=280", "--frames=330", "--depth-bias=0.01"));
    const int blank[] = {COVERED, COVERED + 1, COVERED + 2, FRAMES - 2, FRAMES - 1};
    for (size_t i = 0; i < sizeof blank / sizeof *blank; i++)
        write_flat_depth(scratch_path("hall/depth/%06d.png", blank[i]).text, 160, 120, 0);
    return 0;
}

static void the_report_lists_lost_spans_and_loops_by_the_recordings_numbers(void **state)
{
    (void)state;
    const char *folder = output.text;
    const outcome *result = FUSE("--frames=10:");
    assert_contains(result->err, "second pass");
    assert_int_equal(reported(folder, "lost_spans"), 2);
    assert_int_equal(reported_in_list(folder, "lost_spans", 0, "first"), COVERED);
    assert_int_equal(reported_in_list(folder, "lost_spans", 0, "last"), COVERED + 2);
    assert_true(reported_in_list(folder, "lost_spans", 0, "resumed"));
    assert_int_equal(reported_in_list(folder, "lost_spans", 1, "frames"), 2);
    assert_false(reported_in_list(folder, "lost_spans", 1, "resumed"));

    const double earlier = reported_in_list(folder, "loops", 0, "earlier_frame");
    assert_true(earlier >= 10);
    assert_near(reported_in_list(folder, "loops", 0, "frame") - earlier, LOOP, 25);
    assert_true(reported_in_list(folder, "loops", 0, "drift_m") > 0.1);
    assert_true(reported(folder, "second_pass_seconds") > 0);
    assert_true(reported(folder, "color_registered"));

    const double closed = reported(folder, "ate_m");
    FUSE("--frames=10:", "--no-loops");
    assert_below(closed, reported(folder, "ate_m") / 2.5);
    assert_true(reported(folder, "loops") == 0 && reported(folder, "second_pass_seconds") == 0);
}

static void flags_bound_the_keyframes_or_do_without(void **state)
{
    (void)state;
    FUSE("--frames=:90", "--keyframe-memory=1");
    assert_near(reported(output.text, "keyframe_mb"), 0.95, 0.05);
    FUSE("--frames=:20", "--fast");
    assert_int_equal(reported(output.text, "keyframes"), 0);
    assert_true(isnan(reported(output.text, "color_registered")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_lists_lost_spans_and_loops_by_the_recordings_numbers),
        cmocka_unit_test(flags_bound_the_keyframes_or_do_without),
    };
    return cmocka_run_group_tests(tests, simulate_hall, NULL);
}
