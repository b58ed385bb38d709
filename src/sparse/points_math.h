/* Reading users' points as coordinates, for host and device. */
#ifndef VW_SPARSE_POINTS_MATH_H
#define VW_SPARSE_POINTS_MATH_H

#include "core/atomic.h"
#include "sparse/element.h"

enum {
    MAX_AXES = 8,
    MAX_WIDTH = 1 + MAX_AXES,
    GREATEST_INT = 0x7fffffff,
};

typedef enum fault {
    FAULT_NOT_FINITE,
    FAULT_BATCH,
    FAULT_RANGE,
    FAULT_KINDS,
} fault;

/* All that the host reads back about a new set. It starts as zeros. */
typedef struct verdict {
    int rows;
    int faults[FAULT_KINDS]; /* GREATEST_INT less the first row that has each */
} verdict;

typedef struct point_rows {
    const void *data;
    int64_t row_stride, column_stride; /* in elements */
    int count;
    int dtype;
    int axes;
    bool has_batch;
    double voxel_size[MAX_AXES];
    int cell[MAX_AXES]; /* voxels are rounded down to a multiple of this */
} point_rows;

VW_INLINE bool refuse_row(verdict *of, fault kind, int row)
{
    raise_to(&of->faults[kind], GREATEST_INT - row);
    return false;
}

VW_INLINE bool fits_int32(double value)
{
    return value >= -1.0 - GREATEST_INT && value <= GREATEST_INT;
}

/* Towards minus infinity. The only multiple of zero is zero. */
VW_INLINE int64_t round_down(int32_t value, int multiple)
{
    if (multiple == 0)
        return 0;
    const int remainder = value % multiple;
    return (int64_t)value - (remainder < 0 ? remainder + multiple : remainder);
}

VW_INLINE double point_value(const point_rows *points, int row, int column)
{
    const int64_t index = row * points->row_stride + column * points->column_stride;
    switch (points->dtype) {
    case ELEMENT_INT32:
        return ((const int32_t *)points->data)[index];
    case ELEMENT_INT64:
        return (double)((const int64_t *)points->data)[index];
    case ELEMENT_FLOAT32:
        return ((const float *)points->data)[index];
    default:
        return ((const double *)points->data)[index];
    }
}

/* In voxels. */
VW_INLINE double point_position(const point_rows *points, int row, int axis)
{
    const double value = point_value(points, row, points->has_batch + axis);
    return points->voxel_size[axis] == 1 ? value : value / points->voxel_size[axis];
}

/* Writes the coordinate of a point's cell. If it has none, says why and returns false. */
VW_INLINE bool read_point(const point_rows *points, int row, int32_t *coordinate, verdict *faults)
{
    const double batch = points->has_batch ? point_value(points, row, 0) : 0;
    if (!isfinite(batch))
        return refuse_row(faults, FAULT_NOT_FINITE, row);
    if (batch < 0 || batch > GREATEST_INT)
        return refuse_row(faults, FAULT_BATCH, row);
    coordinate[0] = (int32_t)batch;
    for (int axis = 0; axis < points->axes; axis++) {
        const double position = point_position(points, row, axis);
        const bool whole = points->dtype == ELEMENT_INT32 && points->voxel_size[axis] == 1;
        const double voxel = whole ? position : floor(position);
        if (!fits_int32(voxel)) {
            const bool finite = isfinite(point_value(points, row, points->has_batch + axis));
            return refuse_row(faults, finite ? FAULT_RANGE : FAULT_NOT_FINITE, row);
        }
        const int cell = points->cell[axis];
        const int64_t corner = cell == 1 ? (int32_t)voxel : round_down((int32_t)voxel, cell);
        if (corner != (int32_t)corner)
            return refuse_row(faults, FAULT_RANGE, row);
        coordinate[1 + axis] = (int32_t)corner;
    }
    return true;
}

#endif
