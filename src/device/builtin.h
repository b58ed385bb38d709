/* The library's own kernels, which are embedded as source. Each takes one struct by value. */
#ifndef VW_DEVICE_BUILTIN_H
#define VW_DEVICE_BUILTIN_H

#include <voxweld/kernel.h>

#include "device/context.h"

typedef struct vw_builtin {
    const char *program; /* a vw_embedded_program's name */
    const char *name;
    int groups[3];    /* the grid, in thread blocks; zero stands for one */
    int threads[2];   /* of each; likewise */
    bool cooperative; /* all thread blocks are resident together, so they may wait for each other */
    size_t shared_bytes;
} vw_builtin;

/* Compiles and loads a program's kernels ahead of their first launch. Does nothing on the CPU. */
vw_status vw_builtins_load(vw_context *context, const char *program);

void vw_builtins_unload(vw_context *context);

vw_status vw_builtin_launch(vw_context *context, const vw_builtin *kernel, const void *arguments);

/* For a kernel with other parameters than one struct: the address of each. */
vw_status vw_builtin_launch_with(vw_context *context, const vw_builtin *kernel,
                                 const void *const *parameters);

/* The architecture whose kernels the GPU gets: its own, or an earlier one that VOXWELD_ARCH names,
 * so that the code for other cards can be tested. */
vw_status vw_builtins_choose_architecture(const vw_device_info *gpu, int *architecture);

/* Whether they are written for cards of that age. */
vw_status vw_builtins_check_architecture(int architecture);

/* Whether they can be had for a GPU, from a bundle or from NVRTC. Makes no context. */
vw_status vw_builtins_check(const vw_cuda_driver *driver, const vw_device_info *gpu);

#endif
