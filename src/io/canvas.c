#include "io/canvas.h"

#include "core/portable.h"
#include "core/status.h"

#include <stdlib.h>

enum {
    SAMPLES = 2 /* across a pixel, and down it */
};

typedef struct sample {
    float nearness; /* zero on the background */
    uint8_t color[3];
} sample;

struct vw_canvas {
    int columns, rows; /* of samples */
    sample samples[];
};

/* The samples from `first` up to `end`, along one axis. */
typedef struct span {
    int first, end;
} span;

static float centre_of(int index)
{
    return ((float)index + 0.5f) / SAMPLES;
}

/* Clamps before it converts, since a far point's coordinate may not fit an int. */
static span span_between(float low, float high, int count)
{
    return (span){(int)fminf(fmaxf(ceilf(low * SAMPLES - 0.5f), 0), (float)count),
                  (int)fminf(fmaxf(floorf(high * SAMPLES + 0.5f), 0), (float)count)};
}

static uint8_t to_byte(float value)
{
    return value >= 255 ? 255 : value > 0 ? (uint8_t)lrintf(value) : 0;
}

vw_status vw_canvas_create(int width, int height, const float top[3], const float bottom[3],
                           vw_canvas **canvas)
{
    const int columns = SAMPLES * width;
    const int rows = SAMPLES * height;
    vw_canvas *made = *canvas = malloc(sizeof *made + (size_t)columns * rows * sizeof(sample));
    if (!made)
        return VW_OUT_OF_MEMORY();
    made->columns = columns;
    made->rows = rows;
    for (int row = 0; row < rows; row++) {
        sample background = {0};
        for (int i = 0; i < 3; i++)
            background.color[i] = to_byte(top[i] + (bottom[i] - top[i]) * (float)row / (float)rows);
        for (int column = 0; column < columns; column++)
            made->samples[row * columns + column] = background;
    }
    return VW_OK;
}

void vw_canvas_destroy(vw_canvas **canvas)
{
    free(*canvas);
    *canvas = NULL;
}

void vw_canvas_pixel(vw_canvas *canvas, int x, int y, const float color[3])
{
    sample *corner = &canvas->samples[SAMPLES * (y * canvas->columns + x)];
    for (int at = 0; at < SAMPLES * SAMPLES; at++)
        for (int i = 0; i < 3; i++)
            corner[at / SAMPLES * canvas->columns + at % SAMPLES].color[i] = to_byte(color[i]);
}

/* Twice the area of a, b and (x, y), positive if they appear counter-clockwise. In double precision
 * the products are exact, so two triangles leave no gap along the edge that they share. */
static double area_with(const vw_canvas_point *a, const vw_canvas_point *b, float x, float y)
{
    return (double)(b->x - x) * (a->y - y) - (double)(a->x - x) * (b->y - y);
}

void vw_canvas_triangle(vw_canvas *canvas, const vw_canvas_point *a, const vw_canvas_point *b,
                        const vw_canvas_point *c)
{
    const double area = area_with(a, b, c->x, c->y);
    if (!(area > 0 && a->nearness > 0 && b->nearness > 0 && c->nearness > 0))
        return;
    const span across = span_between(fminf(a->x, fminf(b->x, c->x)), fmaxf(a->x, fmaxf(b->x, c->x)),
                                     canvas->columns);
    const span down =
        span_between(fminf(a->y, fminf(b->y, c->y)), fmaxf(a->y, fmaxf(b->y, c->y)), canvas->rows);
    for (int row = down.first; row < down.end; row++) {
        for (int column = across.first; column < across.end; column++) {
            const float x = centre_of(column);
            const float y = centre_of(row);
            const float of_a = (float)(area_with(b, c, x, y) / area);
            const float of_b = (float)(area_with(c, a, x, y) / area);
            const float of_c = (float)(area_with(a, b, x, y) / area);
            const float nearness = of_a * a->nearness + of_b * b->nearness + of_c * c->nearness;
            sample *target = &canvas->samples[row * canvas->columns + column];
            if (of_a < 0 || of_b < 0 || of_c < 0 || nearness <= target->nearness)
                continue;
            target->nearness = nearness;
            for (int i = 0; i < 3; i++)
                target->color[i] =
                    to_byte(of_a * a->color[i] + of_b * b->color[i] + of_c * c->color[i]);
        }
    }
}

/* How far a sample is sunk behind the two at `offset` either side of it, from 0 to 1. Nearness is
 * linear across a plane, so a plane gives zero at any slope. */
static float sunkenness(const sample *middle, int offset)
{
    const float full_at = 0.01f; /* of the depth */
    const float before = middle[-offset].nearness;
    const float after = middle[offset].nearness;
    if (before == 0 || after == 0)
        return 0;
    const float sunk = ((before + after) / (2 * middle->nearness) - 1) / full_at;
    return sunk < 0 ? 0 : sunk > 1 ? 1 : sunk;
}

void vw_canvas_shade_gaps(vw_canvas *canvas)
{
    const float darkest = 0.55f;
    const int reach = max_int(1, canvas->columns / 640);
    const int line = canvas->columns;
    const int offsets[] = {reach, reach * line, 2 * reach * (line + 1), 2 * reach * (line - 1)};
    for (int row = 2 * reach; row < canvas->rows - 2 * reach; row++) {
        for (int column = 2 * reach; column < canvas->columns - 2 * reach; column++) {
            sample *middle = &canvas->samples[row * line + column];
            if (middle->nearness == 0)
                continue;
            float sunk = 0;
            for (int i = 0; i < 4; i++)
                sunk += sunkenness(middle, offsets[i]) / 4;
            for (int i = 0; i < 3; i++)
                middle->color[i] = to_byte((float)middle->color[i] * (1 - darkest * sunk));
        }
    }
}

void vw_canvas_line(vw_canvas *canvas, const vw_canvas_point *a, const vw_canvas_point *b,
                    float thickness, const float color[3])
{
    if (!(a->nearness > 0 && b->nearness > 0))
        return;
    const float radius = thickness / 2;
    const span across =
        span_between(fminf(a->x, b->x) - radius, fmaxf(a->x, b->x) + radius, canvas->columns);
    const span down =
        span_between(fminf(a->y, b->y) - radius, fmaxf(a->y, b->y) + radius, canvas->rows);
    const float dx = b->x - a->x;
    const float dy = b->y - a->y;
    const float length_squared = fmaxf(dx * dx + dy * dy, 1e-12f);
    for (int row = down.first; row < down.end; row++) {
        for (int column = across.first; column < across.end; column++) {
            const float x = centre_of(column) - a->x;
            const float y = centre_of(row) - a->y;
            const float along = fminf(fmaxf((x * dx + y * dy) / length_squared, 0), 1);
            if (hypotf(x - along * dx, y - along * dy) <= radius)
                for (int i = 0; i < 3; i++)
                    canvas->samples[row * canvas->columns + column].color[i] = to_byte(color[i]);
        }
    }
}

vw_status vw_canvas_finish(const vw_canvas *canvas, vw_image *image)
{
    VW_TRY(
        vw_image_reserve(image, VW_IMAGE_COLOR, canvas->columns / SAMPLES, canvas->rows / SAMPLES));
    uint8_t *byte = image->pixels.data;
    for (int row = 0; row < canvas->rows; row += SAMPLES) {
        for (int column = 0; column < canvas->columns; column += SAMPLES) {
            const sample *corner = &canvas->samples[row * canvas->columns + column];
            for (int channel = 0; channel < 3; channel++) {
                int sum = SAMPLES * SAMPLES / 2;
                for (int i = 0; i < SAMPLES * SAMPLES; i++)
                    sum += corner[i / SAMPLES * canvas->columns + i % SAMPLES].color[channel];
                *byte++ = (uint8_t)(sum / (SAMPLES * SAMPLES));
            }
        }
    }
    return VW_OK;
}

vw_status vw_canvas_write(const vw_canvas *canvas, const char *path)
{
    vw_image image = {0};
    vw_status status = vw_canvas_finish(canvas, &image);
    if (status == VW_OK)
        status = vw_image_write(path, &image.pixels);
    vw_image_release(&image);
    return status;
}

typedef struct pen {
    vw_canvas *canvas;
    const float *color;
} pen;

static void draw_stroke(void *user, const vw_stroke *stroke)
{
    const pen *held = user;
    const vw_canvas_point from = {.x = stroke->from[0], .y = stroke->from[1], .nearness = 1};
    const vw_canvas_point to = {.x = stroke->to[0], .y = stroke->to[1], .nearness = 1};
    vw_canvas_line(held->canvas, &from, &to, stroke->thickness, held->color);
}

void vw_canvas_text(vw_canvas *canvas, float x, float y, float size, const float color[3],
                    const char *text)
{
    vw_font_trace(x, y, size, text, draw_stroke, &(pen){canvas, color});
}
