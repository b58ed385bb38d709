/* Depth and colour images from the formats that hold plain arrays. */
#include "core/elements.h"
#include "io/image_codec.h"
#include "io/npy.h"

#include <voxweld/geometry.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHANNELS = 4
};

static bool is_floating(vw_dtype dtype)
{
    return dtype == VW_FLOAT16 || dtype == VW_FLOAT32 || dtype == VW_FLOAT64;
}

/* Gives it the axes [height, width, channels]. Networks put the channels first. */
static vw_status arrange_axes(vw_tensor *array)
{
    if (array->rank == 2) {
        array->shape[2] = array->strides[2] = 1;
        array->rank = 3;
    }
    if (array->rank == 3 && array->shape[2] > MAX_CHANNELS && array->shape[0] <= MAX_CHANNELS)
        *array = vw_tensor_permuted(array, (const int[]){1, 2, 0});
    if (array->rank != 3 || array->shape[2] > MAX_CHANNELS || array->shape[0] > VW_MAX_IMAGE_SIDE ||
        array->shape[1] > VW_MAX_IMAGE_SIDE)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "its array is %s; a frame is one image of up to %d pixels a side",
                       vw_shape_of(array).text, VW_MAX_IMAGE_SIDE);
    return VW_OK;
}

static vw_status take_depth(vw_tensor array, vw_image *image)
{
    if (array.shape[2] != 1 || vw_dtype_size(array.dtype) == 1)
        return VW_FAIL(VW_ERROR_FORMAT,
                       "it is %s, and depth must be one channel of 16 bits or more",
                       array.shape[2] != 1 ? "in colour" : "8-bit");
    array.rank = 2;
    const vw_dtype dtype = array.dtype == VW_UINT16 ? VW_UINT16 : VW_FLOAT32;
    VW_TRY(vw_image_reserve_as(image, dtype, (int)array.shape[1], (int)array.shape[0], 1));
    VW_TRY(vw_convert_elements(&array, &image->pixels));
    image->had_fractions = is_floating(array.dtype);
    if (dtype == VW_FLOAT32) {
        float *readings = image->pixels.data;
        for (int64_t i = array.shape[0] * array.shape[1]; i-- > 0;)
            readings[i] = readings[i] == UINT16_MAX ? 0 : readings[i];
    }
    return VW_OK;
}

/* With a `white` of zero, it is the first of the usual ones that no sample exceeds. */
static vw_status take_color(const vw_tensor *array, double white, vw_image *image)
{
    VW_TRY(vw_image_reserve(image, VW_IMAGE_COLOR, (int)array->shape[1], (int)array->shape[0]));
    vw_tensor packed;
    VW_TRY(vw_pack_elements(array, VW_FLOAT32, &packed));
    const float *samples = packed.data;
    const int64_t pixels = array->shape[0] * array->shape[1];
    const int64_t channels = array->shape[2];
    if (white == 0) {
        float most = 0;
        for (int64_t i = 0; i < pixels * channels; i++)
            most = fmaxf(most, samples[i]);
        white = most <= 1 && is_floating(array->dtype) ? 1
                : most <= UINT8_MAX                    ? UINT8_MAX
                                                       : UINT16_MAX;
    }
    uint8_t *color = image->pixels.data;
    const float gain = (float)(UINT8_MAX / white);
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        for (int channel = 0; channel < 3; channel++) {
            const float level = gain * samples[pixel * channels + (channels < 3 ? 0 : channel)];
            *color++ = (uint8_t)fminf(fmaxf(level + 0.5f, 0), UINT8_MAX);
        }
    }
    free(packed.data);
    return VW_OK;
}

static vw_status decode(vw_input *input, vw_image_kind kind, vw_tensor *array, vw_image *image)
{
    const char letter = (char)input->start[1];
    double white = 0;
    if (input->start[0] == 'P' && letter && strchr("2356fF", letter))
        VW_TRY(vw_netpbm_decode(input, array, &white));
    else if (vw_input_starts_with(input, VW_NPY_SIGNATURE))
        VW_TRY(vw_npy_decode(input, array));
    else
        return VW_FAIL(VW_ERROR_FORMAT, "it is none of PNG, JPEG, PGM, PPM, PFM and NPY");
    VW_TRY(arrange_axes(array));
    return kind == VW_IMAGE_DEPTH ? take_depth(*array, image) : take_color(array, white, image);
}

vw_status vw_array_image_read(const char *path, vw_image_kind kind, vw_image *image)
{
    vw_input input;
    VW_TRY(vw_input_open(path, &input));
    vw_tensor array = {0};
    const vw_status status = decode(&input, kind, &array, image);
    free(array.data);
    return vw_input_close(&input, status);
}
