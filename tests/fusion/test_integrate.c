/* The stored voxels, against the definition worked out in double precision. */
#include "fusion/scene.h"

#include "device/context.h"
#include "fusion/fusion.h"

enum {
    FRAMES = 4
};

/* A volume's arrays on the host. */
typedef struct snapshot {
    int blocks;
    block_header *headers;
    int32_t *neighbours;
    int32_t *voxels;
} snapshot;

static void *download(const vw_volume *volume, const void *array, size_t entry_bytes)
{
    void *copy = malloc(volume->blocks * entry_bytes);
    assert_ok(vw_download(volume->context, copy, array, volume->blocks * entry_bytes));
    return copy;
}

static snapshot take_snapshot(vw_fusion *fusion)
{
    const vw_volume *volume = vw_fusion_volume(fusion);
    const voxel_grid *grid = &volume->grid;
    return (snapshot){volume->blocks, download(volume, grid->headers, sizeof(block_header)),
                      download(volume, grid->neighbours, sizeof(int32_t[CELL_CORNERS])),
                      download(volume, grid->voxels, sizeof(int32_t[BLOCK_VOXELS]))};
}

static void free_snapshot(const snapshot *taken)
{
    free(taken->headers);
    free(taken->neighbours);
    free(taken->voxels);
}

static void voxel_centre(const block_header *block, int voxel, double size, double centre[3])
{
    const int index[3] = {8 * block->x + voxel % 8, 8 * block->y + voxel / 8 % 8,
                          8 * block->z + voxel / 64};
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = (index[axis] + 0.5) * size;
}

typedef struct expectation {
    double distance; /* in truncation distances */
    int count;
    bool on_a_knife_edge; /* rounding decides its pixel, or whether it is updated */
} expectation;

typedef struct observation {
    vw_pose pose;
    float *slants; /* of the coarsest level; test_measure.c vouches for them */
    int blocks;    /* in use after it */
} observation;

static float *read_slants(vw_context *context, vw_fusion *fusion)
{
    vw_tensor view;
    assert_ok(vw_fusion_map(fusion, VW_FRAME_DEPTH, COARSEST, &view));
    view.data = fusion->measurer.maps.slant;
    return read_tensor(context, &view);
}

static double slant(const observation *frame, const vw_camera *camera, int x, int y)
{
    const int width = camera->width / 4;
    return frame
        ->slants[min_int(y / 4, camera->height / 4 - 1) * width + min_int(x / 4, width - 1)];
}

static void expect_frame(const vw_fusion_options *options, const observation *frame,
                         const double centre[3], expectation *voxel)
{
    const vw_camera *camera = &options->depth_camera;
    const vw_pose *pose = &frame->pose;
    const vw_pose to_camera = vw_pose_inverse(pose);
    double p[3];
    vw_pose_apply(&to_camera, centre, p);
    const double x = camera->fx * p[0] / p[2] + camera->cx;
    const double y = camera->fy * p[1] / p[2] + camera->cy;
    voxel->on_a_knife_edge |= fmax(fabs(x - round(x)), fabs(y - round(y))) > 0.499;
    if (p[2] <= 0 || x < -0.5 || y < -0.5 || x > camera->width - 0.5 || y > camera->height - 0.5)
        return;
    const double depth = trace_pixel(&CORNER, camera, pose, (int)round(x), (int)round(y)).depth;
    const double distance = (depth - p[2]) / options->truncation;
    voxel->on_a_knife_edge |= fabs(distance + 1) < 1e-4;
    if (distance <= -1)
        return;
    const double seen = fmin(distance * slant(frame, camera, (int)round(x), (int)round(y)), 1);
    voxel->count++;
    voxel->distance += (seen - voxel->distance) / fmin(voxel->count, options->max_weight);
}

static void voxels_are_the_capped_average_of_truncated_distances(void **state)
{
    vw_fusion_options options = small_options();
    options.voxel_size = 0.03;
    options.truncation = 0.1;
    options.max_weight = 3;
    vw_fusion *fusion = make_fusion(*state, &options);
    uint64_t seed = 1;
    observation frames[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        const vw_pose pose = random_pose(&seed, 0.3, 0.15);
        assert_ok(push_scene(fusion, &options, &CORNER, &pose, true));
        frames[frame] =
            (observation){pose, read_slants(*state, fusion), vw_fusion_volume(fusion)->blocks};
    }

    const snapshot stored = take_snapshot(fusion);
    int fully_seen = 0;
    for (int block = 1; block < stored.blocks; block++) {
        bool has_inside = false;
        for (int voxel = 0; voxel < BLOCK_VOXELS; voxel++) {
            double centre[3];
            voxel_centre(&stored.headers[block], voxel, options.voxel_size, centre);
            expectation expected = {0};
            for (int frame = 0; frame < FRAMES; frame++)
                if (block < frames[frame].blocks)
                    expect_frame(&options, &frames[frame], centre, &expected);
            const int32_t word = stored.voxels[BLOCK_VOXELS * block + voxel];
            has_inside |= word < 0;
            if (expected.on_a_knife_edge)
                continue;
            assert_int_equal(word & 0xffff, expected.count);
            assert_near((word >> 16) / 32767.0, expected.distance, 1e-4);
            fully_seen += expected.count == FRAMES;
        }
        assert_int_equal(stored.headers[block].has_inside, has_inside);
    }
    assert_true(fully_seen > 10000);
    for (int frame = 0; frame < FRAMES; frame++)
        free(frames[frame].slants);
    free_snapshot(&stored);
    vw_fusion_destroy(&fusion);
}

static void blocks_are_unique_linked_and_near_the_surface(void **state)
{
    vw_fusion_options options = small_options();
    options.voxel_size = 0.02;
    vw_fusion *fusion = make_fusion(*state, &options);
    uint64_t seed = 2;
    for (int frame = 0; frame < FRAMES; frame++) {
        const vw_pose pose = random_pose(&seed, 0.5, 0.15);
        assert_ok(push_scene(fusion, &options, &CORNER, &pose, true));
    }

    const snapshot stored = take_snapshot(fusion);
    const vw_volume_info *info = vw_volume_get_info(vw_fusion_volume(fusion));
    assert_int_equal(info->blocks, stored.blocks - 1);
    for (int block = 1; block < stored.blocks; block++) {
        const block_header *at = &stored.headers[block];
        int expected[CELL_CORNERS] = {0};
        for (int other = 1; other < stored.blocks; other++) {
            const block_header *there = &stored.headers[other];
            const int offset[3] = {there->x - at->x, there->y - at->y, there->z - at->z};
            if (((offset[0] | offset[1] | offset[2]) & ~1) == 0)
                expected[offset[0] + 2 * offset[1] + 4 * offset[2]] += other;
        }
        assert_memory_equal(&stored.neighbours[CELL_CORNERS * block], expected, sizeof expected);

        const double side = 8 * options.voxel_size;
        const double middle[3] = {(at->x + 0.5) * side, (at->y + 0.5) * side, (at->z + 0.5) * side};
        double normal[3];
        assert_below(fabs(scene_distance(&CORNER, middle, normal)), side + 1.3 * info->truncation);
    }
    free_snapshot(&stored);
    vw_fusion_destroy(&fusion);
}

static void the_classic_cube_keeps_its_256_voxels_a_side(void **state)
{
    vw_fusion_options options = small_options();
    options.voxel_size = 2.0 / 256;
    options.truncation = 0.2;
    options.bounded = true;
    options.depth_camera.fx = options.depth_camera.fy = 80; /* sees beyond the cube's sides */
    memcpy(options.bounds_min, (double[]){-1, -1, -0.4}, sizeof options.bounds_min);
    memcpy(options.bounds_max, (double[]){1, 1, 1.6}, sizeof options.bounds_max);
    vw_fusion *fusion = make_fusion(*state, &options);
    const vw_pose pose = vw_pose_identity();
    assert_ok(push_scene(fusion, &options, &WALL, &pose, true));

    const snapshot stored = take_snapshot(fusion);
    for (int i = 0; i < BLOCK_VOXELS * stored.blocks; i++) {
        double centre[3];
        voxel_centre(&stored.headers[i / BLOCK_VOXELS], i % BLOCK_VOXELS, options.voxel_size,
                     centre);
        for (int axis = 0; axis < 3 && stored.voxels[i]; axis++)
            assert_true(centre[axis] > options.bounds_min[axis] &&
                        centre[axis] < options.bounds_max[axis]);
    }
    vw_mesh *mesh = make_mesh(fusion, 1);
    assert_int_equal(mesh->vertex_count, 256 * 256);
    vw_mesh_destroy(&mesh);
    free_snapshot(&stored);
    vw_fusion_destroy(&fusion);
}

static void what_has_moved_away_is_carved_out(void **state)
{
    vw_fusion_options options = small_options();
    options.max_weight = 4;
    vw_fusion *fusion = make_fusion(*state, &options);
    const vw_pose pose = vw_pose_identity();
    const solid both[] = {WALL.solids[0], {{0, 0, 0.8}, {0}, 0.15}};
    for (int frame = 0; frame < 24; frame++)
        assert_ok(push_scene(fusion, &options, &(scene){frame < 10 ? 2 : 1, both}, &pose, true));
    vw_mesh *mesh = make_mesh(fusion, 0);
    assert_true(mesh->vertex_count > 10000);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        assert_near(mesh->positions[3 * i + 2], 1.5, 1e-4);
    vw_mesh_destroy(&mesh);
    vw_fusion_destroy(&fusion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(voxels_are_the_capped_average_of_truncated_distances),
        cmocka_unit_test(blocks_are_unique_linked_and_near_the_surface),
        cmocka_unit_test(the_classic_cube_keeps_its_256_voxels_a_side),
        cmocka_unit_test(what_has_moved_away_is_carved_out),
    };
    return run_on_devices(tests);
}
