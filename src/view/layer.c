/* Layers' lifetimes, and those that take little making. */
#include "view/layer.h"

#include "core/tensor.h"
#include "view/pixels.h"
#include "view/player.h"
#include "view/sharing.h"

#include <voxweld/memory.h>

#include <stdlib.h>

const vw_ink VW_PATH_INK = {{1, 0.55f, 0.1f, 1}, 2.5f};
const vw_ink VW_CAMERA_INK = {{0.3f, 0.85f, 1, 1}, 1.6f};

void vw_layer_destroy(layer **old)
{
    layer *self = *old;
    if (!self)
        return;
    vw_player_destroy(&self->player);
    vw_shared_destroy(&self->buffers.positions);
    vw_shared_destroy(&self->buffers.normals);
    vw_shared_destroy(&self->buffers.colors);
    vw_shared_destroy(&self->buffers.triangles);
    vw_shared_destroy(&self->places);
    if (self->kind != VW_LAYER_IMAGE)
        vw_shared_destroy(&self->image);
    if (self->texture && vw_sharing_enter(self->sharing) == VW_OK)
        vw_glDeleteTextures(1, &self->texture);
    vw_polyline_release(&self->path);
    vw_polyline_release(&self->cameras);
    free(self);
    *old = NULL;
}

vw_status vw_layer_upload(vw_sharing *sharing, vw_dtype dtype, int64_t rows, int64_t columns,
                          const void *host, vw_shared **shared)
{
    vw_tensor mapped;
    VW_TRY(vw_shared_create(sharing, VW_SHARED_VERTICES, dtype, 2, (int64_t[]){rows, columns},
                            shared));
    VW_TRY(vw_shared_map(shared, 1, VW_ACCESS_WRITE, &mapped));
    VW_TRY(vw_copy(sharing->info.context, mapped.data, host, vw_tensor_span(&mapped)));
    return vw_shared_unmap(shared, 1);
}

vw_status vw_layer_from_image(vw_shared *image, vw_outline *outline, layer *made)
{
    if (image->kind == VW_SHARED_VERTICES)
        return VW_FAIL(VW_ERROR_ARGUMENT, "an image is VW_SHARED_PIXELS or VW_SHARED_TEXTURE");
    made->kind = VW_LAYER_IMAGE;
    made->image = image;
    made->sharing = image->sharing;
    made->texture = vw_pixels_new_texture();
    outline->up = (vw_vector){0, -1, 0};
    outline->forward = (vw_vector){0, 0, 1};
    VW_TRY(vw_outline_add(outline, (vw_vector){0}));
    const int64_t *shape = image->tensor.shape;
    return vw_outline_add(outline, (vw_vector){(double)shape[1], (double)shape[0], 0});
}

/* A path does not say what its camera saw, so this is a usual one. */
static void add_cameras(const vw_trajectory *known, vw_polyline *cameras)
{
    const vw_camera usual = {.width = 4, .height = 3, .fx = 3.5, .fy = 3.5, .cx = 2, .cy = 1.5};
    const vw_vector start = pose_origin(&known->poses[0].pose);
    double extent = 0;
    for (size_t i = 0; i < known->count; i++)
        extent =
            fmax(extent, vector_length(vector_subtract(pose_origin(&known->poses[i].pose), start)));
    const double depth = fmax(0.1, 0.06 * extent); /* metres */
    vw_polyline_frustum(cameras, &usual, &known->poses[0].pose, depth);
    vw_polyline_frustum(cameras, &usual, &known->poses[known->count - 1].pose, depth);
}

static vw_status trace(const vw_trajectory *trajectory, vw_trajectory *known, vw_outline *outline,
                       layer *made)
{
    const size_t step = trajectory->count / 512 + 1; /* so as not to outvote what was seen */
    for (size_t i = 0; i < trajectory->count; i++) {
        const vw_timed_pose *timed = &trajectory->poses[i];
        const vw_vector place = pose_origin(&timed->pose);
        if (!isfinite(vector_dot(place, place))) {
            vw_polyline_lift(&made->path);
            continue;
        }
        vw_polyline_add(&made->path, place);
        known->poses[known->count++] = *timed;
        if (i % step == 0)
            VW_TRY(vw_outline_add(outline, place));
    }
    if (known->count == 0)
        return VW_OK;
    vw_outline_follow(outline, known);
    add_cameras(known, &made->cameras);
    for (size_t i = 0; i < made->cameras.count; i++) {
        const float *corner = made->cameras.points[i];
        const vw_vector offset = {corner[0], corner[1], corner[2]};
        VW_TRY(vw_outline_add(outline, vector_step(made->cameras.origin, offset, 1)));
    }
    return VW_OK;
}

vw_status vw_layer_from_trajectory(const vw_trajectory *trajectory, vw_outline *outline,
                                   layer *made)
{
    if (trajectory->count && !trajectory->poses)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the trajectory's poses are null");
    made->kind = VW_LAYER_PATH;
    vw_trajectory known = {.poses = calloc(trajectory->count + 1, sizeof *known.poses)};
    const vw_status status =
        known.poses ? trace(trajectory, &known, outline, made) : VW_OUT_OF_MEMORY();
    free(known.poses);
    return status;
}
