/* Rasters: images and volumes in host memory, and their files. docs/formats.md has the details. */
#ifndef VOXWELD_RASTER_H
#define VOXWELD_RASTER_H

#include <voxweld/tensor.h>

/* Where a raster's samples lie in a scanner's or an atlas's coordinates. */
typedef struct vw_placement {
    int space;             /* NIfTI's code for those coordinates; zero if they are not known */
    double to_world[3][4]; /* takes [x, y, z, 1] in samples to millimetres; unused if not known */
} vw_placement;

/* Sample (0, 0) is at the origin, and neighbours are one unit apart. In a picture x runs right and
 * y down; in NIfTI x, y and z are the axes i, j and k; in NPY x is the last axis of space.
 *
 * Functions that take a const raster also accept one that describes the caller's own array. */
typedef struct vw_raster {
    vw_tensor samples; /* [channels, X, Y] or [channels, X, Y, Z], with any dtype and strides */
    vw_placement placement;
} vw_raster;

/* Reads PNG, JPEG, NIfTI-1, NIfTI-2 (either perhaps gzipped) or NPY, as the first bytes tell. The
 * samples keep the file's type and channels, and are densely packed with the channels varying
 * fastest, and then x. */
VW_API vw_status vw_raster_read(const char *path, vw_raster **raster);

/* Writes the format that the name ends in: .png, .jpg, .jpeg, .nii, .nii.gz or .npy. One that
 * cannot hold the raster is VW_ERROR_ARGUMENT, with a message that names those that can. */
VW_API vw_status vw_raster_write(const char *path, const vw_raster *raster);

/* Frees a raster that the library made. */
VW_API void vw_raster_destroy(vw_raster **raster);

#endif
