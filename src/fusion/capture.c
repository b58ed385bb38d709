#include "core/array.h"
#include "core/rigid.h"
#include "fusion/fusion.h"

/* Metres and radians between the views that are kept: a third of that between keyframes. */
static const double VIEW_SPACING = 0.07;

void vw_capture_release(vw_capture *capture)
{
    vw_host_volume_release(&capture->volume);
    free(capture->views);
    *capture = (vw_capture){0};
}

vw_status vw_capture_take(const vw_volume *volume, vw_capture *capture)
{
    const vw_fusion *fusion = volume->fusion;
    const vw_pose *earlier = fusion ? fusion->earlier.views : volume->views;
    const size_t earlier_count = fusion ? fusion->earlier.view_count : volume->view_count;
    const vw_trajectory path = fusion ? fusion->history.path : (vw_trajectory){0};
    if (fusion && fusion->unreplayed > 0)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "the volume is not whole while a second pass is under way");
    capture->views = vw_array_create(earlier_count + path.count, sizeof *capture->views);
    if (!capture->views)
        return VW_OUT_OF_MEMORY();
    for (size_t i = 0; i < earlier_count; i++)
        capture->views[capture->view_count++] = earlier[i];
    for (size_t i = 0; i < path.count; i++) {
        const vw_pose *pose = &path.poses[i].pose;
        if (i == 0 || i + 1 == path.count ||
            rigid_separation(pose, &capture->views[capture->view_count - 1]) > VIEW_SPACING)
            capture->views[capture->view_count++] = *pose;
    }
    return vw_host_volume_take(volume, &capture->volume);
}

vw_status vw_capture_archive(vw_archive *archive, vw_capture *capture)
{
    VW_TRY(vw_host_volume_archive(archive, &capture->volume));
    vw_archive_count(archive, &capture->view_count, sizeof *capture->views);
    capture->views =
        vw_archive_items(archive, capture->views, &capture->view_count, sizeof *capture->views);
    for (size_t i = 0; i < capture->view_count; i++)
        vw_archive_pose(archive, &capture->views[i]);
    return vw_archive_status(archive);
}

static vw_status fill_volume(vw_context *context, const vw_fusion_options *options,
                             vw_capture *capture, vw_volume *volume)
{
    VW_TRY(vw_volume_init(context, options, capture->volume.has_color, volume));
    volume->views = capture->views;
    volume->view_count = capture->view_count;
    capture->views = NULL;
    capture->view_count = 0;
    return vw_host_volume_restore(&capture->volume, volume);
}

vw_status vw_volume_of_capture(vw_context *context, const vw_fusion_options *options,
                               vw_capture *capture, vw_volume **volume)
{
    *volume = calloc(1, sizeof **volume);
    if (!*volume)
        return VW_OUT_OF_MEMORY();
    const vw_status status = fill_volume(context, options, capture, *volume);
    if (status != VW_OK)
        vw_volume_destroy(volume);
    return status;
}
