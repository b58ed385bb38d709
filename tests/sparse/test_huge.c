/* More than 2^31 values in each matrix of features, which takes 18 GB of a GPU. */
#include "sampled.h"

enum {
    CHANNELS = 1024,
    ROWS = (1 << 21) + 60013,
};

static void offsets_into_features_have_64_bits(void **state)
{
    if (vw_context_get_info(*state)->total_memory < 24000000000)
        skip();
    const matrix line = filled(ROWS, 2, 0);
    for (int i = 0, x = 0; i < ROWS; i++, x += random_int(0, 4) ? 1 : 2)
        row_of(line, i)[1] = x;
    const mapping m = submanifold(line);
    /* The weights' gradient sums millions of terms, too many for the range of float16. */
    check_conv_sample(m, form_of(HALF_MIXED, PACKED), CHANNELS, CHANNELS);
    check_pool_sample(m, form_of(HALF, PACKED), CHANNELS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(offsets_into_features_have_64_bits),
    };
    return run_on_gpu(tests);
}
