#include "support/devices.h"

#include "grid/scan.h"
#include "grid/scan_pass.h"

#include <voxweld/memory.h>

static void check_scan(vw_context *context, int count, uint64_t *seed)
{
    int32_t *values = calloc(count + 1, sizeof *values);
    for (int i = 0; i <= count; i++)
        values[i] = (int32_t)random_uniform(seed, 0, 100);
    vw_tensor tensor;
    assert_ok(vw_tensor_create(context, VW_INT32, 1, (int64_t[]){count + 1}, values, &tensor));
    assert_ok(vw_scan(context, tensor.data, count));
    int32_t *sums = read_tensor(context, &tensor);
    for (int i = 0, sum = 0; i <= count; sum += values[i++])
        if (sums[i] != sum)
            fail_now("sum %d of %d is %d, not %d", i, count, sums[i], sum);
    free(sums);
    free(values);
    assert_ok(vw_free(context, tensor.data));
}

static void each_value_becomes_the_sum_of_those_before_it(void **state)
{
    const int most_with_one_tile_each = SCAN_TILE * SCAN_MAX_RANGES;
    const int counts[] = {0,
                          1,
                          SCAN_TILE - 1,
                          SCAN_TILE,
                          SCAN_TILE + 1,
                          3 * SCAN_TILE,
                          100003,
                          most_with_one_tile_each - 1,
                          most_with_one_tile_each};
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        check_scan(*state, counts[i], &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_becomes_the_sum_of_those_before_it),
    };
    return run_on_devices(tests);
}
