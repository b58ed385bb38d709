#include "io/fixtures.h"

#include "core/mesh.h"

#include <voxweld/io.h>

#include <stdio.h>

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define TRIANGLE_HEADER                                                                            \
    "ply\nformat ascii 1.0\nelement vertex 3\n" XYZ                                                \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"

static const char QUAD[] =
    "\xef\xbb\xbfply\r\nformat ascii 1.0\r\ncomment by hand\r\n"
    "element camera 1\r\nproperty list uchar float view\r\n"
    "element vertex 4\r\nproperty double z\r\nproperty int x\r\nproperty float y\r\n"
    "property float red\r\nproperty float green\r\nproperty float blue\r\nproperty float "
    "quality\r\n"
    "element face 2\r\nproperty uchar flags\r\nproperty list int uint "
    "vertex_index\r\nend_header\r\n"
    "2 0.5 0.5\r\n"
    "0.5 0 0 1 0 0.2 9\r\n0.5 1 0 1 0 0.2 9\r\n\r\n0.5\t1 1 1 0 0.2 9 \r\n0.5 0 1 1 0 0.2 9\r\n"
    "0 4 0 1 2 3\r\n0 2 0 1";

static void text_with_polygons_and_extras(void **state)
{
    (void)state;
    const char *log = capture_log();
    vw_mesh *mesh;
    assert_ok(vw_mesh_read(file_with(QUAD), &mesh));
    assert_int_equal(mesh->vertex_count, 4);
    assert_int_equal(mesh->triangle_count, 2);
    assert_memory_equal(mesh->positions + 9, ((float[]){0, 1, 0.5f}), 3 * sizeof(float));
    assert_memory_equal(mesh->colors + 9, ((uint8_t[]){255, 0, 51}), 3);
    assert_memory_equal(mesh->triangles, ((uint32_t[]){0, 1, 2, 0, 2, 3}), 6 * sizeof(uint32_t));
    assert_null(mesh->normals);
    assert_contains(log, "camera, vertex quality, face flags, faces of fewer than three corners");
    vw_mesh_destroy(&mesh);
}

/* Its first byte of data is a newline's. */
static void a_big_endian_cloud_after_any_line_ending(void **state)
{
    (void)state;
    static const char *const LINES[] = {"ply",
                                        "format binary_big_endian 1.0",
                                        "element vertex 1",
                                        "property short x",
                                        "property float32 y",
                                        "property int8 z",
                                        "property char nx",
                                        "property char ny",
                                        "property char nz",
                                        "end_header"};
    static const char VERTEX[] = "\n\1\x3f\xc0\0\0\xfe\0\x81";
    static const char *const ENDINGS[] = {"\n", "\r\n", "\r"};
    const test_path path = scratch_path("cloud.ply");
    for (int ending = 0; ending < 3; ending++) {
        char bytes[256];
        size_t size = 0;
        for (size_t i = 0; i < sizeof LINES / sizeof *LINES; i++)
            size += snprintf(bytes + size, sizeof bytes - size, "%s%s", LINES[i], ENDINGS[ending]);
        memcpy(bytes + size, VERTEX, sizeof VERTEX);
        write_file(path.text, bytes, size + sizeof VERTEX);
        vw_mesh *mesh;
        assert_ok(vw_mesh_read(path.text, &mesh));
        assert_memory_equal(mesh->positions, ((float[]){0x0a01, 1.5f, -2}), 3 * sizeof(float));
        assert_memory_equal(mesh->normals, ((float[]){0, -1, 0}), 3 * sizeof(float));
        assert_int_equal(mesh->triangle_count, 0);
        assert_null(mesh->colors);
        vw_mesh_destroy(&mesh);
    }
}

static void faults_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"solid cube\n", "not a PLY file"},
        {"ply\nformat ascii 1.0\nelement vertex 1\nproperty real x\n",
         "line 4: 'real' is not a type"},
        {"ply\nformat ascii 1.0\nelement vertex -1\n", "line 3: the count of 'vertex' is '-1'"},
        {"ply\nformat ascii 1.0\nend_header\n", "no vertices with x, y and z"},
        {"ply\nformat ascii 1.0\nelement vertex 2000000000\n" XYZ "end_header\n", "too small for"},
        {TRIANGLE_HEADER "0 0 0\n1 x 0\n0 1 0\n3 0 1 2\n",
         "line 11: vertex 1: field 2, 'x', is not"},
        {TRIANGLE_HEADER "0 0 0\n1 0\n0 1 0\n3 0 1 2\n", "line 11: vertex 1: field 3 is missing"},
        {TRIANGLE_HEADER "0 0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
         "line 10: vertex 0: it has more values"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 1 2 3\n", "line 13: face 0: it uses vertex 3"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 1 2\n",
         "line 14: there are more lines"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        vw_mesh *mesh;
        assert_fails(vw_mesh_read(file_with(CASES[i][0]), &mesh), VW_ERROR_FORMAT, CASES[i][1]);
        assert_null(mesh);
    }
}

static vw_status read_mesh(const char *path)
{
    vw_mesh *mesh;
    const vw_status status = vw_mesh_read(path, &mesh);
    if (status == VW_OK)
        assert_ok(vw_mesh_check(mesh));
    vw_mesh_destroy(&mesh);
    return status;
}

static void a_written_mesh_reads_back_and_no_part_of_it_does(void **state)
{
    (void)state;
    float positions[15];
    float normals[15] = {0};
    uint8_t colors[15];
    uint32_t triangles[15];
    uint64_t seed = 1;
    for (int i = 0; i < 15; i++) {
        positions[i] = (float)random_normal(&seed);
        normals[i] = i % 3 == 0 ? 0.6f : i % 3 == 1 ? -0.8f : 0;
        colors[i] = (uint8_t)random_uniform(&seed, 0, 256);
        triangles[i] = (uint32_t)random_uniform(&seed, 0, 5);
    }
    const test_path path = scratch_path("written.ply");
    assert_ok(vw_mesh_write(path.text, &(vw_mesh){5, 5, positions, normals, colors, triangles}));
    vw_mesh *read;
    assert_ok(vw_mesh_read(path.text, &read));
    assert_int_equal(read->vertex_count, 5);
    assert_int_equal(read->triangle_count, 5);
    assert_memory_equal(read->positions, positions, sizeof positions);
    assert_memory_equal(read->normals, normals, sizeof normals);
    assert_memory_equal(read->colors, colors, sizeof colors);
    assert_memory_equal(read->triangles, triangles, sizeof triangles);
    vw_mesh_destroy(&read);

    assert_int_equal(read_damaged_copies(path.text, read_mesh), 0);
    assert_int_equal(read_damaged_copies(file_with(QUAD), read_mesh), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_with_polygons_and_extras),
        cmocka_unit_test(a_big_endian_cloud_after_any_line_ending),
        cmocka_unit_test(faults_name_the_line_and_the_cause),
        cmocka_unit_test(a_written_mesh_reads_back_and_no_part_of_it_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
