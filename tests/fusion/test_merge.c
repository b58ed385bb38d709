#include "fusion/scene.h"

static vw_mesh *mesh_of_merged(vw_context *context, vw_volume *const *volumes, int count,
                               int min_weight)
{
    vw_volume *merged;
    vw_mesh *mesh;
    assert_ok(vw_volume_merge(context, volumes, count, &merged));
    assert_ok(vw_volume_mesh(merged, min_weight, &mesh));
    vw_volume_destroy(&merged);
    return mesh;
}

static void parts_make_the_whole_ball_in_the_colours_that_any_saw(void **state)
{
    vw_context *cpu = open_device("cpu", 1);
    vw_fusion *parts[] = {fuse_around(*state, &BALL, false, 0, 4),
                          fuse_around(cpu, &BALL, true, 4, 20),
                          fuse_around(*state, &BALL, true, 20, ALL_VIEWS)};
    vw_volume *volumes[3];
    for (int i = 0; i < 3; i++)
        volumes[i] = vw_fusion_volume(parts[i]);
    vw_mesh *mesh = mesh_of_merged(*state, volumes, 3, 0);
    assert_int_equal(mesh->triangle_count, 2 * mesh->vertex_count - 4); /* closed, by Euler */
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double point[3], normal[3];
        widen(mesh->positions, i, point);
        assert_near(scene_distance(&BALL, point, normal), 0, BALL_TOLERANCE);
        for (int channel = 0; channel < 3; channel++)
            assert_near(mesh->colors[3 * i + channel], scene_color(point, channel), 8);
    }
    vw_mesh_destroy(&mesh);
    for (int i = 0; i < 3; i++)
        vw_fusion_destroy(&parts[i]);
    vw_context_close(&cpu);
}

static void each_counts_by_its_frames(void **state)
{
    const vw_fusion_options options = small_options();
    const vw_pose ahead = vw_pose_identity();
    vw_fusion *fusions[2];
    for (int i = 0; i < 2; i++) {
        solid wall = WALL.solids[0];
        wall.point[2] += 0.02 * i;
        fusions[i] = make_fusion(*state, &options);
        for (int frame = 0; frame < 1 + 2 * i; frame++)
            assert_ok(push_scene(fusions[i], &options, &(scene){1, &wall}, &ahead, true));
    }
    vw_volume *const volumes[] = {vw_fusion_volume(fusions[0]), vw_fusion_volume(fusions[1])};
    vw_mesh *mesh = mesh_of_merged(*state, volumes, 2, 4);
    assert_true(mesh->vertex_count > 1000);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        assert_near(mesh->positions[3 * i + 2], 1.515, 2e-4);
    vw_mesh_destroy(&mesh);
    for (int i = 0; i < 2; i++)
        vw_fusion_destroy(&fusions[i]);
}

static void one_volume_stays_as_it_is_and_is_saved_with_its_views(void **state)
{
    vw_fusion *fusion = fuse_around(*state, &BALL, true, 0, 8);
    vw_volume *volumes[3] = {vw_fusion_volume(fusion)};
    const test_path paths[] = {scratch_path("own"), scratch_path("merged"), scratch_path("loaded")};
    assert_ok(vw_volume_merge(*state, volumes, 1, &volumes[1]));
    size_t sizes[3];
    char *bytes[3];
    for (int i = 0; i < 3; i++) {
        if (i == 2)
            assert_ok(vw_volume_read(*state, paths[0].text, &volumes[2]));
        assert_ok(vw_volume_write(paths[i].text, volumes[i]));
        bytes[i] = read_file(paths[i].text, &sizes[i]);
        assert_true(sizes[i] == sizes[0] && memcmp(bytes[i], bytes[0], sizes[0]) == 0);
    }
    for (int i = 0; i < 3; i++) {
        free(bytes[i]);
        vw_volume_destroy(&volumes[i]); /* which leaves the fusion's */
    }
    vw_mesh *mesh = make_mesh(fusion, 0);
    assert_true(mesh->vertex_count > 0);
    vw_mesh_destroy(&mesh);
    vw_fusion_destroy(&fusion);
}

static void the_box_holds_those_of_all_the_parts(void **state)
{
    vw_fusion *halves[2], *continued;
    vw_volume *volumes[2], *merged;
    for (int i = 0; i < 2; i++) {
        vw_fusion_options options = small_options();
        options.bounded = true;
        for (int axis = 0; axis < 3; axis++) {
            options.bounds_min[axis] = i - 1;
            options.bounds_max[axis] = i;
        }
        halves[i] = make_fusion(*state, &options);
        volumes[i] = vw_fusion_volume(halves[i]);
    }
    const test_path path = scratch_path("merged");
    assert_ok(vw_volume_merge(*state, volumes, 2, &merged));
    assert_ok(vw_volume_write(path.text, merged));
    assert_ok(vw_fusion_continue(*state, path.text, NULL, &continued));
    const vw_fusion_options *all = vw_fusion_get_options(continued);
    assert_true(all->bounded && all->bounds_min[1] == -1 && all->bounds_max[1] == 1);
    vw_volume_destroy(&merged);
    vw_fusion_destroy(&continued);
    for (int i = 0; i < 2; i++)
        vw_fusion_destroy(&halves[i]);
}

static void other_voxels_are_refused(void **state)
{
    vw_fusion_options options = small_options();
    vw_fusion *fine = make_fusion(*state, &options);
    options.voxel_size = 0.02;
    vw_fusion *coarse = make_fusion(*state, &options);
    vw_volume *const volumes[] = {vw_fusion_volume(fine), vw_fusion_volume(coarse)};
    vw_volume *merged;
    assert_fails(vw_volume_merge(*state, volumes, 2, &merged), VW_ERROR_ARGUMENT,
                 "volume 1 has a voxel_size of 0.02");
    assert_fails(vw_volume_merge(*state, volumes, 0, &merged), VW_ERROR_ARGUMENT, "count is 0");
    assert_null(merged);
    vw_fusion_destroy(&fine);
    vw_fusion_destroy(&coarse);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_make_the_whole_ball_in_the_colours_that_any_saw),
        cmocka_unit_test(each_counts_by_its_frames),
        cmocka_unit_test(one_volume_stays_as_it_is_and_is_saved_with_its_views),
        cmocka_unit_test(the_box_holds_those_of_all_the_parts),
        cmocka_unit_test(other_voxels_are_refused),
    };
    return run_on_devices(tests);
}
