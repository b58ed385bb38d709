/* The voxweld command: picks a subcommand. */
#include "commands.h"
#include "console.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} COMMANDS[] = {
    {"fuse", cli_fuse, "turn a depth recording into a camera path and a mesh"},
    {"info", cli_info, "say what is recognised in a recording, and what is assumed"},
    {"mesh", cli_mesh, "extract a saved volume's mesh, or clean and convert one: PLY, OBJ, glTF"},
    {"view", cli_view, "show a mesh, a point cloud, voxels or a warp, or save a picture of it"},
    {"simulate", cli_simulate, "render a recording of a room, with exact ground truth"},
    {"register", cli_register, "find the warp between two images, volumes or lists of landmarks"},
    {"align", cli_align, "align and average time series, and label others by them"},
    {"warp", cli_warp, "apply a saved or a random warp to points, an image, a volume or a mesh"},
    {"devices", cli_devices, "list the CPU and the GPUs"},
    {"doctor", cli_doctor, "check the driver, the compiler and each device, and give remedies"},
    {"precompile", cli_precompile, "compile the kernels for machines that have only the driver"},
    {0},
};

static void print_help(FILE *stream)
{
    fputs("Usage: voxweld COMMAND [options]\n"
          "       voxweld --help | --version\n"
          "\n"
          "Commands:\n",
          stream);
    for (const struct command *command = COMMANDS; command->name; command++)
        fprintf(stream, "  %-11s %s\n", command->name, command->summary);
    fputs("\n`voxweld COMMAND --help` gives a command's options, with examples.\n", stream);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return CLI_WRONG_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return CLI_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        cli_print_version();
        return CLI_DONE;
    }
    cli_console_open();
    signal(SIGXFSZ, SIG_IGN); /* a write past the limit then fails, as on a full disk */
    for (const struct command *command = COMMANDS; command->name; command++)
        if (strcmp(name, command->name) == 0)
            return command->run(argc - 1, argv + 1);
    cli_error("there is no command '%s'; `voxweld --help` lists them", name);
    return CLI_WRONG_USAGE;
}
