/* The default settings on real histology and on three sets of the UCR archive. */
#include "cli/command.h"

#include <stdio.h>

static test_path section(const char *stain, const char *suffix)
{
    char name[96];
    snprintf(name, sizeof name, "warp/registration/Izd2-29-041-w35_%s.%s", stain, suffix);
    return data_path(name);
}

/* The affine map that is fitted to the landmarks themselves leaves 5.9 pixels. */
static void the_sections_meet_better_than_by_an_affine_map(void **state)
{
    (void)state;
    const char *const stains[] = {"HE", "proSPC"};
    const test_path out = scratch_path("sections");
    for (int i = 0; i < 2; i++) {
        run_voxweld(0, ARGUMENTS("register", section(stains[i], "jpg").text,
                                 section(stains[!i], "jpg").text, "-o", out.text, "--fixed-points",
                                 section(stains[i], "csv").text, "--moving-points",
                                 section(stains[!i], "csv").text));
        print_message("%s fixed: %.2f px\n", stains[i], reported(out.text, "landmark_error"));
        assert_below(reported(out.text, "landmark_error"), 5.9);
    }
}

static void nearest_centroids_label_the_test_sets(void **state)
{
    (void)state;
    const char *const names[] = {"ECGFiveDays", "GunPoint", "Trace"};
    const test_path out = scratch_path("series");
    double mean = 0;
    for (int i = 0; i < 3; i++) {
        char train[64], test[64];
        snprintf(train, sizeof train, "warp/ucr/%s_TRAIN.tsv", names[i]);
        snprintf(test, sizeof test, "warp/ucr/%s_TEST.tsv", names[i]);
        run_voxweld(0, ARGUMENTS("align", data_path(train).text, "--test", data_path(test).text,
                                 "-o", out.text));
        print_message("%s: %.3f\n", names[i], reported(out.text, "accuracy"));
        mean += reported(out.text, "accuracy") / 3;
    }
    assert_below(0.85, mean);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sections_meet_better_than_by_an_affine_map),
        cmocka_unit_test(nearest_centroids_label_the_test_sets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
