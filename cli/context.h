/* Opening the device that --device names. */
#ifndef VW_CLI_CONTEXT_H
#define VW_CLI_CONTEXT_H

#include <voxweld/viewer.h>

/* vw_context_open(), but the device "ask" is chosen from a menu if there is a terminal. Prints any
 * error, and returns the exit status that it calls for: CLI_DONE if the context is open. */
int cli_open_context(const vw_context_options *options, vw_context **context);

/* Likewise vw_viewer_open(). If there can be no window, it gives the `alternative`; or with none,
 * says so and goes on without. */
int cli_open_viewer(const vw_viewer_options *options, const vw_context_options *context,
                    const char *alternative, vw_viewer **viewer);

#endif
