#include "io/fixtures.h"

#include "core/series.h"

#include <stdio.h>

/* The set as "label:value value;" for each series, or the message of a refusal. */
static const char *outcome(const char *path, const vw_series_options *options)
{
    static char text[2048];
    vw_series_set *set;
    if (vw_series_read(path, options, &set) != VW_OK)
        return vw_last_error();
    size_t used = 0;
    for (const vw_series *series = set->series; series < set->series + set->count; series++) {
        const int64_t count = series->length * set->channels;
        if (series->label)
            used += snprintf(text + used, sizeof text - used, "%s:", series->label);
        for (int64_t i = 0; i < count; i++)
            used += snprintf(text + used, sizeof text - used, "%g%c", series->values[i],
                             i + 1 < count ? ' ' : ';');
    }
    vw_series_destroy(&set);
    return text;
}

static void assert_reads(const char *text, const vw_series_options *options, const char *expected)
{
    assert_string_equal(outcome(file_with(text), options), expected);
}

static void untidy_tables_read_as_clean_ones(void **state)
{
    (void)state;
    static const char *const SPELLINGS[] = {
        "1\t0.5\t0.25\t4\n-2\t1.5\t2.5\n",
        "1\t0.5\t0.25\t4\tNaN\r\n-2\t1.5\t2.5\tNaN\tNaN\r\n",
        "   1.0000000e+00   5.0e-01   2.5e-01   4.0e+00\n  -2.0000000e+00   1.5e+00   2.5e+00\n",
        "1,0.5,0.25,4\n,,,\n-2,1.5,2.5,\n",
        "1;0,5;0,25;4\n-2;1,5;2,5;\n",
        "Trial 3\nt0,t1,Class,t2\n0.5,0.25,1,4\n1.5,2.5,-2,NA\n",
        "0,1,2,y\n0.5,0.25,4,1\n1.5,2.5,,-2\n",
        ",label,0,1,2\n0,1,0.5,0.25,4\n1,-2,1.5,2.5,\n",
        ",0,1,2,3\n7,1.0,0.5,0.25,4.0\n3,-2.0,1.5,2.5,\n",
        "0,1,2,3\n1.0,0.5,0.25,4.0\n-2.0,1.5,2.5,\n",
        "target,0.0,0.1,0.2\n1,0.5,0.25,4\n-2,1.5,2.5\n",
        "id,label,a,b,c,note\ns1,1,0.5,0.25,4,fine\ns2,-2,1.5,2.5,,cut short\n",
        "# label a b c\n1 0.5 0.25 4\n-2 1.5 2.5 ?\n",
    };
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        assert_reads(SPELLINGS[i], NULL, "1:0.5 0.25 4;-2:1.5 2.5;");
}

static void labels_are_found_or_left_alone(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"class 1\t1\t\t3\n\"a \"\"b\"\"\"\t\t5\n", "class 1:1 nan 3;a \"b\":nan 5;"},
        {"y,1,2,3\nn,4,5,6\n", "y:1 2 3;n:4 5 6;"},
        {"target,1,2\nother,3,4\ntarget,5,6\n", "target:1 2;other:3 4;target:5 6;"},
        {"1.5,2,cat\n3,4,5,dog\n", "cat:1.5 2;dog:3 4 5;"},
        {"s1,cat,1,2\ns2,cat,3,4\n", "cat:1 2;cat:3 4;"},
        {"0.5,0.6,0\n0.2,0.3,1\n0.4,0.5,1\n0.7,0.7,0\n",
         "0:0.5 0.6;1:0.2 0.3;1:0.4 0.5;0:0.7 0.7;"},
        {"1,50,51,53\n2,70,69,67\n", "1:50 51 53;2:70 69 67;"},
        {"3,0.1,0.2\n3,0.2,0.1\n", "3:0.1 0.2;3:0.2 0.1;"},
        {"0.5,1,2\n1,2,3\n", "0.5 1 2;1 2 3;"},
        {"0,0.1,0.2\n0,0.2,0.3\n", "0 0.1 0.2;0 0.2 0.3;"},
        {"1,1.1,1.2,3,5\n2,2.1,2.2,4,6\n", "1 1.1 1.2 3 5;2 2.1 2.2 4 6;"},
        {"0,1,2,3\n4,5,6,7\n8,9,10,11\n", "0 1 2 3;4 5 6 7;8 9 10 11;"},
        {",1.5,2\n3,4,5\n", "nan 1.5 2;3 4 5;"},
        {"label,a,b\n,1,2.5\n?,2,3.5\n", "1 2.5;2 3.5;"},
        {"value\n1\n2\n3\n", "1 2 3;"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const char *log = capture_log();
        assert_reads(CASES[i][0], NULL, CASES[i][1]);
        assert_contains(log, "label");
    }
}

static void a_long_count_in_the_first_column_is_an_index(void **state)
{
    (void)state;
    char text[512];
    size_t used = 0;
    for (int row = 0; row < 30; row++)
        used += snprintf(text + used, sizeof text - used, "%d,%d,0.5,0.6\n", row, 1 + row % 2);
    const char *read = outcome(file_with(text), NULL);
    assert_ptr_equal(strstr(read, "1:0.5 0.6;2:0.5 0.6;1:"), read);
}

static void options_settle_what_is_ambiguous(void **state)
{
    (void)state;
    static const char BITS[] = "0,1,0\n1,0,1\n0,0,1\n1,1,0\n";
    vw_series_options options = vw_series_defaults();
    assert_contains(outcome(file_with(BITS), &options), "may be its label or its first value");
    options.label_column = VW_LABELS_FIRST;
    assert_reads(BITS, &options, "0:1 0;1:0 1;0:0 1;1:1 0;");
    options.label_column = VW_LABELS_LAST;
    assert_reads(BITS, &options, "0:0 1;1:1 0;1:0 0;0:1 1;");
    options.label_column = VW_LABELS_NONE;
    assert_reads(BITS, &options, "0 1 0;1 0 1;0 0 1;1 1 0;");
    assert_reads("label,a,b\n1,2,3\n", &options, "2 3;");

    vw_series trained[] = {{2, (double[]){0, 0}, "0"}, {2, (double[]){0, 0}, "1"}};
    options = vw_series_defaults();
    options.like = &(vw_series_set){2, 1, trained};
    assert_reads(BITS, &options, "0:1 0;1:0 1;0:0 1;1:1 0;");
    assert_reads("5,6,1\n", &options, "1:5 6;");
    assert_reads("?,5,6\nNaN,7,8,9\n1,2,3\n", &options, "5 6;7 8 9;1:2 3;");
    assert_reads("1,50.5\n1,70.5\n", &options, "1 50.5;1 70.5;");
}

static void columns_may_be_the_series(void **state)
{
    (void)state;
    vw_series_options options = vw_series_defaults();
    options.in_columns = true;
    assert_reads("time,a,b\n0,0.5,1.5\n0.1,,2.5\n0.2,4,\n", &options, "0.5 nan 4;1.5 2.5;");
    assert_reads("day,up,up\nMon,1,2\nTue,3,4\n", &options, "up:1 3;up:2 4;");
    assert_reads("1,2\n0.5,8.5\n0.6,8.6\n", &options, "1:0.5 0.6;2:8.5 8.6;");
    options.label_column = VW_LABELS_FIRST;
    assert_reads("a,b\n1,2\n3,4\n", &options, "a:1 3;b:2 4;");
    assert_reads("1,2\n3,4\n", &options, "1:3;2:4;");
}

static void labels_may_have_a_file_of_their_own(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"big cat\n2.0\n", "big cat:1 2;2:3 4;"},
        {"label\na\nb\n", "a:1 2;b:3 4;"},
        {",0\n0,5\n1,6\n", "5:1 2;6:3 4;"},
        {"a,b\n", "a:1 2;b:3 4;"},
        {"1\n2\n3\n", "holds 3 labels, but there are 2 series"},
    };
    const test_path path = scratch_path("labels.txt");
    vw_series_options options = vw_series_defaults();
    options.label_path = path.text;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_text(path.text, CASES[i][0]);
        assert_contains(outcome(file_with("1,2\n3,4\n"), &options), CASES[i][1]);
    }
    options.label_path =
        npy_with(1, "'descr': '|u1', 'fortran_order': False, 'shape': (2,)", "\7\0", 2);
    assert_reads("1,2\n3,4\n", &options, "7:1 2;0:3 4;");
}

static void npy_may_have_labels_or_channels(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"False, 'shape': (2, 3)", "1:50 51;2:70 71;"},
        {"False, 'shape': (6,)", "1 50 51 2 70 71;"},
        {"True, 'shape': (1, 3, 2)", "1 2 50 70 51 71;"},
        {"False, 'shape': (1, 1, 3, 2)", "series are [count, length] or"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char header[128];
        snprintf(header, sizeof header, "'descr': '|u1', 'fortran_order': %s", CASES[i][0]);
        const char *path = npy_with(1, header, (uint8_t[]){1, 50, 51, 2, 70, 71}, 6);
        assert_contains(outcome(path, NULL), CASES[i][1]);
    }
}

static void faults_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"1,0.5,0.6\n2,oops,0.7\n", "table.txt, line 2: field 2, 'oops', is not a number"},
        {"0.5,0.6\nn.a.,0.7\n0.1,0.2\n", "line 2: field 1, 'n.a.', is not a number"},
        {"(0.5),0.6\n(0.1),0.7\n", "line 1: field 1, '(0.5)', is not a number"},
        {"label,a,b\nx,1,2\n,3,4\n", "line 3: a label is missing"},
        {"1\t0.5\t0,6\n", "line 1: field 3, '0,6', is ambiguous"},
        {"a,1,2\nb,NaN,NaN\n", "series 2 has no values"},
        {"label,a,b\n", "holds no series"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_contains(outcome(file_with(CASES[i][0]), NULL), CASES[i][1]);
}

static vw_series_set *make_noise(uint64_t *seed, int channels, double longest, bool labelled)
{
    static const char *const LABELS[] = {"#1", "a, \"b\"", "7", " c\td"};
    vw_series_set *set;
    assert_ok(vw_series_create(channels, &set));
    for (int i = 0; i < 4; i++) {
        const int64_t length = (int64_t)random_uniform(seed, longest / 2, longest);
        double *values;
        assert_ok(vw_series_append(set, length, labelled ? LABELS[i] : NULL, &values));
        for (int64_t at = 0; at < length * channels; at++)
            values[at] = at == 2 ? NAN : random_normal(seed) * pow(10, (double)(at % 30 - 15));
    }
    return set;
}

static void written_sets_read_back_exactly(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int channels;
        double longest;
        bool labelled;
    } CASES[] = {
        {"a.csv", 1, 20, true},  {"b.tsv", 1, 20, true},  {"c.txt", 1, 8000, false},
        {"d.npy", 1, 20, false}, {"e.npy", 3, 20, false},
    };
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const test_path path = scratch_path("%s", CASES[i].name);
        vw_series_set *set =
            make_noise(&seed, CASES[i].channels, CASES[i].longest, CASES[i].labelled);
        vw_series_set *read;
        assert_ok(vw_series_write(path.text, set));
        assert_ok(vw_series_read(path.text, NULL, &read));
        assert_int_equal(read->count, set->count);
        assert_int_equal(read->channels, set->channels);
        for (int64_t k = 0; k < set->count; k++) {
            const vw_series *expected = &set->series[k];
            assert_int_equal(read->series[k].length, expected->length);
            assert_memory_equal(read->series[k].values, expected->values,
                                expected->length * set->channels * sizeof(double));
            if (expected->label)
                assert_string_equal(read->series[k].label, expected->label);
        }
        if (set->channels > 1)
            assert_fails(vw_series_write("f.csv", set), VW_ERROR_ARGUMENT, "use .npy");
        vw_series_destroy(&set);
        vw_series_destroy(&read);
    }
}

static vw_status read_either_way(const char *path)
{
    vw_series_options options = vw_series_defaults();
    vw_status status = VW_OK;
    for (int way = 1; way >= 0; way--) {
        options.in_columns = way;
        vw_series_set *set;
        status = vw_series_read(path, &options, &set);
        if (status == VW_OK)
            assert_ok(vw_series_check(set, path));
        vw_series_destroy(&set);
    }
    return status;
}

static void no_damage_crashes(void **state)
{
    (void)state;
    assert_true(read_damaged_copies(file_with(",label,0,1,2\n0,\"a b\",1.5,,2\n1,c,3,4e1,NaN\n"),
                                    read_either_way) > 0);
    assert_true(
        read_damaged_copies(file_with("1\t0.5\t0.6\n2\t0.7\t0.8\n1\t0.9\n"), read_either_way) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_tables_read_as_clean_ones),
        cmocka_unit_test(labels_are_found_or_left_alone),
        cmocka_unit_test(a_long_count_in_the_first_column_is_an_index),
        cmocka_unit_test(options_settle_what_is_ambiguous),
        cmocka_unit_test(columns_may_be_the_series),
        cmocka_unit_test(labels_may_have_a_file_of_their_own),
        cmocka_unit_test(npy_may_have_labels_or_channels),
        cmocka_unit_test(faults_name_the_line_and_the_cause),
        cmocka_unit_test(written_sets_read_back_exactly),
        cmocka_unit_test(no_damage_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
