#ifndef VW_CORE_SERIES_H
#define VW_CORE_SERIES_H

#include <voxweld/series.h>

/* An empty set. */
vw_status vw_series_create(int channels, vw_series_set **set);

/* Adds a series with a copy of `label`, which may be null, and gives its values, which are zeros.
 */
vw_status vw_series_append(vw_series_set *set, int64_t length, const char *label, double **values);

/* Replaces a series' label by a copy of `label`. Its values may move. */
vw_status vw_series_set_label(vw_series_set *set, int64_t index, const char *label);

/* Refuses, by `name`, a caller's set that is null or empty, or has a series with no values. */
vw_status vw_series_check(const vw_series_set *set, const char *name);

int64_t vw_series_longest(const vw_series_set *set);

#endif
