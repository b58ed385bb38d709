/* NIfTI files that are put together here from the standard's offsets. */
#include "io/fixtures.h"

#include "core/elements.h"
#include "core/raster.h"

/* Offsets in NIfTI-1. */
enum {
    DIM = 40,
    DATATYPE = 70,
    PIXDIM = 76,
    VOX_OFFSET = 108,
    SCL_SLOPE = 112,
    UNITS = 123,
    QFORM_CODE = 252,
    SFORM_CODE = 254,
    QUATERN = 256,
    SROW = 280,
    MAGIC = 344,
    DATA = 352,
};

typedef struct draft {
    bool swapped;
    uint8_t bytes[600];
} draft;

static void put_values(draft *file, int offset, vw_dtype dtype, const double *values, size_t count)
{
    vw_store_elements(dtype, file->bytes + offset, 1, (int)count, values);
    if (file->swapped)
        vw_swap_bytes(file->bytes + offset, count, vw_dtype_size(dtype));
}

#define PUT(file, offset, dtype, ...)                                                              \
    put_values(file, offset, dtype, (double[]){__VA_ARGS__},                                       \
               sizeof((double[]){__VA_ARGS__}) / sizeof(double))

/* Six int16 samples, as 3 by 1 by 2. */
static draft small_volume(bool swapped)
{
    draft file = {.swapped = swapped};
    PUT(&file, 0, VW_INT32, 348);
    PUT(&file, DIM, VW_INT16, 3, 3, 1, 2);
    PUT(&file, DATATYPE, VW_INT16, 4);
    PUT(&file, VOX_OFFSET, VW_FLOAT32, DATA);
    memcpy(file.bytes + MAGIC, "n+1", 4);
    PUT(&file, DATA, VW_INT16, 1, 2, 3, 4, 5, -6);
    return file;
}

static vw_status read_draft(const draft *file, vw_raster **raster)
{
    const test_path path = scratch_path("draft.nii");
    write_file(path.text, file->bytes, sizeof file->bytes);
    return vw_raster_read(path.text, raster);
}

static void assert_samples(const draft *file, vw_dtype dtype, const char *shape,
                           const void *samples)
{
    vw_raster *read;
    assert_ok(read_draft(file, &read));
    assert_int_equal(read->samples.dtype, dtype);
    assert_string_equal(vw_shape_of(&read->samples).text, shape);
    assert_memory_equal(read->samples.data, samples, vw_tensor_span(&read->samples));
    vw_raster_destroy(&read);
}

static void assert_placed(const draft *file, vw_placement expected)
{
    vw_raster *read;
    assert_ok(read_draft(file, &read));
    assert_int_equal(read->placement.space, expected.space);
    for (int i = 0; i < 12; i++)
        assert_near(read->placement.to_world[i / 4][i % 4], expected.to_world[i / 4][i % 4], 1e-3);
    vw_raster_destroy(&read);
}

static void axes_and_scaling_in_either_byte_order(void **state)
{
    (void)state;
    const int16_t in_order[] = {1, 2, 3, 4, 5, -6};
    for (int swapped = 0; swapped < 2; swapped++) {
        draft file = small_volume(swapped);
        assert_samples(&file, VW_INT16, "[1, 3, 1, 2]", in_order);
        PUT(&file, DIM, VW_INT16, 4, 3, 2, 1, 1);
        PUT(&file, SCL_SLOPE, VW_FLOAT32, NAN, NAN);
        assert_samples(&file, VW_INT16, "[1, 3, 2]", in_order);
        PUT(&file, DIM, VW_INT16, 5, 1, 1, 3, 1, 2);
        assert_samples(&file, VW_INT16, "[2, 1, 1, 3]", (int16_t[]){1, 4, 2, 5, 3, -6});
        PUT(&file, SCL_SLOPE, VW_FLOAT32, 0.5, 10);
        assert_samples(&file, VW_FLOAT32, "[2, 1, 1, 3]",
                       (float[]){10.5f, 12, 11, 12.5f, 11.5f, 7});
        PUT(&file, DIM, VW_INT16, 2, 2, 1);
        PUT(&file, DATATYPE, VW_INT16, 128);
        assert_samples(&file, VW_UINT8, "[3, 2, 1]", file.bytes + DATA);
    }
}

static void version_2_has_wider_fields(void **state)
{
    (void)state;
    draft file = {.swapped = true};
    PUT(&file, 0, VW_INT32, 540);
    memcpy(file.bytes + 4, "n+2\0\r\n\x1a\n", 9);
    PUT(&file, 12, VW_INT16, 768);
    PUT(&file, 16, VW_INT64, 2, 1, 2);
    PUT(&file, 168, VW_INT64, 560);
    PUT(&file, 348, VW_INT32, 4);
    PUT(&file, 400, VW_FLOAT64, 1, 0, 0, 5, 0, 2, 0, 6, 0, 0, 3, 7);
    PUT(&file, 560, VW_UINT32, 4e9, 1);
    assert_samples(&file, VW_UINT32, "[1, 1, 2]", (uint32_t[]){4000000000U, 1});
    assert_placed(&file, (vw_placement){4, {{1, 0, 0, 5}, {0, 2, 0, 6}, {0, 0, 3, 7}}});
}

static void the_sform_beats_the_qform_which_beats_the_spacings(void **state)
{
    (void)state;
    draft file = small_volume(false);
    assert_placed(&file, (vw_placement){0});
    PUT(&file, PIXDIM, VW_FLOAT32, -1, 2, 3, 4);
    assert_placed(&file, (vw_placement){1, {{2, 0, 0, 0}, {0, 3, 0, 0}, {0, 0, 4, 0}}});

    const vw_placement quarter_turn = {2, {{0, -3, 0, 7}, {2, 0, 0, 8}, {0, 0, -4, 9}}};
    PUT(&file, QFORM_CODE, VW_INT16, 2);
    PUT(&file, QUATERN, VW_FLOAT32, 0, 0, M_SQRT1_2, 7, 8, 9);
    assert_placed(&file, quarter_turn);
    PUT(&file, SFORM_CODE, VW_INT16, 4);
    const char *log = capture_log();
    assert_placed(&file, quarter_turn);
    assert_contains(log, "ignoring its sform");

    PUT(&file, SROW, VW_FLOAT32, 1, 0.5, 0, -1, 0, 1, 0, 0, 0, 0, 1, 0);
    file.bytes[UNITS] = 1 | 8; /* metres and seconds */
    assert_placed(&file, (vw_placement){4, {{1e3, 500, 0, -1e3}, {0, 1e3, 0, 0}, {0, 0, 1e3, 0}}});
}

static draft written_with(vw_placement placement)
{
    const vw_raster raster = {
        vw_tensor_packed(VW_HOST, (uint8_t[2]){0}, VW_UINT8, 4, (int64_t[]){1, 1, 1, 2}),
        placement};
    const test_path path = scratch_path("written.nii");
    assert_ok(vw_raster_write(path.text, &raster));
    size_t size;
    char *bytes = read_file(path.text, &size);
    assert_int_equal(size, DATA + 2);
    draft file = {0};
    memcpy(file.bytes, bytes, size);
    free(bytes);
    return file;
}

static void a_written_qform_agrees_with_the_sform_or_is_left_out(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        const vw_pose pose = random_pose(&seed, 3, 100);
        const double spacings[] = {round % 2 ? -0.5 : 0.5, 1, 2.5};
        vw_placement placement = {.space = 3};
        for (int row = 0; row < 3; row++) {
            for (int axis = 0; axis < 3; axis++)
                placement.to_world[row][axis] = pose.rotation[row][axis] * spacings[axis];
            placement.to_world[row][3] = pose.translation[row];
        }
        draft file = written_with(placement);
        assert_placed(&file, placement);
        PUT(&file, SFORM_CODE, VW_INT16, 0);
        assert_placed(&file, placement);
    }
    const vw_placement sheared = {1, {{1, 0.5, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const draft file = written_with(sheared);
    assert_placed(&file, sheared);
    assert_near(vw_load_element(VW_INT16, file.bytes + QFORM_CODE, false), 0, 0);
}

static void a_long_axis_is_written_as_version_2(void **state)
{
    (void)state;
    static uint8_t row[40000] = {[39999] = 7};
    const vw_raster wide = {
        .samples = vw_tensor_packed(VW_HOST, row, VW_UINT8, 3, (int64_t[]){1, sizeof row, 1})};
    const test_path path = scratch_path("wide.nii.gz");
    assert_ok(vw_raster_write(path.text, &wide));
    vw_raster *read;
    assert_ok(vw_raster_read(path.text, &read));
    assert_string_equal(vw_shape_of(&read->samples).text, "[1, 40000, 1]");
    assert_memory_equal(read->samples.data, row, sizeof row);
    vw_raster_destroy(&read);
}

static void bad_headers_are_refused_with_their_cause(void **state)
{
    (void)state;
    static const struct {
        int offset;
        vw_dtype dtype;
        double value;
        const char *cause;
    } CASES[] = {
        {DIM, VW_INT16, 8, "8 axes"},
        {DIM + 2, VW_INT16, -3, "axis 1 has -3 samples"},
        {DIM + 4, VW_INT16, 30000, "too small for the 360000 bytes"},
        {DATATYPE, VW_INT16, 32, "datatype is 32"},
        {VOX_OFFSET, VW_FLOAT32, 100, "start at 100"},
        {MAGIC + 1, VW_UINT8, 'i', ".hdr and .img"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        draft file = small_volume(false);
        PUT(&file, CASES[i].offset, CASES[i].dtype, CASES[i].value);
        vw_raster *read;
        assert_fails(read_draft(&file, &read), VW_ERROR_FORMAT, CASES[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(axes_and_scaling_in_either_byte_order),
        cmocka_unit_test(version_2_has_wider_fields),
        cmocka_unit_test(the_sform_beats_the_qform_which_beats_the_spacings),
        cmocka_unit_test(a_written_qform_agrees_with_the_sform_or_is_left_out),
        cmocka_unit_test(a_long_axis_is_written_as_version_2),
        cmocka_unit_test(bad_headers_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
