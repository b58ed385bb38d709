/* A font of pen strokes, for printable ASCII. Any other byte shows as '?'. */
#ifndef VW_IO_FONT_H
#define VW_IO_FONT_H

/* A line with round ends, in pixels, with y down. */
typedef struct vw_stroke {
    float from[2], to[2];
    float thickness;
} vw_stroke;

typedef void vw_stroke_fn(void *user, const vw_stroke *stroke);

/* One line of text, from `x` along the baseline `y`. `size` is the height of a capital. */
void vw_font_trace(float x, float y, float size, const char *text, vw_stroke_fn *draw, void *user);

float vw_font_width(float size, const char *text);

#endif
