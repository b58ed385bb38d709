#ifndef VW_IO_SERIES_TEXT_H
#define VW_IO_SERIES_TEXT_H

#include <voxweld/series.h>

/* Appends a text table's series to an empty set, with any padding. `labels_settled` says whether
 * the options, the heading or words told where the labels are; if not, they may be among the
 * values. */
vw_status vw_series_read_text(const char *path, const vw_series_options *options,
                              vw_series_set *set, bool *labels_settled);

#endif
