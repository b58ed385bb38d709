/* Modules and launches. A module's code is its source, as the double of NVRTC leaves it. */
#include "fake/driver.h"

#include "device/probe_math.h"

#include <ctype.h>
#include <string.h>

enum {
    ERROR_NO_BINARY_FOR_GPU = 209,
    MAX_FUNCTIONS = 16,
    MAX_SHARED_BYTES = 227 << 10,
};

struct CUmod_st {
    struct CUfunc_st functions[MAX_FUNCTIONS];
    char variable[64]; /* stands for them all */
    char source[];
};

cuda_result cuModuleLoadData(cuda_module *module, const void *code)
{
    FAKE_CALL(VW_CUDA_ERROR_OUT_OF_MEMORY);
    if (fake.refused_loads > 0 && fake.refused_loads--)
        return ERROR_NO_BINARY_FOR_GPU;
    *module = fake_create(sizeof **module + strlen(code) + 1);
    memcpy((*module)->source, code, strlen(code) + 1);
    return 0;
}

cuda_result cuModuleUnload(cuda_module module)
{
    return fake_destroy(module);
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool mentions(const char *source, const char *name)
{
    for (const char *at = source; *name && (at = strstr(at, name)); at++)
        if ((at == source || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

cuda_result cuModuleGetFunction(cuda_function *function, cuda_module module, const char *name)
{
    FAKE_CALL(VW_CUDA_ERROR_OUT_OF_MEMORY);
    const size_t prefix = strncmp(name, "each_", strlen("each_")) == 0 ? strlen("each_") : 0;
    if (!mentions(module->source, name + prefix)) /* a step's kernel is named by a macro */
        return VW_CUDA_ERROR_NOT_FOUND;
    for (int i = 0; i < MAX_FUNCTIONS; i++) {
        *function = &module->functions[i];
        if (!(*function)->name[0])
            snprintf((*function)->name, sizeof(*function)->name, "%s", name);
        if (strcmp((*function)->name, name) == 0)
            return 0;
    }
    abort();
}

cuda_result cuModuleGetGlobal_v2(cuda_address *address, size_t *bytes, cuda_module module,
                                 const char *name)
{
    FAKE_CALL(VW_CUDA_ERROR_OUT_OF_MEMORY);
    *address = (cuda_address)module->variable;
    *bytes = sizeof module->variable;
    return mentions(module->source, name) ? 0 : VW_CUDA_ERROR_NOT_FOUND;
}

cuda_result cuFuncGetAttribute(int *value, unsigned attribute, cuda_function function)
{
    (void)function;
    *value = attribute == VW_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 32;
    return fake_call(VW_CUDA_ERROR_OUT_OF_MEMORY);
}

cuda_result cuFuncSetAttribute(cuda_function function, unsigned attribute, int value)
{
    (void)function, (void)attribute;
    FAKE_CALL(VW_CUDA_ERROR_OUT_OF_MEMORY);
    return value > MAX_SHARED_BYTES ? VW_CUDA_ERROR_INVALID_VALUE : 0;
}

cuda_result cuLaunchCooperativeKernel(cuda_function function, unsigned grid_x, unsigned grid_y,
                                      unsigned grid_z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, unsigned shared_bytes, cuda_stream stream,
                                      void **arguments)
{
    if (!grid_x || !grid_y || !grid_z || !block_x || !block_y || !block_z ||
        shared_bytes > MAX_SHARED_BYTES)
        return VW_CUDA_ERROR_INVALID_VALUE;
    for (int i = 0; strcmp(function->name, "probe") == 0 && i < PROBE_COUNT; i++)
        probe_square(arguments[0], i);
    return fake_queue(stream, (fake_work){.kernel = function->name});
}

cuda_result cuLaunchKernel(cuda_function function, unsigned grid_x, unsigned grid_y,
                           unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                           unsigned shared_bytes, cuda_stream stream, void **arguments,
                           void **extra)
{
    (void)extra;
    return cuLaunchCooperativeKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                     shared_bytes, stream, arguments);
}
