#include "io/image.h"

#include "core/path.h"
#include "io/image_codec.h"

#include <voxweld/geometry.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static const struct {
    const char *signature;
    vw_status (*decode)(FILE *file, vw_image_kind kind, vw_image *image);
} FORMATS[] = {
    {VW_PNG_SIGNATURE, vw_png_decode},
    {VW_JPEG_SIGNATURE, vw_jpeg_decode},
};

/* Leaves `*is_picture` false if it is none of those formats. */
static vw_status decode(FILE *file, vw_image_kind kind, vw_image *image, bool *is_picture)
{
    char start[8] = {0};
    if (fread(start, 1, sizeof start, file) == 0)
        return ferror(file) ? VW_FAIL(VW_ERROR_FILE, "%s", strerror(errno))
                            : VW_FAIL(VW_ERROR_FORMAT, "the file is empty");
    rewind(file);
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        *is_picture = memcmp(start, FORMATS[i].signature, strlen(FORMATS[i].signature)) == 0;
        if (*is_picture)
            return FORMATS[i].decode(file, kind, image);
    }
    return VW_OK;
}

vw_status vw_image_read(const char *path, vw_image_kind kind, vw_image *image)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return vw_file_error("open", path, errno);
    bool is_picture = false;
    const vw_status status = decode(file, kind, image, &is_picture);
    fclose(file);
    if (status != VW_OK)
        return VW_FAIL(status, "cannot read %s: %s", path, vw_last_error());
    return is_picture ? VW_OK : vw_array_image_read(path, kind, image);
}

vw_status vw_image_expect(FILE *file, int width, int height, double least_bits_per_pixel)
{
    struct stat about;
    if (fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode) &&
        least_bits_per_pixel * width * height > CHAR_BIT * (double)about.st_size)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "the file is cut short or damaged: it is too small for %dx%d pixels", width,
                       height);
    return VW_OK;
}

vw_status vw_image_reserve_as(vw_image *image, vw_dtype dtype, int width, int height, int channels)
{
    if (width < 1 || width > VW_MAX_IMAGE_SIDE || height < 1 || height > VW_MAX_IMAGE_SIDE)
        return VW_FAIL(VW_ERROR_FORMAT, "the image is %dx%d pixels; each side must be 1 to %d",
                       width, height, VW_MAX_IMAGE_SIDE);
    const size_t bytes = (size_t)width * (size_t)height * (size_t)channels * vw_dtype_size(dtype);
    if (bytes > image->capacity) {
        vw_image_release(image);
        image->pixels.data = malloc(bytes);
        if (!image->pixels.data)
            return VW_OUT_OF_MEMORY();
        image->capacity = bytes;
    }
    image->pixels = vw_tensor_image(image->pixels.data, dtype, width, height, channels);
    image->asks_for_turn = image->had_fractions = false;
    return VW_OK;
}

vw_status vw_image_reserve(vw_image *image, vw_image_kind kind, int width, int height)
{
    return kind == VW_IMAGE_DEPTH ? vw_image_reserve_as(image, VW_UINT16, width, height, 1)
                                  : vw_image_reserve_as(image, VW_UINT8, width, height, 3);
}

void vw_image_release(vw_image *image)
{
    free(image->pixels.data);
    *image = (vw_image){0};
}

bool vw_is_jpeg_name(const char *path)
{
    return vw_path_ends_in(path, ".jpg") || vw_path_ends_in(path, ".jpeg");
}

bool vw_png_holds(const vw_tensor *pixels)
{
    const int channels = vw_image_channels(pixels);
    return (pixels->dtype == VW_UINT8 || pixels->dtype == VW_UINT16) && channels >= 1 &&
           channels <= 4;
}

bool vw_jpeg_holds(const vw_tensor *pixels)
{
    const int channels = vw_image_channels(pixels);
    return pixels->dtype == VW_UINT8 && (channels == 1 || channels == 3);
}

vw_status vw_image_write(const char *path, const vw_tensor *pixels)
{
    const bool jpeg = vw_is_jpeg_name(path);
    if (jpeg ? !vw_jpeg_holds(pixels) : !vw_png_holds(pixels))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "cannot write %s: PNG takes 1 to 4 channels of 8 or 16 bits, and JPEG only "
                       "RGB or grey of 8",
                       path);
    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    const vw_status status = jpeg ? vw_jpeg_encode(pixels, output) : vw_png_encode(pixels, output);
    if (status == VW_OK)
        return vw_output_commit(&output);
    vw_output_discard(&output);
    return VW_FAIL(status, "cannot write %s: %s", path, vw_last_error());
}
