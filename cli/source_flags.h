/* The flags that say how to read a recording, for `voxweld fuse` and `voxweld info`. */
#ifndef VW_CLI_SOURCE_FLAGS_H
#define VW_CLI_SOURCE_FLAGS_H

#include "flags.h"

#include <voxweld/source.h>

enum {
    CLI_SOURCE_FLAGS = 12
};

/* Fills `flags` with rows that set `source`. */
void cli_source_flags(vw_source_options *source, cli_flag flags[CLI_SOURCE_FLAGS]);

#endif
