/* Mesh: the volume's zero surface as triangles. */
#ifndef VW_FUSION_MARCHING_H
#define VW_FUSION_MARCHING_H

#include <voxweld/mesh.h>

#include "device/buffers.h"
#include "device/context.h"
#include "fusion/marching_math.h"

/* Of the first `blocks` blocks of a grid. */
typedef struct vw_marching {
    vw_context *context;
    const voxel_grid *grid;
    int blocks, min_weight;
    bool colored;
} vw_marching;

vw_status vw_march_to_host(const vw_marching *job, vw_mesh **mesh);

/* The mesh's arrays are taken from `buffers`. */
vw_status vw_march_on_device(const vw_marching *job, vw_buffers *buffers, vw_mesh *mesh);

/* Pool tasks, one for each block; the argument is a marching_pass. */
void vw_marching_count_cpu(void *argument, int block);
void vw_marching_write_cpu(void *argument, int block);

#endif
