/* voxweld simulate: writes a recording of a simulated scene. */
#include "commands.h"
#include "flags.h"

#include <voxweld/simulate.h>

#include <stdlib.h>
#include <string.h>

static const char ABOUT[] =
    "Renders a scene along a hand-held loop, as a Kinect would see it, and writes it with\n"
    "the exact camera path as a TUM folder. DIR must be new, empty or an earlier\n"
    "simulation, which is replaced. Rendering is on the CPU, whatever the device.";

static const char EXAMPLES[] = "  voxweld simulate -o room && voxweld fuse room -o scan\n"
                               "  voxweld simulate -o hurried --loop-frames 90 --size 320x240\n"
                               "  voxweld simulate -o exact --frames 30 --noise 0";

/* The folder may also come as the operand, and neither may silently replace the other. */
static bool parse_folder(const cli_flag *flag, const char *text)
{
    const char *earlier = *(const char **)flag->target;
    if (!earlier)
        return cli_text(flag, text);
    cli_error("two folders were given, '%s' and '%s'", earlier, text);
    return false;
}

static bool simulate(const vw_simulation_options *options, const char *folder)
{
    vw_simulation *simulation;
    if (!cli_check(vw_simulation_create(options, &simulation)))
        return false;
    cli_progress progress = cli_progress_start("simulating", "frames");
    const bool written =
        cli_check(vw_simulation_write(simulation, folder, cli_progress_update, &progress));
    cli_progress_clear();
    if (written)
        cli_say("wrote %d frames of %dx%d to %s in %.1f s",
                vw_simulation_get_info(simulation)->frames, options->width, options->height, folder,
                cli_seconds() - progress.started);
    vw_simulation_destroy(&simulation);
    return written;
}

int cli_simulate(int argc, char **argv)
{
    vw_simulation_options options = vw_simulation_defaults();
    vw_context_options context = vw_context_defaults();
    const char *folder = NULL;
    const cli_flag flags[] = {
        CLI_FLAG("--output", "DIR", "the folder to write", parse_folder, &folder, .alias = "-o"),
        CLI_FLAG("--scene", "room|hall|wall", "a living room, a 20 m hallway or a flat wall (room)",
                 cli_choice, &options.scene),
        CLI_FLAG("--frames", "N", "frames to write (one loop)", cli_integer, &options.frames,
                 .min = 1, .max = VW_MAX_SIMULATED_FRAMES),
        CLI_FLAG("--loop-frames", "N", "frames once round; fewer move faster (450; hall 1400)",
                 cli_integer, &options.loop_frames, .min = 1, .max = VW_MAX_SIMULATED_FRAMES),
        CLI_FLAG("--size", "WxH", "pixels; the field of view stays the same (640x480)", cli_size,
                 &(cli_size_target){&options.width, &options.height}),
        CLI_FLAG("--noise", "SCALE", "of the sensor's errors; 0 for exact depth (1)", cli_number,
                 &options.noise, .max = VW_MAX_SIMULATED_NOISE),
        CLI_FLAG("--depth-bias", "M", "depth's bias in the corners at 2 m; makes paths drift (0)",
                 cli_number, &options.depth_bias, .min = -VW_MAX_SIMULATED_BIAS,
                 .max = VW_MAX_SIMULATED_BIAS),
        CLI_FLAG("--seed", "N", "picks the noise (1)", cli_seed, &options.seed),
    };
    const cli_syntax syntax = {
        .usage = "simulate [-o] DIR [options]",
        .about = ABOUT,
        .examples = EXAMPLES,
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .operands = {{"DIR", &folder}},
        .context = &context,
    };
    int exit_status;
    if (!cli_parse(&syntax, argc, argv, &exit_status))
        return exit_status;
    if (context.device && strcmp(context.device, "cpu") != 0 && strcmp(context.device, "auto") != 0)
        cli_say("the simulator renders on the CPU, whatever the device");
    options.threads = context.threads;
    return simulate(&options, folder) ? CLI_DONE : CLI_FAILED;
}
