/* A task has one band of rows, which stays in the cache while it is taken piece by piece. */
#include "core/status.h"
#include "device/context.h"
#include "sparse/batch_norm.h"
#include "sparse/batch_norm_math.h"

enum {
    BAND_ROWS = 128
};

typedef struct batch_norm {
    const batch_norm_pass *pass;
    direction way;
    recipe *recipes; /* [pieces] */
} batch_norm;

VW_INLINE void tally_pieces(const batch_norm_pass *pass, direction way, int band)
{
    for (int column = 0; column < pass->input.columns; column += PIECE) {
        const piece mean = known_mean(pass, way, column);
        tally sum = empty_tally();
        for (int row = band * pass->band_rows; row < end_of_band(pass, band); row++)
            tally_row(pass, way, row, column, &mean, &sum);
        store_band(pass, band, column, &sum);
    }
}

static void tally_band(void *argument, int band)
{
    const batch_norm *work = argument;
    if (work->way == FORWARD)
        tally_pieces(work->pass, FORWARD, band);
    else
        tally_pieces(work->pass, BACKWARD, band);
}

static void plan_piece(void *argument, int index)
{
    const batch_norm *work = argument;
    tally total = empty_tally();
    for (int band = 0; needs_tallies(work->pass, work->way) && band < work->pass->bands; band++)
        merge_band(work->pass, work->way, band, index * PIECE, &total);
    work->recipes[index] = make_recipe(work->pass, work->way, index * PIECE, &total, true);
}

static void write_band(void *argument, int band)
{
    const batch_norm work = *(const batch_norm *)argument;
    const batch_norm_pass pass = *work.pass; /* copies, which no store can alias */
    for (int row = band * pass.band_rows; row < end_of_band(&pass, band); row++)
        for (int column = 0; column < pass.input.columns; column += PIECE)
            write_row(&pass, work.way, row, column, &work.recipes[column / PIECE]);
}

vw_status VW_REAL_NAME(vw_batch_norm_cpu)(vw_context *context, batch_norm_pass *pass, direction way)
{
    const int pieces = groups_of(pass->input.columns, PIECE);
    batch_norm work = {.pass = pass, .way = way};
    VW_SCRATCH(scratch, context);
    VW_TRY(vw_batch_norm_bands(&scratch, pass, BAND_ROWS));
    VW_TRY(VW_TAKE(&scratch, pieces, &work.recipes));
    if (needs_tallies(pass, way))
        vw_pool_run(context->pool, pass->bands, tally_band, &work);
    vw_pool_run(context->pool, pieces, plan_piece, &work);
    vw_pool_run(context->pool, pass->bands, write_band, &work);
    return VW_OK;
}
