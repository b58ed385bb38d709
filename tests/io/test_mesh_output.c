/* Meshes as PLY, and as pictures. */
#include "io/fixtures.h"

#include "io/image.h"

#include <voxweld/io.h>

enum {
    CELLS = 8, /* along a wall's side */
    WALL_VERTICES = (CELLS + 1) * (CELLS + 1),
    WALL_TRIANGLES = 2 * CELLS * CELLS,
    MAX_WALLS = 3,
    WIDTH = 160,
    HEIGHT = 120,
};

static const uint8_t GREEN[3] = {0, 255, 0};
static const uint8_t BLUE[3] = {0, 0, 255};

typedef struct scene {
    vw_mesh mesh;
    float positions[MAX_WALLS * WALL_VERTICES][3], normals[MAX_WALLS * WALL_VERTICES][3];
    uint8_t colors[MAX_WALLS * WALL_VERTICES][3];
    uint32_t triangles[MAX_WALLS * WALL_TRIANGLES][3];
} scene;

/* Adds a 2 m square centred on (0, y, z), whose normal is (0, 0, facing). */
static void add_wall(scene *to, float y, float z, int facing, const uint8_t color[3])
{
    vw_mesh *mesh = &to->mesh;
    for (int i = 0; i < WALL_VERTICES; i++) {
        const uint32_t v = (uint32_t)mesh->vertex_count++;
        const int column = i % (CELLS + 1);
        const int row = i / (CELLS + 1);
        const float position[3] = {(float)facing * (2.0f * (float)column / CELLS - 1),
                                   y + 2.0f * (float)row / CELLS - 1, z};
        memcpy(to->positions[v], position, sizeof position);
        memcpy(to->colors[v], color, 3);
        to->normals[v][2] = (float)facing;
        if (column < CELLS && row < CELLS) {
            const uint32_t below = v + CELLS + 1;
            const uint32_t pair[6] = {v, v + 1, below + 1, v, below + 1, below};
            memcpy(&to->triangles[mesh->triangle_count], pair, sizeof pair);
            mesh->triangle_count += 2;
        }
    }
    mesh->positions = (float *)to->positions;
    mesh->normals = (float *)to->normals;
    mesh->colors = (uint8_t *)to->colors;
    mesh->triangles = (uint32_t *)to->triangles;
}

/* The pixels of a preview in which one channel stands out. */
typedef struct patch {
    double share;    /* of the picture */
    double mean_row; /* from 0 at the top to 1 */
} patch;

static patch find_patch(const vw_mesh *mesh, const vw_trajectory *cameras, int channel)
{
    const test_path path = scratch_path("preview.png");
    assert_ok(vw_preview_write(path.text, mesh, cameras, WIDTH, HEIGHT));
    vw_image image = {0};
    assert_ok(vw_image_read(path.text, VW_IMAGE_COLOR, &image));
    assert_int_equal(image.capacity, 3 * WIDTH * HEIGHT);
    double count = 0;
    double rows = 0;
    const uint8_t *pixel = image.pixels.data;
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++, pixel += 3) {
            if (pixel[channel] > pixel[(channel + 1) % 3] + pixel[(channel + 2) % 3]) {
                count++;
                rows += row;
            }
        }
    }
    vw_image_release(&image);
    return (patch){count / (WIDTH * HEIGHT), rows / count / HEIGHT};
}

static void ply_has_these_exact_bytes(void **state)
{
    (void)state;
    vw_mesh mesh = {1,
                    1,
                    (float[]){1, -2, 0.5f},
                    (float[]){0, 0, 1},
                    (uint8_t[]){7, 8, 9},
                    (uint32_t[]){0, 0, 0}};
    static const char EXPECTED[] =
        "ply\nformat binary_little_endian 1.0\nelement vertex 1\n"
        "property float x\nproperty float y\nproperty float z\n"
        "property float nx\nproperty float ny\nproperty float nz\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "\0\0\x80\x3f\0\0\0\xc0\0\0\0\x3f"
        "\0\0\0\0\0\0\0\0\0\0\x80\x3f\x07\x08\x09"
        "\x03\0\0\0\0\0\0\0\0\0\0\0\0";
    const test_path path = scratch_path("mesh.ply");
    assert_ok(vw_mesh_write(path.text, &mesh));
    size_t size;
    char *bytes = read_file(path.text, &size);
    assert_int_equal(size, sizeof EXPECTED - 1);
    assert_memory_equal(bytes, EXPECTED, size);
    free(bytes);

    mesh.triangles[2] = 1;
    assert_fails(vw_mesh_write(path.text, &mesh), VW_ERROR_ARGUMENT, "uses vertex 1");
    assert_fails(vw_preview_write(path.text, &mesh, NULL, 9, 9), VW_ERROR_ARGUMENT, "vertex 1");
}

static void near_faces_hide_far_ones_and_back_faces_hide_nothing(void **state)
{
    (void)state;
    static scene room;
    add_wall(&room, 0, 1.98f, 1, BLUE);
    add_wall(&room, 0, 2, -1, GREEN);
    add_wall(&room, 0, 2.02f, -1, BLUE);
    assert_below(0.5, find_patch(&room.mesh, NULL, 1).share);
    assert_below(find_patch(&room.mesh, NULL, 2).share, 0.01);
}

static void outliers_do_not_spoil_the_framing(void **state)
{
    (void)state;
    static scene wall;
    add_wall(&wall, 0, 2, -1, GREEN);
    const float strays[][3] = {{1e4f, 0, 2}, {0, -3e38f, 2}, {0, 0, -1e3f}, {NAN, 0, 0}};
    memcpy(wall.positions[wall.mesh.vertex_count], strays, sizeof strays);
    wall.mesh.vertex_count += 4;
    assert_below(0.5, find_patch(&wall.mesh, NULL, 1).share);
}

static void up_comes_from_the_cameras_and_their_path_is_drawn(void **state)
{
    (void)state;
    static scene walls;
    add_wall(&walls, -1, 2, -1, GREEN);
    add_wall(&walls, 1, 2, -1, BLUE);
    vw_timed_pose poses[3] = {{0, vw_pose_identity()}, {1, {.translation = {NAN}}}};
    poses[2] = poses[0];
    poses[2].pose.translation[0] = 1;
    const vw_trajectory cameras = {3, poses};
    assert_below(find_patch(&walls.mesh, &cameras, 1).mean_row, 0.4);
    assert_below(0, find_patch(&walls.mesh, &cameras, 0).share);
    assert_near(find_patch(&walls.mesh, NULL, 0).share, 0, 0);

    for (int i = 0; i < 3; i++)
        poses[i].pose.rotation[0][0] = poses[i].pose.rotation[1][1] = -1;
    assert_below(0.6, find_patch(&walls.mesh, &cameras, 1).mean_row);
}

static void an_empty_mesh_gives_an_empty_picture(void **state)
{
    (void)state;
    const vw_mesh empty = {0};
    assert_near(find_patch(&empty, NULL, 1).share, 0, 0);
    assert_fails(vw_preview_write(scratch_path("none.png").text, &empty, NULL, 0, 9),
                 VW_ERROR_ARGUMENT, "0x9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ply_has_these_exact_bytes),
        cmocka_unit_test(near_faces_hide_far_ones_and_back_faces_hide_nothing),
        cmocka_unit_test(outliers_do_not_spoil_the_framing),
        cmocka_unit_test(up_comes_from_the_cameras_and_their_path_is_drawn),
        cmocka_unit_test(an_empty_mesh_gives_an_empty_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
