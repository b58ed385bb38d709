#include "io/fixtures.h"

#include "io/image.h"

#include <png.h>

static vw_image make_noise(uint64_t *seed, vw_image_kind kind, int width, int height)
{
    vw_image image = {0};
    assert_ok(vw_image_reserve(&image, kind, width, height));
    for (size_t i = 0; i < image.capacity; i++)
        ((uint8_t *)image.pixels.data)[i] = (uint8_t)random_uniform(seed, 0, 256);
    return image;
}

static void png_keeps_every_bit_at_any_size(void **state)
{
    (void)state;
    uint64_t seed = 1;
    const test_path path = scratch_path("noise.png");
    vw_image read = {0};
    for (int i = 0; i < 20; i++) {
        const vw_image_kind kind = i % 2 ? VW_IMAGE_COLOR : VW_IMAGE_DEPTH;
        vw_image written = make_noise(&seed, kind, (int)random_uniform(&seed, 1, 70),
                                      (int)random_uniform(&seed, 1, 70));
        assert_ok(vw_image_write(path.text, &written.pixels));
        assert_ok(vw_image_read(path.text, kind, &read));
        assert_memory_equal(read.pixels.shape, written.pixels.shape, sizeof read.pixels.shape);
        assert_memory_equal(read.pixels.data, written.pixels.data, written.capacity);
        vw_image_release(&written);
    }
    vw_image_release(&read);
}

/* Two pixels, by libpng's own writer. */
static test_path write_with_libpng(png_uint_32 format, const void *pixels, const void *palette)
{
    const test_path path = scratch_path("libpng.png");
    png_image png = {.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = format};
    png.colormap_entries = palette ? 2 : 0;
    assert_true(png_image_write_to_file(&png, path.text, 0, pixels, 0, palette));
    return path;
}

static void every_kind_of_png_is_converted(void **state)
{
    (void)state;
    static const struct {
        png_uint_32 format;
        uint8_t pixels[8], rgb[6];
    } CASES[] = {
        {PNG_FORMAT_GRAY, {7, 200}, {7, 7, 7, 200, 200, 200}},
        {PNG_FORMAT_GA, {7, 0, 200, 99}, {7, 7, 7, 200, 200, 200}},
        {PNG_FORMAT_RGBA, {1, 2, 3, 0, 4, 5, 6, 99}, {1, 2, 3, 4, 5, 6}},
        {PNG_FORMAT_RGBA_COLORMAP, {1, 0}, {50, 60, 70, 10, 20, 30}},
    };
    static const uint8_t PALETTE[] = {10, 20, 30, 40, 50, 60, 70, 80};
    vw_image image = {0};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const bool mapped = CASES[i].format & PNG_FORMAT_FLAG_COLORMAP;
        const test_path path =
            write_with_libpng(CASES[i].format, CASES[i].pixels, mapped ? PALETTE : NULL);
        assert_ok(vw_image_read(path.text, VW_IMAGE_COLOR, &image));
        assert_memory_equal(image.pixels.data, CASES[i].rgb, 6);
        assert_fails(vw_image_read(path.text, VW_IMAGE_DEPTH, &image), VW_ERROR_FORMAT, "16-bit");
    }
    const uint16_t depths[] = {0x1234, 0xff00};
    const test_path path = write_with_libpng(PNG_FORMAT_LINEAR_Y, depths, NULL);
    assert_ok(vw_image_read(path.text, VW_IMAGE_DEPTH, &image));
    assert_memory_equal(image.pixels.data, depths, sizeof depths);
    vw_image_release(&image);
}

static void jpeg_keeps_the_colour_and_is_no_depth(void **state)
{
    (void)state;
    uint8_t pixels[] = {200, 100, 30};
    const test_path path = scratch_path("orange.JPG");
    const vw_tensor orange = vw_tensor_image(pixels, VW_UINT8, 1, 1, 3);
    assert_ok(vw_image_write(path.text, &orange));
    vw_image image = {0};
    assert_ok(vw_image_read(path.text, VW_IMAGE_COLOR, &image));
    for (int i = 0; i < 3; i++)
        assert_near(((uint8_t *)image.pixels.data)[i], pixels[i], 2);
    assert_fails(vw_image_read(path.text, VW_IMAGE_DEPTH, &image), VW_ERROR_FORMAT, "a JPEG");
    vw_image_release(&image);
}

static void a_file_cut_anywhere_is_an_error_that_names_it(void **state)
{
    (void)state;
    uint64_t seed = 2;
    vw_image noise = make_noise(&seed, VW_IMAGE_COLOR, 96, 64);
    vw_image read = {0};
    for (int i = 0; i < 40; i++) {
        const test_path path = scratch_path("cut-%d.%s", i, i % 2 ? "jpg" : "png");
        assert_ok(vw_image_write(path.text, &noise.pixels));
        cut_file(path.text, i < 2 ? 0 : random_uniform(&seed, 0, 0.999));
        assert_fails(vw_image_read(path.text, VW_IMAGE_COLOR, &read), VW_ERROR_FORMAT, path.text);
    }
    vw_image_release(&read);
    vw_image_release(&noise);
}

static void other_files_are_refused_with_the_cause(void **state)
{
    (void)state;
    vw_image image = {0};
    const test_path path = scratch_path("other.png");
    assert_fails(vw_image_read(path.text, VW_IMAGE_DEPTH, &image), VW_ERROR_FILE, "No such file");
    write_text(path.text, "<html>");
    assert_fails(vw_image_read(path.text, VW_IMAGE_DEPTH, &image), VW_ERROR_FORMAT, "none of PNG");

    static uint16_t row[VW_MAX_IMAGE_SIDE + 1];
    const vw_tensor wide = vw_tensor_image(row, VW_UINT16, VW_MAX_IMAGE_SIDE + 1, 1, 1);
    assert_ok(vw_image_write(path.text, &wide));
    assert_fails(vw_image_read(path.text, VW_IMAGE_DEPTH, &image), VW_ERROR_FORMAT, "16385x1");
    assert_null(image.pixels.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_keeps_every_bit_at_any_size),
        cmocka_unit_test(every_kind_of_png_is_converted),
        cmocka_unit_test(jpeg_keeps_the_colour_and_is_no_depth),
        cmocka_unit_test(a_file_cut_anywhere_is_an_error_that_names_it),
        cmocka_unit_test(other_files_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
