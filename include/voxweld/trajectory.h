/* Camera paths: in memory, in files, and scored against a reference. */
#ifndef VOXWELD_TRAJECTORY_H
#define VOXWELD_TRAJECTORY_H

#include <voxweld/geometry.h>

typedef struct vw_timed_pose {
    double time; /* seconds, or a frame number where there is no clock */
    vw_pose pose;
} vw_timed_pose;

/* Functions that take a const trajectory also accept one that describes the caller's own array.
 * A pose whose translation is NaN is a hole: a time at which the pose is not known. */
typedef struct vw_trajectory {
    size_t count;
    vw_timed_pose *poses; /* [count] */
} vw_trajectory;

/* An empty trajectory. */
VW_API vw_status vw_trajectory_create(vw_trajectory **trajectory);

VW_API void vw_trajectory_destroy(vw_trajectory **trajectory);

/* Only for a trajectory that the library made. It may move `poses`. */
VW_API vw_status vw_trajectory_append(vw_trajectory *trajectory, double time, const vw_pose *pose);

/* Reads TUM's format, `time tx ty tz qx qy qz qw` on each line, and sorts it by time; or matrices,
 * in the forms of docs/recordings.md, whose times then count from zero. Poses that are not finite
 * become holes, and a warning in the log counts them. */
VW_API vw_status vw_trajectory_read(const char *path, vw_trajectory **trajectory);

/* Writes TUM's format, without the holes. Times get six decimals, or as many more as they need to
 * read back unchanged. */
VW_API vw_status vw_trajectory_write(const char *path, const vw_trajectory *trajectory);

/* The pose at `time`, in a trajectory that is sorted by time: interpolated between neighbours up to
 * 0.25 s apart, or else the nearest pose within 0.02 s. False if there is none, or it is a hole. */
VW_API bool vw_trajectory_at(const vw_trajectory *trajectory, double time, vw_pose *pose);

typedef struct vw_trajectory_error {
    size_t pairs;      /* poses of the estimate for which the reference has one */
    double rmse;       /* metres: the absolute trajectory error, ATE */
    double max;        /* metres */
    vw_pose alignment; /* takes the estimate's world to the reference's */
} vw_trajectory_error;

/* Pairs each pose of `estimate` with the reference's at that time, as vw_trajectory_at() does, and
 * measures the distances between positions after the rigid motion, without scale, that fits them
 * best. Neither needs to be sorted. Where a straight or still path leaves the alignment open, it is
 * one of the best. Fails if there is no pair. */
VW_API vw_status vw_trajectory_compare(const vw_trajectory *estimate,
                                       const vw_trajectory *reference, vw_trajectory_error *error);

#endif
