#define VW_STEPS_FILE "fusion/query_steps.c"

#include "fusion/query_steps.h"
#include "fusion/sample_math.h"

enum {
    /* Voxels from the origin. Further ones would share their keys with nearer ones. */
    REACH = (BLOCK_SIDE << (BLOCK_KEY_BITS - 1)) - 2 * BLOCK_SIDE
};

typedef struct placed_points {
    vint3 low; /* the voxel of each cell's first corner */
    vfloat3 fraction;
    vmask in_reach;
} placed_points;

/* In doubles, so that a point far from the origin keeps its place in its cell. */
VW_INLINE placed_points place_points(const query_pass *pass, int first)
{
    int32_t low[3][LANES], misses[LANES];
    float fraction[3][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        misses[lane] = 0;
        VW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int64_t at = min_int(first + lane, pass->count - 1) * pass->point_stride +
                               axis * pass->axis_stride;
            const double given = pass->are_doubles ? ((const double *)pass->points)[at]
                                                   : ((const float *)pass->points)[at];
            const double voxels =
                (given * pass->scale + pass->offset[axis]) / pass->grid.voxel_size - 0.5;
            const bool fits = fabs(voxels) < REACH;
            misses[lane] += !fits;
            low[axis][lane] = fits ? (int32_t)floor(voxels) : 0;
            fraction[axis][lane] = fits ? (float)(voxels - floor(voxels)) : 0;
        }
    }
    const placed_points placed = {
        {vload_int(low[0]), vload_int(low[1]), vload_int(low[2])},
        vfloat3_make(vload(fraction[0]), vload(fraction[1]), vload(fraction[2])),
        vload_int(misses) == 0};
    return placed;
}

VW_INLINE vfloat nearest_weight(const voxel_grid *grid, const cell *around)
{
    const vint nearest = vkeep_int(around->fraction.x >= 0.5f, vint_set(1)) |
                         vkeep_int(around->fraction.y >= 0.5f, vint_set(2)) |
                         vkeep_int(around->fraction.z >= 0.5f, vint_set(4));
    vint voxel = around->corners[0];
    VW_UNROLL
    for (int corner = 1; corner < CELL_CORNERS; corner++)
        voxel = vselect_int(nearest == corner, around->corners[corner], voxel);
    return vto_float(low_half(vgather_int(grid->voxels, voxel)));
}

VW_INLINE void store_column(const query_pass *pass, float *to, int first, int columns, int column,
                            vfloat values)
{
    for (int lane = 0; to && lane < LANES && first + lane < pass->count; lane++)
        to[(int64_t)(first + lane) * columns + column] = vfloat_lane(values, lane);
}

VW_INLINE void store_vectors(const query_pass *pass, float *to, int first, vfloat3 values)
{
    store_column(pass, to, first, 3, 0, values.x);
    store_column(pass, to, first, 3, 1, values.y);
    store_column(pass, to, first, 3, 2, values.z);
}

VW_INLINE void query_points(const query_pass *pass, int row)
{
    const voxel_grid *grid = &pass->grid;
    const int first = row * LANES;
    const placed_points at = place_points(pass, first);
    const viewpoint from_origin = {0};
    block_cursor cursor = no_block();
    const cell around = cell_at(grid, &from_origin, &cursor, at.low, at.fraction, at.in_reach);
    const field_sample sample = sample_distance(grid, &around);

    const float metres = grid->truncation / FULL_DISTANCE;
    store_column(pass, pass->distances, first, 1, 0,
                 vselect(sample.seen, sample.distance * metres, vfloat_set(nanf(""))));
    const vfloat per_metre = vkeep(sample.seen, vfloat_set(metres / (float)grid->voxel_size));
    store_vectors(pass, pass->gradients, first, vscale3(sample.gradient, per_metre));
    if (pass->weights)
        store_column(pass, pass->weights, first, 1, 0, nearest_weight(grid, &around));
    if (pass->colors)
        store_vectors(pass, pass->colors, first,
                      vscale3(sample_color(grid, &around), vfloat_set(1.0f / 255)));
}
VW_STEP(query_points, query_pass)
