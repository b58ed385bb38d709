#include <voxweld/texture.h>

#include "core/options.h"
#include "core/status.h"
#include "device/context.h"
#include "device/tensor.h"

#include <stdlib.h>

/* A tensor, read as texels. */
typedef struct layout {
    int64_t width, height, depth, channels;
    int64_t row_stride, slice_stride; /* in elements */
} layout;

struct vw_texture {
    vw_context *context;
    int dimensions;
    vw_dtype dtype;
    layout size;
    cuda_array array;
    cuda_texture handle;
};

VW_OPTIONS_END_WITH(vw_texture_options, edge);

void vw_texture_options_init(vw_texture_options *options, size_t size)
{
    const vw_texture_options defaults = {.dimensions = 2};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

static vw_status check_options(const vw_texture_options *options)
{
    if (options->dimensions != 2 && options->dimensions != 3)
        return VW_FAIL(VW_ERROR_ARGUMENT, "dimensions is %d; it must be 2 or 3",
                       options->dimensions);
    if ((unsigned)options->filter > VW_FILTER_LINEAR || (unsigned)options->edge > VW_EDGE_MIRROR)
        return VW_FAIL(VW_ERROR_ARGUMENT, "filter is %d and edge is %d, and one is not in its enum",
                       (int)options->filter, (int)options->edge);
    /* The driver would clamp instead, and not say so. */
    if (!options->normalized && (options->edge == VW_EDGE_WRAP || options->edge == VW_EDGE_MIRROR))
        return VW_FAIL(VW_ERROR_ARGUMENT, "an edge that wraps or mirrors needs `normalized`");
    return VW_OK;
}

/* Zero for a dtype that no texture has. */
static unsigned format_of(vw_dtype dtype)
{
    switch (dtype) {
    case VW_UINT8:
        return VW_CU_AD_FORMAT_UNSIGNED_INT8;
    case VW_UINT16:
        return VW_CU_AD_FORMAT_UNSIGNED_INT16;
    case VW_FLOAT32:
        return VW_CU_AD_FORMAT_FLOAT;
    default:
        return 0;
    }
}

static vw_status read_layout(const vw_context *context, const vw_tensor *texels, int dimensions,
                             layout *found)
{
    VW_TRY(vw_tensor_check(context, texels, "the texels' tensor"));
    if (!format_of(texels->dtype))
        return VW_FAIL(VW_ERROR_ARGUMENT, "a texture is uint8, uint16 or float32, not %s",
                       vw_dtype_name(texels->dtype));
    const bool has_channels = texels->rank == dimensions + 1;
    if (texels->rank != dimensions && !has_channels)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "a texture of %d dimensions cannot take a tensor of rank %d", dimensions,
                       texels->rank);
    const int x = dimensions - 1;
    layout is = {
        .width = texels->shape[x],
        .height = texels->shape[x - 1],
        .depth = dimensions == 3 ? texels->shape[0] : 1,
        .channels = has_channels ? texels->shape[dimensions] : 1,
    };
    if (is.channels != 1 && is.channels != 2 && is.channels != 4)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "a texture has 1, 2 or 4 channels, not %lld; pad them, or for a volume set "
                       "dimensions to 3",
                       (long long)is.channels);
    if (!is.width || !is.height || !is.depth)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a texture cannot be empty");

    /* The stride of an axis of length one means nothing. */
    const int64_t row = is.width * is.channels;
    const int64_t slice_stride = is.depth > 1 ? texels->strides[0] : row;
    is.row_stride = is.height > 1 ? texels->strides[x - 1] : slice_stride;
    is.slice_stride = is.depth > 1 ? slice_stride : is.height * is.row_stride;
    const bool dense_rows = (is.channels == 1 || texels->strides[dimensions] == 1) &&
                            (is.width == 1 || texels->strides[x] == is.channels);
    if (!dense_rows || is.row_stride < row || is.slice_stride < is.height * is.row_stride ||
        is.slice_stride % is.row_stride != 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "texels must be in row-major order, and may be padded "
                                          "only after a row, or by whole rows after a slice");
    *found = is;
    return VW_OK;
}

static vw_status create_array(vw_texture *texture)
{
    const layout *size = &texture->size;
    const cuda_array_shape shape = {
        .width = size->width,
        .height = size->height,
        .depth = texture->dimensions == 3 ? size->depth : 0,
        .format = format_of(texture->dtype),
        .channels = size->channels,
    };
    cuda_array array = NULL;
    const cuda_result result =
        VW_CUDA_GROWING_RAW(texture->context, cuArray3DCreate, &array,
                            (const struct CUDA_ARRAY3D_DESCRIPTOR_st *)&shape);
    if (result == VW_CUDA_ERROR_INVALID_VALUE)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "%zu x %zu x %zu texels are too many along an axis for %s", shape.width,
                       shape.height, (size_t)size->depth, texture->context->description);
    VW_TRY(vw_cuda_check(result, "cuArray3DCreate"));
    texture->array = array;
    return VW_OK;
}

static vw_status create_sampler(vw_texture *texture, const vw_texture_options *options)
{
    static const unsigned address_modes[] = {
        [VW_EDGE_CLAMP] = VW_CU_TR_ADDRESS_MODE_CLAMP,
        [VW_EDGE_ZERO] = VW_CU_TR_ADDRESS_MODE_BORDER,
        [VW_EDGE_WRAP] = VW_CU_TR_ADDRESS_MODE_WRAP,
        [VW_EDGE_MIRROR] = VW_CU_TR_ADDRESS_MODE_MIRROR,
    };
    const unsigned mode = address_modes[options->edge];
    const cuda_resource resource = {.type = VW_CU_RESOURCE_TYPE_ARRAY, .array = texture->array};
    const cuda_sampler sampler = {
        .address_modes = {mode, mode, mode},
        .filter_mode = options->filter == VW_FILTER_LINEAR ? VW_CU_TR_FILTER_MODE_LINEAR
                                                           : VW_CU_TR_FILTER_MODE_POINT,
        .flags = options->normalized ? VW_CU_TRSF_NORMALIZED_COORDINATES : 0,
    };
    return VW_CUDA_ON(&texture->context->gpu, cuTexObjectCreate, &texture->handle,
                      (const struct CUDA_RESOURCE_DESC_st *)&resource,
                      (const struct CUDA_TEXTURE_DESC_st *)&sampler, NULL);
}

static vw_status set_up(vw_texture *texture, const vw_tensor *texels,
                        const vw_texture_options *options)
{
    VW_TRY(create_array(texture));
    VW_TRY(create_sampler(texture, options));
    return vw_texture_write(texture, texels);
}

vw_status vw_texture_create(vw_context *context, const vw_tensor *texels,
                            const vw_texture_options *options, vw_texture **texture)
{
    VW_REQUIRE(texture);
    *texture = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(texels);
    vw_texture_options full = vw_texture_defaults();
    layout size;
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_texture_defaults"));
    VW_TRY(check_options(&full));
    VW_TRY(read_layout(context, texels, full.dimensions, &size));
    if (!vw_on_gpu(context))
        return VW_FAIL(VW_ERROR_UNAVAILABLE,
                       "a texture needs a GPU, and the context is on the CPU");

    vw_texture *made = malloc(sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    *made = (vw_texture){
        .context = context, .dimensions = full.dimensions, .dtype = texels->dtype, .size = size};
    const vw_status status = set_up(made, texels, &full);
    if (status != VW_OK)
        vw_texture_destroy(&made);
    *texture = made;
    return status;
}

void vw_texture_destroy(vw_texture **texture)
{
    if (!texture || !*texture)
        return;
    vw_texture *old = *texture;
    vw_context_drain(old->context);
    VW_CUDA_RELEASE(&old->context->gpu, cuTexObjectDestroy, old->handle);
    VW_CUDA_RELEASE(&old->context->gpu, cuArrayDestroy, old->array);
    free(old);
    *texture = NULL;
}

vw_status vw_texture_write(vw_texture *texture, const vw_tensor *texels)
{
    VW_REQUIRE(texture);
    VW_REQUIRE(texels);
    const vw_context *context = texture->context;
    const layout *size = &texture->size;
    layout given;
    VW_TRY(read_layout(context, texels, texture->dimensions, &given));
    if (texels->dtype != texture->dtype || given.width != size->width ||
        given.height != size->height || given.depth != size->depth ||
        given.channels != size->channels)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the texels' shape or dtype is not the texture's");

    const size_t element = vw_dtype_size(texels->dtype);
    const cuda_copy_3d copy = {
        .from = {.memory_type = VW_CU_MEMORYTYPE_UNIFIED,
                 .device = (cuda_address)texels->data,
                 .pitch = element * given.row_stride,
                 .rows_per_slice = given.slice_stride / given.row_stride},
        .to = {.memory_type = VW_CU_MEMORYTYPE_ARRAY, .array = texture->array},
        .width_bytes = element * size->width * size->channels,
        .height = size->height,
        .depth = size->depth,
    };
    return VW_CUDA_ON(&context->gpu, cuMemcpy3DAsync, (const struct CUDA_MEMCPY3D_st *)&copy,
                      context->stream->handle);
}

uint64_t vw_texture_handle(const vw_texture *texture)
{
    return texture->handle;
}
