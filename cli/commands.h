/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#ifndef VW_CLI_COMMANDS_H
#define VW_CLI_COMMANDS_H

enum {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_WRONG_USAGE = 2,
};

int cli_align(int argc, char **argv);
int cli_devices(int argc, char **argv);
int cli_doctor(int argc, char **argv);
int cli_fuse(int argc, char **argv);
int cli_info(int argc, char **argv);
int cli_mesh(int argc, char **argv);
int cli_precompile(int argc, char **argv);
int cli_register(int argc, char **argv);
int cli_simulate(int argc, char **argv);
int cli_view(int argc, char **argv);
int cli_warp(int argc, char **argv);

#endif
