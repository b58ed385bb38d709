/* Finding a lost frame's place among the keyframes. */
#ifndef VW_FUSION_RELOCALISE_H
#define VW_FUSION_RELOCALISE_H

#include "fusion/atlas.h"

typedef struct vw_place {
    int keyframe; /* NO_KEYFRAME if none matches, or if two places do */
    vw_pose pose;
    vw_match match;
} vw_place;

/* For the frame that vw_atlas_glance() has just sketched. `lost` counts the frames lost just before
 * it, and picks among the less likely keyframes, so that all are tried in time. If the camera
 * cannot have gone far, a match with the current keyframe ends the search. */
vw_status vw_relocalise(vw_atlas *atlas, int64_t lost, bool is_near, vw_place *place);

#endif
