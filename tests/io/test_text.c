/* The table reader, through the files that use it. */
#include "io/fixtures.h"

#include "io/row.h"

#include <voxweld/io.h>

#include <locale.h>

/* The one pose that every spelling below holds. */
static void assert_reads_the_pose(const char *path)
{
    vw_trajectory *read;
    assert_ok(vw_trajectory_read(path, &read));
    assert_int_equal(read->count, 1);
    assert_near(read->poses[0].time, 1.5, 0);
    const double expected[7] = {-2.25, 3, 4, 0, 0.6, 0, 0.8};
    double numbers[7];
    vw_pose_to_tum(&read->poses[0].pose, numbers);
    for (int i = 0; i < 7; i++)
        assert_near(numbers[i], expected[i], 1e-12);
    vw_trajectory_destroy(&read);
}

static void untidy_files_read_as_clean_ones(void **state)
{
    (void)state;
    static const char *const SPELLINGS[] = {
        "1.5 -2.25 3 4 0 0.6 0 0.8",
        "\xef\xbb\xbf# comment\r\n\r\n1.5 -2.25 3 4 0 0.6 0 0.8\r\n\r\n\x1a",
        "% comment\r// comment\r  1.5\t-2.25\t3\t4\t0\t0.6\t0\t0.8\t\r",
        "1.5,-2.25,3,4,0,0.6,0,0.8,,\n,,,,,,,,,\n",
        "1.5, -2.25, +3, 4e0, 0., .6, 0, 8E-1 # note, with a comma\n",
        "1.5;-2.25;3;4;0;0.6;0;0.8;\n",
        "1,5;-2,25;3;4;0;0,6;0;0,8\n",
        "1,5 -2,25 3 4 0 0,6 0 0,8\n",
        "\"# a, b\"\n\"1,5\",\"-2,25\",3,4,0,\"0,6\",0,\"0,8\"\n",
        "1.5\u00a0\u22122.25 3 4 0 0.6 0 0.8\n",
        "Path of scan 7\ntimestamp,tx,ty,tz,qx,qy,qz,qw\n1.5,-2.25,3,4,0,0.6,0,0.8\n",
        "# time x y z qw qx qy qz\n1.5 -2.25 3 4 0.8 0 0.6 0\n",
        "frame,T,QW,QX,QY,QZ,X,Y,Z\n9,1.5,0.8,0,0.6,0,-2.25,3,4\n",
    };
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        assert_reads_the_pose(file_with(SPELLINGS[i]));
}

static void utf16_reads_in_either_byte_order(void **state)
{
    (void)state;
    static const char LINE[] = "1.5 -2.25 3 4 0 0.6 0 0.8\r\n";
    const test_path path = scratch_path("wide.txt");
    for (size_t low = 0; low < 2; low++) {
        uint8_t bytes[2 * sizeof LINE] = {0};
        bytes[low] = 0xff;
        bytes[1 - low] = 0xfe;
        for (size_t i = 0; LINE[i]; i++)
            bytes[2 + 2 * i + low] = (uint8_t)LINE[i];
        write_file(path.text, bytes, sizeof bytes);
        assert_reads_the_pose(path.text);

        vw_trajectory *read;
        write_file(path.text, bytes + 2, sizeof bytes - 2);
        assert_fails(vw_trajectory_read(path.text, &read), VW_ERROR_FORMAT, "save it as UTF-8");
    }
}

static void faults_name_the_file_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"# a\r\n\r\n1 0 0 0 0 0 1\r\n", "table.txt, line 3: it has 7 fields, not 8"},
        {"1 0 0 0 0 0 0 1\n2 0 x 0 0 0 0 1\n", "line 2: field 3, 'x', is not a number"},
        {"oops 0 0 0 0 0 0 1\n", "line 1: field 1, 'oops', is not a number"},
        {"#REF!,0,0,0,0,0,0,1\n", "line 1: field 1, '#REF!', is not a number"},
        {"1,0,,0,0,0,0,1\n", "line 1: field 3 is missing"},
        {"1.5 1,234 0 0 0 0 0 1\n", "field 2, '1,234', is ambiguous"},
        {"nan 0 0 0 0 0 0 1\n", "line 1: the timestamp is not finite"},
        {"1 0 0 0 0 0 0 7\n", "line 1: the pose's quaternion has length 7"},
        {"# nothing\n", "table.txt holds no poses"},
        {"1 inf 0 0 0 0 0 1\n", "holds no pose that is finite"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        vw_trajectory *read;
        assert_fails(vw_trajectory_read(file_with(CASES[i][0]), &read), VW_ERROR_FORMAT,
                     CASES[i][1]);
        assert_null(read);
    }
}

static void a_line_may_be_long_up_to_the_limit_on_fields(void **state)
{
    (void)state;
    static char line[2 * VW_MAX_FIELDS + 2];
    vw_pose pose;
    for (size_t i = 0; i + 1 < sizeof line; i++)
        line[i] = i % 2 ? ' ' : '1';
    assert_fails(vw_pose_read(file_with(line), &pose), VW_ERROR_FORMAT,
                 "line 1: it has more than 4194304 fields");
    line[200000] = '\0';
    assert_fails(vw_pose_read(file_with(line), &pose), VW_ERROR_FORMAT, "than one matrix holds");
}

static void random_text_is_read_or_refused_by_name(void **state)
{
    (void)state;
    static const char ALPHABET[] = "0011.,,;  \t\n\r\"'#-e[n\xc2";
    uint64_t seed = 3;
    for (int round = 0; round < 500; round++) {
        char text[40] = {0};
        for (int i = (int)random_uniform(&seed, 0, sizeof text - 1); i >= 0; i--)
            text[i] = ALPHABET[(int)random_uniform(&seed, 0, sizeof ALPHABET - 1)];
        double intrinsics[4];
        if (vw_intrinsics_read(file_with(text), intrinsics) == VW_OK)
            assert_true(isfinite(intrinsics[0]) && intrinsics[0] != 0);
        else
            assert_contains(vw_last_error(), "table.txt");
    }
}

static void intrinsics_come_in_the_usual_shapes(void **state)
{
    (void)state;
    static const char *const SHAPES[] = {
        "500.5 -480 320 240",
        "fx,fy,cx,cy\n500.5,-480,320,240\n",
        "500.5 0 320\n0 -480 240\n0 0 1\n",
        "500.5 0 0\n0 -480 0\n320 240 1\n",
        "[[500.5, 0., 320.],\n [0., -480., 240.],\n [0., 0., 1.]]\n",
        "500.5 0 320 0\n0 -480 240 0\n0 0 1 0\n0 0 0 1\n",
    };
    const double expected[4] = {500.5, -480, 320, 240};
    for (size_t i = 0; i < sizeof SHAPES / sizeof *SHAPES; i++) {
        double read[4];
        assert_ok(vw_intrinsics_read(file_with(SHAPES[i]), read));
        for (int k = 0; k < 4; k++)
            assert_near(read[k], expected[k], 0);
    }
    double read[4];
    assert_fails(vw_intrinsics_read(file_with("1 2 3"), read), VW_ERROR_FORMAT, "holds 3 numbers");
    assert_fails(vw_intrinsics_read(file_with("1 2 3 4 5 6 7 8 9"), read), VW_ERROR_FORMAT,
                 "not a camera matrix");
    assert_fails(vw_intrinsics_read(file_with("1 nan 3 4"), read), VW_ERROR_FORMAT, "finite");
}

static void a_pose_file_is_repaired_or_refused(void **state)
{
    (void)state;
    const vw_pose expected = {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}, {1, 2, 3}};
    static const char *const SHAPES[] = {
        "0 -0.999 0 1\n1.001 0 0 2\n0 0 0.998 3\n0 0 0 1\n",
        "0 -1 0 1 1 0 0 2 0 0 1 3",
        "1 2 3 0 0 0.7071 0.7071",
    };
    vw_pose pose;
    for (size_t i = 0; i < sizeof SHAPES / sizeof *SHAPES; i++) {
        assert_ok(vw_pose_read(file_with(SHAPES[i]), &pose));
        assert_below(pose_angle(&pose, &expected) + pose_distance(&pose, &expected), 1e-12);
    }
    assert_fails(vw_pose_read(file_with("1 0 0 0\n0 1 0 0\n0 0 1 0\n1 2 3 1\n"), &pose),
                 VW_ERROR_FORMAT, "transposed");
    assert_fails(vw_pose_read(file_with("2 0 0 0 0 2 0 0 0 0 2 0"), &pose), VW_ERROR_FORMAT,
                 "not a rotation");
    assert_fails(vw_pose_read(file_with("-1.#INF 0 0 0 0 0 1"), &pose), VW_ERROR_FORMAT,
                 "not finite");
}

static void the_locale_changes_nothing(void **state)
{
    (void)state;
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    const char *path = file_with("1.5 -2.25 3 4 0 0.6 0 0.8");
    assert_reads_the_pose(path);
    vw_trajectory *read;
    assert_ok(vw_trajectory_read(path, &read));
    assert_ok(vw_trajectory_write(path, read));
    setlocale(LC_NUMERIC, "C");
    char *text = read_file(path, NULL);
    assert_contains(text, "1.500000 -2.250000000 ");
    free(text);
    vw_trajectory_destroy(&read);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_files_read_as_clean_ones),
        cmocka_unit_test(utf16_reads_in_either_byte_order),
        cmocka_unit_test(faults_name_the_file_the_line_and_the_cause),
        cmocka_unit_test(a_line_may_be_long_up_to_the_limit_on_fields),
        cmocka_unit_test(random_text_is_read_or_refused_by_name),
        cmocka_unit_test(intrinsics_come_in_the_usual_shapes),
        cmocka_unit_test(a_pose_file_is_repaired_or_refused),
        cmocka_unit_test(the_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
