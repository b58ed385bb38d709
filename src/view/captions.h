/* Text over a flattened picture. `scale` multiplies its usual size. */
#ifndef VW_VIEW_CAPTIONS_H
#define VW_VIEW_CAPTIONS_H

#include "view/renderer.h"

typedef enum vw_corner {
    VW_TOP_LEFT,
    VW_TOP_RIGHT,
    VW_BOTTOM_LEFT,
} vw_corner;

/* On a backdrop, in a corner of `area`. A newline starts a row, and a tab its second column. */
vw_status vw_draw_caption(vw_renderer *renderer, vw_area area, vw_corner corner, float scale,
                          const char *text, bool is_alarm);

#endif
