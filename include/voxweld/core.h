/* Status codes, error messages, the log and the version.
 *
 * The library never exits, aborts or prints. A call that can fail returns a vw_status and leaves
 * its outputs null or untouched; vw_last_error() then names the cause and, where there is one,
 * the remedy.
 *
 * Option structs start with their own size, so that they can grow without breaking programs that
 * are already compiled. Always start one from its vw_*_defaults() function; or copy one that the
 * library owns, and set the copy's `size` to its sizeof. Structs that only the library makes may
 * grow too. All others never change.
 *
 * Destructors take the address of a handle, which may hold null, and set it to null. */
#ifndef VOXWELD_CORE_H
#define VOXWELD_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define VW_API extern "C" __attribute__((visibility("default")))
#else
#define VW_API __attribute__((visibility("default")))
#endif

typedef enum vw_status {
    VW_OK = 0,
    VW_ERROR_ARGUMENT,    /* the caller passed something that cannot be used */
    VW_ERROR_MEMORY,      /* host or device memory ran out, or a limit on it was reached */
    VW_ERROR_FILE,        /* a file could not be opened, read or written */
    VW_ERROR_FORMAT,      /* a file is damaged, or does not hold what it should */
    VW_ERROR_UNAVAILABLE, /* the device, its driver or its compiler is missing */
    VW_ERROR_DEVICE,      /* the GPU or its driver reported a fault */
    VW_ERROR_CANCELLED,   /* a progress callback asked to stop */
    VW_ERROR_COMPILE,     /* the compiler refused a kernel's source or options */
} vw_status;

/* The message of this thread's latest failed call. Never null; valid until its next failure. */
VW_API const char *vw_last_error(void);

/* "MAJOR.MINOR.PATCH" of the library that is linked. */
VW_API const char *vw_version(void);

typedef enum vw_log_level {
    VW_LOG_DEBUG,   /* timings and internals */
    VW_LOG_NOTICE,  /* an assumption or a choice made on the user's behalf */
    VW_LOG_WARNING, /* the result may not be what the user wants */
} vw_log_level;

/* Receives one line without its newline, on any thread, one call at a time. It must not call
 * into the library. */
typedef void vw_log_fn(void *user, vw_log_level level, const char *message);

/* Sets the log of the whole process. Null, the default, discards it. */
VW_API void vw_set_log(vw_log_fn *callback, void *user);

/* Called by long operations on the calling thread. Return false to cancel. */
typedef bool vw_progress_fn(void *user, int64_t done, int64_t total);

#endif
