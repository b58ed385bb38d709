#include "warp/flow.h"

#include "device/context.h"
#include "warp/space.h"
#include "warp/tables.h"

enum {
    TASK_POINTS = 4096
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
        const double per_unit = 1 / space->box_size[axis];
        pass.space.lower[axis].wide = options->lower[axis];
        pass.space.box_size[axis].wide = space->box_size[axis];
        pass.space.boxes_per_unit[axis].wide = per_unit;
        pass.space.last_box[axis].wide = options->boxes[axis] - 1;
        pass.space.span[axis].wide = options->boxes[axis] + fabs(options->lower[axis] * per_unit);
    }
    return pass;
}

vw_status vw_flow_set_fields(vw_warp_space *space, const vw_tensor *theta, double time,
                             vw_buffers *scratch, flow_pass *pass)
{
    VW_TRY(vw_tables_recipe(space, theta, time, &pass->recipe));
    pass->makes_table = vw_on_gpu(space->info.context) && vw_flow_blocks_make_tables(space, pass);
    return pass->makes_table ? VW_OK
                             : vw_tables_make(&pass->recipe, pass->items, scratch, &pass->tables);
}

typedef void flow_fn(const flow_pass *pass, flow_job job, int item, int first, int end);

typedef struct flow_loop {
    flow_fn *function;
    const flow_pass *pass;
    flow_job job;
} flow_loop;

/* A thread takes a run of tasks, so those that work at one time add to the sums of different items.
 */
static void run_task(void *argument, int task)
{
    const flow_loop *loop = argument;
    const int tasks_per_item = groups_of(loop->pass->points, TASK_POINTS);
    const int first = task % tasks_per_item * TASK_POINTS;
    loop->function(loop->pass, loop->job, task / tasks_per_item, first,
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

static void narrow(pass_real *value)
{
    *value = (pass_real){.narrow = (float)value->wide};
}

static void narrow_reals(flow_pass *pass)
{
    domain *space = &pass->space;
    for (int axis = 0; axis < space->dimension; axis++) {
        narrow(&space->lower[axis]);
        narrow(&space->box_size[axis]);
        narrow(&space->boxes_per_unit[axis]);
        narrow(&space->last_box[axis]);
        narrow(&space->span[axis]);
        narrow(&pass->grid.lower[axis]);
        narrow(&pass->grid.spacing[axis]);
        narrow(&pass->image.samples_per_unit[axis]);
    }
}

vw_status vw_flow_run(vw_warp_space *space, vw_dtype dtype, flow_job job, const flow_pass *pass)
{
    if (pass->items == 0 || pass->points == 0)
        return VW_OK;
    flow_pass own = *pass;
    own.space.holds &= job != JOB_MOVE || pass->solver != SOLVER_LIBCPAB;
    if (dtype == VW_FLOAT32)
        narrow_reals(&own);
    if (vw_on_gpu(space->info.context))
        return vw_flow_run_on_gpu(space, dtype, job, &own);
    run_on_cpu(space, dtype == VW_FLOAT64, job, &own);
    return VW_OK;
}
