/* Tells a raster's format, and maps its axes to those of pictures and of NPY. */
#include "core/elements.h"
#include "core/path.h"
#include "core/raster.h"
#include "io/image.h"
#include "io/nifti.h"
#include "io/npy.h"

#include <voxweld/geometry.h>

#include <stdlib.h>

enum {
    MAX_COLOR_CHANNELS = 4,
    DICOM_PREAMBLE_BYTES = 128,
};

/* Makes a raster of [Y, X] or [Z, Y, X], either perhaps with channels last. Takes the data. */
static vw_status adopt_array(vw_tensor array, bool has_channels, vw_raster **raster)
{
    if (!has_channels) {
        array.shape[array.rank] = 1;
        array.strides[array.rank++] = 1;
    }
    const vw_tensor samples = vw_tensor_reversed(&array);
    return vw_raster_adopt(&samples, raster);
}

/* The inverse of adopt_array(), as a view. One channel gives no axis. */
static vw_tensor as_array(const vw_raster *raster)
{
    vw_tensor array = vw_tensor_reversed(&raster->samples);
    if (raster->samples.shape[0] == 1)
        array.rank--;
    return array;
}

static vw_status read_picture(const char *path, vw_raster **raster)
{
    vw_image image = {0};
    const vw_status status = vw_image_read(path, VW_IMAGE_AS_STORED, &image);
    if (status != VW_OK) {
        vw_image_release(&image);
        return status;
    }
    if (image.asks_for_turn)
        vw_log(VW_LOG_NOTICE,
               "%s: read as it is stored, though its EXIF data asks viewers to turn or mirror it",
               path);
    return adopt_array(image.pixels, image.pixels.rank == 3, raster);
}

static vw_status read_npy(const char *path, vw_raster **raster)
{
    vw_tensor array;
    VW_TRY(vw_npy_read(path, &array));
    if (array.rank < 2 || array.rank > 4) {
        free(array.data);
        return VW_FAIL(VW_ERROR_FORMAT,
                       "%s is %s; a raster is [Y, X] or [Z, Y, X], with any channels last", path,
                       vw_shape_of(&array).text);
    }
    const bool is_picture = array.rank == 3 && array.shape[2] <= MAX_COLOR_CHANNELS;
    if (is_picture)
        vw_log(VW_LOG_NOTICE, "%s is %s: taken as an image with its channels last, not a volume",
               path, vw_shape_of(&array).text);
    return adopt_array(array, is_picture || array.rank == 4, raster);
}

static vw_status refuse_format(const vw_input *input)
{
    const char *format = "of an unknown format";
    if (memcmp(input->start + DICOM_PREAMBLE_BYTES, "DICM", 4) == 0)
        format = "DICOM";
    else if (vw_input_starts_with(input, "II") || vw_input_starts_with(input, "MM"))
        format = "TIFF";
    else if (vw_input_starts_with(input, "PK\x03\x04"))
        format = "a ZIP or NPZ archive";
    return VW_FAIL(VW_ERROR_FORMAT,
                   "it is %s; the formats that are read are PNG, JPEG, NIfTI and NPY", format);
}

vw_status vw_raster_read(const char *path, vw_raster **raster)
{
    VW_REQUIRE(raster);
    *raster = NULL;
    VW_REQUIRE(path);
    vw_input input;
    VW_TRY(vw_input_open(path, &input));
    const bool is_npy = vw_input_starts_with(&input, VW_NPY_SIGNATURE);
    if (is_npy || vw_input_starts_with(&input, VW_PNG_SIGNATURE) ||
        vw_input_starts_with(&input, VW_JPEG_SIGNATURE)) {
        VW_TRY(vw_input_close(&input, VW_OK));
        return is_npy ? read_npy(path, raster) : read_picture(path, raster);
    }
    vw_status status =
        vw_is_nifti(&input) ? vw_nifti_decode(&input, raster) : refuse_format(&input);
    status = vw_input_close(&input, status);
    if (status != VW_OK)
        vw_raster_destroy(raster);
    return status;
}

static vw_status write_picture(const char *path, bool jpeg, const vw_raster *raster)
{
    const vw_tensor *samples = &raster->samples;
    const vw_tensor array = as_array(raster);
    const bool suits_png = vw_raster_dimension(raster) == 2 && vw_png_holds(&array) &&
                           array.shape[0] <= VW_MAX_IMAGE_SIDE &&
                           array.shape[1] <= VW_MAX_IMAGE_SIDE;
    if (!suits_png || (jpeg && !vw_jpeg_holds(&array)))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "cannot write %s: the raster is %s %s, channels first, and %s, in 2D and of "
                       "at most %d pixels a side; use %s.nii, .nii.gz or .npy",
                       path, vw_dtype_name(samples->dtype), vw_shape_of(samples).text,
                       jpeg ? "JPEG holds 1 or 3 channels of uint8"
                            : "PNG holds 1 to 4 channels of uint8 or uint16",
                       VW_MAX_IMAGE_SIDE, suits_png ? ".png, " : "");
    vw_tensor pixels;
    VW_TRY(vw_pack_elements(&array, array.dtype, &pixels));
    const vw_status status = vw_image_write(path, &pixels);
    free(pixels.data);
    return status;
}

static vw_status write_npy(const char *path, const vw_raster *raster)
{
    vw_tensor array = as_array(raster);
    const bool is_volume = vw_raster_dimension(raster) == 3;
    const bool reads_as_picture = array.rank == 3 && array.shape[2] <= MAX_COLOR_CHANNELS;
    if (is_volume && reads_as_picture)
        array.rank++; /* the axis of its one channel tells it from a picture */
    if (!is_volume && array.rank == 3 && !reads_as_picture)
        vw_log(VW_LOG_NOTICE, "%s is [Y, X, channels], but with so many would be read as a volume",
               path);
    return vw_npy_write(path, &array);
}

vw_status vw_raster_write(const char *path, const vw_raster *raster)
{
    VW_REQUIRE(path);
    VW_TRY(vw_raster_check(raster, "the raster"));
    if (vw_path_ends_in(path, ".png") || vw_is_jpeg_name(path))
        return write_picture(path, vw_is_jpeg_name(path), raster);
    if (vw_path_ends_in(path, ".nii") || vw_path_ends_in(path, ".nii.gz"))
        return vw_nifti_write(path, raster);
    if (vw_path_ends_in(path, ".npy"))
        return write_npy(path, raster);
    return VW_FAIL(VW_ERROR_ARGUMENT,
                   "cannot write %s: its name must end in .png, .jpg, .jpeg, .nii, .nii.gz or .npy",
                   path);
}
