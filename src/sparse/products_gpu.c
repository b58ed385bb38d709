/* Chooses a kernel for the weights' gradient by rule, and shares the pairs among its workers. */
#include "device/builtin.h"
#include "sparse/conv.h"
#include "sparse/factors.h"

#include <stdio.h>

enum {
    ROWS_PER_WORKER = 64, /* at least, or adding up the workers would cost more than they save */
    /* Hopper's wide tiles leave few workers for each slot, and their shares uneven. With several
     * phases, those that finish early start on the next. */
    VALUES_PER_PHASE = 1 << 24, /* rows times a tile's columns */
    MAX_PHASES = 8,
    MAX_PHASED_VALUES = 35000000, /* of partial sums */
    MAX_SHARERS = 32,             /* of one total */
};

typedef struct products_kernel {
    bool hopper;
    int columns;
} products_kernel;

static products_kernel choose_kernel(const vw_outer_products *job, const vw_format *format)
{
    const int widest = format->on_hopper ? 256 : format->on_tensor_cores ? 128 : 64;
    /* Multiply-adds that take as long as gathering one value. */
    const int speed = format->is_split ? 24 : format->on_tensor_cores ? 128 : 16;
    int best = 32;
    int64_t least_time = INT64_MAX;
    for (int columns = 32; columns <= widest; columns += format->is_split ? 32 : columns) {
        const int inputs = PRODUCTS_INPUTS(columns);
        const int64_t tiles = (int64_t)groups_of(job->input.columns, inputs) *
                              groups_of(job->gradient.columns, columns);
        const int64_t time = tiles * (inputs + columns + inputs * columns / speed);
        if (time < least_time) {
            least_time = time;
            best = columns;
        }
    }
    return (products_kernel){format->on_hopper && best >= 128, best};
}

static products_pass share_out(const vw_context *context, const vw_outer_products *job,
                               const products_kernel *kernel)
{
    const int columns = kernel->columns;
    const int inputs = PRODUCTS_INPUTS(columns);
    products_pass pass = {
        .pairs = job->pairs,
        .phases = 1,
        .input_tiles = groups_of(job->input.columns, inputs),
        .output_tiles = groups_of(job->gradient.columns, columns),
        .inputs = job->input.columns,
        .outputs = job->gradient.columns,
        .sums = job->sums,
    };
    const int slots = job->pairs.slots;
    const int resident = PRODUCTS_RESIDENT(columns) * context->record.info.multiprocessors /
                         (pass.input_tiles * pass.output_tiles);
    pass.workers = min_int(max_int(resident, 2 * slots), slots + job->rows / ROWS_PER_WORKER);
    pass.partial_columns = pass.output_tiles * columns;
    pass.partial_size = (int64_t)pass.input_tiles * inputs * pass.partial_columns;
    const int64_t affordable = MAX_PHASED_VALUES / (pass.partial_size * pass.workers);
    const int wanted = 1 + job->rows / (VALUES_PER_PHASE / columns);
    if (kernel->hopper && affordable > 1)
        pass.phases = min_int((int)affordable, min_int(MAX_PHASES, wanted));
    return pass;
}

static vw_status launch_workers(vw_context *context, const products_kernel *chosen,
                                const vw_format *format, const products_pass *pass)
{
    const int columns = chosen->columns;
    const size_t size = element_size(format->dtype);
    const size_t pair_bytes = (PRODUCTS_INPUTS(columns) + columns) * size;
    char program[VW_PROGRAM_NAME_SIZE];
    snprintf(program, sizeof program, "sparse/products.cu FORMAT=%s COLUMNS=%d HOPPER=%d",
             format->name, columns, chosen->hopper);
    const vw_builtin kernel = {
        .program = program,
        .name = "sum_products",
        .groups = {pass->workers * pass->input_tiles * pass->output_tiles, pass->phases},
        .threads = {PRODUCTS_THREADS(chosen->hopper)},
        .shared_bytes =
            PRODUCTS_STAGES(columns) * PRODUCTS_PAIRS(chosen->hopper, columns, size) * pair_bytes,
    };
    return vw_builtin_launch(context, &kernel, pass);
}

static vw_status launch_total(vw_context *context, vw_dtype dtype, const products_pass *pass)
{
    const int parts = pass->workers * pass->phases / pass->pairs.slots;
    int sharers = 1;
    while (sharers < MAX_SHARERS && 2 * sharers < parts)
        sharers *= 2;
    const int values = TOTAL_THREADS / sharers * TOTAL_RUN;
    const vw_builtin kernel = {
        .program = VW_REAL_PROGRAM("sparse/products_total.cu", dtype),
        .name = "total_products",
        .groups = {pass->pairs.slots * groups_of(pass->inputs * pass->partial_columns, values)},
        .threads = {TOTAL_THREADS / sharers, sharers},
    };
    return vw_builtin_launch(context, &kernel, pass);
}

vw_status vw_sum_products_gpu(vw_context *context, const vw_outer_products *job)
{
    const vw_format format = vw_format_for(context, job->input.dtype, job->tf32);
    const products_kernel kernel = choose_kernel(job, &format);
    products_pass pass = share_out(context, job, &kernel);
    const int64_t partial_values = pass.partial_size * pass.workers * pass.phases;
    VW_SCRATCH(scratch, context);
    VW_TRY(vw_operand_of(&scratch, &job->input, job->input_rows, format.dtype, &pass.input));
    VW_TRY(vw_operand_of(&scratch, &job->gradient, job->rows, format.dtype, &pass.gradient));
    VW_TRY(VW_TAKE(&scratch, partial_values * element_size(vw_real_dtype(format.dtype)),
                   &pass.partial_sums));
    VW_TRY(launch_workers(context, &kernel, &format, &pass));
    return launch_total(context, format.dtype, &pass);
}
