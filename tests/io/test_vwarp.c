/* Warps in files, and in pictures. */
#include "fit/scenes.h"

#include <zlib.h>

/* A file of version 1, which every later release must open: on 0..10 in two boxes, the velocity is
 * 0.1 x, and the affine map is 2 x + 3. */
enum {
    NUMBERS = 6 + 3 + 2 + 32 + 3
};
static const double VERSION_1[NUMBERS] = {1,   1, 0, 0, 0, 3, 2, 0, 10, 2, 3, [NUMBERS - 3] = 0,
                                          0.5, 1};

static void write_numbers(const char *path, const double *numbers)
{
    struct {
        char signature[8];
        double numbers[NUMBERS], checksum;
    } file = {.signature = "VWARP\r\n\x1a"};
    memcpy(file.numbers, numbers, sizeof file.numbers);
    file.checksum = (double)crc32(0, (const Bytef *)numbers, sizeof file.numbers);
    write_file(path, &file, sizeof file);
}

static void version_1_opens_and_is_written_alike(void **state)
{
    const test_path path = scratch_path("one.vwarp"), again = scratch_path("again.vwarp");
    write_numbers(path.text, VERSION_1);
    vw_deformation *deformation;
    assert_ok(vw_deformation_read(*state, path.text, &deformation));
    double x = 4.8;
    assert_ok(vw_deform_points(deformation, NULL, &(vw_points){1, 1, &x, NULL}));
    assert_near(x, 2 * 4.8 * exp(0.1) + 3, 1e-12);
    assert_ok(vw_deformation_write(again.text, deformation));
    size_t sizes[2];
    char *bytes[] = {read_file(path.text, &sizes[0]), read_file(again.text, &sizes[1])};
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    free(bytes[0]);
    free(bytes[1]);
    vw_deformation_destroy(&deformation);
}

static void every_kind_of_space_comes_back_with_the_same_bits(void **state)
{
    const test_path path = scratch_path("kind.vwarp");
    for (int kind = 0; kind < 18; kind++) {
        vw_warp_space_options options = vw_warp_space_defaults();
        const int n = options.dimension = 1 + kind % 6;
        options.tessellation = n > 3 || kind >= 12 ? VW_BOXES : VW_SIMPLICES;
        options.zero_boundary = kind / 6 == 0;
        options.valid_outside = kind / 6 == 1;
        for (int axis = 0; axis < n; axis++) {
            options.boxes[axis] = 2 + axis % 2;
            options.lower[axis] = -0.3 * axis;
        }
        vw_deformation_frames frames = vw_deformation_frames_defaults();
        if (n == 3)
            frames.fixed = frames.moving =
                (vw_grid){{7, 8, 9}, {4, {{0, 2, 0, 5}, {3}, {0, 0, -1}}}};
        vw_warp_space *space;
        vw_deformation *written, *read;
        double theta[256];
        assert_ok(vw_warp_space_create(*state, &options, &space));
        assert_ok(vw_warp_space_sample(space, NULL, NULL, kind, 1, theta));
        assert_ok(vw_deformation_create(space, theta, &frames, &written));
        assert_ok(vw_deformation_write(path.text, written));
        assert_ok(vw_deformation_read(*state, path.text, &read));
        assert_true(have_same_field(written, read));
        const vw_grid *grid = &vw_deformation_get_info(read)->frames->moving;
        assert_true(grid->shape[2] == frames.moving.shape[2] &&
                    grid->placement.space == frames.moving.placement.space &&
                    grid->placement.to_world[0][3] == frames.moving.placement.to_world[0][3]);
        vw_deformation_destroy(&written);
        vw_deformation_destroy(&read);
        vw_warp_space_destroy(&space);
    }
}

static void any_damage_is_noticed(void **state)
{
    const test_path path = scratch_path("damaged.vwarp");
    write_numbers(path.text, VERSION_1);
    size_t size;
    char *bytes = read_file(path.text, &size);
    vw_deformation *deformation;
    for (size_t at = 0; at < size; at++) {
        write_file(path.text, bytes, at);
        assert_fails(vw_deformation_read(*state, path.text, &deformation), VW_ERROR_FORMAT,
                     "damaged.vwarp");
        bytes[at] ^= 4;
        write_file(path.text, bytes, size);
        assert_fails(vw_deformation_read(*state, path.text, &deformation), VW_ERROR_FORMAT,
                     "damaged.vwarp");
        bytes[at] ^= 4;
    }
    free(bytes);

    /* As another program may write them, with a checksum that is right. */
    const struct {
        int index;
        double value;
        const char *message;
    } cases[] = {
        {0, 2, "version 2"},  {1, 9, "its head"},    {5, 1e9, "its head"},
        {6, 3, "4 vertices"}, {8, -1, "in order"},   {9, 0, "singular"},
        {6, 1e6, "its head"}, {11, 5, "fixed grid"}, {NUMBERS - 1, NAN, "finite"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double numbers[NUMBERS];
        memcpy(numbers, VERSION_1, sizeof numbers);
        numbers[cases[i].index] = cases[i].value;
        write_numbers(path.text, numbers);
        assert_fails(vw_deformation_read(*state, path.text, &deformation), VW_ERROR_FORMAT,
                     cases[i].message);
        assert_null(deformation);
    }
}

/* How far a patch in the middle of a panel is from grey. */
static double tint_of(const vw_raster *picture, int panel)
{
    const int64_t width = picture->samples.shape[1];
    double sum = 0;
    for (int64_t y = 200; y < 400; y++) {
        for (int64_t x = panel * width / 3 + 200; x < panel * width / 3 + 400; x++) {
            const uint8_t *pixel = (uint8_t *)picture->samples.data + 3 * (y * width + x);
            sum += abs(pixel[0] - pixel[1]);
        }
    }
    return sum / (200 * 200);
}

static void the_overlay_is_grey_where_the_pictures_agree(void **state)
{
    const int64_t shape[] = {64, 64};
    const true_map shift = {2, {32, 32}, .scale = 1, .shift = {5, 3}};
    vw_raster *fixed = paint_shapes(2, shape, &shift, PLAIN);
    vw_raster *moving = paint_shapes(2, shape, NULL, PLAIN);
    vw_deformation *deformation = uniform_flow(*state, 2, 63, shift.shift, NULL);
    const test_path path = scratch_path("overlay.png");
    vw_overlay overlay = vw_overlay_defaults();
    overlay.fixed = fixed;
    assert_fails(vw_overlay_write(path.text, deformation, &overlay), VW_ERROR_ARGUMENT, "half");
    overlay.moving = moving;
    assert_ok(vw_overlay_write(path.text, deformation, &overlay));
    vw_raster *picture;
    assert_ok(vw_raster_read(path.text, &picture));
    assert_below(30, tint_of(picture, 0));
    assert_below(tint_of(picture, 1), 5);
    assert_near(tint_of(picture, 2), 135 * 2 * 1.2 / 24, 3); /* lines 1.2 wide, and 24 apart */
    vw_raster_destroy(&picture);
    vw_raster_destroy(&fixed);
    vw_raster_destroy(&moving);
    vw_deformation_destroy(&deformation);
}

static int open_cpu(void **state)
{
    *state = open_device("cpu", 0);
    return 0;
}

static int close_cpu(void **state)
{
    vw_context *context = *state;
    vw_context_close(&context);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_opens_and_is_written_alike),
        cmocka_unit_test(every_kind_of_space_comes_back_with_the_same_bits),
        cmocka_unit_test(any_damage_is_noticed),
        cmocka_unit_test(the_overlay_is_grey_where_the_pictures_agree),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
