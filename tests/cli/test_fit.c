/* register, warp and align, on generated files. */
#include <voxweld/io.h>

#include "cli/command.h"
#include "fit/scenes.h"

#include <unistd.h>

static const true_map MAP = {2, {32, 28}, 1.2, 0.3, 1, {10, 9}};

static void write_picture(const char *path, const int64_t *shape, const true_map *map)
{
    vw_raster *raster = paint_shapes(shape[2] ? 3 : 2, shape, map, PLAIN);
    assert_ok(vw_raster_write(path, raster));
    vw_raster_destroy(&raster);
}

static void write_landmarks(const char *path, const true_map *map)
{
    double xy[25][2];
    for (int i = 0; i < 25; i++) {
        const int row = i / 5;
        xy[i][0] = 12 + 10 * (i % 5);
        xy[i][1] = 12 + 8 * row;
        if (map)
            apply_true_map(map, xy[i], xy[i]);
    }
    assert_ok(vw_points_write(path, &(vw_points){25, 2, xy[0], NULL}));
}

static int make_files(void **state)
{
    (void)state;
    assert_ok(vw_folder_prepare(scratch_path("work").text));
    assert_int_equal(chdir(scratch_path("work").text), 0);
    write_picture("fixed.npy", (int64_t[3]){64, 56}, &MAP);
    write_picture("moving.nii.gz", (int64_t[3]){84, 76}, NULL);
    write_picture("volume.npy", (int64_t[3]){12, 10, 8}, NULL);
    write_landmarks("fixed.csv", NULL);
    write_landmarks("moving.csv", &MAP);
    return 0;
}

static void assert_same_bytes(const char *a, const char *b)
{
    size_t sizes[2];
    char *bytes[] = {read_file(a, &sizes[0]), read_file(b, &sizes[1])};
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    free(bytes[0]);
    free(bytes[1]);
}

static void a_registration_is_saved_and_applied(void **state)
{
    (void)state;
    run_voxweld(0, ARGUMENTS("register", "fixed.npy", "moving.nii.gz", "-o", "pair",
                             "--fixed-points", "fixed.csv", "--moving-points", "moving.csv"));
    assert_below(reported("pair", "landmark_error"), 0.2);
    assert_int_equal(count_entries("pair"), 4);
    run_voxweld(
        0, ARGUMENTS("warp", "pair/warp.vwarp", "--image", "moving.nii.gz", "-o", "again.nii.gz"));
    assert_same_bytes("again.nii.gz", "pair/warped.nii.gz");
    assert_contains(run_voxweld(0, ARGUMENTS("warp", "pair/warp.vwarp"))->out, "moving  84x76");

    write_text("named.csv", "name;Y;X\r\n\"a; b\";20,0;30,0\r\n");
    run_voxweld(0,
                ARGUMENTS("warp", "pair/warp.vwarp", "--points", "named.csv", "-o", "there.csv"));
    vw_points *points;
    double truth[2] = {30, 20};
    apply_true_map(&MAP, truth, truth);
    assert_ok(vw_points_read("there.csv", 2, &points));
    assert_below(hypot(points->coordinates[0] - truth[0], points->coordinates[1] - truth[1]), 0.3);
    vw_points_destroy(&points);
    run_voxweld(0, ARGUMENTS("warp", "pair/warp.vwarp", "--inverse", "--points", "there.csv", "-o",
                             "back.csv"));
    char *text = read_file("back.csv", NULL);
    assert_contains(text, "name;Y;X\n\"a; b\";");
    free(text);
    assert_ok(vw_points_read("back.csv", 2, &points));
    assert_below(hypot(points->coordinates[0] - 30, points->coordinates[1] - 20), 1e-6);
    vw_points_destroy(&points);
}

static void landmarks_are_fitted_with_or_without_pictures(void **state)
{
    (void)state;
    run_voxweld(0, ARGUMENTS("register", "fixed.csv", "moving.csv", "-o", "marks", "--boxes", "4"));
    assert_below(reported("marks", "landmark_error"), 0.1);
    assert_int_equal(access("marks/warped.csv", R_OK) | access("marks/overlay.png", R_OK), 0);
    run_voxweld(0, ARGUMENTS("register", "fixed.npy", "moving.nii.gz", "-o", "both", "--boxes", "4",
                             "--fit-points", "--fixed-points", "fixed.csv", "--moving-points",
                             "moving.csv"));
    assert_below(reported("both", "landmark_error"), 0.1);
    assert_contains(run_voxweld(0, ARGUMENTS("warp", "both/warp.vwarp"))->out, "fixed   64x56");
}

static void random_warps_can_be_applied_again(void **state)
{
    (void)state;
    run_voxweld(0, ARGUMENTS("warp", "--random", "2", "--boxes", "2", "--image", "volume.npy", "-o",
                             "drawn"));
    assert_int_equal(count_entries("drawn"), 4);
    run_voxweld(0,
                ARGUMENTS("warp", "drawn/001.vwarp", "--image", "volume.npy", "-o", "again.npy"));
    assert_same_bytes("again.npy", "drawn/001.npy");

    float positions[] = {1, 2, 3, 8, 2, 3, 1, 7, 5};
    assert_ok(
        vw_mesh_write("mesh.ply", &(vw_mesh){3, 1, positions, NULL, NULL, (uint32_t[]){0, 1, 2}}));
    run_voxweld(
        0, ARGUMENTS("warp", "--random", "1", "--boxes", "2", "--mesh", "mesh.ply", "-o", "bent"));
    run_voxweld(0, ARGUMENTS("warp", "bent/000.vwarp", "--inverse", "--mesh", "bent/000.ply", "-o",
                             "back.ply"));
    vw_mesh *bent, *back;
    assert_ok(vw_mesh_read("bent/000.ply", &bent));
    assert_ok(vw_mesh_read("back.ply", &back));
    for (int i = 0; i < 9; i++) {
        assert_true(bent->positions[i] != positions[i]);
        assert_near(back->positions[i], positions[i], 1e-5);
    }
    vw_mesh_destroy(&bent);
    vw_mesh_destroy(&back);
}

static void series_are_aligned_and_labelled(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        vw_series_set *set = make_bumps(i, i ? 4 : 12, 50, 70, 1);
        assert_ok(vw_series_write(i ? "test.csv" : "train.tsv", set));
        vw_series_destroy(&set);
    }
    run_voxweld(0, ARGUMENTS("align", "train.tsv", "--test", "test.csv", "-o", "series"));
    char *text = read_file("series/predictions.txt", NULL);
    assert_string_equal(text, "early\nlate\nearly\nlate\n");
    free(text);
    assert_near(reported("series", "accuracy"), 1, 0);
    assert_below(reported("series", "distance_after"), reported("series", "distance_before") / 4);
    assert_int_equal(count_entries("series"), 8);
}

static void faults_are_named_and_nothing_is_written(void **state)
{
    (void)state;
    const struct {
        int status;
        const char *const *arguments;
        const char *message;
    } cases[] = {
        {2, ARGUMENTS("register", "fixed.npy", "-o", "none"), "MOVING is missing"},
        {2, ARGUMENTS("register", "a", "b", "-o", "none", "--measure", "mutua"), "mutual|squared"},
        {2, ARGUMENTS("register", "a", "b", "-o", "none", "--fit-points"), "--fixed-points"},
        {1, ARGUMENTS("register", "fixed.npy", "absent.png", "-o", "none"), "absent.png"},
        {1, ARGUMENTS("register", "fixed.npy", "moving.csv", "-o", "none"), "moving.csv holds"},
        {2, ARGUMENTS("register", "a", "b", "-o", "none", "--no-affine", "--affine-only"),
         "nothing"},
        {2, ARGUMENTS("warp", "a", "--image", "b", "--mesh", "c", "-o", "none"), "one of"},
        {2, ARGUMENTS("warp", "a", "--image", "b", "--world", "-o", "none"), "--world"},
        {2, ARGUMENTS("warp", "a", "--strength", "3"), "need --random"},
        {2, ARGUMENTS("align", "-o", "none"), "TRAIN is missing"},
        {1, ARGUMENTS("align", "fixed.csv", "--test", "absent.tsv", "-o", "none"), "absent.tsv"},
        {2, ARGUMENTS("warp", "--points", "fixed.csv", "-o", "none"), "FILE or --random"},
        {2, ARGUMENTS("warp", "a.vwarp", "--points", "fixed.csv"), "--output is missing"},
        {2, ARGUMENTS("warp", "a.vwarp", "--mesh", "a.ply", "-o", "none"), "ends in .ply"},
        {1, ARGUMENTS("warp", "fixed.npy", "--points", "fixed.csv", "-o", "none"), "not a .vwarp"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(run_voxweld(cases[i].status, cases[i].arguments)->err, cases[i].message);
    assert_int_not_equal(access("none", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_registration_is_saved_and_applied),
        cmocka_unit_test(landmarks_are_fitted_with_or_without_pictures),
        cmocka_unit_test(random_warps_can_be_applied_again),
        cmocka_unit_test(series_are_aligned_and_labelled),
        cmocka_unit_test(faults_are_named_and_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, make_files, NULL);
}
