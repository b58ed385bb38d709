/* The parts of `voxweld view`. */
#ifndef VW_CLI_VIEW_H
#define VW_CLI_VIEW_H

#include <voxweld/viewer.h>

/* What the command line says about the files. */
typedef struct view_input {
    const char *file, *trajectory;
    const char *features, *labels;
    double voxel_size;
    int stride, columns;
    const char *image;
    vw_animation animation;
} view_input;

/* Reads them all into the viewer. Prints any error. */
bool cli_view_load(const view_input *input, vw_viewer *viewer);

#endif
