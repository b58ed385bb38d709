#include "support/devices.h"

#include "device/context.h"
#include "device/graph.h"

enum {
    COUNT = 4096
};

/* The numbers from zero, on the device. */
static uint16_t *make_counting(vw_context *context)
{
    uint16_t numbers[COUNT];
    for (int i = 0; i < COUNT; i++)
        numbers[i] = (uint16_t)i;
    uint16_t *on_device;
    assert_ok(vw_allocate_zeroed(context, sizeof numbers, &on_device));
    assert_ok(vw_copy(context, on_device, numbers, sizeof numbers));
    return on_device;
}

static void new_memory_is_zeroed_and_aligned(void **state)
{
    vw_context *context = *state;
    vw_free(context, make_counting(context));
    const uint16_t zeros[COUNT] = {0};
    uint16_t seen[COUNT];
    void *memory;
    assert_ok(vw_allocate_zeroed(context, sizeof seen, &memory));
    assert_int_equal((uintptr_t)memory % 64, 0);
    assert_ok(vw_download(context, seen, memory, sizeof seen));
    assert_memory_equal(seen, zeros, sizeof seen);
    vw_free(context, memory);
}

static void running_out_leaves_the_context_usable(void **state)
{
    vw_context *context = *state;
    void *memory;
    const size_t too_much = vw_on_gpu(context) ? (size_t)1 << 42 : SIZE_MAX;
    assert_fails(vw_allocate_zeroed(context, too_much, &memory), VW_ERROR_MEMORY,
                 "MB more were needed");
    assert_null(memory);
    new_memory_is_zeroed_and_aligned(state);
}

static void any_strides_are_read_in_row_major_order(void **state)
{
    vw_context *context = *state;
    uint16_t *counting = make_counting(context);
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        vw_tensor tensor = {counting, context->device, VW_UINT16, 3, {0}, {0}};
        int64_t dense = 1;
        for (int axis = 2; axis >= 0; axis--) {
            tensor.shape[axis] = (int64_t)random_uniform(&seed, 1, 6);
            const bool packed = random_uniform(&seed, 0, 1) < 0.5;
            tensor.strides[axis] = packed ? dense : (int64_t)random_uniform(&seed, 0, 100);
            dense *= tensor.shape[axis];
        }
        uint16_t *read = read_tensor(context, &tensor);
        const uint16_t *next = read;
        for (int i = 0; i < tensor.shape[0]; i++)
            for (int j = 0; j < tensor.shape[1]; j++)
                for (int k = 0; k < tensor.shape[2]; k++)
                    assert_int_equal(*next++, i * tensor.strides[0] + j * tensor.strides[1] +
                                                  k * tensor.strides[2]);
        free(read);
    }
    vw_free(context, counting);
}

static void bad_tensors_are_refused(void **state)
{
    vw_context *context = *state;
    uint8_t bytes[12] = {0};
    const vw_tensor good = vw_tensor_image(bytes, VW_UINT8, 2, 2, 3);
    uint8_t out[12];
    assert_fails(vw_tensor_read(context, &good, out, 11), VW_ERROR_ARGUMENT, "holds 12 bytes");
    vw_tensor bad = good;
    bad.strides[0] = -6;
    assert_fails(vw_tensor_read(context, &bad, out, 12), VW_ERROR_ARGUMENT, "stride");
    bad.strides[0] = INT64_MAX;
    assert_fails(vw_tensor_read(context, &bad, out, 12), VW_ERROR_ARGUMENT, "stride");
    bad = good;
    bad.device = (vw_device){VW_DEVICE_CUDA, 77};
    assert_fails(vw_tensor_read(context, &bad, out, 12), VW_ERROR_ARGUMENT, "is on cuda:77");
}

typedef struct round_trip {
    vw_context *context;
    int *pinned; /* [2]: in and out */
    int *on_device;
    int times_queued;
} round_trip;

static vw_status queue_round_trip(void *argument)
{
    round_trip *trip = argument;
    trip->times_queued++;
    assert_ok(vw_copy(trip->context, trip->on_device, &trip->pinned[0], sizeof(int)));
    return vw_copy(trip->context, &trip->pinned[1], trip->on_device, sizeof(int));
}

static void a_graph_is_recorded_once_and_sees_new_data(void **state)
{
    vw_context *context = *state;
    round_trip trip = {.context = context};
    assert_ok(vw_allocate_pinned(context, 2 * sizeof(int), (void **)&trip.pinned));
    assert_ok(vw_allocate_zeroed(context, sizeof(int), &trip.on_device));
    vw_graph graph = {0};
    for (int run = 1; run <= 3; run++) {
        trip.pinned[0] = run;
        assert_ok(vw_graph_run(context, &graph, queue_round_trip, &trip));
        assert_ok(vw_context_wait(context));
        assert_int_equal(trip.pinned[1], run);
    }
    assert_int_equal(trip.times_queued, vw_on_gpu(context) ? 1 : 3);
    vw_graph_reset(context, &graph);
    vw_free(context, trip.on_device);
    vw_free(context, trip.pinned);
}

static void a_tensor_is_made_packed_and_filled_from_the_host(void **state)
{
    const int64_t values[2][1][3] = {{{1, -2, 3}}, {{INT64_MAX, 5, INT64_MIN}}};
    vw_tensor tensor;
    assert_ok(vw_tensor_create(*state, VW_INT64, 3, (int64_t[]){2, 1, 3}, values, &tensor));
    assert_memory_equal(tensor.strides, ((int64_t[]){3, 3, 1}), 3 * sizeof(int64_t));
    int64_t *read = read_tensor(*state, &tensor);
    assert_memory_equal(read, values, sizeof values);
    free(read);
    assert_ok(vw_free(*state, tensor.data));

    const int64_t bad_shapes[][2] = {{-1, 2}, {INT64_MAX, 4}, {4, INT64_MAX}};
    for (size_t i = 0; i < sizeof bad_shapes / sizeof *bad_shapes; i++)
        assert_fails(vw_tensor_create(*state, VW_FLOAT16, 2, bad_shapes[i], NULL, &tensor),
                     VW_ERROR_ARGUMENT, "shape");
    assert_fails(vw_tensor_create(*state, 99, 0, NULL, NULL, &tensor), VW_ERROR_ARGUMENT, "dtype");
    assert_fails(vw_tensor_create(*state, VW_INT32, 1, NULL, NULL, &tensor), VW_ERROR_ARGUMENT,
                 "rank");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_memory_is_zeroed_and_aligned),
        cmocka_unit_test(running_out_leaves_the_context_usable),
        cmocka_unit_test(any_strides_are_read_in_row_major_order),
        cmocka_unit_test(a_tensor_is_made_packed_and_filled_from_the_host),
        cmocka_unit_test(bad_tensors_are_refused),
        cmocka_unit_test(a_graph_is_recorded_once_and_sees_new_data),
    };
    return run_on_devices(tests);
}
