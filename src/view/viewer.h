/* The inside of a viewer. */
#ifndef VW_VIEW_VIEWER_H
#define VW_VIEW_VIEWER_H

#include "view/layer.h"

#define VW_FRAME_SECONDS (1.0 / 60)

struct vw_viewer {
    vw_window *window; /* null with no display */
    vw_sharing *sharing;
    vw_renderer renderer;
    vw_area area; /* the whole picture */
    float text_scale;
    uint8_t *picture; /* that was last read */
    bool is_closed;
    bool is_stale;        /* the scene or the camera is newer than the picture */
    int64_t drawn_writes; /* the sharing's count, when that was drawn */

    layer *layers;
    vw_outline outline;
    vw_style style;
    bool shows_help;

    vw_rig rig;
    vw_vector up;      /* zero to guess */
    bool needs_aim;    /* its direction is to be guessed again */
    bool is_placed;    /* by the user, so that it is not fitted */
    double fit_aspect; /* for which it was fitted; zero if the scene has changed since */

    struct {
        double time; /* of the warps */
        double phase;
        double read_at; /* vw_seconds() */
        bool is_playing;
    } clock;

    double drawn_at; /* vw_seconds() */
    double rate;     /* frames a second, smoothed */
};

/* For the help, as rows of a caption. */
extern const char VW_VIEWER_KEYS[];

/* Fits the camera to the scene, if that is due. */
vw_status vw_viewer_fit(vw_viewer *viewer);

/* Follows the mouse and the keys that every scene has, and returns all of the input. */
vw_user_input vw_viewer_take_input(vw_viewer *viewer);

/* Ends a flattened picture whose drawing began at `started`. A window gets the help, with
 * `more_keys` as further rows, and the frame rate, and then shows it. */
vw_status vw_viewer_finish(vw_viewer *viewer, vw_area area, double started, const char *more_keys);

#endif
