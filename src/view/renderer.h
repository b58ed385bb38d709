/* The picture that a viewer draws into, and the state that all drawing shares. A picture is begun,
 * takes solid things, is flattened, and then takes lines and captions. All of its OpenGL objects go
 * with the context. */
#ifndef VW_VIEW_RENDERER_H
#define VW_VIEW_RENDERER_H

#include <voxweld/viewer.h>

#include "view/polyline.h"
#include "view/rig.h"
#include "view/shader.h"

/* Starts as all zeros. */
typedef struct vw_renderer {
    int width, height;
    unsigned colors, depths; /* textures */
    unsigned solid, flat;    /* framebuffers of both, and of the first alone */
    struct {
        unsigned framebuffer, colors, depths;
        bool has_storage, is_in_use;
    } multisampled;

    unsigned programs[VW_SHADER_COUNT]; /* zero until needed */
    unsigned program;                   /* in use */
    unsigned lines;                     /* a buffer for those from the host */
    unsigned map_textures[2];

    unsigned winners; /* the buffer of shaders/splats.glsl */
    size_t winner_bytes;
    int64_t least_splats, most_splats; /* points that it is used for */
} vw_renderer;

enum {
    VW_LARGEST_POINT = 64 /* pixels */
};

/* What the user can change. */
typedef struct vw_style {
    vw_view_mode mode;
    double point_size;  /* pixels, or zero */
    double point_scale; /* of either */
    vw_backs backs;
    bool flips_backs; /* hides back faces where they are usually shown, and the reverse */
    bool hides_lines;
} vw_style;

void vw_renderer_start(vw_renderer *renderer);

/* Clears it. With `smooth`, the edges of triangles are antialiased, and there is no relief. */
vw_status vw_renderer_begin(vw_renderer *renderer, int width, int height, bool smooth);

void vw_renderer_flatten(vw_renderer *renderer);

/* Copies it to the window. */
void vw_renderer_show(const vw_renderer *renderer);

/* `rgb` is [height][width][3]. */
vw_status vw_renderer_read(const vw_renderer *renderer, uint8_t *rgb);

/* Sets the uniforms of shaders/common.glsl's camera, for positions that are from `origin`, and
 * turns all attributes off. */
vw_status vw_renderer_use(vw_renderer *renderer, vw_shader shader, const vw_sight *sight,
                          vw_vector origin);

/* The uniforms of the program in use. */
void vw_set_int(const vw_renderer *renderer, const char *name, int value);
void vw_set_float(const vw_renderer *renderer, const char *name, double value);
void vw_set_pair(const vw_renderer *renderer, const char *name, double x, double y);

typedef struct vw_ink {
    float color[4];
    float thickness; /* pixels */
} vw_ink;

/* `count` points of a buffer, as a vw_polyline has them. */
vw_status vw_draw_lines(vw_renderer *renderer, const vw_sight *sight, unsigned buffer,
                        int64_t count, vw_vector origin, const vw_ink *ink);

vw_status vw_draw_polyline(vw_renderer *renderer, const vw_sight *sight, const vw_polyline *line,
                           const vw_ink *ink);

/* Fills it with the colour that is behind captions. */
void vw_draw_backdrop(vw_area area);

#endif
