/* Files, of text or NPY, that hold one small matrix or vector. */
#ifndef VW_IO_MATRIX_FILE_H
#define VW_IO_MATRIX_FILE_H

#include "io/table.h"

#include <voxweld/geometry.h>

enum {
    VW_MAX_MATRIX_NUMBERS = 17
};

typedef struct vw_numbers {
    double at[VW_MAX_MATRIX_NUMBERS];
    int count;
} vw_numbers;

/* Appends the fields of the current row, from the column `first` on. */
vw_status vw_numbers_append(vw_numbers *numbers, vw_table *table, int first);

/* All of a file's, row by row. */
vw_status vw_numbers_read(const char *path, vw_numbers *numbers);

/* The same for the text of `path`, which has been read. */
vw_status vw_numbers_parse(const char *path, const char *text, vw_numbers *numbers);

/* From a 4x4 or 3x4 matrix, or tx ty tz qx qy qz qw. Numbers that are not finite give a hole, as
 * does a matrix of zeros. */
vw_status vw_pose_from_numbers(const vw_numbers *numbers, vw_pose *pose);

/* As vw_pose_read(), but it may give a hole. */
vw_status vw_pose_read_or_hole(const char *path, vw_pose *pose);

#endif
