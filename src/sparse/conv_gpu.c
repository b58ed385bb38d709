/* Chooses a convolution kernel by rule, packs the weights for it, and launches it. */
#include "device/builtin.h"
#include "sparse/check.h"
#include "sparse/conv.h"
#include "sparse/factors.h"

#include <stdio.h>

typedef struct conv_kernel {
    bool hopper;
    int columns;
} conv_kernel;

static conv_kernel choose_kernel(const vw_context *context, const vw_convolution *job,
                                 const vw_format *format)
{
    static const int widths[] = {32, 64, 96, 128, 256};
    const int outputs = job->output.columns;
    conv_kernel best = {
        .hopper = format->on_hopper && job->input.columns > 32 && outputs > 32 &&
                  vw_has_whole_pieces(&job->output) && vw_has_whole_pieces(&job->residual),
    };
    const int narrowest = best.hopper ? 64 : 32;
    const int widest = best.hopper               ? 256
                       : format->on_tensor_cores ? 128
                                                 : 256 / element_size(format->dtype);
    /* A tile takes a time in proportion to its columns plus this, for gathering its rows. */
    const int gathering = format->is_split ? 24 : format->on_tensor_cores ? 96 : 4;
    const int64_t tiles_down = groups_of((int)job->map->info.output_rows, CONV_TILE_ROWS);
    const int at_once = context->record.info.multiprocessors;
    int64_t least_time = INT64_MAX;
    best.columns = narrowest;
    for (size_t i = 0; i < sizeof widths / sizeof *widths && widths[i] <= widest; i++) {
        const int64_t tiles = tiles_down * groups_of(outputs, widths[i]);
        const int64_t time = (tiles > at_once ? tiles : at_once) * (widths[i] + gathering);
        if (widths[i] >= narrowest && time < least_time) {
            least_time = time;
            best.columns = widths[i];
        }
    }
    return best;
}

static int step_bytes_of(const conv_kernel *kernel)
{
    return kernel->hopper ? HOPPER_STEP_BYTES : PLAIN_STEP_BYTES;
}

static panel_layout lay_out_panels(const conv_kernel *kernel, const operand *input, int outputs)
{
    const int step_bytes = step_bytes_of(kernel);
    return (panel_layout){
        .column_tiles = groups_of(outputs, kernel->columns),
        .steps = groups_of(input->bytes, step_bytes),
        .columns = kernel->columns,
        .vectors = step_bytes / VECTOR_BYTES,
    };
}

static vw_status pack_weights(vw_buffers *scratch, pack_pass *pass)
{
    const panel_layout *layout = &pass->layout;
    const int64_t columns = (int64_t)layout->column_tiles * layout->columns;
    const int64_t vectors = columns * pass->slots * layout->steps * layout->vectors;
    const bool has_affine = changes_channels(&pass->channels);
    const int64_t affine_bytes =
        has_affine * 2 * columns * element_size(vw_real_dtype(pass->dtype));
    /* One allocation, since each may be a call to a framework's allocator. */
    VW_TRY(VW_TAKE(scratch, vectors * VECTOR_BYTES + affine_bytes + sizeof *pass->next_tile,
                   &pass->panels));
    char *rest = pass->panels + vectors * VECTOR_BYTES;
    pass->affine = has_affine ? rest : NULL;
    pass->next_tile = (void *)(rest + affine_bytes);
    const vw_builtin kernel = {
        .program = VW_REAL_PROGRAM("sparse/conv_pack.cu", pass->dtype),
        .name = "pack_weights",
        .groups = {vw_launch_over(vectors, PACK_THREADS).blocks[0]},
        .threads = {PACK_THREADS},
    };
    return vw_builtin_launch(scratch->context, &kernel, pass);
}

static vw_status launch(vw_context *context, const conv_kernel *chosen, const vw_format *format,
                        const conv_pass *pass)
{
    char program[VW_PROGRAM_NAME_SIZE];
    snprintf(program, sizeof program, "sparse/%s FORMAT=%s COLUMNS=%d",
             chosen->hopper ? "conv_hopper.cu" : "conv.cu", format->name, chosen->columns);
    const int tiles = pass->tiles.groups / (CONV_TILE_ROWS / TILE_GROUP) * pass->column_tiles;
    const size_t stage_bytes = (size_t)(CONV_TILE_ROWS + chosen->columns) * step_bytes_of(chosen);
    vw_builtin kernel = {
        program, "convolve", {tiles}, {PLAIN_THREADS}, .shared_bytes = PLAIN_STAGES * stage_bytes};
    if (chosen->hopper) {
        const int resident =
            HOPPER_RESIDENT(chosen->columns) * context->record.info.multiprocessors;
        kernel.groups[0] = min_int(tiles, resident);
        kernel.threads[0] = HOPPER_THREADS;
        kernel.shared_bytes = HOPPER_STAGES(chosen->columns) * stage_bytes + HOPPER_CONTROL_BYTES;
    }
    return vw_builtin_launch(context, &kernel, pass);
}

vw_status vw_convolve_gpu(vw_context *context, const vw_convolution *job)
{
    const vw_format format = vw_format_for(context, job->input.dtype, job->tf32);
    const conv_kernel kernel = choose_kernel(context, job, &format);
    conv_pass pass = {.residual = job->residual, .output = job->output, .relu = job->relu};
    VW_SCRATCH(scratch, context);
    VW_TRY(vw_map_tiles(job->map, &pass.tiles));
    VW_TRY(
        vw_operand_of(&scratch, &job->input, job->map->info.input_rows, format.dtype, &pass.input));

    pack_pass packing = {
        .weights = job->weights,
        .slots = pass.tiles.slots,
        .inputs = job->input.columns,
        .outputs = job->output.columns,
        .layout = lay_out_panels(&kernel, &pass.input, job->output.columns),
        .dtype = format.dtype,
        .tf32 = format.on_tensor_cores && format.dtype == VW_FLOAT32 && !format.is_split,
        .channels = job->channels,
    };
    VW_TRY(pack_weights(&scratch, &packing));
    pass.panels = packing.panels;
    pass.column_tiles = packing.layout.column_tiles;
    pass.steps = packing.layout.steps;
    pass.affine = packing.affine;
    pass.next_tile = packing.next_tile;
    return launch(context, &kernel, &format, &pass);
}
