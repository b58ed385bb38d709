/* All that takes users' points: inserting them, finding them, and interpolating at them. */
#include "sparse/points.h"

#include "core/options.h"
#include "sparse/check.h"
#include "sparse/map.h"

#include <string.h>

VW_OPTIONS_END_WITH(vw_insert_options, id);

void vw_insert_options_init(vw_insert_options *options, size_t size)
{
    vw_insert_options defaults = {0};
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++) {
        defaults.voxel_size[axis] = 1;
        defaults.tensor_stride[axis] = 1;
    }
    vw_options_init(options, size, &defaults, sizeof defaults);
}

vw_status vw_insert_options_read(const vw_coord_manager *manager, const vw_insert_options *given,
                                 vw_insert_options *options)
{
    *options = vw_insert_defaults();
    VW_TRY(vw_options_read(options, sizeof *options, given, "vw_insert_defaults"));
    for (int axis = 0; axis < manager->dimension; axis++)
        if (!(options->voxel_size[axis] > 0) || !isfinite(options->voxel_size[axis]))
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "voxel_size[%d] is %g; it must be positive and finite", axis,
                           options->voxel_size[axis]);
    return vw_check_positive(manager, options->tensor_stride, "tensor_stride");
}

vw_status vw_draft_insert(vw_draft *draft, const vw_insert_options *options, vw_coords **coords)
{
    vw_key key = {.id = options->id};
    memcpy(key.tensor_stride, options->tensor_stride, sizeof key.tensor_stride);
    VW_TRY(vw_draft_file(draft, &key, coords));
    (*coords)->has_new_batches = true;
    return VW_OK;
}

/* Null `voxel_size` and `cell` are ones. */
static vw_status read_points(const vw_draft *draft, const vw_tensor *points,
                             const double *voxel_size, const int *cell, point_rows *rows)
{
    const int axes = draft->manager->dimension;
    VW_TRY(vw_check_given(draft->manager->context, points, "points"));
    const vw_dtype dtype = points->dtype;
    if (dtype != VW_INT32 && dtype != VW_INT64 && dtype != VW_FLOAT32 && dtype != VW_FLOAT64)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "points is %s; it must be int32, int64, float32 or float64",
                       vw_dtype_name(dtype));
    if (points->rank != 2 || (points->shape[1] != axes && points->shape[1] != 1 + axes))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "points is %s; in %d dimensions it must have %d columns, or %d with the "
                       "batch index first",
                       vw_shape_of(points).text, axes, axes, 1 + axes);
    if (points->shape[0] > COORD_MAX_ROWS)
        return VW_FAIL(VW_ERROR_ARGUMENT, "points has %lld rows, and the most is %d",
                       (long long)points->shape[0], COORD_MAX_ROWS);
    *rows = (point_rows){
        .row_stride = points->strides[0],
        .column_stride = points->strides[1],
        .count = (int)points->shape[0],
        .dtype = dtype,
        .axes = axes,
        .has_batch = points->shape[1] > axes,
    };
    for (int axis = 0; axis < axes; axis++) {
        rows->voxel_size[axis] = voxel_size ? voxel_size[axis] : 1;
        rows->cell[axis] = cell ? cell[axis] : 1;
    }
    return vw_bring_to_device(draft->scratch, points, &rows->data);
}

static vw_status insert(vw_coord_manager *manager, const vw_tensor *points,
                        const vw_insert_options *given, bool corners, vw_coords **coords,
                        vw_map **map)
{
    vw_insert_options options;
    VW_TRY(vw_insert_options_read(manager, given, &options));
    VW_SCRATCH(scratch, manager->context);
    vw_draft draft = {manager, &scratch, "points", .wants_inverse = map != NULL};
    point_pass pass = {0};
    const int *cell = corners || options.round_to_stride ? options.tensor_stride : NULL;
    VW_TRY(read_points(&draft, points, options.voxel_size, cell, &pass.points));

    const int count = pass.points.count;
    const int slots = corners ? 1 << manager->dimension : 1;
    VW_TRY(vw_draft_start(&draft, (int64_t)count * slots));
    pass.proposed = draft.proposed;
    if (corners) {
        VW_TRY(VW_TAKE(&scratch, count * slots, &pass.weights));
        VW_TRY(vw_each_propose_corner(manager->context, &pass, count, slots));
    } else {
        VW_TRY(vw_each_propose_point(manager->context, &pass, count));
    }
    VW_TRY(vw_draft_merge(&draft));
    VW_TRY(vw_draft_insert(&draft, &options, coords));
    if (!map)
        return VW_OK;

    const vw_relation_plan plan = {
        .kind = VW_RELATION_POINTS,
        .to = *coords,
        .table = {.rows = count, .slots = slots, .sources = draft.inverse, .weights = pass.weights},
        .transposed = true,
    };
    const vw_status status = vw_relation_create(&plan, &scratch, map);
    if (status != VW_OK)
        vw_coords_unfile(coords);
    return status;
}

vw_status vw_coords_insert(vw_coord_manager *manager, const vw_tensor *points,
                           const vw_insert_options *options, vw_coords **coords, vw_map **map)
{
    VW_START_RESULTS(coords, map);
    VW_REQUIRE(manager);
    return insert(manager, points, options, false, coords, map);
}

vw_status vw_coords_insert_corners(vw_coord_manager *manager, const vw_tensor *points,
                                   const vw_insert_options *options, vw_coords **coords,
                                   vw_map **map)
{
    VW_START_RESULTS(coords, map);
    VW_REQUIRE(manager);
    return insert(manager, points, options, true, coords, map);
}

/* Readies a pass that finds points in a set. The draft serves for its verdict alone. */
static vw_status start_finding(vw_draft *draft, vw_coords *coords, const vw_tensor *points,
                               const int *cell, point_pass *pass)
{
    VW_TRY(read_points(draft, points, NULL, cell, &pass->points));
    VW_TRY(vw_draft_start_marks(draft, 0));
    VW_TRY(vw_coords_hash(coords));
    pass->proposed = draft->proposed;
    pass->table = coords->table;
    return VW_OK;
}

vw_status vw_coords_lookup(vw_coords *coords, const vw_tensor *points, const vw_tensor *rows)
{
    VW_REQUIRE(coords);
    vw_context *context = vw_coords_context(coords);
    VW_SCRATCH(scratch, context);
    vw_draft draft = {coords->info.manager, &scratch, .origin = "points"};
    point_pass pass = {0};
    VW_TRY(start_finding(&draft, coords, points, NULL, &pass));
    VW_TRY(vw_check_integers(context, rows, "rows", pass.points.count, &pass.found));
    VW_TRY(vw_each_find_point(context, &pass, pass.points.count));
    return points->dtype == VW_INT32 ? VW_OK : vw_draft_judge(&draft);
}

/* Relates each point to its cell, or to the corners of that. */
static vw_status find_cells(vw_coords *coords, const vw_tensor *points, bool corners, vw_map **map)
{
    vw_coord_manager *manager = coords->info.manager;
    VW_SCRATCH(scratch, manager->context);
    vw_draft draft = {manager, &scratch, .origin = "points"};
    point_pass pass = {0};
    VW_TRY(start_finding(&draft, coords, points, coords->info.tensor_stride, &pass));

    const int count = pass.points.count;
    const int slots = corners ? 1 << manager->dimension : 1;
    int32_t *table;
    VW_TRY(vw_take_table(&scratch, count, slots, &table));
    pass.found = (integers){table, 1, VW_INT32};
    if (corners) {
        VW_TRY(VW_TAKE(&scratch, count * slots, &pass.weights));
        VW_TRY(vw_each_find_corner(manager->context, &pass, count, slots));
    } else {
        VW_TRY(vw_each_find_point(manager->context, &pass, count));
    }
    VW_TRY(vw_draft_judge(&draft));
    const vw_relation_plan plan = {
        .kind = VW_RELATION_POINTS,
        .to = coords,
        .table = {.rows = count, .slots = slots, .sources = table, .weights = pass.weights},
        .transposed = !corners,
    };
    return vw_relation_create(&plan, &scratch, map);
}

vw_status vw_map_points(const vw_tensor *points, vw_coords *output, vw_map **map)
{
    VW_REQUIRE(map);
    *map = NULL;
    VW_REQUIRE(output);
    return find_cells(output, points, false, map);
}

vw_status vw_map_interpolation(vw_coords *input, const vw_tensor *points, vw_map **map)
{
    VW_REQUIRE(map);
    *map = NULL;
    VW_REQUIRE(input);
    VW_TRY(vw_check_positive(input->info.manager, input->info.tensor_stride,
                             "the input's tensor_stride"));
    return find_cells(input, points, true, map);
}
