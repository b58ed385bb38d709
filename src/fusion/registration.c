#include "fusion/registration.h"

enum {
    MAX_SHADOW = 4, /* pixels without depth between an edge and what lies behind it */
    MARGIN = EDGE_REACH + 1,
    MIN_EDGES = 200,
};

/* Whether the next depth in the direction of `step` lies well behind this pixel's. */
static bool ends_here(const float *depth, ptrdiff_t step)
{
    const float jump = 1.15f;
    for (int i = 1; i <= MAX_SHADOW + 1 && *depth > 0; i++)
        if (depth[i * step] > 0)
            return depth[i * step] > jump * *depth;
    return false;
}

/* Across a pixel. The root keeps a few strong edges from deciding. */
static double contrast(const float *brightness, ptrdiff_t step)
{
    const float before = brightness[-step];
    const float after = brightness[step];
    return before > 0 && after > 0 ? sqrtf(fabsf(after - before) / (after + before)) : 0;
}

void vw_registration_add(vw_registration *evidence, const vw_planes *frame)
{
    const ptrdiff_t steps[] = {1, -1, frame->stride, -frame->stride};
    for (int y = MARGIN; y < frame->camera.height - MARGIN; y++) {
        for (int x = MARGIN; x < frame->camera.width - MARGIN; x++) {
            const float *brightness = frame->brightness + y * frame->stride + x;
            for (const ptrdiff_t *step = steps; step < steps + 4; step++) {
                if (!ends_here(frame->depth + y * frame->stride + x, *step))
                    continue;
                evidence->edges++;
                for (int i = -EDGE_REACH; i <= EDGE_REACH; i++)
                    evidence->contrast[EDGE_REACH + i] += contrast(brightness + i * *step, *step);
            }
        }
    }
}

/* Registered recordings give a ratio of 1.4 to 2.5, and others about 1.1. */
bool vw_is_registered(const vw_registration *evidence)
{
    const double least_ratio = 1.25;
    const int outermost = 3; /* pixels on each side that count as beside the edge */
    const double *edge = evidence->contrast + EDGE_REACH;
    const double on =
        fmax(edge[0], fmax(edge[-1], edge[1])); /* a sensor's edges are a little off */
    double beside = 0;
    for (int i = 0; i < outermost; i++)
        beside += (edge[EDGE_REACH - i] + edge[i - EDGE_REACH]) / (2 * outermost);
    return evidence->edges < MIN_EDGES || on >= least_ratio * beside;
}
