/* Points in some columns of a text table. */
#ifndef VW_IO_POINTS_TEXT_H
#define VW_IO_POINTS_TEXT_H

#include <voxweld/points.h>

enum {
    VW_MAX_POINT_DIMENSION = 8,
    VW_POINT_DIGITS = 10, /* significant, in text */
};

/* Fills `points`, which starts as all zeros. What it then holds is the caller's on failure too. */
vw_status vw_points_read_text(const char *path, int dimension, vw_points *points);

/* Writes the text of the points' source, with the coordinates that have changed. */
vw_status vw_points_write_back(const char *path, const vw_points *points);

void vw_points_source_free(struct vw_points_source *source);

#endif
