/* Where a run of `voxweld fuse` starts from, and the checkpoints that it leaves. A checkpoint's
 * notes are JSON, with the log of the frames as rows of [number, time, push, tracking]. */
#include "commands.h"
#include "console.h"
#include "fuse.h"
#include "json.h"

#include <math.h>
#include <stdlib.h>

#define NOTES_FORMAT "{so so sI sI sf}"
#define ROW_FORMAT "[IfIi]"

uint32_t cli_fuse_fingerprint(fuse_run *run, const vw_frame *frame)
{
    uint32_t hash = cli_fuse_count_depths(run, frame->depth);
    for (int axis = 0; axis < 3 && run->settings->uses_poses && frame->pose; axis++)
        hash += (uint32_t)llround(1e3 * remainder(frame->pose->translation[axis], 1e6)) << axis;
    return hash;
}

/* What decides the frames, beyond the fusion's options, by the flags that set it. */
static json_t *json_reading(const fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const vw_source_info *info = vw_source_get_info(run->source);
    return json_pack("{sb sb sb so so si sf}", "--poses", settings->uses_poses, "--world-to-camera",
                     settings->source.world_to_camera, "--opengl-axes",
                     settings->source.opengl_axes, "--distortion",
                     cli_json_distortion(info->depth_distortion), "--color-distortion",
                     cli_json_distortion(info->color_distortion), "--depth-format",
                     (int)settings->source.depth_format, "--rate", settings->rate);
}

static bool reads_alike(const fuse_run *run, json_t *saved)
{
    json_t *reading = json_reading(run);
    void *at = json_object_iter(reading);
    while (at &&
           json_equal(json_object_iter_value(at), json_object_get(saved, json_object_iter_key(at))))
        at = json_object_iter_next(reading, at);
    if (at)
        cli_error("%s was made with another setting of %s; resume with the same flags",
                  run->settings->resumed, json_object_iter_key(at));
    json_decref(reading);
    return at == NULL;
}

static char *write_notes(const fuse_run *run)
{
    json_t *rows = json_array();
    for (const fuse_frame *frame = run->log; frame < run->log + run->frames && rows; frame++)
        rows = cli_json_push(rows, json_pack(ROW_FORMAT, (json_int_t)frame->number, frame->time,
                                             (json_int_t)frame->push, (int)frame->tracking));
    json_t *notes =
        json_pack(NOTES_FORMAT, "frames", rows, "reading", json_reading(run), "fingerprint",
                  (json_int_t)run->fingerprint, "frames_dropped", (json_int_t)run->frames_dropped,
                  "compute_seconds", run->compute_seconds);
    char *text = json_dumps(notes, JSON_COMPACT);
    json_decref(notes);
    return text;
}

bool cli_fuse_checkpoint(fuse_run *run)
{
    const char *path = run->settings->checkpoint;
    if (!path)
        return true;
    char *notes = write_notes(run);
    if (!notes)
        cli_error("out of memory for %s", path);
    const bool is_written = notes && cli_check(vw_fusion_checkpoint(run->fusion, path, notes));
    free(notes);
    run->checkpointed = cli_seconds();
    return is_written;
}

/* Returns whether they account for each of the fusion's frames. */
static bool read_rows(fuse_run *run, const json_t *rows)
{
    const vw_trajectory *path = vw_fusion_trajectory(run->fusion);
    const json_int_t most_frames = (json_int_t)1 << 53;
    int64_t pushes = 0;
    size_t fused = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_int_t number;
        json_int_t push;
        double time;
        int tracking;
        if (json_unpack(json_array_get(rows, i), ROW_FORMAT, &number, &time, &push, &tracking) !=
                0 ||
            number < 0 || number > most_frames || (push != NOT_PUSHED && push != pushes++) ||
            !cli_fuse_reserve(run))
            return false;
        run->log[run->frames] = (fuse_frame){number, time, push, (vw_tracking)tracking};
        run->frames_without_pose += push == NOT_PUSHED;
        fused += !cli_fuse_loss(&run->log[run->frames++]);
    }
    return pushes == vw_fusion_get_state(run->fusion)->frames && fused == path->count;
}

/* Returns an exit status. */
static int read_notes(fuse_run *run)
{
    json_t *notes = json_loads(vw_fusion_notes(run->fusion), 0, NULL);
    json_t *rows;
    json_t *reading;
    json_int_t fingerprint = 0;
    json_int_t dropped = 0;
    const bool is_read = json_unpack(notes, NOTES_FORMAT, "frames", &rows, "reading", &reading,
                                     "fingerprint", &fingerprint, "frames_dropped", &dropped,
                                     "compute_seconds", &run->compute_seconds) == 0 &&
                         read_rows(run, rows) && run->frames > 0;
    if (!is_read)
        cli_error("%s was not written by `voxweld fuse`, and has no list of its frames; "
                  "--continue takes any saved volume",
                  run->settings->resumed);
    const int exit_status = !is_read                    ? CLI_FAILED
                            : reads_alike(run, reading) ? CLI_DONE
                                                        : CLI_WRONG_USAGE;
    json_decref(notes);
    run->fingerprint = (uint32_t)fingerprint;
    run->frames_dropped = dropped;
    return exit_status;
}

/* A stream goes on with whatever comes. A recording must have the frame that was read last. */
static bool find_place(fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const fuse_frame *last = &run->log[run->frames - 1];
    if (settings->is_stream) {
        run->number_offset = last->number + settings->source.step - settings->source.start;
        return true;
    }
    const vw_frame *frame = NULL;
    if (run->frames <= vw_source_get_info(run->source)->frames &&
        !(cli_check(vw_source_seek(run->source, run->frames - 1)) &&
          cli_check(vw_source_next(run->source, &frame))))
        return false;
    if (frame && frame->number == last->number && frame->time == last->time &&
        cli_fuse_fingerprint(run, frame) == run->fingerprint)
        return true;
    cli_error(
        "%s is from another recording than %s, or from other --frames or --poses; to add a new "
        "recording to it, use --continue",
        settings->resumed, settings->input);
    return false;
}

static bool agrees(const char *flag, double given, double saved, const char *path)
{
    if (given > 0 && given != saved)
        cli_error("%s is %g, and %s has %g, which cannot change; leave it out", flag, given, path,
                  saved);
    return given == 0 || given == saved;
}

static int continue_volume(fuse_run *run, const vw_fusion_options *options)
{
    const char *path = run->settings->continued;
    const int exit_status =
        cli_exit_status(vw_fusion_continue(run->context, path, options, &run->fusion));
    if (exit_status != CLI_DONE)
        return exit_status;
    if (run->settings->uses_poses)
        cli_say("assuming that the poses are in the world of %s", path);
    const vw_fusion_options *saved = vw_fusion_get_options(run->fusion);
    return agrees("--voxel", run->settings->voxel, saved->voxel_size, path) &&
                   agrees("--truncation", options->truncation, saved->truncation, path)
               ? CLI_DONE
               : CLI_WRONG_USAGE;
}

static int resume(fuse_run *run, vw_fusion_options options)
{
    const fuse_settings *settings = run->settings;
    options.voxel_size = settings->voxel;
    const vw_status status =
        vw_fusion_resume(run->context, settings->resumed, &options, &run->fusion);
    if (status != VW_OK)
        return cli_exit_status(status);
    const int exit_status = read_notes(run);
    return exit_status != CLI_DONE || find_place(run) ? exit_status : CLI_FAILED;
}

int cli_fuse_start(fuse_run *run)
{
    const fuse_settings *settings = run->settings;
    const vw_source_info *info = vw_source_get_info(run->source);
    vw_fusion_options options = settings->fusion;
    options.depth_camera = info->depth_camera;
    options.color_camera = info->color_camera;
    options.depth_scale = info->depth_scale;
    if (settings->resumed)
        return resume(run, options);
    if (settings->continued)
        return continue_volume(run, &options);
    return cli_exit_status(vw_fusion_create(run->context, &options, &run->fusion));
}
