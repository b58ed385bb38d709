/* Pictures against known geometry. tests/python has the command, the window and warps. */
#include "core/elements.h"
#include "view/fixtures.h"
#include "view/viewer.h"

static vw_tensor table(void *data, vw_dtype dtype, int rows, int columns)
{
    return vw_tensor_packed(VW_HOST, data, dtype, 2, (int64_t[]){rows, columns});
}

static int strongest(const uint8_t *pixel)
{
    return pixel[0] > pixel[1] && pixel[0] > pixel[2] ? 0 : pixel[1] > pixel[2] ? 1 : 2;
}

static int count_differences(const uint8_t *a, const uint8_t *b, int tolerance)
{
    int count = 0;
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i += 3)
        count += abs(a[i] - b[i]) > tolerance || abs(a[i + 1] - b[i + 1]) > tolerance ||
                 abs(a[i + 2] - b[i + 2]) > tolerance;
    return count;
}

/* Pixels from the nearest edge of a triangle's picture; negative outside it. */
static double depth_inside(float corners[3][3], double x, double y)
{
    double on_screen[3][2], least = INFINITY;
    for (int i = 0; i < 3; i++) {
        on_screen[i][0] = WIDTH / 2.0 + FOCAL * corners[i][0] / corners[i][2];
        on_screen[i][1] = HEIGHT / 2.0 + FOCAL * corners[i][1] / corners[i][2];
    }
    for (int i = 0; i < 3; i++) {
        const double *a = on_screen[i], *b = on_screen[(i + 1) % 3], *c = on_screen[(i + 2) % 3];
        const double across[2] = {a[1] - b[1], b[0] - a[0]};
        const double side = across[0] * (c[0] - a[0]) + across[1] * (c[1] - a[1]) > 0 ? 1 : -1;
        least = fmin(least, side * (across[0] * (x - a[0]) + across[1] * (y - a[1])) /
                                hypot(across[0], across[1]));
    }
    return least;
}

static void a_triangle_covers_its_projection_and_shows_its_normal(void **state)
{
    (void)state;
    vw_viewer_options options = viewer_options();
    options.mode = VW_VIEW_NORMALS;
    vw_viewer *viewer = open_viewer(&options, false);
    int covered = 0;
    for (int round = 0; round < 10; round++) {
        float corners[3][3];
        vw_vector at[3];
        for (int i = 0; i < 3; i++) {
            for (int axis = 0; axis < 3; axis++)
                corners[i][axis] = (float)uniform(-1, 1) + (axis == 2 ? 3.0f : 0);
            at[i] = (vw_vector){corners[i][0], corners[i][1], corners[i][2]};
        }
        vw_vector normal =
            vector_unit(vector_cross(vector_subtract(at[1], at[0]), vector_subtract(at[2], at[0])));
        normal = vector_scale(normal, vector_dot(normal, at[0]) > 0 ? -1 : 1);
        vw_viewer_clear(viewer);
        assert_ok(vw_viewer_add_mesh(
            viewer, &(vw_mesh){3, 1, (float *)corners, .triangles = (uint32_t[]){0, 1, 2}}));
        look_along_z(viewer);
        const uint8_t *picture = take_picture(viewer);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const int x = i % WIDTH, y = i / WIDTH;
            const double inside = depth_inside(corners, x + 0.5, y + 0.5);
            const uint8_t *pixel = pixel_at(picture, x, y);
            assert_true(inside > -0.75 || is_background(pixel));
            if (inside < 0.75)
                continue;
            covered++;
            assert_near(pixel[0], 127.5 * (1 + normal.x), 2);
            assert_near(pixel[1], 127.5 * (1 - normal.y), 2);
            assert_near(pixel[2], 127.5 * (1 - normal.z), 2);
        }
    }
    assert_true(covered > 3000);
    vw_viewer_close(&viewer);
}

static void the_nearest_point_wins_in_any_dtype_and_order(void **state)
{
    (void)state;
    double points[4][3] = {{1, -1, 4}, {2, -2, 8}, {-2, 1, 5}, {0, 0, -4}};
    uint8_t colors[4][3] = {{200, 0, 0}, {0, 200, 0}, {0, 0, 200}, {0, 200, 0}};
    const vw_dtype dtypes[] = {VW_FLOAT64, VW_FLOAT32, VW_FLOAT16, VW_BFLOAT16};
    const vw_tensor given = table(points, VW_FLOAT64, 4, 3), paints = table(colors, VW_UINT8, 4, 3);
    vw_viewer_options options = viewer_options();
    options.point_size = 3;
    vw_viewer *viewer = open_viewer(&options, false);
    for (int i = 0; i < 2 * COUNT(dtypes); i++) {
        vw_tensor positions = table(host_memory(12, 8), dtypes[i / 2], 4, 3);
        positions.strides[0] = 1;
        positions.strides[1] = 4;
        assert_ok(vw_convert_elements(&given, &positions));
        if (i % 2) {
            void *moved = device_memory(96);
            assert_ok(vw_copy(current_context(), moved, positions.data, 96));
            positions.data = moved;
            positions.device = vw_context_device(current_context());
        }
        vw_drawing drawing = vw_drawing_of(&positions);
        drawing.colors = &paints;
        vw_viewer_clear(viewer);
        assert_ok(vw_viewer_add(viewer, &drawing, NULL));
        look_along_z(viewer);
        const uint8_t *picture = take_picture(viewer);
        assert_memory_equal(pixel_of(picture, 1, -1, 4), colors[0], 3);
        assert_memory_equal(pixel_of(picture, -2, 1, 5), colors[2], 3);
        int drawn = 0;
        for (int k = 0; k < WIDTH * HEIGHT; k++)
            drawn += !is_background(picture + 3 * k);
        assert_int_equal(drawn, 2 * 3 * 3);
    }
    vw_viewer_close(&viewer);
}

/* A ball of radius one at z = 3, coloured by place, with some points that are not finite. */
static const vw_layer *add_ball(vw_viewer *viewer, bool with_normals)
{
    enum {
        POINTS = 30000
    };
    float(*normals)[3] = host_memory(POINTS, sizeof *normals);
    float(*points)[3] = host_memory(POINTS, sizeof *points);
    uint64_t seed = 5;
    for (int i = 0; i < POINTS; i++) {
        const vw_vector n = vector_unit(
            (vw_vector){random_normal(&seed), random_normal(&seed), random_normal(&seed)});
        memcpy(normals[i], (float[]){(float)n.x, (float)n.y, (float)n.z}, sizeof *normals);
        memcpy(points[i], normals[i], sizeof *points);
        points[i][2] += i % 100 ? 3 : i % 200 ? NAN : INFINITY;
    }
    const vw_tensor positions = table(points, VW_FLOAT32, POINTS, 3);
    const vw_tensor directions = table(normals, VW_FLOAT32, POINTS, 3);
    vw_drawing drawing = vw_drawing_of(&positions);
    drawing.features = &directions;
    drawing.normals = with_normals ? &directions : NULL;
    const vw_layer *ball;
    assert_ok(vw_viewer_add(viewer, &drawing, &ball));
    look_along_z(viewer);
    return ball;
}

static void splats_and_the_copying_path_give_the_plain_picture(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        begin_round("mode %d, normals %d", i / 2, i % 2);
        vw_viewer_options options = viewer_options();
        options.mode = i / 2;
        const uint8_t *plain[2];
        for (int copy = 0; copy < 2; copy++) {
            vw_viewer *viewer = open_viewer(&options, copy);
            add_ball(viewer, i % 2);
            plain[copy] = take_picture(viewer);
            const vw_sharing_info *info = vw_sharing_get_info(vw_viewer_sharing(viewer));
            assert_int_equal(info->bytes_copied > 0, info->copy_reason != NULL);
            viewer->renderer.least_splats = 0;
            /* The rasteriser rounds a point's centre to a 256th of a pixel or so. */
            assert_below(count_differences(take_picture(viewer), plain[copy], 8),
                         0.02 * WIDTH * HEIGHT);
            assert_int_equal(viewer->renderer.programs[VW_SHADER_SPLATS] != 0,
                             viewer->renderer.most_splats > 0);
            vw_viewer_close(&viewer);
        }
        assert_memory_equal(plain[0], plain[1], 3 * WIDTH * HEIGHT);
        const double edge = 1 / sqrt(8); /* the slope of a tangent */
        assert_false(is_background(pixel_of(plain[0], 0.97 * edge, 0, 1)));
        assert_true(is_background(pixel_of(plain[0], 1.06 * edge, 0, 1)));
        if (options.mode == VW_VIEW_NORMALS)
            assert_near(pixel_of(plain[0], 0.6, 0, 2.2)[0], 127.5 * 1.6, i % 2 ? 6 : 25);
        end_round();
    }
}

static void voxels_are_cubes_in_their_labels_colours(void **state)
{
    (void)state;
    int16_t coordinates[3][3] = {{-4, -2, 16}, {2, 0, 16}, {2, -4, 16}};
    int64_t numbers[3] = {7, 8, 7};
    const vw_tensor positions = table(coordinates, VW_INT16, 3, 3),
                    labels = table(numbers, VW_INT64, 3, 1);
    vw_drawing drawing = vw_drawing_of(&positions);
    drawing.labels = &labels;
    drawing.voxel_size = 0.25;
    drawing.stride = 2;
    vw_viewer *viewer = open_viewer(NULL, false);
    assert_ok(vw_viewer_add(viewer, &drawing, NULL));
    look_along_z(viewer);
    const uint8_t *picture = take_picture(viewer);
    const uint8_t *first = pixel_of(picture, -0.75, -0.25, 4);
    assert_memory_equal(first, pixel_of(picture, 0.75, -0.75, 4), 3);
    assert_memory_not_equal(first, pixel_of(picture, 0.75, 0.25, 4), 3);
    const double hair = 0.03;
    assert_false(is_background(pixel_of(picture, -1 + hair, -0.5 + hair, 4)));
    assert_true(is_background(pixel_of(picture, -1 - hair, -0.25, 4)));
    assert_true(is_background(pixel_of(picture, -0.75, -0.5 - hair, 4)));
    /* The side that faces the middle reaches back to z = 4.5. */
    assert_false(is_background(pixel_of(picture, -0.5 - hair, -0.25, 4.5)));
    assert_true(is_background(pixel_of(picture, -0.5 + hair, -0.25, 4.5)));
    vw_viewer_close(&viewer);
}

static void an_image_is_upright_and_follows_its_buffer(void **state)
{
    (void)state;
    const uint8_t quarters[2][2][3] = {{{255, 0, 0}, {0, 255, 0}}, {{0, 0, 255}, {255, 0, 0}}};
    for (vw_shared_kind kind = VW_SHARED_PIXELS; kind <= VW_SHARED_TEXTURE; kind++) {
        vw_viewer *viewer = open_viewer(NULL, false);
        vw_shared *image;
        vw_tensor mapped;
        assert_ok(vw_shared_create(vw_viewer_sharing(viewer), kind, VW_UINT8, 3,
                                   (int64_t[]){2, 2, 3}, &image));
        assert_ok(vw_viewer_add_image(viewer, image));
        assert_ok(vw_shared_map(&image, 1, VW_ACCESS_WRITE, &mapped));
        assert_ok(vw_copy(current_context(), mapped.data, quarters, sizeof quarters));
        assert_refused(vw_viewer_draw(viewer), "while it is mapped");
        assert_ok(vw_shared_unmap(&image, 1));
        const uint8_t *picture = take_picture(viewer);
        for (int i = 0; i < 4; i++)
            assert_memory_equal(
                pixel_at(picture, WIDTH / 2 + (i % 2 ? 55 : -55), HEIGHT / 2 + (i / 2 ? 55 : -55)),
                quarters[i / 2][i % 2], 3);
        vw_shared_destroy(&image);
        vw_viewer_close(&viewer);
    }
}

/* Both contexts give out the same names. */
static void closing_one_viewer_leaves_anothers_objects(void **state)
{
    (void)state;
    vw_viewer *viewers[2];
    vw_shared *images[2];
    for (int i = 0; i < 2; i++) {
        viewers[i] = open_viewer(NULL, false);
        vw_tensor mapped;
        assert_ok(vw_shared_create(vw_viewer_sharing(viewers[i]), VW_SHARED_PIXELS, VW_UINT8, 2,
                                   (int64_t[]){2, 2}, &images[i]));
        assert_ok(vw_shared_map(&images[i], 1, VW_ACCESS_WRITE, &mapped));
        assert_ok(vw_fill(current_context(), mapped.data, 200, 4));
        assert_ok(vw_shared_unmap(&images[i], 1));
        assert_ok(vw_viewer_add_image(viewers[i], images[i]));
    }
    vw_shared_destroy(&images[0]);
    assert_ok(vw_viewer_draw(viewers[1]));
    vw_viewer_close(&viewers[0]);
    assert_int_equal(pixel_of(take_picture(viewers[1]), 0, 0, 1)[2], 200);
    vw_shared_destroy(&images[1]);
    vw_viewer_close(&viewers[1]);
}

static void a_layer_is_redrawn_from_its_buffers(void **state)
{
    (void)state;
    vw_viewer *viewer = open_viewer(NULL, false);
    const vw_layer *ball = add_ball(viewer, true);
    vw_tensor mapped;
    assert_ok(vw_shared_map(&ball->normals, 1, VW_ACCESS_READ, &mapped));
    assert_refused(vw_viewer_draw(viewer), "while it is mapped");
    assert_ok(vw_shared_unmap(&ball->normals, 1));
    assert_ok(vw_viewer_draw(viewer));
    assert_ok(vw_shared_map(&ball->colors, 1, VW_ACCESS_WRITE, &mapped));
    uint8_t(*green)[4] = host_memory(mapped.shape[0], 4);
    for (int i = 0; i < mapped.shape[0]; i++)
        green[i][1] = 255;
    assert_ok(vw_copy(current_context(), mapped.data, green, 4 * mapped.shape[0]));
    assert_ok(vw_shared_unmap(&ball->colors, 1));
    vw_tensor picture;
    assert_ok(vw_viewer_read(viewer, &picture));
    const uint8_t *middle = pixel_of(picture.data, 0, 0, 1);
    assert_true(middle[0] == 0 && middle[1] > 200 && middle[2] == 0);
    assert_ok(vw_shared_resize(ball->colors, (int64_t[]){5, 4}));
    assert_refused(vw_viewer_draw(viewer), "has a buffer of [5, 4]");
    vw_viewer_close(&viewer);
}

static void a_path_is_drawn_but_for_its_holes(void **state)
{
    (void)state;
    vw_timed_pose poses[5];
    const double xs[5] = {-1.5, -0.5, NAN, 0.5, 1.5};
    for (int i = 0; i < 5; i++) {
        poses[i] = (vw_timed_pose){i, vw_pose_identity()};
        memcpy(poses[i].pose.translation, (double[]){xs[i], 0.5, 4}, sizeof(double[3]));
    }
    vw_viewer *viewer = open_viewer(NULL, false);
    assert_ok(vw_viewer_add_trajectory(viewer, &(vw_trajectory){5, poses}));
    look_along_z(viewer);
    const uint8_t *picture = take_picture(viewer);
    assert_int_equal(strongest(pixel_of(picture, -0.8, 0.5, 4)), 0);
    assert_int_equal(strongest(pixel_of(picture, 0.8, 0.5, 4)), 0);
    assert_true(is_background(pixel_of(picture, 0, 0.5, 4)));
    assert_true(is_background(pixel_of(picture, 0.8, 0.6, 4)));
    vw_viewer_close(&viewer);
}

static void bad_drawings_are_refused_and_leave_the_scene(void **state)
{
    (void)state;
    vw_viewer *viewer = open_viewer(NULL, false);
    add_ball(viewer, false);
    assert_ok(vw_viewer_look(viewer, NULL, NULL));
    const uint8_t *before = take_picture(viewer);
    float far[3][3] = {{900, 0, 0}, {0, 900, 0}, {0, 0, 900}};
    const vw_tensor positions = table(far, VW_FLOAT32, 3, 3), two = table(far, VW_FLOAT32, 2, 3);
    const vw_tensor wide = table(far, VW_FLOAT32, 2, 4);
    const vw_tensor corners = table((int32_t[]){0, 1, 2, 0, 1, -1}, VW_INT32, 2, 3);
    vw_drawing drawing = vw_drawing_of(&wide);
    assert_refused(vw_viewer_add(viewer, &drawing, NULL), "the positions are [2, 4]");
    drawing.positions = &positions;
    drawing.triangles = &corners;
    assert_refused(vw_viewer_add(viewer, &drawing, NULL), "triangle 1 uses a vertex");
    drawing.colors = &two;
    assert_refused(vw_viewer_add(viewer, &drawing, NULL), "there are 3 positions");
    drawing.labels = &two;
    assert_refused(vw_viewer_add(viewer, &drawing, NULL), "at most one of");
    assert_refused(vw_viewer_look(viewer, (double[]){1, 1, 1}, (double[]){1, 1, 1}),
                   "at its target");
    assert_ok(vw_viewer_look(viewer, NULL, NULL));
    assert_memory_equal(take_picture(viewer), before, 3 * WIDTH * HEIGHT);
    vw_viewer_close(&viewer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_triangle_covers_its_projection_and_shows_its_normal),
        fixture_test(the_nearest_point_wins_in_any_dtype_and_order),
        fixture_test(splats_and_the_copying_path_give_the_plain_picture),
        fixture_test(voxels_are_cubes_in_their_labels_colours),
        fixture_test(an_image_is_upright_and_follows_its_buffer),
        fixture_test(closing_one_viewer_leaves_anothers_objects),
        fixture_test(a_layer_is_redrawn_from_its_buffers),
        fixture_test(a_path_is_drawn_but_for_its_holes),
        fixture_test(bad_drawings_are_refused_and_leave_the_scene),
    };
    return run_on_devices(tests);
}
