/* A frame's way through the stages. The host queues all of it, then waits once, for the pose;
 * whether the frame is fused is decided on the device, which goes on to integrate and raycast
 * while the caller fetches the next frame. */
#include "core/clock.h"
#include "core/status.h"
#include "fusion/allocate.h"
#include "fusion/fusion.h"
#include "fusion/integrate.h"

void vw_pipeline_reset(vw_fusion *fusion)
{
    vw_graph_reset(fusion->context, &fusion->locate);
    vw_graph_reset(fusion->context, &fusion->integrate);
    vw_graph_reset(fusion->context, &fusion->raycast);
}

vw_status vw_pipeline_end_stage(vw_fusion *fusion, vw_stage stage)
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
    const float calibration_error = 0.01f;
    track_pass tracking = {
        .levels = {maps->levels[0], maps->levels[1], maps->levels[2]},
        .model = fusion->model.map,
        .model_error = fmaxf(calibration_error, 0.5f * (float)fusion->volume.grid.voxel_size),
        .voxel_size = fusion->volume.grid.voxel_size,
        .job = &state->job,
        .view = &state->view,
        .partial_sums = fusion->partial_sums,
        .arrivals = &state->arrivals,
    };
    for (int level = maps->detail; level < LEVELS; level++)
        tracking.guide[level] = fusion->atlas.matcher.pass.guide[level - maps->detail];
    VW_TRY(vw_copy(context, state, fusion->sent, sizeof *state));
    VW_TRY(vw_measure(context, maps));
    VW_TRY(vw_pipeline_end_stage(fusion, VW_STAGE_MEASURE));
    VW_TRY(vw_track(context, &tracking));
    VW_TRY(vw_pipeline_end_stage(fusion, VW_STAGE_TRACK));
    VW_TRY(vw_allocate_blocks(context, &fusion->volume.grid, maps, &state->view));
    VW_TRY(vw_copy(context, fusion->received, state, sizeof *state));
    return vw_pipeline_end_stage(fusion, VW_STAGE_ALLOCATE);
}

static vw_status queue_integrate(void *argument)
{
    vw_fusion *fusion = argument;
    VW_TRY(vw_integrate(fusion->context, &fusion->volume.grid, &fusion->measurer.maps,
                        &fusion->on_device->view));
    return vw_pipeline_end_stage(fusion, VW_STAGE_INTEGRATE);
}

static vw_status queue_raycast(void *argument)
{
    vw_fusion *fusion = argument;
    const raycast_pass pass = {
        .grid = fusion->volume.grid,
        .view = &fusion->on_device->view,
        .target = fusion->model.map,
        .ranges = fusion->model.ranges,
        .window = fusion->model.window,
        .max_depth = fusion->measurer.maps.max_depth,
    };
    VW_TRY(vw_cast_rays(fusion->context, &pass));
    return vw_pipeline_end_stage(fusion, VW_STAGE_RAYCAST);
}

static vw_status run(vw_fusion *fusion, vw_graph *graph, vw_queue_fn *queue)
{
    return fusion->stage_seconds ? queue(fusion)
                                 : vw_graph_run(fusion->context, graph, queue, fusion);
}

static vw_status cast_model(vw_fusion *fusion, const vw_pose *pose)
{
    if (!fusion->model_is_stale && rigid_separation(pose, &fusion->model_pose) == 0)
        return VW_OK;
    viewpoint view = vw_volume_viewpoint(&fusion->volume);
    place_viewpoint(&view, pose, fusion->volume.grid.voxel_size);
    VW_TRY(vw_copy(fusion->context, &fusion->on_device->view, &view, sizeof view));
    VW_TRY(run(fusion, &fusion->raycast, queue_raycast));
    fusion->model_pose = *pose;
    fusion->model_is_stale = false;
    return VW_OK;
}

vw_status vw_pipeline_upload(vw_fusion *fusion, const vw_tensor *depth, const vw_tensor *color)
{
    fusion->stage_start = vw_seconds();
    VW_TRY(vw_measurer_upload(fusion->context, &fusion->measurer, depth, color));
    fusion->format = (frame_format){.depth_is_float = depth->dtype == VW_FLOAT32,
                                    .has_color = color != NULL,
                                    .missing_color = ALL_COLORS_COUNT,
                                    .weight = 1};
    return vw_pipeline_end_stage(fusion, VW_STAGE_UPLOAD);
}

vw_status vw_pipeline_grow(vw_fusion *fusion)
{
    vw_pipeline_reset(fusion);
    return vw_volume_grow(&fusion->volume);
}

/* A frame whose blocks do not fit has changed no voxel, so it simply runs again in a larger volume.
 */
static vw_status run_until_it_fits(vw_fusion *fusion)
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
        VW_TRY(vw_pipeline_grow(fusion));
    }
}

vw_status vw_pipeline_run(vw_fusion *fusion, const track_job *job)
{
    if (job->mode == TRACK_ALIGN)
        VW_TRY(cast_model(fusion, &job->pose));
    *fusion->sent = (frame_state){
        .format = fusion->format, .job = *job, .view = vw_volume_viewpoint(&fusion->volume)};
    VW_TRY(run_until_it_fits(fusion));

    const frame_state *result = fusion->received;
    if (!result->view.placed)
        return VW_OK;
    fusion->model_pose = result->job.pose;
    fusion->model_is_stale = job->mode == TRACK_KNOWN;
    vw_volume_count_frame(&fusion->volume, result->view.blocks,
                          result->job.report.verdict != LOST_NO_DEPTH, fusion->format.has_color);
    return VW_OK;
}
