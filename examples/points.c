/* A million points, coloured for each frame by a kernel of our own, which writes straight into the
 * buffer that OpenGL draws. With a file's name, it saves one frame there and opens no window. */
#include <voxweld/voxweld.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 1000
};

static const char SOURCE[] =
    "__global__ void paint(const float3 *points, uchar4 *colors, int count, float time)\n"
    "{\n"
    "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i >= count)\n"
    "        return;\n"
    "    const float wave = sinf(20 * hypotf(points[i].x, points[i].y) - time);\n"
    "    colors[i] = make_uchar4(128 + 127 * wave, 160, 128 - 127 * wave, 255);\n"
    "}\n";

static void check(vw_status status)
{
    if (status != VW_OK) {
        fprintf(stderr, "%s\n", vw_last_error());
        exit(1);
    }
}

/* At first they are coloured by their height. */
static const vw_layer *add_hills(vw_viewer *viewer)
{
    static float points[SIDE][SIDE][3], heights[SIDE * SIDE];
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            float *point = points[row][column];
            point[0] = 2.0f * (float)column / SIDE - 1;
            point[1] = 2.0f * (float)row / SIDE - 1;
            point[2] = heights[row * SIDE + column] =
                0.15f * sinf(5 * point[0]) * cosf(4 * point[1]);
        }
    }
    const vw_tensor positions = vw_tensor_image(points, VW_FLOAT32, SIDE, SIDE, 3);
    const vw_tensor features = vw_tensor_image(heights, VW_FLOAT32, 1, SIDE * SIDE, 1);
    vw_drawing drawing = vw_drawing_of(&positions);
    drawing.features = &features;
    const vw_layer *layer;
    check(vw_viewer_add(viewer, &drawing, &layer));
    return layer;
}

static void paint(vw_kernel *kernel, const vw_layer *layer, float time)
{
    vw_shared *const buffers[] = {layer->positions, layer->colors};
    vw_tensor mapped[2];
    int count = SIDE * SIDE;
    const vw_launch_options shape = vw_launch_over(count, 256);
    check(vw_shared_map(buffers, 2, VW_ACCESS_READ_WRITE, mapped));
    check(vw_kernel_launch(kernel, &shape,
                           (void *[]){&mapped[0].data, &mapped[1].data, &count, &time}));
    check(vw_shared_unmap(buffers, 2));
}

int main(int argc, char **argv)
{
    vw_viewer *viewer;
    vw_viewer_options options = vw_viewer_defaults();
    options.headless = argc > 1;
    check(vw_viewer_open(&options, &viewer));
    const vw_layer *layer = add_hills(viewer);

    vw_context *context = vw_sharing_get_info(vw_viewer_sharing(viewer))->context;
    vw_module *module = NULL;
    vw_kernel *kernel = NULL;
    if (vw_context_device(context).type == VW_DEVICE_CUDA) {
        check(vw_module_compile(context, SOURCE, NULL, &module));
        check(vw_module_kernel(module, "paint", &kernel));
    } else {
        puts("The kernel needs a GPU, so the colours stay as they are.");
    }
    for (int frame = 0; frame == 0 || vw_viewer_is_open(viewer); frame++) {
        if (kernel)
            paint(kernel, layer, 0.1f * (float)frame);
        check(vw_viewer_draw(viewer));
    }
    if (options.headless)
        check(vw_viewer_write(viewer, argv[1]));
    vw_module_destroy(&module);
    vw_viewer_close(&viewer);
}
