/* Reading the volume at given points. */
#ifndef VW_FUSION_QUERY_STEPS_H
#define VW_FUSION_QUERY_STEPS_H

#include "device/step.h"
#include "fusion/voxel_grid.h"

/* A point is at its coordinates times `scale`, plus `offset`, in metres. Results that are null are
 * not wanted; volume.h says what they are. */
typedef struct query_pass {
    voxel_grid grid;
    const void *points; /* [count, 3], floats or doubles */
    bool are_doubles;
    int64_t point_stride, axis_stride;
    int count;
    double scale, offset[3];
    float *distances, *gradients, *weights, *colors;
} query_pass;

/* A row is LANES points. */
VW_DECLARE_STEP(query_points, query_pass);

#ifndef __CUDACC_RTC__
/* Of densely packed points in metres, with no result wanted yet. */
static inline query_pass query_of_floats(const voxel_grid *grid, const float *points, int count)
{
    return (query_pass){*grid, points, .point_stride = 3, .axis_stride = 1, count, .scale = 1};
}

vw_status vw_query(vw_context *context, const query_pass *pass);
#endif

#endif
