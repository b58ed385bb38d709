/* Colours for a table's rows. */
#ifndef VW_VIEW_PALETTE_H
#define VW_VIEW_PALETTE_H

#include "view/table.h"

typedef enum vw_meaning {
    VW_MEANS_COLORS,
    VW_MEANS_FEATURES,
    VW_MEANS_LABELS,
} vw_meaning;

/* Chooses the scale from a sample, and queues the painting of `colors`, [rows][4] on the device. */
vw_status vw_paint(vw_context *context, const number_table *table, vw_meaning meaning,
                   uint8_t *colors);

#endif
