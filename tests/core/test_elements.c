#include "core/elements.h"
#include "support/matrix.h"

static double through(vw_dtype dtype, double value)
{
    uint8_t element[sizeof(double)];
    vw_store_elements(dtype, element, 1, 1, &value);
    return vw_load_element(dtype, element, false);
}

static void integers_round_to_even_and_saturate(void **state)
{
    (void)state;
    static const struct {
        vw_dtype dtype;
        double low, high;
    } RANGES[] = {
        {VW_UINT8, 0, 255},          {VW_INT8, -128, 127},       {VW_UINT16, 0, 65535},
        {VW_INT16, -32768, 32767},   {VW_UINT32, 0, 0x1p32 - 1}, {VW_INT32, -0x1p31, 0x1p31 - 1},
        {VW_INT64, -0x1p63, 0x1p63},
    };
    for (int i = 0; i < COUNT(RANGES); i++) {
        const vw_dtype dtype = RANGES[i].dtype;
        assert_near(through(dtype, 2.5), 2, 0);
        assert_near(through(dtype, 3.5), 4, 0);
        assert_near(through(dtype, -1.6), fmax(-2, RANGES[i].low), 0);
        assert_near(through(dtype, NAN), 0, 0);
        assert_near(through(dtype, RANGES[i].high + 0.6), RANGES[i].high, 0);
        assert_near(through(dtype, -INFINITY), RANGES[i].low, 0);
    }
}

static void short_floats_agree_with_the_reference_on_every_value(void **state)
{
    (void)state;
    for (vw_dtype dtype = VW_FLOAT16; dtype <= VW_BFLOAT16; dtype++) {
        for (int bits = 0; bits < UINT16_MAX; bits++) {
            const uint16_t neighbours[2] = {(uint16_t)bits, (uint16_t)(bits + 1)};
            double values[2];
            decode(dtype, neighbours, 2, values);
            const double loaded = vw_load_element(dtype, neighbours, false);
            assert_true(isnan(values[0]) ? isnan(through(dtype, loaded)) : loaded == values[0]);

            const double tie = (values[0] + values[1]) / 2;
            if (!isnan(tie))
                assert_true(through(dtype, tie) == values[isinf(tie) ? 1 : bits % 2]);
        }
    }
    assert_true(through(VW_FLOAT16, 65519) == 65504 && through(VW_FLOAT16, 65520) == INFINITY);
}

/* With its axes in a random order in memory, and perhaps gaps between them. */
static vw_tensor random_layout(uint64_t *seed, vw_dtype dtype, int rank, const int64_t *shape)
{
    vw_tensor tensor = vw_tensor_packed(VW_HOST, NULL, dtype, rank, shape);
    const int first = (int)random_uniform(seed, 0, rank);
    const int step = random_uniform(seed, 0, 1) < 0.5 ? 1 : rank - 1;
    int64_t stride = 1;
    for (int i = 0; i < rank; i++) {
        const int axis = (first + i * step) % rank;
        tensor.strides[axis] = stride + (random_uniform(seed, 0, 1) < 0.2);
        stride = tensor.strides[axis] * shape[axis];
    }
    tensor.data = calloc(vw_tensor_span(&tensor), 1);
    return tensor;
}

static char *element_at(const vw_tensor *tensor, int64_t index)
{
    int64_t offset = 0;
    for (int axis = 0; axis < tensor->rank; index /= tensor->shape[axis++])
        offset += index % tensor->shape[axis] * tensor->strides[axis];
    return (char *)tensor->data + offset * vw_dtype_size(tensor->dtype);
}

static void any_layout_and_dtype_converts_to_any_other(void **state)
{
    (void)state;
    const int dtypes = VW_UINT32;
    uint64_t seed = 1;
    for (int round = 0; round < 3 * dtypes * dtypes; round++) {
        const int rank = round % 5;
        int64_t shape[4] = {0};
        for (int axis = 0; axis < rank; axis++)
            shape[axis] = (int64_t)random_uniform(&seed, 1, axis == round % 3 ? 600 : 4);
        const vw_tensor from = random_layout(&seed, 1 + round % dtypes, rank, shape);
        const vw_tensor to = random_layout(&seed, 1 + round / dtypes % dtypes, rank, shape);
        for (int64_t i = 0; i < vw_tensor_elements(&from); i++)
            vw_store_elements(from.dtype, element_at(&from, i), 1, 1, &(double){(double)(i % 127)});
        assert_ok(vw_convert_elements(&from, &to));
        for (int64_t i = 0; i < vw_tensor_elements(&to); i++)
            assert_near(vw_load_element(to.dtype, element_at(&to, i), false), i % 127, 0);
        free(from.data);
        free(to.data);
    }
}

static void one_dtype_keeps_every_bit_and_shapes_must_match(void **state)
{
    (void)state;
    int64_t given[] = {INT64_MAX - 1, 0, INT64_MIN + 1};
    int64_t copied[2];
    vw_tensor from = vw_tensor_packed(VW_HOST, given, VW_INT64, 1, (int64_t[]){2});
    const vw_tensor to = vw_tensor_packed(VW_HOST, copied, VW_INT64, 1, (int64_t[]){2});
    from.strides[0] = 2;
    assert_ok(vw_convert_elements(&from, &to));
    assert_true(copied[0] == given[0] && copied[1] == given[2]);
    from.shape[0] = 1;
    assert_fails(vw_convert_elements(&from, &to), VW_ERROR_ARGUMENT,
                 "is [1], but the target is [2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_round_to_even_and_saturate),
        cmocka_unit_test(short_floats_agree_with_the_reference_on_every_value),
        cmocka_unit_test(any_layout_and_dtype_converts_to_any_other),
        cmocka_unit_test(one_dtype_keeps_every_bit_and_shapes_must_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
