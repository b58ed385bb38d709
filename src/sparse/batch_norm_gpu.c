#include "core/status.h"
#include "device/builtin.h"
#include "sparse/batch_norm.h"
#include "sparse/check.h"
#include "sparse/factors.h"

#include <stdio.h>

enum {
    FEW_ROWS = 1024,       /* which one thread block takes in less time than a second launch */
    RESIDENT = 3,          /* thread blocks on a multiprocessor */
    MAX_BANDS = 128,       /* since every block that writes rows reads them all */
    LEAST_THREAD_ROWS = 2, /* or there would be more merging than work */
};

/* The features' dtype if they all have only whole pieces, and otherwise zero. */
static int known_dtype(const batch_norm_pass *pass)
{
    const matrix *features[] = {&pass->input,    &pass->output,   &pass->residual,
                                &pass->gradient, &pass->to_input, &pass->to_residual};
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): it counts pointers */
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (!vw_has_whole_pieces(features[i]))
            return 0;
    return pass->input.dtype == VW_FLOAT64 ? 0 : pass->input.dtype;
}

vw_status vw_batch_norm_gpu(vw_context *context, batch_norm_pass *pass, direction way)
{
    const int tiles = groups_of(pass->input.columns, NORM_TILE_PIECES * GPU_PIECE);
    const int fitting = RESIDENT * context->record.info.multiprocessors / tiles;
    const int useful = groups_of(pass->rows, LEAST_THREAD_ROWS * NORM_ROWS_AT_ONCE);
    const int blocks_down = max_int(1, min_int(fitting, useful));
    const bool takes_two_launches = needs_tallies(pass, way) && pass->rows > FEW_ROWS;
    VW_SCRATCH(scratch, context);
    pass->band_rows = pass->rows;
    if (takes_two_launches)
        VW_TRY(vw_batch_norm_bands(&scratch, pass,
                                   groups_of(pass->rows, min_int(blocks_down, MAX_BANDS))));

    char program[VW_PROGRAM_NAME_SIZE];
    snprintf(program, sizeof program, "sparse/batch_norm.cu REAL=%s KNOWN_DTYPE=%d",
             pass->input.dtype == VW_FLOAT64 ? "double" : "float", known_dtype(pass));
    vw_builtin kernel = {program, .groups = {tiles, pass->bands}, .threads = {NORM_THREADS}};
    kernel.name = way == FORWARD ? "tally_forward" : "tally_backward";
    if (takes_two_launches)
        VW_TRY(vw_builtin_launch(context, &kernel, pass));
    kernel.name = way == FORWARD ? "write_forward" : "write_backward";
    kernel.groups[1] = takes_two_launches || !needs_tallies(pass, way) ? blocks_down : 1;
    return vw_builtin_launch(context, &kernel, pass);
}
