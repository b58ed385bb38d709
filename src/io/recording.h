/* A recording as lists of files. This finds them; source_files.c does the rest. */
#ifndef VW_IO_RECORDING_H
#define VW_IO_RECORDING_H

#include "io/file_list.h"

#include <voxweld/geometry.h>

/* A calibration that a data set's authors published, and left out of its files. */
typedef struct vw_published_camera {
    const char *name;
    vw_camera camera;
} vw_published_camera;

/* Starts as all zeros. */
typedef struct vw_recording {
    const char *layout;
    vw_file_list depths;                  /* in the order they were taken */
    vw_file_list colors, poses;           /* each empty, or aligned with them */
    double depth_scale;                   /* of integer depth, if the layout has its own */
    const vw_published_camera *published; /* or null */
    vw_path intrinsics_file, color_intrinsics_file, trajectory_file; /* each may be empty */
} vw_recording;

/* Release the recording after a failure too. */
vw_status vw_recording_list(const char *folder, bool color, vw_recording *recording);

void vw_recording_release(vw_recording *recording);

/* For pose files that have just been listed. A single one may hold all the poses. */
vw_status vw_recording_align_poses(vw_recording *recording);

/* Replaces the recording's own poses with those in a file, or in a folder of files. */
vw_status vw_recording_take_poses(vw_recording *recording, const char *path);

#endif
