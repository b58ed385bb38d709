/* JPEG, through libjpeg. Its own handlers print and exit; ours set the message and jump back to a
 * function that owns nothing, whose caller cleans up. */
#include "io/image_codec.h"

#include "io/exif.h"

#include <setjmp.h>

#include <jerror.h>
#include <jpeglib.h>

enum {
    QUALITY = 90,
    EXIF_MARKER = JPEG_APP0 + 1,
};

typedef struct error_trap {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
} error_trap;

static void on_error(j_common_ptr jpeg)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    vw_set_error("the JPEG is damaged (%s)", message);
    longjmp(((error_trap *)jpeg->err)->escape, 1);
}

/* libjpeg only warns of missing data, and fills it with grey. The two warnings let through here
 * come from webcams and leave the picture whole. */
static void on_message(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR)
        on_error(jpeg);
}

static struct jpeg_error_mgr *set_trap(error_trap *trap)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = on_error;
    trap->manager.emit_message = on_message;
    return &trap->manager;
}

/* In place. Adobe's programs, and those that follow them, store each ink inverted. */
static void cmyk_to_rgb(vw_tensor *pixels, bool inverted)
{
    const int flip = inverted ? 0 : UINT8_MAX;
    uint8_t *bytes = pixels->data;
    for (int64_t i = 0; i < pixels->shape[0] * pixels->shape[1]; i++) {
        const int white = bytes[4 * i + 3] ^ flip;
        for (int ink = 0; ink < 3; ink++)
            bytes[3 * i + ink] = ((bytes[4 * i + ink] ^ flip) * white + UINT8_MAX / 2) / UINT8_MAX;
    }
    *pixels = vw_tensor_image(bytes, VW_UINT8, (int)pixels->shape[1], (int)pixels->shape[0], 3);
}

static vw_status read_pixels(j_decompress_ptr jpeg, FILE *file, vw_image_kind kind, vw_image *image)
{
    jpeg_stdio_src(jpeg, file);
    jpeg_save_markers(jpeg, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    const int width = (int)jpeg->image_width;
    const int height = (int)jpeg->image_height;
    /* Huffman coding spends at least a bit on each block; arithmetic coding has no such floor. */
    VW_TRY(vw_image_expect(file, width, height, jpeg->arith_code ? 0 : 1.0 / DCTSIZE2));

    const bool cmyk = jpeg->out_color_space == JCS_CMYK;
    const bool grey = jpeg->out_color_space == JCS_GRAYSCALE && kind == VW_IMAGE_AS_STORED;
    if (!cmyk && !grey)
        jpeg->out_color_space = JCS_RGB;
    VW_TRY(vw_image_reserve_as(image, VW_UINT8, width, height, cmyk ? 4 : grey ? 1 : 3));
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        image->asks_for_turn |= vw_exif_asks_for_turn(marker->data, marker->data_length);

    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = vw_image_row(&image->pixels, jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (cmyk)
        cmyk_to_rgb(&image->pixels, jpeg->saw_Adobe_marker);
    jpeg_finish_decompress(jpeg);
    return VW_OK;
}

static vw_status try_read(j_decompress_ptr jpeg, FILE *file, vw_image_kind kind, vw_image *image)
{
    if (setjmp(((error_trap *)jpeg->err)->escape))
        return VW_ERROR_FORMAT;
    jpeg_create_decompress(jpeg);
    return read_pixels(jpeg, file, kind, image);
}

vw_status vw_jpeg_decode(FILE *file, vw_image_kind kind, vw_image *image)
{
    if (kind == VW_IMAGE_DEPTH)
        return VW_FAIL(VW_ERROR_FORMAT, "it is a JPEG, and depth must be a 16-bit grey PNG");
    error_trap trap;
    struct jpeg_decompress_struct jpeg = {.err = set_trap(&trap)};
    const vw_status status = try_read(&jpeg, file, kind, image);
    jpeg_destroy_decompress(&jpeg);
    return status;
}

typedef struct destination {
    struct jpeg_destination_mgr manager;
    vw_output *output;
    JOCTET buffer[4096];
} destination;

static void start_buffer(j_compress_ptr jpeg)
{
    destination *self = (destination *)jpeg->dest;
    self->manager.next_output_byte = self->buffer;
    self->manager.free_in_buffer = sizeof self->buffer;
}

static boolean write_full_buffer(j_compress_ptr jpeg)
{
    destination *self = (destination *)jpeg->dest;
    vw_output_write(self->output, self->buffer, sizeof self->buffer);
    start_buffer(jpeg);
    return TRUE;
}

static void write_last_buffer(j_compress_ptr jpeg)
{
    destination *self = (destination *)jpeg->dest;
    vw_output_write(self->output, self->buffer, sizeof self->buffer - self->manager.free_in_buffer);
}

static vw_status try_write(j_compress_ptr jpeg, const vw_tensor *pixels, destination *to)
{
    if (setjmp(((error_trap *)jpeg->err)->escape))
        return VW_ERROR_FILE;
    jpeg_create_compress(jpeg);
    jpeg->dest = &to->manager;
    jpeg->image_width = (JDIMENSION)pixels->shape[1];
    jpeg->image_height = (JDIMENSION)pixels->shape[0];
    jpeg->input_components = vw_image_channels(pixels);
    jpeg->in_color_space = jpeg->input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < jpeg->image_height) {
        JSAMPROW row = vw_image_row(pixels, jpeg->next_scanline);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return VW_OK;
}

vw_status vw_jpeg_encode(const vw_tensor *pixels, vw_output *output)
{
    destination to = {
        .manager = {.init_destination = start_buffer,
                    .empty_output_buffer = write_full_buffer,
                    .term_destination = write_last_buffer},
        .output = output,
    };
    error_trap trap;
    struct jpeg_compress_struct jpeg = {.err = set_trap(&trap)};
    const vw_status status = try_write(&jpeg, pixels, &to);
    jpeg_destroy_compress(&jpeg);
    return status;
}
