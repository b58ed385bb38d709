/* The part of GLFW 3.3 that we use, declared and checked as opengl_lists.h is. */
#ifndef VW_VIEW_GLFW_LISTS_H
#define VW_VIEW_GLFW_LISTS_H

typedef struct GLFWwindow GLFWwindow;
typedef struct GLFWmonitor GLFWmonitor;

typedef void glfw_window_fn(GLFWwindow *);
typedef void glfw_key_fn(GLFWwindow *, int key, int scancode, int action, int modifiers);
typedef void glfw_char_fn(GLFWwindow *, unsigned character);
typedef void glfw_button_fn(GLFWwindow *, int button, int action, int modifiers);
typedef void glfw_pair_fn(GLFWwindow *, double x, double y);
typedef void glfw_size_fn(GLFWwindow *, int width, int height);

#define VW_GLFW_FUNCTIONS(X)                                                                       \
    X(GLFWwindow *, glfwCreateWindow, (int, int, const char *, GLFWmonitor *, GLFWwindow *))       \
    X(void, glfwDefaultWindowHints, (void))                                                        \
    X(void, glfwDestroyWindow, (GLFWwindow *))                                                     \
    X(GLFWwindow *, glfwGetCurrentContext, (void))                                                 \
    X(int, glfwGetError, (const char **))                                                          \
    X(void, glfwGetFramebufferSize, (GLFWwindow *, int *, int *))                                  \
    X(void, glfwGetWindowContentScale, (GLFWwindow *, float *, float *))                           \
    X(void, glfwGetWindowSize, (GLFWwindow *, int *, int *))                                       \
    X(void *, glfwGetWindowUserPointer, (GLFWwindow *))                                            \
    X(int, glfwInit, (void))                                                                       \
    X(void, glfwMakeContextCurrent, (GLFWwindow *))                                                \
    X(void, glfwPollEvents, (void))                                                                \
    X(void, glfwPostEmptyEvent, (void))                                                            \
    X(glfw_char_fn *, glfwSetCharCallback, (GLFWwindow *, glfw_char_fn *))                         \
    X(glfw_pair_fn *, glfwSetCursorPosCallback, (GLFWwindow *, glfw_pair_fn *))                    \
    X(glfw_size_fn *, glfwSetFramebufferSizeCallback, (GLFWwindow *, glfw_size_fn *))              \
    X(glfw_key_fn *, glfwSetKeyCallback, (GLFWwindow *, glfw_key_fn *))                            \
    X(glfw_button_fn *, glfwSetMouseButtonCallback, (GLFWwindow *, glfw_button_fn *))              \
    X(glfw_pair_fn *, glfwSetScrollCallback, (GLFWwindow *, glfw_pair_fn *))                       \
    X(glfw_window_fn *, glfwSetWindowCloseCallback, (GLFWwindow *, glfw_window_fn *))              \
    X(glfw_window_fn *, glfwSetWindowRefreshCallback, (GLFWwindow *, glfw_window_fn *))            \
    X(void, glfwSetWindowUserPointer, (GLFWwindow *, void *))                                      \
    X(void, glfwSwapBuffers, (GLFWwindow *))                                                       \
    X(void, glfwSwapInterval, (int))                                                               \
    X(void, glfwWaitEventsTimeout, (double))                                                       \
    X(void, glfwWindowHint, (int, int))

#define VW_GLFW_CONSTANTS(X)                                                                       \
    X(GLFW_CONTEXT_VERSION_MAJOR, 0x22002)                                                         \
    X(GLFW_CONTEXT_VERSION_MINOR, 0x22003)                                                         \
    X(GLFW_KEY_DOWN, 264)                                                                          \
    X(GLFW_KEY_ESCAPE, 256)                                                                        \
    X(GLFW_KEY_LEFT, 263)                                                                          \
    X(GLFW_KEY_RIGHT, 262)                                                                         \
    X(GLFW_KEY_UP, 265)                                                                            \
    X(GLFW_MOD_SHIFT, 1)                                                                           \
    X(GLFW_MOUSE_BUTTON_LEFT, 0)                                                                   \
    X(GLFW_OPENGL_CORE_PROFILE, 0x32001)                                                           \
    X(GLFW_OPENGL_PROFILE, 0x22008)                                                                \
    X(GLFW_RELEASE, 0)

#endif
