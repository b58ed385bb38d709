/* The things in a scene. */
#ifndef VW_VIEW_LAYER_H
#define VW_VIEW_LAYER_H

#include "view/outline.h"
#include "view/renderer.h"

typedef enum vw_layer_kind {
    VW_LAYER_POINTS,
    VW_LAYER_TRIANGLES,
    VW_LAYER_VOXELS,
    VW_LAYER_IMAGE, /* flat, a unit to a pixel */
    VW_LAYER_SHEET, /* an image on triangles */
    VW_LAYER_LINES, /* its positions, as a vw_polyline has them */
    VW_LAYER_PATH,
} vw_layer_kind;

/* Starts as all zeros but for its kind, and owns all that it points to. */
typedef struct layer {
    vw_layer buffers;
    vw_layer_kind kind;
    double spacing;   /* between points, or a voxel's side */
    bool hides_backs; /* as for a room, which could not be seen into otherwise */
    bool has_holes;   /* points whose normals are zero */

    vw_shared *image;    /* a sheet's own; an image layer borrows it */
    vw_sharing *sharing; /* in whose context the next is */
    unsigned texture;    /* for an image that is a buffer */
    vw_shared *places;   /* float32 [N, 2]: where a sheet's vertices are in its image */

    vw_ink ink;
    vw_polyline path, cameras;
    struct vw_player *player; /* which moves its positions */
    struct layer *next;
} layer;

/* Frees it, but not the next. */
void vw_layer_destroy(layer **old);

/* Each fills a new layer, and adds to the outline. */
vw_status vw_layer_from_drawing(vw_sharing *sharing, const vw_drawing *drawing, vw_outline *outline,
                                layer *made);
vw_status vw_layer_from_trajectory(const vw_trajectory *trajectory, vw_outline *outline,
                                   layer *made);

/* Borrows the image. */
vw_status vw_layer_from_image(vw_shared *image, vw_outline *outline, layer *made);

/* A new buffer of [rows, columns], with a copy of `host`. */
vw_status vw_layer_upload(vw_sharing *sharing, vw_dtype dtype, int64_t rows, int64_t columns,
                          const void *host, vw_shared **shared);

static inline bool vw_layer_is_solid(const layer *drawn)
{
    return drawn->kind != VW_LAYER_LINES && drawn->kind != VW_LAYER_PATH;
}

/* A solid one before the picture is flattened, and the others after. */
vw_status vw_layer_draw(vw_renderer *renderer, const vw_sight *sight, const vw_style *style,
                        const layer *drawn);

/* Once it is flat: shades the points that have no normals. `drawn` is one such layer. */
vw_status vw_layer_draw_relief(vw_renderer *renderer, const vw_sight *sight, const vw_style *style,
                               const layer *drawn);

extern const vw_ink VW_PATH_INK, VW_CAMERA_INK;

#endif
