/* Adding to a viewer's scene. What fails to be added leaves it as it was. */
#include "core/mesh.h"
#include "core/options.h"
#include "core/tensor.h"
#include "view/player.h"
#include "view/sharing.h"
#include "view/viewer.h"

#include <stdlib.h>

VW_OPTIONS_END_WITH(vw_animation, time);

void vw_animation_init(vw_animation *animation, size_t size)
{
    const vw_animation defaults = {.time = 1};
    vw_options_init(animation, size, &defaults, sizeof defaults);
}

typedef struct addition {
    vw_viewer *viewer;
    layer *layers;      /* the new ones, in order */
    vw_outline earlier; /* but for its points, which are only appended to */
} addition;

static void destroy_layers(layer **first)
{
    while (*first) {
        layer *old = *first;
        *first = old->next;
        vw_layer_destroy(&old);
    }
}

static vw_status begin(vw_viewer *viewer, int count, addition *adding)
{
    VW_REQUIRE(viewer);
    VW_TRY(vw_sharing_enter(viewer->sharing));
    *adding = (addition){viewer, NULL, viewer->outline};
    for (int i = 0; i < count; i++) {
        layer *made = calloc(1, sizeof *made);
        if (!made) {
            destroy_layers(&adding->layers);
            return VW_OUT_OF_MEMORY();
        }
        made->next = adding->layers;
        adding->layers = made;
    }
    return VW_OK;
}

static vw_status end(addition *adding, vw_status status)
{
    vw_viewer *viewer = adding->viewer;
    if (status != VW_OK) {
        destroy_layers(&adding->layers);
        adding->earlier.points = viewer->outline.points;
        viewer->outline = adding->earlier;
        return status;
    }
    layer **last = &viewer->layers;
    while (*last)
        last = &(*last)->next;
    *last = adding->layers;
    viewer->is_stale = viewer->needs_aim = true;
    viewer->fit_aspect = 0;
    return VW_OK;
}

vw_status vw_viewer_add(vw_viewer *viewer, const vw_drawing *drawing, const vw_layer **added)
{
    if (added)
        *added = NULL;
    VW_REQUIRE(drawing);
    addition adding;
    VW_TRY(begin(viewer, 1, &adding));
    VW_TRY(end(&adding,
               vw_layer_from_drawing(viewer->sharing, drawing, &viewer->outline, adding.layers)));
    if (added)
        *added = &adding.layers->buffers;
    return VW_OK;
}

static vw_tensor triples(void *data, vw_dtype dtype, size_t count)
{
    return vw_tensor_packed(VW_HOST, data, dtype, 2, (int64_t[]){(int64_t)count, 3});
}

vw_status vw_viewer_add_mesh(vw_viewer *viewer, const vw_mesh *mesh)
{
    VW_REQUIRE(mesh);
    const vw_tensor positions = triples(mesh->positions, VW_FLOAT32, mesh->vertex_count);
    const vw_tensor normals = triples(mesh->normals, VW_FLOAT32, mesh->vertex_count);
    const vw_tensor colors = triples(mesh->colors, VW_UINT8, mesh->vertex_count);
    const vw_tensor triangles = triples(mesh->triangles, VW_UINT32, mesh->triangle_count);
    vw_drawing drawing = vw_drawing_of(&positions);
    drawing.normals = mesh->normals ? &normals : NULL;
    drawing.colors = mesh->colors ? &colors : NULL;
    drawing.triangles = &triangles;
    return vw_viewer_add(viewer, &drawing, NULL);
}

vw_status vw_viewer_add_trajectory(vw_viewer *viewer, const vw_trajectory *trajectory)
{
    VW_REQUIRE(trajectory);
    addition adding;
    VW_TRY(begin(viewer, 1, &adding));
    return end(&adding, vw_layer_from_trajectory(trajectory, &viewer->outline, adding.layers));
}

vw_status vw_viewer_add_image(vw_viewer *viewer, vw_shared *image)
{
    VW_REQUIRE(viewer);
    VW_REQUIRE(image);
    if (image->sharing != viewer->sharing)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the image is not of vw_viewer_sharing()");
    addition adding;
    VW_TRY(begin(viewer, 1, &adding));
    return end(&adding, vw_layer_from_image(image, &viewer->outline, adding.layers));
}

vw_status vw_viewer_add_warp(vw_viewer *viewer, const vw_deformation *deformation,
                             const vw_animation *animation)
{
    VW_REQUIRE(deformation);
    vw_animation full = vw_animation_defaults();
    VW_TRY(vw_options_read(&full, sizeof full, animation, "vw_animation_defaults"));
    if (!isfinite(full.time))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the time is not finite");
    addition adding;
    VW_TRY(begin(viewer, full.image ? 2 : 1, &adding));
    vw_status status =
        vw_layer_from_grid(viewer->sharing, deformation, &full, &viewer->outline, adding.layers);
    if (status == VW_OK && full.image)
        status = vw_layer_from_sheet(viewer->sharing, deformation, &full, adding.layers->next);
    VW_TRY(end(&adding, status));
    viewer->clock.time = full.time;
    viewer->clock.phase = acos(1 - 2 * clamp(full.time, 0, 1));
    viewer->clock.is_playing = true;
    return VW_OK;
}

void vw_viewer_clear(vw_viewer *viewer)
{
    if (!viewer)
        return;
    destroy_layers(&viewer->layers);
    vw_outline_release(&viewer->outline);
    viewer->is_placed = viewer->rig.distance > 0;
    viewer->is_stale = true;
}
