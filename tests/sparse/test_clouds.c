/* Real scans, indoors and from cars. */
#include "bench/clouds.h"
#include "checks.h"

typedef struct cloud {
    const char *file;
    int columns;
    int64_t points;
    double voxel_size;
    int64_t voxels;
    double neighbours; /* the mean in a 3 x 3 x 3 block, with its centre */
} cloud;

static const cloud CLOUDS[] = {
    {"sparse/clouds/3dmatch_cloud_bin_0.ply", 3, 258342, 0.02, 30121, 14.45},
    {"sparse/clouds/3dmatch_cloud_bin_1.ply", 3, 268977, 0.02, 29126, 14.35},
    {"sparse/clouds/kitti_000000.bin", 4, 115384, 0.05, 79931, 4.97},
    {"sparse/clouds/kitti_000001.bin", 4, 120268, 0.05, 90688, 3.32},
    {"sparse/clouds/nuscenes_lidar_top.bin", 5, 34688, 0.05, 23112, 2.43},
};

static vw_coords *load(const cloud *c, const char *path)
{
    int64_t count = 0;
    float *xyz = read_cloud(path, c->columns, &count);
    assert_int_equal(count, c->points);
    const vw_tensor points =
        vw_tensor_packed((vw_device){0}, xyz, VW_FLOAT32, 2, (int64_t[]){count, 3});
    vw_insert_options options = vw_insert_defaults();
    for (int axis = 0; axis < 3; axis++)
        options.voxel_size[axis] = c->voxel_size;
    vw_coords *set;
    assert_ok(vw_coords_insert(new_manager(3), &points, &options, &set, NULL));
    free(xyz);
    return set;
}

static void real_clouds_have_their_known_neighbours_and_convolve_accurately(void **state)
{
    (void)state;
    for (const cloud *c = CLOUDS; c < CLOUDS + COUNT(CLOUDS); c++) {
        const test_path path = data_path(c->file);
        begin_round("%s", c->file);
        const mapping m = window_over(load(c, path.text), vw_window_cube(3, 1));
        assert_int_equal(m.forward.outputs, c->voxels);
        assert_near((double)m.forward.count / (double)c->voxels, c->neighbours, 0.005);
        if (on_gpu())
            check_conv(m, form_of(HALF, PACKED), 16, 16, 0);
        else
            check_conv(m, form_of(SINGLE, PACKED), 4, 16, 0);
        end_round();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(real_clouds_have_their_known_neighbours_and_convolve_accurately),
    };
    return run_on_devices(tests);
}
