/* The closed path of a camera that is carried by hand, in a world with z up. */
#ifndef VW_SIM_WALK_H
#define VW_SIM_WALK_H

#include "core/vector.h"

typedef struct vw_waypoint {
    vw_vector eye, target; /* where the camera is, and what it looks at */
} vw_waypoint;

/* The camera passes near each waypoint in turn, at equal intervals. */
typedef struct vw_walk {
    const vw_waypoint *waypoints;
    int count;
} vw_walk;

/* The pose after `loops` times round, which is zero or more. */
vw_pose vw_walk_pose(const vw_walk *walk, double loops);

#endif
