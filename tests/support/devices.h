/* One test body on every device present. */
#ifndef VW_TESTS_SUPPORT_DEVICES_H
#define VW_TESTS_SUPPORT_DEVICES_H

#include <voxweld/tensor.h>

#include "support/test.h"

/* Runs the tests once for each SIMD level that the CPU has, and once on the first GPU if there is
 * one. Each gets a vw_context as its state. VOXWELD_TEST_DEVICE=cpu or cuda runs that device
 * alone, and then a missing GPU is a failure. Returns the exit status. */
#define run_on_devices(tests) run_tests_on_devices((tests), sizeof(tests) / sizeof *(tests))

/* The GPU's part of that alone. */
#define run_on_gpu(tests) run_tests_on_gpu((tests), sizeof(tests) / sizeof *(tests))

/* For long tests: on the device that VOXWELD_TEST_DEVICE names, or else on "auto". */
#define run_on_best_device(tests) cmocka_run_group_tests(tests, open_best_device, close_best_device)

int open_best_device(void **state);
int close_best_device(void **state);
int run_tests_on_gpu(const struct CMUnitTest *tests, size_t count);
int run_tests_on_devices(const struct CMUnitTest *tests, size_t count);

vw_status try_device(const char *name, int threads, vw_context **context);
vw_context *open_device(const char *name, int threads);

/* The newest NVRTC. Skips the test if there is none, unless VOXWELD_NVRTC_DIR promises one. */
const struct vw_nvrtc *nvrtc_or_skip(void);

/* The tensor's elements, densely packed, for the caller to free. */
void *read_tensor(vw_context *context, const vw_tensor *tensor);

#endif
