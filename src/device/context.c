#include "device/context.h"

#include "core/clock.h"
#include "core/options.h"
#include "core/status.h"
#include "device/builtin.h"
#include "device/choice.h"
#include "device/memory_options.h"

#include <stdio.h>
#include <stdlib.h>

static vw_status start_gpu(vw_context *context, const vw_cuda_driver *driver, vw_wait_mode wait)
{
    VW_TRY(vw_builtins_choose_architecture(&context->record.info, &context->architecture));
    VW_TRY(vw_gpu_acquire(driver, &context->record, wait, &context->gpu));
    const vw_status status = VW_CUDA_ON(&context->gpu, cuStreamCreate, &context->own_stream.handle,
                                        VW_CU_STREAM_NON_BLOCKING);
    if (status != VW_OK) {
        vw_gpu_release(&context->gpu);
        return status;
    }
    context->device = context->record.info.device;
    snprintf(context->description, sizeof context->description, "%s", context->record.model);
    return VW_OK;
}

static vw_status open_chosen_gpu(vw_context *context, const vw_choice *choice, vw_wait_mode wait)
{
    const vw_cuda_driver *driver;
    int index;
    VW_TRY(vw_cuda_driver_open(&driver));
    VW_TRY(vw_choice_find_gpu(driver, choice, &index));
    VW_TRY(vw_describe_gpu(driver, index, false, &context->record));
    return start_gpu(context, driver, wait);
}

/* Unlike a GPU that was asked for by name, this one must be able to run our kernels. */
static vw_status try_gpu(vw_context *context, const vw_cuda_driver *driver, int index,
                         vw_wait_mode wait)
{
    VW_TRY(vw_describe_gpu(driver, index, false, &context->record));
    VW_TRY(vw_builtins_check(driver, &context->record.info));
    return start_gpu(context, driver, wait);
}

static vw_status open_best_gpu(vw_context *context, vw_wait_mode wait)
{
    const vw_cuda_absence *absence = vw_cuda_driver_absence();
    if (absence)
        return VW_FAIL(VW_ERROR_UNAVAILABLE, "%s", absence->cause);
    const vw_cuda_driver *driver;
    int *indices;
    VW_TRY(vw_cuda_driver_open(&driver));
    VW_TRY(vw_rank_gpus(driver, &indices));
    vw_status status = VW_ERROR_UNAVAILABLE;
    for (int i = 0; i < driver->gpus && status != VW_OK; i++) {
        status = try_gpu(context, driver, indices[i], wait);
        if (status != VW_OK) {
            vw_set_error("cannot use cuda:%d: %s", indices[i], vw_last_error());
            vw_log(VW_LOG_DEBUG, "%s", vw_last_error());
        }
    }
    free(indices);
    return status;
}

static vw_status open_cpu(vw_context *context, int threads)
{
    vw_describe_cpu(&context->record);
    VW_TRY(vw_simd_choose(&context->simd));
    VW_TRY(vw_pool_create(threads > 0 ? threads : context->record.info.threads, &context->pool));
    threads = vw_pool_threads(context->pool);
    snprintf(context->description, sizeof context->description, "%d thread%s, %s", threads,
             threads == 1 ? "" : "s", vw_simd_name(context->simd));
    return VW_OK;
}

static vw_status open_device(vw_context *context, const vw_context_options *options)
{
    vw_choice choice;
    VW_TRY(vw_choice_parse(options->device, &choice));
    if (choice.kind == VW_CHOOSE_CPU)
        return open_cpu(context, options->threads);
    if (choice.kind == VW_CHOOSE_AUTO) {
        if (open_best_gpu(context, options->wait) == VW_OK)
            return VW_OK;
        vw_log(VW_LOG_NOTICE, "using the CPU: %s", vw_last_error());
        return open_cpu(context, options->threads);
    }
    const vw_status status = open_chosen_gpu(context, &choice, options->wait);
    if (status == VW_OK)
        return VW_OK;
    return VW_FAIL(status == VW_ERROR_ARGUMENT ? status : VW_ERROR_UNAVAILABLE,
                   "cannot use %s%s: %s", choice.name, choice.origin, vw_last_error());
}

VW_OPTIONS_END_WITH(vw_context_options, memory);

void vw_context_options_init(vw_context_options *options, size_t size)
{
    const vw_context_options defaults = {0};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

vw_status vw_context_open(const vw_context_options *options, vw_context **context)
{
    VW_REQUIRE(context);
    *context = NULL;
    vw_context_options full = vw_context_defaults();
    vw_memory_options memory;
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_context_defaults"));
    VW_TRY(vw_memory_options_resolve(full.memory, &memory));
    if ((unsigned)full.wait > VW_WAIT_BLOCK)
        return VW_FAIL(VW_ERROR_ARGUMENT, "wait is %d, which is no vw_wait_mode", (int)full.wait);

    vw_context *made = calloc(1, sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    made->own_stream.context = made;
    made->stream = &made->own_stream;
    const double start = vw_seconds();
    const vw_status status = open_device(made, &full);
    if (status != VW_OK) {
        free(made);
        return status;
    }
    vw_allocator_start(made, &memory);
    vw_log(VW_LOG_DEBUG, "opened %s (%s) in %.1f ms", made->record.name, made->description,
           1e3 * (vw_seconds() - start));
    *context = made;
    return VW_OK;
}

void vw_context_close(vw_context **context)
{
    if (!context || !*context)
        return;
    vw_context *old = *context;
    vw_context_drain(old);
    vw_builtins_unload(old);
    vw_allocator_stop(old);
    vw_streams_destroy(old);
    vw_gpu_release(&old->gpu);
    vw_pool_destroy(&old->pool);
    free(old);
    *context = NULL;
}

vw_device vw_context_device(const vw_context *context)
{
    return context->device;
}

const char *vw_context_name(const vw_context *context)
{
    return context->record.name;
}

const char *vw_context_description(const vw_context *context)
{
    return context->description;
}

const vw_device_info *vw_context_get_info(const vw_context *context)
{
    return &context->record.info;
}
