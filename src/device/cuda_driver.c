#include "device/cuda_driver.h"

#include <voxweld/device.h>

#include "core/status.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OLDEST_VERSION = 12000 /* CUDA 12.0, driver 525 */
};

/* The name without a version may be the toolkit's stub. */
static const char LIBRARY_NAME[] = "libcuda.so.1";

static const vw_cuda_absence FORKED = {
    "the NVIDIA driver was started before this process was forked",
    "start workers by exec or spawn, or count GPUs beforehand with vw_gpu_count_fork_safe()",
    true,
};

static vw_cuda_driver loaded;
static vw_cuda_absence absence; /* all zeros if there is a driver */
static _Atomic pid_t starter;   /* the process that tried to start it */

bool vw_built_with_cuda(void)
{
    return VW_WITH_CUDA;
}

/* After one of these every call fails, whichever library makes it. */
static bool is_lasting(cuda_result result)
{
    return result == VW_CUDA_ERROR_ILLEGAL_ADDRESS || result == VW_CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == VW_CUDA_ERROR_ASSERT ||
           (result >= VW_CUDA_ERROR_HARDWARE_STACK_ERROR && result <= VW_CUDA_ERROR_LAUNCH_FAILED);
}

vw_status vw_cuda_check(cuda_result result, const char *function)
{
    if (result == VW_CUDA_SUCCESS)
        return VW_OK;
    if (starter != getpid())
        return VW_FAIL(VW_ERROR_UNAVAILABLE, "%s; %s", FORKED.cause, FORKED.remedy);
    const char *text = NULL;
    loaded.cuGetErrorString(result, &text);
    return VW_FAIL(result == VW_CUDA_ERROR_OUT_OF_MEMORY ? VW_ERROR_MEMORY : VW_ERROR_DEVICE,
                   "the CUDA driver reports \"%s\" (error %u in %s)%s",
                   text ? text : "unknown error", result, function,
                   is_lasting(result) ? "; a kernel has faulted, and only a new process can use "
                                        "the GPU again; compute-sanitizer finds the line"
                                      : "");
}

VW_PRINTF(3) static void do_without(bool is_fault, const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(absence.cause, sizeof absence.cause, format, arguments);
    va_end(arguments);
    absence.remedy = remedy;
    absence.is_fault = is_fault;
}

static void explain_failed_start(cuda_result result)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    const bool none = result == VW_CUDA_ERROR_NO_DEVICE || result == VW_CUDA_ERROR_INVALID_DEVICE;
    if (result == VW_CUDA_ERROR_STUB_LIBRARY) {
        do_without(false, "take its `stubs` folder off the library path",
                   "%s is the toolkit's stub, not a driver", LIBRARY_NAME);
    } else if (none && visible) {
        do_without(false, "unset it, or name each GPU once as `nvidia-smi -L` lists them",
                   "the NVIDIA driver sees no GPU with CUDA_VISIBLE_DEVICES='%.200s'", visible);
    } else if (none) {
        do_without(false,
                   "check that nvidia-smi lists one, and start a container with `--gpus all`",
                   "the NVIDIA driver sees no GPU");
    } else if (result == VW_CUDA_ERROR_NOT_INITIALIZED) {
        do_without(true, FORKED.remedy,
                   "the NVIDIA driver cannot start, as happens in a process that "
                   "was forked after it had started");
    } else {
        vw_cuda_check(result, "cuInit");
        do_without(true, "check nvidia-smi, and reboot if the driver has just been upgraded", "%s",
                   vw_last_error());
    }
}

/* Returns the name of a function that is missing, or null. */
static const char *look_up_functions(void *library)
{
    const char *missing = NULL;
#define LOOK_UP(name, suffix, parameters)                                                          \
    loaded.name = (__typeof__(loaded.name))dlsym(library, #name #suffix);                          \
    missing = loaded.name ? missing : #name #suffix;
    VW_CUDA_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    return missing;
}

static void start_driver(void)
{
    static const char upgrade[] = "install driver 525 or later";
    starter = getpid();
    if (!VW_WITH_CUDA) {
        do_without(false, "build it with -DVOXWELD_CUDA=ON", "this Voxweld was built without CUDA");
        return;
    }
    void *library = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        do_without(false, "install driver 525 or later, and start a container with `--gpus all`",
                   "no NVIDIA driver was found (%s)", dlerror());
        return;
    }
    loaded.library = library;
    const char *missing = look_up_functions(library);
    /* The stub gives no version, and is found out by cuInit(). */
    if (loaded.cuDriverGetVersion && loaded.cuDriverGetVersion(&loaded.version) == 0 &&
        loaded.version < OLDEST_VERSION) {
        do_without(true, upgrade,
                   "the NVIDIA driver is too old: it runs CUDA %d.%d, and 12.0 is needed",
                   loaded.version / 1000, loaded.version % 1000 / 10);
        return;
    }
    cuda_result result = loaded.cuInit ? loaded.cuInit(0) : VW_CUDA_SUCCESS;
    if (missing && result != VW_CUDA_ERROR_STUB_LIBRARY) {
        do_without(true, upgrade, "the NVIDIA driver is too old: it lacks %s", missing);
        return;
    }
    if (result == VW_CUDA_SUCCESS)
        result = loaded.cuDeviceGetCount(&loaded.gpus);
    if (result != VW_CUDA_SUCCESS || loaded.gpus == 0)
        explain_failed_start(result == VW_CUDA_SUCCESS ? VW_CUDA_ERROR_NO_DEVICE : result);
}

const vw_cuda_absence *vw_cuda_driver_absence(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_driver);
    if (absence.remedy)
        return &absence;
    return starter == getpid() ? NULL : &FORKED;
}

vw_status vw_cuda_driver_open(const vw_cuda_driver **driver)
{
    const vw_cuda_absence *why = vw_cuda_driver_absence();
    if (why)
        return VW_FAIL(VW_ERROR_UNAVAILABLE, "%s; %s", why->cause, why->remedy);
    *driver = &loaded;
    return VW_OK;
}

bool vw_cuda_driver_is_started(void)
{
    if (starter)
        return true;
    void *library = VW_WITH_CUDA ? dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_NOLOAD) : NULL;
    if (!library)
        return false;
    cuda_result (*get_count)(int *) = (cuda_result(*)(int *))dlsym(library, "cuDeviceGetCount");
    int count;
    const bool started = get_count && get_count(&count) != VW_CUDA_ERROR_NOT_INITIALIZED;
    dlclose(library);
    return started;
}
