/* What a sample of a drawing tells, before it is converted. */
#ifndef VW_VIEW_SURVEY_H
#define VW_VIEW_SURVEY_H

#include "view/layer.h"
#include "view/palette.h"

/* A drawing on its way to becoming a layer. */
typedef struct vw_conversion {
    vw_drawing drawing;
    vw_buffers *scratch;
    position_pass placing;
    number_table normals, paints, triangles; /* with no columns if there are none */
    vw_meaning meaning;
    layer *made;
} vw_conversion;

/* Chooses the layer's origin, its spacing, where its batches stand and whether it hides its backs,
 * and adds to the outline. */
vw_status vw_survey(vw_conversion *self, vw_outline *outline);

#endif
