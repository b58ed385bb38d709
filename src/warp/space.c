#include "warp/space.h"

#include "core/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MATRIX_VALUES = 1 << 24 /* which also keeps a cell's number exact in a float */
};

VW_OPTIONS_END_WITH(vw_warp_space_options, basis_columns);

void vw_warp_space_options_init(vw_warp_space_options *options, size_t size)
{
    vw_warp_space_options defaults = {.dimension = 2, .zero_boundary = true};
    for (int axis = 0; axis < VW_WARP_MAX_DIMENSION; axis++) {
        defaults.boxes[axis] = 4;
        defaults.upper[axis] = 1;
    }
    vw_options_init(options, size, &defaults, sizeof defaults);
}

static vw_status check_domain(const vw_warp_space_options *options)
{
    for (int axis = 0; axis < options->dimension; axis++) {
        const double extent = options->upper[axis] - options->lower[axis];
        if (options->boxes[axis] < 1)
            return VW_FAIL(VW_ERROR_ARGUMENT, "boxes[%d] is %d; it must be at least 1", axis,
                           options->boxes[axis]);
        if (!(extent > 0) || !isnormal((float)extent))
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "lower[%d] is %g and upper[%d] is %g; they must be finite, and in order",
                           axis, options->lower[axis], axis, options->upper[axis]);
    }
    return VW_OK;
}

static vw_status choose_geometry(vw_warp_space *space)
{
    static const int cells_per_box[] = {1, 4, 5, 1};
    const vw_warp_space_options *options = &space->options;
    const int n = options->dimension;
    if (n < 1 || n > VW_WARP_MAX_DIMENSION)
        return VW_FAIL(VW_ERROR_ARGUMENT, "dimension is %d; it must be 1 to %d", n,
                       VW_WARP_MAX_DIMENSION);
    if ((unsigned)options->tessellation > VW_BOXES)
        return VW_FAIL(VW_ERROR_ARGUMENT, "tessellation is %d, which is no vw_tessellation",
                       options->tessellation);
    if (options->tessellation == VW_SIMPLICES && n > 3)
        return VW_FAIL(VW_ERROR_ARGUMENT, "at a dimension of %d, tessellation must be VW_BOXES", n);
    if (options->equal_ends && n > 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "equal_ends is for a dimension of 1");
    VW_TRY(check_domain(options));

    space->geometry = n > 1 && options->tessellation == VW_BOXES ? VW_GEOMETRY_BOXES : n - 1;
    space->cells_per_box = cells_per_box[space->geometry];
    double cells = space->cells_per_box;
    for (int axis = 0; axis < n; axis++) {
        cells *= options->boxes[axis];
        space->box_size[axis] =
            (options->upper[axis] - options->lower[axis]) / options->boxes[axis];
    }
    space->info.dimension = n;
    if (cells * vw_cell_values(space) > MAX_MATRIX_VALUES)
        return VW_FAIL(VW_ERROR_ARGUMENT, "those boxes make %.0f cells, and the most is %d", cells,
                       MAX_MATRIX_VALUES / vw_cell_values(space));
    space->info.cells = (int64_t)cells;
    space->info.matrix_values = space->info.cells * vw_cell_values(space);
    return VW_OK;
}

static vw_status build(vw_warp_space *space, const vw_warp_space_options *options)
{
    space->options = *options;
    space->options.basis_matrix = NULL;
    space->info.options = &space->options;
    VW_TRY(choose_geometry(space));
    if (options->fixed)
        space->options.fixed =
            memcpy(space->fixed, options->fixed, vw_cell_values(space) * sizeof(bool));
    VW_TRY(vw_tessellate(space));
    VW_TRY(vw_choose_basis(space, options));
    space->info.parameters = space->basis.columns;
    return VW_OK;
}

vw_status vw_warp_space_create(vw_context *context, const vw_warp_space_options *options,
                               vw_warp_space **space)
{
    VW_REQUIRE(space);
    *space = NULL;
    VW_REQUIRE(context);
    vw_warp_space_options full = vw_warp_space_defaults();
    VW_TRY(vw_options_read(&full, sizeof full, options, "vw_warp_space_defaults"));
    vw_warp_space *made = calloc(1, sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    made->info.context = made->buffers.context = context;
    const vw_status status = build(made, &full);
    if (status != VW_OK)
        vw_warp_space_destroy(&made);
    *space = made;
    return status;
}

void vw_warp_space_destroy(vw_warp_space **space)
{
    if (!space || !*space)
        return;
    vw_warp_space *old = *space;
    vw_buffers_release(&old->buffers);
    vw_linear_release(&old->basis);
    vw_linear_release(&old->to_local);
    vw_linear_release(&old->to_matrices);
    free((void *)old->info.vertex_positions);
    free((void *)old->info.cell_vertices);
    free(old);
    *space = NULL;
}

const vw_warp_space_info *vw_warp_space_get_info(const vw_warp_space *space)
{
    return space ? &space->info : NULL;
}

void vw_warp_space_force_tier(vw_warp_space *space, vw_tier tier)
{
    space->tier_is_forced = true;
    space->forced_tier = tier;
}

vw_tier vw_warp_space_latest_tier(const vw_warp_space *space)
{
    return space->latest_tier;
}
