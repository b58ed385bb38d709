/* How much of a field a GPU's thread blocks keep in shared memory. */
#ifndef VW_WARP_TIER_H
#define VW_WARP_TIER_H

#include <voxweld/warp_space.h>

typedef enum vw_tier {
    VW_TIER_GLOBAL,   /* nothing */
    VW_TIER_MATRICES, /* the cells' matrices */
    VW_TIER_TABLES,   /* and in a backward pass, the sums of their gradients too */
} vw_tier;

/* For tests: from now on the space uses this tier wherever it fits, even if it would not pay. */
void vw_warp_space_force_tier(vw_warp_space *space, vw_tier tier);

/* That of the latest launch. */
vw_tier vw_warp_space_latest_tier(const vw_warp_space *space);

#endif
