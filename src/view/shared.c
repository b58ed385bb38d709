/* Shared objects, from their making to their release. mapping.c lends them to the device. */
#include "core/tensor.h"
#include "device/context.h"
#include "view/opengl.h"
#include "view/pixels.h"
#include "view/sharing.h"

#include <stdlib.h>

static vw_status describe(const vw_sharing *sharing, vw_shared_kind kind, vw_dtype dtype, int rank,
                          const int64_t *shape, vw_tensor *form)
{
    if ((unsigned)kind > VW_SHARED_TEXTURE)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%d is not a vw_shared_kind", (int)kind);
    if (rank > 0)
        VW_REQUIRE(shape);
    *form = vw_tensor_packed(sharing->info.context->device, NULL, dtype, rank, shape);
    if (vw_tensor_check_form(form, "the shared object") != VW_OK)
        return VW_FAIL(
            VW_ERROR_ARGUMENT, "a shared object cannot have dtype %d and the shape %s", dtype,
            rank >= 0 && rank <= VW_MAX_RANK ? vw_shape_as_text(rank, shape).text : "given");
    return kind == VW_SHARED_VERTICES ? VW_OK : vw_pixels_check(form);
}

static vw_status reserve(vw_shared *shared, bool is_resize)
{
    const size_t bytes = vw_tensor_span(&shared->tensor);
    const unsigned earlier = vw_shared_bind(shared);
    vw_glBufferData(GL_COPY_WRITE_BUFFER, (long)bytes, NULL, GL_DYNAMIC_DRAW);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, earlier);
    if (shared->texture && (is_resize || !shared->borrowed))
        vw_pixels_reserve(shared->texture, &shared->tensor, shared->borrowed);
    const vw_status status = vw_opengl_check("give it storage");
    if (status != VW_OK)
        return VW_FAIL(status, "a shared object of %zu bytes: %s", bytes, vw_last_error());
    return VW_OK;
}

/* An empty buffer cannot be registered. A driver that names the right GPU may refuse any, as under
 * MIG or over a remote display. */
static void register_with_cuda(vw_shared *shared)
{
    vw_sharing *sharing = shared->sharing;
    if (sharing->info.copy_reason || vw_tensor_span(&shared->tensor) == 0)
        return;
    const cuda_result result = VW_GRAPHICS(sharing, cuGraphicsGLRegisterBuffer, &shared->resource,
                                           shared->buffer, VW_CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE);
    if (vw_cuda_check(result, "cuGraphicsGLRegisterBuffer") != VW_OK) {
        shared->resource = NULL;
        vw_sharing_give_up(sharing, "%s", vw_last_error());
    }
}

static void unregister(vw_shared *shared)
{
    if (shared->resource)
        VW_GRAPHICS(shared->sharing, cuGraphicsUnregisterResource, shared->resource);
    shared->resource = NULL;
}

static int64_t buffer_parameter(const vw_shared *shared, unsigned name)
{
    int64_t value = 0;
    const unsigned earlier = vw_shared_bind(shared);
    vw_glGetBufferParameteri64v(GL_COPY_WRITE_BUFFER, name, &value);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, earlier);
    return value;
}

static vw_status check_buffer(const vw_shared *shared)
{
    if (!vw_glIsBuffer(shared->buffer))
        return VW_FAIL(VW_ERROR_ARGUMENT, "OpenGL has no buffer %u; give it storage first",
                       shared->buffer);
    const int64_t bytes = buffer_parameter(shared, GL_BUFFER_SIZE);
    if ((size_t)bytes < vw_tensor_span(&shared->tensor))
        return VW_FAIL(VW_ERROR_ARGUMENT, "buffer %u has %lld bytes, and %s of %s takes %zu",
                       shared->buffer, (long long)bytes, vw_shape_of(&shared->tensor).text,
                       vw_dtype_name(shared->tensor.dtype), vw_tensor_span(&shared->tensor));
    return VW_OK;
}

static bool is_immutable(const vw_shared *shared)
{
    const bool immutable = buffer_parameter(shared, GL_BUFFER_IMMUTABLE_STORAGE);
    vw_opengl_clear_errors(); /* before version 4.4 there is no such question */
    return immutable;
}

static vw_status stand_in(vw_shared *shared)
{
    shared->immutable = shared->buffer;
    vw_glGenBuffers(1, &shared->buffer);
    return reserve(shared, false);
}

static vw_status find_storage(vw_shared *shared, unsigned name)
{
    if (shared->kind == VW_SHARED_TEXTURE) {
        shared->texture = shared->borrowed ? name : vw_pixels_new_texture();
        if (shared->borrowed)
            VW_TRY(vw_pixels_check_texture(name, &shared->tensor));
    } else if (shared->borrowed) {
        shared->buffer = name;
        return check_buffer(shared);
    }
    vw_glGenBuffers(1, &shared->buffer);
    return reserve(shared, false);
}

/* `wanted` has its sharing, its kind and whether it is borrowed. */
static vw_status make(vw_shared wanted, unsigned name, vw_dtype dtype, int rank,
                      const int64_t *shape, vw_shared **shared)
{
    VW_TRY(vw_sharing_enter(wanted.sharing));
    VW_TRY(describe(wanted.sharing, wanted.kind, dtype, rank, shape, &wanted.tensor));
    vw_shared *made = malloc(sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    *made = wanted;
    vw_status status = find_storage(made, name);
    if (status == VW_OK)
        register_with_cuda(made);
    if (status == VW_OK && !made->resource && is_immutable(made))
        status = stand_in(made);
    if (status != VW_OK)
        vw_shared_destroy(&made);
    *shared = made;
    return status;
}

vw_status vw_shared_create(vw_sharing *sharing, vw_shared_kind kind, vw_dtype dtype, int rank,
                           const int64_t *shape, vw_shared **shared)
{
    VW_REQUIRE(shared);
    *shared = NULL;
    VW_REQUIRE(sharing);
    return make((vw_shared){.sharing = sharing, .kind = kind}, 0, dtype, rank, shape, shared);
}

vw_status vw_shared_register(vw_sharing *sharing, vw_shared_kind kind, unsigned name,
                             vw_dtype dtype, int rank, const int64_t *shape, vw_shared **shared)
{
    VW_REQUIRE(shared);
    *shared = NULL;
    VW_REQUIRE(sharing);
    const vw_shared wanted = {.sharing = sharing, .kind = kind, .borrowed = true};
    return make(wanted, name, dtype, rank, shape, shared);
}

void vw_shared_destroy(vw_shared **shared)
{
    if (!shared || !*shared)
        return;
    vw_shared *old = *shared;
    /* In another context the same names would be other objects. */
    const bool is_current = vw_sharing_enter(old->sharing) == VW_OK;
    if (is_current && old->access)
        vw_shared_unmap(&old, 1);
    unregister(old);
    if (is_current && (old->texture || old->immutable || !old->borrowed))
        vw_glDeleteBuffers(1, &old->buffer);
    if (is_current && !old->borrowed)
        vw_glDeleteTextures(1, &old->texture);
    free(old);
    *shared = NULL;
}

vw_status vw_shared_resize(vw_shared *shared, const int64_t *shape)
{
    VW_REQUIRE(shared);
    if (shared->access)
        return VW_FAIL(VW_ERROR_ARGUMENT, "a mapped object cannot be resized; unmap it first");
    VW_TRY(vw_sharing_enter(shared->sharing));
    if (shared->immutable || is_immutable(shared))
        return VW_FAIL(VW_ERROR_ARGUMENT, "a buffer from glBufferStorage() cannot be resized");
    const vw_tensor earlier = shared->tensor;
    vw_tensor form;
    VW_TRY(describe(shared->sharing, shared->kind, earlier.dtype, earlier.rank, shape, &form));
    unregister(shared);
    shared->tensor = form;
    const vw_status status = reserve(shared, true);
    if (status != VW_OK) {
        shared->tensor = earlier;
        reserve(shared, true);
    }
    register_with_cuda(shared);
    return status;
}

vw_status vw_shared_use(const vw_shared *shared, unsigned *name)
{
    VW_REQUIRE(shared);
    VW_REQUIRE(name);
    const unsigned own = shared->texture     ? shared->texture
                         : shared->immutable ? shared->immutable
                                             : shared->buffer;
    if (shared->access)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "OpenGL cannot draw with the %s of %s while it is mapped; unmap it first",
                       shared->kind == VW_SHARED_TEXTURE ? "texture" : "buffer",
                       vw_shape_of(&shared->tensor).text);
    *name = own;
    return VW_OK;
}
