#include <voxweld/bridge.h>
#include <voxweld/sparse.h>

#include "bridge/describe_steps.h"
#include "core/status.h"
#include "fusion/query_steps.h"
#include "fusion/volume.h"
#include "sparse/manager.h"

_Static_assert(sizeof(vertex_features) == VW_SURFACE_CHANNELS * sizeof(float), "one is the other");

/* The vertices' positions and their features, as matrices on some context's device. */
typedef struct vertex_tables {
    vw_tensor positions, features;
} vertex_tables;

static vw_tensor table_at(const vw_context *context, void *data, int64_t rows, int columns)
{
    return vw_tensor_packed(context->device, data, VW_FLOAT32, 2, (int64_t[]){rows, columns});
}

static vw_status describe_surface(vw_volume *volume, vw_buffers *scratch, double voxel_size,
                                  int min_weight, vertex_tables *tables)
{
    vw_context *context = volume->context;
    vw_mesh surface;
    VW_TRY(vw_volume_surface(volume, min_weight, scratch, &surface));
    const int count = (int)surface.vertex_count;
    query_pass query = query_of_floats(&volume->grid, surface.positions, count);
    VW_TRY(VW_TAKE(scratch, count, &query.weights));
    VW_TRY(vw_query(context, &query));

    describe_pass pass = {surface.positions, surface.normals, surface.colors, query.weights,
                          .voxel_size = voxel_size};
    VW_TRY(VW_TAKE(scratch, count, &pass.features));
    tables->positions = table_at(context, surface.positions, count, 3);
    tables->features = table_at(context, pass.features, count, VW_SURFACE_CHANNELS);
    return vw_each_describe_vertex(context, &pass, count);
}

/* Copies a table, whose work is done, from another context's memory. */
static vw_status take_over(vw_buffers *scratch, vw_context *from, vw_tensor *table)
{
    vw_context *to = scratch->context;
    const size_t bytes = table->shape[0] * table->shape[1] * sizeof(float);
    void *copy;
    VW_TRY(vw_buffers_take(scratch, bytes, &copy));
    VW_TRY(vw_download(vw_on_gpu(to) ? to : from, copy, table->data, bytes));
    *table = table_at(to, copy, table->shape[0], (int)table->shape[1]);
    return VW_OK;
}

static vw_status average_in_voxels(vw_coord_manager *manager, const vertex_tables *vertices,
                                   double voxel_size, vw_map **map, vw_tensor *features)
{
    vw_insert_options options = vw_insert_defaults();
    for (int axis = 0; axis < 3; axis++)
        options.voxel_size[axis] = voxel_size;
    vw_coords *voxels;
    VW_TRY(vw_coords_insert(manager, &vertices->positions, &options, &voxels, map));
    const int64_t shape[] = {voxels->info.rows, VW_SURFACE_CHANNELS};
    VW_TRY(vw_tensor_create(manager->context, VW_FLOAT32, 2, shape, NULL, features));
    return vw_sparse_pool(*map, VW_POOL_MEAN, &vertices->features, features, NULL);
}

vw_status vw_volume_to_sparse(vw_volume *volume, vw_coord_manager *manager, double voxel_size,
                              int min_weight, vw_map **map, vw_tensor *features)
{
    VW_REQUIRE(map);
    *map = NULL;
    VW_REQUIRE(features);
    *features = (vw_tensor){0};
    VW_REQUIRE(volume);
    VW_REQUIRE(manager);
    if (manager->dimension != 3)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the manager has %d dimensions; it must have 3",
                       manager->dimension);
    if (!(voxel_size >= 0) || !isfinite(voxel_size))
        return VW_FAIL(VW_ERROR_ARGUMENT, "voxel_size is %g; it must be finite and not negative",
                       voxel_size);
    voxel_size = voxel_size ? voxel_size : volume->grid.voxel_size;

    VW_SCRATCH(of_volume, volume->context);
    VW_SCRATCH(of_manager, manager->context);
    vertex_tables vertices;
    VW_TRY(describe_surface(volume, &of_volume, voxel_size, min_weight, &vertices));
    if (manager->context != volume->context) {
        VW_TRY(vw_context_wait(volume->context));
        VW_TRY(take_over(&of_manager, volume->context, &vertices.positions));
        VW_TRY(take_over(&of_manager, volume->context, &vertices.features));
    }
    const vw_status status = average_in_voxels(manager, &vertices, voxel_size, map, features);
    if (status != VW_OK) {
        vw_map_release(map);
        vw_release(manager->context, features->data);
        *features = (vw_tensor){0};
    }
    return status;
}
