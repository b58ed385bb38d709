/* OpenGL and EGL, called as vw_glClear() and so on. One table serves every context, since the
 * system's dispatcher sends each call to the driver of the current one. */
#ifndef VW_VIEW_OPENGL_H
#define VW_VIEW_OPENGL_H

#include "core/status.h"
#include "view/opengl_lists.h"

#define VW_DECLARE_POINTER(result, name, parameters)                                               \
    extern result(*vw_##name) parameters; /* NOLINT(bugprone-macro-parentheses) */
#define VW_DEFINE_POINTER(result, name, parameters) __typeof__(vw_##name) vw_##name;
#define VW_DEFINE_ENUMERATOR(name, value) name = (value),

VW_GL_FUNCTIONS(VW_DECLARE_POINTER)
VW_GL_COMPUTE_FUNCTIONS(VW_DECLARE_POINTER)
VW_EGL_FUNCTIONS(VW_DECLARE_POINTER)

enum {
    VW_GL_CONSTANTS(VW_DEFINE_ENUMERATOR)
};

/* As 10 * major + minor. NVIDIA's driver gives just the one that is asked for, so contexts are
 * asked for the newer first. */
enum {
    VW_OLDEST_OPENGL = 33,
    VW_COMPUTE_OPENGL = 43,
};

/* Each looks its functions up once per process, or is VW_ERROR_UNAVAILABLE. */
vw_status vw_opengl_load(void);
vw_status vw_egl_load(void);

/* This thread's context, of EGL or of GLX; or null. */
void *vw_opengl_current(void);

/* Forgets the errors so far, which may be the caller's. */
void vw_opengl_clear_errors(void);

/* Fails if there has been one since, with "OpenGL cannot <doing>". */
vw_status vw_opengl_check(const char *doing);

static inline int vw_opengl_integer(unsigned name)
{
    int value = 0;
    vw_glGetIntegerv(name, &value);
    return value;
}

/* Of the current context: 33 for 3.3. */
static inline int vw_opengl_version(void)
{
    return 10 * vw_opengl_integer(GL_MAJOR_VERSION) + vw_opengl_integer(GL_MINOR_VERSION);
}

#endif
