/* Lists of points in files, such as landmarks. docs/formats.md has the details. */
#ifndef VOXWELD_POINTS_H
#define VOXWELD_POINTS_H

#include <voxweld/core.h>

typedef struct vw_points {
    int64_t count;
    int dimension;
    double *coordinates; /* [count, dimension]; NaN in a row that gives none */
    /* The text that they were read from, or null: see vw_points_write(). */
    const struct vw_points_source *source;
} vw_points;

/* Reads a text table with a point to a row, or an NPY array of [count, dimension]. A heading may
 * name the columns x, y and z among others. `dimension` is 1 to 8, or zero to let the file decide.
 */
VW_API vw_status vw_points_read(const char *path, int dimension, vw_points **points);

/* Writes NPY if the name ends in .npy, and otherwise text: that of the source with only the
 * coordinates changed, or without a source CSV with no heading. With a source the count and the
 * dimension must be as they were read, and a row that gave no point stays as it was. */
VW_API vw_status vw_points_write(const char *path, const vw_points *points);

/* Frees points that the library made. */
VW_API void vw_points_destroy(vw_points **points);

#endif
