#include "view/opengl.h"

#include <dlfcn.h>
#include <pthread.h>

VW_GL_FUNCTIONS(VW_DEFINE_POINTER)
VW_GL_COMPUTE_FUNCTIONS(VW_DEFINE_POINTER)
VW_EGL_FUNCTIONS(VW_DEFINE_POINTER)

typedef void *look_up_fn(const char *name);

static bool has_opengl, has_egl;

static look_up_fn *open_library(const char *file, const char *function)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    return library ? (look_up_fn *)dlsym(library, function) : NULL;
}

#define LOOK_UP(result, name, parameters)                                                          \
    vw_##name = (__typeof__(vw_##name))look_up(#name);                                             \
    complete &= vw_##name != NULL;

static bool look_up_egl(look_up_fn *look_up)
{
    bool complete = true;
    VW_EGL_FUNCTIONS(LOOK_UP)
    return complete;
}

static bool look_up_opengl(look_up_fn *look_up)
{
    bool complete = true;
    VW_GL_FUNCTIONS(LOOK_UP)
    const bool has_all_needed = complete;
    VW_GL_COMPUTE_FUNCTIONS(LOOK_UP)
    return has_all_needed;
}

static void load(void)
{
    look_up_fn *look_up = open_library("libEGL.so.1", "eglGetProcAddress");
    has_egl = look_up && look_up_egl(look_up);
    if (!look_up)
        look_up = open_library("libGL.so.1", "glXGetProcAddressARB");
    has_opengl = look_up && look_up_opengl(look_up);
}

vw_status vw_opengl_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!has_opengl)
        return VW_FAIL(VW_ERROR_UNAVAILABLE,
                       "there is no OpenGL, for want of libEGL.so.1; install libegl1, and without "
                       "a graphics driver libegl-mesa0 too");
    return VW_OK;
}

vw_status vw_egl_load(void)
{
    VW_TRY(vw_opengl_load());
    if (!has_egl)
        return VW_FAIL(VW_ERROR_UNAVAILABLE,
                       "drawing with no display needs libEGL.so.1 and a driver for it; install "
                       "libegl1, and without a graphics driver libegl-mesa0 too");
    return VW_OK;
}

/* Only a process that has loaded GLX can have a context of it. */
static void *current_of_glx(void)
{
    void *library = dlopen("libGLX.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        library = dlopen("libGL.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *(*get_current)(void) = (void *(*)(void))dlsym(library, "glXGetCurrentContext");
    void *current = get_current ? get_current() : NULL;
    dlclose(library);
    return current;
}

void *vw_opengl_current(void)
{
    void *current = vw_eglGetCurrentContext ? vw_eglGetCurrentContext() : NULL;
    return current ? current : current_of_glx();
}

void vw_opengl_clear_errors(void)
{
    const int most = 16; /* a lost context may report them without end */
    for (int i = 0; i < most && vw_glGetError() != GL_NO_ERROR; i++)
        continue;
}

vw_status vw_opengl_check(const char *doing)
{
    const unsigned error = vw_glGetError();
    if (error == GL_NO_ERROR)
        return VW_OK;
    vw_opengl_clear_errors();
    if (error == GL_OUT_OF_MEMORY)
        return VW_FAIL(VW_ERROR_MEMORY, "OpenGL cannot %s: it is out of memory", doing);
    return VW_FAIL(VW_ERROR_DEVICE, "OpenGL cannot %s (error 0x%04x)", doing, error);
}
