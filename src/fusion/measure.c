#include "fusion/measure.h"

#include "core/status.h"
#include "device/builtin.h"
#include "device/tensor.h"
#include "fusion/measure_math.h"

#include <assert.h>
#include <inttypes.h>

static_assert(LEVELS == VW_PYRAMID_LEVELS, "kernels cannot read the public header");

static const char KERNELS[] = "fusion/measure.cu";

/* Takes planes from `storage` at `*used`, and returns the first one's first pixel. With null
 * storage it only counts. */
static void *take_planes(char *storage, size_t *used, const level_maps *level, int count,
                         size_t element)
{
    const size_t alignment = ROW_ALIGNMENT * sizeof(float);
    const size_t first_pixel = *used + element * (MAP_BORDER + 1) * level->stride;
    *used += (element * count * level->plane + alignment - 1) / alignment * alignment;
    return storage ? storage + first_pixel : NULL;
}

/* Returns the bytes of storage that the maps take. */
static size_t lay_out(const vw_fusion_options *options, char *storage, frame_maps *maps)
{
    const vw_camera *camera = &options->depth_camera;
    size_t used = 0;
    for (int i = 0; i < LEVELS; i++) {
        level_maps *level = &maps->levels[i];
        level->camera = pinhole_at_level(camera, i);
        /* The zeros after one row are also those before the next, hence one more row on top. */
        level->stride = ROW_ALIGNMENT * (groups_of(level->camera.width, ROW_ALIGNMENT) + 1);
        level->plane = level->stride * (level->camera.height + 2 * MAP_BORDER + 1);
        level->vertices = take_planes(storage, &used, level, 3, sizeof(float));
        level->normals = take_planes(storage, &used, level, 3, sizeof(float));
        level->valid = take_planes(storage, &used, level, 1, sizeof(uint8_t));
    }
    maps->raw_depth = take_planes(storage, &used, &maps->levels[0], 1, sizeof(float));
    maps->slant = take_planes(storage, &used, &maps->levels[COARSEST], 1, sizeof(float));
    if (!options->color_camera.width || options->fast)
        return used;

    const level_maps *detail = &maps->levels[maps->detail];
    maps->registered = take_planes(storage, &used, detail, 1, sizeof(int32_t));
    maps->raw_brightness = take_planes(storage, &used, detail, 1, sizeof(float));
    for (level_maps *level = &maps->levels[maps->detail]; level < maps->levels + LEVELS; level++)
        level->brightness = take_planes(storage, &used, level, 1, sizeof(float));
    return used;
}

static size_t pixel_count(const vw_camera *camera)
{
    return (size_t)camera->width * (size_t)camera->height;
}

vw_status vw_measurer_create(vw_context *context, const vw_fusion_options *options, int detail,
                             const frame_format *format, vw_measurer *measurer)
{
    frame_maps *maps = &measurer->maps;
    const vw_camera *camera = &options->depth_camera;
    /* A reading of exactly the limit stays in range whichever way its product is rounded. */
    const double margin = 1 + 1e-6;
    maps->format = format;
    maps->detail = detail;
    maps->metres_per_unit = (float)(1 / options->depth_scale);
    maps->min_depth = (float)(options->min_depth / margin);
    maps->max_depth = (float)(options->max_depth * margin);

    VW_TRY(vw_allocate_zeroed(context, lay_out(options, NULL, maps), &measurer->storage));
    lay_out(options, measurer->storage, maps);
    VW_TRY(vw_upload_create(context, pixel_count(camera) * sizeof(float), &measurer->depth));
    maps->input_depth = measurer->depth.on_device;

    if (options->color_camera.width) {
        const size_t pixels = pixel_count(&options->color_camera);
        maps->color_camera = pinhole_at_level(&options->color_camera, 0);
        maps->depth_to_color = motion_from_pose(&options->depth_to_color, 1, 1);
        VW_TRY(vw_allocate_zeroed(context, pixels * sizeof *maps->color, &maps->color));
        VW_TRY(vw_upload_create(context, 3 * pixels, &measurer->color));
        maps->input_color = measurer->color.on_device;
    }
    return vw_builtins_load(context, KERNELS);
}

void vw_measurer_destroy(vw_context *context, vw_measurer *measurer)
{
    vw_release(context, measurer->storage);
    vw_release(context, measurer->maps.color);
    vw_upload_destroy(context, &measurer->depth);
    vw_upload_destroy(context, &measurer->color);
}

static vw_status check_image(const vw_context *context, const vw_tensor *image, const char *name,
                             const pinhole *camera, int channels)
{
    VW_TRY(vw_tensor_check(context, image, name));
    if (image->rank == 3 ? image->shape[2] != channels : image->rank != 2 || channels != 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s must have the shape [height, width%s]", name,
                       channels == 1 ? "" : ", 3");
    if (image->shape[0] != camera->height || image->shape[1] != camera->width)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %" PRId64 "x%" PRId64 ", but its camera is %dx%d",
                       name, image->shape[1], image->shape[0], camera->width, camera->height);
    if (image->strides[1] != channels || (channels > 1 && image->strides[2] != 1) ||
        image->strides[0] < (int64_t)channels * camera->width)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s must be stored row by row, with adjacent pixels",
                       name);
    return VW_OK;
}

vw_status vw_measurer_upload(vw_context *context, vw_measurer *measurer, const vw_tensor *depth,
                             const vw_tensor *color)
{
    const frame_maps *maps = &measurer->maps;
    if (depth->dtype != VW_UINT16 && depth->dtype != VW_FLOAT32)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the depth image must be uint16 or float32");
    VW_TRY(check_image(context, depth, "the depth image", &maps->levels[0].camera, 1));
    if (color) {
        if (!maps->color)
            return VW_FAIL(VW_ERROR_ARGUMENT, "a colour image needs the option color_camera");
        if (color->dtype != VW_UINT8)
            return VW_FAIL(VW_ERROR_ARGUMENT, "the colour image must be uint8");
        VW_TRY(check_image(context, color, "the colour image", &maps->color_camera, 3));
        VW_TRY(vw_upload_image(context, &measurer->color, color));
    }
    return vw_upload_image(context, &measurer->depth, depth);
}

/* A thread for each pixel of `camera`, `layers` times over. */
static vw_status launch(vw_context *context, const char *name, const pinhole *camera, int layers,
                        const measure_pass *pass)
{
    const vw_builtin kernel = {
        .program = KERNELS,
        .name = name,
        .groups = {groups_of(camera->width, PIXEL_GROUP_WIDTH),
                   groups_of(camera->height, PIXEL_GROUP_HEIGHT), layers},
        .threads = {PIXEL_GROUP_WIDTH, PIXEL_GROUP_HEIGHT},
    };
    return vw_builtin_launch(context, &kernel, pass);
}

static vw_status launch_brightness(vw_context *context, const frame_maps *maps)
{
    measure_pass pass = {*maps, maps->detail};
    const pinhole *camera = &maps->levels[maps->detail].camera;
    VW_TRY(launch(context, "brightness_register", camera, 1, &pass));
    VW_TRY(launch(context, "brightness_smooth", camera, 1, &pass));
    while (++pass.level < LEVELS)
        VW_TRY(launch(context, "brightness_halve", &maps->levels[pass.level].camera, 1, &pass));
    return VW_OK;
}

vw_status vw_measure(vw_context *context, const frame_maps *maps)
{
    if (!vw_on_gpu(context)) {
        VW_SIMD_PICK(vw_measure_cpu, context->simd)(context->pool, maps);
        return VW_OK;
    }
    measure_pass pass = {.maps = *maps};
    const pinhole *finest = &maps->levels[0].camera;
    if (maps->color)
        VW_TRY(launch(context, "measure_color", &maps->color_camera, 1, &pass));
    VW_TRY(launch(context, "measure_convert", finest, 1, &pass));
    VW_TRY(launch(context, "measure_filter", finest, 1, &pass));
    for (pass.level = 1; pass.level < LEVELS; pass.level++)
        VW_TRY(launch(context, "measure_halve", &maps->levels[pass.level].camera, 1, &pass));
    if (maps->registered)
        VW_TRY(launch_brightness(context, maps));
    return launch(context, "measure_surfaces", finest, LEVELS, &pass);
}

vw_status vw_measured_map(const vw_context *context, const frame_maps *maps, vw_frame_map map,
                          int level, vw_tensor *view)
{
    const int coarsest = map == VW_FRAME_RAW_DEPTH ? 0 : LEVELS - 1;
    if (level < 0 || level > coarsest)
        return VW_FAIL(VW_ERROR_ARGUMENT, "this map has the levels 0 to %d, not %d", coarsest,
                       level);
    const level_maps *from = &maps->levels[level];
    const struct {
        void *data;
        vw_dtype dtype;
        int channels;
    } kinds[] = {
        [VW_FRAME_RAW_DEPTH] = {maps->raw_depth, VW_FLOAT32, 1},
        [VW_FRAME_DEPTH] = {level_depth(from), VW_FLOAT32, 1},
        [VW_FRAME_VERTICES] = {from->vertices, VW_FLOAT32, 3},
        [VW_FRAME_NORMALS] = {from->normals, VW_FLOAT32, 3},
        [VW_FRAME_VALID] = {from->valid, VW_UINT8, 1},
    };
    if ((size_t)map >= sizeof kinds / sizeof *kinds)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%d is not a vw_frame_map", (int)map);

    *view = vw_tensor_image(kinds[map].data, kinds[map].dtype, from->camera.width,
                            from->camera.height, kinds[map].channels);
    view->device = context->device;
    view->strides[0] = from->stride;
    view->strides[1] = 1;
    view->strides[2] = from->plane;
    return VW_OK;
}
