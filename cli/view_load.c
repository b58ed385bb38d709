/* The files of `voxweld view`, and what their columns are taken for. */
#include "console.h"
#include "files.h"
#include "view.h"

#include <voxweld/io.h>

#include <jansson.h>
#include <sys/stat.h>

/* A table in host memory, and the views of it that a drawing points to. */
typedef struct cloud {
    vw_tensor batches, positions, normals, colors, features, triangles;
    vw_drawing drawing;
} cloud;

static int64_t columns_of(const vw_tensor *table)
{
    return table->shape[table->rank - 1];
}

static const vw_tensor *take_columns(const vw_tensor *table, int64_t first, int64_t count,
                                     vw_tensor *view)
{
    *view = *table;
    view->data =
        (char *)table->data + first * table->strides[table->rank - 1] * vw_dtype_size(table->dtype);
    view->shape[table->rank - 1] = count;
    return view;
}

static bool is_float(const vw_tensor *table)
{
    return table->dtype == VW_FLOAT16 || table->dtype == VW_FLOAT32 || table->dtype == VW_FLOAT64;
}

static bool is_negative(const vw_tensor *table, int64_t at)
{
    const uint16_t least_negative_half = 0x8001, half_infinity = 0xfc00;
    if (table->dtype == VW_FLOAT16)
        return ((const uint16_t *)table->data)[at] >= least_negative_half &&
               ((const uint16_t *)table->data)[at] <= half_infinity;
    return (table->dtype == VW_FLOAT32 && ((const float *)table->data)[at] < 0) ||
           (table->dtype == VW_FLOAT64 && ((const double *)table->data)[at] < 0);
}

/* Whether the three columns after x, y and z have one, as normals do and colours do not. */
static bool has_negative(const vw_tensor *table)
{
    const int last = table->rank - 1;
    const int64_t width = last == 2 ? table->shape[1] : 1;
    for (int64_t row = 0; row < table->shape[0] * width; row++) {
        const int64_t start = row / width * table->strides[0] + row % width * table->strides[1];
        for (int column = 3; column < 6; column++)
            if (is_negative(table, start + column * table->strides[last]))
                return true;
    }
    return false;
}

/* docs/view.md has these rules as a table. */
static void assign_columns(const view_input *input, const vw_tensor *table, cloud *made)
{
    vw_drawing *drawing = &made->drawing;
    const int64_t columns = columns_of(table);
    const bool is_sweep = cli_has_suffix(input->file, ".bin") && columns <= 5;
    const int64_t first = !is_float(table) && columns == 4;
    if (first)
        drawing->batches = take_columns(table, 0, 1, &made->batches);
    drawing->positions = take_columns(table, first, columns < 3 ? columns : 3, &made->positions);
    if (!is_float(table) && drawing->voxel_size == 0)
        drawing->voxel_size = 1;

    const char *taken = "features";
    if (columns == 6 || columns == 7 || columns == 9) {
        const bool starts_with_normals = has_negative(table);
        if (starts_with_normals || columns == 9)
            drawing->normals = take_columns(table, starts_with_normals ? 3 : 6, 3, &made->normals);
        if (!starts_with_normals || columns == 9)
            drawing->colors = take_columns(table, starts_with_normals ? 6 : 3, 3, &made->colors);
        taken = !drawing->colors ? "normals" : drawing->normals ? "colours and normals" : "colours";
    } else if (columns > 3 && !first) {
        drawing->features = take_columns(table, 3, is_sweep ? 1 : columns - 3, &made->features);
    }
    if (columns > 3 && !is_sweep)
        cli_say("voxweld: note: taking the %lld columns of %s for %s%s", (long long)columns,
                input->file, first ? "batch, x, y and z" : "x, y, z and ", first ? "" : taken);
}

/* With the colours of any other file in place of its own. */
static bool add_cloud(const view_input *input, cloud *made, vw_viewer *viewer)
{
    const char *other = input->labels ? input->labels : input->features;
    vw_tensor *values = NULL;
    if (other && !cli_check(vw_array_read(other, 0, &values)))
        return false;
    if (other) {
        made->drawing.colors = NULL;
        made->drawing.features = input->features ? values : NULL;
        made->drawing.labels = input->labels ? values : NULL;
    }
    const bool added = vw_viewer_add(viewer, &made->drawing, NULL) == VW_OK;
    if (!added)
        cli_error("%s%s%s: %s", input->file, other ? " with " : "", other ? other : "",
                  vw_last_error());
    vw_array_destroy(&values);
    return added;
}

static void start_cloud(const view_input *input, cloud *made)
{
    made->drawing = vw_drawing_of(&made->positions);
    made->drawing.voxel_size = input->voxel_size;
    made->drawing.stride = input->stride;
}

static bool add_table(const view_input *input, vw_tensor table, vw_viewer *viewer)
{
    const int64_t most_coordinates = 4;
    if (table.rank == 2 && table.shape[0] <= most_coordinates && table.shape[0] >= 3 &&
        table.shape[1] > 16) {
        cli_say("voxweld: note: taking each column of %s for a point", input->file);
        table = (vw_tensor){table.data,
                            table.device,
                            table.dtype,
                            2,
                            {table.shape[1], table.shape[0]},
                            {table.strides[1], table.strides[0]}};
    }
    if (table.rank < 2 || table.rank > 3 || columns_of(&table) < 2) {
        cli_error("%s is not a list of points: it needs a row for each, with x, y and z",
                  input->file);
        return false;
    }
    cloud made;
    start_cloud(input, &made);
    assign_columns(input, &table, &made);
    return add_cloud(input, &made, viewer);
}

static const vw_tensor *view_triples(void *data, vw_dtype dtype, size_t count, vw_tensor *view)
{
    *view = vw_tensor_packed((vw_device){0}, data, dtype, 2, (int64_t[]){(int64_t)count, 3});
    return data ? view : NULL;
}

static bool add_ply(const view_input *input, vw_viewer *viewer)
{
    vw_mesh *mesh;
    if (!cli_check(vw_mesh_read(input->file, &mesh)))
        return false;
    const size_t count = mesh->vertex_count;
    cloud made;
    start_cloud(input, &made);
    view_triples(mesh->positions, VW_FLOAT32, count, &made.positions);
    made.drawing.normals = view_triples(mesh->normals, VW_FLOAT32, count, &made.normals);
    made.drawing.colors = view_triples(mesh->colors, VW_UINT8, count, &made.colors);
    if (input->voxel_size == 0)
        made.drawing.triangles =
            view_triples(mesh->triangles, VW_UINT32, mesh->triangle_count, &made.triangles);
    if (count == 0)
        cli_error("%s has no vertices", input->file);
    const bool added = count > 0 && add_cloud(input, &made, viewer);
    vw_mesh_destroy(&mesh);
    return added;
}

static bool add_array(const view_input *input, vw_viewer *viewer)
{
    vw_tensor *table;
    const bool added = cli_check(vw_array_read(input->file, input->columns, &table)) &&
                       add_table(input, *table, viewer);
    vw_array_destroy(&table);
    return added;
}

static bool add_warp(const view_input *input, vw_viewer *viewer)
{
    vw_context *context = vw_sharing_get_info(vw_viewer_sharing(viewer))->context;
    vw_deformation *deformation = NULL;
    vw_raster *image = NULL;
    bool added = cli_check(vw_deformation_read(context, input->file, &deformation)) &&
                 (!input->image || cli_check(vw_raster_read(input->image, &image)));
    vw_animation animation = input->animation;
    animation.image = image;
    added = added && cli_check(vw_viewer_add_warp(viewer, deformation, &animation));
    vw_raster_destroy(&image);
    vw_deformation_destroy(&deformation);
    return added;
}

static bool add_trajectory(const char *path, bool is_upside_down, vw_viewer *viewer)
{
    vw_trajectory *trajectory;
    if (!cli_check(vw_trajectory_read(path, &trajectory)))
        return false;
    if (is_upside_down)
        cli_roll_cameras(trajectory);
    const bool added = cli_check(vw_viewer_add_trajectory(viewer, trajectory));
    vw_trajectory_destroy(&trajectory);
    return added;
}

static bool has_negative_fy(const char *folder)
{
    json_t *report = json_load_file(cli_path_in(folder, "report.json", "").text, 0, NULL);
    double fy = 0;
    json_unpack(report, "{s{s{sF}}}", "settings", "depth_camera", "fy", &fy);
    json_decref(report);
    return fy < 0;
}

static bool add_file(const view_input *input, vw_viewer *viewer)
{
    const char *file = input->file;
    if (cli_has_suffix(file, ".ply"))
        return add_ply(input, viewer);
    if (cli_has_suffix(file, ".npy") || cli_has_suffix(file, ".bin"))
        return add_array(input, viewer);
    if (cli_has_suffix(file, ".vwarp"))
        return add_warp(input, viewer);
    if (cli_has_suffix(file, ".txt"))
        return add_trajectory(file, false, viewer);
    if (cli_has_suffix(file, ".vwvol")) {
        cli_error("%s is a saved volume; view the mesh that `voxweld mesh` makes of it", file);
        return false;
    }
    cli_error("cannot tell what %s is; its name must end in .ply, .npy, .bin or .vwarp, or in .txt "
              "for a trajectory",
              file);
    return false;
}

bool cli_view_load(const view_input *input, vw_viewer *viewer)
{
    view_input resolved = *input;
    const cli_path mesh = cli_path_in(input->file, "mesh.ply", "");
    const cli_path path = cli_path_in(input->file, "trajectory.txt", "");
    struct stat found;
    if (stat(input->file, &found) == 0 && S_ISDIR(found.st_mode)) {
        resolved.file = mesh.text;
        if (!input->trajectory && stat(path.text, &found) == 0)
            resolved.trajectory = path.text;
    }
    return add_file(&resolved, viewer) &&
           (!resolved.trajectory ||
            add_trajectory(resolved.trajectory, has_negative_fy(input->file), viewer));
}
