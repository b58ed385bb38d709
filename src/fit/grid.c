#include "fit/grid.h"

#include "core/status.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_AXES = 3
};

vw_grid vw_raster_grid(const vw_raster *raster)
{
    vw_grid grid = {0};
    if (!raster)
        return grid;
    for (int axis = 0; axis < MAX_AXES && axis + 1 < raster->samples.rank; axis++)
        grid.shape[axis] = raster->samples.shape[axis + 1];
    if (raster->placement.space)
        grid.placement = raster->placement;
    return grid;
}

int vw_grid_dimension(const vw_grid *grid)
{
    int dimension = MAX_AXES;
    while (dimension > 0 && grid->shape[dimension - 1] == 0)
        dimension--;
    return dimension;
}

vw_status vw_grid_check(const vw_grid *grid, int dimension, const char *name)
{
    const int given = vw_grid_dimension(grid);
    bool proper = given == 0 || (given == dimension && given > 1);
    for (int axis = 0; axis < given; axis++) {
        proper = proper && grid->shape[axis] > 0 && grid->shape[axis] <= INT32_MAX;
        if (!isnormal(vw_grid_spacing(grid, axis)))
            return VW_FAIL(VW_ERROR_ARGUMENT, "the placement of %s gives axis %d no length", name,
                           axis);
    }
    if (!proper)
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "%s is %s; it must have the warp's %d dimensions, which are 2 or 3", name,
                       vw_grid_text(grid).text, dimension);
    return VW_OK;
}

double vw_grid_spacing(const vw_grid *grid, int axis)
{
    const double(*rows)[4] = grid->placement.to_world;
    return grid->placement.space ? hypot(hypot(rows[0][axis], rows[1][axis]), rows[2][axis]) : 1;
}

vw_affine vw_grid_to_world(const vw_grid *grid)
{
    vw_affine map = {.dimension = vw_grid_dimension(grid)};
    for (int i = 0; i < map.dimension; i++) {
        for (int j = 0; j < map.dimension; j++)
            map.linear[i][j] = grid->placement.to_world[i][j];
        map.offset[i] = grid->placement.to_world[i][3];
    }
    return map;
}

bool vw_grid_is_placed(const vw_grid *grid)
{
    return grid->placement.space && vw_grid_dimension(grid) > 0 &&
           vw_affine_is_finite(vw_affine_inverse(vw_grid_to_world(grid)));
}

vw_affine vw_grid_meeting(const vw_grid *from, const vw_grid *to, int dimension)
{
    if (!vw_grid_is_placed(from) || !vw_grid_is_placed(to))
        return vw_affine_identity(dimension);
    return vw_affine_then(vw_grid_to_world(from), vw_affine_inverse(vw_grid_to_world(to)));
}

vw_size_text vw_grid_text(const vw_grid *grid)
{
    vw_size_text size = {"empty"};
    int length = 0;
    for (int axis = 0; axis < vw_grid_dimension(grid); axis++)
        length += snprintf(size.text + length, sizeof size.text - length, "%s%lld", axis ? "x" : "",
                           (long long)grid->shape[axis]);
    return size;
}
