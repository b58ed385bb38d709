#include "io/calibration.h"

#include "core/geometry.h"
#include "core/number.h"
#include "io/calibration_file.h"

#include <math.h>

static const double MILLIMETRES = 1000;

static bool is_given(const double intrinsics[4])
{
    return intrinsics[0] != 0 || intrinsics[1] != 0 || intrinsics[2] != 0 || intrinsics[3] != 0;
}

static vw_lens lens_of(const double intrinsics[4])
{
    return (vw_lens){.camera = {0, 0, intrinsics[0], intrinsics[1], intrinsics[2], intrinsics[3]}};
}

/* Whether the principal point is near the middle of an image of that size. */
static bool is_centred(const vw_camera *lens, const vw_camera *size)
{
    const double most = 0.2;
    return fabs(lens->cx / size->width - 0.5) <= most &&
           fabs(lens->cy / size->height - 0.5) <= most;
}

/* Gives `camera`, which has its size, the intrinsics of `lens`. `name` starts a message. */
static vw_status fit(vw_camera lens, const char *name, vw_camera *camera)
{
    if (lens.width == 0 || lens.height == 0) {
        lens.width = camera->width;
        lens.height = camera->height;
    }
    VW_TRY(vw_camera_check(&lens, name));
    if (lens.width != camera->width || lens.height != camera->height) {
        const double stretch =
            (double)lens.width * camera->height / ((double)lens.height * camera->width);
        vw_log(fabs(stretch - 1) < 0.02 ? VW_LOG_NOTICE : VW_LOG_WARNING,
               "%s is for %dx%d pixels; assuming that the %dx%d images have the same field of view",
               name, lens.width, lens.height, camera->width, camera->height);
        lens = vw_camera_resize(&lens, camera->width, camera->height);
    }
    *camera = lens;
    if (!is_centred(camera, camera))
        vw_log(VW_LOG_WARNING,
               "%s has its principal point at %g, %g, far from the middle of a %dx%d image; are "
               "the intrinsics for this size?",
               name, camera->cx, camera->cy, camera->width, camera->height);
    return VW_OK;
}

static vw_status fit_from_file(const vw_camera *lens, const char *path, vw_camera *camera)
{
    return fit(*lens, path, camera) == VW_OK ? VW_OK : VW_ERROR_FORMAT;
}

static vw_status take_published(const char *name, const vw_recording *recording, bool is_required,
                                vw_camera *camera)
{
    const vw_published_camera *published = recording->published;
    if (published && published->camera.width == camera->width &&
        published->camera.height == camera->height) {
        *camera = published->camera;
        vw_log(VW_LOG_NOTICE, "using the published intrinsics of %s: fx %g, fy %g, cx %g, cy %g",
               published->name, camera->fx, camera->fy, camera->cx, camera->cy);
    } else if (is_required) {
        return VW_FAIL(VW_ERROR_FORMAT,
                       "the intrinsics of the %dx%d depth images in %s are not known: give "
                       "--intrinsics fx,fy,cx,cy, or a file such as camera-intrinsics.txt",
                       camera->width, camera->height, name);
    }
    return VW_OK;
}

static vw_status choose_distortion(const double *given, const double *from_file, double *terms)
{
    if (!vw_all_finite(given, VW_DISTORTION_TERMS))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the distortion is not finite");
    memcpy(terms, vw_distorts(given) ? given : from_file, VW_DISTORTION_TERMS * sizeof *terms);
    return VW_OK;
}

/* Reads the options' file, or else the recording's. That is not needed if the numbers are given,
 * and then only its depth scale counts. */
static vw_status read_file(const char *given, bool has_numbers, vw_path *path,
                           vw_calibration_file *file)
{
    if (given)
        VW_TRY(vw_path_join("", given, path));
    const vw_status status = path->text[0] ? vw_calibration_file_read(path->text, file) : VW_OK;
    if (!has_numbers)
        return status;
    *file = (vw_calibration_file){.depth_scale = file->depth_scale};
    path->text[0] = '\0';
    return VW_OK;
}

static void choose_scale(const vw_recording *recording, const vw_source_options *options,
                         double from_file, vw_depth_unit unit, vw_source_info *info)
{
    info->depth_scale = options->depth_scale;
    if (info->depth_scale > 0)
        return;
    if (unit == VW_UNIT_DISPARITY) {
        info->depth_scale = MILLIMETRES;
    } else if (unit == VW_UNIT_METRES) {
        info->depth_scale = 1;
        vw_log(VW_LOG_NOTICE, "depth is in floats, so assuming metres (--depth-scale 1)");
    } else if (from_file > 0) {
        info->depth_scale = from_file;
        vw_log(VW_LOG_NOTICE, "taking %g depth units per metre from the calibration file",
               from_file);
    } else if (recording->depth_scale > 0) {
        info->depth_scale = recording->depth_scale;
        vw_log(VW_LOG_NOTICE, "assuming %g depth units per metre, as %s has (--depth-scale)",
               info->depth_scale, recording->layout);
    } else {
        info->depth_scale = MILLIMETRES;
        vw_log(VW_LOG_NOTICE, "assuming that depth is in millimetres (--depth-scale 1000)");
    }
}

static vw_status calibrate_depth(const char *name, const vw_recording *recording,
                                 const vw_source_options *options, vw_lens lens,
                                 vw_source_info *info)
{
    vw_camera *camera = &info->depth_camera;
    const vw_camera *color = &info->color_camera;
    VW_TRY(choose_distortion(options->depth_distortion, lens.distortion, info->depth_distortion));
    if (is_given(options->depth_intrinsics))
        return fit(lens_of(options->depth_intrinsics).camera, "the depth camera (--intrinsics)",
                   camera);
    if (!info->intrinsics_file)
        return take_published(name, recording, options->require_intrinsics, camera);
    /* Phones record small depth images, and the calibration of their large colour ones. */
    if (lens.camera.width == 0 && color->width && !is_centred(&lens.camera, camera) &&
        is_centred(&lens.camera, color)) {
        lens.camera.width = color->width;
        lens.camera.height = color->height;
    }
    return fit_from_file(&lens.camera, info->intrinsics_file, camera);
}

static vw_status calibrate_color(const vw_source_options *options, vw_lens lens,
                                 vw_source_info *info)
{
    const vw_camera *depth = &info->depth_camera;
    vw_camera *camera = &info->color_camera;
    const bool is_usable =
        lens.camera.width || options->color_intrinsics_file || is_centred(&lens.camera, camera);
    if (lens.camera.fx != 0 && !is_usable)
        vw_log(VW_LOG_NOTICE,
               "%s does not suit %dx%d pixels, so the images were resized; leaving it out",
               info->color_intrinsics_file, camera->width, camera->height);
    const bool has_own = is_given(options->color_intrinsics) || (lens.camera.fx != 0 && is_usable);
    VW_TRY(choose_distortion(options->color_distortion,
                             has_own ? lens.distortion : info->depth_distortion,
                             info->color_distortion));
    if (is_given(options->color_intrinsics))
        return fit(lens_of(options->color_intrinsics).camera,
                   "the colour camera (--color-intrinsics)", camera);
    if (has_own)
        return fit_from_file(&lens.camera, info->color_intrinsics_file, camera);
    if (camera->width != depth->width || camera->height != depth->height)
        vw_log(VW_LOG_NOTICE,
               "colour is %dx%d and depth %dx%d; assuming that both have the same field of view",
               camera->width, camera->height, depth->width, depth->height);
    info->color_intrinsics_file = NULL;
    *camera = vw_camera_resize(depth, camera->width, camera->height);
    return VW_OK;
}

vw_status vw_calibrate(const char *name, vw_recording *recording, const vw_source_options *options,
                       vw_depth_unit unit, vw_source_info *info)
{
    vw_path *path = &recording->intrinsics_file;
    vw_path *color_path = &recording->color_intrinsics_file;
    if (!path->text[0])
        *path = *color_path; /* depth is then registered to colour */
    vw_calibration_file file = {0};
    VW_TRY(read_file(options->intrinsics_file, is_given(options->depth_intrinsics), path, &file));
    info->intrinsics_file = path->text[0] ? path->text : NULL;
    VW_TRY(calibrate_depth(name, recording, options, file.lens, info));
    choose_scale(recording, options, file.depth_scale, unit, info);
    if (info->color_camera.width == 0)
        return VW_OK;

    vw_calibration_file color = file;
    if (color_path->text[0] || options->color_intrinsics_file || file.color.camera.fx == 0) {
        color = (vw_calibration_file){0};
        VW_TRY(read_file(options->color_intrinsics_file, is_given(options->color_intrinsics),
                         color_path, &color));
    } else if (!is_given(options->color_intrinsics)) {
        *color_path = *path;
    }
    info->color_intrinsics_file = color_path->text[0] ? color_path->text : NULL;
    return calibrate_color(options, color.color.camera.fx != 0 ? color.color : color.lens, info);
}
