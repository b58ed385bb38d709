/* What a test of an operation stands on: a current context, random numbers, and an owner for all.
 */
#ifndef VW_TESTS_SUPPORT_FIXTURE_H
#define VW_TESTS_SUPPORT_FIXTURE_H

#include <voxweld/memory.h>
#include <voxweld/sparse.h>

#include "support/devices.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define assert_refused(call, part) assert_fails(call, VW_ERROR_ARGUMENT, part)

/* Each test starts from one seed, on the context of its state. */
#define fixture_test(body) cmocka_unit_test_setup_teardown(body, begin_test, end_test)

int begin_test(void **state);
int end_test(void **state);

/* Rounds nest. The end of one frees what was made in it; a failure names those that are open. */
__attribute__((format(printf, 1, 2))) void begin_round(const char *format, ...);
void end_round(void);

/* These last until the end of the round or the test. */
__attribute__((returns_nonnull)) void *host_memory(size_t count, size_t size); /* zeros */
void *device_memory(size_t bytes);
vw_coord_manager *new_manager(int dimension);

/* Also makes it current. A null device is that of the current context. */
vw_context *new_context(const char *device, int threads, const vw_memory_options *memory);

void use_context(vw_context *context);
vw_context *current_context(void);
bool on_gpu(void);

void reseed(uint64_t seed);
double uniform(double low, double high);
int random_int(int least, int greatest);

#endif
