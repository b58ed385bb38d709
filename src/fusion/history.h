/* The poses of all fused frames, each tied to keyframes so that it moves when they do. */
#ifndef VW_FUSION_HISTORY_H
#define VW_FUSION_HISTORY_H

#include <voxweld/trajectory.h>

#include "fusion/pose_graph.h"

#define NO_KEYFRAME (-1)

/* A frame was tracked from one keyframe, on the way to the next. Either may be NO_KEYFRAME. */
typedef struct vw_tie {
    int from, to;
    double share;     /* of that way */
    bool is_replayed; /* since the latest rewind */
} vw_tie;

/* Starts as all zeros. */
typedef struct vw_history {
    vw_trajectory path; /* times are frame numbers */
    vw_tie *ties;       /* [path.count] */
} vw_history;

void vw_history_destroy(vw_history *history);

/* Makes sure that the next vw_history_add() has room. */
vw_status vw_history_reserve(vw_history *history);

void vw_history_add(vw_history *history, int64_t frame, const vw_pose *pose, int keyframe);

/* The latest frame has become a keyframe, to which those before it lead. */
void vw_history_promote(vw_history *history, int keyframe);

/* The frame's entry in the path, or null if it was lost. */
const vw_timed_pose *vw_history_find(const vw_history *history, int64_t frame);

/* Moves the frames as their keyframes go from `nodes` to `poses`. */
void vw_history_correct(vw_history *history, const vw_node *nodes, const vw_pose *poses);

#endif
