#ifndef VW_IO_TRAJECTORY_H
#define VW_IO_TRAJECTORY_H

#include <voxweld/trajectory.h>

#include <math.h>

/* Seconds within which two sensors' readings count as simultaneous, as in TUM's own tools. */
#define VW_SAME_TIME 0.02

#define VW_HOLE ((vw_pose){.translation = {NAN, NAN, NAN}})

static inline bool vw_is_hole(const vw_pose *pose)
{
    return isnan(pose->translation[0]);
}

void vw_trajectory_sort(vw_trajectory *trajectory);

/* As vw_trajectory_read(), and tells whether the file has times. */
vw_status vw_poses_read(const char *path, vw_trajectory **trajectory, bool *has_times);

#endif
