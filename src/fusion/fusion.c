/* A frame's way through the stages. The host queues all of it, then waits once, for the pose;
 * whether the frame is fused is decided on the device, which goes on to integrate and raycast
 * while the caller fetches the next frame. */
#include "fusion/fusion.h"

#include "core/clock.h"
#include "core/status.h"
#include "device/builtin.h"
#include "fusion/allocate.h"
#include "fusion/integrate.h"
#include "fusion/options.h"

#include <stdlib.h>

/* Casting more than a ray for each voxel shows the tracker nothing new. So the model has the
 * coarsest of the two finer levels whose pixels, in the middle of the range, are within a voxel. */
static const pinhole *choose_model_camera(const frame_maps *maps, double voxel_size)
{
    const pinhole *halved = &maps->levels[1].camera;
    return pixel_span(halved) * maps->max_depth / 2 <= voxel_size ? halved
                                                                  : &maps->levels[0].camera;
}

static vw_status set_up(vw_fusion *fusion, const vw_fusion_options *options)
{
    vw_context *context = fusion->context;
    const frame_maps *maps = &fusion->measurer.maps;
    VW_TRY(vw_volume_create(context, options, &fusion->volume));
    VW_TRY(vw_volume_check_pose(&fusion->volume, &options->first_pose, "first_pose",
                                &fusion->state.pose));
    VW_TRY(vw_allocate_zeroed(context, sizeof(frame_state), &fusion->on_device));
    VW_TRY(vw_allocate_pinned(context, sizeof(frame_state), (void **)&fusion->sent));
    VW_TRY(vw_allocate_pinned(context, sizeof(frame_state), (void **)&fusion->received));
    VW_TRY(vw_event_create_untimed(context, &fusion->located));
    VW_TRY(vw_measurer_create(context, options, &fusion->on_device->format, &fusion->measurer));
    VW_TRY(vw_raycaster_create(context, choose_model_camera(maps, options->voxel_size),
                               &fusion->model));
    VW_TRY(vw_allocate_zeroed(context,
                              vw_track_scratch_bytes(context, options->depth_camera.height),
                              &fusion->partial_sums));
    return vw_builtins_load(context, VW_TRACK_KERNELS);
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

    vw_fusion *made = malloc(sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    *made = (vw_fusion){.context = context, .prediction = vw_pose_identity(), .agreement = 1};
    const vw_status status = set_up(made, &resolved);
    if (status != VW_OK)
        vw_fusion_destroy(&made);
    *fusion = made;
    return status;
}

static void reset_graphs(vw_fusion *fusion)
{
    vw_graph_reset(fusion->context, &fusion->locate);
    vw_graph_reset(fusion->context, &fusion->integrate);
    vw_graph_reset(fusion->context, &fusion->raycast);
}

void vw_fusion_destroy(vw_fusion **fusion)
{
    if (!fusion || !*fusion)
        return;
    vw_fusion *old = *fusion;
    vw_context_drain(old->context); /* its last frame may be on another stream */
    reset_graphs(old);
    vw_event_destroy(&old->located);
    vw_release(old->context, old->partial_sums);
    vw_raycaster_destroy(old->context, &old->model);
    vw_measurer_destroy(old->context, &old->measurer);
    vw_release(old->context, old->received);
    vw_release(old->context, old->sent);
    vw_release(old->context, old->on_device);
    vw_volume_destroy(&old->volume);
    free(old);
    *fusion = NULL;
}

/* Charges the time since the previous stage ended to this one, if a benchmark is watching. */
static vw_status end_stage(vw_fusion *fusion, vw_stage stage)
{
    if (!fusion->stage_seconds)
        return VW_OK;
    VW_TRY(vw_context_wait(fusion->context));
    const double now = vw_seconds();
    fusion->stage_seconds[stage] += now - fusion->stage_start;
    fusion->stage_start = now;
    return VW_OK;
}

static vw_status queue_locate(void *argument)
{
    vw_fusion *fusion = argument;
    vw_context *context = fusion->context;
    const frame_maps *maps = &fusion->measurer.maps;
    frame_state *state = fusion->on_device;
    const track_pass tracking = {
        .levels = {maps->levels[0], maps->levels[1], maps->levels[2]},
        .model = fusion->model.map,
        .voxel_size = fusion->volume.grid.voxel_size,
        .job = &state->job,
        .view = &state->view,
        .partial_sums = fusion->partial_sums,
        .arrivals = &state->arrivals,
    };
    VW_TRY(vw_copy(context, state, fusion->sent, sizeof *state));
    VW_TRY(vw_measure(context, maps));
    VW_TRY(end_stage(fusion, VW_STAGE_MEASURE));
    VW_TRY(vw_track(context, &tracking));
    VW_TRY(end_stage(fusion, VW_STAGE_TRACK));
    VW_TRY(vw_allocate_blocks(context, &fusion->volume.grid, maps, &state->view));
    VW_TRY(vw_copy(context, fusion->received, state, sizeof *state));
    return end_stage(fusion, VW_STAGE_ALLOCATE);
}

static vw_status queue_integrate(void *argument)
{
    vw_fusion *fusion = argument;
    VW_TRY(vw_integrate(fusion->context, &fusion->volume.grid, &fusion->measurer.maps,
                        &fusion->on_device->view));
    return end_stage(fusion, VW_STAGE_INTEGRATE);
}

static vw_status queue_raycast(void *argument)
{
    vw_fusion *fusion = argument;
    const raycast_pass pass = {
        .grid = fusion->volume.grid,
        .view = &fusion->on_device->view,
        .target = fusion->model.map,
        .ranges = fusion->model.ranges,
        .max_depth = fusion->measurer.maps.max_depth,
    };
    VW_TRY(vw_cast_rays(fusion->context, &pass));
    return end_stage(fusion, VW_STAGE_RAYCAST);
}

static vw_status run(vw_fusion *fusion, vw_graph *graph, vw_queue_fn *queue)
{
    return fusion->stage_seconds ? queue(fusion)
                                 : vw_graph_run(fusion->context, graph, queue, fusion);
}

static vw_status refresh_model(vw_fusion *fusion)
{
    viewpoint view = vw_volume_viewpoint(&fusion->volume);
    place_viewpoint(&view, &fusion->state.pose, fusion->volume.grid.voxel_size);
    VW_TRY(vw_copy(fusion->context, &fusion->on_device->view, &view, sizeof view));
    VW_TRY(run(fusion, &fusion->raycast, queue_raycast));
    fusion->model_is_stale = false;
    return VW_OK;
}

/* Runs the frame that `sent` describes and fills `received`. A frame whose blocks do not fit has
 * changed no voxel, so it simply runs again in a larger volume. */
static vw_status run_frame(vw_fusion *fusion)
{
    for (;;) {
        VW_TRY(run(fusion, &fusion->locate, queue_locate));
        VW_TRY(vw_event_record(fusion->located));
        VW_TRY(run(fusion, &fusion->integrate, queue_integrate));
        if (fusion->sent->job.mode != TRACK_KNOWN)
            VW_TRY(run(fusion, &fusion->raycast, queue_raycast));
        VW_TRY(vw_event_wait(fusion->located));

        if (fusion->received->view.blocks <= fusion->volume.grid.capacity)
            return VW_OK;
        reset_graphs(fusion);
        VW_TRY(vw_volume_grow(&fusion->volume));
    }
}

/* The latest motion, made a little shorter. Repeated in full, its noise would add up from frame to
 * frame in directions that the scene does not constrain, and the camera would slide along a wall.
 */
static vw_pose predict_motion(const vw_pose *latest)
{
    const double friction = 0.005; /* metres and radians a frame */
    const vw_pose still = vw_pose_identity();
    const double share = fmax(0, 1 - friction / fmax(rigid_separation(latest, &still), friction));
    double numbers[7];
    vw_pose_to_tum(latest, numbers);
    for (int i = 0; i < 6; i++)
        numbers[i] *= share;
    return rigid_from_quaternion(numbers, numbers[3], numbers[4], numbers[5], numbers[6]);
}

/* A recording may open on a scrap, such as a hand over the lens, to which nothing after it can be
 * aligned. Then the first full view takes its place, and carves it away. */
static bool had_false_start(const vw_fusion *fusion)
{
    const int64_t opening_frames = 30;
    const float much_wider = 4;
    const frame_state *result = fusion->received;
    return !result->view.placed && result->job.report.verdict != LOST_NO_DEPTH &&
           !fusion->has_known_pose && fusion->volume.frames <= opening_frames &&
           result->job.report.measured > much_wider * fusion->widest_view;
}

static void take_result(vw_fusion *fusion)
{
    const frame_state *result = fusion->received;
    const track_job *job = &result->job;
    vw_fusion_state *state = &fusion->state;
    const bool fused = result->view.placed;
    const bool had_depth = job->report.verdict != LOST_NO_DEPTH;

    state->frames++;
    state->frames_lost += !fused;
    state->tracking = fused ? VW_TRACKING_OK : (vw_tracking)job->report.verdict;
    state->iterations = job->report.iterations;
    state->inlier_fraction = job->report.agreement;
    state->residual = job->report.residual;
    /* The model's pose is the only safe guess after a gap, or after a pose from elsewhere. */
    fusion->prediction =
        fused && job->mode == TRACK_ALIGN ? predict_motion(&job->relative) : vw_pose_identity();
    if (!fused)
        return;
    state->pose = job->pose;
    if (job->mode == TRACK_ALIGN)
        fusion->agreement = job->report.agreement;
    fusion->has_model |= had_depth;
    fusion->has_known_pose |= job->mode == TRACK_KNOWN;
    fusion->widest_view = fmaxf(fusion->widest_view, job->report.measured);
    fusion->model_is_stale = job->mode == TRACK_KNOWN;
    vw_volume_count_frame(&fusion->volume, result->view.blocks, had_depth,
                          result->format.has_color);
}

vw_status vw_fusion_push(vw_fusion *fusion, const vw_tensor *depth, const vw_tensor *color,
                         const vw_pose *pose)
{
    VW_REQUIRE(fusion);
    VW_REQUIRE(depth);
    track_job job = {
        .mode = pose                ? TRACK_KNOWN
                : fusion->has_model ? TRACK_ALIGN
                                    : TRACK_SEED,
        .pose = fusion->state.pose,
        .relative = fusion->prediction,
        .previous_agreement = fusion->agreement,
    };
    if (pose)
        VW_TRY(vw_volume_check_pose(&fusion->volume, pose, "the frame's pose", &job.pose));

    fusion->stage_start = vw_seconds();
    VW_TRY(vw_measurer_upload(fusion->context, &fusion->measurer, depth, color));
    VW_TRY(end_stage(fusion, VW_STAGE_UPLOAD));
    if (job.mode == TRACK_ALIGN && fusion->model_is_stale)
        VW_TRY(refresh_model(fusion));

    *fusion->sent = (frame_state){
        .format = {.depth_is_float = depth->dtype == VW_FLOAT32, .has_color = color != NULL},
        .job = job,
        .view = vw_volume_viewpoint(&fusion->volume),
    };
    VW_TRY(run_frame(fusion));
    if (had_false_start(fusion)) {
        fusion->sent->job.mode = TRACK_SEED;
        VW_TRY(run_frame(fusion));
    }
    take_result(fusion);
    return VW_OK;
}

const vw_fusion_state *vw_fusion_get_state(const vw_fusion *fusion)
{
    return &fusion->state;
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
