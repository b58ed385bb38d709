#include "view/headless.h"

#include <voxweld/sharing.h>

#include "view/opengl.h"
#include "view/window.h"

#include <stdio.h>

enum {
    MAX_DEVICES = 64
};

static const char REMEDY[] = "install the driver's EGL library, for which a container needs the "
                             "`graphics` capability, or libegl-mesa0 to draw in software";

static void *create_context(void *display, int version)
{
    const int attributes[] = {EGL_CONTEXT_MAJOR_VERSION, version / 10, EGL_CONTEXT_MINOR_VERSION,
                              version % 10, EGL_NONE};
    return vw_eglCreateContext(display, NULL, NULL, attributes);
}

/* A display is never terminated: it belongs to the whole process. */
static bool try_display(unsigned platform, void *device, vw_headless *headless)
{
    void *display = vw_eglGetPlatformDisplayEXT(platform, device, NULL);
    if (!display || !vw_eglInitialize(display, NULL, NULL) || !vw_eglBindAPI(EGL_OPENGL_API))
        return false;
    void *newer = create_context(display, VW_COMPUTE_OPENGL);
    *headless = (vw_headless){
        .display = display,
        .context = newer ? newer : create_context(display, VW_OLDEST_OPENGL),
        .earlier = {vw_eglGetCurrentDisplay(), vw_eglGetCurrentSurface(EGL_DRAW),
                    vw_eglGetCurrentSurface(EGL_READ), vw_eglGetCurrentContext()},
    };
    if (headless->context && vw_eglMakeCurrent(display, NULL, NULL, headless->context))
        return true;
    vw_headless_close(headless);
    return false;
}

static int list_devices(void *devices[MAX_DEVICES])
{
    int count = 0;
    return vw_eglQueryDevicesEXT(MAX_DEVICES, devices, &count) ? count : 0;
}

/* EGL's own order ignores CUDA_VISIBLE_DEVICES; the index that it reports does not. */
static bool is_gpu(void *device, vw_device gpu)
{
    intptr_t index;
    return gpu.type == VW_DEVICE_CUDA &&
           vw_eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &index) && index == gpu.index;
}

/* Our own windows make their contexts current again when they need them. */
static vw_status leave_glx(void)
{
    vw_window_leave();
    if (vw_opengl_current() != vw_eglGetCurrentContext())
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "this thread has a GLX context current, which EGL cannot replace; release "
                       "that, or draw with no display on another thread");
    return VW_OK;
}

vw_status vw_headless_open(vw_device preferred, vw_headless *headless)
{
    VW_TRY(vw_egl_load());
    VW_TRY(leave_glx());
    void *devices[MAX_DEVICES];
    const int count = list_devices(devices);
    for (int i = 0; i < count; i++)
        if (is_gpu(devices[i], preferred) &&
            try_display(EGL_PLATFORM_DEVICE_EXT, devices[i], headless))
            return VW_OK;
    for (int i = 0; i < count; i++)
        if (try_display(EGL_PLATFORM_DEVICE_EXT, devices[i], headless))
            return VW_OK;
    if (try_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, headless))
        return VW_OK;
    return VW_FAIL(VW_ERROR_UNAVAILABLE, "EGL has no device that draws with OpenGL 3.3; %s",
                   REMEDY);
}

vw_status vw_headless_make_current(const vw_headless *headless)
{
    if (vw_eglGetCurrentContext() == headless->context)
        return VW_OK;
    VW_TRY(leave_glx());
    if (vw_eglBindAPI(EGL_OPENGL_API) &&
        vw_eglMakeCurrent(headless->display, NULL, NULL, headless->context))
        return VW_OK;
    return VW_FAIL(VW_ERROR_ARGUMENT,
                   "the OpenGL context cannot be made current (EGL error 0x%04x); use it on the "
                   "thread that made it",
                   (unsigned)vw_eglGetError());
}

void vw_headless_close(vw_headless *headless)
{
    if (!headless->context)
        return;
    if (vw_eglGetCurrentContext() == headless->context) {
        vw_eglMakeCurrent(headless->display, NULL, NULL, NULL);
        if (headless->earlier.context) /* which fails if that has been destroyed since */
            vw_eglMakeCurrent(headless->earlier.display, headless->earlier.draw,
                              headless->earlier.read, headless->earlier.context);
    }
    vw_eglDestroyContext(headless->display, headless->context);
    *headless = (vw_headless){0};
}

static void report_renderers(vw_finding_fn *report, void *user)
{
    void *devices[MAX_DEVICES];
    const int count = list_devices(devices);
    bool any = false;
    for (int i = 0; i < count; i++) {
        vw_headless headless;
        if (!try_display(EGL_PLATFORM_DEVICE_EXT, devices[i], &headless))
            continue;
        char text[512];
        snprintf(text, sizeof text, "%s, version %s", (const char *)vw_glGetString(GL_RENDERER),
                 (const char *)vw_glGetString(GL_VERSION));
        vw_headless_close(&headless);
        report(user, &(vw_finding){"OpenGL", VW_HEALTH_GOOD, text, NULL});
        any = true;
    }
    if (!any)
        report(user,
               &(vw_finding){"OpenGL", VW_HEALTH_MISSING, "EGL has no device that draws", REMEDY});
}

void vw_sharing_diagnose(vw_finding_fn *report, void *user)
{
    if (!report)
        return;
    if (vw_egl_load() == VW_OK && leave_glx() == VW_OK)
        report_renderers(report, user);
    else
        report(user, &(vw_finding){"OpenGL", VW_HEALTH_MISSING, vw_last_error(), NULL});
    if (vw_window_load() == VW_OK)
        report(user, &(vw_finding){"GLFW", VW_HEALTH_GOOD, "for windows", NULL});
    else
        report(user, &(vw_finding){"GLFW", VW_HEALTH_MISSING, vw_last_error(), NULL});
}
