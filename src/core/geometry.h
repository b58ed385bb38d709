/* Poses and cameras, beyond the public header. In the checks, `name` starts the message. */
#ifndef VW_CORE_GEOMETRY_H
#define VW_CORE_GEOMETRY_H

#include <voxweld/geometry.h>

vw_status vw_camera_check(const vw_camera *camera, const char *name);

/* Gives the nearest true rigid motion, or fails as vw_pose_from_matrix() does. */
vw_status vw_pose_check(const vw_pose *pose, const char *name, vw_pose *repaired);

/* `pose` in the axes of `base`. */
vw_pose vw_pose_relative(const vw_pose *base, const vw_pose *pose);

/* The rotation vector, then the translation. */
void vw_pose_to_twist(const vw_pose *pose, double twist[6]);

typedef struct vw_gap {
    double metres, radians;
} vw_gap;

vw_gap vw_pose_gap(const vw_pose *a, const vw_pose *b);

/* A straight line for the position, and a turn at a constant rate about one axis. */
vw_pose vw_pose_between(const vw_pose *from, const vw_pose *to, double fraction);

#endif
