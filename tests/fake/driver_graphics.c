/* Sharing with OpenGL. Device memory is host memory here, so a mapping is OpenGL's own. */
#include "fake/driver.h"
#include "view/cuda_graphics.h"
#include "view/opengl.h"

#include <dlfcn.h>

VW_CUDA_GRAPHICS_FUNCTIONS(FAKE_DECLARE)

struct CUgraphicsResource_st {
    unsigned buffer;
    void *mapped;
    int64_t bytes;
};

static void *look_up(const char *name)
{
    void *library = dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return ((void *(*)(const char *))dlsym(library, "eglGetProcAddress"))(name);
}

#define OPENGL(name) ((__typeof__(vw_##name))look_up(#name))

cuda_result cuGLGetDevices_v2(unsigned *count, int *gpus, unsigned most, unsigned list)
{
    (void)most, (void)list;
    *gpus = fake_setting("FAKE_OPENGL_GPU", -1);
    *count = *gpus >= 0;
    return *count ? VW_CUDA_SUCCESS : VW_CUDA_ERROR_NO_DEVICE;
}

cuda_result cuGraphicsGLRegisterBuffer(cuda_graphics *resource, unsigned buffer, unsigned flags)
{
    (void)flags;
    FAKE_CALL(VW_CUDA_ERROR_INVALID_VALUE);
    *resource = fake_create(sizeof **resource);
    (*resource)->buffer = buffer;
    return 0;
}

cuda_result cuGraphicsUnregisterResource(cuda_graphics resource)
{
    fake.misuses += resource->mapped != NULL;
    return fake_destroy(resource);
}

cuda_result cuGraphicsResourceSetMapFlags_v2(cuda_graphics resource, unsigned flags)
{
    (void)flags;
    fake.misuses += resource->mapped != NULL;
    return fake_call(VW_CUDA_ERROR_INVALID_VALUE);
}

cuda_result cuGraphicsMapResources(unsigned count, cuda_graphics *resources, cuda_stream stream)
{
    FAKE_CALL(VW_CUDA_ERROR_OUT_OF_MEMORY);
    fake.mappings++;
    fake.latest_stream = stream;
    for (cuda_graphics *each = resources; each < resources + count; each++) {
        fake.misuses += (*each)->mapped != NULL;
        OPENGL(glBindBuffer)(GL_TEXTURE_BUFFER, (*each)->buffer);
        OPENGL(glGetBufferParameteri64v)(GL_TEXTURE_BUFFER, GL_BUFFER_SIZE, &(*each)->bytes);
        (*each)->mapped = OPENGL(glMapBufferRange)(GL_TEXTURE_BUFFER, 0, (*each)->bytes,
                                                   GL_MAP_READ_BIT | GL_MAP_WRITE_BIT);
    }
    return 0;
}

cuda_result cuGraphicsResourceGetMappedPointer_v2(cuda_address *address, size_t *bytes,
                                                  cuda_graphics resource)
{
    FAKE_CALL(VW_CUDA_ERROR_INVALID_VALUE);
    fake.misuses += !resource->mapped;
    *address = (cuda_address)resource->mapped;
    *bytes = resource->bytes;
    return 0;
}

cuda_result cuGraphicsUnmapResources(unsigned count, cuda_graphics *resources, cuda_stream stream)
{
    fake.latest_stream = stream;
    for (cuda_graphics *each = resources; each < resources + count; each++) {
        fake.misuses += !(*each)->mapped;
        OPENGL(glBindBuffer)(GL_TEXTURE_BUFFER, (*each)->buffer);
        OPENGL(glUnmapBuffer)(GL_TEXTURE_BUFFER);
        (*each)->mapped = NULL;
    }
    return fake_current() ? VW_CUDA_SUCCESS : VW_CUDA_ERROR_INVALID_VALUE;
}
