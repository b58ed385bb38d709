/* Rasters in every format, and what is particular to pictures and NPY. */
#include "io/fixtures.h"

#include "core/elements.h"
#include "core/raster.h"

#include <png.h>
#include <stdio.h>

static vw_raster *make_noise(uint64_t *seed, vw_dtype dtype, int channels, int dimension)
{
    int64_t shape[3];
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = (int64_t)random_uniform(seed, 2, 8);
    vw_raster *raster;
    assert_ok(vw_raster_create(dtype, channels, dimension, shape, &raster));
    for (size_t i = 0; i < vw_tensor_span(&raster->samples); i++)
        ((uint8_t *)raster->samples.data)[i] = (uint8_t)random_uniform(seed, 0, 256);
    return raster;
}

static void assert_holds(const char *path, vw_dtype dtype, const char *shape, const void *samples)
{
    vw_raster *read;
    assert_ok(vw_raster_read(path, &read));
    assert_int_equal(read->samples.dtype, dtype);
    assert_string_equal(vw_shape_of(&read->samples).text, shape);
    assert_memory_equal(read->samples.data, samples, vw_tensor_span(&read->samples));
    assert_int_equal(read->placement.space, 0);
    vw_raster_destroy(&read);
}

/* Writes from another layout than the one that is read. */
static void assert_survives(const char *name, vw_raster *raster)
{
    const test_path path = scratch_path("%s", name);
    const vw_tensor *samples = &raster->samples;
    vw_raster planar = {0};
    assert_ok(vw_pack_elements(samples, samples->dtype, &planar.samples));
    assert_ok(vw_raster_write(path.text, &planar));
    assert_holds(path.text, samples->dtype, vw_shape_of(samples).text, samples->data);
    free(planar.samples.data);
    remove(path.text);
}

static void lossless_formats_keep_every_bit(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (vw_dtype dtype = VW_UINT8; dtype <= VW_UINT32; dtype++) {
        for (int form = 0; form < 8 && dtype != VW_BFLOAT16; form++) {
            const int dimension = 2 + form / 4;
            vw_raster *raster = make_noise(&seed, dtype, 1 + form % 4, dimension);
            assert_survives("a.npy", raster);
            if (dtype != VW_FLOAT16)
                assert_survives(form % 3 ? "a.nii" : "a.NII.GZ", raster);
            if (dtype <= VW_UINT16 && dimension == 2)
                assert_survives("a.png", raster);
            vw_raster_destroy(&raster);
        }
    }
}

static void short_floats_are_widened_where_a_format_lacks_them(void **state)
{
    (void)state;
    uint16_t bits[] = {0x3fc0, 0xc000};
    const vw_raster raster = {
        .samples = vw_tensor_packed(VW_HOST, bits, VW_BFLOAT16, 3, (int64_t[]){1, 2, 1})};
    for (int i = 0; i < 2; i++) {
        const test_path path = scratch_path("short.%s", i ? "npy" : "nii");
        assert_ok(vw_raster_write(path.text, &raster));
        assert_holds(path.text, VW_FLOAT32, "[1, 2, 1]", (float[]){1.5f, -2});
    }
}

static void a_palette_becomes_its_colours_with_their_alpha(void **state)
{
    (void)state;
    const test_path path = scratch_path("palette.png");
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = 2,
                     .height = 1,
                     .format = PNG_FORMAT_RGBA_COLORMAP,
                     .colormap_entries = 2};
    const uint8_t palette[] = {10, 20, 30, 40, 50, 60, 70, 80};
    assert_true(png_image_write_to_file(&png, path.text, 0, (uint8_t[]){1, 0}, 0, palette));
    assert_holds(path.text, VW_UINT8, "[4, 2, 1]", (uint8_t[]){50, 60, 70, 80, 10, 20, 30, 40});
}

static void jpeg_keeps_grey_and_tells_of_a_turn(void **state)
{
    (void)state;
    static const char EXIF[] = "\xff\xe1\0\x22"
                               "Exif\0\0MM\0\x2a\0\0\0\x08\0\x01"
                               "\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0";
    uint8_t flat[] = {99, 99, 99, 99, 99, 99};
    const vw_raster grey = {.samples =
                                vw_tensor_packed(VW_HOST, flat, VW_UINT8, 3, (int64_t[]){1, 3, 2})};
    const test_path path = scratch_path("grey.jpeg");
    assert_ok(vw_raster_write(path.text, &grey));
    const char *log = capture_log();
    assert_holds(path.text, VW_UINT8, "[1, 3, 2]", flat);
    assert_string_equal(log, "");

    size_t size;
    char *plain = read_file(path.text, &size);
    char turned[1024];
    assert_true(size + sizeof EXIF <= sizeof turned);
    memcpy(mempcpy(mempcpy(turned, plain, 2), EXIF, sizeof EXIF), plain + 2, size - 2);
    write_file(path.text, turned, size + sizeof EXIF);
    assert_holds(path.text, VW_UINT8, "[1, 3, 2]", flat);
    assert_contains(log, "EXIF");
    free(plain);
}

static void npy_is_read_in_any_version_order_and_type(void **state)
{
    (void)state;
    assert_holds(npy_with(1, "'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), ",
                          "\0\1\0\4\0\2\0\5\0\3\xff\xfa", 12),
                 VW_INT16, "[1, 3, 2]", (int16_t[]){1, 2, 3, 4, 5, -6});
    assert_holds(
        npy_with(2, "\"shape\":(1,1,5),\"fortran_order\":False,\"descr\":\"|b1\"", "\1\0\0\1\1", 5),
        VW_UINT8, "[1, 5, 1, 1]", "\1\0\0\1\1");
    const char *log = capture_log();
    assert_holds(npy_with(3, "'descr': '<u8', 'fortran_order': False, 'shape': (1, 1, 2)",
                          "\7\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0", 16),
                 VW_INT64, "[2, 1, 1]", (int64_t[]){7, 256});
    assert_contains(log, "channels last");
}

static void what_cannot_be_read_is_named(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"'<u8'", "(1, 1)", "no int64 holds"},
        {"'<c8'", "(1, 1)", "of another type"},
        {"'|O'", "(1, 1)", "Python objects"},
        {"[('a', '<f4')]", "(1, 1)", "records"},
        {"'|u1'", "(8,)", "a raster is [Y, X]"},
        {"'|u1'", "(0, 3)", "empty"},
        {"'|u1'", "(-1, 3)", "no shape"},
        {"'|u1'", "(90000, 90000)", "too small for the 8100000000 bytes"},
        {"'|u1'", "(99999999999999999999, 4)", "the limit is 64 GiB"},
    };
    vw_raster *read;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char header[128];
        snprintf(header, sizeof header, "'descr': %s, 'fortran_order': False, 'shape': %s",
                 CASES[i][0], CASES[i][1]);
        assert_fails(vw_raster_read(npy_with(1, header, &(int64_t){-1}, 8), &read), VW_ERROR_FORMAT,
                     CASES[i][2]);
        assert_null(read);
    }
    assert_fails(vw_raster_read(file_with("II*"), &read), VW_ERROR_FORMAT,
                 "TIFF; the formats that are read are PNG, JPEG, NIfTI and NPY");
    char dicom[140];
    snprintf(dicom, sizeof dicom, "%128sDICM", "");
    assert_fails(vw_raster_read(file_with(dicom), &read), VW_ERROR_FORMAT, "it is DICOM");
    assert_fails(vw_raster_read(scratch_path(".").text, &read), VW_ERROR_FILE, "a folder");
}

static void what_a_format_cannot_hold_leaves_the_old_file(void **state)
{
    (void)state;
    static const struct {
        vw_dtype dtype;
        int channels, dimension;
        const char *name, *advice;
    } CASES[] = {
        {VW_FLOAT32, 1, 2, "b.png", "use .nii"}, {VW_UINT8, 1, 3, "b.png", "use .nii"},
        {VW_UINT8, 5, 2, "b.png", "use .nii"},   {VW_UINT16, 1, 2, "b.jpg", "use .png"},
        {VW_UINT8, 4, 2, "b.jpg", "use .png"},   {VW_UINT8, 1, 2, "b.tif", "must end in"},
    };
    uint64_t seed = 2;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const test_path path = scratch_path("%s", CASES[i].name);
        write_text(path.text, "old");
        vw_raster *raster =
            make_noise(&seed, CASES[i].dtype, CASES[i].channels, CASES[i].dimension);
        assert_fails(vw_raster_write(path.text, raster), VW_ERROR_ARGUMENT, CASES[i].advice);
        char *text = read_file(path.text, NULL);
        assert_string_equal(text, "old");
        free(text);
        vw_raster_destroy(&raster);
    }
    assert_fails(vw_raster_write("b.npy", &(vw_raster){0}), VW_ERROR_ARGUMENT, "bad dtype");
}

static vw_status read_raster(const char *path)
{
    vw_raster *read;
    const vw_status status = vw_raster_read(path, &read);
    if (status == VW_OK)
        assert_ok(vw_raster_check(read, path));
    vw_raster_destroy(&read);
    return status;
}

static void every_cut_is_refused_and_no_damage_crashes(void **state)
{
    (void)state;
    static const char *const ENDINGS[] = {"png", "jpg", "npy", "nii", "nii.gz"};
    uint64_t seed = 3;
    vw_raster *raster = make_noise(&seed, VW_UINT8, 1, 2);
    raster->placement = (vw_placement){1, {{0, 2, 0, 1}, {2, 0, 0, 2}, {0, 0, 3, 3}}};
    for (size_t i = 0; i < sizeof ENDINGS / sizeof *ENDINGS; i++) {
        const test_path path = scratch_path("whole.%s", ENDINGS[i]);
        assert_ok(vw_raster_write(path.text, raster));
        assert_int_equal(read_damaged_copies(path.text, read_raster), 0);
    }
    vw_raster_destroy(&raster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lossless_formats_keep_every_bit),
        cmocka_unit_test(short_floats_are_widened_where_a_format_lacks_them),
        cmocka_unit_test(a_palette_becomes_its_colours_with_their_alpha),
        cmocka_unit_test(jpeg_keeps_grey_and_tells_of_a_turn),
        cmocka_unit_test(npy_is_read_in_any_version_order_and_type),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(what_a_format_cannot_hold_leaves_the_old_file),
        cmocka_unit_test(every_cut_is_refused_and_no_damage_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
