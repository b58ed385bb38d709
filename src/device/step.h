/* Steps: parallel loops whose body is written once, for the CPU's pool and for a GPU.
 *
 * A *_steps.c file is compiled both by the C compiler and by NVRTC. It sets VW_STEPS_FILE to its
 * path below src/, and follows each body with a line that makes a step of it:
 *
 *     VW_INLINE void clear_row(const clear_pass *pass, int row) { ... }
 *     VW_STEP(clear_row, clear_pass)
 *
 * That defines vw_each_clear_row(context, pass, rows), which runs the body for every row, in any
 * order. The body of a VW_SPLIT_STEP also takes a part of the row, and its function the number of
 * parts; on a GPU those are adjacent threads. */
#ifndef VW_DEVICE_STEP_H
#define VW_DEVICE_STEP_H

#include "core/portable.h"

enum {
    STEP_THREADS = 256
};

typedef struct step_extent {
    int rows, parts;
} step_extent;

#define VW_STEP(body, type)                                                                        \
    VW_STEP_LOOP(body, type, body(pass, row))                                                      \
    VW_STEP_ENTRY(body, type, 1, int rows)

#define VW_SPLIT_STEP(body, type)                                                                  \
    VW_STEP_LOOP(body, type, body(pass, row, part))                                                \
    VW_STEP_ENTRY(body, type, parts, int rows, int parts)

#ifdef __CUDACC_RTC__

#define VW_STEP_LOOP(body, type, call)                                                             \
    VW_KERNEL(STEP_THREADS) each_##body(VW_ARGUMENT type argument, const step_extent extent)       \
    {                                                                                              \
        const type *pass = &argument;                                                              \
        const uint64_t item = (uint64_t)blockIdx.x * STEP_THREADS + threadIdx.x;                   \
        const uint64_t row = item / (uint32_t)extent.parts;                                        \
        [[maybe_unused]] const int part = item - row * extent.parts;                               \
        if (row < extent.rows)                                                                     \
            call;                                                                                  \
    }
#define VW_STEP_ENTRY(...)

/* For a *_steps.h header, which NVRTC reads too. */
#define VW_DECLARE_STEP(body, type)
#define VW_DECLARE_SPLIT_STEP(body, type)
#define VW_DECLARE_REAL_STEP(body, type)

#else

#include <voxweld/context.h>

#include "core/simd.h"

typedef struct vw_step {
    const char *program, *kernel;
    void (*run_rows)(const void *pass, int first, int end, int parts);
} vw_step;

vw_status vw_step_run(vw_context *context, const vw_step *step, const void *pass,
                      step_extent extent);

/* A file of voxweld_real_sources() has a version for each real type and instruction set. */
#ifdef REAL
#define VW_STEP_NAME(body) VW_REAL_NAME(vw_each_##body)
#define VW_STEPS_PROGRAM VW_STEPS_FILE " REAL=" VW_REAL_TEXT
#else
#define VW_STEP_NAME(body) vw_each_##body
#define VW_STEPS_PROGRAM VW_STEPS_FILE
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one */
#define VW_STEP_LOOP(body, type, call)                                                             \
    static void run_##body(const void *argument, int first, int end, int parts)                    \
    {                                                                                              \
        const type copy = *(const type *)argument; /* which no store can alias */                  \
        const type *pass = &copy;                                                                  \
        for (int row = first; row < end; row++)                                                    \
            for (int part = 0; part < parts; part++)                                               \
                call;                                                                              \
    }
#define VW_STEP_ENTRY(body, type, part_count, ...)                                                 \
    vw_status VW_STEP_NAME(body)(vw_context * context, const type *pass, __VA_ARGS__)              \
    {                                                                                              \
        static const vw_step step = {VW_STEPS_PROGRAM, "each_" #body, run_##body};                 \
        return vw_step_run(context, &step, pass, (step_extent){rows, part_count});                 \
    }

#define VW_DECLARE_STEP(body, type)                                                                \
    vw_status vw_each_##body(vw_context *context, const type *pass, int rows)
#define VW_DECLARE_SPLIT_STEP(body, type)                                                          \
    vw_status vw_each_##body(vw_context *context, const type *pass, int rows, int parts)
/* A split one, which VW_REAL_PICK() finds. */
#define VW_DECLARE_REAL_STEP(body, type)                                                           \
    VW_REAL_DECLARE(vw_status, vw_each_##body, vw_context *context, const type *pass, int rows,    \
                    int parts)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

#endif
