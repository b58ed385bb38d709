/* Holds our declarations of OpenGL, EGL and GLFW against their own headers, at compile time. */
#include "view/glfw_lists.h"
#include "view/opengl_lists.h"

#define EGL_EGLEXT_PROTOTYPES
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_NONE
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <GLFW/glfw3.h>
#include <assert.h>

#define CHECK_FUNCTION(result, name, parameters)                                                   \
    static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters),               \
                  #name " has another type");
VW_GL_FUNCTIONS(CHECK_FUNCTION)
VW_GL_COMPUTE_FUNCTIONS(CHECK_FUNCTION)
VW_EGL_FUNCTIONS(CHECK_FUNCTION)
VW_GLFW_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_CONSTANT(name, value) static_assert((name) == (value), #name " has another value");
VW_GL_CONSTANTS(CHECK_CONSTANT)
VW_GLFW_CONSTANTS(CHECK_CONSTANT)
