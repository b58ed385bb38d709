#ifndef VW_IO_VIEWPOINT_H
#define VW_IO_VIEWPOINT_H

#include <voxweld/mesh.h>
#include <voxweld/trajectory.h>

typedef struct vw_viewpoint {
    vw_pose world_to_eye;
    vw_camera camera;
    double scene_radius; /* metres, round most of the mesh */
} vw_viewpoint;

/* The rotation, from the world, of an eye above and behind the cameras, which have no holes; and
 * likewise their `mean` orientation. */
vw_pose vw_viewpoint_direction(const vw_trajectory *cameras, vw_pose *mean);

/* A view from above and behind the cameras that shows them and the mesh, less its far outliers.
 * `cameras` has no holes; it and the mesh may be empty. */
vw_status vw_viewpoint_choose(const vw_mesh *mesh, const vw_trajectory *cameras, int width,
                              int height, vw_viewpoint *viewpoint);

#endif
