/* The machine that the doubles of the driver, NVML and NVRTC pretend to be. They read these
 * variables when they are started:
 *
 *   FAKE_GPUS          how many there are (1)
 *   FAKE_ARCHITECTURE  of each (90)
 *   FAKE_VERSION       of the driver (13000)
 *   FAKE_INIT_RESULT   what cuInit() returns: 34 makes it the toolkit's stub (0)
 *   FAKE_EXCLUSIVE     the number of a GPU that another process holds exclusively (none)
 *   FAKE_MIG           1 makes them MIG instances (0)
 *   FAKE_OPENGL_GPU    the number of the GPU that drives OpenGL (none)
 *   FAKE_NVML          0 makes NVML fail to start (1) */
#ifndef VW_TESTS_FAKE_MACHINE_H
#define VW_TESTS_FAKE_MACHINE_H

#include <stdio.h>
#include <stdlib.h>

#define FAKE_MAX_GPUS 16
#define FAKE_MIB ((size_t)1 << 20)

static inline int fake_setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

/* GPUs are numbered here as they are plugged in. The last is the largest. */
static inline size_t fake_total_bytes(int gpu)
{
    return (1024 + gpu) * FAKE_MIB;
}

/* Of twelve, number 7 has most, and then number 2. */
static inline size_t fake_free_bytes(int gpu)
{
    return (size_t)(1 + gpu * 5 % 12) * 64 * FAKE_MIB;
}

/* Bytes of 0xab, then the number, then 0x01. */
static inline void fake_uuid(int gpu, char text[48])
{
    snprintf(text, 48, "%s-ab%02x0101-0101-0101-0101-010101010101",
             fake_setting("FAKE_MIG", 0) ? "MIG" : "GPU", (unsigned char)gpu);
}

#endif
