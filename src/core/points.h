#ifndef VW_CORE_POINTS_H
#define VW_CORE_POINTS_H

#include <voxweld/points.h>

#include "core/status.h"

/* Refuses, by `name`, a caller's points that are null or malformed. */
static inline vw_status vw_points_check(const vw_points *points, const char *name)
{
    if (!points || points->count < 0 || (points->count > 0 && !points->coordinates) ||
        points->dimension < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s have a bad count or dimension, or are null", name);
    return VW_OK;
}

#endif
