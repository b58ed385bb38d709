#include "support/devices.h"

#include "grid/scan_pass.h"
#include "grid/sort.h"

#include <voxweld/memory.h>

static void check_sort(vw_context *context, int count, uint32_t greatest, uint64_t *seed)
{
    uint32_t *keys = calloc(3 * (size_t)count + 1, sizeof *keys);
    uint32_t *sorted_keys = keys + count;
    int32_t *order = (int32_t *)sorted_keys + count;
    const uint32_t last = count % 2 ? UINT32_MAX : greatest;
    for (int i = 0; i < count; i++) {
        const uint32_t drawn = (uint32_t)random_uniform(seed, 0, greatest - 1);
        keys[i] = i % 7 == 0 ? last : i % 7 == 1 ? greatest - 1 : drawn;
    }
    const size_t bytes = count * sizeof *keys;
    VW_SCRATCH(scratch, context);
    uint32_t *on_device;
    vw_sorted sorted;
    assert_ok(VW_TAKE(&scratch, count, &on_device));
    assert_ok(vw_copy(context, on_device, keys, bytes));
    assert_ok(vw_sort(&scratch, on_device, count, greatest, &sorted));
    assert_ok(vw_download(context, sorted_keys, sorted.keys, bytes));
    assert_ok(vw_download(context, order, sorted.order, bytes));

    /* Pairs of key and place that rise strictly are also all different. */
    for (int i = 0; i < count; i++) {
        assert_in_range(order[i], 0, count - 1);
        assert_int_equal(sorted_keys[i], keys[order[i]]);
        assert_true(i == 0 || sorted_keys[i - 1] < sorted_keys[i] ||
                    (sorted_keys[i - 1] == sorted_keys[i] && order[i - 1] < order[i]));
    }
    free(keys);
}

static void keys_ascend_and_equal_ones_keep_their_order(void **state)
{
    const int counts[] = {0,
                          1,
                          33,
                          SORT_TILE,
                          SORT_TILE + 1,
                          20011,
                          SORT_FEW_TILES * SORT_TILE,
                          SORT_FEW_TILES * SORT_TILE + 1};
    const uint32_t greatest[] = {1, 254, 255, 256, 65535, 1 << 24, UINT32_MAX};
    uint64_t seed = 2;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        for (size_t j = 0; j < sizeof greatest / sizeof *greatest; j++)
            check_sort(*state, counts[i], greatest[j], &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_ascend_and_equal_ones_keep_their_order),
    };
    return run_on_devices(tests);
}
