/* Rasters as NIfTI-1 and NIfTI-2, in one file. */
#ifndef VW_IO_NIFTI_H
#define VW_IO_NIFTI_H

#include "io/nifti_header.h"

/* Reads a file for which vw_is_nifti() holds. */
vw_status vw_nifti_decode(vw_input *input, vw_raster **raster);

/* NIfTI-1, unless an extent is too large for it. Gzipped if the name ends in .gz. */
vw_status vw_nifti_write(const char *path, const vw_raster *raster);

#endif
