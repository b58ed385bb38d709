/* A raster made grey, at its own resolution and at every half of that. */
#ifndef VW_FIT_PYRAMID_H
#define VW_FIT_PYRAMID_H

#include "fit/lattice.h"

enum {
    VW_MAX_OCTAVES = 32
};

typedef struct vw_pyramid {
    vw_grid grid;
    vw_domain domain;
    double low, high;  /* the range of its grey levels, but for a few outliers */
    double resolution; /* samples in a unit of length, along the axis that has most */
    sample_lattice octaves[VW_MAX_OCTAVES]; /* made when they are first needed */
} vw_pyramid;

#define VW_PYRAMID(name) __attribute__((cleanup(vw_pyramid_release))) vw_pyramid name = {0}

/* Grey is the mean of the channels that vary, so an opaque alpha does not count. A sample that is
 * not finite becomes `low`. */
vw_status vw_pyramid_create(const vw_raster *raster, const char *name, vw_pyramid *pyramid);

void vw_pyramid_release(vw_pyramid *pyramid);

/* The picture at some resolution, with `low` as 0 and `high` as 1. */
vw_status vw_pyramid_level(vw_pyramid *pyramid, double resolution, sample_lattice *level);

#endif
