/* A thread block has a range of one item's points, and a thread one point at a time. The threads of
 * a warp keep in step, as a CPU's lanes do. */
#include "warp/jobs.h"

/* The block's own sums, the velocities at the vertices and the table, or those of them that it has.
 */
extern __shared__ __align__(16) uint64_t shared[];

typedef struct block_range {
    int item;
    int first, end; /* of its points */
} block_range;

VW_INLINE block_range range_of_block(const flow_pass *pass)
{
    const int blocks_per_item = (pass->points - 1) / pass->block_points + 1;
    const int first = blockIdx.x % blocks_per_item * pass->block_points;
    return block_range{(int)(blockIdx.x / blocks_per_item), first,
                       first + min_int(pass->block_points, pass->points - first)};
}

/* With the same bits as vw_tables_make() gives. */
VW_INLINE void make_table(const table_recipe *recipe, int item, double *velocities, real *table)
{
    vectors theta = recipe->theta;
    theta.is_double = sizeof(real) == sizeof(double); /* as it was, but now a constant */
    for (int row = threadIdx.x; row < recipe->basis.rows; row += FLOW_THREADS)
        velocities[row] = row_product(&recipe->basis, row, &theta, item);
    __syncthreads();

    const vectors vertices = {velocities, 0, 1, true};
    for (int row = threadIdx.x; row < recipe->to_local.rows; row += FLOW_THREADS)
        table[row] = recipe->time * sparse_row_product(&recipe->to_local, row, &vertices, 0);
}

VW_INLINE field load_field(const flow_pass *pass, int item)
{
    const real *stored = stored_table(pass, item);
    if (!pass->shares_tables)
        return field_of(pass, stored);
    double *velocities = (double *)(shared + (pass->shares_sums ? pass->table_size * LIMBS : 0));
    real *table = (real *)(velocities + (pass->makes_table ? pass->recipe.basis.rows : 0));
    if (pass->makes_table) {
        make_table(&pass->recipe, item, velocities, table);
    } else {
        for (int i = threadIdx.x; i < pass->table_size; i += FLOW_THREADS)
            table[i] = stored[i];
    }
    __syncthreads();
    return field_of(pass, table);
}

#define FOR_BLOCK_POINTS(call)                                                                     \
    for (int first = range.first; first < range.end; first += FLOW_THREADS) {                      \
        lanes own;                                                                                 \
        start_lanes(&in, &pass, range.item, first + threadIdx.x, &own);                            \
        call;                                                                                      \
    }

VW_KERNEL(FLOW_THREADS) probe_points(VW_ARGUMENT flow_pass pass)
{
    const block_range range = range_of_block(&pass);
    const field in = load_field(&pass, range.item);
    FOR_BLOCK_POINTS(probe(&in, &own))
}

VW_KERNEL(FLOW_THREADS) move_points(VW_ARGUMENT flow_pass pass)
{
    const block_range range = range_of_block(&pass);
    const field in = load_field(&pass, range.item);
    FOR_BLOCK_POINTS(move(&in, &own))
}

#if GEOMETRY == TRIANGLES || GEOMETRY == TETRAHEDRA

enum {
    RESIDENT = FOR_PRECISION(GEOMETRY == TRIANGLES ? 7 : 5, 2) /* thread blocks */
};

/* For the points that begin inside the domain. Returns whether this one does not. */
VW_INLINE bool move_if_confined(const field *in, lanes *own)
{
    const bool is_stray = !own->origin.confined;
    own->count = is_stray ? 0 : own->count;
    place at = own->origin;
    at.confined = true; /* as constants, these leave a sixth of a segment's work out */
    at.may_be_free = at.may_be_held = false;
    walk path;
    start_walk(in, &at, is_stray ? 0 : 1, &path);
    while (next_segment(in, true, &path))
        ;
    arrive(in, own, &at);
    return is_stray;
}

VW_INLINE void move_if_stray(const field *in, lanes *own)
{
    own->count = own->origin.confined ? 0 : own->count;
    if (!any_lane(own->count))
        return;
    place at = own->origin;
    follow(in, SOLVER_EXACT, 1, 1, &at);
    arrive(in, own, &at);
}

/* A plain move in a domain that no path leaves. Which loop moves a point depends on that point
 * alone, and so do its bits. */
VW_RESIDENT_KERNEL(FLOW_THREADS, RESIDENT) move_confined_points(VW_ARGUMENT flow_pass pass)
{
    const block_range range = range_of_block(&pass);
    const field in = load_field(&pass, range.item);
    bool has_strays = false;
    FOR_BLOCK_POINTS(has_strays |= move_if_confined(&in, &own))
    if (any_lane(has_strays))
        FOR_BLOCK_POINTS(move_if_stray(&in, &own))
}

#endif

VW_KERNEL(FLOW_THREADS) differentiate_points(VW_ARGUMENT flow_pass pass)
{
    const block_range range = range_of_block(&pass);
    const field in = load_field(&pass, range.item);
    FOR_BLOCK_POINTS(differentiate(&in, &own))
}

VW_KERNEL(FLOW_THREADS) accumulate_points(VW_ARGUMENT flow_pass pass)
{
    const block_range range = range_of_block(&pass);
    const int shared_limbs = pass.shares_sums ? pass.table_size * LIMBS : 0;
    for (int i = threadIdx.x; i < shared_limbs; i += FLOW_THREADS)
        shared[i] = 0;
    const field in = load_field(&pass, range.item); /* which waits for that */
    const sum_target global = pass.point_sums ? sum_target{} : target_of(&pass.sums, range.item);
    collector into = {pass.shares_sums ? sum_target{shared, global.per_unit, true} : global};
    FOR_BLOCK_POINTS(accumulate(&in, &own, &into))

    __syncthreads();
    for (int i = threadIdx.x; i < shared_limbs; i += FLOW_THREADS)
        add_to_limb(&global, &global.limbs[i], shared[i]);
}
