/* Accuracy on two public recordings, with default settings. */
#include "cli/command.h"

#define TUM "rgbd/rgbd_dataset_freiburg1_xyz"
#define KITCHEN "rgbd/7scenes_redkitchen"

/* Of a run that loses none of its `frames`. */
static double ate_of(const char *name, const char *flag, int frames)
{
    const test_path input = data_path(name);
    const test_path output = scratch_path("%s", name);
    run_voxweld(0, ARGUMENTS("fuse", input.text, "-o", output.text, flag));
    print_message("%s %s: ATE %.2f cm\n", name, flag, 100 * reported(output.text, "ate_m"));
    assert_int_equal(reported(output.text, "ate_frames"), frames);
    assert_int_equal(reported(output.text, "frames_lost"), 0);
    return reported(output.text, "ate_m");
}

/* The limits of the plain tracker are Open3D's results. */
static void tum_freiburg1_xyz(void **state)
{
    (void)state;
    assert_below(ate_of(TUM, "--fast", 798), 0.0166);
    assert_below(ate_of(TUM, "--frames=:", 798), 0.012);
    assert_below(ate_of(TUM, "--frames=::5", 160), 0.02);
    assert_below(ate_of(TUM, "--frames=::15", 54), 0.02);
}

static void seven_scenes_redkitchen(void **state)
{
    (void)state;
    const double depth_alone = ate_of(KITCHEN, "--no-color", 300);
    assert_below(depth_alone, 0.0239);
    assert_true(ate_of(KITCHEN, "--frames=:", 300) <= depth_alone);
    assert_below(ate_of(KITCHEN, "--frames=::5", 60), 0.04);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tum_freiburg1_xyz),
        cmocka_unit_test(seven_scenes_redkitchen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
