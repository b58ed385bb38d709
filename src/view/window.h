/* A window with an OpenGL context, through GLFW, and what the user does in it. */
#ifndef VW_VIEW_WINDOW_H
#define VW_VIEW_WINDOW_H

#include <voxweld/core.h>

typedef struct vw_window vw_window;

/* Since it was last taken. Movements are in heights of the window, to the right and down. */
typedef struct vw_user_input {
    double orbit[2], pan[2];
    double zoom;    /* notches of the wheel, away from the user */
    char typed[32]; /* ASCII, in lower case, with a terminator; Escape is 'q' */
    bool closed;
} vw_user_input;

static inline bool vw_input_moves(const vw_user_input *input)
{
    return input->orbit[0] || input->orbit[1] || input->pan[0] || input->pan[1] || input->zoom;
}

/* Whether GLFW is installed. */
vw_status vw_window_load(void);

/* Its context is made current. With no display it is VW_ERROR_UNAVAILABLE. */
vw_status vw_window_open(int width, int height, const char *title, vw_window **window);

void vw_window_close(vw_window **window);

void vw_window_make_current(vw_window *window);

/* If the current context is that of one of our windows, leaves none current. */
void vw_window_leave(void);

/* In pixels. `scale` is how much larger than usual the desktop draws text. */
void vw_window_measure(const vw_window *window, int *width, int *height, float *scale);

/* Waits up to `seconds` for something to happen. Returns whether it needs to be drawn again. */
bool vw_window_wait(vw_window *window, double seconds);

/* Ends the wait of any window. Any thread may call it while one is open. */
void vw_window_wake(void);

vw_user_input vw_window_take_input(vw_window *window);

/* Shows what was drawn, at the display's next refresh. */
void vw_window_present(vw_window *window);

#endif
