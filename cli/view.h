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

/* A negative fy means that the cameras' y points up. Rolling them half a turn keeps a picture
 * upright, and spoils the path's rotations. */
static inline void cli_roll_cameras(vw_trajectory *path)
{
    const vw_pose roll = {.rotation = {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};
    for (size_t i = 0; i < path->count; i++)
        path->poses[i].pose = vw_pose_compose(&path->poses[i].pose, &roll);
}

/* Reads them all into the viewer. Prints any error. */
bool cli_view_load(const view_input *input, vw_viewer *viewer);

#endif
