/* A file that appears whole or not at all: it is written under a temporary name, then renamed.
 * A link is followed, and a pipe or a device is written directly.
 * The first write that fails is remembered, and vw_output_commit() reports it. */
#ifndef VW_CORE_OUTPUT_FILE_H
#define VW_CORE_OUTPUT_FILE_H

#include "core/status.h"

typedef struct vw_output vw_output;

vw_status vw_output_open(const char *path, vw_output **output);

void vw_output_write(vw_output *output, const void *bytes, size_t size);

/* As fprintf() in the "C" locale. */
VW_PRINTF(2) void vw_output_print(vw_output *output, const char *format, ...);

/* Gives the file its name. Destroys `output`, whether or not that works. */
vw_status vw_output_commit(vw_output **output);

/* Removes what was written. */
void vw_output_discard(vw_output **output);

#endif
