/* PNG, through libpng. It reports a failure by a long jump, so the functions that catch one own
 * nothing, and their callers clean up. */
#include "io/image_codec.h"

#include <png.h>
#include <zlib.h>

static void on_error(png_structp png, png_const_charp message)
{
    vw_set_error("the PNG is damaged (%s)", message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that we do not use, such as colour profiles. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size)
{
    if (fread(bytes, 1, size, png_get_io_ptr(png)) != size)
        png_error(png, "the file is cut short");
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size)
{
    vw_output_write(png_get_io_ptr(png), bytes, size);
}

static void skip_flush(png_structp png)
{
    (void)png;
}

/* PNG's 16-bit samples are big-endian. */
static void use_host_byte_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

static vw_status choose_conversion(png_structp png, png_infop info, vw_image_kind kind)
{
    if (kind == VW_IMAGE_AS_STORED) {
        if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
            vw_log(VW_LOG_NOTICE, "a PNG with a palette is read as its colours, not its indices");
        png_set_expand(png);
        use_host_byte_order(png);
        return VW_OK;
    }
    png_set_strip_alpha(png);
    if (kind == VW_IMAGE_COLOR) {
        png_set_expand(png);
        png_set_scale_16(png);
        png_set_gray_to_rgb(png);
        return VW_OK;
    }
    const int bits = png_get_bit_depth(png, info);
    const bool colored = png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR;
    if (bits != 16 || colored)
        return VW_FAIL(VW_ERROR_FORMAT, "it is %d-bit %s, and depth must be 16-bit grey", bits,
                       colored ? "colour" : "grey");
    use_host_byte_order(png);
    return VW_OK;
}

static vw_status read_pixels(png_structp png, png_infop info, vw_image_kind kind, vw_image *image)
{
    /* Text and profiles would be inflated and kept, to gigabytes. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    VW_TRY(choose_conversion(png, info, kind));
    const int width = (int)png_get_image_width(png, info);
    const int height = (int)png_get_image_height(png, info);
    const double stored_bits = png_get_bit_depth(png, info) * png_get_channels(png, info);
    VW_TRY(vw_image_expect(png_get_io_ptr(png), width, height, stored_bits / VW_MAX_DEFLATE_RATIO));
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const vw_dtype dtype = png_get_bit_depth(png, info) == 16 ? VW_UINT16 : VW_UINT8;
    VW_TRY(vw_image_reserve_as(image, dtype, width, height, png_get_channels(png, info)));
    for (int pass = 0; pass < passes; pass++)
        for (int row = 0; row < height; row++)
            png_read_row(png, vw_image_row(&image->pixels, row), NULL);
    png_read_end(png, NULL); /* checks the last checksum */
    return VW_OK;
}

static vw_status try_read(png_structp png, png_infop info, vw_image_kind kind, vw_image *image)
{
    if (setjmp(png_jmpbuf(png)))
        return VW_ERROR_FORMAT;
    return read_pixels(png, info, kind, image);
}

vw_status vw_png_decode(FILE *file, vw_image_kind kind, vw_image *image)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, file, read_bytes);
    const vw_status status = info ? try_read(png, info, kind, image) : VW_OUT_OF_MEMORY();
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static void write_pixels(png_structp png, png_infop info, const vw_tensor *pixels)
{
    static const int COLOR_TYPES[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                      PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_IHDR(png, info, (png_uint_32)pixels->shape[1], (png_uint_32)pixels->shape[0],
                 pixels->dtype == VW_UINT16 ? 16 : 8, COLOR_TYPES[vw_image_channels(pixels) - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_write_info(png, info);
    use_host_byte_order(png);
    for (int64_t row = 0; row < pixels->shape[0]; row++)
        png_write_row(png, vw_image_row(pixels, row));
    png_write_end(png, NULL);
}

static vw_status try_write(png_structp png, png_infop info, const vw_tensor *pixels)
{
    if (setjmp(png_jmpbuf(png)))
        return VW_ERROR_FILE;
    write_pixels(png, info, pixels);
    return VW_OK;
}

vw_status vw_png_encode(const vw_tensor *pixels, vw_output *output)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, output, write_bytes, skip_flush);
    const vw_status status = info ? try_write(png, info, pixels) : VW_OUT_OF_MEMORY();
    png_destroy_write_struct(&png, &info);
    return status;
}
