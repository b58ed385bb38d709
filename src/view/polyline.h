/* Lines that are made on the host: paths, cameras and text. */
#ifndef VW_VIEW_POLYLINE_H
#define VW_VIEW_POLYLINE_H

#include "core/vector.h"

/* Each point is joined to the next, and one of NaN lifts the pen. Starts as all zeros. */
typedef struct vw_polyline {
    float (*points)[3]; /* from `origin` */
    size_t count;
    vw_vector origin;   /* the first point */
    bool is_incomplete; /* memory ran out */
} vw_polyline;

#define VW_POLYLINE(name) __attribute__((cleanup(vw_polyline_release))) vw_polyline name = {0}

void vw_polyline_release(vw_polyline *line);

void vw_polyline_add(vw_polyline *line, vw_vector point);

void vw_polyline_lift(vw_polyline *line);

/* A pyramid from the camera to its image at `depth`, with a roof over the image's top. */
void vw_polyline_frustum(vw_polyline *line, const vw_camera *camera, const vw_pose *pose,
                         double depth);

/* As vw_font_trace(), at z = 0. */
void vw_polyline_text(vw_polyline *line, float x, float y, float size, const char *text);

#endif
