/* `voxweld fuse`: depth frames in; a camera path, a mesh, a picture and a report out. */
#include "fuse.h"

#include "commands.h"
#include "console.h"
#include "context.h"
#include "files.h"
#include "signals.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int open_source(fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    if (!settings->is_stream)
        return cli_exit_status(vw_source_open(settings->input, &settings->source, &run->source));
    if (isatty(STDIN_FILENO)) {
        cli_error("INPUT is -, but standard input is a terminal; pipe raw frames into it");
        return CLI_WRONG_USAGE;
    }
    return cli_exit_status(vw_source_open_pipe(STDIN_FILENO, &settings->source, &run->source));
}

/* A trajectory.txt with a report beside it is an earlier output, and may be replaced. */
static bool spares_the_users_files(const fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const cli_path path = cli_path_in(settings->output, "trajectory.txt", "");
    const bool is_input = cli_is_same_file(settings->input, settings->output) ||
                          cli_is_same_file(vw_source_get_info(run->source)->poses_file, path.text);
    if (is_input && cli_exists(path.text) &&
        !cli_exists(cli_path_in(settings->output, "report.json", "").text)) {
        cli_error("%s belongs to the recording, and would be replaced; give another -o", path.text);
        return false;
    }
    if (cli_is_same_file(settings->save, settings->checkpoint)) {
        cli_error("--save would replace the --checkpoint; give each a file of its own");
        return false;
    }
    if (settings->checkpoint && !settings->resumed && cli_exists(settings->checkpoint))
        cli_warn("starting anew, and replacing %s; to go on from it, add --resume",
                 settings->checkpoint);
    return true;
}

static bool prepare_outputs(const fuse_settings *settings)
{
    return cli_check(vw_folder_prepare(settings->output)) && cli_prepare_file(settings->save) &&
           cli_prepare_file(settings->checkpoint);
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
    int exit_status = open_source(run);
    if (exit_status != CLI_DONE)
        return exit_status;
    if (!spares_the_users_files(run))
        return CLI_WRONG_USAGE;
    if (!prepare_outputs(run->settings))
        return CLI_FAILED;
    if (run->settings->source.require_poses)
        vw_source_check_poses(run->source);
    exit_status = open_devices(run);
    return exit_status == CLI_DONE ? cli_fuse_start(run) : exit_status;
}

static void forget_frames(fuse_run *run)
{
    vw_mesh_destroy(&run->mesh);
    vw_trajectory_destroy(&run->path);
    vw_fusion_destroy(&run->fusion);
    run->frames = run->frames_without_pose = run->frames_dropped = 0;
    run->compute_seconds = run->second_pass_seconds = 0;
    run->order = VW_WATCH_GO_ON;
}

static void close_run(fuse_run *run)
{
    cli_release_signals();
    forget_frames(run);
    free(run->log);
    vw_context_close(&run->context);
    vw_viewer_close(&run->viewer);
    vw_source_close(&run->source);
}

static void announce(const fuse_run *run)
{
    const vw_source_info *info = vw_source_get_info(run->source);
    const vw_camera *camera = &info->depth_camera;
    const char *with = info->color_camera.width ? "with" : "without";
    if (run->settings->is_stream)
        cli_say("input   raw frames of %dx%d %s colour, %g depth units per metre", camera->width,
                camera->height, with, info->depth_scale);
    else
        cli_say("input   %s layout, %lld frames of %dx%d %s colour, %g depth units per metre",
                info->layout, (long long)info->frames, camera->width, camera->height, with,
                info->depth_scale);
    if (run->settings->resumed)
        cli_say("resume  after the %lld frames in %s", (long long)run->frames,
                run->settings->resumed);
}

/* The checkpoint comes before the last corrections, which an unbroken run would not have made. */
static void conclude(fuse_run *run)
{
    const bool is_saved = run->frames == 0 || cli_fuse_checkpoint(run);
    const bool is_written = cli_fuse_write_results(run);
    const bool is_cut_short = run->ending == FUSE_FAILED ||
                              (run->ending == FUSE_INTERRUPTED && !run->settings->is_stream);
    if (is_cut_short && is_saved && run->frames > 0 && run->settings->checkpoint)
        cli_say("to go on, add --resume %s", run->settings->checkpoint);
    run->exit_status = is_saved && is_written && !is_cut_short ? CLI_DONE : CLI_FAILED;
}

static bool start_again(fuse_run *run)
{
    forget_frames(run);
    return (run->settings->is_stream || cli_check(vw_source_seek(run->source, 0))) &&
           cli_fuse_start(run) == CLI_DONE;
}

/* The results are written as soon as the frames end. Those of a whole pass are not replaced by
 * those of a later one that is cut short. */
static void scan_watched(void *user, vw_watch *watch)
{
    fuse_run *run = user;
    bool has_whole_results = false;
    run->watch = watch;
    for (;;) {
        cli_catch_signals(run->source);
        cli_fuse_frames(run);
        if (run->order != VW_WATCH_RESET && !has_whole_results) {
            conclude(run);
            has_whole_results = run->ending == FUSE_INPUT_ENDED && run->exit_status == CLI_DONE;
        }
        if (cli_was_interrupted())
            return;
        cli_release_signals();
        if (run->order == VW_WATCH_GO_ON && !run->settings->record)
            run->order = vw_watch_linger(watch, run->fusion);
        if (run->order != VW_WATCH_RESET)
            return;
        if (!start_again(run)) {
            run->exit_status = CLI_FAILED;
            return;
        }
    }
}

static void fuse_all(fuse_run *run)
{
    if (!run->viewer) {
        cli_catch_signals(run->source);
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
    signal(SIGPIPE, SIG_IGN); /* a reader that goes away must not cost the results */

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
