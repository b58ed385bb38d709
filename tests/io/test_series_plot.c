#include "io/fixtures.h"

#include "io/canvas.h"

#include <voxweld/series.h>

static vw_image plot(const vw_series_set *set, const vw_series_set *averages)
{
    const test_path path = scratch_path("plot.png");
    assert_ok(vw_series_plot(path.text, set, set, averages));
    vw_image image = {0};
    assert_ok(vw_image_read(path.text, VW_IMAGE_COLOR, &image));
    return image;
}

/* The mean row of the average's deep blue in a column of pixels, or NaN. */
static double row_of_average(const vw_image *image, double share_of_width)
{
    const int64_t column = (int64_t)(share_of_width * (double)image->pixels.shape[1]);
    double sum = 0;
    int count = 0;
    for (int64_t row = 0; row < image->pixels.shape[0]; row++) {
        const uint8_t *rgb =
            (uint8_t *)image->pixels.data + row * image->pixels.strides[0] + 3 * column;
        if (rgb[0] < 40 && rgb[2] > 140) {
            sum += (double)row;
            count++;
        }
    }
    return count ? sum / count : NAN;
}

static void the_average_is_on_the_right_with_its_gaps(void **state)
{
    (void)state;
    vw_series series[] = {{2, (double[]){0, 1}, NULL}, {1, (double[]){0.5}, NULL}};
    vw_series rising = {7, (double[]){0, 0.1, 0.3, NAN, 0.7, 0.9, 1}, NULL};
    vw_image image = plot(&(vw_series_set){2, 1, series}, &(vw_series_set){1, 1, &rising});
    assert_below(row_of_average(&image, 0.95) + 100, row_of_average(&image, 0.56));
    assert_true(isnan(row_of_average(&image, 0.75)));
    assert_true(isnan(row_of_average(&image, 0.25)));
    vw_image_release(&image);
}

static void rows_are_capped_and_any_values_are_drawn(void **state)
{
    (void)state;
    double extremes[] = {-1e308, 1e308, INFINITY, NAN, 0, 0};
    vw_series series[40];
    for (int i = 0; i < 40; i++)
        series[i] = (vw_series){i % 3 ? 1 : 2, &extremes[i % 3 * 2], i % 2 ? "\xc3\xa9" : "b"};
    const vw_series_set all = {40, 2, series};
    vw_image capped = plot(&all, &all);
    vw_image eight = plot(&all, &(vw_series_set){8, 2, series});
    assert_int_equal(capped.capacity, eight.capacity);
    assert_memory_not_equal(capped.pixels.data, eight.pixels.data, eight.capacity); /* the note */
    vw_image_release(&capped);
    vw_image_release(&eight);
    assert_fails(vw_series_plot("a.png", &all, NULL, &all), VW_ERROR_ARGUMENT, "`after`");
}

static vw_image draw_byte(int byte)
{
    const float white[3] = {255, 255, 255};
    vw_canvas *canvas;
    assert_ok(vw_canvas_create(20, 24, white, white, &canvas));
    vw_canvas_text(canvas, 3, 17, 14, (const float[3]){0}, (const char[]){(char)byte, '\0'});
    vw_image image = {0};
    assert_ok(vw_canvas_finish(canvas, &image));
    vw_canvas_destroy(&canvas);
    return image;
}

static void each_printable_byte_has_its_own_glyph(void **state)
{
    (void)state;
    vw_image glyphs[256];
    for (int byte = 1; byte < 256; byte++)
        glyphs[byte] = draw_byte(byte);
    const size_t size = glyphs[1].capacity;
    for (int byte = 1; byte < 256; byte++) {
        if (byte < ' ' || byte > '~')
            assert_memory_equal(glyphs[byte].pixels.data, glyphs['?'].pixels.data, size);
        for (int other = ' '; other < byte && byte <= '~'; other++)
            assert_memory_not_equal(glyphs[byte].pixels.data, glyphs[other].pixels.data, size);
    }
    for (int byte = 1; byte < 256; byte++)
        vw_image_release(&glyphs[byte]);
    assert_near(vw_font_width(14, "M"), 12, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_average_is_on_the_right_with_its_gaps),
        cmocka_unit_test(rows_are_capped_and_any_values_are_drawn),
        cmocka_unit_test(each_printable_byte_has_its_own_glyph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
