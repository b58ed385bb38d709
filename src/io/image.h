/* Images in files: PNG and JPEG, and for frames also Netpbm and NPY. */
#ifndef VW_IO_IMAGE_H
#define VW_IO_IMAGE_H

#include <voxweld/tensor.h>

#define VW_PNG_SIGNATURE "\x89PNG"
#define VW_JPEG_SIGNATURE "\xff\xd8\xff"

typedef enum vw_image_kind {
    VW_IMAGE_DEPTH, /* [height, width]: uint16 if it is stored so, or else float32 */
    VW_IMAGE_COLOR, /* uint8 [height, width, 3], RGB */
    /* uint8 or uint16, with the file's 1 to 4 channels. A palette and CMYK become colours. */
    VW_IMAGE_AS_STORED,
} vw_image_kind;

/* Starts as all zeros. Reading into it again reuses its memory. */
typedef struct vw_image {
    vw_tensor pixels;   /* densely packed */
    size_t capacity;    /* bytes */
    bool asks_for_turn; /* its EXIF data gives an orientation, which is not applied */
    bool had_fractions; /* it was stored as floats */
} vw_image;

/* The format is told by the file's first bytes. Release the image after a failure too. */
vw_status vw_image_read(const char *path, vw_image_kind kind, vw_image *image);

/* Makes room for depth or colour pixels, which are not initialised. */
vw_status vw_image_reserve(vw_image *image, vw_image_kind kind, int width, int height);

vw_status vw_image_reserve_as(vw_image *image, vw_dtype dtype, int width, int height, int channels);

void vw_image_release(vw_image *image);

bool vw_is_jpeg_name(const char *path);

/* Whether the format has the dtype and the channels of these pixels. */
bool vw_png_holds(const vw_tensor *pixels);
bool vw_jpeg_holds(const vw_tensor *pixels);

/* Writes any kind, from host memory with its pixels adjacent within a row: as JPEG if the name ends
 * in .jpg or .jpeg, and otherwise as PNG. Tuned for speed. */
vw_status vw_image_write(const char *path, const vw_tensor *pixels);

#endif
