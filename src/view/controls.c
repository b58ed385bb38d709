/* A viewer's camera, and the keys that every scene has. */
#include "core/number.h"
#include "core/portable.h"
#include "core/status.h"
#include "view/viewer.h"

const char VW_VIEWER_KEYS[] = "drag, arrows\torbit\n"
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

vw_status vw_viewer_fit(vw_viewer *viewer)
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
