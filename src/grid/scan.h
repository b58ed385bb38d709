/* Prefix sums of counts, on a context's device. */
#ifndef VW_GRID_SCAN_H
#define VW_GRID_SCAN_H

#include <voxweld/context.h>

/* Replaces each of `count` values with the sum of those before it, and writes the sum of all, which
 * must fit, to values[count]. */
vw_status vw_scan(vw_context *context, int32_t *values, int count);

#endif
