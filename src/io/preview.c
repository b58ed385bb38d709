/* A picture of a result: the lit mesh, and the camera path over it. */
#include "core/mesh.h"
#include "core/status.h"
#include "io/canvas.h"
#include "io/trajectory.h"
#include "io/viewpoint.h"

#include <voxweld/io.h>

#include <stdlib.h>

enum {
    MAX_SIDE = 4096,
    MAX_MARKERS = 12,
};

static const float SKY[3] = {46, 50, 60};
static const float GROUND[3] = {22, 24, 29};
/* Colours are squeezed between these, so that black and white surfaces still show their shape. */
static const float BLACK = 28, WHITE = 222;
static const uint8_t CLAY[3] = {244, 237, 224}; /* for a mesh without colours */
static const float OUTLINE[3] = {16, 16, 20};
static const float PATH_START[3] = {255, 214, 64};
static const float PATH_END[3] = {255, 64, 96};
static const float MARKER[3] = {96, 220, 255};

static vw_canvas_point project(const vw_viewpoint *view, const double world[3])
{
    double p[3];
    vw_pose_apply(&view->world_to_eye, world, p);
    if (!(p[2] > 0.5 * view->scene_radius)) /* an outlier at the eye would hide the rest */
        return (vw_canvas_point){0};
    return (vw_canvas_point){
        .x = (float)(view->camera.fx * p[0] / p[2] + view->camera.cx + 0.5),
        .y = (float)(view->camera.fy * p[1] / p[2] + view->camera.cy + 0.5),
        .nearness = (float)(1 / p[2]),
    };
}

/* A light over the eye's left shoulder, and a weaker one at the eye. Photographed colours are lit
 * already, so they take less shading than clay does. */
static float brightness(const vw_viewpoint *view, const float normal[3], bool colored)
{
    double n[3];
    for (int row = 0; row < 3; row++) {
        const double *r = view->world_to_eye.rotation[row];
        n[row] = r[0] * normal[0] + r[1] * normal[1] + r[2] * normal[2];
    }
    const double key = fmax(0, -0.48 * n[0] - 0.64 * n[1] - 0.6 * n[2]);
    const double light = 0.7 * key + 0.3 * fmax(0, -n[2]);
    return (float)(colored ? 0.5 + 0.7 * light : 0.24 + 0.88 * light);
}

static vw_status draw_mesh(vw_canvas *canvas, const vw_viewpoint *view, const vw_mesh *mesh)
{
    vw_canvas_point *points = calloc(mesh->vertex_count + 1, sizeof *points);
    if (!points)
        return VW_OUT_OF_MEMORY();
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *position = &mesh->positions[3 * i];
        points[i] = project(view, (const double[3]){position[0], position[1], position[2]});
        const uint8_t *color = mesh->colors ? &mesh->colors[3 * i] : CLAY;
        const float light = brightness(view, &mesh->normals[3 * i], mesh->colors != NULL);
        for (int channel = 0; channel < 3; channel++)
            points[i].color[channel] =
                light * (BLACK + (WHITE - BLACK) * (float)color[channel] / 255);
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corner = &mesh->triangles[3 * i];
        vw_canvas_triangle(canvas, &points[corner[0]], &points[corner[1]], &points[corner[2]]);
    }
    free(points);
    vw_canvas_shade_gaps(canvas);
    return VW_OK;
}

/* Lines are drawn twice, first wider and dark, so that they show on any surface. */
typedef struct pen {
    vw_canvas *canvas;
    float unit; /* pixels across a thin line */
    bool outlining;
} pen;

static void stroke(const pen *with, const vw_canvas_point *a, const vw_canvas_point *b, float units,
                   const float color[3])
{
    vw_canvas_line(with->canvas, a, b, with->unit * (with->outlining ? units + 1.2f : units),
                   with->outlining ? OUTLINE : color);
}

/* A small pyramid that opens the way the camera looks. */
static void draw_marker(const pen *with, const vw_viewpoint *view, const vw_pose *pose)
{
    static const double CORNERS[4][2] = {{-0.6, -0.45}, {0.6, -0.45}, {0.6, 0.45}, {-0.6, 0.45}};
    const double size = 0.05 * view->scene_radius;
    const vw_canvas_point apex = project(view, pose->translation);
    vw_canvas_point base[4];
    for (int i = 0; i < 4; i++) {
        double corner[3] = {size * CORNERS[i][0], size * CORNERS[i][1], size};
        vw_pose_apply(pose, corner, corner);
        base[i] = project(view, corner);
    }
    for (int i = 0; i < 4; i++) {
        stroke(with, &apex, &base[i], 1, MARKER);
        stroke(with, &base[i], &base[(i + 1) % 4], 1, MARKER);
    }
}

/* Marks the first camera, and each later one that is well clear of those marked. */
static void draw_markers(const pen *with, const vw_viewpoint *view, const vw_trajectory *cameras)
{
    const double spacing = 0.3 * view->scene_radius;
    const double *marked[MAX_MARKERS];
    int count = 0;
    for (size_t i = 0; i < cameras->count && count < MAX_MARKERS; i++) {
        const double *p = cameras->poses[i].pose.translation;
        bool clear = true;
        for (int k = 0; k < count; k++) {
            const double *q = marked[k];
            clear = clear && hypot(hypot(p[0] - q[0], p[1] - q[1]), p[2] - q[2]) > spacing;
        }
        if (clear) {
            draw_marker(with, view, &cameras->poses[i].pose);
            marked[count++] = p;
        }
    }
}

static void draw_path(const pen *with, const vw_viewpoint *view, const vw_trajectory *cameras)
{
    for (size_t i = 1; i < cameras->count; i++) {
        const vw_canvas_point from = project(view, cameras->poses[i - 1].pose.translation);
        const vw_canvas_point to = project(view, cameras->poses[i].pose.translation);
        const float elapsed = (float)i / (float)cameras->count;
        float color[3];
        for (int channel = 0; channel < 3; channel++)
            color[channel] = (1 - elapsed) * PATH_START[channel] + elapsed * PATH_END[channel];
        stroke(with, &from, &to, 2.2f, color);
    }
}

static vw_status draw(vw_canvas *canvas, const vw_mesh *mesh, const vw_trajectory *cameras,
                      int width, int height)
{
    vw_viewpoint view;
    VW_TRY(vw_viewpoint_choose(mesh, cameras, width, height, &view));
    VW_TRY(draw_mesh(canvas, &view, mesh));
    for (int pass = 0; pass < 2; pass++) {
        const pen with = {canvas, fmaxf(1, (float)width / 900), .outlining = pass == 0};
        draw_markers(&with, &view, cameras);
        draw_path(&with, &view, cameras);
    }
    return VW_OK;
}

static vw_status copy_without_holes(const vw_trajectory *from, vw_trajectory **to)
{
    VW_TRY(vw_trajectory_create(to));
    for (size_t i = 0; from && i < from->count; i++)
        if (!vw_is_hole(&from->poses[i].pose))
            VW_TRY(vw_trajectory_append(*to, from->poses[i].time, &from->poses[i].pose));
    return VW_OK;
}

vw_status vw_preview_write(const char *path, const vw_mesh *mesh, const vw_trajectory *cameras,
                           int width, int height)
{
    VW_REQUIRE(path);
    VW_REQUIRE(mesh);
    VW_TRY(vw_mesh_check(mesh));
    if (mesh->vertex_count > 0)
        VW_REQUIRE(mesh->normals);
    if (width < 1 || width > MAX_SIDE || height < 1 || height > MAX_SIDE)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a preview of %dx%d pixels; each side must be 1 to %d",
                       width, height, MAX_SIDE);

    vw_trajectory *known = NULL;
    vw_canvas *canvas = NULL;
    vw_status status = copy_without_holes(cameras, &known);
    if (status == VW_OK)
        status = vw_canvas_create(width, height, SKY, GROUND, &canvas);
    if (status == VW_OK)
        status = draw(canvas, mesh, known, width, height);
    if (status == VW_OK)
        status = vw_canvas_write(canvas, path);
    vw_canvas_destroy(&canvas);
    vw_trajectory_destroy(&known);
    return status;
}
