/* A double of libcuda.so.1. Device memory is host memory, and copies and fills are done at once.
 * Kernels do nothing, apart from the probe of vw_diagnose(). It counts what is alive, and fails
 * calls on demand. */
#ifndef VW_TESTS_FAKE_DRIVER_H
#define VW_TESTS_FAKE_DRIVER_H

#include "device/cuda_driver.h"
#include "fake/machine.h"

#include <stdatomic.h>

/* So the double has the very signatures that are checked against cuda.h. */
#define FAKE_DECLARE(name, suffix, parameters) VW_API cuda_result name##suffix parameters;
VW_CUDA_FUNCTIONS(FAKE_DECLARE)

struct CUctx_st {
    atomic_int retained;
    unsigned flags;
    atomic_size_t allocated; /* bytes */
};

struct CUfunc_st {
    char name[64];
};

typedef struct fake_driver {
    bool started;
    struct CUctx_st contexts[FAKE_MAX_GPUS];
    atomic_int activations; /* of any primary context, ever */
    atomic_int live;        /* allocations, streams, events, modules, graphs and textures */
    atomic_int misuses;     /* calls with no current context, or with a dead one */
    atomic_int allocations, launches, waits, mappings;

    /* Calls that can fail are counted. Those from `first_failure` to `last_failure` do. */
    atomic_int calls;
    int first_failure, last_failure;
    atomic_int work_lost;               /* launches, copies and fills among those */
    int refused_loads;                  /* so many more modules are "for another GPU" */
    _Atomic(cuda_stream) latest_stream; /* of a launch, of a kernel or a graph */
    void (*on_launch)(const char *kernel, void *user);
    void *user;
} fake_driver;

VW_API extern fake_driver fake;

/* How many contexts this thread has pushed and not popped. */
VW_API int fake_context_depth(void);

/* The rest is for the double's own files. */

/* Null, and a misuse, if there is none. */
cuda_context fake_current(void);

/* Counts a call that needs a context, and gives `failure` if it is one that should fail. */
cuda_result fake_call(cuda_result failure);

#define FAKE_CALL(failure)                                                                         \
    do {                                                                                           \
        const cuda_result verdict = fake_call(failure);                                            \
        if (verdict)                                                                               \
            return verdict;                                                                        \
    } while (0)

/* Zeroed memory that counts as alive. */
void *fake_create(size_t bytes);
cuda_result fake_destroy(void *object);

/* A kernel if `kernel` is set, else a copy if `from` is, else a fill. */
typedef struct fake_work {
    const char *kernel;
    void *to;
    const void *from;
    size_t bytes;
    int value;
} fake_work;

cuda_result fake_queue(cuda_stream stream, fake_work work);

#endif
