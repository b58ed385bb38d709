#include "view/snapshot.h"

#include "fusion/fusion.h"
#include "view/sharing.h"
#include "view/table.h"

#include <limits.h>
#include <string.h>

_Static_assert((int)REACH_PLANES == (int)VW_RIG_SIDES, "a plane for each side");

static const struct {
    vw_dtype dtype;
    int channels;
} FORMS[VW_SNAPSHOT_MAPS] = {
    {VW_UINT8, 4},   {VW_FLOAT32, 3}, {VW_FLOAT32, 3}, {VW_FLOAT32, 1},
    {VW_FLOAT32, 3}, {VW_FLOAT32, 3}, {VW_UINT8, 3},   {VW_FLOAT32, 1},
    {VW_FLOAT32, 3}, {VW_FLOAT32, 3}, {VW_UINT8, 3},
};

vw_area vw_free_area(vw_area picture, const vw_camera *sensor)
{
    const double panel = picture.height / 3.0 * sensor->width / sensor->height;
    const int left = (int)fmin(panel, picture.width / 3.0);
    return (vw_area){left, 0, picture.width - left, picture.height};
}

vw_status vw_snapshot_lend(vw_sharing *sharing, vw_area picture, const vw_camera *sensor,
                           vw_snapshot *snapshot)
{
    const vw_area area = snapshot->free_area = vw_free_area(picture, sensor);
    snapshot->sensor = *sensor;
    for (int i = 0; i < VW_SNAPSHOT_MAPS; i++) {
        const bool is_free = i >= VW_FREE_DEPTH;
        const int64_t shape[] = {is_free ? area.height : sensor->height,
                                 is_free ? area.width : sensor->width, FORMS[i].channels};
        vw_shared **buffer = &snapshot->buffers[i];
        if (!*buffer)
            VW_TRY(vw_shared_create(sharing, VW_SHARED_VERTICES, FORMS[i].dtype, 3, shape, buffer));
        else if (memcmp((*buffer)->tensor.shape, shape, sizeof shape) != 0)
            VW_TRY(vw_shared_resize(*buffer, shape));
    }
    VW_TRY(vw_shared_map(snapshot->buffers, VW_SNAPSHOT_MAPS, VW_ACCESS_WRITE, snapshot->maps));
    /* The fusion's stream is not ordered after the mapping, and must not wait for it. */
    return vw_context_wait(sharing->info.context);
}

void vw_snapshot_release(vw_snapshot *snapshot)
{
    for (int i = 0; i < VW_SNAPSHOT_MAPS; i++)
        vw_shared_destroy(&snapshot->buffers[i]);
    vw_polyline_release(&snapshot->path);
}

static vw_status copy_measured(vw_snapshot *snapshot, vw_fusion *fusion)
{
    const frame_maps *maps = &fusion->measurer.maps;
    vw_tensor map;
    VW_TRY(vw_fusion_map(fusion, VW_FRAME_RAW_DEPTH, 0, &map));
    map.rank = 3;
    map.shape[2] = 1;
    const double gain = -1 / (maps->max_depth - maps->min_depth); /* near is red */
    const paint_pass painting = {vw_table_view(&map),
                                 PAINT_RAMP,
                                 gain,
                                 -gain * maps->max_depth,
                                 .zero_is_missing = true,
                                 .to = snapshot->maps[VW_INPUT_COLORS].data};
    VW_TRY(vw_each_paint_row(fusion->context, &painting, painting.from.rows));
    for (int i = 0; i < 2; i++) {
        VW_TRY(vw_fusion_map(fusion, i == 0 ? VW_FRAME_VERTICES : VW_FRAME_NORMALS, 0, &map));
        const interleave_pass pass = {map.data, (int)map.strides[0], (int)map.strides[2],
                                      snapshot->sensor.width,
                                      snapshot->maps[VW_MEASURED_VERTICES + i].data};
        VW_TRY(
            vw_each_interleave_pixel(fusion->context, &pass, snapshot->sensor.height, pass.width));
    }
    return VW_OK;
}

/* Raises `reach`, which is along `normals`, to that of the blocks that hold a surface. */
static vw_status reach_of_volume(const vw_volume *volume, vw_vector anchor,
                                 const vw_vector normals[VW_RIG_SIDES], double reach[VW_RIG_SIDES])
{
    const double side = BLOCK_SIDE * volume->grid.voxel_size;
    const vw_vector to_centre = vector_step((vw_vector){0.5, 0.5, 0.5}, anchor, -1 / side);
    reach_pass pass = {.blocks = (const int32_t *)volume->grid.headers};
    int greatest[VW_RIG_SIDES]; /* in voxels, from the anchor */
    for (int i = 0; i < VW_RIG_SIDES; i++) {
        const vw_vector n = vector_scale(normals[i], BLOCK_SIDE);
        memcpy(pass.planes[i], (double[]){n.x, n.y, n.z, vector_dot(n, to_centre)},
               sizeof *pass.planes);
        greatest[i] = INT_MIN;
    }
    VW_SCRATCH(scratch, volume->context);
    VW_TRY(VW_UPLOAD(&scratch, greatest, VW_RIG_SIDES, &pass.greatest));
    VW_TRY(vw_each_reach_block(volume->context, &pass, volume->blocks));
    VW_TRY(vw_download(volume->context, greatest, pass.greatest, sizeof greatest));
    for (int i = 0; i < VW_RIG_SIDES; i++)
        reach[i] =
            fmax(reach[i], greatest[i] * volume->grid.voxel_size + vector_dot(normals[i], anchor));
    return VW_OK;
}

/* It faces what the sensor has faced of late. The whole path's mean would whirl as a loop closes.
 */
static void aim_camera(vw_wish *wish, const vw_trajectory *path)
{
    const size_t lately = 90; /* frames */
    const size_t first = path->count > lately ? path->count - lately : 0;
    vw_outline whole = {0}, latest = {0};
    vw_outline_follow(&whole, path);
    vw_outline_follow(&latest, first ? &(vw_trajectory){lately, path->poses + first} : path);
    const vw_vector up = vector_length(wish->up) > 0 ? wish->up : whole.up;
    vw_rig_aim(&wish->rig, up, whole.forward);
    const double pitch = wish->rig.pitch;
    vw_rig_aim(&wish->rig, up, latest.forward);
    wish->rig.pitch = pitch;
}

static vw_status place_camera(vw_snapshot *snapshot, const vw_volume *volume,
                              const vw_trajectory *path)
{
    vw_wish *wish = &snapshot->wish;
    if (wish->aims)
        aim_camera(wish, path);
    if (!wish->fits)
        return VW_OK;
    const double aspect = (double)snapshot->free_area.width / snapshot->free_area.height;
    const double round_sensor = 0.2; /* metres */
    const vw_vector sensor = pose_origin(&snapshot->state.pose);
    vw_vector normals[VW_RIG_SIDES];
    double reach[VW_RIG_SIDES];
    vw_rig_sides(&wish->rig, aspect, normals);
    for (int i = 0; i < VW_RIG_SIDES; i++) {
        reach[i] = vector_dot(normals[i], sensor);
        for (size_t k = 0; k < path->count; k++)
            reach[i] = greater(vector_dot(normals[i], pose_origin(&path->poses[k].pose)), reach[i]);
        reach[i] += round_sensor;
    }
    VW_TRY(reach_of_volume(volume, sensor, normals, reach));
    vw_rig_fit(&wish->rig, aspect, reach);
    return VW_OK;
}

/* Into the start of the four buffers from `first`. */
static vw_status cast(vw_snapshot *snapshot, vw_volume *volume, int first, const vw_camera *whole,
                      const vw_pose *pose, double max_depth)
{
    const vw_camera camera = vw_camera_resize(whole, groups_of(whole->width, snapshot->coarseness),
                                              groups_of(whole->height, snapshot->coarseness));
    vw_tensor *maps = &snapshot->maps[first];
    for (int i = 0; i < 4; i++) {
        maps[i] = vw_tensor_image(maps[i].data, maps[i].dtype, camera.width, camera.height,
                                  FORMS[first + i].channels);
        maps[i].device = volume->context->device;
    }
    const vw_raycast images = {maps[0], maps[1], maps[2], maps[3]};
    return vw_volume_raycast_into(volume, &camera, pose, max_depth, &images);
}

vw_status vw_snapshot_fill(vw_snapshot *snapshot, vw_fusion *fusion, const vw_trajectory *path)
{
    const vw_device ours = snapshot->maps[0].device, theirs = fusion->context->device;
    if (ours.type != theirs.type || ours.index != theirs.index)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the fusion is on %s, and the viewer on another device",
                       vw_context_name(fusion->context));
    vw_volume *volume = &fusion->volume;
    snapshot->state = fusion->state;
    snapshot->has_color = volume->saw_color;
    vw_polyline_release(&snapshot->path);
    for (size_t i = 0; i < path->count; i++)
        vw_polyline_add(&snapshot->path, pose_origin(&path->poses[i].pose));

    VW_TRY(place_camera(snapshot, volume, path));
    const vw_sight sight = vw_rig_sight(&snapshot->wish.rig, snapshot->free_area);
    const int width = sight.area.width, height = sight.area.height;
    const vw_camera lens = {
        width, height, sight.focal, sight.focal, (width - 1) / 2.0, (height - 1) / 2.0};
    VW_TRY(copy_measured(snapshot, fusion));
    VW_TRY(cast(snapshot, volume, VW_MODEL_DEPTH, &snapshot->sensor, &snapshot->state.pose,
                2 * fusion->measurer.maps.max_depth));
    VW_TRY(cast(snapshot, volume, VW_FREE_DEPTH, &lens, &sight.pose, INFINITY));
    return vw_stream_wait(vw_context_stream(fusion->context));
}
