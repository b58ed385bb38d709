/* The figures of a run: report.json for programs, and a summary for people. */
#include "console.h"
#include "fuse.h"
#include "json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *json_pose(const vw_pose *pose)
{
    double n[7];
    vw_pose_to_tum(pose, n);
    return json_pack("[fffffff]", n[0], n[1], n[2], n[3], n[4], n[5], n[6]);
}

static json_t *json_bounds(const vw_fusion_options *fusion)
{
    const double *low = fusion->bounds_min;
    const double *high = fusion->bounds_max;
    return fusion->bounded
               ? json_pack("[ffffff]", low[0], low[1], low[2], high[0], high[1], high[2])
               : json_null();
}

/* Of this program alone: getrusage() would count the process that started it too. */
static json_t *json_peak_megabytes(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return json_null();
    double kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtod(line + 6, NULL);
    fclose(status);
    return kibibytes > 0 ? json_real(kibibytes * 1024 / MEGABYTE) : json_null();
}

static json_t *json_settings(const fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const vw_fusion_options *fusion = &settings->fusion;
    const vw_source_info *source = vw_source_get_info(run->source);
    const vw_volume_info *volume = vw_volume_get_info(vw_fusion_volume(run->fusion));
    const cli_member members[] = {
        {"depth_camera", cli_json_camera(&source->depth_camera)},
        {"color_camera", cli_json_camera(&source->color_camera)},
        {"depth_to_color", json_pose(&fusion->depth_to_color)},
        {"depth_scale", json_real(source->depth_scale)},
        {"min_depth", json_real(fusion->min_depth)},
        {"max_depth", json_real(fusion->max_depth)},
        {"voxel", json_real(volume->voxel_size)},
        {"truncation", json_real(volume->truncation)},
        {"max_weight", json_integer(fusion->max_weight)},
        {"min_weight", settings->min_weight ? json_integer(settings->min_weight) : json_null()},
        {"bounds", json_bounds(fusion)},
        {"poses", cli_json_text(settings->source.poses ? settings->source.poses
                                : settings->uses_poses ? "given"
                                                       : NULL)},
        {"continued", cli_json_text(settings->continued)},
        {"fast", json_boolean(fusion->fast)},
        {"close_loops", json_boolean(fusion->close_loops && !fusion->fast)},
        {"keyframe_memory_mb", json_real((double)fusion->keyframe_memory / MEGABYTE)},
    };
    return cli_json_object(members, sizeof members / sizeof *members);
}

static json_t *json_lost_spans(const fuse_run *run)
{
    json_t *spans = json_array();
    const fuse_frame *end = run->log + run->frames;
    for (const fuse_frame *last = run->log; last < end; last++) {
        const fuse_frame *first = last;
        if (!cli_fuse_loss(first))
            continue;
        while (last + 1 < end && cli_fuse_loss(last + 1))
            last++;
        spans = cli_json_push(
            spans, json_pack("{sI sI sI sf sf ss sb}", "first", (json_int_t)first->number, "last",
                             (json_int_t)last->number, "frames", (json_int_t)(last - first) + 1,
                             "first_time", first->time, "last_time", last->time, "cause",
                             cli_fuse_loss(first), "resumed", last + 1 < end));
    }
    return spans;
}

/* In the recording; null for a frame of a saved volume. */
static json_t *json_number_of(const fuse_run *run, int64_t push)
{
    for (int64_t i = push; i >= 0 && i < run->frames; i++)
        if (run->log[i].push == push)
            return json_integer(run->log[i].number);
    return json_null();
}

static json_t *json_loops(const fuse_run *run)
{
    json_t *loops = json_array();
    const vw_loop *loop;
    for (int64_t i = 0; (loop = vw_fusion_loop(run->fusion, i)); i++)
        loops = cli_json_push(
            loops, json_pack("{so so sf sf sb}", "frame", json_number_of(run, loop->frame),
                             "earlier_frame", json_number_of(run, loop->earlier_frame), "drift_m",
                             loop->drift, "drift_degrees", loop->drift_angle * 180 / M_PI,
                             "outvoted", loop->is_outvoted));
    return loops;
}

static double frames_per_second(const fuse_run *run)
{
    return (double)(run->frames - run->frames_without_pose) / run->compute_seconds;
}

static const char *const ENDINGS[] = {[FUSE_INPUT_ENDED] = "end of input",
                                      [FUSE_WINDOW_CLOSED] = "window closed",
                                      [FUSE_INTERRUPTED] = "interrupted",
                                      [FUSE_FAILED] = "error"};

static json_t *json_report(const fuse_run *run, const vw_trajectory_error *error)
{
    const vw_volume_info *volume = vw_volume_get_info(vw_fusion_volume(run->fusion));
    const vw_fusion_state *state = vw_fusion_get_state(run->fusion);
    const bool tracks_color =
        !run->settings->fusion.fast && vw_source_get_info(run->source)->color_camera.width;
    const cli_member members[] = {
        {"version", json_string(vw_version())},
        {"input", cli_json_text(run->settings->input)},
        {"layout", json_string(vw_source_get_info(run->source)->layout)},
        {"device", json_string(vw_context_name(run->context))},
        {"device_description", cli_json_text(vw_context_description(run->context))},
        {"complete", json_boolean(run->ending == FUSE_INPUT_ENDED)},
        {"ended_by", json_string(ENDINGS[run->ending])},
        {"frames", json_integer(run->frames)},
        {"frames_lost", json_integer(fuse_frames_lost(run))},
        {"frames_without_pose", json_integer(run->frames_without_pose)},
        {"frames_dropped", json_integer(run->frames_dropped)},
        {"lost_spans", json_lost_spans(run)},
        {"relocalisations", json_integer(state->relocalisations)},
        {"loops", json_loops(run)},
        {"corrections", json_integer(state->corrections)},
        {"color_registered", tracks_color ? json_boolean(state->color_is_registered) : json_null()},
        {"ate_m", error->pairs ? json_real(error->rmse) : json_null()},
        {"ate_frames", json_integer((json_int_t)error->pairs)},
        {"vertices", json_integer((json_int_t)run->mesh->vertex_count)},
        {"triangles", json_integer((json_int_t)run->mesh->triangle_count)},
        {"compute_seconds", json_real(run->compute_seconds)},
        {"frames_per_second", cli_json_number(frames_per_second(run))},
        {"second_pass_seconds", json_real(run->second_pass_seconds)},
        {"mesh_seconds", json_real(run->mesh_seconds)},
        {"total_seconds", json_real(cli_seconds() - run->started)},
        {"volume_blocks", json_integer(volume->blocks)},
        {"volume_mb", json_real((double)volume->bytes / MEGABYTE)},
        {"keyframes", json_integer(state->keyframes)},
        {"keyframe_mb", json_real((double)state->keyframe_bytes / MEGABYTE)},
        {"peak_memory_mb", json_peak_megabytes()},
        {"settings", json_settings(run)},
    };
    return cli_json_object(members, sizeof members / sizeof *members);
}

static void print_summary(const fuse_run *run, const vw_trajectory_error *error)
{
    const vw_fusion_state *state = vw_fusion_get_state(run->fusion);
    cli_say("frames  %zu fused, %lld lost", run->path->count, (long long)fuse_frames_lost(run));
    if (run->frames_dropped)
        cli_say("        %lld more were dropped, to keep up", (long long)run->frames_dropped);
    if (!state->color_is_registered)
        cli_say("colour  not registered to depth, so it hardly steers the tracker; see "
                "--color-intrinsics");
    if (state->loops)
        cli_say("loops   %lld closed%s", (long long)state->loops,
                state->corrections ? "" : ", with no drift to correct");
    cli_say("speed   %.1f frames/s on %s (%s); %.1f s in all", frames_per_second(run),
            vw_context_name(run->context), vw_context_description(run->context),
            cli_seconds() - run->started);
    if (state->corrections && !run->settings->is_stream)
        cli_say("again   %.1f s for a second pass along the corrected path",
                run->second_pass_seconds);
    if (error->pairs)
        cli_say("ATE     %.2f cm against %zu reference poses", 100 * error->rmse, error->pairs);
    cli_say("mesh    %zu vertices, %zu triangles", run->mesh->vertex_count,
            run->mesh->triangle_count);
    cli_say("wrote   mesh.ply, trajectory.txt, preview.png and report.json in %s",
            run->settings->output);
}

static vw_status compare_with_reference(const fuse_run *run, vw_trajectory_error *error)
{
    vw_trajectory *reference;
    vw_status status = vw_trajectory_create(&reference);
    for (int64_t i = 0; i < run->frames && status == VW_OK; i++) {
        vw_pose pose;
        if (!cli_fuse_loss(&run->log[i]) && vw_source_pose(run->source, run->log[i].number, &pose))
            status = vw_trajectory_append(reference, run->log[i].time, &pose);
    }
    /* One pose always aligns perfectly, which says nothing. */
    if (status == VW_OK && reference->count > 1)
        status = vw_trajectory_compare(run->path, reference, error);
    vw_trajectory_destroy(&reference);
    return status;
}

bool cli_fuse_report(const fuse_run *run, const char *path)
{
    vw_trajectory_error error = {0};
    if (!run->settings->source.poses && !cli_check(compare_with_reference(run, &error)))
        return false;
    if (!cli_json_write(path, json_report(run, &error)))
        return false;
    print_summary(run, &error);
    return true;
}
