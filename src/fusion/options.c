#include "fusion/options.h"

#include "core/geometry.h"
#include "core/options.h"
#include "core/status.h"
#include "fusion/raycast_math.h"

enum {
    MIN_DEPTH_SIDE = 16, /* pixels; the coarsest level must still have normals */
    MIN_TRUNCATION_VOXELS = 2,
    MAX_TRUNCATION_VOXELS = 64,
    DEFAULT_TRUNCATION_VOXELS = 5,
};

/* Four standard deviations of a Kinect's reading at 3 m, which small voxels need just as much. */
static const double NOISE_TRUNCATION = 0.05;

VW_OPTIONS_END_WITH(vw_fusion_options, keyframe_memory);

void vw_fusion_options_init(vw_fusion_options *options, size_t size)
{
    const vw_fusion_options defaults = {
        .depth_to_color = vw_pose_identity(),
        .depth_scale = 1000,
        .min_depth = 0.1,
        .max_depth = 3,
        .voxel_size = 0.01,
        .max_weight = 255,
        .first_pose = vw_pose_identity(),
        .close_loops = true,
        .keyframe_memory = 256000000,
    };
    vw_options_init(options, size, &defaults, sizeof defaults);
}

static vw_status check_range(const char *name, double value, double low, double high)
{
    if (!(value >= low && value <= high))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s is %g; it must be from %g to %g", name, value, low,
                       high);
    return VW_OK;
}

static vw_status resolve_sensor(vw_fusion_options *options)
{
    const vw_camera *camera = &options->depth_camera;
    VW_TRY(vw_camera_check(camera, "depth_camera"));
    if (camera->width < MIN_DEPTH_SIDE || camera->height < MIN_DEPTH_SIDE)
        return VW_FAIL(VW_ERROR_ARGUMENT, "depth_camera is %dx%d pixels; each side needs %d",
                       camera->width, camera->height, MIN_DEPTH_SIDE);
    if (options->color_camera.width)
        VW_TRY(vw_camera_check(&options->color_camera, "color_camera"));
    VW_TRY(vw_pose_check(&options->depth_to_color, "depth_to_color", &options->depth_to_color));
    VW_TRY(check_range("depth_scale", options->depth_scale, 1e-6, 1e9));
    VW_TRY(check_range("min_depth", options->min_depth, 0, INFINITY));
    if (!(options->max_depth > options->min_depth))
        return VW_FAIL(VW_ERROR_ARGUMENT, "max_depth is %g; it must be above min_depth, %g",
                       options->max_depth, options->min_depth);
    return VW_OK;
}

static vw_status resolve_volume(vw_fusion_options *options)
{
    const double voxel = options->voxel_size;
    VW_TRY(check_range("voxel_size", voxel, 1e-4, 10));
    if (options->max_depth > MAX_RAY_VOXELS * voxel)
        return VW_FAIL(VW_ERROR_ARGUMENT, "max_depth is %g; at this voxel_size the most is %g",
                       options->max_depth, MAX_RAY_VOXELS * voxel);

    if (options->truncation == 0) {
        const double for_noise = fmin(NOISE_TRUNCATION, 2 * DEFAULT_TRUNCATION_VOXELS * voxel);
        const double metres = fmax(DEFAULT_TRUNCATION_VOXELS * voxel, for_noise);
        /* To the picometre, so that it equals the same length when a user types it. */
        options->truncation = round(metres * 1e12) / 1e12;
    }
    const double rounding = 1 + 1e-9;
    VW_TRY(check_range("truncation", options->truncation, MIN_TRUNCATION_VOXELS * voxel / rounding,
                       MAX_TRUNCATION_VOXELS * voxel * rounding));
    VW_TRY(check_range("max_weight", options->max_weight, 1, MAX_COUNT));

    for (int axis = 0; axis < 3 && options->bounded; axis++) {
        const double low = options->bounds_min[axis];
        const double high = options->bounds_max[axis];
        if (!(low < high))
            return VW_FAIL(VW_ERROR_ARGUMENT, "the bounds along %c, %g to %g, hold nothing",
                           'x' + axis, low, high);
    }
    return VW_OK;
}

vw_status vw_fusion_options_resolve(const vw_fusion_options *given, vw_fusion_options *options)
{
    *options = vw_fusion_defaults();
    VW_TRY(vw_options_read(options, sizeof *options, given, "vw_fusion_defaults"));
    VW_TRY(resolve_sensor(options));
    return resolve_volume(options);
}
