#include "source_flags.h"

#include <stdlib.h>
#include <string.h>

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

static bool parse_lens(const cli_flag *flag, const char *text, double numbers[4], const char **file)
{
    *file = text[0] && cli_means_file(text) ? text : NULL;
    memset(numbers, 0, sizeof(double[4]));
    if (*file || (cli_split_numbers(text, numbers, 4) && numbers[0] != 0 && numbers[1] != 0))
        return true;
    return cli_refuse(flag, text, "fx,fy,cx,cy in pixels, or a file");
}

static bool parse_depth_lens(const cli_flag *flag, const char *text)
{
    vw_source_options *source = flag->target;
    return parse_lens(flag, text, source->depth_intrinsics, &source->intrinsics_file);
}

static bool parse_color_lens(const cli_flag *flag, const char *text)
{
    vw_source_options *source = flag->target;
    return parse_lens(flag, text, source->color_intrinsics, &source->color_intrinsics_file);
}

static bool parse_distortion(const cli_flag *flag, const char *text)
{
    static const int COUNTS[] = {4, 5, VW_DISTORTION_TERMS};
    for (size_t i = 0; i < sizeof COUNTS / sizeof *COUNTS; i++) {
        memset(flag->target, 0, sizeof(double[VW_DISTORTION_TERMS]));
        if (cli_split_numbers(text, flag->target, COUNTS[i]))
            return true;
    }
    return cli_refuse(flag, text, "OpenCV's k1,k2,p1,p2[,k3[,k4,k5,k6]]");
}

static bool parse_poses(const cli_flag *flag, const char *text)
{
    vw_source_options *source = flag->target;
    source->require_poses = true;
    source->poses = strcmp(text, "given") == 0 ? NULL : text;
    return text[0] || cli_refuse(flag, text, "%s", flag->value);
}

void cli_source_flags(vw_source_options *source, cli_flag flags[CLI_SOURCE_FLAGS])
{
    const cli_flag rows[] = {
        CLI_HEADING("Reading INPUT"),
        CLI_FLAG("--frames", "START:STOP[:STEP]", "which to use, as a Python slice (all)",
                 parse_frames, source),
        CLI_FLAG("--intrinsics", "fx,fy,cx,cy|FILE",
                 "of the depth camera, in pixels (the recording's)", parse_depth_lens, source),
        CLI_FLAG("--distortion", "k1,k2,p1,p2[,k3[,k4,k5,k6]]",
                 "of its lens, to take out (the intrinsics file's)", parse_distortion,
                 source->depth_distortion),
        CLI_FLAG("--depth-scale", "UNITS_PER_M",
                 "(the recording's; else 1000 for integers, 1 for floats)", cli_number,
                 &source->depth_scale, .min = 1e-3, .max = 1e6),
        CLI_FLAG("--depth-format", "u16|u16be|f32|kinect11|kinect11-packed",
                 "of raw frames (u16); kinect11, a Kinect's raw\ndisparity, is for files too",
                 cli_choice, &source->depth_format),
        CLI_FLAG("--no-color", NULL, "use depth only", cli_set_false, &source->color),
        CLI_FLAG("--color-intrinsics", "fx,fy,cx,cy|FILE",
                 "(the recording's, or else depth's field of view)", parse_color_lens, source),
        CLI_FLAG("--color-distortion", "k1,k2,p1,p2[,k3[,k4,k5,k6]]", "(likewise)",
                 parse_distortion, source->color_distortion),
        CLI_FLAG("--poses", "given|FILE",
                 "do not track: use the recording's, a file's or a folder's", parse_poses, source),
        CLI_FLAG("--world-to-camera", NULL, "the poses in the files are (camera-to-world)",
                 cli_set_true, &source->world_to_camera),
        CLI_FLAG("--opengl-axes", NULL,
                 "their cameras have y up and z backward (y down, z forward)", cli_set_true,
                 &source->opengl_axes),
    };
    _Static_assert(sizeof rows == CLI_SOURCE_FLAGS * sizeof *flags, "the header counts them");
    memcpy(flags, rows, sizeof rows);
}
