/* How a pass is shared out among a GPU's thread blocks, and what they keep in shared memory. */
#include "device/builtin.h"
#include "warp/flow.h"
#include "warp/space.h"

#include <stdio.h>

enum {
    /* A thread block takes more points as long as each multiprocessor has this many blocks. */
    BLOCKS_PER_MULTIPROCESSOR = 32,
    MAX_BLOCK_POINTS = 4096,
    MAX_SHARED_BYTES = 48 << 10,
    /* How many of a table's values are worth copying to shared memory, and how many cells' sums are
     * worth keeping there. */
    COPIED_VALUES_PER_POINT = 4,
    SUMMED_CELLS_PER_POINT = 2,

    /* The multiplications that take one thread block, and all those of a multiprocessor, about as
     * long as launching the two maps would. */
    BLOCK_PRODUCTS = 8 << 10,
    MULTIPROCESSOR_PRODUCTS = 64 << 10,
};

static int multiprocessors_of(const vw_warp_space *space)
{
    return space->info.context->record.info.multiprocessors;
}

static int choose_block_points(const vw_warp_space *space, const flow_pass *pass)
{
    const int64_t enough = (int64_t)BLOCKS_PER_MULTIPROCESSOR * multiprocessors_of(space);
    int points = FLOW_THREADS;
    while (points < MAX_BLOCK_POINTS && (int64_t)pass->items * pass->points >= 2 * enough * points)
        points *= 2;
    return points;
}

bool vw_flow_blocks_make_tables(const vw_warp_space *space, const flow_pass *pass)
{
    /* A wide map adds in another order, and the bits must not depend on this choice. */
    if (is_wide(&pass->recipe.basis) ||
        (space->tier_is_forced && space->forced_tier == VW_TIER_GLOBAL))
        return false;
    const size_t products = vw_linear_entries(&space->basis) + vw_linear_entries(&space->to_local);
    const size_t most_bytes = (space->basis.rows + pass->table_size) * sizeof(double);
    const size_t blocks =
        (size_t)pass->items * groups_of(pass->points, choose_block_points(space, pass));
    return products <= BLOCK_PRODUCTS && most_bytes <= MAX_SHARED_BYTES &&
           products * blocks / multiprocessors_of(space) <= MULTIPROCESSOR_PRODUCTS;
}

static size_t shared_bytes_of(const flow_pass *pass, vw_dtype dtype, vw_tier tier)
{
    size_t bytes = pass->makes_table ? pass->recipe.basis.rows * sizeof(double) : 0;
    if (tier >= VW_TIER_MATRICES)
        bytes += pass->table_size * vw_dtype_size(dtype);
    if (tier == VW_TIER_TABLES)
        bytes += (size_t)pass->table_size * pass->sums.limb_count * sizeof *pass->sums.limbs;
    return bytes;
}

static vw_tier choose_tier(const vw_warp_space *space, vw_dtype dtype, flow_job job,
                           const flow_pass *pass)
{
    if (!pass->tables && !pass->makes_table)
        return VW_TIER_GLOBAL;
    const bool sums = job == JOB_ACCUMULATE && !pass->point_sums;
    const int points = min_int(pass->block_points, pass->points);
    const bool pays = sums ? space->info.cells <= SUMMED_CELLS_PER_POINT * points
                           : pass->table_size <= COPIED_VALUES_PER_POINT * points;
    vw_tier tier = space->tier_is_forced ? space->forced_tier
                   : pays                ? VW_TIER_TABLES
                   : pass->makes_table   ? VW_TIER_MATRICES
                                         : VW_TIER_GLOBAL;
    if (tier == VW_TIER_TABLES && !sums)
        tier = VW_TIER_MATRICES;
    while (shared_bytes_of(pass, dtype, tier) > MAX_SHARED_BYTES)
        tier--;
    return tier;
}

static void name_program(const vw_warp_space *space, vw_dtype dtype, char *name, size_t size)
{
    static const char *const simplices[] = {"LINE", "TRIANGLES", "TETRAHEDRA"};
    const char *real = dtype == VW_FLOAT64 ? "double" : "float";
    if (space->geometry == VW_GEOMETRY_BOXES)
        snprintf(name, size, "warp/flow.cu REAL=%s GEOMETRY=BOXES BOX_AXES=%d", real,
                 space->info.dimension);
    else
        snprintf(name, size, "warp/flow.cu REAL=%s GEOMETRY=%s", real, simplices[space->geometry]);
}

static const char *name_kernel(const vw_warp_space *space, flow_job job, const flow_pass *pass)
{
    static const char *const names[JOB_COUNT] = {"probe_points", "move_points",
                                                 "differentiate_points", "accumulate_points"};
    const bool has_simplices = space->geometry != VW_GEOMETRY_BOXES && space->info.dimension > 1;
    if (has_simplices && pass->space.confines && is_plain_move(pass, job))
        return "move_confined_points";
    return names[job];
}

vw_status vw_flow_run_on_gpu(vw_warp_space *space, vw_dtype dtype, flow_job job, flow_pass *pass)
{
    pass->block_points = choose_block_points(space, pass);
    const vw_tier tier = space->latest_tier = choose_tier(space, dtype, job, pass);
    pass->shares_tables = tier >= VW_TIER_MATRICES;
    pass->shares_sums = tier == VW_TIER_TABLES;

    char program[64];
    name_program(space, dtype, program, sizeof program);
    const vw_builtin kernel = {
        .program = program,
        .name = name_kernel(space, job, pass),
        .groups = {pass->items * groups_of(pass->points, pass->block_points)},
        .threads = {FLOW_THREADS},
        .shared_bytes = shared_bytes_of(pass, dtype, tier),
    };
    return vw_builtin_launch(space->info.context, &kernel, pass);
}
