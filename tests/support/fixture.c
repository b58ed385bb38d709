#include "support/fixture.h"

#include <malloc.h>
#include <stdio.h>

typedef enum kind {
    HOST_MEMORY,
    DEVICE_MEMORY,
    MANAGER,
    CONTEXT,
    ROUND,
} kind;

/* A stack, so that each thing is freed before whatever it was made from. */
typedef struct owned {
    struct owned *older;
    kind kind;
    void *thing;
    vw_context *context; /* that was current when it was made */
} owned;

static owned *newest;
static vw_context *current;
static uint64_t random_state;

static void *own(kind what, void *thing)
{
    owned *entry = malloc(sizeof *entry);
    if (!entry || !thing)
        fail_now("out of memory");
    *entry = (owned){newest, what, thing, current};
    newest = entry;
    return thing;
}

static kind free_newest(void)
{
    const owned entry = *newest;
    free(newest);
    newest = entry.older;
    current = entry.context;
    if (entry.kind == DEVICE_MEMORY)
        assert_ok(vw_free(current, entry.thing));
    else if (entry.kind == MANAGER)
        vw_coord_manager_destroy(&(vw_coord_manager *){entry.thing});
    else if (entry.kind == CONTEXT)
        vw_context_close(&(vw_context *){entry.thing});
    else
        free(entry.thing);
    return entry.kind;
}

int begin_test(void **state)
{
    /* Keeping freed memory for the next round saves a page fault for each page of each matrix. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    current = *state;
    reseed(1);
    return 0;
}

int end_test(void **state)
{
    (void)state;
    while (newest) {
        if (newest->kind == ROUND)
            print_error("    in: %s\n", (const char *)newest->thing);
        free_newest();
    }
    return 0;
}

void begin_round(const char *format, ...)
{
    char name[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    own(ROUND, strdup(name));
}

void end_round(void)
{
    while (free_newest() != ROUND)
        continue;
}

void *host_memory(size_t count, size_t size)
{
    return own(HOST_MEMORY, calloc(count ? count : 1, size));
}

void *device_memory(size_t bytes)
{
    void *memory;
    assert_ok(vw_allocate(current, bytes, &memory));
    return own(DEVICE_MEMORY, memory);
}

vw_coord_manager *new_manager(int dimension)
{
    vw_coord_manager *manager;
    assert_ok(vw_coord_manager_create(current, dimension, &manager));
    return own(MANAGER, manager);
}

vw_context *new_context(const char *device, int threads, const vw_memory_options *memory)
{
    vw_context_options options = vw_context_defaults();
    options.device = device ? device : vw_context_name(current);
    options.threads = threads;
    options.memory = memory;
    vw_context *context;
    assert_ok(vw_context_open(&options, &context));
    use_context(own(CONTEXT, context));
    return context;
}

void use_context(vw_context *context)
{
    current = context;
}

vw_context *current_context(void)
{
    return current;
}

bool on_gpu(void)
{
    return vw_context_device(current).type == VW_DEVICE_CUDA;
}

void reseed(uint64_t seed)
{
    random_state = seed;
}

double uniform(double low, double high)
{
    return random_uniform(&random_state, low, high);
}

int random_int(int least, int greatest)
{
    return (int)floor(uniform(least, greatest + 1.0));
}
