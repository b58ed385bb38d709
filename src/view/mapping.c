/* Lending shared objects to the device and taking them back, in one of three ways. A GPU that
 * drives OpenGL maps the buffer itself. Any other GPU gets memory of its own, which is copied
 * through the host. The CPU gets OpenGL's own mapping, which the driver copies as it needs. */
#include "core/tensor.h"
#include "device/context.h"
#include "view/opengl.h"
#include "view/pixels.h"
#include "view/sharing.h"

#include <stdlib.h>

static bool is_shared(const vw_shared *shared)
{
    return shared->resource != NULL;
}

static vw_status check_group(int count, vw_shared *const *shared, bool mapped)
{
    if (count < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "count is %d; it must be at least one", count);
    VW_REQUIRE(shared);
    for (int i = 0; i < count; i++) {
        if (!shared[i] || shared[i]->sharing != shared[0]->sharing)
            return VW_FAIL(VW_ERROR_ARGUMENT, "object %d is %s", i,
                           shared[i] ? "of another sharing than the first" : "null");
        if ((shared[i]->access != 0) != mapped)
            return VW_FAIL(VW_ERROR_ARGUMENT, "object %d is %s", i,
                           mapped ? "not mapped" : "mapped already; unmap it first");
        for (int k = 0; k < i; k++)
            if (shared[k] == shared[i])
                return VW_FAIL(VW_ERROR_ARGUMENT, "objects %d and %d are the same", k, i);
    }
    return vw_sharing_enter(shared[0]->sharing);
}

/* One call of the driver's for all that are shared, since each call waits for OpenGL. */
static vw_status pass_resources(int count, vw_shared *const *shared, bool to_cuda)
{
    vw_sharing *sharing = shared[0]->sharing;
    cuda_graphics *resources = calloc(count, sizeof(cuda_graphics));
    if (!resources)
        return VW_OUT_OF_MEMORY();
    unsigned found = 0;
    for (int i = 0; i < count; i++)
        if (is_shared(shared[i]))
            resources[found++] = shared[i]->resource;
    cuda_stream stream = sharing->info.context->stream->handle;
    cuda_result result = VW_CUDA_SUCCESS;
    if (found > 0)
        result = to_cuda ? VW_GRAPHICS(sharing, cuGraphicsMapResources, found, resources, stream)
                         : VW_GRAPHICS(sharing, cuGraphicsUnmapResources, found, resources, stream);
    free(resources);
    return vw_cuda_check(result, to_cuda ? "cuGraphicsMapResources" : "cuGraphicsUnmapResources");
}

static vw_status announce_access(const vw_shared *shared, vw_access access)
{
    static const unsigned flags[] = {
        [VW_ACCESS_WRITE] = VW_CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD,
        [VW_ACCESS_READ] = VW_CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY,
        [VW_ACCESS_READ_WRITE] = VW_CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE,
    };
    /* A caller's buffer may go on beyond the tensor, and all of it would be discarded. */
    if (shared->borrowed && !shared->texture && access == VW_ACCESS_WRITE)
        access = VW_ACCESS_READ_WRITE;
    return vw_cuda_check(VW_GRAPHICS(shared->sharing, cuGraphicsResourceSetMapFlags,
                                     shared->resource, flags[access]),
                         "cuGraphicsResourceSetMapFlags");
}

static vw_status find_address(vw_shared *shared)
{
    cuda_address address = 0;
    size_t bytes;
    const cuda_result result = VW_GRAPHICS(shared->sharing, cuGraphicsResourceGetMappedPointer,
                                           &address, &bytes, shared->resource);
    shared->tensor.data = (void *)address;
    return vw_cuda_check(result, "cuGraphicsResourceGetMappedPointer");
}

static vw_status map_on_host(const vw_shared *shared, vw_access access, void **host)
{
    static const unsigned flags[] = {
        [VW_ACCESS_WRITE] = GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT,
        [VW_ACCESS_READ] = GL_MAP_READ_BIT,
        [VW_ACCESS_READ_WRITE] = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT,
    };
    const long bytes = (long)vw_tensor_span(&shared->tensor);
    const unsigned earlier = vw_shared_bind(shared);
    *host = vw_glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, bytes, flags[access]);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, earlier);
    VW_TRY(vw_opengl_check("map a buffer"));
    return *host ? VW_OK : VW_FAIL(VW_ERROR_MEMORY, "OpenGL cannot map %ld bytes", bytes);
}

static void unmap_on_host(const vw_shared *shared)
{
    const unsigned earlier = vw_shared_bind(shared);
    vw_glUnmapBuffer(GL_COPY_WRITE_BUFFER);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, earlier);
}

static vw_status copy_to_gpu(const vw_shared *shared)
{
    vw_context *context = shared->sharing->info.context;
    void *host;
    VW_TRY(map_on_host(shared, VW_ACCESS_READ, &host));
    vw_status status = vw_copy(context, shared->tensor.data, host, vw_tensor_span(&shared->tensor));
    if (status == VW_OK) /* the driver may have pinned that memory */
        status = vw_stream_wait(context->stream);
    unmap_on_host(shared);
    return status;
}

static vw_status copy_from_gpu(const vw_shared *shared)
{
    const size_t piece = (size_t)16 << 20;
    vw_sharing *sharing = shared->sharing;
    if (!sharing->staging)
        VW_TRY(vw_allocate_pinned(sharing->info.context, piece, &sharing->staging));
    const size_t total = vw_tensor_span(&shared->tensor);
    const unsigned earlier = vw_shared_bind(shared);
    vw_status status = VW_OK;
    for (size_t done = 0; done < total && status == VW_OK; done += piece) {
        const size_t bytes = total - done < piece ? total - done : piece;
        status = vw_download(sharing->info.context, sharing->staging,
                             (const char *)shared->tensor.data + done, bytes);
        if (status == VW_OK)
            vw_glBufferSubData(GL_COPY_WRITE_BUFFER, (long)done, (long)bytes, sharing->staging);
    }
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, earlier);
    return status;
}

static void copy_buffer(unsigned from, unsigned to, const vw_tensor *form)
{
    const unsigned earlier[] = {vw_opengl_integer(GL_COPY_READ_BUFFER_BINDING),
                                vw_opengl_integer(GL_COPY_WRITE_BUFFER_BINDING)};
    vw_glBindBuffer(GL_COPY_READ_BUFFER, from);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, to);
    vw_glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0,
                           (long)vw_tensor_span(form));
    vw_glBindBuffer(GL_COPY_READ_BUFFER, earlier[0]);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, earlier[1]);
}

static vw_status lend(vw_shared *shared, vw_access access)
{
    vw_sharing_info *info = &shared->sharing->info;
    const size_t bytes = vw_tensor_span(&shared->tensor);
    if (is_shared(shared))
        return find_address(shared);
    if (bytes == 0)
        return VW_OK;
    if (access & VW_ACCESS_READ)
        info->bytes_copied += (int64_t)bytes;
    if (!vw_on_gpu(info->context))
        return map_on_host(shared, access, &shared->tensor.data);
    VW_TRY(vw_allocate(info->context, bytes, &shared->tensor.data));
    return access & VW_ACCESS_READ ? copy_to_gpu(shared) : VW_OK;
}

/* After the driver has unmapped those that are shared. */
static vw_status take_back(vw_shared *shared)
{
    vw_sharing_info *info = &shared->sharing->info;
    const bool written = shared->access & VW_ACCESS_WRITE;
    vw_status status = VW_OK;
    if (!is_shared(shared) && shared->tensor.data) {
        info->bytes_copied += written ? (int64_t)vw_tensor_span(&shared->tensor) : 0;
        if (vw_on_gpu(info->context)) {
            status = written ? copy_from_gpu(shared) : VW_OK;
            vw_release(info->context, shared->tensor.data);
        } else {
            unmap_on_host(shared);
        }
    }
    if (written && shared->texture)
        vw_pixels_to_texture(shared->buffer, shared->texture, &shared->tensor);
    if (written && shared->immutable)
        copy_buffer(shared->buffer, shared->immutable, &shared->tensor);
    shared->sharing->writes += written;
    shared->tensor.data = NULL;
    shared->access = 0;
    return status;
}

static vw_status take_all_back(int count, vw_shared *const *shared)
{
    vw_status status = pass_resources(count, shared, false);
    for (int i = 0; i < count; i++) {
        const vw_status taken = take_back(shared[i]);
        status = status == VW_OK ? taken : status;
    }
    return status;
}

vw_status vw_shared_map(vw_shared *const *shared, int count, vw_access access, vw_tensor *tensors)
{
    VW_TRY(check_group(count, shared, false));
    VW_REQUIRE(tensors);
    if (access < VW_ACCESS_WRITE || access > VW_ACCESS_READ_WRITE)
        return VW_FAIL(VW_ERROR_ARGUMENT, "%d is not a vw_access", (int)access);
    for (int i = 0; i < count; i++) {
        if (shared[i]->texture && (access & VW_ACCESS_READ))
            vw_pixels_from_texture(shared[i]->texture, shared[i]->buffer, &shared[i]->tensor);
        if (shared[i]->immutable && (access & VW_ACCESS_READ))
            copy_buffer(shared[i]->immutable, shared[i]->buffer, &shared[i]->tensor);
        if (is_shared(shared[i]))
            VW_TRY(announce_access(shared[i], access));
    }
    VW_TRY(vw_opengl_check("read a texture as that dtype"));
    VW_TRY(pass_resources(count, shared, true));
    for (int i = 0; i < count; i++) {
        const vw_status status = lend(shared[i], access);
        if (status != VW_OK) {
            take_all_back(count, shared);
            return status;
        }
    }
    for (int i = 0; i < count; i++) {
        shared[i]->access = access;
        tensors[i] = shared[i]->tensor;
    }
    return VW_OK;
}

vw_status vw_shared_unmap(vw_shared *const *shared, int count)
{
    VW_TRY(check_group(count, shared, true));
    VW_TRY(take_all_back(count, shared));
    return vw_opengl_check("take the new contents");
}
