/* voxweld view: shows a mesh, a cloud, voxels or a warp, in a window or in a file. */
#include "view.h"

#include "commands.h"
#include "context.h"
#include "files.h"
#include "flags.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const char ABOUT[] =
    "Shows FILE in a window, where H lists the keys, or with --screenshot draws it with no\n"
    "display. FILE is a mesh or a cloud (.ply, .npy, or KITTI's or nuScenes's .bin), a sparse\n"
    "tensor's integer coordinates (.npy), a warp (.vwarp), a TUM trajectory (.txt), or a folder\n"
    "that `voxweld fuse` wrote.";

static const char EXAMPLES[] =
    "  voxweld view desk\n"
    "  voxweld view desk/mesh.ply --mode shaded --screenshot desk.png --size 1920x1080\n"
    "  voxweld view 000000.bin --labels 000000.label\n"
    "  voxweld view coordinates.npy --features features.npy\n"
    "  voxweld view pair/warp.vwarp --image moving.jpg";

typedef struct view_settings {
    view_input input;
    vw_viewer_options viewer;
    vw_context_options context;
    const char *screenshot;
    double eye[3], target[3]; /* NaN unless given */
} view_settings;

static bool parse_point(const cli_flag *flag, const char *text)
{
    return cli_split_numbers(text, flag->target, 3) || cli_refuse(flag, text, "x,y,z");
}

static bool parse_axis(const cli_flag *flag, const char *text)
{
    const char *axis = text + (*text == '-' || *text == '+');
    if (strlen(axis) != 1 || !strchr("xyz", *axis))
        return cli_refuse(flag, text, "x, y, z, -x, -y or -z");
    double *up = flag->target;
    for (int i = 0; i < 3; i++)
        up[i] = *axis != 'x' + i ? 0 : *text == '-' ? -1 : 1;
    return true;
}

static bool parse(int argc, char **argv, view_settings *settings, int *exit_status)
{
    view_input *input = &settings->input;
    vw_viewer_options *viewer = &settings->viewer;
    const cli_flag flags[] = {
        CLI_FLAG("--screenshot", "OUT.png", "write a picture, PNG or JPEG, and open no window",
                 cli_text, &settings->screenshot),
        CLI_FLAG("--size", "WxH", "of the window or the picture (1280x720)", cli_size,
                 &(cli_size_target){&viewer->width, &viewer->height}),
        CLI_FLAG("--mode", "color|shaded|normals", "(color, where there is any)", cli_choice,
                 &viewer->mode),
        CLI_FLAG("--backs", "auto|show|hide", "surfaces that face away (hidden for a room)",
                 cli_choice, &viewer->backs),
        CLI_FLAG("--trajectory", "FILE", "a camera path to draw too, in TUM's format", cli_text,
                 &input->trajectory),
        CLI_HEADING("Camera"),
        CLI_FLAG("--up", "AXIS", "the vertical, such as z or -y (guessed)", parse_axis, viewer->up),
        CLI_FLAG("--eye", "x,y,z", "where it stands (so as to see everything)", parse_point,
                 settings->eye),
        CLI_FLAG("--target", "x,y,z", "what it looks at from --eye (the scene's middle)",
                 parse_point, settings->target),
        CLI_HEADING("Points and voxels"),
        CLI_FLAG("--features", "FILE", "colour by an NPY of [N] or [N, C]", cli_text,
                 &input->features),
        CLI_FLAG("--labels", "FILE", "colour by an NPY of [N], or SemanticKITTI's .label", cli_text,
                 &input->labels),
        CLI_FLAG("--voxel", "M", "draw voxels of this side (1 for integer coordinates)", cli_number,
                 &input->voxel_size, .min = 1e-9, .max = 1e9),
        CLI_FLAG("--stride", "N", "of a sparse tensor (1)", cli_integer, &input->stride, .min = 1,
                 .max = 1e9),
        CLI_FLAG("--point-size", "PIXELS", "(by their spacing)", cli_number, &viewer->point_size,
                 .min = 1, .max = 64),
        CLI_FLAG("--columns", "N", "numbers for each point of a .bin (4 or 5)", cli_integer,
                 &input->columns, .min = 3, .max = 1024),
        CLI_HEADING("Warps"),
        CLI_FLAG("--image", "FILE", "the moving image, to show under the grid", cli_text,
                 &input->image),
        CLI_FLAG("--inverse", NULL, "play the inverse, on the fixed image", cli_set_true,
                 &input->animation.inverse),
        CLI_FLAG("--time", "T", "at which to start, or to take the screenshot (1)", cli_number,
                 &input->animation.time, .min = -100, .max = 100),
    };
    const cli_syntax syntax = {
        .usage = "view FILE [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .operands = {{"FILE", &input->file}},
        .context = &settings->context,
    };
    return cli_parse(&syntax, argc, argv, exit_status);
}

static const char *find_misuse(const view_settings *settings)
{
    const view_input *input = &settings->input;
    const bool is_warp = cli_has_suffix(input->file, ".vwarp");
    const bool has_points = !is_warp && !cli_has_suffix(input->file, ".txt");
    if (input->features && input->labels)
        return "give either --features or --labels";
    if (!is_warp && (input->image || input->animation.inverse || input->animation.time != 1))
        return "--image, --inverse and --time are for a .vwarp file";
    if (!has_points && (input->features || input->labels || input->voxel_size || input->stride > 1))
        return "--features, --labels, --voxel and --stride are for a mesh or a cloud";
    if (input->columns && !cli_has_suffix(input->file, ".bin"))
        return "--columns is for a .bin file";
    if (!isnan(settings->target[0]) && isnan(settings->eye[0]))
        return "--target needs --eye";
    if (settings->screenshot && !cli_has_suffix(settings->screenshot, ".png") &&
        !cli_has_suffix(settings->screenshot, ".jpg") &&
        !cli_has_suffix(settings->screenshot, ".jpeg"))
        return "--screenshot must end in .png, .jpg or .jpeg";
    return NULL;
}

static bool show(const view_settings *settings, vw_viewer *viewer)
{
    const double *target = isnan(settings->target[0]) ? NULL : settings->target;
    if (!cli_view_load(&settings->input, viewer) ||
        (!isnan(settings->eye[0]) && !cli_check(vw_viewer_look(viewer, settings->eye, target))))
        return false;
    while (vw_viewer_is_open(viewer))
        if (vw_viewer_wait(viewer, 1) && !cli_check(vw_viewer_draw(viewer)))
            return false;
    if (!settings->screenshot)
        return true;
    if (!cli_prepare_file(settings->screenshot) ||
        !cli_check(vw_viewer_write(viewer, settings->screenshot)))
        return false;
    cli_say("wrote %s", settings->screenshot);
    return true;
}

int cli_view(int argc, char **argv)
{
    view_settings settings = {
        .input = {.stride = 1, .animation = vw_animation_defaults()},
        .viewer = vw_viewer_defaults(),
        .context = vw_context_defaults(),
        .eye = {NAN},
        .target = {NAN},
    };
    int exit_status;
    if (!parse(argc, argv, &settings, &exit_status))
        return exit_status;
    if (find_misuse(&settings)) {
        cli_error("%s", find_misuse(&settings));
        return CLI_WRONG_USAGE;
    }
    if (access(settings.input.file, R_OK) != 0) {
        cli_error("cannot open %s: %s", settings.input.file, strerror(errno));
        return CLI_FAILED;
    }
    settings.viewer.headless = settings.screenshot != NULL;
    settings.viewer.title = settings.input.file;
    vw_viewer *viewer;
    exit_status = cli_open_viewer(&settings.viewer, &settings.context,
                                  "--screenshot OUT.png needs no display", &viewer);
    if (exit_status == CLI_DONE && !show(&settings, viewer))
        exit_status = CLI_FAILED;
    vw_viewer_close(&viewer);
    return exit_status;
}
