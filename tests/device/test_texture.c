/* Textures on a real GPU. Their texels are a linear function, which linear filtering reproduces. */
#include "support/devices.h"

#include <voxweld/kernel.h>
#include <voxweld/memory.h>
#include <voxweld/texture.h>

static const char SOURCE[] =
    "__global__ void flat(cudaTextureObject_t texture, float x, float y, float z, float4 *out)\n"
    "{ *out = tex2D<float4>(texture, x, y); }\n"
    "__global__ void solid(cudaTextureObject_t texture, float x, float y, float z, float4 *out)\n"
    "{ *out = tex3D<float4>(texture, x, y, z); }\n";

enum {
    WIDTH = 5,
    HEIGHT = 4,
    DEPTH = 3,
};

/* Of the texel whose indices are x, y and z. */
static double value_at(double x, double y, double z)
{
    return x + 10 * y + 100 * z;
}

static float sample(vw_context *context, const vw_texture *texture, int dimensions, float at[3],
                    int channel)
{
    vw_module *module;
    vw_kernel *kernel;
    void *out;
    float channels[4];
    uint64_t handle = vw_texture_handle(texture);
    assert_ok(vw_module_compile(context, SOURCE, NULL, &module));
    assert_ok(vw_module_kernel(module, dimensions == 2 ? "flat" : "solid", &kernel));
    assert_ok(vw_allocate(context, sizeof channels, &out));
    assert_ok(vw_kernel_launch(kernel, NULL, (void *[]){&handle, &at[0], &at[1], &at[2], &out}));
    assert_ok(vw_download(context, channels, out, sizeof channels));
    assert_ok(vw_free(context, out));
    vw_module_destroy(&module);
    return channels[channel];
}

/* With padding after each row and each slice. */
static float padded[DEPTH][HEIGHT + 2][WIDTH + 3];

static vw_tensor ramp(int dimensions)
{
    for (int z = 0; z < DEPTH; z++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                padded[z][y][x] = (float)value_at(x, y, z);
    const int64_t row = WIDTH + 3;
    if (dimensions == 2)
        return (vw_tensor){padded, {0}, VW_FLOAT32, 2, {HEIGHT, WIDTH}, {row, 1}};
    return (vw_tensor){
        padded, {0}, VW_FLOAT32, 3, {DEPTH, HEIGHT, WIDTH}, {(HEIGHT + 2) * row, row, 1}};
}

static void check_filters(vw_context *context, const vw_tensor *texels)
{
    uint64_t seed = 1;
    for (vw_texture_filter filter = 0; filter <= VW_FILTER_LINEAR; filter++) {
        vw_texture_options options = vw_texture_defaults();
        options.dimensions = texels->rank;
        options.filter = filter;
        vw_texture *texture;
        assert_ok(vw_texture_create(context, texels, &options, &texture));
        for (int trial = 0; trial < 10; trial++) {
            const int last[3] = {WIDTH - 1, HEIGHT - 1, texels->rank == 3 ? DEPTH - 1 : 0};
            float at[3];
            double index[3];
            for (int axis = 0; axis < 3; axis++) { /* quarters, whose weights are exact */
                const double quarters = floor(random_uniform(&seed, 0, 4 * last[axis] + 1));
                at[axis] = (float)(quarters / 4 + 0.5);
                index[axis] = filter == VW_FILTER_LINEAR ? quarters / 4 : floorf(at[axis]);
            }
            assert_near(sample(context, texture, texels->rank, at, 0),
                        value_at(index[0], index[1], index[2]), 1e-3);
        }
        vw_texture_destroy(&texture);
    }
}

static void images_and_volumes_are_filtered_from_host_or_device(void **state)
{
    vw_context *context = *state;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        vw_tensor texels = ramp(dimensions);
        check_filters(context, &texels);
        assert_ok(vw_allocate(context, sizeof padded, &texels.data));
        assert_ok(vw_copy(context, texels.data, padded, sizeof padded));
        texels.device = vw_context_device(context);
        check_filters(context, &texels);
        assert_ok(vw_free(context, texels.data));
    }
}

static void each_edge_reads_its_own_texel(void **state)
{
    const vw_tensor texels = ramp(2);
    const double expected[] = {[VW_EDGE_CLAMP] = value_at(WIDTH - 1, 1, 0),
                               [VW_EDGE_ZERO] = 0,
                               [VW_EDGE_WRAP] = value_at(1, 1, 0),
                               [VW_EDGE_MIRROR] = value_at(WIDTH - 2, 1, 0)};
    for (vw_texture_edge edge = 0; edge <= VW_EDGE_MIRROR; edge++) {
        vw_texture_options options = vw_texture_defaults();
        options.edge = edge;
        options.normalized = true;
        vw_texture *texture;
        assert_ok(vw_texture_create(*state, &texels, &options, &texture));
        float beyond[3] = {(WIDTH + 1.5F) / WIDTH, 1.5F / HEIGHT};
        assert_near(sample(*state, texture, 2, beyond, 0), expected[edge], 0);
        vw_texture_destroy(&texture);
    }
}

static void integer_channels_are_fractions_and_can_be_replaced(void **state)
{
    uint8_t bytes[4] = {0, 51, 102, 255};
    uint16_t words[2] = {0, 13107};
    const vw_tensor rgba = vw_tensor_image(bytes, VW_UINT8, 1, 1, 4);
    const vw_tensor pair = vw_tensor_image(words, VW_UINT16, 1, 1, 2);
    float centre[3] = {0.5F, 0.5F};
    vw_texture *texture;
    assert_ok(vw_texture_create(*state, &rgba, NULL, &texture));
    assert_near(sample(*state, texture, 2, centre, 2), 0.4, 1e-6);
    bytes[2] = 204;
    assert_ok(vw_texture_write(texture, &rgba));
    assert_near(sample(*state, texture, 2, centre, 2), 0.8, 1e-6);
    assert_fails(vw_texture_write(texture, &pair), VW_ERROR_ARGUMENT, "not the texture's");
    vw_texture_destroy(&texture);
    assert_ok(vw_texture_create(*state, &pair, NULL, &texture));
    assert_near(sample(*state, texture, 2, centre, 1), 0.2, 1e-6);
    vw_texture_destroy(&texture);

    const vw_tensor endless = vw_tensor_image(bytes, VW_UINT8, 1 << 20, 1, 1);
    assert_fails(vw_texture_create(*state, &endless, NULL, &texture), VW_ERROR_ARGUMENT,
                 "too many");
    const vw_tensor wide = vw_tensor_image(&(double){0}, VW_FLOAT64, 1, 1, 1);
    assert_fails(vw_texture_create(*state, &wide, NULL, &texture), VW_ERROR_ARGUMENT,
                 "not float64");
}

int main(void)
{
    setenv("VOXWELD_CACHE_DIR", scratch_path("cache").text, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_and_volumes_are_filtered_from_host_or_device),
        cmocka_unit_test(each_edge_reads_its_own_texel),
        cmocka_unit_test(integer_channels_are_fractions_and_can_be_replaced),
    };
    return run_on_gpu(tests);
}
