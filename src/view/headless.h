/* OpenGL contexts with no display, through EGL. */
#ifndef VW_VIEW_HEADLESS_H
#define VW_VIEW_HEADLESS_H

#include <voxweld/device.h>

/* Starts as all zeros. */
typedef struct vw_headless {
    void *display, *context;
    struct {
        void *display, *draw, *read, *context;
    } earlier; /* what was current when it was opened */
} vw_headless;

/* Makes one current: on that GPU if it can draw, and otherwise on the first device that can. */
vw_status vw_headless_open(vw_device preferred, vw_headless *headless);

vw_status vw_headless_make_current(const vw_headless *headless);

/* Destroys all its objects too. */
void vw_headless_close(vw_headless *headless);

#endif
