/* `voxweld fuse`: a depth recording in; a camera path, a mesh, a picture and a report out. */
#include "fuse.h"

#include "commands.h"
#include "console.h"
#include "context.h"
#include "files.h"
#include "view.h"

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

/* With a window, "auto" is the GPU that drives it. Fusion has a context of its own on that device,
 * since it runs on another thread. */
static int open_devices(fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    vw_context_options options = settings->context;
    if (settings->view || settings->record) {
        vw_viewer_options viewer = settings->viewer;
        viewer.headless = !settings->view;
        viewer.title = settings->input;
        options.threads = 1;
        const int exit_status = cli_open_viewer(
            &viewer, &options, settings->record ? NULL : "--record DIR needs no display",
            &run->viewer);
        if (exit_status != CLI_DONE)
            return exit_status;
        options = settings->context;
        options.device =
            vw_context_name(vw_sharing_get_info(vw_viewer_sharing(run->viewer))->context);
    }
    return cli_open_context(&options, &run->context);
}

/* Everything that can be refused is tried here, before the long work; the cheapest first. Returns
 * an exit status. */
static int open_run(fuse_run *run)
{
    int exit_status = cli_exit_status(open_files(run));
    if (exit_status == CLI_DONE)
        exit_status = open_devices(run);
    return exit_status == CLI_DONE ? cli_exit_status(start_fusion(run)) : exit_status;
}

static void forget_frames(fuse_run *run)
{
    vw_mesh_destroy(&run->mesh);
    vw_trajectory_destroy(&run->reference);
    vw_trajectory_destroy(&run->path);
    vw_fusion_destroy(&run->fusion);
    run->frames = run->frames_without_pose = 0;
    run->compute_seconds = 0;
    run->stopped_early = false;
    run->order = VW_WATCH_GO_ON;
}

static void close_run(fuse_run *run)
{
    forget_frames(run);
    vw_trajectory_destroy(&run->known_poses);
    vw_context_close(&run->context);
    vw_viewer_close(&run->viewer);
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

/* The path must have been written already. */
static vw_status write_preview(fuse_run *run)
{
    if (vw_source_get_info(run->source)->depth_camera.fy < 0)
        cli_roll_cameras(run->path);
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

static void conclude(fuse_run *run)
{
    if (run->order == VW_WATCH_STOP && !fuse_is_complete(run))
        cli_say("the window was closed after %lld frames", (long long)run->frames);
    run->exit_status = write_results(run) && !run->stopped_early ? CLI_DONE : CLI_FAILED;
}

/* The results are written as soon as the frames end. Those of a whole pass are not replaced by
 * those of a later one that is cut short. */
static void scan_watched(void *user, vw_watch *watch)
{
    fuse_run *run = user;
    bool has_whole_results = false;
    run->watch = watch;
    for (;;) {
        cli_fuse_frames(run);
        if (run->order != VW_WATCH_RESET && !has_whole_results) {
            conclude(run);
            has_whole_results = fuse_is_complete(run) && run->exit_status == CLI_DONE;
        }
        if (run->order == VW_WATCH_GO_ON && !run->settings->record)
            run->order = vw_watch_linger(watch, run->fusion);
        if (run->order != VW_WATCH_RESET)
            return;
        forget_frames(run);
        if (!cli_check(vw_source_rewind(run->source)) || !cli_check(start_fusion(run))) {
            run->exit_status = CLI_FAILED;
            return;
        }
    }
}

static void fuse_all(fuse_run *run)
{
    if (!run->viewer) {
        cli_fuse_frames(run);
        conclude(run);
        return;
    }
    vw_watch_options options = vw_watch_defaults();
    options.record = run->settings->record;
    options.frames = vw_source_get_info(run->source)->frames;
    if (!cli_check(vw_viewer_watch(run->viewer, &options, scan_watched, run)))
        run->exit_status = CLI_FAILED;
    else if (options.record)
        cli_say("wrote   a picture of each frame in %s", options.record);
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
        fuse_all(&run);
        exit_status = run.exit_status;
    }
    close_run(&run);
    return exit_status;
}
