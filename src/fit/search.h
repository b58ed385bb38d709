/* The affine stage of registering pictures. */
#ifndef VW_FIT_SEARCH_H
#define VW_FIT_SEARCH_H

#include "fit/measure.h"

/* Replaces the pair's affine map, which starts as what the grids alone suggest, by the best one. */
vw_status vw_search_affine(vw_picture_pair *pair);

#endif
