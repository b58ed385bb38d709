/* In the file, a colour's components vary fastest, then x, y and z, and then any further axes. */
#include "io/nifti.h"

#include "core/elements.h"
#include "core/raster.h"
#include "io/array_output.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_AXES = 7,
    UINT64_CODE = 1280,
};

typedef struct datatype {
    int code;
    vw_dtype dtype;
    int components;
} datatype;

/* The first entry that suits a raster is the one that is written. */
static const datatype DATATYPES[] = {
    {128, VW_UINT8, 3},  {2304, VW_UINT8, 4}, {2, VW_UINT8, 1},    {512, VW_UINT16, 1},
    {768, VW_UINT32, 1}, {256, VW_INT8, 1},   {4, VW_INT16, 1},    {8, VW_INT32, 1},
    {1024, VW_INT64, 1}, {16, VW_FLOAT32, 1}, {64, VW_FLOAT64, 1}, {UINT64_CODE, VW_INT64, 1},
};

static vw_status read_datatype(const nifti_header *header, datatype *type)
{
    const int code = (int)vw_nifti_get(header, NIFTI_DATATYPE, 0);
    for (size_t i = 0; i < sizeof DATATYPES / sizeof *DATATYPES; i++) {
        *type = DATATYPES[i];
        if (type->code == code)
            return VW_OK;
    }
    return VW_FAIL(VW_ERROR_FORMAT,
                   "its datatype is %d; integers, float32, float64, RGB and RGBA are read", code);
}

/* `extents` becomes those of x, y and z, and the product of the others. */
static vw_status read_extents(const nifti_header *header, int64_t extents[4])
{
    const double axes = vw_nifti_get(header, NIFTI_DIM, 0);
    if (axes < 1 || axes > MAX_AXES)
        return VW_FAIL(VW_ERROR_FORMAT, "its header is damaged: it declares %.0f axes", axes);
    extents[0] = extents[1] = extents[2] = extents[3] = 1;
    for (int axis = 0; axis < (int)axes; axis++) {
        const double extent = vw_nifti_get(header, NIFTI_DIM, 1 + axis);
        int64_t *product = &extents[axis < 3 ? axis : 3];
        if (extent < 1 || extent * (double)*product > (double)VW_MAX_ARRAY_BYTES)
            return VW_FAIL(VW_ERROR_FORMAT, "its header is damaged: axis %d has %.0f samples",
                           axis + 1, extent);
        *product *= (int64_t)extent;
    }
    return VW_OK;
}

static vw_status skip_to_samples(vw_input *input, const nifti_header *header)
{
    const double offset = vw_nifti_get(header, NIFTI_VOX_OFFSET, 0);
    /* Some writers leave zero, and mean the first place that is allowed. */
    const double gap = offset == 0 ? NIFTI_EXTENSION_BYTES : offset - header->size;
    if (!(gap >= 0))
        return VW_FAIL(VW_ERROR_FORMAT, "its header is damaged: the samples start at %g", offset);
    VW_TRY(vw_input_expect(input, gap));
    return vw_input_skip(input, (uint64_t)gap);
}

/* Replaces dense samples by float32 ones, unless the header's scaling changes nothing. */
static vw_status apply_scaling(const nifti_header *header, vw_tensor *samples)
{
    const double slope = vw_nifti_get(header, NIFTI_SCL_SLOPE, 0);
    const double given_intercept = vw_nifti_get(header, NIFTI_SCL_INTER, 0);
    const double intercept = isfinite(given_intercept) ? given_intercept : 0;
    if (slope == 0 || !isfinite(slope) || (slope == 1 && intercept == 0))
        return VW_OK;

    const int64_t count = vw_tensor_elements(samples);
    const size_t size = vw_dtype_size(samples->dtype);
    float *scaled = malloc((size_t)count * sizeof *scaled);
    if (!scaled)
        return VW_OUT_OF_MEMORY();
    for (int64_t i = 0; i < count; i++) {
        const char *element = (const char *)samples->data + i * size;
        scaled[i] = (float)(slope * vw_load_element(samples->dtype, element, false) + intercept);
    }
    free(samples->data);
    samples->data = scaled;
    samples->dtype = VW_FLOAT32;
    return VW_OK;
}

/* `samples` becomes [channels, X, Y] or [channels, X, Y, Z], in the file's order. */
static vw_status read_samples(vw_input *input, const nifti_header *header, vw_tensor *samples)
{
    datatype type;
    int64_t extents[4];
    VW_TRY(read_datatype(header, &type));
    VW_TRY(read_extents(header, extents));
    const bool colored = type.components > 1;
    if (colored && extents[3] > 1)
        return VW_FAIL(VW_ERROR_FORMAT, "it holds %lld colour volumes, and one is read",
                       (long long)extents[3]);
    VW_TRY(skip_to_samples(input, header));

    const vw_stored_type stored = {type.dtype, header->swapped, type.code == UINT64_CODE};
    const int64_t shape[] = {extents[3], extents[2], extents[1], extents[0], type.components};
    vw_tensor array;
    VW_TRY(vw_input_array(input, stored, 5, shape, &array));
    *samples = colored ? vw_tensor_reversed(&array)
                       : vw_tensor_permuted(&array, (const int[]){0, 3, 2, 1, 4});
    samples->rank = extents[2] > 1 ? 4 : 3; /* which drops only axes of one sample */
    const vw_status status = colored ? VW_OK : apply_scaling(header, samples);
    if (status != VW_OK)
        free(samples->data);
    return status;
}

vw_status vw_nifti_decode(vw_input *input, vw_raster **raster)
{
    nifti_header header;
    vw_tensor samples;
    VW_TRY(vw_nifti_read_header(input, &header));
    VW_TRY(read_samples(input, &header, &samples));
    VW_TRY(vw_raster_adopt(&samples, raster));
    (*raster)->placement = vw_nifti_get_placement(&header, input->path);
    return VW_OK;
}

static datatype datatype_for(const vw_tensor *samples)
{
    const bool is_short_float = samples->dtype == VW_FLOAT16 || samples->dtype == VW_BFLOAT16;
    const vw_dtype dtype = is_short_float ? VW_FLOAT32 : samples->dtype;
    const datatype *type = DATATYPES;
    while (type->dtype != dtype || (type->components > 1 && type->components != samples->shape[0]))
        type++;
    return *type;
}

vw_status vw_nifti_write(const char *path, const vw_raster *raster)
{
    const datatype type = datatype_for(&raster->samples);
    vw_tensor samples = raster->samples;
    if (samples.rank == 3) {
        samples.shape[samples.rank] = 1;
        samples.strides[samples.rank++] = 0;
    }
    const int64_t volumes = samples.shape[0] / type.components;
    const int64_t extents[MAX_AXES] = {
        samples.shape[1], samples.shape[2], samples.shape[3], volumes, 1, 1, 1};
    bool is_large = false;
    for (int axis = 0; axis < MAX_AXES; axis++)
        is_large = is_large || extents[axis] > INT16_MAX;

    nifti_header header = vw_nifti_new_header(is_large ? NIFTI_2_BYTES : NIFTI_1_BYTES);
    vw_nifti_set(&header, NIFTI_DIM, 0, volumes > 1 ? 4 : vw_raster_dimension(raster));
    for (int axis = 0; axis < MAX_AXES; axis++)
        vw_nifti_set(&header, NIFTI_DIM, 1 + axis, (double)extents[axis]);
    vw_nifti_set(&header, NIFTI_DATATYPE, 0, type.code);
    vw_nifti_set(&header, NIFTI_BITPIX, 0, 8.0 * type.components * vw_dtype_size(type.dtype));
    vw_nifti_set(&header, NIFTI_SCL_SLOPE, 0, 1);
    vw_nifti_set_placement(&header, &raster->placement);

    const vw_tensor stored = type.components > 1
                                 ? vw_tensor_reversed(&samples)
                                 : vw_tensor_permuted(&samples, (const int[]){0, 3, 2, 1});
    return vw_array_file_write(path, header.bytes, (size_t)header.size + NIFTI_EXTENSION_BYTES,
                               &stored, type.dtype);
}
