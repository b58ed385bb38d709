/* A fusion's life, and what follows from each frame once it is located. */
#include "fusion/fusion.h"

#include "core/status.h"
#include "device/builtin.h"
#include "fusion/options.h"

#include <stdlib.h>

/* Voxels by which a loop must move some surface for the volume to be made anew at once. */
static const double URGENT_CORRECTION = 2;

/* A guide that correlates less with a frame is blurred, dark or out of date, and the frame takes
 * its place. */
static const float FRESH_GUIDE = 0.6f;

/* Casting more than a ray for each voxel shows the tracker nothing new. So the model has the
 * coarsest of the two finer levels whose pixels, in the middle of the range, are within a voxel. */
static int choose_model_level(const vw_fusion_options *options)
{
    const pinhole halved = pinhole_at_level(&options->depth_camera, 1);
    return pixel_span(&halved) * options->max_depth / 2 <= options->voxel_size;
}

/* The same, unless that leaves too few pixels for a keyframe's own pyramid. */
static int choose_detail(const vw_fusion_options *options)
{
    const int least_side = 200;
    const vw_camera *camera = &options->depth_camera;
    return min_int(camera->width, camera->height) < least_side ? 0 : choose_model_level(options);
}

static vw_status set_up(vw_fusion *fusion, bool has_color)
{
    vw_context *context = fusion->context;
    const vw_fusion_options *options = &fusion->options;
    const frame_maps *maps = &fusion->measurer.maps;
    VW_TRY(vw_volume_init(context, options, has_color, &fusion->volume));
    fusion->volume.fusion = fusion;
    VW_TRY(vw_volume_check_pose(&fusion->volume, &options->first_pose, "first_pose",
                                &fusion->state.pose));
    VW_TRY(vw_allocate_zeroed(context, sizeof(frame_state), &fusion->on_device));
    VW_TRY(vw_allocate_pinned(context, sizeof(frame_state), (void **)&fusion->sent));
    VW_TRY(vw_allocate_pinned(context, sizeof(frame_state), (void **)&fusion->received));
    VW_TRY(vw_event_create_untimed(context, &fusion->located));
    VW_TRY(vw_measurer_create(context, options, choose_detail(options), &fusion->on_device->format,
                              &fusion->measurer));
    VW_TRY(vw_raycaster_create(context, &maps->levels[choose_model_level(options)].camera,
                               &fusion->model));
    VW_TRY(vw_allocate_zeroed(context,
                              vw_track_scratch_bytes(context, options->depth_camera.height),
                              &fusion->partial_sums));
    if (!options->fast)
        VW_TRY(vw_atlas_create(context, options, maps, &fusion->atlas));
    return vw_builtins_load(context, VW_TRACK_KERNELS);
}

vw_status vw_fusion_make(vw_context *context, const vw_fusion_options *options, bool has_color,
                         vw_fusion **fusion)
{
    vw_fusion *made = malloc(sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    *made = (vw_fusion){
        .context = context,
        .options = *options,
        .state.color_is_registered = true,
        .prediction = vw_pose_identity(),
        .agreement = 1,
    };
    const vw_status status = set_up(made, has_color || options->color_camera.width);
    if (status != VW_OK)
        vw_fusion_destroy(&made);
    *fusion = made;
    return status;
}

vw_status vw_fusion_create(vw_context *context, const vw_fusion_options *options,
                           vw_fusion **fusion)
{
    VW_REQUIRE(fusion);
    *fusion = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(options);
    vw_fusion_options resolved;
    VW_TRY(vw_fusion_options_resolve(options, &resolved));
    return vw_fusion_make(context, &resolved, false, fusion);
}

void vw_fusion_destroy(vw_fusion **fusion)
{
    if (!fusion || !*fusion)
        return;
    vw_fusion *old = *fusion;
    vw_context_drain(old->context); /* its last frame may be on another stream */
    vw_pipeline_reset(old);
    vw_atlas_destroy(&old->atlas);
    vw_history_destroy(&old->history);
    free(old->loops.list);
    vw_event_destroy(&old->located);
    vw_release(old->context, old->partial_sums);
    vw_raycaster_destroy(old->context, &old->model);
    vw_measurer_destroy(old->context, &old->measurer);
    vw_release(old->context, old->received);
    vw_release(old->context, old->sent);
    vw_release(old->context, old->on_device);
    vw_volume_release(&old->volume);
    vw_capture_release(&old->earlier);
    free(old->notes);
    free(old);
    *fusion = NULL;
}

static bool is_adrift(const vw_atlas *atlas)
{
    return atlas->current != NO_KEYFRAME && !atlas->graph.nodes[atlas->current].is_fixed;
}

static vw_status add_keyframe(vw_fusion *fusion, const track_job *job)
{
    vw_atlas *atlas = &fusion->atlas;
    const vw_trajectory *path = &fusion->history.path;
    const int earlier_loops = fusion->loops.count;
    const int adrift = is_adrift(atlas) ? atlas->current : NO_KEYFRAME;
    VW_TRY(vw_atlas_glance(atlas, &fusion->measurer.maps, fusion->format.has_color, NULL));
    VW_TRY(vw_atlas_keep(atlas, fusion->state.frames - 1, job));
    vw_history_promote(&fusion->history, atlas->current);
    if (fusion->options.close_loops && is_adrift(atlas))
        VW_TRY(vw_find_loop(atlas, &fusion->loops));
    else if (fusion->options.close_loops && adrift != NO_KEYFRAME)
        VW_TRY(vw_moor(atlas, adrift, &path->poses[path->count - 2].pose, &fusion->loops));
    return fusion->loops.count > earlier_loops ? vw_correct(fusion, URGENT_CORRECTION) : VW_OK;
}

/* Picks the keyframe and the guide for the frame after one that was fused. */
static vw_status follow_frame(vw_fusion *fusion, const track_job *job)
{
    vw_atlas *atlas = &fusion->atlas;
    if (job->mode == TRACK_ALIGN)
        vw_slip_add(&atlas->slip, job->information);
    const int keyframe = job->mode == TRACK_KNOWN && is_adrift(atlas)
                             ? NO_KEYFRAME
                             : vw_atlas_choose(atlas, &job->pose, fusion->format.has_color);
    if (keyframe == NO_KEYFRAME)
        return add_keyframe(fusion, job);
    atlas->keyframes[keyframe].followers++;
    const bool wanted_color =
        job->mode == TRACK_ALIGN && fusion->format.has_color && vw_atlas_color_weight(atlas) > 0;
    if (keyframe != atlas->current) {
        atlas->current = keyframe;
        atlas->has_guide = false;
        atlas->slip = (vw_slip){0};
    } else if (wanted_color && job->report.exposure.correlation < FRESH_GUIDE) {
        return vw_atlas_glance(atlas, &fusion->measurer.maps, true, &job->pose);
    }
    return VW_OK;
}

void vw_fusion_count_keyframes(vw_fusion *fusion)
{
    const vw_atlas *atlas = &fusion->atlas;
    vw_fusion_state *state = &fusion->state;
    state->color_is_registered = vw_is_registered(&atlas->registration);
    state->keyframes = atlas->kept;
    state->keyframe_bytes = atlas->kept * atlas->matcher.image_bytes;
    state->loops = fusion->loops.count;
}

/* The frame is fused by now, so a lack of memory only costs a keyframe or a loop. */
static vw_status update_keyframes(vw_fusion *fusion, const track_job *job)
{
    const vw_status status = follow_frame(fusion, job);
    vw_fusion_count_keyframes(fusion);
    if (status == VW_ERROR_MEMORY)
        vw_log(VW_LOG_WARNING, "a keyframe is left out: %s", vw_last_error());
    else
        VW_TRY(status);
    return vw_pipeline_end_stage(fusion, VW_STAGE_KEYFRAMES);
}

vw_status vw_fusion_push(vw_fusion *fusion, const vw_tensor *depth, const vw_tensor *color,
                         const vw_pose *pose)
{
    VW_REQUIRE(fusion);
    VW_REQUIRE(depth);
    if (fusion->unreplayed > 0)
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "a second pass is under way; finish it, or give it up with vw_fusion_settle()");
    vw_pose known;
    if (pose)
        VW_TRY(vw_volume_check_pose(&fusion->volume, pose, "the frame's pose", &known));
    VW_TRY(vw_history_reserve(&fusion->history));
    VW_TRY(vw_pipeline_upload(fusion, depth, color));
    VW_TRY(vw_locate(fusion, pose ? &known : NULL));

    vw_fusion_state *state = &fusion->state;
    const int64_t frame = state->frames++;
    if (state->tracking != VW_TRACKING_OK) {
        state->frames_lost++;
        return VW_OK;
    }
    const track_job *job = &fusion->received->job;
    const bool is_tied = is_relative(job->mode) && !fusion->options.fast;
    vw_history_add(&fusion->history, frame, &state->pose,
                   is_tied ? fusion->atlas.current : NO_KEYFRAME);
    return fusion->options.fast || job->report.verdict == LOST_NO_DEPTH
               ? VW_OK
               : update_keyframes(fusion, job);
}

const vw_trajectory *vw_fusion_trajectory(const vw_fusion *fusion)
{
    return &fusion->history.path;
}

const vw_loop *vw_fusion_loop(const vw_fusion *fusion, int64_t index)
{
    return index >= 0 && index < fusion->loops.count ? &fusion->loops.list[index] : NULL;
}

const vw_fusion_state *vw_fusion_get_state(const vw_fusion *fusion)
{
    return &fusion->state;
}

const vw_fusion_options *vw_fusion_get_options(const vw_fusion *fusion)
{
    return &fusion->options;
}

const char *vw_fusion_notes(const vw_fusion *fusion)
{
    return fusion->notes ? fusion->notes : "";
}

vw_volume *vw_fusion_volume(vw_fusion *fusion)
{
    return &fusion->volume;
}

vw_status vw_fusion_map(vw_fusion *fusion, vw_frame_map map, int level, vw_tensor *view)
{
    VW_REQUIRE(fusion);
    VW_REQUIRE(view);
    return vw_measured_map(fusion->context, &fusion->measurer.maps, map, level, view);
}
