#include <voxweld/diagnose.h>

#include "core/clock.h"
#include "device/builtin.h"
#include "device/bundle.h"
#include "device/cache.h"
#include "device/module.h"
#include "device/nvml.h"
#include "device/nvrtc.h"
#include "device/probe_math.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct examination {
    vw_finding_fn *report;
    void *user;
    vw_health worst;
} examination;

VW_PRINTF(5)
static void note(examination *self, const char *topic, vw_health health, const char *remedy,
                 const char *format, ...)
{
    char text[VW_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (health > self->worst)
        self->worst = health;
    if (self->report)
        self->report(self->user, &(vw_finding){topic, health, text, remedy});
}

/* Returns it, or null. */
static const vw_cuda_driver *check_driver(examination *self)
{
    const vw_cuda_driver *driver;
    if (vw_cuda_driver_open(&driver) != VW_OK) {
        const vw_cuda_absence *absence = vw_cuda_driver_absence();
        note(self, "driver", absence->is_fault ? VW_HEALTH_BROKEN : VW_HEALTH_MISSING,
             absence->remedy, "%s", absence->cause);
        return NULL;
    }
    note(self, "driver", VW_HEALTH_GOOD, NULL, "runs CUDA %d.%d, and sees %d GPU%s",
         driver->version / 1000, driver->version % 1000 / 10, driver->gpus,
         driver->gpus == 1 ? "" : "s");
    char release[96];
    if (vw_nvml_driver_release(release, sizeof release))
        note(self, "NVML", VW_HEALTH_GOOD, NULL, "of driver %s", release);
    else
        note(self, "NVML", VW_HEALTH_MISSING,
             "install the driver's libnvidia-ml.so.1; a container needs the `utility` capability",
             "free memory and load are unknown, so `auto` takes the largest GPU");
    return driver;
}

static void check_compiler(examination *self, const vw_cuda_driver *driver)
{
    const vw_nvrtc *nvrtc;
    if (vw_nvrtc_open(driver ? driver->version / 1000 : VW_NEWEST_NVRTC, INT_MAX, &nvrtc) == VW_OK)
        note(self, "NVRTC", VW_HEALTH_GOOD, NULL, "%d.%d, at %s", nvrtc->major, nvrtc->minor,
             nvrtc->library.text);
    else if (vw_nvrtc_open(VW_NEWEST_NVRTC, INT_MAX, &nvrtc) == VW_OK)
        note(self, "NVRTC", VW_HEALTH_MISSING, VW_NVRTC_REMEDY,
             "only %d.%d was found, at %s, and this driver is too old for its code", nvrtc->major,
             nvrtc->minor, nvrtc->library.text);
    else
        note(self, "NVRTC", VW_HEALTH_MISSING, VW_NVRTC_REMEDY, "not found in %s",
             vw_nvrtc_places());
}

static void check_cache(examination *self)
{
    vw_cache_state cache;
    if (vw_cache_inspect(&cache) != VW_OK)
        note(self, "cache", VW_HEALTH_MISSING,
             "set VOXWELD_CACHE_DIR to a folder that you can write, or every run compiles anew",
             "%s", vw_last_error());
    else
        note(self, "cache", VW_HEALTH_GOOD, NULL, "%zu file%s, %.1f of %.0f MB, in %s",
             cache.entries, cache.entries == 1 ? "" : "s", 1e-6 * (double)cache.bytes,
             1e-6 * (double)cache.limit, cache.folder.text);
}

static void square_on_cpu(void *pass, int task)
{
    probe_square(pass, task);
}

static vw_status compute_squares(vw_context *context)
{
    int squares[PROBE_COUNT];
    probe_pass pass;
    const vw_builtin kernel = {
        .program = "device/probe.cu", .name = "probe", .threads = {PROBE_COUNT}};
    VW_TRY(vw_allocate_zeroed(context, sizeof squares, &pass.squares));
    if (vw_on_gpu(context))
        VW_TRY(vw_builtin_launch(context, &kernel, &pass));
    else
        vw_pool_run(context->pool, PROBE_COUNT, square_on_cpu, &pass);
    VW_TRY(vw_download(context, squares, pass.squares, sizeof squares));
    for (int i = 0; i < PROBE_COUNT; i++)
        if (squares[i] != i * i)
            return VW_FAIL(VW_ERROR_DEVICE, "it gave %d as the square of %d", squares[i], i);
    return VW_OK;
}

static void check_device(examination *self, const char *name)
{
    vw_context_options options = vw_context_defaults();
    options.device = name;
    vw_context *context;
    const double start = vw_seconds();
    vw_status status = vw_context_open(&options, &context);
    if (status == VW_OK)
        status = compute_squares(context);
    if (status == VW_OK)
        note(self, name, VW_HEALTH_GOOD, NULL, "%s: opened and ran a small kernel in %.0f ms",
             vw_context_description(context), 1e3 * (vw_seconds() - start));
    else /* a wrong variable's message has its remedy */
        note(self, name, VW_HEALTH_BROKEN,
             status == VW_ERROR_ARGUMENT
                 ? NULL
                 : "see whether nvidia-smi shows it full, in exclusive use or in error",
             "%s", vw_last_error());
    vw_context_close(&context); /* which frees the squares */
}

static void check_gpu(examination *self, const vw_cuda_driver *driver, int index)
{
    vw_device_record gpu;
    if (vw_describe_gpu(driver, index, false, &gpu) != VW_OK) {
        check_device(self, gpu.name);
        return;
    }
    vw_path bundle;
    if (vw_bundle_has_library(vw_target_of(driver, &gpu.info), &bundle))
        note(self, "bundle", VW_HEALTH_GOOD, NULL, "%s needs no NVRTC, with %s", gpu.name,
             bundle.text);
    else if (vw_path_in_variable("VOXWELD_BUNDLE_DIR", "", &bundle))
        note(self, "bundle", VW_HEALTH_MISSING, "run `voxweld precompile` where there is NVRTC",
             "%s lacks this version's kernels for sm_%d", bundle.text, gpu.info.architecture);
    if (vw_builtins_check_architecture(gpu.info.architecture) != VW_OK)
        note(self, gpu.name, VW_HEALTH_BROKEN, "use the CPU or a newer card", "%s: %s", gpu.model,
             vw_last_error());
    else if (vw_builtins_check(driver, &gpu.info) != VW_OK)
        note(self, gpu.name, VW_HEALTH_BROKEN, VW_NVRTC_REMEDY,
             "%s: neither NVRTC nor a bundle of this version serves sm_%d", gpu.model,
             gpu.info.architecture);
    else
        check_device(self, gpu.name);
}

static void check_chosen_device(examination *self)
{
    const char *name = getenv("VOXWELD_DEVICE");
    if (!name || !*name)
        return;
    vw_context *context;
    if (vw_context_open(NULL, &context) == VW_OK)
        note(self, "default", VW_HEALTH_GOOD, NULL, "VOXWELD_DEVICE chooses %s",
             vw_context_name(context));
    else
        note(self, "default", VW_HEALTH_BROKEN,
             "unset VOXWELD_DEVICE, or give it a name from `voxweld devices`", "%s",
             vw_last_error());
    vw_context_close(&context);
}

vw_health vw_diagnose(vw_finding_fn *report, void *user)
{
    examination self = {report, user, VW_HEALTH_GOOD};
    const vw_cuda_driver *driver = check_driver(&self);
    if (VW_WITH_CUDA) {
        check_compiler(&self, driver);
        check_cache(&self);
    }
    check_device(&self, "cpu");
    for (int index = 0; driver && index < driver->gpus; index++)
        check_gpu(&self, driver, index);
    check_chosen_device(&self);
    return self.worst;
}
