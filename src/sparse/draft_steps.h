/* The steps that make a coordinate set: propose candidates, mark those to keep, and pack them. */
#ifndef VW_SPARSE_DRAFT_STEPS_H
#define VW_SPARSE_DRAFT_STEPS_H

#include "device/step.h"
#include "grid/coord_table.h"
#include "sparse/points_math.h"

enum {
    NO_CANDIDATE = -1 /* as a batch index: this row is to be left out */
};

typedef struct candidates {
    int32_t *coordinates; /* [count, width] */
    int count, width;
    /* [count]: whether to keep each, and once scanned, the row that it gets. The verdict follows,
     * so that the scan's total is its first member. */
    int32_t *marks;
    verdict *outcome;
} candidates;

typedef struct point_pass {
    point_rows points;
    candidates proposed;
    double *weights; /* [points, corners] */
    /* For finding the points in a set, which writes only the verdict of `proposed`. */
    coord_table table;
    integers found;
} point_pass;

VW_DECLARE_STEP(propose_point, point_pass);
VW_DECLARE_SPLIT_STEP(propose_corner, point_pass);
VW_DECLARE_STEP(find_point, point_pass);
VW_DECLARE_SPLIT_STEP(find_corner, point_pass);

typedef struct derive_pass {
    const int32_t *from; /* [rows, width] */
    candidates proposed;
    int tensor_stride[MAX_AXES]; /* of the new set */
    const int32_t *offsets;      /* [offset_count, width] */
    int offset_count;
    bool on_stride_only; /* leave out what is no multiple of the tensor stride */
} derive_pass;

VW_DECLARE_STEP(propose_strided, derive_pass);
VW_DECLARE_SPLIT_STEP(propose_shifted, derive_pass);
VW_DECLARE_STEP(propose_origin, derive_pass);

typedef struct keep_pass {
    candidates proposed;
    coord_table table;
    /* [count], or null if none repeats another: each one's slot, then the first with its
     * coordinate, or -1. */
    int32_t *firsts;
    const uint8_t *flags; /* a user's choice of rows */
    int64_t flag_stride;
    int32_t *kept;    /* [rows, width] */
    int32_t *inverse; /* [count]: the row of each, or -1. It may be `firsts`, or null. */
} keep_pass;

VW_DECLARE_STEP(claim_slot, keep_pass);
VW_DECLARE_STEP(mark_first, keep_pass);
VW_DECLARE_STEP(mark_flagged, keep_pass);
VW_DECLARE_STEP(pack_kept, keep_pass);

enum {
    BOUNDS_RUN = 64 /* rows that are compared before the result is touched */
};

typedef struct column_pass {
    int32_t *coordinates; /* [rows, width] */
    int rows, width;
    uint32_t *batches; /* [rows] */
    int tensor_stride[MAX_AXES];
    /* [2 * width + 1], all ones at first: the least of each column and of its complement, with the
     * sign bit flipped so that they order as unsigned numbers; and zero if any is off its stride.
     */
    uint32_t *bounds;
} column_pass;

VW_DECLARE_STEP(read_batch, column_pass);
VW_DECLARE_STEP(write_batch, column_pass);
VW_DECLARE_SPLIT_STEP(bound_column, column_pass);

#define SIGN_BIT 0x80000000U

#endif
