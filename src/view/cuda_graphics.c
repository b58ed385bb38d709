#include "view/cuda_graphics.h"

#include <dlfcn.h>
#include <pthread.h>

static vw_cuda_graphics loaded;
static bool complete;

static void look_up_functions(void)
{
    const vw_cuda_driver *driver;
    complete = vw_cuda_driver_open(&driver) == VW_OK;
#define LOOK_UP(name, suffix, parameters)                                                          \
    loaded.name =                                                                                  \
        complete ? (__typeof__(loaded.name))dlsym(driver->library, #name #suffix) : NULL;          \
    complete = loaded.name != NULL;
    VW_CUDA_GRAPHICS_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
}

const vw_cuda_graphics *vw_cuda_graphics_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (vw_cuda_driver_absence())
        return NULL;
    pthread_once(&once, look_up_functions);
    return complete ? &loaded : NULL;
}

int vw_gpu_of_opengl(void)
{
    const vw_cuda_graphics *graphics = vw_cuda_graphics_open();
    unsigned count = 0;
    int gpu;
    if (!graphics ||
        graphics->cuGLGetDevices(&count, &gpu, 1, VW_CU_GL_DEVICE_LIST_ALL) != VW_CUDA_SUCCESS)
        return -1;
    return count > 0 ? gpu : -1;
}
