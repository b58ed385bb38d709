#include "view/polyline.h"

#include "core/array.h"
#include "io/font.h"

void vw_polyline_release(vw_polyline *line)
{
    free(line->points);
    *line = (vw_polyline){0};
}

void vw_polyline_add(vw_polyline *line, vw_vector point)
{
    if (line->count == 0 && isnan(point.x))
        return;
    float(*grown)[3] = vw_array_grow(line->points, line->count, sizeof *grown);
    if (!grown) {
        line->is_incomplete = true;
        return;
    }
    if (line->count == 0)
        line->origin = point;
    const vw_vector offset = vector_subtract(point, line->origin);
    line->points = grown;
    float *added = grown[line->count++];
    added[0] = (float)offset.x;
    added[1] = (float)offset.y;
    added[2] = (float)offset.z;
}

void vw_polyline_lift(vw_polyline *line)
{
    vw_polyline_add(line, (vw_vector){NAN, NAN, NAN});
}

void vw_polyline_frustum(vw_polyline *line, const vw_camera *camera, const vw_pose *pose,
                         double depth)
{
    /* Across the image, down it, and towards it: one stroke that covers every edge. */
    static const vw_vector STROKE[] = {
        {0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {0, 0, 0},       {1, 1, 1}, {0, 1, 1},
        {0, 0, 0}, {0, 1, 1}, {0, 0, 1}, {0.5, -0.25, 1}, {1, 0, 1}, {1, 1, 1},
    };
    vw_polyline_lift(line);
    for (size_t i = 0; i < sizeof STROKE / sizeof *STROKE; i++) {
        const vw_vector ray = {(STROKE[i].x * camera->width - camera->cx) / camera->fx,
                               (STROKE[i].y * camera->height - camera->cy) / camera->fy, 1};
        vw_polyline_add(line, pose_move(pose, vector_scale(ray, depth * STROKE[i].z)));
    }
    vw_polyline_lift(line);
}

static void add_stroke(void *line, const vw_stroke *stroke)
{
    vw_polyline_add(line, (vw_vector){stroke->from[0], stroke->from[1], 0});
    vw_polyline_add(line, (vw_vector){stroke->to[0], stroke->to[1], 0});
    vw_polyline_lift(line);
}

void vw_polyline_text(vw_polyline *line, float x, float y, float size, const char *text)
{
    vw_font_trace(x, y, size, text, add_stroke, line);
}
