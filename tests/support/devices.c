#include "support/devices.h"

#include "core/cpu.h"
#include "device/builtin.h"
#include "device/nvrtc.h"

#include <stdio.h>

static const char *current_device;

vw_status try_device(const char *name, int threads, vw_context **context)
{
    vw_context_options options = vw_context_defaults();
    options.device = name;
    options.threads = threads;
    return vw_context_open(&options, context);
}

vw_context *open_device(const char *name, int threads)
{
    vw_context *context;
    assert_ok(try_device(name, threads, &context));
    return context;
}

static int open_current(void **state)
{
    *state = open_device(current_device, 0);
    return 0;
}

static int close_current(void **state)
{
    vw_context *context = *state;
    vw_context_close(&context);
    return 0;
}

static int run_group(const char *device, const char *label, const struct CMUnitTest *tests,
                     size_t count)
{
    current_device = device;
    print_message("on %s\n", label);
    return _cmocka_run_group_tests(label, tests, count, open_current, close_current);
}

int run_tests_on_gpu(const struct CMUnitTest *tests, size_t count)
{
    const char *only = getenv("VOXWELD_TEST_DEVICE");
    if (only && strcmp(only, "cpu") == 0) {
        print_message("not on a GPU: VOXWELD_TEST_DEVICE is cpu\n");
        return EXIT_SUCCESS;
    }
    const char *name = only ? only : "cuda";
    vw_context *gpu; /* also keeps the driver's context alive between the tests' own */
    bool failed = only != NULL;
    if (try_device(name, 0, &gpu) == VW_OK &&
        vw_builtins_check(gpu->gpu.driver, vw_context_get_info(gpu)) == VW_OK)
        failed = run_group(name, name, tests, count) != 0;
    else
        print_message("not on a GPU: %s\n", vw_last_error());
    vw_context_close(&gpu);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_tests_on_devices(const struct CMUnitTest *tests, size_t count)
{
    const char *only = getenv("VOXWELD_TEST_DEVICE");
    int failures = 0;
    if (!only || strcmp(only, "cpu") == 0) {
        vw_simd best;
        if (vw_simd_choose(&best) != VW_OK)
            return EXIT_FAILURE;
        for (vw_simd level = 0; level <= best; level++) {
            setenv("VOXWELD_SIMD", vw_simd_name(level), 1);
            failures += run_group("cpu", vw_simd_name(level), tests, count);
        }
    }
    return run_tests_on_gpu(tests, count) != EXIT_SUCCESS || failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const vw_nvrtc *nvrtc_or_skip(void)
{
    const vw_nvrtc *nvrtc;
    if (vw_nvrtc_open(VW_NEWEST_NVRTC, INT_MAX, &nvrtc) == VW_OK)
        return nvrtc;
    if (getenv("VOXWELD_NVRTC_DIR"))
        fail_now("%s", vw_last_error());
    skip();
    abort();
}

void *read_tensor(vw_context *context, const vw_tensor *tensor)
{
    size_t bytes = vw_dtype_size(tensor->dtype);
    for (int axis = 0; axis < tensor->rank; axis++)
        bytes *= tensor->shape[axis];
    void *elements = malloc(bytes);
    assert_ok(vw_tensor_read(context, tensor, elements, bytes));
    return elements;
}

int open_best_device(void **state)
{
    const char *only = getenv("VOXWELD_TEST_DEVICE");
    *state = open_device(only ? only : "auto", 0);
    return 0;
}

int close_best_device(void **state)
{
    vw_context *context = *state;
    vw_context_close(&context);
    return 0;
}
