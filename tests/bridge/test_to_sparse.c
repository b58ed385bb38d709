#include <voxweld/bridge.h>
#include <voxweld/memory.h>

#include "fusion/scene.h"

static void check_voxel(const int32_t *site, const float *features, double size)
{
    double centre[3], normal[3], mean_normal[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = (site[1 + axis] + 0.5) * size;
        mean_normal[axis] = features[VW_CHANNEL_NORMAL + axis];
        assert_near(255 * features[VW_CHANNEL_COLOR + axis], scene_color(centre, axis),
                    8 + 300 * size / 2);
    }
    assert_int_equal(site[0], 0);
    assert_near(features[VW_CHANNEL_DISTANCE], scene_distance(&BALL, centre, normal),
                BALL_TOLERANCE + BALL_NORMAL_NOISE * size);
    assert_near(dot(mean_normal, normal), 1, BALL_NORMAL_NOISE);
    assert_in_range((int)features[VW_CHANNEL_WEIGHT], 3, ALL_VIEWS);
}

static void check_tensor(vw_volume *volume, vw_context *context, const vw_mesh *mesh, double given)
{
    const double size = given ? given : vw_volume_get_info(volume)->voxel_size;
    vw_coord_manager *manager;
    vw_map *map;
    vw_tensor features, table;
    assert_ok(vw_coord_manager_create(context, 3, &manager));
    assert_ok(vw_volume_to_sparse(volume, manager, given, 0, &map, &features));
    const vw_coords_info *voxels = vw_coords_get_info(vw_map_get_info(map)->output);
    int32_t *sites = read_tensor(context, &voxels->coordinates);
    float *values = read_tensor(context, &features);
    assert_int_equal(features.shape[0], voxels->rows);
    for (int64_t row = 0; row < voxels->rows; row++)
        check_voxel(sites + 4 * row, values + VW_SURFACE_CHANNELS * row, size);

    assert_ok(vw_map_get_table(vw_map_transpose(map), &table));
    assert_int_equal(table.shape[0], mesh->vertex_count);
    int32_t *rows = read_tensor(context, &table);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        const int32_t site = sites[4 * rows[i / 3] + 1 + i % 3];
        assert_true(site == floor(mesh->positions[i] / size));
    }
    free(rows);
    free(values);
    free(sites);
    assert_ok(vw_free(context, features.data));
    vw_coord_manager_destroy(&manager);
}

static void voxels_of_any_size_hold_the_surface_and_lead_back_to_its_mesh(void **state)
{
    vw_context *others[] = {open_device(vw_context_name(*state), 1), open_device("cpu", 1)};
    vw_fusion *fusion = fuse_around(*state, &BALL, true, 0, ALL_VIEWS);
    vw_mesh *mesh = make_mesh(fusion, 0);
    check_tensor(vw_fusion_volume(fusion), *state, mesh, 0);
    check_tensor(vw_fusion_volume(fusion), others[0], mesh, 0.015);
    check_tensor(vw_fusion_volume(fusion), others[1], mesh, 0.12); /* beyond the truncation */
    vw_mesh_destroy(&mesh);
    vw_fusion_destroy(&fusion);
    for (int i = 0; i < 2; i++)
        vw_context_close(&others[i]);
}

static void an_empty_volume_has_no_voxels_and_mistakes_are_named(void **state)
{
    vw_fusion *fusion = fuse_around(*state, &BALL, false, 0, 0);
    vw_volume *volume = vw_fusion_volume(fusion);
    vw_coord_manager *flat, *manager;
    vw_map *map;
    vw_tensor features;
    assert_ok(vw_coord_manager_create(*state, 2, &flat));
    assert_ok(vw_coord_manager_create(*state, 3, &manager));
    assert_fails(vw_volume_to_sparse(volume, flat, 0, 0, &map, &features), VW_ERROR_ARGUMENT,
                 "2 dimensions");
    assert_fails(vw_volume_to_sparse(volume, manager, NAN, 0, &map, &features), VW_ERROR_ARGUMENT,
                 "voxel_size");
    assert_ok(vw_volume_to_sparse(volume, manager, 0, 0, &map, &features));
    assert_true(features.shape[0] == 0 && features.shape[1] == VW_SURFACE_CHANNELS);
    assert_ok(vw_free(*state, features.data));
    vw_coord_manager_destroy(&flat);
    vw_coord_manager_destroy(&manager);
    vw_fusion_destroy(&fusion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(voxels_of_any_size_hold_the_surface_and_lead_back_to_its_mesh),
        cmocka_unit_test(an_empty_volume_has_no_voxels_and_mistakes_are_named),
    };
    return run_on_devices(tests);
}
