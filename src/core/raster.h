#ifndef VW_CORE_RASTER_H
#define VW_CORE_RASTER_H

#include <voxweld/raster.h>

/* A raster that is not placed, with room for its samples, which are not initialised. They are
 * densely packed with the channels varying fastest, and then x. `shape` is [dimension]. */
vw_status vw_raster_create(vw_dtype dtype, int channels, int dimension, const int64_t *shape,
                           vw_raster **raster);

/* A raster that is not placed, of `samples`, whose data came from malloc() and is the raster's from
 * now on, or freed on failure. They are reordered as vw_raster_create() has them, if need be. */
vw_status vw_raster_adopt(const vw_tensor *samples, vw_raster **raster);

/* Refuses a caller's raster that is null, empty, malformed or not on the host, by `name`. */
vw_status vw_raster_check(const vw_raster *raster, const char *name);

static inline int vw_raster_dimension(const vw_raster *raster)
{
    return raster->samples.rank - 1;
}

#endif
