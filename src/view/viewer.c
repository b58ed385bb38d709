/* A viewer's lifetime. scene.c adds things to it, controls.c moves its camera, and frames.c draws.
 */
#include "view/viewer.h"

#include "core/number.h"
#include "core/options.h"
#include "core/portable.h"
#include "view/sharing.h"

#include <stdlib.h>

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
