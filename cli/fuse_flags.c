/* The command line of `voxweld fuse`. */
#include "commands.h"
#include "files.h"
#include "fuse.h"
#include "source_flags.h"

#include <errno.h>
#include <string.h>

static const char ABOUT[] =
    "Tracks the camera through a depth recording and fuses its frames into a mesh.\n"
    "INPUT is a recording's folder, which `voxweld info` explains, or - for raw frames\n"
    "on standard input. DIR receives mesh.ply, trajectory.txt, preview.png and\n"
    "report.json, also after Ctrl-C. Lengths are metres, and defaults are in brackets.\n"
    "A POSE is tx,ty,tz,qx,qy,qz,qw, or a file with a 4x4 matrix.";

static const char EXAMPLES[] =
    "  voxweld fuse rgbd_dataset_freiburg1_xyz -o desk\n"
    "  voxweld fuse rgbd_dataset_freiburg1_xyz -o desk --view\n"
    "\n"
    "  Your own sensor, with depth in millimetres:\n"
    "    voxweld fuse scan -o out --intrinsics 615,615,320,240 --depth-scale 1000\n"
    "\n"
    "  A finer mesh from every other frame, with the recording's own poses:\n"
    "    voxweld fuse redkitchen -o kitchen --poses given --frames ::2 --voxel 0.005\n"
    "\n"
    "  Live, from any program that writes raw frames:\n"
    "    grabber | voxweld fuse - -o out --depth-size 640x480 \\\n"
    "        --intrinsics 615,615,320,240 --drop-frames\n"
    "\n"
    "  Adding a second recording to the first:\n"
    "    voxweld fuse monday -o out --save room.vwvol\n"
    "    voxweld fuse tuesday -o out --continue room.vwvol --save room.vwvol\n"
    "\n"
    "  The classic 2 m cube of 256^3 voxels, in front of the first frame:\n"
    "    voxweld fuse scan -o cube --voxel 0.0078125 --truncation 0.2 \\\n"
    "        --bounds -1,-1,0.5,1,1,2.5";

/* Values that need more than one flag's text: they may name a file, or change their unit. */
typedef struct deferred {
    const char *depth_to_color, *first_pose;
    int max_memory, keyframe_memory;
    double max_depth; /* zero unless it is given */
} deferred;

static bool parse_bounds(const cli_flag *flag, const char *text)
{
    double box[6];
    if (!cli_split_numbers(text, box, 6) || box[0] >= box[3] || box[1] >= box[4] ||
        box[2] >= box[5])
        return cli_refuse(flag, text, "x0,y0,z0,x1,y1,z1 with the lower corner first");
    vw_fusion_options *fusion = flag->target;
    fusion->bounded = true;
    memcpy(fusion->bounds_min, box, sizeof fusion->bounds_min);
    memcpy(fusion->bounds_max, box + 3, sizeof fusion->bounds_max);
    return true;
}

static bool parse_table(int argc, char **argv, fuse_settings *settings, deferred *later,
                        int *exit_status)
{
    vw_fusion_options *fusion = &settings->fusion;
    vw_source_options *source = &settings->source;
    cli_flag source_flags[CLI_SOURCE_FLAGS];
    cli_source_flags(source, source_flags);
    const cli_flag flags[] = {
        CLI_FLAG("--output", "DIR", "where to write; made if need be", cli_text, &settings->output,
                 .alias = "-o", .required = true),

        CLI_HEADING("Tracking"),
        CLI_FLAG("--min-depth", "M", "ignore nearer readings (0.1)", cli_number, &fusion->min_depth,
                 .max = 1000),
        CLI_FLAG("--max-depth", "M", "ignore further readings (3)", cli_number, &later->max_depth,
                 .min = 1e-3, .max = 1000),
        CLI_FLAG("--depth-to-color", "POSE", "takes depth-camera points to colour's (identity)",
                 cli_text, &later->depth_to_color),
        CLI_FLAG("--first-pose", "POSE|given", "where tracking starts (identity)", cli_text,
                 &later->first_pose),
        CLI_FLAG("--fast", NULL, "track depth alone, with no relocalisation and no loops",
                 cli_set_true, &fusion->fast),
        CLI_FLAG("--no-loops", NULL, "relocalise, but never correct the path", cli_set_false,
                 &fusion->close_loops),
        CLI_FLAG("--keyframe-memory", "MB", "beyond which keyframes are thinned out (256)",
                 cli_integer, &later->keyframe_memory, .min = 1, .max = 1e7),

        CLI_HEADING("Volume and mesh"),
        CLI_FLAG("--voxel", "M", "side of a voxel (0.01)", cli_number, &settings->voxel,
                 .min = 1e-4, .max = 10),
        CLI_FLAG("--truncation", "M",
                 "reach of the field either side of a surface,\n"
                 "2 to 64 voxels (0.05, kept within 5 to 10 voxels)",
                 cli_number, &fusion->truncation, .min = 2e-4, .max = 640),
        CLI_FLAG("--max-weight", "N", "frames after which a voxel starts to forget (255)",
                 cli_integer, &fusion->max_weight, .min = 1, .max = UINT16_MAX),
        CLI_FLAG("--bounds", "x0,y0,z0,x1,y1,z1", "keep only this box of the world (no limit)",
                 parse_bounds, fusion),
        CLI_FLAG("--max-memory", "MB", "stop when the volume would need more (no limit)",
                 cli_integer, &later->max_memory, .min = 1, .max = 1e7),
        CLI_FLAG("--min-weight", "N",
                 "mesh only voxels seen in this many frames\n(3; fewer for under 6 frames)",
                 cli_integer, &settings->min_weight, .min = 1, .max = UINT16_MAX),
        CLI_FLAG("--min-piece", "TRIANGLES", "leave out loose pieces with fewer (keep all)",
                 cli_integer, &settings->min_piece, .max = INT32_MAX),

        CLI_HEADING("Saving and going on"),
        CLI_FLAG("--save", "FILE", "the final volume, for `voxweld mesh` and --continue", cli_text,
                 &settings->save),
        CLI_FLAG("--continue", "FILE", "add INPUT to a saved volume, by relocalising in it",
                 cli_text, &settings->continued),
        CLI_FLAG("--checkpoint", "FILE", "save all state now and then, and when the frames stop",
                 cli_text, &settings->checkpoint),
        CLI_FLAG("--checkpoint-every", "FRAMES", "(once a minute)", cli_integer,
                 &settings->checkpoint_every, .min = 1, .max = INT32_MAX),
        CLI_FLAG("--resume", "FILE", "go on from a checkpoint of the same command", cli_text,
                 &settings->resumed),

        CLI_HEADING("Raw frames: each is depth, then any colour"),
        CLI_FLAG("--depth-size", "WxH", "(that of the intrinsics file)", cli_size,
                 &(cli_size_target){&source->depth_width, &source->depth_height}),
        CLI_FLAG("--color-size", "WxH", "(no colour)", cli_size,
                 &(cli_size_target){&source->color_width, &source->color_height}),
        CLI_FLAG("--color-format", "rgb|bgr|rgba|bgra|gray", "(rgb)", cli_choice,
                 &source->color_format),
        CLI_FLAG("--rate", "FRAMES_PER_S", "for timestamps in seconds (frame numbers)", cli_number,
                 &settings->rate, .min = 1e-3, .max = 1e6),
        CLI_FLAG("--drop-frames", NULL, "take the newest frame rather than fall behind",
                 cli_set_true, &source->drop_frames),

        CLI_HEADING("Watching"),
        CLI_FLAG("--print-poses", NULL,
                 "a TUM line on standard output for each, as it is\nfound (always for raw frames)",
                 cli_set_true, &settings->print_poses),

        CLI_FLAG("--view", NULL, "show the scan growing in a window, where H lists the keys",
                 cli_set_true, &settings->view),
        CLI_FLAG("--record", "DIR", "save that picture for each frame; needs no display", cli_text,
                 &settings->record),
        CLI_FLAG("--size", "WxH", "of the window or the pictures (1280x720)", cli_size,
                 &(cli_size_target){&settings->viewer.width, &settings->viewer.height}),
    };
    const cli_syntax syntax = {
        .usage = "fuse INPUT -o DIR [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .shared_flags = source_flags,
        .shared_count = CLI_SOURCE_FLAGS,
        .operands = {{"INPUT", &settings->input}},
        .context = &settings->context,
    };
    return cli_parse(&syntax, argc, argv, exit_status);
}

static bool says_given(const char *text)
{
    return text && strcmp(text, "given") == 0;
}

static bool flags_agree(const fuse_settings *settings, const deferred *later)
{
    const vw_fusion_options *fusion = &settings->fusion;
    const vw_source_options *source = &settings->source;
    const double voxels = fusion->truncation / fusion->voxel_size;
    const bool describes_raw_frames = source->depth_width || source->color_width ||
                                      source->color_format || source->drop_frames ||
                                      settings->rate > 0;
    if (fusion->min_depth >= fusion->max_depth)
        cli_error("--min-depth %g is not below --max-depth %g", fusion->min_depth,
                  fusion->max_depth);
    else if (fusion->truncation > 0 && (voxels < 2 - 1e-9 || voxels > 64 + 1e-9))
        cli_error("--truncation %g is %g times --voxel; it must be 2 to 64 times",
                  fusion->truncation, voxels);
    else if (settings->uses_poses && later->first_pose)
        cli_error("--first-pose has no effect with --poses; leave one out");
    else if (settings->continued && later->first_pose && !says_given(later->first_pose))
        cli_error("--continue finds the first pose in the saved volume; leave out --first-pose");
    else if (describes_raw_frames && !settings->is_stream)
        cli_error(
            "--depth-size, --color-size, --color-format, --rate and --drop-frames are for raw "
            "frames, with - as INPUT");
    else if (source->color_format && !source->color_width)
        cli_error("--color-format needs --color-size");
    else if (settings->checkpoint_every && !settings->checkpoint)
        cli_error("--checkpoint-every needs --checkpoint FILE");
    else
        return true;
    return false;
}

/* Returns the exit status. */
static int blame_flag(const char *name, vw_status status)
{
    if (status == VW_OK)
        return CLI_DONE;
    cli_error("%s: %s", name, vw_last_error());
    return status == VW_ERROR_ARGUMENT ? CLI_WRONG_USAGE : CLI_FAILED;
}

static int read_pose(const char *name, const char *text, vw_pose *pose)
{
    double numbers[7];
    if (!text)
        return CLI_DONE;
    if (cli_means_file(text))
        return blame_flag(name, vw_pose_read(text, pose));
    if (cli_split_numbers(text, numbers, 7))
        return blame_flag(name, vw_pose_from_tum(numbers, pose));
    cli_refuse(&(cli_flag){.name = name}, text, "tx,ty,tz,qx,qy,qz,qw, or a file");
    return CLI_WRONG_USAGE;
}

static void derive(const deferred *later, fuse_settings *settings)
{
    vw_source_options *source = &settings->source;
    vw_fusion_options *fusion = &settings->fusion;
    settings->is_stream = strcmp(settings->input, "-") == 0;
    settings->print_poses |= settings->is_stream;
    settings->uses_poses = source->require_poses;
    settings->first_pose_given = says_given(later->first_pose);
    settings->assumes_range = later->max_depth == 0 && source->depth_scale == 0;
    source->require_poses |= settings->first_pose_given;
    source->threads = settings->context.threads;
    fusion->memory_limit = (size_t)later->max_memory * MEGABYTE;
    if (later->keyframe_memory)
        fusion->keyframe_memory = (size_t)later->keyframe_memory * MEGABYTE;
    if (later->max_depth > 0)
        fusion->max_depth = later->max_depth;
    if (settings->voxel > 0)
        fusion->voxel_size = settings->voxel;
    fusion->fast |= settings->uses_poses; /* nothing is tracked, so keyframes have no use */
}

/* The source reads it, once, since it may be a pipe. */
static int try_intrinsics(const char *name, const char *path)
{
    if (!path || cli_exists(path))
        return CLI_DONE;
    cli_error("%s: cannot open %s: %s", name, path, strerror(errno));
    return CLI_FAILED;
}

static int read_files(const deferred *later, fuse_settings *settings)
{
    vw_fusion_options *fusion = &settings->fusion;
    int status = try_intrinsics("--intrinsics", settings->source.intrinsics_file);
    if (status == CLI_DONE)
        status = try_intrinsics("--color-intrinsics", settings->source.color_intrinsics_file);
    if (status == CLI_DONE)
        status = read_pose("--depth-to-color", later->depth_to_color, &fusion->depth_to_color);
    if (status == CLI_DONE && !settings->first_pose_given)
        status = read_pose("--first-pose", later->first_pose, &fusion->first_pose);
    return status;
}

bool cli_fuse_parse(int argc, char **argv, fuse_settings *settings, int *exit_status)
{
    *settings = (fuse_settings){
        .context = vw_context_defaults(),
        .source = vw_source_defaults(),
        .fusion = vw_fusion_defaults(),
        .viewer = vw_viewer_defaults(),
    };
    deferred later = {0};
    if (!parse_table(argc, argv, settings, &later, exit_status))
        return false;
    derive(&later, settings);
    *exit_status = flags_agree(settings, &later) ? read_files(&later, settings) : CLI_WRONG_USAGE;
    return *exit_status == CLI_DONE;
}
