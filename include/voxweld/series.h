/* Sets of time series in host memory, and their files. docs/formats.md has the details. */
#ifndef VOXWELD_SERIES_H
#define VOXWELD_SERIES_H

#include <voxweld/core.h>

typedef struct vw_series {
    int64_t length;
    double *values;    /* [length, channels], evenly spaced in time; NaN where one is missing */
    const char *label; /* its class, or null */
} vw_series;

/* Functions that take a const set also accept one that describes the caller's own arrays. */
typedef struct vw_series_set {
    int64_t count;
    int channels;
    vw_series *series; /* [count] */
} vw_series_set;

typedef enum vw_label_column {
    VW_LABELS_AUTO, /* as the heading or the values suggest, with a notice in the log */
    VW_LABELS_FIRST,
    VW_LABELS_LAST,
    VW_LABELS_NONE,
} vw_label_column;

typedef struct vw_series_options {
    size_t size;
    vw_label_column label_column;
    bool in_columns; /* each column is a series, and not each row */
    /* A text or NPY file with a label for each series, which then have none of their own. */
    const char *label_path;
    /* A set that this one should be like, as a test set is like its training set; or null. It
     * helps VW_LABELS_AUTO to tell whether there are labels. */
    const vw_series_set *like;
} vw_series_options;

VW_API void vw_series_options_init(vw_series_options *options, size_t size);

static inline vw_series_options vw_series_defaults(void)
{
    vw_series_options options;
    vw_series_options_init(&options, sizeof options);
    return options;
}

/* Reads a text table with a series to a row, as the UCR archive's are, or an NPY array of
 * [count, length] or [count, length, channels]. A shorter series ends early, or is padded with NaN.
 * Labels that are numbers get one spelling, so that "1.0e+00" is "1". Null options are the
 * defaults. */
VW_API vw_status vw_series_read(const char *path, const vw_series_options *options,
                                vw_series_set **set);

/* By the name: .npy, padded with NaN and without the labels; or else text with any labels first,
 * and with commas for .csv and otherwise tabs. Text holds one channel only. */
VW_API vw_status vw_series_write(const char *path, const vw_series_set *set);

/* Draws a PNG with a row for each of `averages`. On the left are the series of `before` that have
 * its label, with their plain mean; on the right those of `after`, with that average. An average
 * without a label stands for all the series. It shows the first channel, stretches all series to
 * one width, and draws at most 8 rows and 60 series in a panel. */
VW_API vw_status vw_series_plot(const char *path, const vw_series_set *before,
                                const vw_series_set *after, const vw_series_set *averages);

/* Frees a set that the library made. */
VW_API void vw_series_destroy(vw_series_set **set);

#endif
