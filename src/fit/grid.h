/* The grids of rasters. */
#ifndef VW_FIT_GRID_H
#define VW_FIT_GRID_H

#include <voxweld/deformation.h>

#include "fit/affine.h"

/* Zero if there is no grid. */
int vw_grid_dimension(const vw_grid *grid);

/* Refuses, by `name`, a grid that is neither absent nor a proper one of this dimension. */
vw_status vw_grid_check(const vw_grid *grid, int dimension, const char *name);

/* Between samples along an axis: millimetres if it is placed, and otherwise 1. */
double vw_grid_spacing(const vw_grid *grid, int axis);

/* Whether its samples can be had in millimetres, and back. A picture's plane is taken to be z = 0.
 */
bool vw_grid_is_placed(const vw_grid *grid);
vw_affine vw_grid_to_world(const vw_grid *grid);

/* From one grid's samples to the other's, before any fitting: through the world if both are placed,
 * and otherwise the identity. */
vw_affine vw_grid_meeting(const vw_grid *from, const vw_grid *to, int dimension);

typedef struct vw_size_text {
    char text[3 * sizeof "-9223372036854775807x"];
} vw_size_text;

/* "640x480" */
vw_size_text vw_grid_text(const vw_grid *grid);

#endif
