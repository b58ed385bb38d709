/* A camera that circles a point, and stays upright. */
#ifndef VW_VIEW_RIG_H
#define VW_VIEW_RIG_H

#include "core/vector.h"
#include "view/window.h"

typedef struct vw_rig {
    vw_vector up, heading; /* unit vectors at right angles */
    double pitch;          /* radians below the heading */
    vw_vector target;
    double distance;
} vw_rig;

/* A rectangle of the picture, in pixels. */
typedef struct vw_area {
    int left, top, width, height;
} vw_area;

/* A camera that looks at the middle of an area. */
typedef struct vw_sight {
    vw_pose pose;
    vw_area area;
    double focal;   /* pixels */
    double nearest; /* depth that is drawn */
} vw_sight;

/* Turns it to look along `forward`. Neither vector need be a unit one; `up` is not zero. */
void vw_rig_aim(vw_rig *rig, vw_vector up, vw_vector forward);

vw_vector vw_rig_forward(const vw_rig *rig);

void vw_rig_follow(vw_rig *rig, const vw_user_input *input);

vw_sight vw_rig_sight(const vw_rig *rig, vw_area area);

/* In which the world is the area's pixels, at z = 0. */
vw_sight vw_sight_of_pixels(vw_area area);

/* A fit is set by how far a scene reaches along the outward normals of the view's four sides, and
 * towards the eye and away from it. Those are not unit vectors. */
enum {
    VW_RIG_SIDES = 6
};

void vw_rig_sides(const vw_rig *rig, double aspect, vw_vector normals[VW_RIG_SIDES]);

/* Moves it, without turning, to see all points p with dot(normals[i], p) <= reach[i]. */
void vw_rig_fit(vw_rig *rig, double aspect, const double reach[VW_RIG_SIDES]);

#endif
