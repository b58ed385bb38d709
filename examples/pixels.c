/* A kernel of our own fills a pixel buffer, which is shown as a texture. With a file's name, it
 * saves one frame there and opens no window. */
#include <voxweld/voxweld.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 1280,
    HEIGHT = 720,
};

static const char SOURCE[] =
    "__global__ void julia(uchar4 *pixels, int width, int height, float time)\n"
    "{\n"
    "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i >= width * height)\n"
    "        return;\n"
    "    float x = 2.2f * (i % width - width / 2) / height;\n"
    "    float y = 2.2f * (i / width - height / 2) / height;\n"
    "    int steps = 0;\n"
    "    for (; steps < 85 && x * x + y * y < 4; steps++) {\n"
    "        const float real = x * x - y * y + 0.79f * cosf(time);\n"
    "        y = 2 * x * y + 0.79f * sinf(time);\n"
    "        x = real;\n"
    "    }\n"
    "    pixels[i] = make_uchar4(3 * steps, min(255, 6 * steps), min(255, 12 * steps), 255);\n"
    "}\n";

static void check(vw_status status)
{
    if (status != VW_OK) {
        fprintf(stderr, "%s\n", vw_last_error());
        exit(1);
    }
}

static void fill(vw_context *context, vw_kernel *kernel, vw_shared *pixels, float time)
{
    vw_tensor mapped;
    int width = WIDTH, height = HEIGHT;
    const vw_launch_options shape = vw_launch_over(width * height, 256);
    check(vw_shared_map(&pixels, 1, VW_ACCESS_WRITE, &mapped));
    if (kernel)
        check(vw_kernel_launch(kernel, &shape, (void *[]){&mapped.data, &width, &height, &time}));
    else
        check(vw_fill(context, mapped.data, 128, sizeof(uint8_t[HEIGHT][WIDTH][4])));
    check(vw_shared_unmap(&pixels, 1));
}

int main(int argc, char **argv)
{
    vw_viewer *viewer;
    vw_viewer_options options = vw_viewer_defaults();
    options.headless = argc > 1;
    check(vw_viewer_open(&options, &viewer));
    vw_sharing *sharing = vw_viewer_sharing(viewer);
    vw_shared *pixels;
    check(vw_shared_create(sharing, VW_SHARED_PIXELS, VW_UINT8, 3, (int64_t[]){HEIGHT, WIDTH, 4},
                           &pixels));
    check(vw_viewer_add_image(viewer, pixels));

    vw_context *context = vw_sharing_get_info(sharing)->context;
    vw_module *module = NULL;
    vw_kernel *kernel = NULL;
    if (vw_context_device(context).type == VW_DEVICE_CUDA) {
        check(vw_module_compile(context, SOURCE, NULL, &module));
        check(vw_module_kernel(module, "julia", &kernel));
    } else {
        puts("The kernel needs a GPU, so the pixels are filled with grey.");
    }
    for (int frame = 0; frame == 0 || vw_viewer_is_open(viewer); frame++) {
        fill(context, kernel, pixels, 2.95f + 0.003f * (float)frame);
        check(vw_viewer_draw(viewer));
    }
    if (options.headless)
        check(vw_viewer_write(viewer, argv[1]));
    vw_module_destroy(&module);
    vw_shared_destroy(&pixels);
    vw_viewer_close(&viewer);
}
