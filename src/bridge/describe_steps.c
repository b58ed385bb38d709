#define VW_STEPS_FILE "bridge/describe_steps.c"

#include "bridge/describe_steps.h"
#include "fusion/voxel_grid.h"

/* The distance is that of the vertex's tangent plane, which unlike the field is not truncated. */
VW_INLINE void describe_vertex(const describe_pass *pass, int row)
{
    vertex_features *own = &pass->features[row];
    double distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t at = 3 * (int64_t)row + axis;
        const double position = pass->positions[at];
        const double centre = (floor(position / pass->voxel_size) + 0.5) * pass->voxel_size;
        distance += (centre - position) * pass->normals[at];
        own->normal[axis] = pass->normals[at];
        own->color[axis] = (float)(pass->colors ? pass->colors[at] : (int)NO_COLOR_GREY) / 255;
    }
    own->distance = (float)distance;
    own->weight = pass->weights[row];
}
VW_STEP(describe_vertex, describe_pass)
