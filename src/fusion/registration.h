/* Whether a recording's colour is registered to its depth. If so, brightness changes more where one
 * surface ends in front of another than it does a little to either side. */
#ifndef VW_FUSION_REGISTRATION_H
#define VW_FUSION_REGISTRATION_H

#include "fusion/sketch.h"

enum {
    EDGE_REACH = 6 /* pixels either side of an edge: 2.5 degrees, at 160 across a Kinect's view */
};

/* Starts as all zeros. */
typedef struct vw_registration {
    int64_t edges;                       /* pixels looked at so far */
    double contrast[2 * EDGE_REACH + 1]; /* summed over them, from inside the edge to outside */
} vw_registration;

/* The frame has colour. */
void vw_registration_add(vw_registration *evidence, const vw_planes *frame);

/* True also while there are too few edges to tell. */
bool vw_is_registered(const vw_registration *evidence);

#endif
