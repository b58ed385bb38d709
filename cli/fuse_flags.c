/* The command line of `voxweld fuse`. */
#include "commands.h"
#include "flags.h"
#include "fuse.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ABOUT[] =
    "Tracks the camera through a depth recording and fuses its frames into a mesh.\n"
    "INPUT is a folder in the TUM or the 7-Scenes layout. DIR receives mesh.ply,\n"
    "trajectory.txt, preview.png and report.json. Lengths are metres, and defaults\n"
    "are in brackets. A POSE is tx,ty,tz,qx,qy,qz,qw, or a file with a 4x4 matrix.";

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
    "  The classic 2 m cube of 256^3 voxels, in front of the first frame:\n"
    "    voxweld fuse scan -o cube --voxel 0.0078125 --truncation 0.2 \\\n"
    "        --bounds -1,-1,0.5,1,1,2.5";

/* Values that need more than one flag's text: they may name a file, or change their unit. */
typedef struct deferred {
    const char *depth_intrinsics, *color_intrinsics, *depth_to_color, *first_pose;
    int max_memory;
} deferred;

static bool parse_frames(const cli_flag *flag, const char *text)
{
    int64_t parts[3] = {0, INT64_MAX, 1};
    const char *at = text;
    int count = 0;
    do {
        char *end;
        const int64_t number = strtoll(at + (count > 0), &end, 10);
        if (end > at + (count > 0))
            parts[count] = number;
        at = end;
    } while (++count < 3 && *at == ':');
    if (*at || count < 2 || parts[2] < 1)
        return cli_refuse(flag, text, "START:STOP[:STEP] with a positive STEP, as in 0:100 or ::2");
    vw_source_options *source = flag->target;
    source->start = parts[0];
    source->stop = parts[1];
    source->step = parts[2];
    return true;
}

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
    const cli_flag flags[] = {
        CLI_FLAG("--output", "DIR", "where to write; made if need be", cli_text, &settings->output,
                 .alias = "-o", .required = true),

        CLI_HEADING("Recording"),
        CLI_FLAG("--frames", "START:STOP[:STEP]", "which to use, as a Python slice (all)",
                 parse_frames, &settings->source),
        CLI_FLAG("--intrinsics", "fx,fy,cx,cy|FILE",
                 "of the depth camera, in pixels (the recording's)", cli_text,
                 &later->depth_intrinsics),
        CLI_FLAG("--depth-scale", "UNITS_PER_M", "(5000 for TUM, 1000 for 7-Scenes)", cli_number,
                 &settings->source.depth_scale, .min = 1e-3, .max = 1e6),
        CLI_FLAG("--min-depth", "M", "ignore nearer readings (0.1)", cli_number, &fusion->min_depth,
                 .max = 1000),
        CLI_FLAG("--max-depth", "M", "ignore further readings (3)", cli_number, &fusion->max_depth,
                 .min = 1e-3, .max = 1000),
        CLI_FLAG("--no-color", NULL, "read and fuse depth only", cli_set_false,
                 &settings->source.color),
        CLI_FLAG("--color-intrinsics", "fx,fy,cx,cy|FILE",
                 "of the colour camera (depth's field of view)", cli_text,
                 &later->color_intrinsics),
        CLI_FLAG("--depth-to-color", "POSE", "takes depth-camera points to colour's (identity)",
                 cli_text, &later->depth_to_color),

        CLI_HEADING("Poses, camera-to-world"),
        CLI_FLAG("--poses", "given|FILE", "do not track: use the recording's, or a TUM file's",
                 cli_text, &settings->poses),
        CLI_FLAG("--first-pose", "POSE|given", "where tracking starts (identity)", cli_text,
                 &later->first_pose),

        CLI_HEADING("Volume and mesh"),
        CLI_FLAG("--voxel", "M", "side of a voxel (0.01)", cli_number, &fusion->voxel_size,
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

        CLI_HEADING("Watching"),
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
        .operands = {{"INPUT", &settings->input}},
        .context = &settings->context,
    };
    return cli_parse(&syntax, argc, argv, exit_status);
}

static bool flags_agree(const fuse_settings *settings, const deferred *later)
{
    const vw_fusion_options *fusion = &settings->fusion;
    const double voxels = fusion->truncation / fusion->voxel_size;
    if (fusion->min_depth >= fusion->max_depth)
        cli_error("--min-depth %g is not below --max-depth %g", fusion->min_depth,
                  fusion->max_depth);
    else if (fusion->truncation > 0 && (voxels < 2 - 1e-9 || voxels > 64 + 1e-9))
        cli_error("--truncation %g is %g times --voxel; it must be 2 to 64 times",
                  fusion->truncation, voxels);
    else if (settings->poses && later->first_pose)
        cli_error("--first-pose has no effect with --poses; leave one out");
    else
        return true;
    return false;
}

/* Numbers that are mistyped are wrong usage, where a file that is missing is a failure. */
static bool means_file(const char *text)
{
    const bool numeric = strchr(text, ',') || !text[strspn(text, "0123456789+-. ")];
    return !numeric || access(text, F_OK) == 0;
}

/* Returns the exit status. */
static int blame_flag(const char *name, vw_status status)
{
    if (status == VW_OK)
        return CLI_DONE;
    cli_error("%s: %s", name, vw_last_error());
    return status == VW_ERROR_ARGUMENT ? CLI_WRONG_USAGE : CLI_FAILED;
}

static int read_intrinsics(const char *name, const char *text, double intrinsics[4])
{
    if (!text)
        return CLI_DONE;
    if (means_file(text))
        return blame_flag(name, vw_intrinsics_read(text, intrinsics));
    if (cli_split_numbers(text, intrinsics, 4) && intrinsics[0] != 0 && intrinsics[1] != 0)
        return CLI_DONE;
    cli_refuse(&(cli_flag){.name = name}, text, "fx,fy,cx,cy in pixels, or a file");
    return CLI_WRONG_USAGE;
}

static int read_pose(const char *name, const char *text, vw_pose *pose)
{
    double numbers[7];
    if (!text)
        return CLI_DONE;
    if (means_file(text))
        return blame_flag(name, vw_pose_read(text, pose));
    if (cli_split_numbers(text, numbers, 7))
        return blame_flag(name, vw_pose_from_tum(numbers, pose));
    cli_refuse(&(cli_flag){.name = name}, text, "tx,ty,tz,qx,qy,qz,qw, or a file");
    return CLI_WRONG_USAGE;
}

static bool says_given(const char *text)
{
    return text && strcmp(text, "given") == 0;
}

static int resolve(const deferred *later, fuse_settings *settings)
{
    vw_source_options *source = &settings->source;
    vw_fusion_options *fusion = &settings->fusion;
    settings->poses_given = says_given(settings->poses);
    settings->first_pose_given = says_given(later->first_pose);
    source->require_poses = settings->poses_given || settings->first_pose_given;
    source->threads = settings->context.threads;
    fusion->memory_limit = (size_t)later->max_memory * MEGABYTE;

    int status = read_intrinsics("--intrinsics", later->depth_intrinsics, source->depth_intrinsics);
    if (status == CLI_DONE)
        status = read_intrinsics("--color-intrinsics", later->color_intrinsics,
                                 source->color_intrinsics);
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
    *exit_status = flags_agree(settings, &later) ? resolve(&later, settings) : CLI_WRONG_USAGE;
    return *exit_status == CLI_DONE;
}
