#include "fusion/matcher.h"

#include "core/status.h"
#include "device/builtin.h"
#include "fusion/information.h"
#include "fusion/keyframe_steps.h"
#include "fusion/track.h"

#include <stdlib.h>
#include <string.h>

/* What a match needs to be verified. Views from apart hide some of each other's surface, so even a
 * true one falls short of full agreement. */
static const float LEAST_OVERLAP = 0.3f;
static const float LEAST_AGREEMENT = 0.9f;
static const double LEAST_FIRMNESS = 0.008;

/* Metres. More than the tracker allows, since both frames carry their own distortion. */
static const float MODEL_ERROR = 0.015f;

/* Of the tracker's. Depth and colour then weigh about the same, so that each can vouch for the
 * other. */
static const float COLOR_WEIGHT = 1 / MAX_COLOR_SHARE;

enum {
    FULL_WIDTH = 240 /* pixels; wider keyframes are aligned at half their size */
};

static size_t pixels_of(const pinhole *camera)
{
    return (size_t)camera->width * (size_t)camera->height;
}

static size_t plane_floats(const level_maps *level)
{
    return (size_t)level->stride * (size_t)level->camera.height;
}

static vw_status create_measurer(vw_context *context, const vw_fusion_options *options,
                                 const frame_maps *frames, vw_matcher *matcher)
{
    const pinhole *lens = &frames->levels[frames->detail].camera;
    vw_fusion_options keyframes = *options;
    keyframes.depth_camera =
        (vw_camera){lens->width, lens->height, lens->fx, lens->fy, lens->cx, lens->cy};
    if (options->color_camera.width)
        keyframes.color_camera = keyframes.depth_camera;
    keyframes.depth_to_color = vw_pose_identity();
    keyframes.depth_scale = KEYFRAME_DEPTH_UNITS / options->max_depth;
    matcher->image_bytes = pixels_of(lens) * (sizeof(uint16_t) + (frames->color ? 3 : 0));
    matcher->level = lens->width > FULL_WIDTH;
    return vw_measurer_create(context, &keyframes, 0, &matcher->on_device->format,
                              &matcher->measurer);
}

vw_status vw_matcher_create(vw_context *context, const vw_fusion_options *options,
                            const frame_maps *frames, vw_matcher *matcher)
{
    vw_buffers *buffers = &matcher->buffers;
    buffers->context = context;
    VW_TRY(VW_TAKE(buffers, 1, &matcher->on_device));
    VW_TRY(create_measurer(context, options, frames, matcher));

    const level_maps *levels = matcher->measurer.maps.levels;
    track_pass *pass = &matcher->pass;
    *pass = (track_pass){
        .levels = {levels[0], levels[1], levels[2]},
        .model.camera = levels[matcher->level].camera,
        .model_error = MODEL_ERROR,
        .job = &matcher->on_device->job,
        .arrivals = &matcher->on_device->arrivals,
    };
    VW_TRY(VW_TAKE(buffers, 4 * pixels_of(&pass->model.camera), &pass->model.surfels));
    for (int i = 0; i < LEVELS && frames->color; i++) {
        pass->guide[i].camera = levels[i].camera;
        VW_TRY(VW_TAKE(buffers, 4 * pixels_of(&levels[i].camera), &pass->guide[i].texels));
    }
    VW_TRY(vw_buffers_take(buffers, vw_track_scratch_bytes(context, levels[0].camera.height),
                           &pass->partial_sums));
    VW_TRY(vw_allocate_pinned(context, 2 * sizeof(float) * plane_floats(&levels[matcher->level]),
                              (void **)&matcher->on_host));
    return vw_builtins_load(context, "fusion/keyframe_steps.c");
}

void vw_matcher_destroy(vw_matcher *matcher)
{
    vw_context *context = matcher->buffers.context;
    if (!context)
        return;
    vw_release(context, matcher->on_host);
    vw_measurer_destroy(context, &matcher->measurer);
    vw_buffers_release(&matcher->buffers);
}

static uint8_t *color_of(const vw_matcher *matcher, const vw_images *images)
{
    return (uint8_t *)((uint16_t *)images->memory + pixels_of(&matcher->pass.levels[0].camera));
}

vw_status vw_matcher_store(const vw_matcher *matcher, const frame_maps *frame, bool has_color,
                           vw_images *images)
{
    const store_pass pass = {
        .level = frame->levels[frame->detail],
        .registered = has_color ? frame->registered : NULL,
        .units_per_metre = 1 / matcher->measurer.maps.metres_per_unit,
        .depth = images->memory,
        .color = color_of(matcher, images),
    };
    images->has_color = has_color;
    return vw_each_keyframe_pixel(matcher->buffers.context, &pass, pass.level.camera.height,
                                  pass.level.camera.width);
}

vw_status vw_matcher_store_picture(const vw_matcher *matcher, const vw_raycast *picture,
                                   bool has_color, vw_images *images, double *share)
{
    vw_context *context = matcher->buffers.context;
    const size_t pixels = pixels_of(&matcher->pass.levels[0].camera);
    float *metres = calloc(pixels, sizeof(float) + sizeof(uint16_t));
    if (!metres)
        return VW_OUT_OF_MEMORY();
    uint16_t *units = (uint16_t *)(metres + pixels);
    vw_status status = vw_download(context, metres, picture->depth.data, pixels * sizeof *metres);
    *share = 0;
    for (size_t i = 0; i < pixels; i++) {
        const float depth = metres[i] / matcher->measurer.maps.metres_per_unit;
        units[i] = depth <= KEYFRAME_DEPTH_UNITS ? (uint16_t)lrintf(depth) : 0;
        *share += units[i] ? 1 / (double)pixels : 0;
    }
    if (status == VW_OK)
        status = vw_copy(context, images->memory, units, pixels * sizeof *units);
    free(metres);
    images->has_color = has_color;
    if (status == VW_OK && has_color)
        status = vw_copy(context, color_of(matcher, images), picture->color.data, 3 * pixels);
    return status;
}

vw_status vw_matcher_load(vw_matcher *matcher, const vw_images *images, int weight)
{
    vw_context *context = matcher->buffers.context;
    const vw_measurer *measurer = &matcher->measurer;
    const size_t pixels = pixels_of(&measurer->maps.levels[0].camera);
    const int black = 0;
    matcher->format =
        (frame_format){.has_color = images->has_color, .missing_color = black, .weight = weight};
    VW_TRY(vw_copy(context, &matcher->on_device->format, &matcher->format, sizeof matcher->format));
    VW_TRY(vw_copy(context, measurer->depth.on_device, images->memory, pixels * sizeof(uint16_t)));
    if (images->has_color)
        VW_TRY(vw_copy(context, measurer->color.on_device, color_of(matcher, images), 3 * pixels));
    return vw_measure(context, &measurer->maps);
}

vw_status vw_matcher_download(vw_matcher *matcher, vw_planes *planes)
{
    vw_context *context = matcher->buffers.context;
    const level_maps *level = &matcher->pass.levels[matcher->level];
    const size_t bytes = sizeof(float) * plane_floats(level);
    float *brightness = matcher->format.has_color ? matcher->on_host + plane_floats(level) : NULL;
    *planes = (vw_planes){level->camera, level->stride, matcher->on_host, brightness};
    if (brightness)
        VW_TRY(vw_copy(context, brightness, level->brightness, bytes));
    return vw_download(context, matcher->on_host, level_depth(level), bytes);
}

vw_status vw_matcher_aim(vw_matcher *matcher)
{
    vw_context *context = matcher->buffers.context;
    const track_pass *maps = &matcher->pass;
    matcher->target_has_color = matcher->format.has_color;
    for (int i = 0; i < LEVELS && matcher->target_has_color; i++) {
        const target_pass pass = {maps->levels[i], maps->guide[i].texels};
        VW_TRY(vw_each_target_texel(context, &pass, pass.level.camera.height,
                                    pass.level.camera.width));
    }
    const target_pass pass = {maps->levels[matcher->level], maps->model.surfels};
    return vw_each_target_surfel(context, &pass, pass.level.camera.height, pass.level.camera.width);
}

static void judge(const track_job *job, const vw_match_query *query, vw_match *match)
{
    const icp_report *report = &job->report;
    const float correlation = report->exposure.is_known ? report->exposure.correlation : 1;
    match->relative = job->relative;
    memcpy(match->information, job->information, sizeof match->information);
    match->likeness = report->agreement * correlation;
    match->is_verified = report->verdict == TRACKED && report->overlap >= LEAST_OVERLAP &&
                         correlation >= query->least_correlation &&
                         vw_firmness(job->information, query->depth) >= LEAST_FIRMNESS;
}

vw_status vw_matcher_align(vw_matcher *matcher, const vw_match_query *query, vw_match *match)
{
    vw_context *context = matcher->buffers.context;
    const bool with_color = matcher->format.has_color && matcher->target_has_color;
    frame_state state = {
        .format = matcher->format,
        .job = {.mode = TRACK_ALIGN,
                .pose = vw_pose_identity(),
                .relative = query->guess,
                .model_to_guide = vw_pose_identity(),
                .rules = {.finest = matcher->level,
                          .starts = query->starts,
                          .previous_agreement = 1,
                          .tolerated_share = LEAST_AGREEMENT,
                          .color_weight = with_color ? COLOR_WEIGHT * query->color_weight : 0,
                          .previous_correlation = query->least_correlation / FITS_SHARE}},
    };
    VW_TRY(vw_copy(context, matcher->on_device, &state, sizeof state));
    VW_TRY(vw_track(context, &matcher->pass));
    VW_TRY(vw_download(context, &state, matcher->on_device, sizeof state));
    judge(&state.job, query, match);
    return VW_OK;
}
