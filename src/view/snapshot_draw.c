/* A snapshot as three panels and a free view. */
#include "view/captions.h"
#include "view/sharing.h"
#include "view/snapshot.h"

enum {
    PANELS = 3,
    NO_MAP = -1,
};

static const double FRUSTUM_DEPTH = 0.3; /* metres */

static void bind_map(const vw_renderer *renderer, int unit, const char *name, const vw_shared *map)
{
    vw_glActiveTexture(GL_TEXTURE0 + unit);
    vw_glBindTexture(GL_TEXTURE_BUFFER, renderer->map_textures[unit]);
    vw_glTexBuffer(GL_TEXTURE_BUFFER, map->tensor.dtype == VW_UINT8 ? GL_R8 : GL_R32F, map->buffer);
    vw_glActiveTexture(GL_TEXTURE0);
    vw_set_int(renderer, name, unit);
}

/* Either map may be NO_MAP. The sight's pose gives the axes in which the normals are shown. */
static vw_status draw_maps(vw_renderer *renderer, const vw_snapshot *snapshot,
                           const vw_sight *sight, int normals, int colors, vw_view_mode mode)
{
    const int any = normals == NO_MAP ? colors : normals;
    const vw_tensor *form = &snapshot->maps[any];
    VW_TRY(vw_renderer_use(renderer, VW_SHADER_MAPS, sight, (vw_vector){0}));
    bind_map(renderer, 0, "normals", snapshot->buffers[any]);
    bind_map(renderer, 1, "colors", snapshot->buffers[colors == NO_MAP ? any : colors]);
    vw_set_int(renderer, "mode", (int)mode);
    vw_set_int(renderer, "has_normals", normals != NO_MAP);
    vw_set_int(renderer, "color_channels", colors == VW_INPUT_COLORS ? 4 : 3);
    vw_set_pair(renderer, "map_size", (double)form->shape[1], (double)form->shape[0]);
    vw_glDrawArrays(GL_TRIANGLES, 0, 3);
    return VW_OK;
}

/* Draws a map's pixels as points, from anywhere. `colors` may be NO_MAP. */
static vw_status draw_surfels(vw_renderer *renderer, const vw_snapshot *snapshot,
                              const vw_sight *sight, const vw_style *style, int vertices,
                              int colors)
{
    vw_shared used[3]; /* with the shapes of the maps, which may not fill their buffers */
    const int maps[3] = {vertices, vertices + 1, colors == NO_MAP ? vertices : colors};
    for (int i = 0; i < 3; i++) {
        used[i] = *snapshot->buffers[maps[i]];
        used[i].tensor = snapshot->maps[maps[i]];
    }
    const layer points = {
        .buffers = {&used[0], &used[1], colors == NO_MAP ? NULL : &used[2]},
        .kind = VW_LAYER_POINTS,
        .has_holes = true,
    };
    return vw_layer_draw(renderer, sight, style, &points);
}

/* Until the fusion has cast the user's latest view, the one before stands in, as points. */
static vw_status draw_earlier_view(vw_renderer *renderer, const vw_snapshot *snapshot,
                                   const vw_sight *sight, const vw_rig *rig, vw_view_mode mode)
{
    const double zoom = snapshot->wish.rig.distance / rig->distance * sight->area.height /
                        snapshot->free_area.height;
    const vw_style style = {mode, ceil(snapshot->coarseness * zoom) + 1, .point_scale = 1};
    return draw_surfels(renderer, snapshot, sight, &style, VW_FREE_VERTICES, VW_FREE_COLORS);
}

/* What the sensor sees now, where it was last known to be: the way back to the model. */
static vw_status draw_lost_frame(vw_renderer *renderer, const vw_snapshot *snapshot, vw_sight sight)
{
    const vw_pose to_sensor = vw_pose_inverse(&snapshot->state.pose);
    const vw_style style = {VW_VIEW_NORMALS, .point_size = 1, .point_scale = 1};
    sight.pose = vw_pose_compose(&to_sensor, &sight.pose);
    return draw_surfels(renderer, snapshot, &sight, &style, VW_MEASURED_VERTICES, NO_MAP);
}

static vw_status draw_panels(vw_renderer *renderer, const vw_snapshot *snapshot, vw_area column,
                             vw_view_mode mode, float text_scale)
{
    const struct {
        const char *title;
        int normals, colors;
        vw_view_mode mode;
        vw_pose pose;
    } panels[PANELS] = {
        {"input depth", NO_MAP, VW_INPUT_COLORS, VW_VIEW_COLOR, vw_pose_identity()},
        {"measured normals", VW_MEASURED_NORMALS, NO_MAP, VW_VIEW_NORMALS, vw_pose_identity()},
        {"raycast model", VW_MODEL_NORMALS, VW_MODEL_COLORS,
         mode == VW_VIEW_NORMALS ? mode : VW_VIEW_SHADED, snapshot->state.pose},
    };
    const int height =
        (int)lround((double)column.width * snapshot->sensor.height / snapshot->sensor.width);
    vw_draw_backdrop(column);
    for (int i = 0; i < PANELS && height > 0; i++) {
        const vw_area area = {0, i * column.height / PANELS, column.width, height};
        const vw_sight sight = {panels[i].pose, area, 1, 1};
        VW_TRY(draw_maps(renderer, snapshot, &sight, panels[i].normals, panels[i].colors,
                         panels[i].mode));
        VW_TRY(vw_draw_caption(renderer, area, VW_TOP_LEFT, text_scale, panels[i].title, false));
    }
    return VW_OK;
}

vw_status vw_snapshot_draw(vw_renderer *renderer, const vw_snapshot *snapshot, vw_area picture,
                           const vw_rig *rig, const vw_style *style, float text_scale)
{
    const vw_area area = vw_free_area(picture, &snapshot->sensor);
    const bool is_current = !rig && area.width == snapshot->free_area.width &&
                            area.height == snapshot->free_area.height;
    rig = rig ? rig : &snapshot->wish.rig;
    const vw_sight sight = vw_rig_sight(rig, area);
    const bool lacks_color = style->mode == VW_VIEW_COLOR && !snapshot->has_color;
    const vw_view_mode mode = lacks_color ? VW_VIEW_SHADED : style->mode;
    const bool is_lost = snapshot->state.tracking != VW_TRACKING_OK;

    VW_TRY(vw_renderer_begin(renderer, picture.width, picture.height, false));
    if (!is_current)
        VW_TRY(draw_earlier_view(renderer, snapshot, &sight, rig, mode));
    vw_renderer_flatten(renderer);
    if (is_current)
        VW_TRY(draw_maps(renderer, snapshot, &sight, VW_FREE_NORMALS, VW_FREE_COLORS, mode));
    if (is_lost)
        VW_TRY(draw_lost_frame(renderer, snapshot, sight));
    if (!style->hides_lines) {
        const vw_ink lost_ink = {{1, 0.2f, 0.2f, 1}, VW_PATH_INK.thickness};
        VW_POLYLINE(frustum);
        vw_polyline_frustum(&frustum, &snapshot->sensor, &snapshot->state.pose, FRUSTUM_DEPTH);
        VW_TRY(vw_draw_polyline(renderer, &sight, &snapshot->path, &VW_PATH_INK));
        VW_TRY(vw_draw_polyline(renderer, &sight, &frustum, is_lost ? &lost_ink : &VW_CAMERA_INK));
    }
    return draw_panels(renderer, snapshot, (vw_area){0, 0, area.left, area.height}, mode,
                       text_scale);
}
