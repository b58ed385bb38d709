#ifndef VW_FUSION_FRAME_STATE_H
#define VW_FUSION_FRAME_STATE_H

#include "fusion/track_math.h"

/* All that differs between one frame's kernels and the next's. The host sends it ahead of the
 * frame and reads it back, so the recorded graphs never change. */
typedef struct frame_state {
    frame_format format;
    track_job job;
    viewpoint view;
    unsigned arrivals;
} frame_state;

#endif
