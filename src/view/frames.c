/* Drawing a viewer's scene, when it is due, and reading the picture. */
#include "core/clock.h"
#include "io/image.h"
#include "view/captions.h"
#include "view/player.h"
#include "view/sharing.h"
#include "view/viewer.h"

#include <stdio.h>
#include <stdlib.h>

static const double WARP_PERIOD = 4; /* seconds, there and back */

static vw_status draw_overlay(vw_viewer *viewer, vw_area area, const char *more_keys)
{
    char text[512];
    snprintf(text, sizeof text, "%.0f frames/s    H: help", viewer->rate);
    VW_TRY(vw_draw_caption(&viewer->renderer, area, VW_TOP_RIGHT, viewer->text_scale, text, false));
    if (!viewer->shows_help)
        return VW_OK;
    snprintf(text, sizeof text, "%s%s", VW_VIEWER_KEYS, more_keys);
    return vw_draw_caption(&viewer->renderer, area, VW_TOP_LEFT, viewer->text_scale, text, false);
}

vw_status vw_viewer_finish(vw_viewer *viewer, vw_area area, double started, const char *more_keys)
{
    viewer->is_stale = false;
    viewer->drawn_writes = viewer->sharing->writes;
    if (viewer->window) {
        VW_TRY(draw_overlay(viewer, area, more_keys));
        vw_renderer_show(&viewer->renderer);
        vw_window_present(viewer->window);
    }
    /* After a rest, the rate is that which this frame would allow. */
    const double now = vw_seconds(), rest = 0.25, memory = 0.85;
    const bool has_rested = started - viewer->drawn_at > rest;
    const double seconds =
        has_rested ? fmax(now - started, VW_FRAME_SECONDS) : now - viewer->drawn_at;
    viewer->rate = 1 / (has_rested ? seconds : mix(seconds, 1 / viewer->rate, memory));
    viewer->drawn_at = now;
    return vw_opengl_check("draw the scene");
}

/* Eases in and out, from time 0 to 1 and back. */
static void run_clock(vw_viewer *viewer, const char *typed, double seconds)
{
    double phase = viewer->clock.phase;
    if (viewer->clock.is_playing)
        phase += 2 * M_PI * fmin(seconds, 0.1) / WARP_PERIOD;
    for (; *typed; typed++) {
        viewer->clock.is_playing = *typed != '.' && viewer->clock.is_playing != (*typed == ' ');
        phase += *typed == '.' ? M_PI / 20 : 0;
    }
    if (phase != viewer->clock.phase)
        viewer->clock.time = (1 - cos(phase)) / 2;
    viewer->clock.phase = phase;
}

static bool has_warp(const vw_viewer *viewer)
{
    for (const layer *each = viewer->layers; each; each = each->next)
        if (each->player)
            return true;
    return false;
}

static vw_status draw_layers(vw_viewer *viewer)
{
    vw_renderer *renderer = &viewer->renderer;
    const vw_sight sight = vw_rig_sight(&viewer->rig, viewer->area);
    const layer *unlit = NULL;
    bool smooth = true;
    for (const layer *each = viewer->layers; each; each = each->next) {
        if (each->player)
            VW_TRY(vw_player_seek(each->player, each->buffers.positions, viewer->clock.time));
        smooth &= each->kind != VW_LAYER_POINTS;
        unlit = each->kind == VW_LAYER_POINTS && !each->buffers.normals ? each : unlit;
    }
    VW_TRY(vw_renderer_begin(renderer, viewer->area.width, viewer->area.height, smooth));
    for (const layer *each = viewer->layers; each; each = each->next)
        if (vw_layer_is_solid(each))
            VW_TRY(vw_layer_draw(renderer, &sight, &viewer->style, each));
    vw_renderer_flatten(renderer);
    if (unlit)
        VW_TRY(vw_layer_draw_relief(renderer, &sight, &viewer->style, unlit));
    for (const layer *each = viewer->layers; each && !viewer->style.hides_lines; each = each->next)
        if (!vw_layer_is_solid(each))
            VW_TRY(vw_layer_draw(renderer, &sight, &viewer->style, each));
    return VW_OK;
}

vw_status vw_viewer_draw(vw_viewer *viewer)
{
    VW_REQUIRE(viewer);
    VW_TRY(vw_sharing_enter(viewer->sharing));
    const double started = vw_seconds();
    const vw_user_input input = vw_viewer_take_input(viewer);
    const bool is_animated = viewer->window && has_warp(viewer);
    if (is_animated)
        run_clock(viewer, input.typed, started - viewer->clock.read_at);
    viewer->clock.read_at = started;
    viewer->is_stale = true;
    VW_TRY(vw_viewer_fit(viewer));
    VW_TRY(draw_layers(viewer));
    if (is_animated) {
        char text[64];
        snprintf(text, sizeof text, "time %.2f", viewer->clock.time);
        VW_TRY(vw_draw_caption(&viewer->renderer, viewer->area, VW_BOTTOM_LEFT, viewer->text_scale,
                               text, false));
    }
    return vw_viewer_finish(viewer, viewer->area, started,
                            is_animated ? "\nspace\tpause\ndot (.)\tstep" : "");
}

static bool needs_drawing(const vw_viewer *viewer)
{
    return viewer->is_stale || viewer->drawn_writes != viewer->sharing->writes;
}

bool vw_viewer_wait(vw_viewer *viewer, double seconds)
{
    if (!vw_viewer_is_open(viewer))
        return false;
    if (needs_drawing(viewer))
        return true;
    if (!viewer->clock.is_playing || !has_warp(viewer))
        return vw_window_wait(viewer->window, seconds);
    /* Not every display makes a swap wait. */
    const double until_due = viewer->clock.read_at + VW_FRAME_SECONDS - vw_seconds();
    return vw_window_wait(viewer->window, fmin(seconds, until_due)) || until_due <= seconds;
}

vw_status vw_viewer_read(vw_viewer *viewer, vw_tensor *picture)
{
    VW_REQUIRE(viewer);
    VW_REQUIRE(picture);
    VW_TRY(needs_drawing(viewer) ? vw_viewer_draw(viewer) : vw_sharing_enter(viewer->sharing));
    const vw_renderer *renderer = &viewer->renderer;
    uint8_t *rgb = realloc(viewer->picture, (size_t)renderer->width * renderer->height * 3);
    if (!rgb)
        return VW_OUT_OF_MEMORY();
    viewer->picture = rgb;
    VW_TRY(vw_renderer_read(renderer, rgb));
    *picture = vw_tensor_image(rgb, VW_UINT8, renderer->width, renderer->height, 3);
    return VW_OK;
}

vw_status vw_viewer_write(vw_viewer *viewer, const char *path)
{
    VW_REQUIRE(path);
    vw_tensor picture;
    VW_TRY(vw_viewer_read(viewer, &picture));
    return vw_image_write(path, &picture);
}
