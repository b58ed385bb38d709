/* Finding the loop that a new keyframe closes. */
#ifndef VW_FUSION_LOOPS_H
#define VW_FUSION_LOOPS_H

#include "fusion/atlas.h"

/* Starts as all zeros. */
typedef struct vw_loops {
    int count;
    vw_loop *list;

    /* Whether the latest keyframe probably sees surfaces that were fused long ago, and with which
     * no loop has aligned it yet. */
    bool is_at_seam;

    /* The latest match that asked for a large correction, and how many in a row have agreed. */
    vw_pose suspected; /* the motion that it would apply to the path's end */
    int witnesses;
} vw_loops;

/* Right after vw_atlas_keep(). Adds a loop that it finds to the graph and to `loops`. */
vw_status vw_find_loop(vw_atlas *atlas, vw_loops *loops);

/* The same for a keyframe whose pose is known. It closes a loop through the world with `adrift`,
 * from which the camera was last tracked, to `tracked`. */
vw_status vw_moor(vw_atlas *atlas, int adrift, const vw_pose *tracked, vw_loops *loops);

/* After the graph was optimised: marks the loops that it has outvoted. */
void vw_loops_review(vw_loops *loops, const vw_pose_graph *graph);

#endif
