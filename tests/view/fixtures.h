/* OpenGL with no display, and where a camera should put things. */
#ifndef VW_TESTS_VIEW_FIXTURES_H
#define VW_TESTS_VIEW_FIXTURES_H

#include <voxweld/voxweld.h>

#include "support/fixture.h"

enum {
    WIDTH = 203,
    HEIGHT = 150,
};

/* On the current context. With `copy`, a GPU takes the way through the host. */
vw_sharing *open_sharing(bool copy);
vw_viewer_options viewer_options(void); /* of WIDTH by HEIGHT, with y down */
vw_viewer *open_viewer(const vw_viewer_options *options, bool copy);

/* A copy that lasts until the end of the round. */
uint8_t *take_picture(vw_viewer *viewer);

const uint8_t *pixel_at(const uint8_t *picture, int x, int y);
bool is_background(const uint8_t *pixel);

/* Pixels, for the viewer's 45 degrees. */
#define FOCAL (HEIGHT / 2.0 / tan(M_PI / 8))

/* Of a camera at the origin that looks along z. */
void look_along_z(vw_viewer *viewer);
const uint8_t *pixel_of(const uint8_t *picture, double x, double y, double z);

#endif
