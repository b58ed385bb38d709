/* Meshes from PLY. */
#include "core/array.h"
#include "core/elements.h"
#include "core/mesh.h"
#include "io/ply.h"

#include <voxweld/io.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* What a property gives the mesh. The three of a position, a normal or a colour are consecutive. */
typedef enum role {
    SKIPPED,
    POSITION,
    NORMAL = POSITION + 3,
    COLOR = NORMAL + 3,
    CORNERS = COLOR + 3,
    ROLES,
} role;

static const char *const NAMES[ROLES][2] = {
    [POSITION] = {"x", "x"},
    {"y", "y"},
    {"z", "z"},
    [NORMAL] = {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    [COLOR] = {"red", "diffuse_red"},
    {"green", "diffuse_green"},
    {"blue", "diffuse_blue"},
    [CORNERS] = {"vertex_indices", "vertex_index"},
};

typedef struct reader {
    ply_file file;
    const ply_element *vertices, *faces;
    role roles[PLY_MAX_ELEMENTS][PLY_MAX_PROPERTIES];
    vw_dtype color_dtype; /* zero without colours */
    float *colors;        /* [vertex_count][3], as stored, until their range is known */
    size_t short_faces;   /* of fewer than three corners */
    vw_mesh *mesh;
} reader;

static const ply_element *find_element(const ply_file *file, const char *name)
{
    for (int i = 0; i < file->element_count; i++)
        if (strcasecmp(file->elements[i].name, name) == 0)
            return &file->elements[i];
    return NULL;
}

static int find_property(const ply_element *element, role wanted)
{
    for (int i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        if ((property->length_dtype != 0) == (wanted == CORNERS) &&
            (strcasecmp(property->name, NAMES[wanted][0]) == 0 ||
             strcasecmp(property->name, NAMES[wanted][1]) == 0))
            return i;
    }
    return -1;
}

/* Gives `count` roles from `first` to the element's properties, if it has them all. */
static bool assign(reader *self, const ply_element *element, role first, int count)
{
    for (int i = 0; i < count; i++)
        if (!element || find_property(element, first + i) < 0)
            return false;
    for (int i = 0; i < count; i++)
        self->roles[element - self->file.elements][find_property(element, first + i)] = first + i;
    return true;
}

static vw_status prepare_mesh(reader *self)
{
    const ply_element *vertices = self->vertices = find_element(&self->file, "vertex");
    self->faces = find_element(&self->file, "face");
    if (!assign(self, vertices, POSITION, 3))
        return VW_FAIL(VW_ERROR_FORMAT, "the header declares no vertices with x, y and z");
    if (!assign(self, self->faces, CORNERS, 1) && self->faces && self->faces->count > 0)
        return VW_FAIL(VW_ERROR_FORMAT, "the header declares faces without vertex_indices");
    const bool colored = assign(self, vertices, COLOR, 3);

    VW_TRY(vw_mesh_create(vertices->count, 0, colored, &self->mesh));
    if (!assign(self, vertices, NORMAL, 3)) {
        free(self->mesh->normals);
        self->mesh->normals = NULL;
    }
    if (!colored)
        return VW_OK;
    self->color_dtype = vertices->properties[find_property(vertices, COLOR)].dtype;
    self->colors = calloc(vertices->count + 1, 3 * sizeof *self->colors);
    return self->colors ? VW_OK : VW_OUT_OF_MEMORY();
}

static vw_status add_triangle(vw_mesh *mesh, const uint32_t corners[3])
{
    uint32_t *grown = vw_array_grow(mesh->triangles, mesh->triangle_count, 3 * sizeof *corners);
    if (!grown)
        return VW_OUT_OF_MEMORY();
    mesh->triangles = grown;
    memcpy(&grown[3 * mesh->triangle_count++], corners, 3 * sizeof *corners);
    return VW_OK;
}

static bool is_whole_below(double value, double end)
{
    return value >= 0 && value < end && value == floor(value);
}

/* Skips a list, or makes a fan of it. `column` counts the values of the record. */
static vw_status read_list(reader *self, const ply_property *property, role use, int *column)
{
    double length;
    VW_TRY(vw_ply_read_value(&self->file, property->length_dtype, (*column)++, &length));
    if (!is_whole_below(length, INT32_MAX - PLY_MAX_PROPERTIES - *column))
        return VW_FAIL(VW_ERROR_FORMAT, "the length of its %s is %g", property->name, length);
    self->short_faces += use == CORNERS && length < 3;
    uint32_t corners[3] = {0};
    for (int i = 0; i < (int)length; i++) {
        double index;
        VW_TRY(vw_ply_read_value(&self->file, property->dtype, (*column)++, &index));
        if (use != CORNERS)
            continue;
        if (!is_whole_below(index, (double)self->mesh->vertex_count))
            return VW_FAIL(VW_ERROR_FORMAT,
                           "it uses vertex %.15g, but there are %zu, counted from 0", index,
                           self->mesh->vertex_count);
        corners[i < 2 ? i : 2] = (uint32_t)index;
        if (i >= 2) {
            VW_TRY(add_triangle(self->mesh, corners));
            corners[1] = corners[2];
        }
    }
    return VW_OK;
}

static vw_status read_record(reader *self, int element_index, size_t record)
{
    const ply_element *element = &self->file.elements[element_index];
    vw_ply_start_record(&self->file);
    for (int i = 0, column = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        const role use = self->roles[element_index][i];
        if (property->length_dtype) {
            VW_TRY(read_list(self, property, use, &column));
            continue;
        }
        double value;
        VW_TRY(vw_ply_read_value(&self->file, property->dtype, column++, &value));
        if (use >= COLOR)
            self->colors[3 * record + use - COLOR] = (float)value;
        else if (use >= NORMAL)
            self->mesh->normals[3 * record + use - NORMAL] = (float)value;
        else if (use >= POSITION)
            self->mesh->positions[3 * record + use - POSITION] = (float)value;
    }
    return vw_ply_end_record(&self->file);
}

static vw_status read_records(reader *self)
{
    for (int i = 0; i < self->file.element_count; i++) {
        const ply_element *element = &self->file.elements[i];
        for (size_t record = 0; record < element->count && element->property_count; record++) {
            const vw_status status = read_record(self, i, record);
            if (status != VW_OK)
                return VW_FAIL(status, "%s %zu: %s", element->name, record, vw_last_error());
        }
    }
    return vw_ply_check_end(&self->file);
}

/* Programs write floats up to 1 or to 255, and wider integers up to 255 or to 65535. */
static void finish_colors(const reader *self)
{
    const size_t count = 3 * self->mesh->vertex_count;
    float brightest = 0;
    for (size_t i = 0; i < count; i++)
        brightest = fmaxf(brightest, self->colors[i]);
    const bool is_float = self->color_dtype == VW_FLOAT32 || self->color_dtype == VW_FLOAT64;
    const float overshoot = 2; /* that floats up to 1 may have */
    double white = brightest > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
    if (is_float && brightest < overshoot)
        white = 1;
    for (size_t i = 0; i < count; i++) {
        const double level = self->colors[i] * (UINT8_MAX / white);
        vw_store_elements(VW_UINT8, &self->mesh->colors[i], 1, 1, &level);
    }
}

/* Normals that are unit already keep their bits, and those of no length stay as they are. */
static void finish_normals(const vw_mesh *mesh)
{
    const float tolerance = 1e-4f;
    for (float *n = mesh->normals; n < mesh->normals + 3 * mesh->vertex_count; n += 3) {
        const float length = sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        for (int axis = 0; axis < 3 && isnormal(length) && fabsf(length - 1) > tolerance; axis++)
            n[axis] /= length;
    }
}

/* Appends as much as fits. */
static void list_name(char *list, size_t size, const char *element, const char *property)
{
    const size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s%s%s", used ? ", " : "", element, *property ? " " : "",
             property);
}

static void warn_of_skipped(const reader *self, const char *path)
{
    char list[VW_MESSAGE_SIZE / 2] = "";
    for (int i = 0; i < self->file.element_count; i++) {
        const ply_element *element = &self->file.elements[i];
        const bool is_used = element == self->vertices || element == self->faces;
        if (!is_used && element->count > 0)
            list_name(list, sizeof list, element->name, "");
        for (int k = 0; is_used && element->count > 0 && k < element->property_count; k++)
            if (self->roles[i][k] == SKIPPED)
                list_name(list, sizeof list, element->name, element->properties[k].name);
    }
    if (self->short_faces)
        list_name(list, sizeof list, "faces", "of fewer than three corners");
    if (list[0])
        vw_log(VW_LOG_WARNING, "%s: skipping what a mesh does not hold: %s", path, list);
}

static vw_status decode(reader *self)
{
    vw_status status = vw_ply_read_header(&self->file);
    if (status == VW_OK)
        status = prepare_mesh(self);
    if (status == VW_OK)
        status = read_records(self);
    if (status != VW_OK)
        return self->file.line ? VW_FAIL(status, "line %zu: %s", self->file.line, vw_last_error())
                               : status;
    if (self->colors)
        finish_colors(self);
    if (self->mesh->normals)
        finish_normals(self->mesh);
    warn_of_skipped(self, self->file.input->path);
    return VW_OK;
}

vw_status vw_mesh_read(const char *path, vw_mesh **mesh)
{
    VW_REQUIRE(mesh);
    *mesh = NULL;
    VW_REQUIRE(path);
    vw_input input;
    VW_TRY(vw_input_open(path, &input));
    reader *self = calloc(1, sizeof *self);
    if (!self)
        return vw_input_close(&input, VW_OUT_OF_MEMORY());
    self->file.input = &input;
    const vw_status status = vw_input_close(&input, decode(self));
    if (status != VW_OK)
        vw_mesh_destroy(&self->mesh);
    *mesh = self->mesh;
    free(self->colors);
    free(self);
    return status;
}
