/* Meshes to binary glTF 2.0: a header, a chunk of JSON, and a chunk with the arrays in turn. */
#include "core/elements.h"
#include "io/mesh_codec.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(!VW_HOST_IS_BIG_ENDIAN, "arrays are written as they lie in memory");

/* OpenGL's numbers, which glTF uses. */
enum {
    POINTS = 0,
    TRIANGLES = 4,
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    ARRAY_BUFFER = 34962,
    ELEMENT_ARRAY_BUFFER = 34963,
};

enum {
    ALIGNMENT = 4,
    HEADERS_BYTES = 12 + 2 * 8, /* of the file and its two chunks */
};

/* The arrays that have been described so far. */
typedef struct layout {
    json_t *views, *accessors;
    size_t bytes;
    bool is_whole; /* no allocation has failed */
} layout;

/* Returns its index. */
static int add_array(layout *self, size_t count, size_t item_bytes, const char *type, int component)
{
    const int index = (int)json_array_size(self->accessors);
    json_t *view = json_pack("{si sI sI si}", "buffer", 0, "byteOffset", (json_int_t)self->bytes,
                             "byteLength", (json_int_t)count * (json_int_t)item_bytes, "target",
                             component == UNSIGNED_INT ? ELEMENT_ARRAY_BUFFER : ARRAY_BUFFER);
    json_t *accessor =
        json_pack("{si sI ss si sb}", "bufferView", index, "count", (json_int_t)count, "type", type,
                  "componentType", component, "normalized", component == UNSIGNED_SHORT);
    self->is_whole &= json_array_append_new(self->views, view) == 0;
    self->is_whole &= json_array_append_new(self->accessors, accessor) == 0;
    self->bytes += count * item_bytes;
    return index;
}

static void set(layout *self, json_t *object, const char *key, json_t *value)
{
    self->is_whole &= json_object_set_new(object, key, value) == 0;
}

static void add_bounds(layout *self, const vw_mesh *mesh, json_t *accessor)
{
    float least[3] = {INFINITY, INFINITY, INFINITY};
    float most[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        least[i % 3] = fminf(least[i % 3], mesh->positions[i]);
        most[i % 3] = fmaxf(most[i % 3], mesh->positions[i]);
    }
    set(self, accessor, "min", json_pack("[fff]", least[0], least[1], least[2]));
    set(self, accessor, "max", json_pack("[fff]", most[0], most[1], most[2]));
}

static json_t *describe_primitive(layout *self, const vw_mesh *mesh)
{
    const size_t count = mesh->vertex_count;
    json_t *attributes =
        json_pack("{si}", "POSITION", add_array(self, count, sizeof(float[3]), "VEC3", FLOAT));
    add_bounds(self, mesh, json_array_get(self->accessors, 0));
    if (mesh->normals)
        set(self, attributes, "NORMAL",
            json_integer(add_array(self, count, sizeof(float[3]), "VEC3", FLOAT)));
    if (mesh->colors)
        set(self, attributes, "COLOR_0",
            json_integer(add_array(self, count, sizeof(uint16_t[4]), "VEC4", UNSIGNED_SHORT)));
    json_t *primitive = json_pack("{so si si}", "attributes", attributes, "material", 0, "mode",
                                  mesh->triangle_count ? TRIANGLES : POINTS);
    if (mesh->triangle_count)
        set(self, primitive, "indices",
            json_integer(add_array(self, 3 * mesh->triangle_count, sizeof(uint32_t), "SCALAR",
                                   UNSIGNED_INT)));
    return primitive;
}

/* For the caller to free; null if memory ran out. The default material would be metal. */
static char *describe(const vw_mesh *mesh, size_t *array_bytes)
{
    layout self = {json_array(), json_array(), .is_whole = true};
    json_t *primitive = describe_primitive(&self, mesh);
    json_t *root =
        json_pack("{s{ss ss} si s[{s[i]}] s[{si}] s[{s[o]}] s[{s{sf}}] s[{sI}] so so}", "asset",
                  "version", "2.0", "generator", "Voxweld", "scene", 0, "scenes", "nodes", 0,
                  "nodes", "mesh", 0, "meshes", "primitives", primitive, "materials",
                  "pbrMetallicRoughness", "metallicFactor", 0.0, "buffers", "byteLength",
                  (json_int_t)self.bytes, "bufferViews", self.views, "accessors", self.accessors);
    char *text = root && self.is_whole ? json_dumps(root, JSON_COMPACT) : NULL;
    json_decref(root);
    *array_bytes = self.bytes;
    return text;
}

static void write_normals(const vw_mesh *mesh, vw_output *output)
{
    for (const float *at = mesh->normals; at < mesh->normals + 3 * mesh->vertex_count; at += 3) {
        const float length = hypotf(hypotf(at[0], at[1]), at[2]);
        float unit[3] = {0, 0, 1}; /* glTF allows no other length */
        for (int axis = 0; axis < 3 && isnormal(length); axis++)
            unit[axis] = at[axis] / length;
        vw_output_write(output, unit, sizeof unit);
    }
}

/* glTF's vertex colours are linear, where a camera's are sRGB. 16 bits keep the dark ones apart. */
static void write_colors(const vw_mesh *mesh, vw_output *output)
{
    uint16_t linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        const double value = level / (double)UINT8_MAX;
        linear[level] = (uint16_t)lround(
            UINT16_MAX * (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4)));
    }
    for (const uint8_t *at = mesh->colors; at < mesh->colors + 3 * mesh->vertex_count; at += 3) {
        const uint16_t color[4] = {linear[at[0]], linear[at[1]], linear[at[2]], UINT16_MAX};
        vw_output_write(output, color, sizeof color);
    }
}

static void write_header(vw_output *output, size_t first, size_t second)
{
    vw_output_write(output, (const uint32_t[]){(uint32_t)first, (uint32_t)second},
                    sizeof(uint32_t[2]));
}

vw_status vw_glb_encode(const vw_mesh *mesh, vw_output *output)
{
    const uint32_t version = 2;
    const uint32_t json_chunk = 0x4e4f534a;   /* "JSON" */
    const uint32_t binary_chunk = 0x004e4942; /* "BIN" */
    bool is_finite = mesh->vertex_count > 0;
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        is_finite = is_finite && isfinite(mesh->positions[i]);
    if (!is_finite)
        return VW_FAIL(VW_ERROR_ARGUMENT, "glTF needs at least one vertex, and all to be finite");
    size_t array_bytes;
    char *json = describe(mesh, &array_bytes);
    if (!json)
        return VW_OUT_OF_MEMORY();
    const size_t json_bytes = (strlen(json) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    const size_t file_bytes = HEADERS_BYTES + json_bytes + array_bytes;
    vw_output_print(output, "glTF");
    write_header(output, version, file_bytes);
    write_header(output, json_bytes, json_chunk);
    vw_output_print(output, "%-*s", (int)json_bytes, json);
    free(json);
    if (file_bytes > UINT32_MAX)
        return VW_FAIL(VW_ERROR_ARGUMENT, "binary glTF holds 4 GiB at most; PLY has no such limit");

    write_header(output, array_bytes, binary_chunk);
    vw_output_write(output, mesh->positions, mesh->vertex_count * sizeof(float[3]));
    if (mesh->normals)
        write_normals(mesh, output);
    if (mesh->colors)
        write_colors(mesh, output);
    vw_output_write(output, mesh->triangles, mesh->triangle_count * sizeof(uint32_t[3]));
    return VW_OK;
}
