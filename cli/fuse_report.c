/* The figures of a run: report.json for programs, and a summary for people. */
#include "console.h"
#include "fuse.h"
#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *json_camera(const vw_camera *camera)
{
    if (camera->width == 0)
        return json_null();
    return json_pack("{si si sf sf sf sf}", "width", camera->width, "height", camera->height, "fx",
                     camera->fx, "fy", camera->fy, "cx", camera->cx, "cy", camera->cy);
}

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
        {"depth_camera", json_camera(&source->depth_camera)},
        {"color_camera", json_camera(&source->color_camera)},
        {"depth_to_color", json_pose(&fusion->depth_to_color)},
        {"depth_scale", json_real(source->depth_scale)},
        {"min_depth", json_real(fusion->min_depth)},
        {"max_depth", json_real(fusion->max_depth)},
        {"voxel", json_real(volume->voxel_size)},
        {"truncation", json_real(volume->truncation)},
        {"max_weight", json_integer(fusion->max_weight)},
        {"min_weight", settings->min_weight ? json_integer(settings->min_weight) : json_null()},
        {"bounds", json_bounds(fusion)},
        {"poses", cli_json_text(settings->poses)},
    };
    return cli_json_object(members, sizeof members / sizeof *members);
}

static double frames_per_second(const fuse_run *run)
{
    return (double)(run->frames - run->frames_without_pose) / run->compute_seconds;
}

static json_t *json_report(const fuse_run *run, const vw_trajectory_error *error)
{
    const vw_volume_info *volume = vw_volume_get_info(vw_fusion_volume(run->fusion));
    const cli_member members[] = {
        {"version", json_string(vw_version())},
        {"input", cli_json_text(run->settings->input)},
        {"layout", json_string(vw_source_get_info(run->source)->layout)},
        {"device", json_string(vw_context_name(run->context))},
        {"device_description", cli_json_text(vw_context_description(run->context))},
        {"complete", json_boolean(fuse_is_complete(run))},
        {"frames", json_integer(run->frames)},
        {"frames_lost", json_integer(fuse_frames_lost(run))},
        {"frames_without_pose", json_integer(run->frames_without_pose)},
        {"ate_m", error->pairs ? json_real(error->rmse) : json_null()},
        {"ate_frames", json_integer((json_int_t)error->pairs)},
        {"vertices", json_integer((json_int_t)run->mesh->vertex_count)},
        {"triangles", json_integer((json_int_t)run->mesh->triangle_count)},
        {"compute_seconds", json_real(run->compute_seconds)},
        {"frames_per_second", json_real(frames_per_second(run))},
        {"mesh_seconds", json_real(run->mesh_seconds)},
        {"total_seconds", json_real(cli_seconds() - run->started)},
        {"volume_blocks", json_integer(volume->blocks)},
        {"volume_mb", json_real((double)volume->bytes / MEGABYTE)},
        {"peak_memory_mb", json_peak_megabytes()},
        {"settings", json_settings(run)},
    };
    return cli_json_object(members, sizeof members / sizeof *members);
}

static void print_summary(const fuse_run *run, const vw_trajectory_error *error)
{
    cli_say("frames  %zu fused, %lld lost", run->path->count, (long long)fuse_frames_lost(run));
    cli_say("speed   %.1f frames/s on %s (%s); %.1f s in all", frames_per_second(run),
            vw_context_name(run->context), vw_context_description(run->context),
            cli_seconds() - run->started);
    if (error->pairs)
        cli_say("ATE     %.2f cm against %zu reference poses", 100 * error->rmse, error->pairs);
    cli_say("mesh    %zu vertices, %zu triangles", run->mesh->vertex_count,
            run->mesh->triangle_count);
    cli_say("wrote   mesh.ply, trajectory.txt, preview.png and report.json in %s",
            run->settings->output);
}

bool cli_fuse_report(const fuse_run *run, const char *path)
{
    vw_trajectory_error error = {0};
    /* One pose always aligns perfectly, which says nothing. */
    if (run->reference->count > 1 &&
        !cli_check(vw_trajectory_compare(run->path, run->reference, &error)))
        return false;
    if (!cli_json_write(path, json_report(run, &error)))
        return false;
    print_summary(run, &error);
    return true;
}
