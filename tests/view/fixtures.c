#include "view/fixtures.h"

static void assert_path(const vw_sharing *sharing, bool copy)
{
    const char *reason = vw_sharing_get_info(sharing)->copy_reason;
    if (copy || !on_gpu())
        assert_non_null(reason);
    else if (reason && getenv("VOXWELD_TEST_DEVICE"))
        fail_now("the GPU does not share: %s", reason);
}

vw_sharing *open_sharing(bool copy)
{
    vw_sharing *sharing;
    vw_sharing_options options = vw_sharing_defaults();
    options.headless = true;
    options.context = current_context();
    options.copy = copy;
    assert_ok(vw_sharing_open(&options, &sharing));
    assert_path(sharing, copy);
    return sharing;
}

vw_viewer_options viewer_options(void)
{
    vw_viewer_options options = vw_viewer_defaults();
    options.headless = true;
    options.context = current_context();
    options.width = WIDTH;
    options.height = HEIGHT;
    options.up[1] = -1;
    return options;
}

vw_viewer *open_viewer(const vw_viewer_options *options, bool copy)
{
    vw_viewer *viewer;
    const vw_viewer_options usual = viewer_options();
    setenv("VOXWELD_SHARING", copy ? "copy" : "", 1);
    assert_ok(vw_viewer_open(options ? options : &usual, &viewer));
    assert_path(vw_viewer_sharing(viewer), copy);
    return viewer;
}

uint8_t *take_picture(vw_viewer *viewer)
{
    vw_tensor picture;
    assert_ok(vw_viewer_draw(viewer));
    assert_ok(vw_viewer_read(viewer, &picture));
    const size_t pixels = picture.shape[0] * picture.shape[1];
    return memcpy(host_memory(pixels, 3), picture.data, 3 * pixels);
}

const uint8_t *pixel_at(const uint8_t *picture, int x, int y)
{
    assert_true(x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT);
    return picture + 3 * (y * WIDTH + x);
}

bool is_background(const uint8_t *pixel)
{
    return pixel[0] == 36 && pixel[1] == 39 && pixel[2] == 46;
}

void look_along_z(vw_viewer *viewer)
{
    assert_ok(vw_viewer_look(viewer, (double[]){0, 0, 0}, (double[]){0, 0, 2}));
}

const uint8_t *pixel_of(const uint8_t *picture, double x, double y, double z)
{
    return pixel_at(picture, (int)floor(WIDTH / 2.0 + FOCAL * x / z),
                    (int)floor(HEIGHT / 2.0 + FOCAL * y / z));
}
