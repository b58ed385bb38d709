/* What a space's options demand of the velocities at its vertices. Continuity comes with those. */
#include "warp/space.h"

#include <string.h>

typedef struct listing {
    const vw_warp_space *space;
    int n;
    vw_row_sum *sum;
    vw_linear *rows;
} listing;

static void add_entry(const listing *list, int cell, int i, int j, double factor)
{
    vw_row_sum_add_row(list->sum, &list->space->to_local, (cell * list->n + i) * (list->n + 1) + j,
                       factor);
}

static void finish(const listing *list)
{
    vw_row_sum_finish(list->sum, list->rows);
}

static bool is_on_side(const vw_warp_space *space, int vertex, int axis, int far)
{
    const double *sides = far ? space->options.upper : space->options.lower;
    return space->info.vertex_positions[vertex * space->info.dimension + axis] == sides[axis];
}

static void constrain_vertex(const listing *list, int vertex)
{
    const vw_warp_space_options *options = &list->space->options;
    const bool held = options->zero_boundary && list->space->geometry != VW_GEOMETRY_BOXES;
    for (int axis = 0; axis < list->n; axis++) {
        const bool on_side =
            is_on_side(list->space, vertex, axis, 0) || is_on_side(list->space, vertex, axis, 1);
        if ((held && on_side) || (options->scalar && axis < list->n - 1)) {
            vw_row_sum_add(list->sum, vertex * list->n + axis, 1);
            finish(list);
        }
    }
}

/* A box's side has no vertices of its own, so its normal velocity is zero entry by entry. */
static void hold_sides_of_box(const listing *list, int cell)
{
    int box[VW_WARP_MAX_DIMENSION];
    vw_box_of_cell(list->space, cell, box);
    for (int side = 0; side < 2 * list->n; side++) {
        const int axis = side / 2;
        const int far = side % 2;
        if (box[axis] != far * (list->space->options.boxes[axis] - 1))
            continue;
        for (int j = 0; j < list->n; j++) {
            add_entry(list, cell, axis, j, j == axis ? far : 1);
            if (j == axis)
                add_entry(list, cell, axis, list->n, 1);
            finish(list);
        }
    }
}

static void constrain_cell(const listing *list, int cell)
{
    const vw_warp_space *space = list->space;
    if (space->options.zero_boundary && space->geometry == VW_GEOMETRY_BOXES)
        hold_sides_of_box(list, cell);
    if (space->options.volume_preserving) {
        for (int i = 0; i < list->n; i++)
            add_entry(list, cell, i, i, 1);
        finish(list);
    }
    for (int entry = 0; entry < vw_cell_values(space); entry++) {
        if (space->fixed[entry]) {
            vw_row_sum_add_row(list->sum, &space->to_matrices, cell * vw_cell_values(space) + entry,
                               1);
            finish(list);
        }
    }
}

static bool has_face_on_side(const listing *list, int cell, int axis, int far)
{
    int count = 0;
    for (int k = 0; k <= list->n; k++)
        count += is_on_side(list->space, list->space->info.cell_vertices[cell * (list->n + 1) + k],
                            axis, far);
    return count == list->n;
}

/* Cells on a side agree on the way out if they change alike along its normal. libcpab asks that of
 * a whole side in two dimensions, but in three only of the two cells of each box. */
static void tie_side(const listing *list, int axis, int far)
{
    const int per_box = list->space->cells_per_box;
    for (int cell = 0, last = -1; cell < list->space->info.cells; cell++) {
        if (!has_face_on_side(list, cell, axis, far))
            continue;
        const bool tied = last >= 0 && (list->n == 2 || last / per_box == cell / per_box);
        for (int i = 0; i < list->n && tied; i++) {
            add_entry(list, cell, i, axis, 1);
            add_entry(list, last, i, axis, -1);
            finish(list);
        }
        last = cell;
    }
}

vw_status vw_list_constraints(const vw_warp_space *space, vw_linear *constraints)
{
    VW_ROW_SUM(sum);
    const listing list = {space, space->info.dimension, &sum, constraints};
    *constraints = (vw_linear){.columns = space->to_local.columns};
    VW_TRY(vw_row_sum_start(&sum, constraints->columns));
    for (int vertex = 0; vertex < space->info.vertices; vertex++)
        constrain_vertex(&list, vertex);
    if (space->options.equal_ends) {
        vw_row_sum_add(&sum, 0, 1);
        vw_row_sum_add(&sum, constraints->columns - 1, -1);
        finish(&list);
    }
    for (int cell = 0; cell < space->info.cells; cell++)
        constrain_cell(&list, cell);
    if (space->options.valid_outside && space->cells_per_box > 1)
        for (int side = 0; side < 2 * list.n; side++)
            tie_side(&list, side / 2, side % 2);
    return vw_linear_check(constraints);
}
