/* The flow stage of registering pictures: ever finer tessellations, on ever finer pictures. */
#ifndef VW_FIT_LADDER_H
#define VW_FIT_LADDER_H

#include "fit/search.h"

/* One of the rivals may replace the pair's affine map. `flows` starts as zeros. */
vw_status vw_climb_ladder(vw_picture_pair *pair, const vw_rivals *rivals, vw_flows *flows);

/* The correlation of the pictures' gradients, at a low resolution, whatever the measure. */
vw_status vw_rate_fit(const vw_picture_pair *pair, const vw_flows *flows, double *correlation);

#endif
