#include "sparse/draft.h"

#include "grid/scan.h"

_Static_assert(MAX_AXES == VW_MAX_DIMENSION, "the steps have a copy of the limit");

vw_status vw_draft_start_marks(vw_draft *draft, int64_t count)
{
    if (count > COORD_MAX_ROWS)
        return VW_FAIL(
            VW_ERROR_ARGUMENT,
            "%s would give %lld coordinates at once, and the most is %d; split the batch",
            draft->origin, (long long)count, COORD_MAX_ROWS);
    candidates *proposed = &draft->proposed;
    *proposed = (candidates){.count = (int)count, .width = 1 + draft->manager->dimension};
    VW_TRY(VW_TAKE(draft->scratch, count + sizeof(verdict) / sizeof(int32_t), &proposed->marks));
    proposed->outcome = (verdict *)(proposed->marks + count);
    return vw_fill(draft->manager->context, proposed->outcome, 0, sizeof(verdict));
}

vw_status vw_draft_start(vw_draft *draft, int64_t count)
{
    VW_TRY(vw_draft_start_marks(draft, count));
    return VW_TAKE(draft->scratch, count * draft->proposed.width, &draft->proposed.coordinates);
}

vw_status vw_draft_judge(vw_draft *draft)
{
    static const char *const complaints[FAULT_KINDS] = {
        [FAULT_NOT_FINITE] = "is not finite; drop the rows with NaN or infinity",
        [FAULT_BATCH] = "has a batch index that is negative or out of range; is the first column "
                        "the batch?",
        [FAULT_RANGE] = "gives a coordinate that is out of range for int32; use larger voxels, or "
                        "move the points nearer to zero",
    };
    verdict outcome = {0};
    VW_TRY(vw_manager_read_back(draft->manager, &outcome, draft->proposed.outcome, sizeof outcome));
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        if (outcome.faults[kind])
            return VW_FAIL(VW_ERROR_ARGUMENT, "row %d of %s %s",
                           GREATEST_INT - outcome.faults[kind], draft->origin, complaints[kind]);
    draft->rows = outcome.rows;
    return VW_OK;
}

static vw_status count_marked(vw_draft *draft)
{
    VW_TRY(vw_scan(draft->manager->context, draft->proposed.marks, draft->proposed.count));
    return vw_draft_judge(draft);
}

static vw_status make_room_for_kept(vw_draft *draft)
{
    int32_t *kept;
    VW_TRY(VW_TAKE(draft->scratch, (int64_t)draft->rows * draft->proposed.width, &kept));
    draft->table = coord_table_over(kept, draft->rows, draft->proposed.width);
    return VW_OK;
}

vw_status vw_draft_count(vw_draft *draft)
{
    VW_TRY(count_marked(draft));
    return make_room_for_kept(draft);
}

static vw_status pack(const vw_draft *draft, int32_t *firsts)
{
    const keep_pass pass = {
        .proposed = draft->proposed,
        .firsts = firsts,
        .kept = (int32_t *)draft->table.coordinates,
        .inverse = draft->inverse,
    };
    return vw_each_pack_kept(draft->manager->context, &pass, draft->proposed.count);
}

vw_status vw_draft_select(vw_draft *draft)
{
    VW_TRY(vw_draft_count(draft));
    if (draft->wants_inverse)
        VW_TRY(VW_TAKE(draft->scratch, draft->proposed.count, &draft->inverse));
    return pack(draft, NULL);
}

static vw_status fill_table(vw_buffers *buffers, keep_pass *pass, int rows)
{
    coord_table *table = &pass->table;
    VW_TRY(VW_TAKE(buffers, table->capacity, &table->slots));
    VW_TRY(vw_fill(buffers->context, table->slots, 0xff, table->capacity * sizeof *table->slots));
    return vw_each_claim_slot(buffers->context, pass, rows);
}

vw_status vw_draft_merge(vw_draft *draft)
{
    const candidates *proposed = &draft->proposed;
    keep_pass pass = {
        .proposed = *proposed,
        .table = coord_table_over(proposed->coordinates, proposed->count, proposed->width),
    };
    VW_TRY(VW_TAKE(draft->scratch, proposed->count, &pass.firsts));
    VW_TRY(fill_table(draft->scratch, &pass, proposed->count));
    VW_TRY(vw_each_mark_first(draft->manager->context, &pass, proposed->count));
    VW_TRY(count_marked(draft));
    draft->inverse = draft->wants_inverse ? pass.firsts : NULL;
    if (draft->rows == proposed->count) { /* each is its own first, and the table is right */
        draft->table = pass.table;
        return VW_OK;
    }
    VW_TRY(make_room_for_kept(draft));
    return pack(draft, pass.firsts);
}

vw_status vw_draft_file(vw_draft *draft, const vw_key *key, vw_coords **coords)
{
    return vw_coords_file(draft->manager, key, &draft->table, draft->rows, draft->scratch, coords);
}

vw_status vw_coords_hash(vw_coords *coords)
{
    if (coords->table.slots)
        return VW_OK;
    VW_SCRATCH(scratch, vw_coords_context(coords));
    keep_pass pass = {.table = coords->table};
    VW_TRY(fill_table(&scratch, &pass, (int)coords->info.rows));
    vw_buffers_move(&scratch, pass.table.slots, &coords->buffers);
    coords->table = pass.table;
    return VW_OK;
}
