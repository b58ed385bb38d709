/* vw_volume_raycast(): the images that a caller sees, as against the tracker's surfel map. */
#include "core/geometry.h"
#include "core/status.h"
#include "device/context.h"
#include "device/tensor.h"
#include "fusion/volume.h"

#include <string.h>

enum {
    IMAGES = 4
};

static const struct image_kind {
    const char *name;
    size_t offset;
    vw_dtype dtype;
    int channels;
} KINDS[IMAGES] = {
    {"images.depth", offsetof(vw_raycast, depth), VW_FLOAT32, 1},
    {"images.vertices", offsetof(vw_raycast, vertices), VW_FLOAT32, 3},
    {"images.normals", offsetof(vw_raycast, normals), VW_FLOAT32, 3},
    {"images.color", offsetof(vw_raycast, color), VW_UINT8, 3},
};

static vw_tensor *image_in(const vw_raycast *images, const struct image_kind *kind)
{
    return (vw_tensor *)((const char *)images + kind->offset);
}

static vw_tensor image_for(const vw_camera *camera, const struct image_kind *kind)
{
    return vw_tensor_image(NULL, kind->dtype, camera->width, camera->height, kind->channels);
}

void vw_picture_destroy(vw_context *context, vw_picture *picture)
{
    vw_raycaster_destroy(context, &picture->caster);
    vw_release(context, picture->view);
    for (int i = 0; i < IMAGES; i++)
        vw_release(context, image_in(&picture->images, &KINDS[i])->data);
    *picture = (vw_picture){0};
}

/* Keeps the memory of the previous picture if it has the same size. */
static vw_status fit_picture(vw_context *context, const vw_camera *camera, vw_picture *picture)
{
    const pinhole lens = pinhole_at_level(camera, 0);
    pinhole *current = &picture->caster.map.camera;
    if (current->width == lens.width && current->height == lens.height) {
        *current = lens;
        return VW_OK;
    }
    vw_picture_destroy(context, picture);
    vw_status status = vw_raycaster_create(context, &lens, &picture->caster);
    if (status == VW_OK)
        status = vw_allocate_zeroed(context, sizeof *picture->view, &picture->view);
    if (status != VW_OK)
        vw_picture_destroy(context, picture);
    return status;
}

static vw_status create_missing_images(vw_context *context, const vw_camera *camera,
                                       vw_raycast *images)
{
    for (int i = 0; i < IMAGES; i++) {
        vw_tensor *image = image_in(images, &KINDS[i]);
        const vw_tensor form = image_for(camera, &KINDS[i]);
        if (!image->data)
            VW_TRY(vw_tensor_create(context, form.dtype, form.rank, form.shape, NULL, image));
    }
    return VW_OK;
}

static vw_status check_images(const vw_context *context, const vw_camera *camera,
                              const vw_raycast *images)
{
    for (int i = 0; i < IMAGES; i++) {
        const vw_tensor *image = image_in(images, &KINDS[i]);
        const vw_tensor form = image_for(camera, &KINDS[i]);
        VW_TRY(vw_check_on_device(context, image, KINDS[i].name));
        if (image->dtype != form.dtype || image->rank != form.rank ||
            memcmp(image->shape, form.shape, form.rank * sizeof *form.shape) != 0 ||
            !vw_tensor_is_packed(image))
            return VW_FAIL(VW_ERROR_ARGUMENT, "%s must be densely packed %s %s", KINDS[i].name,
                           vw_dtype_name(form.dtype), vw_shape_of(&form).text);
    }
    return VW_OK;
}

static vw_status prepare(vw_volume *volume, const vw_camera *camera, const vw_pose *pose,
                         double max_depth, vw_pose *placed)
{
    VW_REQUIRE(volume);
    VW_REQUIRE(camera);
    VW_REQUIRE(pose);
    VW_TRY(vw_camera_check(camera, "the camera"));
    VW_TRY(vw_volume_check_pose(volume, pose, "the pose", placed));
    if (!(max_depth > 0))
        return VW_FAIL(VW_ERROR_ARGUMENT, "max_depth is %g; it must be above zero", max_depth);
    return fit_picture(volume->context, camera, &volume->picture);
}

static vw_status draw(vw_volume *volume, const vw_pose *placed, double max_depth,
                      const vw_raycast *images)
{
    vw_context *context = volume->context;
    const vw_picture *picture = &volume->picture;
    viewpoint view = vw_volume_viewpoint(volume);
    place_viewpoint(&view, placed, volume->grid.voxel_size);
    VW_TRY(vw_copy(context, picture->view, &view, sizeof view));

    const shade_pass pass = {
        .cast = {.grid = volume->grid,
                 .view = picture->view,
                 .target = picture->caster.map,
                 .ranges = picture->caster.ranges,
                 .window = picture->caster.window,
                 .max_depth = (float)fmin(max_depth, MAX_RAY_VOXELS * volume->grid.voxel_size)},
        .to_world = motion_from_pose(placed, 1, 1),
        .depth = images->depth.data,
        .vertices = images->vertices.data,
        .normals = images->normals.data,
        .color = images->color.data,
    };
    VW_TRY(vw_cast_rays(context, &pass.cast));
    return vw_shade(context, &pass);
}

vw_status vw_volume_raycast(vw_volume *volume, const vw_camera *camera, const vw_pose *pose,
                            double max_depth, const vw_raycast **images)
{
    VW_REQUIRE(images);
    *images = NULL;
    vw_pose placed;
    VW_TRY(prepare(volume, camera, pose, max_depth, &placed));
    VW_TRY(create_missing_images(volume->context, camera, &volume->picture.images));
    VW_TRY(draw(volume, &placed, max_depth, &volume->picture.images));
    VW_TRY(vw_context_wait(volume->context));
    *images = &volume->picture.images;
    return VW_OK;
}

vw_status vw_volume_raycast_into(vw_volume *volume, const vw_camera *camera, const vw_pose *pose,
                                 double max_depth, const vw_raycast *images)
{
    VW_REQUIRE(images);
    vw_pose placed;
    VW_TRY(prepare(volume, camera, pose, max_depth, &placed));
    VW_TRY(check_images(volume->context, camera, images));
    return draw(volume, &placed, max_depth, images);
}
