/* The header of NIfTI-1 and NIfTI-2, which have the same fields in different places and types. */
#ifndef VW_IO_NIFTI_HEADER_H
#define VW_IO_NIFTI_HEADER_H

#include "io/input_file.h"

#include <voxweld/raster.h>

enum {
    NIFTI_1_BYTES = 348,
    NIFTI_2_BYTES = 540,
    NIFTI_EXTENSION_BYTES = 4, /* after the header; zeros say that there are no extensions */
};

/* The standard's names. */
typedef enum nifti_field {
    NIFTI_DIM, /* [8]: how many axes there are, and their extents */
    NIFTI_DATATYPE,
    NIFTI_BITPIX,
    NIFTI_PIXDIM, /* [8]: the sign of the qform's third axis, and the axes' spacings */
    NIFTI_VOX_OFFSET,
    NIFTI_SCL_SLOPE,
    NIFTI_SCL_INTER,
    NIFTI_XYZT_UNITS,
    NIFTI_QFORM_CODE,
    NIFTI_SFORM_CODE,
    NIFTI_QUATERN, /* [3]: a quaternion without its real part */
    NIFTI_QOFFSET, /* [3] */
    NIFTI_SROW,    /* [3][4] */
} nifti_field;

typedef struct nifti_header {
    int size;     /* NIFTI_1_BYTES or NIFTI_2_BYTES */
    bool swapped; /* from the host's byte order */
    uint8_t bytes[NIFTI_2_BYTES + NIFTI_EXTENSION_BYTES];
} nifti_header;

/* Whether the file starts with the size of either header. */
bool vw_is_nifti(const vw_input *input);

vw_status vw_nifti_read_header(vw_input *input, nifti_header *header);

/* A header that is all zeros but for its size, its signature and where the data starts. */
nifti_header vw_nifti_new_header(int size);

double vw_nifti_get(const nifti_header *header, nifti_field field, int index);
void vw_nifti_set(nifti_header *header, nifti_field field, int index, double value);

/* By the sform, or else the qform, or else the spacings. `path` is for the log. */
vw_placement vw_nifti_get_placement(const nifti_header *header, const char *path);
void vw_nifti_set_placement(nifti_header *header, const vw_placement *placement);

#endif
