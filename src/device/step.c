#include "device/step.h"

#include "core/status.h"
#include "device/builtin.h"

enum {
    ITEMS_PER_TASK = 1024
};

typedef struct step_loop {
    const vw_step *step;
    const void *pass;
    step_extent extent;
    int rows_per_task;
} step_loop;

static void run_task(void *argument, int task)
{
    const step_loop *loop = argument;
    const int first = task * loop->rows_per_task;
    const int count = min_int(loop->rows_per_task, loop->extent.rows - first);
    loop->step->run_rows(loop->pass, first, first + count, loop->extent.parts);
}

vw_status vw_step_run(vw_context *context, const vw_step *step, const void *pass,
                      step_extent extent)
{
    const int64_t items = (int64_t)extent.rows * extent.parts;
    if (items == 0)
        return VW_OK;
    if (!vw_on_gpu(context)) {
        step_loop loop = {step, pass, extent, groups_of(ITEMS_PER_TASK, extent.parts)};
        vw_pool_run(context->pool, (extent.rows - 1) / loop.rows_per_task + 1, run_task, &loop);
        return VW_OK;
    }
    const vw_builtin kernel = {
        .program = step->program,
        .name = step->kernel,
        .groups = {vw_launch_over(items, STEP_THREADS).blocks[0]},
        .threads = {STEP_THREADS},
    };
    return vw_builtin_launch_with(context, &kernel, (const void *[]){pass, &extent});
}
