#include "io/fixtures.h"

#include <voxweld/points.h>

#include <stdio.h>

/* The coordinates as text, or the message of a refusal. */
static const char *outcome(const char *path, int dimension)
{
    static char text[256];
    vw_points *points;
    if (vw_points_read(path, dimension, &points) != VW_OK)
        return vw_last_error();
    size_t used = 0;
    for (int64_t i = 0; i < points->count * points->dimension; i++)
        used += snprintf(text + used, sizeof text - used, "%g%c", points->coordinates[i],
                         (i + 1) % points->dimension ? ' ' : ';');
    vw_points_destroy(&points);
    return text;
}

static void untidy_lists_read_as_clean_ones(void **state)
{
    (void)state;
    static const char *const SPELLINGS[] = {
        "1.5,2\n3,-4\n",
        "\xef\xbb\xbfx,y\r\n1.5,2\r\n\r\n3,-4",
        ",X,Y\n1,1.5,2\n2,3,-4\n",
        " \tArea\tX\tY\n1\t0\t1.5\t2\n2\t0\t3\t-4\n",
        ",0,1\n0,1.5,2\n1,3,-4\n",
        "0,1\n1.5,2.0\n3.0,-4.0\n",
        "1 1.5 2\n2 3 -4\n",
        "\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 -4\n",
        "# x y\n1.5   2 # the first\n  3  -4\n",
        "1,5;2\n3;-4\n",
        "1,5 2\n3 -4\n",
        "[[1.5, 2],\n [3, -4]]\n",
        "```\n,1.5,2,\n,3,-4,\n```\n",
        "Scan 7\nDate,2024\nname,Y (px),X (px)\nleft eye,2,1.5\nchin,-4,3\n",
        "name,kind,note,x,y\na,b,c,1.5,2\nd,e,\"f,\ng\",3,-4\n",
        "name,x,y\n,-,-\na,1.5,2\nname,x,y\nb,3,-4\nTotal,4.5,-2\n",
        "Y,X,\n2,1.5,1\n-4,3,2\n",
        "row,col\n2,1.5\n-4,3\n",
        "id,u,v\n7,1.5,2\n3,3,-4\n",
        "x,y,z\n1.5,2,0\n3,-4,0\n",
    };
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        assert_string_equal(outcome(file_with(SPELLINGS[i]), 2), "1.5 2;3 -4;");
}

static void the_file_may_decide_the_dimension(void **state)
{
    (void)state;
    assert_string_equal(outcome(file_with("1,5,6\n2,7,8\n"), 0), "1 5 6;2 7 8;");
    assert_string_equal(outcome(file_with("z,score,x,y\n1,2,3,4\n"), 0), "3 4 1;");
    assert_string_equal(outcome(file_with("0.25\n0.5\n"), 0), "0.25;0.5;");
    assert_string_equal(outcome(file_with("0,1\n2,3\n4,5\n"), 0), "0 1;2 3;4 5;");
    assert_string_equal(outcome(file_with(",x,y\n1,,\n2,NA,5\n3,6,7\n"), 0),
                        "nan nan;nan nan;6 7;");
}

static void faults_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"1,2\n3,oops\n", "table.txt, line 2: field 2, 'oops', is not a number"},
        {"x,y\n1,2\n3\n", "line 3: field 2 is missing"},
        {"1,2\n3,4\n5,6,7\n8,9\n", "line 3: it has 3 fields, but other rows have 2"},
        {"x,y\n1,5,2,5\n", "line 2: it has 4 fields, but the heading has 2"},
        {"5,1,2\n9,3,4\n", "3 columns of numbers, and a point has 2"},
        {"x\ty\n1,234\t56\n", "line 2: a number like 1,234 is ambiguous"},
        {"1,inf\n", "line 1: field 2, 'inf', is infinite"},
        {"x,y\n", "holds no points"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_contains(outcome(file_with(CASES[i][0]), 2), CASES[i][1]);
    assert_contains(outcome(file_with("x,y,score\n1,2,3\n"), 3), "need z too");
    assert_contains(outcome(file_with("1 2 3 4 5 6 7 8 9"), 0), "a point has 1 to 8");
}

static void npy_holds_one_list(void **state)
{
    (void)state;
    const char *path =
        npy_with(1, "'descr': '|i1', 'fortran_order': True, 'shape': (2, 3)", "\1\2\3\4\5\6", 6);
    assert_string_equal(outcome(path, 0), "1 3 5;2 4 6;");
    assert_contains(outcome(path, 2), "is [2, 3], and points must be [count, 2]");
    path = npy_with(1, "'descr': '|i1', 'fortran_order': False, 'shape': (2, 1, 2)", "\1\2\3\4", 4);
    assert_contains(outcome(path, 2), "is [2, 1, 2], which is several lists");
}

static void writing_changes_only_the_coordinates(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {",X,Y\n1,59,72\n2,,\n", ",X,Y\n1,59.25,72\n2,,\n"},
        {"# by hand\ny; x ;note\n2,50; 1 ;\"a;b\"\n",
         "# by hand\ny; x ;note\n2,50; 1,25 ;\"a;b\"\n"},
        {"x,y\n1,\"2,5\"\n\"3,5\",4", "x,y\n\"1,25\",\"2,5\"\n\"3,75\",4"},
        {"  123456.7891\t2 # here\n", "  123457.0391\t2 # here\n"},
    };
    const test_path path = scratch_path("moved.csv");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        vw_points *points;
        assert_ok(vw_points_read(file_with(CASES[i][0]), 2, &points));
        for (int64_t row = 0; row < points->count; row++)
            points->coordinates[2 * row] += 0.25;
        assert_ok(vw_points_write(path.text, points));
        char *text = read_file(path.text, NULL);
        assert_string_equal(text, CASES[i][1]);
        free(text);
        points->count++;
        assert_fails(vw_points_write(path.text, points), VW_ERROR_ARGUMENT, "their source is");
        vw_points_destroy(&points);
    }
}

static void points_without_a_source_survive_either_format(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 16; round++) {
        double coordinates[5 * 8];
        for (int i = 0; i < 5 * 8; i++)
            coordinates[i] = i < 8 ? i : random_uniform(&seed, -1e3, 1e3);
        const vw_points written = {5, 1 + round / 2, coordinates, NULL};
        const test_path path = scratch_path("%d.%s", round, round % 2 ? "npy" : "csv");
        assert_ok(vw_points_write(path.text, &written));
        vw_points *read;
        assert_ok(vw_points_read(path.text, 0, &read));
        assert_int_equal(read->count, written.count);
        assert_int_equal(read->dimension, written.dimension);
        for (int i = 0; i < 5 * written.dimension; i++)
            assert_near(read->coordinates[i], coordinates[i], round % 2 ? 0 : 1e-7);
        vw_points_destroy(&read);
    }
}

static vw_status read_points(const char *path)
{
    vw_points *points;
    const vw_status status = vw_points_read(path, 0, &points);
    if (status == VW_OK) {
        const test_path copy = scratch_path("copy.csv");
        points->coordinates[0] = 0.5;
        assert_ok(vw_points_write(copy.text, points));
        remove(copy.text);
    }
    vw_points_destroy(&points);
    return status;
}

static void no_damage_crashes(void **state)
{
    (void)state;
    const char *path = file_with("# note\n,X,Y,name\n1,5.5,7,\"a \"\"b\"\"\"\n2,-1e3,8,c\n3,,\n");
    assert_true(read_damaged_copies(path, read_points) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_lists_read_as_clean_ones),
        cmocka_unit_test(the_file_may_decide_the_dimension),
        cmocka_unit_test(faults_name_the_line_and_the_cause),
        cmocka_unit_test(npy_holds_one_list),
        cmocka_unit_test(writing_changes_only_the_coordinates),
        cmocka_unit_test(points_without_a_source_survive_either_format),
        cmocka_unit_test(no_damage_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
