/* A volume in host memory, with the places that it was seen from: what a file holds of it. */
#ifndef VW_FUSION_CAPTURE_H
#define VW_FUSION_CAPTURE_H

#include "fusion/host_volume.h"

/* Starts as all zeros. Release it after a failure too. */
typedef struct vw_capture {
    vw_host_volume volume; /* has no blocks if there is none */
    size_t view_count;
    vw_pose *views; /* in order */
} vw_capture;

#define VW_CAPTURE(name) __attribute__((cleanup(vw_capture_release))) vw_capture name

void vw_capture_release(vw_capture *capture);

vw_status vw_capture_take(const vw_volume *volume, vw_capture *capture);

vw_status vw_capture_archive(vw_archive *archive, vw_capture *capture);

/* Makes a volume with no fusion, which takes the capture's views. The options have been checked. */
vw_status vw_volume_of_capture(vw_context *context, const vw_fusion_options *options,
                               vw_capture *capture, vw_volume **volume);

#endif
