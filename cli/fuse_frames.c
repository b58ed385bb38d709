/* The loop of `voxweld fuse`: each frame from the source into the fusion. */
#include "console.h"
#include "fuse.h"

static const char *why_lost(vw_tracking tracking)
{
    switch (tracking) {
    case VW_TRACKING_NO_DEPTH:
        return "too few pixels have a depth in range";
    case VW_TRACKING_NO_OVERLAP:
        return "too little of it falls on the model";
    default:
        return "tracking did not converge";
    }
}

/* Sets `*pose` to the frame's known pose, or to null if it is to be tracked. Returns false if it
 * needs a known pose and has none. Tracking sees a reference pose only if a flag asks for that. */
static bool choose_pose(const fuse_run *run, const vw_frame *frame, vw_pose *storage,
                        const vw_pose **pose)
{
    const fuse_settings *settings = run->settings;
    *pose = NULL;
    if (run->known_poses) {
        *pose = storage;
        return vw_trajectory_at(run->known_poses, frame->time, storage);
    }
    if (settings->poses_given || (settings->first_pose_given && run->path->count == 0)) {
        *pose = frame->pose;
        return frame->pose != NULL;
    }
    return true;
}

static vw_status fuse_frame(fuse_run *run, const vw_frame *frame)
{
    cli_fuse_count_depths(run, frame->depth);
    vw_pose storage;
    const vw_pose *pose;
    if (!choose_pose(run, frame, &storage, &pose)) {
        cli_detail("%s is skipped: it has no pose", frame->name);
        run->frames_without_pose++;
        return VW_OK;
    }

    const double before = cli_seconds();
    vw_status status = vw_fusion_push(run->fusion, frame->depth, frame->color, pose);
    if (status == VW_OK) /* or a GPU's work would hide behind the reading of the next file */
        status = vw_context_wait(run->context);
    run->compute_seconds += cli_seconds() - before;
    if (status != VW_OK)
        return status;

    const vw_fusion_state *state = vw_fusion_get_state(run->fusion);
    if (state->tracking != VW_TRACKING_OK) {
        cli_detail("%s is lost: %s", frame->name, why_lost(state->tracking));
        return VW_OK;
    }
    if (frame->pose)
        status = vw_trajectory_append(run->reference, frame->time, frame->pose);
    return status == VW_OK ? vw_trajectory_append(run->path, frame->time, &state->pose) : status;
}

static void stop_early(fuse_run *run, vw_status status)
{
    const char *remedy = "";
    if (status == VW_ERROR_MEMORY)
        remedy = run->settings->fusion.memory_limit ? " (raise --max-memory or --voxel)"
                                                    : " (raise --voxel, or set --bounds)";
    if (run->path->count == 0)
        cli_error("%s%s", vw_last_error(), remedy);
    else
        cli_error("%s%s; stopping after %lld of %lld frames, and writing what they gave",
                  vw_last_error(), remedy, (long long)run->frames,
                  (long long)vw_source_get_info(run->source)->frames);
    run->stopped_early = true;
}

void cli_fuse_frames(fuse_run *run)
{
    const int64_t total = vw_source_get_info(run->source)->frames;
    cli_progress progress = cli_progress_start("fusing", "frames");
    const vw_frame *frame;
    vw_status status = VW_OK;
    while (run->order == VW_WATCH_GO_ON &&
           (status = vw_source_next(run->source, &frame)) == VW_OK && frame &&
           (status = fuse_frame(run, frame)) == VW_OK) {
        cli_progress_update(&progress, ++run->frames, total);
        if (run->watch)
            run->order = vw_watch_frame(run->watch, run->fusion);
    }
    cli_progress_clear();
    if (status != VW_OK)
        stop_early(run, status);
}
