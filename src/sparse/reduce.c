#include "sparse/reduce.h"

#include "core/status.h"

/* Lays out the levels, and returns how many blocks they have. */
static int plan_pyramid(const links *over, int leaf_shift, pyramid *partial)
{
    *partial = (pyramid){.leaf_shift = max_int(leaf_shift, FAN_SHIFT)};
    int blocks = 0;
    for (; partial->levels < MAX_LEVELS; partial->levels++) {
        const int shift = block_shift(partial, partial->levels);
        const int64_t count = (int64_t)over->entries >> shift;
        if (count < 2 || (over->usual_most && (int64_t)over->usual_most >> shift < 4))
            break; /* not worth a launch */
        partial->first_block[partial->levels] = blocks;
        blocks += (int)count;
    }
    return blocks;
}

static vw_status build_pyramid(vw_buffers *scratch, reduce_pass *pass)
{
    pyramid *partial = &pass->partial;
    const int channels = pass->output.columns;
    const int blocks = plan_pyramid(&pass->over, partial->leaf_shift, partial);
    VW_TRY(vw_take_matrix(scratch, vw_real_dtype(pass->output.dtype), blocks, channels,
                          &partial->blocks));
    if (pass->mode == REDUCE_MAX)
        VW_TRY(VW_TAKE(scratch, (int64_t)blocks * channels, &partial->winners));
    const int levels = partial->levels;
    for (partial->levels = 0; partial->levels < levels; partial->levels++)
        VW_TRY(VW_EACH_PIECE(reduce_block, scratch->context, pass,
                             pass->over.entries >> block_shift(partial, partial->levels),
                             pass->output));
    return VW_OK;
}

vw_status vw_reduce(vw_context *context, reduce_pass *pass)
{
    if (!pass->output.data)
        return VW_OK;
    VW_SCRATCH(scratch, context);
    const bool is_table = !pass->over.starts && pass->over.sources;
    if (!is_table && pass->mode != REDUCE_FIRST)
        VW_TRY(build_pyramid(&scratch, pass));
    return VW_EACH_PIECE(reduce_row, context, pass, pass->over.rows, pass->output);
}

vw_status vw_sum_rows(vw_context *context, int64_t rows, const reduce_term *term,
                      const matrix *output)
{
    reduce_pass pass = {
        .over = {.rows = 1, .slots = (int)rows, .entries = (int)rows},
        .term = *term,
        .output = *output,
    };
    return vw_reduce(context, &pass);
}
