#include "fusion/volume.h"

#include "core/geometry.h"
#include "core/status.h"
#include "device/builtin.h"
#include "fusion/allocate.h"
#include "fusion/integrate.h"
#include "fusion/marching.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 16384,  /* blocks: about a room at 1 cm */
    MIN_SLOTS_PER_BLOCK = 2, /* of the table, which rounds up to a power of two */
    /* Blocks from the origin to a camera. The keys' other half is left for what it sees. */
    MAX_CAMERA_BLOCKS = 1 << (BLOCK_KEY_BITS - 2),
    DEFAULT_MIN_WEIGHT = 3,
};

/* One of a grid's arrays with an entry for each block. */
typedef struct block_array {
    void *pointer; /* the address of the grid's pointer */
    size_t entry_bytes;
} block_array;

enum {
    MAX_ARRAYS = 6
};

static int list_arrays(voxel_grid *grid, bool has_color, block_array arrays[MAX_ARRAYS])
{
    const block_array all[MAX_ARRAYS] = {
        {&grid->headers, sizeof(block_header)},
        {&grid->neighbours, sizeof(int32_t[CELL_CORNERS])},
        {&grid->visible, sizeof(int32_t)},
        {&grid->voxels, sizeof(int32_t[BLOCK_VOXELS])},
        {&grid->red_green, sizeof(int32_t[BLOCK_VOXELS])},
        {&grid->blue_count, sizeof(int32_t[BLOCK_VOXELS])},
    };
    memcpy(arrays, all, sizeof all);
    return has_color ? MAX_ARRAYS : MAX_ARRAYS - 2;
}

static void *array_data(const block_array *array)
{
    void *data;
    memcpy(&data, array->pointer, sizeof data);
    return data;
}

/* An upper bound, which includes the block's share of the table. */
static size_t bytes_per_block(vw_volume *volume)
{
    block_array arrays[MAX_ARRAYS];
    size_t bytes = 2 * MIN_SLOTS_PER_BLOCK * sizeof(block_slot);
    for (int i = list_arrays(&volume->grid, volume->has_color, arrays); i-- > 0;)
        bytes += arrays[i].entry_bytes;
    return bytes;
}

static void free_storage(const vw_volume *volume, voxel_grid *grid)
{
    block_array arrays[MAX_ARRAYS];
    for (int i = list_arrays(grid, volume->has_color, arrays); i-- > 0;)
        vw_release(volume->context, array_data(&arrays[i]));
    vw_release(volume->context, grid->table.slots);
}

/* Fills `grid` with new storage of its capacity that holds the volume's blocks, but no table yet.
 */
static vw_status copy_storage(vw_volume *volume, voxel_grid *grid)
{
    block_array from[MAX_ARRAYS];
    block_array to[MAX_ARRAYS];
    list_arrays(&volume->grid, volume->has_color, from);
    const int count = list_arrays(grid, volume->has_color, to);
    for (int i = 0; i < count; i++)
        memset(to[i].pointer, 0, sizeof(void *));
    grid->table = (block_table){.bits = 1};
    while (1 << grid->table.bits < MIN_SLOTS_PER_BLOCK * grid->capacity)
        grid->table.bits++;

    VW_TRY(vw_allocate_zeroed(volume->context, sizeof(block_slot) << grid->table.bits,
                              &grid->table.slots));
    for (int i = 0; i < count; i++) {
        VW_TRY(
            vw_allocate_zeroed(volume->context, grid->capacity * to[i].entry_bytes, to[i].pointer));
        VW_TRY(vw_copy(volume->context, array_data(&to[i]), array_data(&from[i]),
                       volume->grid.capacity ? volume->blocks * to[i].entry_bytes : 0));
    }
    return VW_OK;
}

static vw_status resize(vw_volume *volume, int capacity)
{
    voxel_grid larger = volume->grid;
    larger.capacity = min_int(capacity, volume->max_blocks);
    const vw_status status = copy_storage(volume, &larger);
    if (status != VW_OK) {
        free_storage(volume, &larger);
        return status;
    }
    free_storage(volume, &volume->grid);
    volume->grid = larger;
    volume->info.bytes = larger.capacity * bytes_per_block(volume);
    return VW_OK;
}

static vw_status set_limits(vw_volume *volume, const vw_fusion_options *options)
{
    const size_t block_bytes = bytes_per_block(volume);
    volume->max_blocks = MAX_BLOCKS;
    if (options->memory_limit && options->memory_limit / block_bytes < MAX_BLOCKS)
        volume->max_blocks = (int)(options->memory_limit / block_bytes);
    if (volume->max_blocks < 2)
        return VW_FAIL(VW_ERROR_ARGUMENT, "memory_limit is %zu bytes, which is not even one block",
                       options->memory_limit);

    voxel_grid *grid = &volume->grid;
    const double reach = 2.0 * MAX_CAMERA_BLOCKS * BLOCK_SIDE;
    grid->bounded = options->bounded;
    for (int axis = 0; axis < 3 && grid->bounded; axis++) {
        const double lowest = ceil(options->bounds_min[axis] / grid->voxel_size - 0.5);
        const double highest = floor(options->bounds_max[axis] / grid->voxel_size - 0.5);
        grid->lowest[axis] = (int)fmin(fmax(lowest, -reach), reach);
        grid->highest[axis] = (int)fmin(fmax(highest, -reach), reach);
    }
    return VW_OK;
}

vw_status vw_volume_init(vw_context *context, const vw_fusion_options *options, bool has_color,
                         vw_volume *volume)
{
    *volume = (vw_volume){
        .context = context,
        .grid = {.voxel_size = options->voxel_size,
                 .truncation = (float)options->truncation,
                 .max_weight = (float)options->max_weight},
        .blocks = 1,
        .has_color = has_color,
        .info = {.voxel_size = options->voxel_size, .truncation = options->truncation},
        .options = *options,
    };
    VW_TRY(set_limits(volume, options));
    VW_TRY(vw_builtins_load(context, VW_ALLOCATE_KERNELS));
    VW_TRY(vw_builtins_load(context, VW_INTEGRATE_KERNELS));
    return resize(volume, FIRST_CAPACITY);
}

void vw_volume_release(vw_volume *volume)
{
    if (!volume->context)
        return;
    vw_picture_destroy(volume->context, &volume->picture);
    free_storage(volume, &volume->grid);
    free(volume->views);
}

void vw_volume_destroy(vw_volume **volume)
{
    if (!volume || !*volume)
        return;
    if (!(*volume)->fusion) {
        if ((*volume)->context)
            vw_context_drain((*volume)->context); /* a query may be on another stream */
        vw_volume_release(*volume);
        free(*volume);
    }
    *volume = NULL;
}

vw_status vw_volume_grow(vw_volume *volume)
{
    const int capacity = volume->grid.capacity;
    vw_status status;
    if (capacity < volume->max_blocks)
        status = resize(volume, 2 * capacity);
    else
        status =
            VW_FAIL(VW_ERROR_MEMORY, "the volume has reached %s, %.0f MB; larger voxels need less",
                    capacity == MAX_BLOCKS ? "its greatest size" : "its memory limit",
                    1e-6 * (double)volume->info.bytes);
    VW_TRY(vw_rebuild_table(volume->context, &volume->grid, volume->blocks));
    return status;
}

vw_status vw_volume_reserve(vw_volume *volume, size_t blocks)
{
    if (blocks > (size_t)volume->max_blocks)
        return VW_FAIL(VW_ERROR_MEMORY, "the volume needs %.0f MB, which is over its memory limit",
                       ceil(1e-6 * (double)(blocks * bytes_per_block(volume))));
    const int room_to_go_on = (int)blocks / 4;
    return (int)blocks > volume->grid.capacity ? resize(volume, (int)blocks + room_to_go_on)
                                               : VW_OK;
}

vw_status vw_volume_clear(vw_volume *volume)
{
    block_array arrays[MAX_ARRAYS];
    for (int i = list_arrays(&volume->grid, volume->has_color, arrays); i-- > 0;)
        VW_TRY(vw_fill(volume->context, array_data(&arrays[i]), 0,
                       volume->blocks * arrays[i].entry_bytes));
    volume->blocks = 1;
    volume->info.blocks = volume->frames = 0;
    return vw_rebuild_table(volume->context, &volume->grid, volume->blocks);
}

void vw_volume_count_frame(vw_volume *volume, int blocks, bool with_depth, bool with_color)
{
    volume->blocks = blocks;
    volume->info.blocks = blocks - 1;
    volume->saw_color |= with_color;
    volume->frames += with_depth;
}

vw_status vw_volume_check_pose(const vw_volume *volume, const vw_pose *pose, const char *name,
                               vw_pose *repaired)
{
    VW_TRY(vw_pose_check(pose, name, repaired));
    const double reach = (double)MAX_CAMERA_BLOCKS * BLOCK_SIDE * volume->grid.voxel_size;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(pose->translation[axis]) > reach)
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "%s is %.0f m from the origin, and voxels of this size reach %.0f m; "
                           "subtract an offset from the poses",
                           name, fabs(pose->translation[axis]), reach);
    return VW_OK;
}

viewpoint vw_volume_viewpoint(const vw_volume *volume)
{
    return (viewpoint){.old_blocks = volume->blocks, .blocks = volume->blocks};
}

const vw_volume_info *vw_volume_get_info(const vw_volume *volume)
{
    return &volume->info;
}

static vw_status plan_marching(const vw_volume *volume, int min_weight, vw_marching *job)
{
    if (min_weight < 0 || min_weight > MAX_COUNT)
        return VW_FAIL(VW_ERROR_ARGUMENT, "min_weight is %d; it must be 0 to %d", min_weight,
                       MAX_COUNT);
    if (min_weight == 0) {
        const int64_t half = volume->frames / 2;
        min_weight = half < DEFAULT_MIN_WEIGHT ? max_int((int)half, 1) : DEFAULT_MIN_WEIGHT;
    }
    *job = (vw_marching){volume->context, &volume->grid, volume->blocks, min_weight,
                         volume->saw_color};
    return VW_OK;
}

vw_status vw_volume_mesh(vw_volume *volume, int min_weight, vw_mesh **mesh)
{
    VW_REQUIRE(mesh);
    *mesh = NULL;
    VW_REQUIRE(volume);
    vw_marching job;
    VW_TRY(plan_marching(volume, min_weight, &job));
    return vw_march_to_host(&job, mesh);
}

vw_status vw_volume_surface(vw_volume *volume, int min_weight, vw_buffers *buffers, vw_mesh *mesh)
{
    vw_marching job;
    VW_TRY(plan_marching(volume, min_weight, &job));
    return vw_march_on_device(&job, buffers, mesh);
}
