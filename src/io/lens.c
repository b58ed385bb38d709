#include "io/lens.h"

#include "core/status.h"

#include <math.h>
#include <stdlib.h>

bool vw_distorts(const double distortion[VW_DISTORTION_TERMS])
{
    bool any = false;
    for (int i = 0; i < VW_DISTORTION_TERMS; i++)
        any = any || distortion[i] != 0;
    return any;
}

/* Brown and Conrady's model, with OpenCV's rational radial term. */
static vw_lens_point distort(const vw_lens *lens, int column, int row)
{
    enum {
        K1,
        K2,
        P1,
        P2,
        K3,
        K4,
        K5,
        K6
    };
    const vw_camera *camera = &lens->camera;
    const double *d = lens->distortion;
    const double x = (column - camera->cx) / camera->fx;
    const double y = (row - camera->cy) / camera->fy;
    const double r2 = x * x + y * y;
    const double radial = (1 + r2 * (d[K1] + r2 * (d[K2] + r2 * d[K3]))) /
                          (1 + r2 * (d[K4] + r2 * (d[K5] + r2 * d[K6])));
    const double bent_x = x * radial + 2 * d[P1] * x * y + d[P2] * (r2 + 2 * x * x);
    const double bent_y = y * radial + 2 * d[P2] * x * y + d[P1] * (r2 + 2 * y * y);
    /* Whatever is outside, or not a number, lands one pixel beyond the edge. */
    return (vw_lens_point){(float)fmin(fmax(bent_x * camera->fx + camera->cx, -1), camera->width),
                           (float)fmin(fmax(bent_y * camera->fy + camera->cy, -1), camera->height)};
}

vw_status vw_lens_map(const vw_lens *lens, vw_lens_point **map)
{
    const vw_camera *camera = &lens->camera;
    *map = NULL;
    if (!vw_distorts(lens->distortion) || camera->fx == 0)
        return VW_OK;
    vw_lens_point *point = *map = calloc((size_t)camera->width * camera->height, sizeof **map);
    if (!point)
        return VW_OUT_OF_MEMORY();
    for (int row = 0; row < camera->height; row++)
        for (int column = 0; column < camera->width; column++)
            *point++ = distort(lens, column, row);
    return VW_OK;
}

void vw_undistort_depth(const vw_lens_point *map, const vw_tensor *from, const vw_tensor *to)
{
    const int64_t height = from->shape[0];
    const int64_t width = from->shape[1];
    for (int64_t pixel = 0; pixel < width * height; pixel++) {
        const int64_t x = lrintf(map[pixel].x);
        const int64_t y = lrintf(map[pixel].y);
        const bool is_seen = x >= 0 && x < width && y >= 0 && y < height;
        if (from->dtype == VW_UINT16)
            ((uint16_t *)to->data)[pixel] = is_seen ? ((uint16_t *)from->data)[y * width + x] : 0;
        else
            ((float *)to->data)[pixel] = is_seen ? ((float *)from->data)[y * width + x] : 0;
    }
}

/* The two pixels either side of a position along one axis, and the share of the second. */
typedef struct span {
    int64_t first, second;
    float share;
} span;

static span span_at(float position, int64_t pixels)
{
    const float last = (float)(pixels - 1);
    const float inside = position < 0 ? 0 : position > last ? last : position;
    const int64_t first = (int64_t)inside;
    return (span){first, first + (inside < last), inside - (float)first};
}

static float blend(float first, float second, float share)
{
    return first + share * (second - first);
}

void vw_undistort_color(const vw_lens_point *map, const vw_tensor *from, const vw_tensor *to)
{
    const int64_t height = from->shape[0];
    const int64_t width = from->shape[1];
    uint8_t *color = to->data;
    for (int64_t pixel = 0; pixel < width * height; pixel++) {
        const span x = span_at(map[pixel].x, width);
        const span y = span_at(map[pixel].y, height);
        const uint8_t *upper = (const uint8_t *)from->data + 3 * width * y.first;
        const uint8_t *lower = (const uint8_t *)from->data + 3 * width * y.second;
        for (int channel = 0; channel < 3; channel++, upper++, lower++) {
            const float above = blend(upper[3 * x.first], upper[3 * x.second], x.share);
            const float below = blend(lower[3 * x.first], lower[3 * x.second], x.share);
            *color++ = (uint8_t)lrintf(blend(above, below, y.share));
        }
    }
}
