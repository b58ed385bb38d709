/* The flags that `register` and `align` share. */
#ifndef VW_CLI_FIT_FLAGS_H
#define VW_CLI_FIT_FLAGS_H

#include "flags.h"

#include <voxweld/fit.h>

#define CLI_FIT_FLAGS(options, usual_boxes)                                                        \
    CLI_FLAG("--stiffness", "X", "how smooth the warp must be; try steps of ten (1)", cli_number,  \
             &(options).stiffness, .min = 1e-9, .max = 1e9),                                       \
        CLI_FLAG("--boxes", "N",                                                                   \
                 "of the finest tessellation, along the longest side\n" usual_boxes, cli_integer,  \
                 &(options).boxes, .min = 1, .max = 4096),                                         \
        CLI_FLAG("--method", "gradient|metropolis",                                                \
                 "the most probable warp, or slowly a draw from the\nposterior (gradient)",        \
                 cli_choice, &(options).method),                                                   \
        CLI_FLAG("--iterations", "N", "the most for each tessellation (suited to the method)",     \
                 cli_integer, &(options).iterations, .min = 1, .max = INT32_MAX),                  \
        CLI_FLAG("--seed", "N", "picks the draw (0)", cli_seed, &(options).seed)

#endif
