/* The flow stage of registering pictures: ever finer tessellations, on ever finer pictures. */
#ifndef VW_FIT_LADDER_H
#define VW_FIT_LADDER_H

#include "fit/measure.h"

/* `flows` has its job and its domain, and one item. */
vw_status vw_climb_ladder(vw_picture_pair *pair, vw_flows *flows);

#endif
