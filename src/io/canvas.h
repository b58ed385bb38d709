/* A picture with a depth buffer, drawn on the CPU. It is kept at twice the size and averaged down,
 * which smooths its edges. Coordinates are pixels of the finished picture, from its top left
 * corner, and colours run from 0 to 255. */
#ifndef VW_IO_CANVAS_H
#define VW_IO_CANVAS_H

#include "io/font.h"
#include "io/image.h"

typedef struct vw_canvas vw_canvas;

typedef struct vw_canvas_point {
    float x, y;
    float nearness; /* one over the depth; zero hides whatever uses the point */
    float color[3];
} vw_canvas_point;

/* The background fades from `top` to `bottom`. */
vw_status vw_canvas_create(int width, int height, const float top[3], const float bottom[3],
                           vw_canvas **canvas);

void vw_canvas_destroy(vw_canvas **canvas);

/* Fills one pixel, over everything else. */
void vw_canvas_pixel(vw_canvas *canvas, int x, int y, const float color[3]);

/* Draws the triangle if it appears counter-clockwise. */
void vw_canvas_triangle(vw_canvas *canvas, const vw_canvas_point *a, const vw_canvas_point *b,
                        const vw_canvas_point *c);

/* Darkens the triangles that lie just behind others, so that shapes of one colour stand apart. */
void vw_canvas_shade_gaps(vw_canvas *canvas);

/* Draws a line with round ends, in one colour, over everything else. */
void vw_canvas_line(vw_canvas *canvas, const vw_canvas_point *a, const vw_canvas_point *b,
                    float thickness, const float color[3]);

/* Draws over everything else what vw_font_trace() gives. */
void vw_canvas_text(vw_canvas *canvas, float x, float y, float size, const float color[3],
                    const char *text);

vw_status vw_canvas_finish(const vw_canvas *canvas, vw_image *image);

/* Finishes it into a file, as vw_image_write() does. */
vw_status vw_canvas_write(const vw_canvas *canvas, const char *path);

#endif
