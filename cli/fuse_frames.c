/* The loop of `voxweld fuse`: each frame from the source into the fusion. */
#include "console.h"
#include "fuse.h"
#include "signals.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double CHECKPOINT_SECONDS = 60;

const char *cli_fuse_loss(const fuse_frame *frame)
{
    if (frame->push == NOT_PUSHED)
        return "it has no pose";
    switch (frame->tracking) {
    case VW_TRACKING_OK:
        return NULL;
    case VW_TRACKING_UNKNOWN_PLACE:
        return "it shows no place that is known for sure";
    case VW_TRACKING_NO_DEPTH:
        return "too few pixels have a depth in range";
    case VW_TRACKING_NO_OVERLAP:
        return "too little of it falls on the model";
    default:
        return "tracking did not converge";
    }
}

bool cli_fuse_reserve(fuse_run *run)
{
    if (run->frames < run->log_capacity)
        return true;
    const int64_t capacity = 2 * run->frames + 1;
    fuse_frame *log = reallocarray(run->log, (size_t)capacity, sizeof *log);
    if (log) {
        run->log = log;
        run->log_capacity = capacity;
    }
    return log != NULL;
}

/* Ends the frames, and says why. */
static bool stop(fuse_run *run, fuse_ending ending, const char *cause, const char *remedy)
{
    const int64_t total = vw_source_get_info(run->source)->frames;
    char extent[96] = "";
    char of_total[32] = "";
    if (total > 0)
        snprintf(of_total, sizeof of_total, " of %lld", (long long)total);
    if (fuse_frames_fused(run) > 0)
        snprintf(extent, sizeof extent,
                 "; stopping after %lld%s frames, and writing what they gave",
                 (long long)run->frames, of_total);
    (ending == FUSE_FAILED ? cli_error : cli_warn)("%s%s%s", cause, remedy, extent);
    run->ending = ending;
    return false;
}

static bool check(fuse_run *run, vw_status status)
{
    const char *remedy = "";
    if (status == VW_ERROR_MEMORY)
        remedy = run->settings->fusion.memory_limit ? " (raise --max-memory or --voxel)"
                                                    : " (raise --voxel, or set --bounds)";
    return status == VW_OK || stop(run, FUSE_FAILED, vw_last_error(), remedy);
}

static fuse_frame make_entry(fuse_run *run, const vw_frame *frame)
{
    const fuse_settings *settings = run->settings;
    if (!settings->is_stream)
        return (fuse_frame){frame->number, frame->time, .push = NOT_PUSHED};
    const int64_t number = frame->number + run->number_offset;
    if (run->frames > 0)
        run->frames_dropped +=
            (number - run->log[run->frames - 1].number - 1) / settings->source.step;
    else
        run->frames_dropped = (frame->number - settings->source.start) / settings->source.step;
    return (fuse_frame){number, (double)number / (settings->rate > 0 ? settings->rate : 1),
                        .push = NOT_PUSHED};
}

/* Tracking sees a reference pose only if a flag asks for that. */
static vw_status push(fuse_run *run, const vw_frame *frame, fuse_frame *entry)
{
    const fuse_settings *settings = run->settings;
    const bool needs_pose =
        settings->uses_poses || (settings->first_pose_given && fuse_frames_fused(run) == 0);
    if (needs_pose && !frame->pose) {
        run->frames_without_pose++;
        return VW_OK;
    }
    const double before = cli_seconds();
    vw_status status =
        vw_fusion_push(run->fusion, frame->depth, frame->color, needs_pose ? frame->pose : NULL);
    if (status == VW_OK) /* or a GPU's work would hide behind the reading of the next file */
        status = vw_context_wait(run->context);
    run->compute_seconds += cli_seconds() - before;
    const vw_fusion_state *state = vw_fusion_get_state(run->fusion);
    entry->push = state->frames - 1;
    entry->tracking = state->tracking;
    return status;
}

static bool print_pose(fuse_run *run, double time)
{
    const int patience = 100; /* ms; a reader that has stalled must not keep Ctrl-C waiting */
    while (poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, patience) <= 0)
        if (cli_was_interrupted())
            return stop(run, FUSE_INTERRUPTED, "interrupted", "");
    double n[7];
    vw_pose_to_tum(&vw_fusion_get_state(run->fusion)->pose, n);
    printf("%.6f %.9f %.9f %.9f %.9f %.9f %.9f %.9f\n", time, n[0], n[1], n[2], n[3], n[4], n[5],
           n[6]);
    return fflush(stdout) == 0 ||
           stop(run, FUSE_FAILED, "cannot write the poses to standard output: ", strerror(errno));
}

static bool take_frame(fuse_run *run, const vw_frame *frame)
{
    if (!cli_fuse_reserve(run))
        return stop(run, FUSE_FAILED, "out of memory for the list of frames", "");
    fuse_frame entry = make_entry(run, frame);
    const uint32_t fingerprint = cli_fuse_fingerprint(run, frame);
    if (!check(run, push(run, frame, &entry)))
        return false;
    run->log[run->frames++] = entry;
    run->fingerprint = fingerprint;
    const char *loss = cli_fuse_loss(&entry);
    if (loss)
        cli_detail("%s is %s: %s", frame->name, entry.push == NOT_PUSHED ? "skipped" : "lost",
                   loss);
    return loss || !run->settings->print_poses || print_pose(run, entry.time);
}

static bool is_checkpoint_due(const fuse_run *run)
{
    const int every = run->settings->checkpoint_every;
    return every ? run->frames % every == 0
                 : cli_seconds() - run->checkpointed > CHECKPOINT_SECONDS;
}

static bool step(fuse_run *run)
{
    const bool is_stream = run->settings->is_stream;
    const vw_frame *frame;
    const vw_status status = vw_source_next(run->source, &frame);
    /* Ctrl-C also reaches the program that feeds a stream, which may then end within a frame. */
    if (cli_was_interrupted() && (frame || is_stream))
        return stop(run, FUSE_INTERRUPTED, "interrupted", "");
    if (!check(run, status) || !frame)
        return false;
    if (run->order == VW_WATCH_STOP)
        return stop(run, FUSE_WINDOW_CLOSED, "the window was closed", "");
    if (!take_frame(run, frame))
        return false;
    if (is_checkpoint_due(run))
        cli_fuse_checkpoint(run); /* one that fails is no reason to stop */
    if (run->watch)
        run->order = vw_watch_frame(run->watch, run->fusion);
    return run->order != VW_WATCH_RESET;
}

void cli_fuse_frames(fuse_run *run)
{
    const int64_t total = vw_source_get_info(run->source)->frames;
    cli_progress progress = cli_progress_start("fusing", "frames");
    progress.before = run->frames;
    run->ending = FUSE_INPUT_ENDED;
    run->checkpointed = cli_seconds();
    while (step(run))
        cli_progress_update(&progress, run->frames, total);
    cli_progress_clear();
}

static vw_status replay_frames(fuse_run *run)
{
    cli_progress progress = cli_progress_start("fusing again", "frames");
    vw_status status = vw_source_seek(run->source, 0);
    if (status == VW_OK)
        status = vw_fusion_rewind(run->fusion);
    for (int64_t i = 0; i < run->frames && status == VW_OK; i++) {
        const vw_frame *frame;
        status = cli_was_interrupted() ? VW_ERROR_CANCELLED : vw_source_next(run->source, &frame);
        if (status == VW_OK && !cli_fuse_loss(&run->log[i]))
            status = vw_fusion_replay(run->fusion, run->log[i].push, frame->depth, frame->color);
        cli_progress_update(&progress, i + 1, run->frames);
    }
    cli_progress_clear();
    return status == VW_OK ? vw_context_wait(run->context) : status;
}

static vw_status second_pass(fuse_run *run)
{
    const double before = cli_seconds();
    const vw_status status = cli_was_interrupted() ? VW_ERROR_CANCELLED : replay_frames(run);
    run->second_pass_seconds = cli_seconds() - before;
    if (status == VW_OK)
        return VW_OK;
    cli_warn("the mesh is from the keyframes, without a second pass: %s",
             status == VW_ERROR_CANCELLED ? "interrupted" : vw_last_error());
    return vw_fusion_settle(run->fusion);
}

static vw_status time_path(fuse_run *run)
{
    const vw_timed_pose *next = vw_fusion_trajectory(run->fusion)->poses;
    vw_status status = vw_trajectory_create(&run->path);
    for (int64_t i = 0; i < run->frames && status == VW_OK; i++)
        if (!cli_fuse_loss(&run->log[i]))
            status = vw_trajectory_append(run->path, run->log[i].time, &next++->pose);
    return status;
}

bool cli_fuse_settle(fuse_run *run)
{
    const double before = cli_seconds();
    vw_status status = vw_fusion_settle(run->fusion);
    run->compute_seconds += cli_seconds() - before;
    if (status == VW_OK && vw_fusion_get_state(run->fusion)->corrections > 0 &&
        !run->settings->is_stream)
        status = second_pass(run);
    if (status != VW_OK)
        cli_warn("the last corrections are left out: %s", vw_last_error());
    return cli_check(time_path(run));
}
