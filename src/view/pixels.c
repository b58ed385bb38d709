#include "view/pixels.h"

#include "core/tensor.h"
#include "view/opengl.h"

enum {
    MAX_CHANNELS = 4,
    STORAGE_MODES = 5,
};

static const struct pixel_type {
    vw_dtype dtype;
    unsigned type;
    int formats[MAX_CHANNELS];
} TYPES[] = {
    {VW_UINT8, GL_UNSIGNED_BYTE, {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8}},
    {VW_UINT16, GL_UNSIGNED_SHORT, {GL_R16, GL_RG16, GL_RGB16, GL_RGBA16}},
    {VW_FLOAT16, GL_HALF_FLOAT, {GL_R16F, GL_RG16F, GL_RGB16F, GL_RGBA16F}},
    {VW_FLOAT32, GL_FLOAT, {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F}},
};

static const unsigned LAYOUTS[MAX_CHANNELS] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};

/* The state that decides a transfer's layout. Dense rows need an alignment of one, and zeros. */
typedef struct direction {
    unsigned target, binding, modes[STORAGE_MODES];
} direction;

static const direction TO_TEXTURE = {
    GL_PIXEL_UNPACK_BUFFER,
    GL_PIXEL_UNPACK_BUFFER_BINDING,
    {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS,
     GL_UNPACK_SWAP_BYTES},
};
static const direction FROM_TEXTURE = {
    GL_PIXEL_PACK_BUFFER,
    GL_PIXEL_PACK_BUFFER_BINDING,
    {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS,
     GL_PACK_SWAP_BYTES},
};

typedef struct transfer_state {
    unsigned texture, buffer;
    int modes[STORAGE_MODES];
} transfer_state;

/* Returns the state that it replaces. */
static transfer_state exchange(const direction *way, transfer_state wanted)
{
    transfer_state found = {.texture = vw_opengl_integer(GL_TEXTURE_BINDING_2D),
                            .buffer = vw_opengl_integer(way->binding)};
    for (int i = 0; i < STORAGE_MODES; i++) {
        found.modes[i] = vw_opengl_integer(way->modes[i]);
        vw_glPixelStorei(way->modes[i], wanted.modes[i]);
    }
    vw_glBindTexture(GL_TEXTURE_2D, wanted.texture);
    vw_glBindBuffer(way->target, wanted.buffer);
    return found;
}

static transfer_state begin(const direction *way, unsigned texture, unsigned buffer)
{
    return exchange(way, (transfer_state){texture, buffer, {1}});
}

static const struct pixel_type *type_of(const vw_tensor *form)
{
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        if (TYPES[i].dtype == form->dtype)
            return &TYPES[i];
    return NULL;
}

static unsigned layout_of(const vw_tensor *form)
{
    return LAYOUTS[vw_pixels_channels(form) - 1];
}

static int level_parameter(unsigned name)
{
    int value = 0;
    vw_glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, name, &value);
    return value;
}

vw_status vw_pixels_check(const vw_tensor *form)
{
    const bool has_channels =
        form->rank == 3 && form->shape[2] >= 1 && form->shape[2] <= MAX_CHANNELS;
    if (!type_of(form) || (form->rank != 2 && !has_channels))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "pixels are [height, width] or [height, width, 1 to 4] of uint8, uint16, "
                       "float16 or float32, not %s of %s",
                       vw_shape_of(form).text, vw_dtype_name(form->dtype));
    const int longest = vw_opengl_integer(GL_MAX_TEXTURE_SIZE);
    for (int axis = 0; axis < 2; axis++)
        if (form->shape[axis] < 1 || form->shape[axis] > longest)
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "the pixels are %s, and this OpenGL takes 1 to %d along a side",
                           vw_shape_of(form).text, longest);
    return VW_OK;
}

unsigned vw_pixels_new_texture(void)
{
    unsigned texture;
    vw_glGenTextures(1, &texture);
    const transfer_state earlier = begin(&TO_TEXTURE, texture, 0);
    vw_glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    vw_glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    vw_glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    vw_glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    exchange(&TO_TEXTURE, earlier);
    return texture;
}

void vw_pixels_reserve(unsigned texture, const vw_tensor *form, bool keep_format)
{
    const transfer_state earlier = begin(&TO_TEXTURE, texture, 0);
    const int format = keep_format ? level_parameter(GL_TEXTURE_INTERNAL_FORMAT)
                                   : type_of(form)->formats[vw_pixels_channels(form) - 1];
    vw_glTexImage2D(GL_TEXTURE_2D, 0, format, (int)form->shape[1], (int)form->shape[0], 0,
                    layout_of(form), type_of(form)->type, NULL);
    exchange(&TO_TEXTURE, earlier);
}

vw_status vw_pixels_check_texture(unsigned texture, const vw_tensor *form)
{
    if (!vw_glIsTexture(texture))
        return VW_FAIL(VW_ERROR_ARGUMENT, "OpenGL has no texture %u", texture);
    const transfer_state earlier = begin(&TO_TEXTURE, texture, 0);
    const bool is_flat = vw_glGetError() == GL_NO_ERROR;
    const int width = level_parameter(GL_TEXTURE_WIDTH);
    const int height = level_parameter(GL_TEXTURE_HEIGHT);
    const int type = level_parameter(GL_TEXTURE_RED_TYPE);
    exchange(&TO_TEXTURE, earlier);
    if (!is_flat)
        return VW_FAIL(VW_ERROR_ARGUMENT, "texture %u is not a GL_TEXTURE_2D", texture);
    if (type == GL_INT || type == GL_UNSIGNED_INT)
        return VW_FAIL(VW_ERROR_ARGUMENT, "texture %u has an integer format; share a buffer",
                       texture);
    if (height != form->shape[0] || width != form->shape[1])
        return VW_FAIL(VW_ERROR_ARGUMENT, "texture %u is %d high and %d wide, and the shape is %s",
                       texture, height, width, vw_shape_of(form).text);
    return VW_OK;
}

void vw_pixels_to_texture(unsigned buffer, unsigned texture, const vw_tensor *form)
{
    const transfer_state earlier = begin(&TO_TEXTURE, texture, buffer);
    vw_glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (int)form->shape[1], (int)form->shape[0],
                       layout_of(form), type_of(form)->type, NULL);
    exchange(&TO_TEXTURE, earlier);
}

void vw_pixels_from_texture(unsigned texture, unsigned buffer, const vw_tensor *form)
{
    const transfer_state earlier = begin(&FROM_TEXTURE, texture, buffer);
    vw_glGetTexImage(GL_TEXTURE_2D, 0, layout_of(form), type_of(form)->type, NULL);
    exchange(&FROM_TEXTURE, earlier);
}
