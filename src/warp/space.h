/* The inside of a space. Its fields are a chain of linear maps: from theta to the velocities at the
 * vertices, and from those to the cells' matrices.
 *
 * The solvers use "local" matrices. Those take a position within the cell's box, 0 to 1 on each
 * axis, and give a velocity in boxes, which keeps float32 as exact in the last box as in the first.
 */
#ifndef VW_WARP_SPACE_H
#define VW_WARP_SPACE_H

#include <voxweld/warp_space.h>

#include "device/buffers.h"
#include "warp/device_map.h"
#include "warp/linear.h"
#include "warp/tier.h"

enum {
    VW_MAX_CELL_VALUES = VW_WARP_MAX_DIMENSION * (VW_WARP_MAX_DIMENSION + 1)
};

/* What the solvers are compiled for. */
typedef enum vw_geometry {
    VW_GEOMETRY_LINE,
    VW_GEOMETRY_TRIANGLES,
    VW_GEOMETRY_TETRAHEDRA,
    VW_GEOMETRY_BOXES,
} vw_geometry;

struct vw_warp_space {
    vw_warp_space_info info;
    vw_warp_space_options options;
    bool fixed[VW_MAX_CELL_VALUES];
    vw_geometry geometry;
    int cells_per_box;
    double box_size[VW_WARP_MAX_DIMENSION];

    vw_linear basis;       /* theta to vertices */
    vw_linear to_local;    /* vertices to local matrices */
    vw_linear to_matrices; /* and to those in the domain's coordinates */

    /* The first two on the device, and their transposes, once they have been needed. */
    device_map device_maps[2][2];
    vw_buffers buffers;

    bool tier_is_forced;
    vw_tier forced_tier, latest_tier;
};

static inline int vw_cell_values(const vw_warp_space *space)
{
    return space->info.dimension * (space->info.dimension + 1);
}

/* Fills in the geometry, the vertices and the maps from them. */
vw_status vw_tessellate(vw_warp_space *space);

/* The index along each axis of a cell's box. */
void vw_box_of_cell(const vw_warp_space *space, int cell, int *box);

/* The cell in which a point of the domain lies. */
int vw_cell_at(const vw_warp_space *space, const double *point);

/* Rows that are zero for the vertex velocities of every field of the space. */
vw_status vw_list_constraints(const vw_warp_space *space, vw_linear *constraints);

/* A sparse basis of all that those rows are zero for, with a column for each unknown that they
 * leave free. */
vw_status vw_null_space(const vw_linear *constraints, vw_linear *basis);

vw_status vw_choose_basis(vw_warp_space *space, const vw_warp_space_options *options);

/* Exact for continuous fields, and otherwise a guess. */
void vw_guess_vertices(const vw_warp_space *space, const double *matrices, double *vertices);

vw_status vw_check_field_count(int64_t count);

#endif
