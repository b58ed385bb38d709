/* What the ways of inserting share. */
#ifndef VW_SPARSE_POINTS_H
#define VW_SPARSE_POINTS_H

#include "sparse/draft.h"

/* Checks the options, and lays them over the defaults. */
vw_status vw_insert_options_read(const vw_coord_manager *manager, const vw_insert_options *given,
                                 vw_insert_options *options);

/* Files a draft as the options say, and as a set that may have new batch indices. */
vw_status vw_draft_insert(vw_draft *draft, const vw_insert_options *options, vw_coords **coords);

#endif
