/* A sketch of the scene in host memory, from which the camera's first place is guessed. */
#ifndef VW_VIEW_OUTLINE_H
#define VW_VIEW_OUTLINE_H

#include <voxweld/trajectory.h>

#include "view/rig.h"

/* Starts as all zeros. */
typedef struct vw_outline {
    vw_vector *points; /* some of each layer's, all finite */
    size_t count;
    double margin;        /* that things reach beyond their points */
    bool has_no_strays;   /* as in a mesh, where every vertex counts */
    vw_vector normal_sum; /* of those that have one */
    size_t normals;
    /* From a layer that knows best, such as a path or an image; or zeros. */
    vw_vector up, forward;
} vw_outline;

vw_status vw_outline_add(vw_outline *outline, vw_vector point);

void vw_outline_release(vw_outline *outline);

/* Sets its vectors for looking over the shoulder of some cameras, which have no holes. */
void vw_outline_follow(vw_outline *outline, const vw_trajectory *cameras);

/* Chooses the rig's direction. `up` is zero to guess that too. */
vw_status vw_outline_aim(const vw_outline *outline, vw_vector up, vw_rig *rig);

vw_status vw_outline_middle(const vw_outline *outline, vw_vector *middle);

/* Moves the rig to see all but the stray points. */
vw_status vw_outline_fit(const vw_outline *outline, double aspect, vw_rig *rig);

#endif
