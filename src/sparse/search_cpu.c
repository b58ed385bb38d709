/* A window's searches on the CPU. Whether a neighbour exists is as good as random, and a branch on
 * it would be guessed wrong. So searches are first sifted without one, through a bitmap of hashes
 * that is far smaller than the table, and of those that are then pursued nearly all succeed. */
#include "sparse/map.h"
#include "sparse/map_steps.h"

#include <string.h>

enum {
    ROWS_PER_TASK = 512,
    LEAST_BITS_PER_ROW = 16,
    RUN = 64, /* offsets that are sifted together */
};

typedef struct searching {
    search_pass pass;
    int rows;
    bool symmetric;
    uint64_t *offset_hashes;
    uint64_t *bitmap;
    int shift; /* from a hash to its bit */
} searching;

/* A bit for each slot that is still open. */
VW_INLINE uint64_t sift(const searching *work, uint64_t hash, int first, int end)
{
    uint64_t open = 0;
    for (int slot = end - 1; slot >= first; slot--) {
        const uint64_t bit = coord_mix(hash + work->offset_hashes[slot]) >> work->shift;
        open = 2 * open + (work->bitmap[bit / 64] >> bit % 64 & 1);
    }
    return open;
}

VW_INLINE void search_rows(const searching *work, int first, int end, int width)
{
    const search_pass pass = work->pass;
    const bool symmetric = work->symmetric;
    const int searched = symmetric ? pass.slots / 2 : pass.slots;
    coord_table table = pass.to;
    table.width = width;
    for (int run = 0; run < searched; run += RUN) {
        uint64_t open[ROWS_PER_TASK];
        for (int row = first; row < end; row++)
            open[row - first] =
                sift(work, coord_hash(pass.from + (int64_t)row * width, NULL, width), run,
                     min_int(run + RUN, searched));
        for (int row = first; row < end; row++) {
            for (uint64_t left = open[row - first]; left; left &= left - 1) {
                const int slot = run + __builtin_ctzll(left);
                const int found = coord_table_find(&table, pass.from + (int64_t)row * width,
                                                   pass.offsets + slot * width);
                pass.found[row * pass.slots + slot] = found;
                if (symmetric && found >= 0)
                    pass.found[(found + 1) * pass.slots - 1 - slot] = row;
            }
        }
    }
    for (int row = first; symmetric && pass.slots % 2 && row < end; row++)
        pass.found[row * pass.slots + searched] = row;
}

static void search_task(void *argument, int task)
{
    const searching *work = argument;
    const int first = task * ROWS_PER_TASK;
    const int end = min_int(first + ROWS_PER_TASK, work->rows);
    if (work->pass.to.width == 4) /* for 3D, the compiler gets to unroll */
        search_rows(work, first, end, 4);
    else
        search_rows(work, first, end, work->pass.to.width);
}

static vw_status fill_bitmap(vw_buffers *scratch, int rows, searching *work)
{
    const coord_table *table = &work->pass.to;
    work->shift = __builtin_clzll((uint64_t)rows * LEAST_BITS_PER_ROW | 63);
    const size_t words = (UINT64_MAX >> work->shift) / 64 + 1;
    VW_TRY(VW_TAKE(scratch, words, &work->bitmap));
    memset(work->bitmap, 0, words * sizeof *work->bitmap);
    for (int64_t row = 0; row < rows; row++) {
        const int32_t *coordinate = table->coordinates + row * table->width;
        const uint64_t bit = coord_mix(coord_hash(coordinate, NULL, table->width)) >> work->shift;
        work->bitmap[bit / 64] |= (uint64_t)1 << bit % 64;
    }
    return VW_OK;
}

vw_status vw_search_cpu(vw_buffers *scratch, const vw_relation_plan *plan,
                        const struct search_pass *pass, bool symmetric)
{
    const int rows = plan->table.rows;
    searching work = {*pass, rows, .symmetric = symmetric};
    VW_TRY(fill_bitmap(scratch, (int)plan->to->info.rows, &work));
    const int width = pass->to.width;
    VW_TRY(VW_TAKE(scratch, pass->slots, &work.offset_hashes));
    for (int slot = 0; slot < pass->slots; slot++)
        work.offset_hashes[slot] = coord_hash(pass->offsets + slot * width, NULL, width);
    memset(pass->found, 0xff, rows * sizeof *pass->found * pass->slots);
    vw_pool_run(scratch->context->pool, groups_of(rows, ROWS_PER_TASK), search_task, &work);
    return VW_OK;
}
