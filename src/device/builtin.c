#include "device/builtin.h"

#include "device/bundle.h"
#include "device/module.h"
#include "device/nvrtc.h"

#include <stdlib.h>

enum {
    OLDEST_ARCHITECTURE = 70 /* Volta, the first with __grid_constant__ */
};

vw_status vw_builtins_check_architecture(int architecture)
{
    if (architecture >= OLDEST_ARCHITECTURE)
        return VW_OK;
    return VW_FAIL(VW_ERROR_UNAVAILABLE, "Voxweld's kernels need sm_%d or later, not sm_%d",
                   OLDEST_ARCHITECTURE, architecture);
}

vw_status vw_builtins_choose_architecture(const vw_device_info *gpu, int *architecture)
{
    const char *name = getenv("VOXWELD_ARCH");
    *architecture = gpu->architecture;
    if (!name || !*name)
        return VW_OK;
    char *end = NULL;
    const long limit = strncmp(name, "sm_", 3) == 0 ? strtol(name + 3, &end, 10) : 0;
    if (limit < OLDEST_ARCHITECTURE || *end)
        return VW_FAIL(VW_ERROR_ARGUMENT, "VOXWELD_ARCH is '%s'; it must be sm_%d or a later one",
                       name, OLDEST_ARCHITECTURE);
    if (limit < gpu->architecture)
        *architecture = (int)limit;
    return VW_OK;
}

vw_status vw_builtins_check(const vw_cuda_driver *driver, const vw_device_info *gpu)
{
    VW_TRY(vw_builtins_check_architecture(gpu->architecture));
    const vw_target target = vw_target_of(driver, gpu);
    vw_path folder;
    if (vw_bundle_has_library(target, &folder))
        return VW_OK;
    const vw_nvrtc *nvrtc;
    return vw_nvrtc_open(target.driver_major, target.architecture, &nvrtc);
}

static vw_status find_module(vw_context *context, const char *name, vw_module **module)
{
    for (*module = context->builtins; *module; *module = (*module)->next)
        if (strcmp((*module)->name, name) == 0)
            return VW_OK;
    vw_program program;
    VW_TRY(vw_builtins_check_architecture(context->record.info.architecture));
    VW_TRY(vw_program_from_builtin(name, &program));
    if (context->architecture != context->record.info.architecture)
        program.ptx_for = context->architecture;
    VW_TRY(vw_module_load(context, &program, module));
    (*module)->next = context->builtins;
    context->builtins = *module;
    return VW_OK;
}

vw_status vw_builtins_load(vw_context *context, const char *program)
{
    vw_module *module;
    return vw_on_gpu(context) ? find_module(context, program, &module) : VW_OK;
}

void vw_builtins_unload(vw_context *context)
{
    while (context->builtins) {
        vw_module *module = context->builtins;
        context->builtins = module->next;
        vw_module_destroy(&module);
    }
}

static int extent(int count)
{
    return count ? count : 1;
}

vw_status vw_builtin_launch_with(vw_context *context, const vw_builtin *kernel,
                                 const void *const *parameters)
{
    vw_module *module;
    vw_kernel *loaded;
    VW_TRY(find_module(context, kernel->program, &module));
    VW_TRY(vw_module_kernel(module, kernel->name, &loaded));
    const vw_launch_options shape = {
        .size = sizeof shape,
        .blocks = {extent(kernel->groups[0]), extent(kernel->groups[1]), extent(kernel->groups[2])},
        .threads = {extent(kernel->threads[0]), extent(kernel->threads[1]), 1},
        .cooperative = kernel->cooperative,
        .shared_bytes = kernel->shared_bytes,
    };
    return vw_kernel_launch(loaded, &shape, (void *const *)parameters);
}

vw_status vw_builtin_launch(vw_context *context, const vw_builtin *kernel, const void *arguments)
{
    return vw_builtin_launch_with(context, kernel, &arguments);
}
