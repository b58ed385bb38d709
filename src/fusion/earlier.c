/* Going on from a saved volume. Its keyframes are drawn from the volume itself, as the new sensor
 * would see it, so it does not matter what made it. */
#include "fusion/fusion.h"

#include <stdlib.h>

/* Of a drawn keyframe's pixels, those that must show something. */
static const double LEAST_SHARE = 0.1;

static vw_status draw_keyframe(vw_fusion *fusion, const vw_pose *pose)
{
    vw_atlas *atlas = &fusion->atlas;
    const pinhole *lens = &atlas->matcher.pass.levels[0].camera;
    const vw_camera camera = {lens->width, lens->height, lens->fx, lens->fy, lens->cx, lens->cy};
    const bool has_color = fusion->volume.saw_color && fusion->options.color_camera.width;
    const vw_raycast *picture;
    double share;
    VW_TRY(vw_volume_raycast(&fusion->volume, &camera, pose, fusion->options.max_depth, &picture));
    VW_TRY(vw_matcher_store_picture(&atlas->matcher, picture, has_color, &atlas->glance, &share));
    if (share < LEAST_SHARE)
        return VW_OK;
    vw_planes planes;
    VW_TRY(vw_atlas_sketch(atlas, &atlas->glance, &planes));
    return vw_atlas_keep(atlas, DRAWN, &(track_job){.mode = TRACK_KNOWN, .pose = *pose});
}

static vw_status draw_keyframes(vw_fusion *fusion)
{
    vw_atlas *atlas = &fusion->atlas;
    const vw_capture *capture = &fusion->earlier;
    for (const vw_pose *view = capture->views; view < capture->views + capture->view_count;
         view++) {
        const int keyframe = vw_atlas_choose(atlas, view, true);
        if (keyframe == NO_KEYFRAME)
            VW_TRY(draw_keyframe(fusion, view));
        else
            atlas->current = keyframe;
    }
    atlas->has_guide = false;
    vw_fusion_count_keyframes(fusion);
    return VW_OK;
}

vw_status vw_inherit(vw_fusion *fusion, vw_capture *capture)
{
    fusion->earlier = *capture;
    *capture = (vw_capture){0};
    vw_capture *earlier = &fusion->earlier;
    if (earlier->volume.count == 0 || earlier->view_count == 0)
        return VW_OK;
    VW_TRY(vw_host_volume_restore(&earlier->volume, &fusion->volume));
    VW_TRY(vw_volume_check_pose(&fusion->volume, &earlier->views[earlier->view_count - 1],
                                "the last pose", &fusion->state.pose));
    fusion->has_model = fusion->has_known_pose = fusion->model_is_stale = true;
    fusion->lost_in_a_row = SHORT_GAP + 1;
    if (!fusion->options.fast)
        return draw_keyframes(fusion);
    vw_host_volume_release(&earlier->volume);
    return VW_OK;
}
