/* A viewer's lifetime, its camera and its frames. scene.c adds things to it. */
#include "view/viewer.h"

#include "core/clock.h"
#include "core/number.h"
#include "core/options.h"
#include "core/portable.h"
#include "io/image.h"
#include "view/captions.h"
#include "view/player.h"
#include "view/sharing.h"

#include <stdio.h>
#include <stdlib.h>

static const double WARP_PERIOD = 4; /* seconds, there and back */

static const char KEYS[] = "drag, arrows\torbit\n"
                           "right drag, shift\tpan\n"
                           "wheel\tzoom\n"
                           "F\tfit to the scene\n"
                           "C, S, N\tcolour, shaded, normals\n"
                           "U\tanother axis upwards\n"
                           "B\tback faces\n"
                           "L\tlines\n"
                           "+, -\tpoint size\n"
                           "H\tthis help\n"
                           "Q, Esc\tclose";

VW_OPTIONS_END_WITH(vw_viewer_options, context_options);

void vw_viewer_options_init(vw_viewer_options *options, size_t size)
{
    const vw_viewer_options defaults = {.width = 1280, .height = 720};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

static vw_status check_options(const vw_viewer_options *options)
{
    if (min_int(options->width, options->height) < 1 ||
        max_int(options->width, options->height) > VW_MAX_IMAGE_SIDE)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the size is %dx%d; each side must be 1 to %d",
                       options->width, options->height, VW_MAX_IMAGE_SIDE);
    if ((unsigned)options->mode > VW_VIEW_NORMALS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "mode is %d, which is no vw_view_mode", options->mode);
    if ((unsigned)options->backs > VW_BACKS_HIDDEN)
        return VW_FAIL(VW_ERROR_ARGUMENT, "backs is %d, which is no vw_backs", options->backs);
    if (!vw_all_finite(options->up, 3))
        return VW_FAIL(VW_ERROR_ARGUMENT, "up is not finite");
    if (!(options->point_size >= 0 && options->point_size <= VW_LARGEST_POINT))
        return VW_FAIL(VW_ERROR_ARGUMENT, "point_size is %g; it must be 0 to %d",
                       options->point_size, VW_LARGEST_POINT);
    return VW_OK;
}

static vw_status set_up(vw_viewer *viewer, const vw_viewer_options *options)
{
    if (!options->headless)
        VW_TRY(vw_window_open(options->width, options->height,
                              options->title ? options->title : "Voxweld", &viewer->window));
    vw_sharing_options sharing = vw_sharing_defaults();
    sharing.headless = options->headless;
    sharing.context = options->context;
    sharing.context_options = options->context_options;
    VW_TRY(vw_sharing_open(&sharing, &viewer->sharing));
    viewer->sharing->window = viewer->window;
    vw_renderer_start(&viewer->renderer);
    return vw_opengl_check("start drawing");
}

vw_status vw_viewer_open(const vw_viewer_options *options, vw_viewer **viewer)
{
    VW_REQUIRE(viewer);
    *viewer = NULL;
    vw_viewer_options full = vw_viewer_defaults();
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_viewer_defaults"));
    VW_TRY(check_options(&full));
    vw_viewer *made = malloc(sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    const double usual_height = 720;
    *made = (vw_viewer){
        .area = {0, 0, full.width, full.height},
        .text_scale = (float)clamp(full.height / usual_height, 0.8, 8),
        .is_stale = true,
        .style = {.mode = full.mode,
                  .point_size = full.point_size,
                  .point_scale = 1,
                  .backs = full.backs},
        .up = vector_of(full.up),
        .needs_aim = true,
    };
    const vw_status status = set_up(made, &full);
    if (status != VW_OK)
        vw_viewer_close(&made);
    *viewer = made;
    return status;
}

void vw_viewer_close(vw_viewer **viewer)
{
    if (!viewer || !*viewer)
        return;
    vw_viewer *old = *viewer;
    if (old->sharing)
        vw_viewer_clear(old);
    vw_sharing_close(&old->sharing);
    vw_window_close(&old->window);
    free(old->picture);
    free(old);
    *viewer = NULL;
}

vw_sharing *vw_viewer_sharing(vw_viewer *viewer)
{
    return viewer->sharing;
}

bool vw_viewer_is_open(const vw_viewer *viewer)
{
    return viewer && viewer->window && !viewer->is_closed;
}

static vw_status fit_camera(vw_viewer *viewer)
{
    const double aspect = (double)viewer->area.width / viewer->area.height;
    if (viewer->is_placed || viewer->fit_aspect == aspect)
        return VW_OK;
    if (viewer->needs_aim)
        VW_TRY(vw_outline_aim(&viewer->outline, viewer->up, &viewer->rig));
    VW_TRY(vw_outline_fit(&viewer->outline, aspect, &viewer->rig));
    viewer->needs_aim = false;
    viewer->fit_aspect = aspect;
    return VW_OK;
}

vw_status vw_viewer_look(vw_viewer *viewer, const double eye[3], const double target[3])
{
    VW_REQUIRE(viewer);
    if ((eye && !vw_all_finite(eye, 3)) || (target && !vw_all_finite(target, 3)))
        return VW_FAIL(VW_ERROR_ARGUMENT, "the eye or its target is not finite");
    if (target && !eye)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a target needs an eye");
    vw_rig rig;
    VW_TRY(vw_outline_aim(&viewer->outline, viewer->up, &rig));
    if (eye) {
        VW_TRY(vw_outline_middle(&viewer->outline, &rig.target));
        rig.target = target ? vector_of(target) : rig.target;
        const vw_vector forward = vector_subtract(rig.target, vector_of(eye));
        rig.distance = vector_length(forward);
        if (!isnormal(rig.distance))
            return VW_FAIL(VW_ERROR_ARGUMENT, "the eye is at its target");
        vw_rig_aim(&rig, rig.up, forward);
    }
    viewer->rig = rig;
    viewer->is_placed = eye != NULL;
    viewer->needs_aim = !eye;
    viewer->fit_aspect = 0;
    viewer->is_stale = true;
    return VW_OK;
}

/* From the nearest axis on: z, y and x, each both ways. */
static vw_vector next_vertical(vw_vector up)
{
    static const vw_vector ORDER[] = {{0, 0, 1},  {0, 1, 0}, {0, -1, 0},
                                      {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}};
    int nearest = 0;
    for (int i = 1; i < 6; i++)
        nearest = vector_dot(ORDER[i], up) > vector_dot(ORDER[nearest], up) ? i : nearest;
    return ORDER[(nearest + 1) % 6];
}

static void press(vw_viewer *viewer, char key)
{
    const double step = 1.5;
    vw_style *style = &viewer->style;
    switch (key) {
    case 'c':
    case 's':
    case 'n':
        style->mode = key == 'c' ? VW_VIEW_COLOR : key == 's' ? VW_VIEW_SHADED : VW_VIEW_NORMALS;
        break;
    case 'u':
    case 'f':
        viewer->up = key == 'u' ? next_vertical(viewer->rig.up) : viewer->up;
        viewer->needs_aim |= key == 'u';
        viewer->is_placed = false;
        viewer->fit_aspect = 0;
        break;
    case '+':
    case '=':
    case '-':
        style->point_scale = clamp(style->point_scale * (key == '-' ? 1 / step : step), 0.05, 20);
        break;
    default:
        style->flips_backs ^= key == 'b';
        style->hides_lines ^= key == 'l';
        viewer->shows_help ^= key == 'h' || key == '?';
        viewer->is_closed |= key == 'q';
    }
}

vw_user_input vw_viewer_take_input(vw_viewer *viewer)
{
    if (!viewer->window)
        return (vw_user_input){0};
    const vw_user_input input = vw_window_take_input(viewer->window);
    vw_area *area = &viewer->area;
    vw_window_measure(viewer->window, &area->width, &area->height, &viewer->text_scale);
    area->width = max_int(area->width, 1); /* it has none while it is minimised */
    area->height = max_int(area->height, 1);
    if (viewer->rig.distance > 0 && vw_input_moves(&input)) {
        vw_rig_follow(&viewer->rig, &input);
        viewer->is_placed = true;
        viewer->needs_aim = false;
    }
    for (const char *key = input.typed; *key; key++)
        press(viewer, *key);
    viewer->is_closed |= input.closed;
    return input;
}

static vw_status draw_overlay(vw_viewer *viewer, vw_area area, const char *more_keys)
{
    char text[sizeof KEYS + 256];
    snprintf(text, sizeof text, "%.0f frames/s    H: help", viewer->rate);
    VW_TRY(vw_draw_caption(&viewer->renderer, area, VW_TOP_RIGHT, viewer->text_scale, text, false));
    if (!viewer->shows_help)
        return VW_OK;
    snprintf(text, sizeof text, "%s%s", KEYS, more_keys);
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
    VW_TRY(fit_camera(viewer));
    VW_TRY(draw_layers(viewer));
    if (is_animated) {
        char text[64];
        snprintf(text, sizeof text, "time %.2f", viewer->clock.time);
        VW_TRY(vw_draw_caption(&viewer->renderer, viewer->area, VW_BOTTOM_LEFT, viewer->text_scale,
                               text, false));
    }
    return vw_viewer_finish(viewer, viewer->area, started,
                            is_animated ? "\nspace\tpause\n.\tstep" : "");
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
