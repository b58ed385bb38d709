/* voxweld doctor: says what works here, and how to mend what does not. */
#include "commands.h"
#include "flags.h"

#include <voxweld/sharing.h>

#include <stdio.h>

static const char ABOUT[] =
    "Checks the driver, NVRTC, the kernel cache and OpenGL, runs a small kernel on each\n"
    "device, and gives the remedy for whatever is missing. It fails only if a driver or a\n"
    "device that is present, or that VOXWELD_DEVICE names, cannot be used.";

static const char EXAMPLES[] = "  voxweld doctor\n"
                               "  VOXWELD_DEVICE=cuda voxweld doctor && echo the GPU works";

static void print_finding(void *user, const vw_finding *finding)
{
    static const char *const words[] = {
        [VW_HEALTH_GOOD] = "ok", [VW_HEALTH_MISSING] = "missing", [VW_HEALTH_BROKEN] = "BROKEN"};
    (void)user;
    printf("%-8s %-8s %s\n", finding->topic, words[finding->health], finding->text);
    if (finding->remedy)
        printf("%-8s %-8s %s\n", "", "remedy:", finding->remedy);
    fflush(stdout); /* the next check may be the one that hangs */
}

int cli_doctor(int argc, char **argv)
{
    const cli_syntax syntax = {.usage = "doctor [options]", .about = ABOUT, .examples = EXAMPLES};
    int exit_status;
    if (!cli_parse(&syntax, argc, argv, &exit_status))
        return exit_status;
    cli_print_version();
    const vw_health health = vw_diagnose(print_finding, NULL);
    vw_sharing_diagnose(print_finding, NULL);
    return cli_flush_output() && health != VW_HEALTH_BROKEN ? CLI_DONE : CLI_FAILED;
}
