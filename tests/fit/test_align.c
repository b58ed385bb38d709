/* Alignment and classification of series whose bumps lie at random times. */
#include "fit/scenes.h"

static int64_t peak_of(const vw_series *series, int channels)
{
    int64_t peak = 0;
    for (int64_t i = 0; i < series->length; i++)
        peak = series->values[i * channels] > series->values[peak * channels] ? i : peak;
    return peak;
}

static vw_alignment *align(vw_context *context, const vw_series_set *set,
                           const vw_fit_options *options)
{
    vw_alignment *result;
    assert_ok(vw_align_jointly(context, set, options, &result));
    return result;
}

/* The paths rise, and take each series' peak to its average's. */
static void check_paths(const vw_series_set *set, const vw_alignment *result)
{
    for (int64_t i = 0; i < set->count; i++) {
        const vw_series *path = &result->paths->series[i];
        const double peak = (double)peak_of(&result->averages->series[i % 2], set->channels);
        assert_int_equal(path->length, set->series[i].length);
        assert_string_equal(result->aligned->series[i].label, set->series[i].label);
        for (int64_t sample = 1; sample < path->length; sample++)
            assert_below(path->values[sample - 1], path->values[sample]);
        assert_near(path->values[peak_of(&set->series[i], set->channels)], peak, 2);
        assert_near(peak_of(&result->aligned->series[i], set->channels), peak, 2);
    }
}

static void series_of_any_length_give_sharp_averages_and_right_labels(void **state)
{
    for (int channels = 1; channels <= 2; channels++) {
        vw_series_set *train = make_bumps(1, 16, 60, 100, channels);
        vw_series_set *test = make_bumps(2, 12, 50, 130, channels);
        train->series[3].values[5 * channels] = train->series[3].values[0] = NAN;
        vw_alignment *trained = align(*state, train, NULL);
        train->series[3].values[0] = 0;
        assert_int_equal(trained->averages->count, 2);
        assert_below(trained->distance_after, trained->distance_before / 4);
        for (int i = 0; i < 2; i++) {
            const vw_series *average = &trained->averages->series[i];
            assert_int_equal(average->length, 100);
            assert_near(average->values[peak_of(average, channels) * channels], 1, 0.06);
            assert_near(peak_of(average, channels), 50, 6);
        }
        check_paths(train, trained);
        vw_alignment *tested;
        assert_ok(vw_align_to_nearest(*state, test, trained, NULL, &tested));
        check_paths(test, tested);
        vw_alignment_destroy(&tested);
        vw_alignment_destroy(&trained);
        vw_series_destroy(&train);
        vw_series_destroy(&test);
    }
}

/* The classes differ in a small bump alone, and each series has a large offset of its own. */
static void what_is_usual_in_a_class_does_not_mislead(void **state)
{
    uint64_t seed = 9;
    vw_series_set *sets[2];
    for (int which = 0; which < 2; which++) {
        sets[which] = make_bumps(3 + which, 30, 80, 80, 1);
        for (int i = 0; i < 30; i++) {
            const double offset = random_uniform(&seed, -0.3, 0.3) + (i % 2 == which ? 0.1 : 0);
            for (int sample = 0; sample < 80; sample++)
                sets[which]->series[i].values[sample] += offset;
        }
    }
    vw_alignment *trained = align(*state, sets[0], NULL);
    vw_alignment *tested;
    assert_ok(vw_align_to_nearest(*state, sets[1], trained, NULL, &tested));
    for (int i = 0; i < 30; i++)
        assert_string_equal(tested->aligned->series[i].label, sets[1]->series[i].label);

    /* Nor does a series' result depend on the others of its set. */
    vw_alignment *alone;
    const vw_series_set one = {1, 1, &sets[1]->series[7]};
    assert_ok(vw_align_to_nearest(*state, &one, trained, NULL, &alone));
    assert_memory_equal(alone->paths->series[0].values, tested->paths->series[7].values,
                        sizeof(double[80]));
    vw_alignment_destroy(&alone);
    vw_alignment_destroy(&tested);
    vw_alignment_destroy(&trained);
    vw_series_destroy(&sets[0]);
    vw_series_destroy(&sets[1]);
}

static void one_example_of_each_class_will_do(void **state)
{
    vw_series_set *train = make_bumps(5, 2, 80, 80, 1);
    vw_series_set *test = make_bumps(6, 8, 80, 80, 1);
    vw_alignment *trained = align(*state, train, NULL);
    vw_alignment *tested;
    assert_below(trained->distance_after, 1e-9);
    assert_ok(vw_align_to_nearest(*state, test, trained, NULL, &tested));
    check_paths(test, tested);
    vw_alignment_destroy(&tested);
    vw_alignment_destroy(&trained);
    vw_series_destroy(&train);
    vw_series_destroy(&test);
}

static void two_peaks_that_do_not_overlap_meet_halfway(void **state)
{
    double values[2][128];
    for (int i = 0; i < 128; i++) {
        values[0][i] = exp(-pow((i - 51) / 3.0, 2));
        values[1][i] = exp(-pow((i - 75) / 3.0, 2));
    }
    vw_series series[] = {{128, values[0], NULL}, {128, values[1], NULL}};
    vw_alignment *result = align(*state, &(vw_series_set){2, 1, series}, NULL);
    assert_near(peak_of(&result->aligned->series[0], 1), 63, 1);
    assert_near(peak_of(&result->aligned->series[1], 1), 63, 1);
    vw_alignment_destroy(&result);
}

static void options_hold_the_ends_standardise_and_sample(void **state)
{
    vw_series_set *set = make_bumps(7, 8, 50, 64, 1);
    for (int64_t i = 0; i < set->series[2].length; i++)
        set->series[2].values[i] = 500 + 40 * set->series[2].values[i];
    vw_fit_options options = vw_fit_defaults();
    options.zero_boundary = options.standardize = true;
    options.boxes = 4;
    for (options.method = 0; options.method <= VW_FIT_METROPOLIS; options.method++) {
        vw_alignment *result = align(*state, set, &options);
        assert_below(result->distance_after, result->distance_before / 2);
        for (int i = 0; i < 8; i++) {
            const vw_series *path = &result->paths->series[i];
            assert_near(path->values[0], 0, 1e-9);
            assert_near(path->values[path->length - 1], 63, 1e-9);
            assert_near(result->unaligned->series[i].values[0], -0.4, 0.2);
        }
        vw_alignment_destroy(&result);
    }
    vw_series_destroy(&set);
}

static void bad_series_are_named(void **state)
{
    double values[] = {1, 2, 3}, missing[] = {NAN, NAN}, infinite[] = {1, INFINITY};
    vw_series series[] = {{3, values, NULL}, {2, missing, NULL}};
    vw_series_set set = {2, 1, series};
    vw_alignment *result, *other;
    assert_fails(vw_align_jointly(*state, &set, NULL, &result), VW_ERROR_ARGUMENT,
                 "series 2 of the set has no value");
    series[1].values = infinite;
    assert_fails(vw_align_jointly(*state, &set, NULL, &result), VW_ERROR_ARGUMENT, "at sample 2");
    series[1].length = 1; /* which is only a constant */
    result = align(*state, &set, NULL);
    assert_null(result->averages->series[0].label);
    const vw_series_set wide = {1, 3, &(vw_series){1, values, NULL}};
    assert_fails(vw_align_to_nearest(*state, &wide, result, NULL, &other), VW_ERROR_ARGUMENT,
                 "length");
    const vw_alignment made_up = {.averages = result->averages};
    assert_fails(vw_align_to_nearest(*state, &set, &made_up, NULL, &other), VW_ERROR_ARGUMENT,
                 "must come from");
    vw_fit_options options = vw_fit_defaults();
    options.standardize = true;
    assert_fails(vw_align_to_nearest(*state, &set, result, &options, &other), VW_ERROR_ARGUMENT,
                 "standardize");
    vw_alignment_destroy(&result);
    int calls = 3;
    options.progress = cancel_after;
    options.user = &calls;
    assert_fails(vw_align_jointly(*state, &set, &options, &result), VW_ERROR_CANCELLED,
                 "cancelled");
    assert_null(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(series_of_any_length_give_sharp_averages_and_right_labels),
        cmocka_unit_test(what_is_usual_in_a_class_does_not_mislead),
        cmocka_unit_test(one_example_of_each_class_will_do),
        cmocka_unit_test(two_peaks_that_do_not_overlap_meet_halfway),
        cmocka_unit_test(options_hold_the_ends_standardise_and_sample),
        cmocka_unit_test(bad_series_are_named),
    };
    return run_on_devices(tests);
}
