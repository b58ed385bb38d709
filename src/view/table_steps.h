/* From a caller's tensors, on the device, to the few formats that are drawn. */
#ifndef VW_VIEW_TABLE_STEPS_H
#define VW_VIEW_TABLE_STEPS_H

#include "device/step.h"

typedef enum number_kind {
    NUMBER_UNSIGNED,
    NUMBER_SIGNED,
    NUMBER_FLOAT,
    NUMBER_BFLOAT,
} number_kind;

/* Row r, column c is element r / width * strides[0] + r % width * strides[1] + c * strides[2]. */
typedef struct number_table {
    const void *data; /* null if there is no table */
    number_kind kind;
    int bytes; /* of an element */
    int rows, width, columns;
    int64_t strides[3];
} number_table;

/* `count` rows, spread over the table. */
typedef struct sample_pass {
    number_table from;
    int count, columns;
    bool goes_far; /* each is the furthest from `centre` of its share */
    double centre[3];
    double *to; /* [count][columns] */
} sample_pass;

typedef struct position_pass {
    number_table from, batches;
    double divisor; /* if not zero, a coordinate is first divided by it and rounded down */
    double scale, offset[3];
    double batch_shift; /* along x */
    float *to;          /* [rows][3] */
} position_pass;

VW_INLINE double place_coordinate(const position_pass *pass, double value, int axis)
{
    const double counted = pass->divisor != 0 ? floor(value / pass->divisor) : value;
    return counted * pass->scale + pass->offset[axis];
}

/* From a map of three planes. position_row() could, but this is paid for in a scan's own time. */
typedef struct interleave_pass {
    const float *from;
    int stride, plane, width;
    float *to; /* [rows][width][3] */
} interleave_pass;

typedef struct corner_pass {
    number_table from;
    int vertices;
    uint32_t *to;        /* [rows][3] */
    uint32_t *first_bad; /* lowered to each row that names no vertex */
} corner_pass;

typedef enum paint_kind {
    PAINT_COLORS,  /* gain * value + bias, of the first three columns; or of the first, if there are
                      fewer */
    PAINT_RAMP,    /* at gain * value + bias */
    PAINT_MIXTURE, /* weighted sums of all columns */
    PAINT_LABELS,
} paint_kind;

typedef struct paint_pass {
    number_table from;
    paint_kind kind;
    double gain, bias;
    bool zero_is_missing;  /* on a ramp */
    const double *weights; /* [3][columns + 1], each with its offset last */
    uint8_t *to;           /* [rows][4] */
} paint_pass;

enum {
    REACH_PLANES = 6
};

/* The greatest value of each of some linear functions, over the blocks of a volume. */
typedef struct reach_pass {
    const int32_t *blocks; /* [rows][4]: x, y, z and whether it has a surface */
    double planes[REACH_PLANES][4];
    int *greatest; /* [REACH_PLANES], rounded up */
} reach_pass;

VW_DECLARE_STEP(sample_row, sample_pass);
VW_DECLARE_STEP(position_row, position_pass);
VW_DECLARE_SPLIT_STEP(interleave_pixel, interleave_pass);
VW_DECLARE_STEP(corner_row, corner_pass);
VW_DECLARE_STEP(paint_row, paint_pass);
VW_DECLARE_STEP(reach_block, reach_pass);

#endif
