#include "io/nifti_header.h"

#include "core/elements.h"

#include <string.h>

typedef struct location {
    int offset;
    vw_dtype dtype;
} location;

/* In NIfTI-1, and in NIfTI-2. */
static const location FIELDS[][2] = {
    [NIFTI_DIM] = {{40, VW_INT16}, {16, VW_INT64}},
    [NIFTI_DATATYPE] = {{70, VW_INT16}, {12, VW_INT16}},
    [NIFTI_BITPIX] = {{72, VW_INT16}, {14, VW_INT16}},
    [NIFTI_PIXDIM] = {{76, VW_FLOAT32}, {104, VW_FLOAT64}},
    [NIFTI_VOX_OFFSET] = {{108, VW_FLOAT32}, {168, VW_INT64}},
    [NIFTI_SCL_SLOPE] = {{112, VW_FLOAT32}, {176, VW_FLOAT64}},
    [NIFTI_SCL_INTER] = {{116, VW_FLOAT32}, {184, VW_FLOAT64}},
    [NIFTI_XYZT_UNITS] = {{123, VW_UINT8}, {500, VW_INT32}},
    [NIFTI_QFORM_CODE] = {{252, VW_INT16}, {344, VW_INT32}},
    [NIFTI_SFORM_CODE] = {{254, VW_INT16}, {348, VW_INT32}},
    [NIFTI_QUATERN] = {{256, VW_FLOAT32}, {352, VW_FLOAT64}},
    [NIFTI_QOFFSET] = {{268, VW_FLOAT32}, {376, VW_FLOAT64}},
    [NIFTI_SROW] = {{280, VW_FLOAT32}, {400, VW_FLOAT64}},
};

static const struct {
    size_t offset, size;
    const char *bytes;
} SIGNATURES[2] = {{344, 4, "n+1"}, {4, 8, "n+2\0\r\n\x1a\n"}};

static int layout_of(const nifti_header *header)
{
    return header->size == NIFTI_2_BYTES;
}

/* The size that the file starts with, or zero if that is neither header's. */
static int declared_size(const vw_input *input, bool swapped)
{
    const int size = (int)vw_load_element(VW_INT32, input->start, swapped);
    return size == NIFTI_1_BYTES || size == NIFTI_2_BYTES ? size : 0;
}

bool vw_is_nifti(const vw_input *input)
{
    return declared_size(input, false) || declared_size(input, true);
}

vw_status vw_nifti_read_header(vw_input *input, nifti_header *header)
{
    const bool swapped = !declared_size(input, false);
    *header = (nifti_header){.size = declared_size(input, swapped), .swapped = swapped};
    VW_TRY(vw_input_read(input, header->bytes, (size_t)header->size));
    const int layout = layout_of(header);
    if (memcmp(header->bytes + SIGNATURES[layout].offset, SIGNATURES[layout].bytes,
               SIGNATURES[layout].size) != 0)
        return VW_FAIL(VW_ERROR_FORMAT, "it is damaged, or the header of a .hdr and .img pair; "
                                        "NIfTI is read from a single .nii file");
    return VW_OK;
}

nifti_header vw_nifti_new_header(int size)
{
    nifti_header header = {.size = size};
    const int layout = layout_of(&header);
    memcpy(header.bytes, &(int32_t){size}, sizeof(int32_t));
    memcpy(header.bytes + SIGNATURES[layout].offset, SIGNATURES[layout].bytes,
           SIGNATURES[layout].size);
    vw_nifti_set(&header, NIFTI_VOX_OFFSET, 0, size + NIFTI_EXTENSION_BYTES);
    return header;
}

static location locate(const nifti_header *header, nifti_field field, int index)
{
    location at = FIELDS[field][layout_of(header)];
    at.offset += index * (int)vw_dtype_size(at.dtype);
    return at;
}

double vw_nifti_get(const nifti_header *header, nifti_field field, int index)
{
    const location at = locate(header, field, index);
    return vw_load_element(at.dtype, header->bytes + at.offset, header->swapped);
}

void vw_nifti_set(nifti_header *header, nifti_field field, int index, double value)
{
    const location at = locate(header, field, index);
    vw_store_elements(at.dtype, header->bytes + at.offset, 1, 1, &value);
}
