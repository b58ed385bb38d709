/* The affine stage of registering pictures. */
#ifndef VW_FIT_SEARCH_H
#define VW_FIT_SEARCH_H

#include "fit/measure.h"

/* Under a strong warp, the best affine map may fit one part of the pictures and leave the rest out
 * of the flow's reach. These are plainer ones, where they are near it but not the same. */
typedef struct vw_rivals {
    int count;
    vw_affine maps[2];
} vw_rivals;

/* Replaces the pair's affine map, which starts as what the grids alone suggest, by the best one. */
vw_status vw_search_affine(vw_picture_pair *pair, vw_rivals *rivals);

#endif
