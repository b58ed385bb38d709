#define VW_STEPS_FILE "sparse/draft_steps.c"

#include "sparse/draft_steps.h"

VW_INLINE int32_t *candidate_at(const candidates *proposed, int64_t index)
{
    return proposed->coordinates + index * proposed->width;
}

/* Writes `base` + `shift`, or refuses `row` if that is no coordinate. */
VW_INLINE bool propose_sum(const candidates *proposed, int32_t *candidate, const int32_t *base,
                           const int32_t *shift, int row)
{
    for (int i = 0; i < proposed->width; i++) {
        const int64_t sum = (int64_t)base[i] + shift[i];
        if (sum != (int32_t)sum)
            return refuse_row(proposed->outcome, FAULT_RANGE, row);
        candidate[i] = (int32_t)sum;
    }
    return true;
}

VW_INLINE void propose_point(const point_pass *pass, int row)
{
    int32_t *candidate = candidate_at(&pass->proposed, row);
    if (!read_point(&pass->points, row, candidate, pass->proposed.outcome))
        candidate[0] = NO_CANDIDATE;
}
VW_STEP(propose_point, point_pass)

VW_INLINE void find_point(const point_pass *pass, int row)
{
    int32_t coordinate[MAX_WIDTH] = {0};
    int found = -1;
    if (read_point(&pass->points, row, coordinate, pass->proposed.outcome))
        found = coord_table_find(&pass->table, coordinate, NULL);
    store_integer(&pass->found, row, found);
}
VW_STEP(find_point, point_pass)

/* A corner of a point's cell is `base` + `shift`. */
typedef struct cell_corner {
    int32_t base[MAX_WIDTH], shift[MAX_WIDTH];
    int index; /* among those of all the points */
    bool valid;
} cell_corner;

/* Also writes its multilinear weight. Bit i of `which` chooses the far side along axis i. */
VW_INLINE cell_corner weigh_corner(const point_pass *pass, int row, int which)
{
    const point_rows *points = &pass->points;
    cell_corner corner = {{0}, {0}, (row << points->axes) + which, false};
    corner.valid = read_point(points, row, corner.base, pass->proposed.outcome);
    double weight = 1;
    for (int axis = 0; axis < points->axes; axis++) {
        const bool far = which >> axis & 1;
        const double along = point_position(points, row, axis) - corner.base[1 + axis];
        weight *= far ? along / points->cell[axis] : 1 - along / points->cell[axis];
        corner.shift[1 + axis] = far ? points->cell[axis] : 0;
    }
    pass->weights[corner.index] = weight;
    return corner;
}

VW_INLINE void propose_corner(const point_pass *pass, int row, int which)
{
    const cell_corner corner = weigh_corner(pass, row, which);
    int32_t *candidate = candidate_at(&pass->proposed, corner.index);
    if (!corner.valid || !propose_sum(&pass->proposed, candidate, corner.base, corner.shift, row))
        candidate[0] = NO_CANDIDATE;
}
VW_SPLIT_STEP(propose_corner, point_pass)

VW_INLINE void find_corner(const point_pass *pass, int row, int which)
{
    const cell_corner corner = weigh_corner(pass, row, which);
    store_integer(&pass->found, corner.index,
                  coord_table_find(&pass->table, corner.base, corner.shift));
}
VW_SPLIT_STEP(find_corner, point_pass)

VW_INLINE void propose_strided(const derive_pass *pass, int row)
{
    const int32_t *from = pass->from + (int64_t)row * pass->proposed.width;
    int32_t *candidate = candidate_at(&pass->proposed, row);
    candidate[0] = from[0];
    for (int i = 1; i < pass->proposed.width; i++) {
        const int64_t corner = round_down(from[i], pass->tensor_stride[i - 1]);
        if (corner != (int32_t)corner)
            refuse_row(pass->proposed.outcome, FAULT_RANGE, row);
        candidate[i] = (int32_t)corner;
    }
}
VW_STEP(propose_strided, derive_pass)

VW_INLINE void propose_shifted(const derive_pass *pass, int row, int offset)
{
    const int width = pass->proposed.width;
    const int32_t *from = pass->from + (int64_t)row * width;
    const int32_t *shift = pass->offsets + offset * width;
    int32_t *candidate = candidate_at(&pass->proposed, (int64_t)row * pass->offset_count + offset);
    bool wanted = true;
    for (int i = 1; pass->on_stride_only && i < width; i++)
        wanted &= ((int64_t)from[i] + shift[i]) % pass->tensor_stride[i - 1] == 0;
    if (!wanted || !propose_sum(&pass->proposed, candidate, from, shift, row))
        candidate[0] = NO_CANDIDATE;
}
VW_SPLIT_STEP(propose_shifted, derive_pass)

/* Only the first of a run proposes its batch index, which spares the table most of the crowd. */
VW_INLINE void propose_origin(const derive_pass *pass, int row)
{
    const int width = pass->proposed.width;
    const int32_t *from = pass->from + (int64_t)row * width;
    int32_t *candidate = candidate_at(&pass->proposed, row);
    candidate[0] = row > 0 && from[0] == from[-width] ? NO_CANDIDATE : from[0];
    for (int i = 1; i < width; i++)
        candidate[i] = 0;
}
VW_STEP(propose_origin, derive_pass)

VW_INLINE void claim_slot(const keep_pass *pass, int row)
{
    if (pass->table.coordinates[(int64_t)row * pass->table.width] == NO_CANDIDATE)
        return;
    const uint32_t slot = coord_table_insert(&pass->table, row);
    if (pass->firsts)
        pass->firsts[row] = (int32_t)slot;
}
VW_STEP(claim_slot, keep_pass)

VW_INLINE void mark_first(const keep_pass *pass, int row)
{
    int first = -1;
    if (candidate_at(&pass->proposed, row)[0] != NO_CANDIDATE)
        first = (int)(pass->table.slots[(uint32_t)pass->firsts[row]] & pass->table.row_mask);
    pass->firsts[row] = first;
    pass->proposed.marks[row] = first == row;
}
VW_STEP(mark_first, keep_pass)

VW_INLINE void mark_flagged(const keep_pass *pass, int row)
{
    pass->proposed.marks[row] = pass->flags[row * pass->flag_stride] != 0;
}
VW_STEP(mark_flagged, keep_pass)

VW_INLINE void pack_kept(const keep_pass *pass, int row)
{
    const candidates *proposed = &pass->proposed;
    const int place = proposed->marks[row];
    const bool kept = proposed->marks[row + 1] > place;
    for (int i = 0; kept && i < proposed->width; i++)
        pass->kept[(int64_t)place * proposed->width + i] = candidate_at(proposed, row)[i];
    if (!pass->inverse)
        return;
    const int first = kept ? row : pass->firsts ? pass->firsts[row] : -1;
    pass->inverse[row] = first < 0 ? -1 : proposed->marks[first];
}
VW_STEP(pack_kept, keep_pass)

VW_INLINE void read_batch(const column_pass *pass, int row)
{
    pass->batches[row] = (uint32_t)pass->coordinates[(int64_t)row * pass->width];
}
VW_STEP(read_batch, column_pass)

VW_INLINE void write_batch(const column_pass *pass, int row)
{
    pass->coordinates[(int64_t)row * pass->width] = (int32_t)pass->batches[row];
}
VW_STEP(write_batch, column_pass)

VW_INLINE void bound_column(const column_pass *pass, int run, int column)
{
    int least = GREATEST_INT;
    int greatest = -1 - GREATEST_INT;
    const int stride = column ? pass->tensor_stride[column - 1] : 1;
    bool off_stride = false;
    for (int row = run * BOUNDS_RUN; row < min_int((run + 1) * BOUNDS_RUN, pass->rows); row++) {
        const int value = pass->coordinates[(int64_t)row * pass->width + column];
        least = min_int(least, value);
        greatest = max_int(greatest, value);
        off_stride |= stride > 1 && value % stride != 0;
    }
    if (off_stride)
        lower_to(&pass->bounds[2 * pass->width], 0);
    lower_to(&pass->bounds[column], (uint32_t)least ^ SIGN_BIT);
    lower_to(&pass->bounds[pass->width + column], ~(uint32_t)greatest ^ SIGN_BIT);
}
VW_SPLIT_STEP(bound_column, column_pass)
