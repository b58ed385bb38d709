/* A recording's reference poses, matched to its frames. */
#ifndef VW_IO_REFERENCE_H
#define VW_IO_REFERENCE_H

#include "io/recording.h"
#include "io/trajectory.h"

typedef struct vw_pose_convention {
    bool world_to_camera, opengl_axes;
} vw_pose_convention;

/* Starts as all zeros. */
typedef struct vw_reference {
    const vw_recording *recording;
    vw_pose_convention convention; /* of the files */
    vw_pose *poses;                /* one for each frame, if they came from one file */
} vw_reference;

/* From a file's convention to ours, and back. */
vw_pose vw_pose_from_convention(vw_pose pose, vw_pose_convention convention);
vw_pose vw_pose_to_convention(vw_pose pose, vw_pose_convention convention);

/* Reads the recording's trajectory file, if it has one. */
vw_status vw_reference_load(vw_reference *reference);

/* Without reading a frame's own file. */
bool vw_reference_has(const vw_reference *reference, size_t frame);

/* Gives a hole if there is none, also when the frame's own file is damaged. Any thread may call
 * it. */
vw_status vw_reference_pose(const vw_reference *reference, size_t frame, vw_pose *pose);

#endif
