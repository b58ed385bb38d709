#include "warp/flow.h"

#include "device/builtin.h"
#include "warp/space.h"

#include <stdio.h>

enum {
    TASK_POINTS = 4096,
    /* A thread block takes more points as long as each multiprocessor has this many blocks. */
    BLOCKS_PER_MULTIPROCESSOR = 32,
    MAX_BLOCK_POINTS = 4096,
    MAX_SHARED_BYTES = 48 << 10,
    VALUES_PER_POINT = 4, /* of a table, that are worth copying to shared memory */
};

flow_pass vw_flow_in(const vw_warp_space *space, int items, int points)
{
    const vw_warp_space_options *options = &space->options;
    const bool extends = space->cells_per_box == 1 ||
                         (space->geometry == VW_GEOMETRY_TRIANGLES && options->valid_outside);
    flow_pass pass = {
        .space = {options->dimension, .holds = !extends, .confines = options->zero_boundary},
        .table_size = (int)space->info.matrix_values,
        .items = items,
        .points = points,
        .frames = 1,
    };
    for (int axis = 0; axis < options->dimension; axis++) {
        pass.space.boxes[axis] = options->boxes[axis];
        pass.space.lower[axis] = options->lower[axis];
        pass.space.box_size[axis] = space->box_size[axis];
        pass.space.boxes_per_unit[axis] = 1 / space->box_size[axis];
    }
    return pass;
}

typedef void flow_fn(const flow_pass *pass, flow_job job, int item, int first, int end);

typedef struct flow_loop {
    flow_fn *function;
    const flow_pass *pass;
    flow_job job;
} flow_loop;

/* Threads that work at one time then add to the sums of different items. */
static void run_task(void *argument, int task)
{
    const flow_loop *loop = argument;
    const int first = task / loop->pass->items * TASK_POINTS;
    loop->function(loop->pass, loop->job, task % loop->pass->items, first,
                   first + min_int(TASK_POINTS, loop->pass->points - first));
}

static void run_on_cpu(const vw_warp_space *space, bool is_double, flow_job job,
                       const flow_pass *pass)
{
    const vw_context *context = space->info.context;
    flow_fn *const functions[] = {
        [VW_GEOMETRY_LINE] = VW_REAL_PICK(vw_flow_line, is_double, context->simd),
        [VW_GEOMETRY_TRIANGLES] = VW_REAL_PICK(vw_flow_triangles, is_double, context->simd),
        [VW_GEOMETRY_TETRAHEDRA] = VW_REAL_PICK(vw_flow_tetrahedra, is_double, context->simd),
        [VW_GEOMETRY_BOXES] = VW_REAL_PICK(vw_flow_boxes, is_double, context->simd),
    };
    flow_loop loop = {functions[space->geometry], pass, job};
    vw_pool_run(context->pool, pass->items * groups_of(pass->points, TASK_POINTS), run_task, &loop);
}

static size_t shared_bytes_of(const flow_pass *pass, vw_dtype dtype, vw_tier tier)
{
    const size_t sum_bytes = pass->sums.limb_count * sizeof *pass->sums.limbs;
    return tier == VW_TIER_GLOBAL ? 0
                                  : pass->table_size * (vw_dtype_size(dtype) +
                                                        (tier == VW_TIER_TABLES ? sum_bytes : 0));
}

static vw_tier choose_tier(const vw_warp_space *space, vw_dtype dtype, flow_job job,
                           const flow_pass *pass)
{
    const bool pays =
        pass->table_size <= VALUES_PER_POINT * min_int(pass->block_points, pass->points);
    vw_tier tier = space->tier_is_forced ? space->forced_tier
                   : pays                ? VW_TIER_TABLES
                                         : VW_TIER_GLOBAL;
    if (tier == VW_TIER_TABLES && (job != JOB_ACCUMULATE || pass->point_sums))
        tier = VW_TIER_MATRICES;
    while (shared_bytes_of(pass, dtype, tier) > MAX_SHARED_BYTES)
        tier--;
    return pass->tables ? tier : VW_TIER_GLOBAL;
}

static vw_status run_on_gpu(vw_warp_space *space, vw_dtype dtype, flow_job job, flow_pass pass)
{
    static const char *const kernels[JOB_COUNT] = {"probe_points", "move_points",
                                                   "differentiate_points", "accumulate_points"};
    static const char *const geometries[] = {"LINE", "TRIANGLES", "TETRAHEDRA", "BOXES BOX_AXES="};
    vw_context *context = space->info.context;
    const int64_t enough =
        (int64_t)BLOCKS_PER_MULTIPROCESSOR * context->record.info.multiprocessors;
    pass.block_points = FLOW_THREADS;
    while (pass.block_points < MAX_BLOCK_POINTS &&
           (int64_t)pass.items * pass.points >= 2 * enough * pass.block_points)
        pass.block_points *= 2;
    const vw_tier tier = space->latest_tier = choose_tier(space, dtype, job, &pass);
    pass.shares_tables = tier >= VW_TIER_MATRICES;
    pass.shares_sums = tier == VW_TIER_TABLES;

    char program[64];
    snprintf(program, sizeof program, "warp/flow.cu REAL=%s GEOMETRY=%s%.0d",
             dtype == VW_FLOAT64 ? "double" : "float", geometries[space->geometry],
             space->geometry == VW_GEOMETRY_BOXES ? space->info.dimension
                                                  : 0); /* zero is no digits */
    const vw_builtin kernel = {
        .program = program,
        .name = kernels[job],
        .groups = {pass.items * groups_of(pass.points, pass.block_points)},
        .threads = {FLOW_THREADS},
        .shared_bytes = shared_bytes_of(&pass, dtype, tier),
    };
    return vw_builtin_launch(context, &kernel, &pass);
}

vw_status vw_flow_run(vw_warp_space *space, vw_dtype dtype, flow_job job, const flow_pass *pass)
{
    if (pass->items == 0 || pass->points == 0)
        return VW_OK;
    flow_pass own = *pass;
    own.space.holds &= job != JOB_MOVE || pass->solver != SOLVER_LIBCPAB;
    if (vw_on_gpu(space->info.context))
        return run_on_gpu(space, dtype, job, own);
    run_on_cpu(space, dtype == VW_FLOAT64, job, &own);
    return VW_OK;
}
