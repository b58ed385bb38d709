/* `voxweld fuse`: a depth recording in; a camera path, a mesh, a picture and a report out. */
#include "fuse.h"

#include "commands.h"
#include "console.h"
#include "context.h"
#include "files.h"

enum {
    PREVIEW_WIDTH = 1280,
    PREVIEW_HEIGHT = 960,
};

static vw_status open_files(fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    vw_status status = vw_source_open(settings->input, &settings->source, &run->source);
    if (status == VW_OK && settings->poses && !settings->poses_given)
        status = vw_trajectory_read(settings->poses, &run->known_poses);
    return status == VW_OK ? vw_folder_prepare(settings->output) : status;
}

static vw_status start_fusion(fuse_run *run)
{
    const vw_source_info *info = vw_source_get_info(run->source);
    vw_fusion_options options = run->settings->fusion;
    options.depth_camera = info->depth_camera;
    options.color_camera = info->color_camera;
    options.depth_scale = info->depth_scale;
    vw_status status = vw_fusion_create(run->context, &options, &run->fusion);
    if (status == VW_OK)
        status = vw_trajectory_create(&run->path);
    return status == VW_OK ? vw_trajectory_create(&run->reference) : status;
}

/* Everything that can be refused is tried here, before the long work; the cheapest first. Returns
 * an exit status. */
static int open_run(fuse_run *run)
{
    int exit_status = cli_exit_status(open_files(run));
    if (exit_status == CLI_DONE)
        exit_status = cli_open_context(&run->settings->context, &run->context);
    return exit_status == CLI_DONE ? cli_exit_status(start_fusion(run)) : exit_status;
}

static void close_run(fuse_run *run)
{
    vw_mesh_destroy(&run->mesh);
    vw_trajectory_destroy(&run->reference);
    vw_trajectory_destroy(&run->path);
    vw_trajectory_destroy(&run->known_poses);
    vw_fusion_destroy(&run->fusion);
    vw_context_close(&run->context);
    vw_source_close(&run->source);
}

static void announce(const fuse_run *run)
{
    const vw_source_info *info = vw_source_get_info(run->source);
    cli_say("input   %s layout, %lld frames of %dx%d %s colour, %g depth units per metre",
            info->layout, (long long)info->frames, info->depth_camera.width,
            info->depth_camera.height, info->color_camera.width ? "with" : "without",
            info->depth_scale);
}

static cli_path output_path(const fuse_run *run, const char *name)
{
    return cli_path_in(run->settings->output, name, "");
}

/* A negative fy means that the cameras' y points up. Rolling them half a turn keeps the picture
 * upright, and spoils the path's rotations, so the path must have been written already. */
static vw_status write_preview(fuse_run *run)
{
    const vw_pose roll = {.rotation = {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};
    if (vw_source_get_info(run->source)->depth_camera.fy < 0)
        for (size_t i = 0; i < run->path->count; i++)
            run->path->poses[i].pose = vw_pose_compose(&run->path->poses[i].pose, &roll);
    return vw_preview_write(output_path(run, "preview.png").text, run->mesh, run->path,
                            PREVIEW_WIDTH, PREVIEW_HEIGHT);
}

static bool make_mesh(fuse_run *run)
{
    const double before = cli_seconds();
    const vw_status status =
        vw_volume_mesh(vw_fusion_volume(run->fusion), run->settings->min_weight, &run->mesh);
    run->mesh_seconds = cli_seconds() - before;
    return cli_check(status);
}

/* An empty result replaces no earlier one. If meshing fails, the path is still worth having. */
static bool write_results(fuse_run *run)
{
    if (run->stopped_early && run->path->count == 0)
        return false;
    const bool meshed = make_mesh(run);
    if (meshed && run->mesh->triangle_count == 0) {
        cli_fuse_explain_failure(run);
        return false;
    }
    cli_fuse_warn(run);
    return cli_check(vw_trajectory_write(output_path(run, "trajectory.txt").text, run->path)) &&
           meshed && cli_check(vw_mesh_write_ply(output_path(run, "mesh.ply").text, run->mesh)) &&
           cli_check(write_preview(run)) &&
           cli_fuse_report(run, output_path(run, "report.json").text);
}

int cli_fuse(int argc, char **argv)
{
    fuse_settings settings;
    int exit_status;
    if (!cli_fuse_parse(argc, argv, &settings, &exit_status))
        return exit_status;

    fuse_run run = {.settings = &settings, .started = cli_seconds()};
    exit_status = open_run(&run);
    if (exit_status == CLI_DONE) {
        announce(&run);
        cli_fuse_frames(&run);
        exit_status = write_results(&run) && !run.stopped_early ? CLI_DONE : CLI_FAILED;
    }
    close_run(&run);
    return exit_status;
}
