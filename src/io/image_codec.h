/* The image formats behind image.h. Their messages give a cause, and image.c adds the path. */
#ifndef VW_IO_IMAGE_CODEC_H
#define VW_IO_IMAGE_CODEC_H

#include "core/output_file.h"
#include "io/image.h"
#include "io/input_file.h"

#include <stdio.h>

vw_status vw_png_decode(FILE *file, vw_image_kind kind, vw_image *image);
vw_status vw_jpeg_decode(FILE *file, vw_image_kind kind, vw_image *image);

vw_status vw_png_encode(const vw_tensor *pixels, vw_output *output);
vw_status vw_jpeg_encode(const vw_tensor *pixels, vw_output *output);

/* Fails if the file is too small for the pixels that it declares, however well they compress. */
vw_status vw_image_expect(FILE *file, int width, int height, double least_bits_per_pixel);

/* Reads PGM, PPM or PFM as [height, width, channels], whose data the caller frees. `white` becomes
 * the value of full brightness. */
vw_status vw_netpbm_decode(vw_input *input, vw_tensor *array, double *white);

/* Reads depth or colour from Netpbm or NPY. Unlike the others, it names the path. */
vw_status vw_array_image_read(const char *path, vw_image_kind kind, vw_image *image);

static inline int vw_image_channels(const vw_tensor *pixels)
{
    return pixels->rank == 2 ? 1 : (int)pixels->shape[2];
}

static inline uint8_t *vw_image_row(const vw_tensor *pixels, int64_t row)
{
    const int64_t element_size = pixels->dtype == VW_UINT16 ? 2 : 1;
    return (uint8_t *)pixels->data + row * pixels->strides[0] * element_size;
}

#endif
