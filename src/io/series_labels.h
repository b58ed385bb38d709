/* The labels of a set of series that is being read. */
#ifndef VW_IO_SERIES_LABELS_H
#define VW_IO_SERIES_LABELS_H

#include "io/field.h"

#include <voxweld/series.h>

/* Headings of a column of labels. */
#define VW_LABEL_NAMES "label|labels|class|target|y"

/* With more series than this, a column in which all differ names the series and not classes. */
#define VW_FEW_SERIES 20

/* Gives a series of a set that the library made a new label: a cell's text, or its number in one
 * spelling. */
vw_status vw_label_by_cell(vw_series_set *set, int64_t index, vw_field cell);
vw_status vw_label_by_number(vw_series_set *set, int64_t index, double number);

/* Labels each series from a text or NPY file. */
vw_status vw_labels_read(const char *path, vw_series_set *set);

/* For a set without labels: takes each series' first or last value as its label, if the options or
 * the values say so. `path` is for messages. */
vw_status vw_labels_take_from_values(const char *path, const vw_series_options *options,
                                     vw_series_set *set);

#endif
