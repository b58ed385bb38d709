#include "view/window.h"

#include "view/glfw_lists.h"
#include "view/opengl.h"

#include <ctype.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define DEFINE_POINTER(result, name, parameters)                                                   \
    static result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
VW_GLFW_FUNCTIONS(DEFINE_POINTER)

enum {
    VW_GLFW_CONSTANTS(VW_DEFINE_ENUMERATOR)
};

static const double ARROW_STEP = 0.02; /* as a drag of so many heights */

struct vw_window {
    GLFWwindow *handle;
    void *opengl; /* its context's own handle */
    vw_user_input input;
    double *dragged; /* the input's orbit or pan while a button is down */
    double cursor[2];
    bool is_stale;
};

static bool has_glfw;
static _Thread_local GLFWwindow *entered; /* the last of ours to be made current */

static void load(void)
{
    void *library = dlopen("libglfw.so.3", RTLD_NOW | RTLD_LOCAL);
    has_glfw = library != NULL;
#define LOOK_UP(result, name, parameters)                                                          \
    (name) = has_glfw ? (__typeof__(name))dlsym(library, #name) : NULL;                            \
    has_glfw = (name) != NULL;
    VW_GLFW_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
}

vw_status vw_window_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!has_glfw)
        return VW_FAIL(VW_ERROR_UNAVAILABLE,
                       "a window needs libglfw.so.3, of GLFW 3.3 or later; install libglfw3");
    return VW_OK;
}

/* For an event after which the window needs to be drawn. */
static vw_window *touch(GLFWwindow *handle)
{
    vw_window *window = glfwGetWindowUserPointer(handle);
    window->is_stale = true;
    return window;
}

/* Characters, unlike keys, follow the keyboard's layout. */
static void on_character(GLFWwindow *handle, unsigned character)
{
    vw_user_input *input = &touch(handle)->input;
    const size_t length = strlen(input->typed);
    if (character <= '~' && length + 1 < sizeof input->typed)
        input->typed[length] = (char)tolower((int)character);
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers)
{
    (void)scancode;
    if (action == GLFW_RELEASE)
        return;
    if (key == GLFW_KEY_ESCAPE)
        on_character(handle, 'q');
    vw_user_input *input = &touch(handle)->input;
    double *moved = modifiers & GLFW_MOD_SHIFT ? input->pan : input->orbit;
    moved[0] += ARROW_STEP * ((key == GLFW_KEY_RIGHT) - (key == GLFW_KEY_LEFT));
    moved[1] += ARROW_STEP * ((key == GLFW_KEY_DOWN) - (key == GLFW_KEY_UP));
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers)
{
    vw_window *window = glfwGetWindowUserPointer(handle);
    const bool orbits = button == GLFW_MOUSE_BUTTON_LEFT && !(modifiers & GLFW_MOD_SHIFT);
    window->dragged = orbits ? window->input.orbit : window->input.pan;
    if (action == GLFW_RELEASE)
        window->dragged = NULL;
}

static void on_cursor(GLFWwindow *handle, double x, double y)
{
    vw_window *window = glfwGetWindowUserPointer(handle);
    int width, height; /* in the cursor's units, which need not be pixels */
    if (window->dragged) {
        glfwGetWindowSize(handle, &width, &height);
        window->dragged[0] += (x - window->cursor[0]) / (height > 0 ? height : 1);
        window->dragged[1] += (y - window->cursor[1]) / (height > 0 ? height : 1);
        touch(handle);
    }
    window->cursor[0] = x;
    window->cursor[1] = y;
}

static void on_scroll(GLFWwindow *handle, double x, double y)
{
    (void)x;
    touch(handle)->input.zoom += y;
}

static void on_resize(GLFWwindow *handle, int width, int height)
{
    (void)width, (void)height;
    touch(handle);
}

static void on_damage(GLFWwindow *handle)
{
    touch(handle);
}

static void on_close(GLFWwindow *handle)
{
    touch(handle)->input.closed = true;
}

static vw_status explain_failure(void)
{
    const char *cause = NULL;
    glfwGetError(&cause);
    return VW_FAIL(VW_ERROR_UNAVAILABLE, "cannot open a window: %s",
                   cause ? cause : "GLFW gives no cause");
}

/* A thread has one context, of EGL or of GLX, and Xlib ends the process if it is given both. */
static void leave_egl(void)
{
    if (vw_eglGetCurrentContext && vw_eglGetCurrentContext()) {
        glfwMakeContextCurrent(NULL);
        vw_eglMakeCurrent(vw_eglGetCurrentDisplay(), NULL, NULL, NULL);
    }
}

/* Hints belong to the whole process. */
static GLFWwindow *create_with(int version, int width, int height, const char *title)
{
    glfwDefaultWindowHints();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, version / 10);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, version % 10);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *handle = glfwCreateWindow(width, height, title, NULL, NULL);
    glfwDefaultWindowHints();
    return handle;
}

/* GLFW is never terminated, since the caller may be using it too. */
static vw_status create(int width, int height, const char *title, GLFWwindow **handle)
{
    if (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY"))
        return VW_FAIL(VW_ERROR_UNAVAILABLE, "cannot open a window: there is no display");
    VW_TRY(vw_window_load());
    VW_TRY(vw_opengl_load());
    if (!glfwInit())
        return explain_failure();
    leave_egl();
    *handle = create_with(VW_COMPUTE_OPENGL, width, height, title);
    if (!*handle)
        *handle = create_with(VW_OLDEST_OPENGL, width, height, title);
    return *handle ? VW_OK : explain_failure();
}

vw_status vw_window_open(int width, int height, const char *title, vw_window **window)
{
    GLFWwindow *handle;
    VW_TRY(create(width, height, title, &handle));
    vw_window *made = malloc(sizeof *made);
    if (!made) {
        glfwDestroyWindow(handle);
        return VW_OUT_OF_MEMORY();
    }
    *made = (vw_window){.handle = handle, .is_stale = true};
    glfwSetWindowUserPointer(handle, made);
    glfwSetCharCallback(handle, on_character);
    glfwSetKeyCallback(handle, on_key);
    glfwSetMouseButtonCallback(handle, on_button);
    glfwSetCursorPosCallback(handle, on_cursor);
    glfwSetScrollCallback(handle, on_scroll);
    glfwSetFramebufferSizeCallback(handle, on_resize);
    glfwSetWindowRefreshCallback(handle, on_damage);
    glfwSetWindowCloseCallback(handle, on_close);
    vw_window_make_current(made);
    glfwSwapInterval(1);
    *window = made;
    return VW_OK;
}

void vw_window_close(vw_window **window)
{
    if (!*window)
        return;
    entered = entered == (*window)->handle ? NULL : entered;
    glfwDestroyWindow((*window)->handle);
    glfwPollEvents(); /* or it may stay on the screen */
    free(*window);
    *window = NULL;
}

void vw_window_make_current(vw_window *window)
{
    entered = window->handle;
    if (glfwGetCurrentContext() == window->handle && vw_opengl_current() == window->opengl)
        return;
    leave_egl();
    glfwMakeContextCurrent(window->handle);
    window->opengl = vw_opengl_current();
}

void vw_window_leave(void)
{
    if (entered && glfwGetCurrentContext() == entered)
        glfwMakeContextCurrent(NULL);
    entered = NULL;
}

void vw_window_measure(const vw_window *window, int *width, int *height, float *scale)
{
    glfwGetFramebufferSize(window->handle, width, height);
    glfwGetWindowContentScale(window->handle, NULL, scale);
}

bool vw_window_wait(vw_window *window, double seconds)
{
    if (seconds > 0 && !window->is_stale)
        glfwWaitEventsTimeout(seconds);
    else
        glfwPollEvents();
    return window->is_stale;
}

void vw_window_wake(void)
{
    glfwPostEmptyEvent();
}

vw_user_input vw_window_take_input(vw_window *window)
{
    glfwPollEvents();
    const vw_user_input taken = window->input;
    window->input = (vw_user_input){0};
    window->is_stale = false;
    return taken;
}

void vw_window_present(vw_window *window)
{
    glfwSwapBuffers(window->handle);
}
