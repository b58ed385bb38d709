/* Ctrl-C and its kin, as a request to stop and keep what there is. */
#ifndef VW_CLI_SIGNALS_H
#define VW_CLI_SIGNALS_H

#include <voxweld/source.h>

/* From now on the first such signal interrupts `source`, and only a later one ends the process. */
void cli_catch_signals(vw_source *source);

/* Call it before the source is closed. */
void cli_release_signals(void);

bool cli_was_interrupted(void);

#endif
