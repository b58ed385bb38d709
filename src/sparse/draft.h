/* A coordinate set in the making. Start a draft, let a step propose its candidates, merge or select
 * them, and file it. */
#ifndef VW_SPARSE_DRAFT_H
#define VW_SPARSE_DRAFT_H

#include "sparse/draft_steps.h"
#include "sparse/manager.h"

typedef struct vw_draft {
    vw_coord_manager *manager;
    vw_buffers *scratch; /* where all its memory comes from */
    const char *origin;  /* of the candidates, for messages: "points" */
    bool wants_inverse;

    candidates proposed;
    int rows;          /* that are kept */
    coord_table table; /* over those, perhaps with no slots */
    int32_t *inverse;  /* [candidates]: the row of each, or -1 */
} vw_draft;

/* Makes room for the marks and the verdict, and the second for the coordinates too. */
vw_status vw_draft_start_marks(vw_draft *draft, int64_t count);
vw_status vw_draft_start(vw_draft *draft, int64_t count);

/* Reads the verdict back, and fails if it has a fault. */
vw_status vw_draft_judge(vw_draft *draft);

/* Scans the marks, judges, and makes room for the rows that are kept. */
vw_status vw_draft_count(vw_draft *draft);

/* Keeps the candidates that are marked. */
vw_status vw_draft_select(vw_draft *draft);

/* Keeps the first candidate with each coordinate. */
vw_status vw_draft_merge(vw_draft *draft);

vw_status vw_draft_file(vw_draft *draft, const vw_key *key, vw_coords **coords);

/* Makes sure that a set's table has its slots. */
vw_status vw_coords_hash(vw_coords *coords);

#endif
