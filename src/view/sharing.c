/* Joining OpenGL to a context, and deciding whether they can share memory. */
#include "view/sharing.h"

#include "core/options.h"
#include "device/builtin.h"
#include "device/choice.h"
#include "view/opengl.h"
#include "view/window.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

VW_OPTIONS_END_WITH(vw_sharing_options, context_options);

void vw_sharing_options_init(vw_sharing_options *options, size_t size)
{
    const char *asked = getenv("VOXWELD_SHARING");
    const vw_sharing_options defaults = {.copy = asked && strcmp(asked, "copy") == 0};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

void vw_sharing_give_up(vw_sharing *sharing, const char *reason, ...)
{
    if (sharing->info.copy_reason)
        return;
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(sharing->copy_reason, sizeof sharing->copy_reason, reason, arguments);
    va_end(arguments);
    sharing->info.copy_reason = sharing->copy_reason;
    vw_log(VW_LOG_NOTICE, "copying to OpenGL through the host: %s", sharing->copy_reason);
}

/* On the GPU that draws, unless another device is asked for or that one cannot be used. */
static vw_status open_context(const vw_context_options *given, bool beside_opengl,
                              vw_context **context)
{
    vw_context_options options = vw_context_defaults();
    vw_choice choice;
    VW_TRY(vw_options_read(&options, sizeof options, given, "vw_context_defaults"));
    VW_TRY(vw_choice_parse(options.device, &choice));
    const int gpu = beside_opengl && choice.kind == VW_CHOOSE_AUTO ? vw_gpu_of_opengl() : -1;
    if (gpu >= 0) {
        char name[32];
        snprintf(name, sizeof name, "cuda:%d", gpu);
        options.device = name;
        if (vw_context_open(&options, context) == VW_OK &&
            vw_builtins_check((*context)->gpu.driver, vw_context_get_info(*context)) == VW_OK)
            return VW_OK;
        vw_context_close(context);
    }
    return vw_context_open(given, context);
}

static vw_status take_current(vw_sharing *sharing)
{
    sharing->opengl = vw_opengl_current();
    const char *renderer = sharing->opengl ? (const char *)vw_glGetString(GL_RENDERER) : NULL;
    if (!renderer)
        return VW_FAIL(VW_ERROR_ARGUMENT, "no OpenGL context is current on this thread; make one "
                                          "current, or set the option `headless`");
    snprintf(sharing->renderer, sizeof sharing->renderer, "%s", renderer);
    sharing->info.renderer = sharing->renderer;
    if (vw_opengl_version() < VW_OLDEST_OPENGL)
        return VW_FAIL(VW_ERROR_UNAVAILABLE, "OpenGL 3.3 is needed, and %s has %s", renderer,
                       (const char *)vw_glGetString(GL_VERSION));
    return VW_OK;
}

static void choose_path(vw_sharing *sharing, bool copy)
{
    const vw_context *context = sharing->info.context;
    if (!vw_on_gpu(context))
        vw_sharing_give_up(sharing, "the device is the CPU");
    else if (copy)
        vw_sharing_give_up(sharing, "copying was asked for");
    else if (!vw_cuda_graphics_open())
        vw_sharing_give_up(sharing, "this NVIDIA driver cannot share with OpenGL");
    else if (vw_gpu_of_opengl() != context->device.index)
        vw_sharing_give_up(sharing, "OpenGL draws on %s, which is not %s", sharing->renderer,
                           vw_context_name(context));
}

static vw_status set_up(vw_sharing *sharing, const vw_sharing_options *options)
{
    VW_TRY(options->headless ? vw_egl_load() : vw_opengl_load());
    if (!options->headless)
        VW_TRY(take_current(sharing));
    if (!options->context)
        VW_TRY(open_context(options->context_options, !options->headless, &sharing->own_context));
    sharing->info.context = options->context ? options->context : sharing->own_context;
    if (options->headless) {
        VW_TRY(vw_headless_open(sharing->info.context->device, &sharing->headless));
        VW_TRY(take_current(sharing));
    }
    vw_log(VW_LOG_DEBUG, "OpenGL draws on %s", sharing->renderer);
    choose_path(sharing, options->copy);
    return VW_OK;
}

vw_status vw_sharing_open(const vw_sharing_options *options, vw_sharing **sharing)
{
    VW_REQUIRE(sharing);
    *sharing = NULL;
    vw_sharing_options full = vw_sharing_defaults();
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_sharing_defaults"));
    vw_sharing *made = calloc(1, sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    const vw_status status = set_up(made, &full);
    if (status != VW_OK)
        vw_sharing_close(&made);
    *sharing = made;
    return status;
}

void vw_sharing_close(vw_sharing **sharing)
{
    if (!sharing || !*sharing)
        return;
    vw_sharing *old = *sharing;
    if (old->staging)
        vw_release(old->info.context, old->staging);
    vw_headless_close(&old->headless);
    vw_context_close(&old->own_context);
    free(old);
    *sharing = NULL;
}

vw_status vw_sharing_enter(vw_sharing *sharing)
{
    if (sharing->headless.context)
        VW_TRY(vw_headless_make_current(&sharing->headless));
    else if (sharing->window)
        vw_window_make_current(sharing->window);
    if (vw_opengl_current() != sharing->opengl)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the OpenGL context with which the sharing was opened is "
                                          "not current on this thread");
    vw_opengl_clear_errors();
    return VW_OK;
}

const vw_sharing_info *vw_sharing_get_info(const vw_sharing *sharing)
{
    return &sharing->info;
}
