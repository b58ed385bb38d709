/* A space's cells and vertices, and how the velocities at those make each cell's matrix. */
#include "warp/space.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_SIMPLEX = 4, /* vertices */
    CENTRE = 8,
};

/* A corner of a box has a bit for each axis along which it is on the far side. */
static const int SEGMENT[1][MAX_SIMPLEX] = {{0, 1}};
static const int TRIANGLES[4][MAX_SIMPLEX] = {
    {CENTRE, 0, 1}, {CENTRE, 1, 3}, {CENTRE, 3, 2}, {CENTRE, 2, 0}};
/* The one of the even corners, and then those that it leaves round each odd one. */
static const int TETRAHEDRA[5][MAX_SIMPLEX] = {
    {0, 3, 5, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}, {2, 0, 3, 6}, {1, 0, 3, 5}};

/* Row k of `weights` is vertex k's barycentric coordinate, as a function of [local position; 1]. */
typedef struct simplex {
    int32_t vertices[MAX_SIMPLEX];
    double weights[MAX_SIMPLEX][MAX_SIMPLEX];
} simplex;

void vw_box_of_cell(const vw_warp_space *space, int cell, int *box)
{
    cell /= space->cells_per_box;
    for (int axis = 0; axis < space->info.dimension; cell /= space->options.boxes[axis++])
        box[axis] = cell % space->options.boxes[axis];
}

static int corner_count(const vw_warp_space *space)
{
    int count = 1;
    for (int axis = 0; axis < space->info.dimension; axis++)
        count *= space->options.boxes[axis] + 1;
    return count;
}

static int corner_of_cell(const vw_warp_space *space, int cell, const int *box, int which)
{
    const int in_box = cell % space->cells_per_box;
    if (space->geometry != VW_GEOMETRY_TETRAHEDRA)
        return (space->geometry == VW_GEOMETRY_LINE ? SEGMENT : TRIANGLES)[in_box][which];
    const int corner = TETRAHEDRA[in_box][which];
    if ((box[0] + box[1] + box[2]) % 2 == 0)
        return corner;
    /* Every other box is turned a quarter round, so that the diagonals of its faces fit. */
    return (corner & 4) | (corner & 1) << 1 | (~corner & 2) >> 1;
}

/* Gauss-Jordan on [matrix | identity]. All its numbers are small fractions, and stay exact. */
static void invert(double rows[MAX_SIMPLEX][2 * MAX_SIMPLEX], int size)
{
    for (int column = 0; column < size; column++) {
        for (int other = column + 1; other < size && rows[column][column] == 0; other++)
            for (int i = 0; i < 2 * size; i++)
                rows[column][i] += rows[other][i];
        const double pivot = rows[column][column];
        for (int i = 0; i < 2 * size; i++)
            rows[column][i] /= pivot;
        for (int other = 0; other < size; other++) {
            const double factor = other == column ? 0 : rows[other][column];
            for (int i = 0; i < 2 * size; i++)
                rows[other][i] -= factor * rows[column][i];
        }
    }
}

static simplex simplex_of(const vw_warp_space *space, int cell)
{
    const int n = space->info.dimension;
    int box[VW_WARP_MAX_DIMENSION] = {0};
    vw_box_of_cell(space, cell, box);
    simplex made = {0};
    double rows[MAX_SIMPLEX][2 * MAX_SIMPLEX] = {{0}};
    for (int k = 0; k <= n; k++) {
        const int corner = corner_of_cell(space, cell, box, k);
        for (int axis = n - 1; axis >= 0; axis--) {
            const int far = corner >> axis & 1;
            made.vertices[k] =
                made.vertices[k] * (space->options.boxes[axis] + 1) + box[axis] + far;
            rows[axis][k] = corner == CENTRE ? 0.5 : far;
        }
        if (corner == CENTRE)
            made.vertices[k] = corner_count(space) + cell / space->cells_per_box;
        rows[n][k] = rows[k][n + 1 + k] = 1;
    }
    invert(rows, n + 1);
    for (int k = 0; k <= n; k++)
        for (int j = 0; j <= n; j++)
            made.weights[k][j] = rows[k][n + 1 + j];
    return made;
}

int vw_cell_at(const vw_warp_space *space, const double *point)
{
    const int n = space->info.dimension;
    double local[VW_WARP_MAX_DIMENSION];
    int box = 0;
    for (int axis = n - 1; axis >= 0; axis--) {
        const double place = (point[axis] - space->options.lower[axis]) / space->box_size[axis];
        const int index = (int)fmax(0, fmin(place, space->options.boxes[axis] - 1));
        local[axis] = place - index;
        box = box * space->options.boxes[axis] + index;
    }
    int best = box * space->cells_per_box;
    if (space->cells_per_box == 1)
        return best;
    double deepest = -INFINITY;
    for (int i = 0; i < space->cells_per_box; i++) {
        const simplex cell = simplex_of(space, box * space->cells_per_box + i);
        double depth = INFINITY;
        for (int k = 0; k <= n; k++) {
            double weight = cell.weights[k][n];
            for (int axis = 0; axis < n; axis++)
                weight += cell.weights[k][axis] * local[axis];
            depth = fmin(depth, weight);
        }
        best = depth > deepest ? box * space->cells_per_box + i : best;
        deepest = fmax(deepest, depth);
    }
    return best;
}

/* Of boxes: the vertex `index` boxes along an axis. */
static int axis_vertex(const vw_warp_space *space, int axis, int index)
{
    for (int earlier = 0; earlier < axis && index > 0; earlier++)
        index += space->options.boxes[earlier];
    return index;
}

static void place_vertex(const vw_warp_space *space, int vertex, double *position)
{
    const vw_warp_space_options *options = &space->options;
    const bool boxes = space->geometry == VW_GEOMETRY_BOXES;
    const bool centre = !boxes && vertex >= corner_count(space);
    int rest = centre ? vertex - corner_count(space) : vertex;
    for (int axis = 0; axis < options->dimension; axis++) {
        const int count = options->boxes[axis];
        double index = centre ? rest % count + 0.5 : rest % (count + 1);
        if (boxes)
            index = rest > 0 && rest <= count ? rest : 0;
        rest = boxes ? rest - count : rest / (count + !centre);
        position[axis] = index == count ? options->upper[axis]
                                        : options->lower[axis] + index * space->box_size[axis];
    }
}

/* Adds what entry (i, j) of a box's local matrix takes from the vertices. */
static void add_box_entry(const vw_warp_space *space, const int *box, int i, int j, vw_row_sum *sum)
{
    const int n = space->info.dimension;
    const double scale = 1 / space->box_size[i];
    if (j < n) {
        vw_row_sum_add(sum, axis_vertex(space, j, box[j] + 1) * n + i, scale);
        vw_row_sum_add(sum, axis_vertex(space, j, box[j]) * n + i, -scale);
        return;
    }
    vw_row_sum_add(sum, i, (1 - n) * scale);
    for (int axis = 0; axis < n; axis++)
        vw_row_sum_add(sum, axis_vertex(space, axis, box[axis]) * n + i, scale);
}

static void map_box_to_local(vw_warp_space *space, int cell, vw_row_sum *sum)
{
    const int n = space->info.dimension;
    int box[VW_WARP_MAX_DIMENSION] = {0};
    vw_box_of_cell(space, cell, box);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= n; j++) {
            add_box_entry(space, box, i, j, sum);
            vw_row_sum_finish(sum, &space->to_local);
        }
    }
}

/* Also lists its vertices. */
static void map_simplex_to_local(vw_warp_space *space, int cell, vw_row_sum *sum)
{
    const int n = space->info.dimension;
    const simplex shape = simplex_of(space, cell);
    for (int k = 0; k <= n; k++)
        ((int32_t *)space->info.cell_vertices)[cell * (n + 1) + k] = shape.vertices[k];
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= n; j++) {
            for (int k = 0; k <= n; k++)
                vw_row_sum_add(sum, shape.vertices[k] * n + i,
                               shape.weights[k][j] / space->box_size[i]);
            vw_row_sum_finish(sum, &space->to_local);
        }
    }
}

static void map_cell_to_domain(vw_warp_space *space, int cell, vw_row_sum *sum)
{
    const int n = space->info.dimension;
    const double *size = space->box_size;
    int box[VW_WARP_MAX_DIMENSION] = {0};
    vw_box_of_cell(space, cell, box);
    for (int i = 0; i < n; i++) {
        const int first = (cell * n + i) * (n + 1);
        for (int j = 0; j < n; j++) {
            vw_row_sum_add_row(sum, &space->to_local, first + j, size[i] / size[j]);
            vw_row_sum_finish(sum, &space->to_matrices);
        }
        vw_row_sum_add_row(sum, &space->to_local, first + n, size[i]);
        for (int j = 0; j < n; j++)
            vw_row_sum_add_row(sum, &space->to_local, first + j,
                               -size[i] * (space->options.lower[j] / size[j] + box[j]));
        vw_row_sum_finish(sum, &space->to_matrices);
    }
}

vw_status vw_tessellate(vw_warp_space *space)
{
    vw_warp_space_info *info = &space->info;
    const int n = info->dimension;
    const bool boxes = space->geometry == VW_GEOMETRY_BOXES;
    info->vertices = boxes ? axis_vertex(space, n, 1) : corner_count(space);
    if (space->geometry == VW_GEOMETRY_TRIANGLES)
        info->vertices += info->cells / space->cells_per_box;
    double *positions = calloc((uint32_t)info->vertices, n * sizeof *positions);
    info->vertex_positions = positions;
    info->cell_vertices = boxes ? NULL : calloc(info->cells * (n + 1), sizeof(int32_t));
    if (!positions || (!boxes && !info->cell_vertices))
        return VW_OUT_OF_MEMORY();
    for (int vertex = 0; vertex < info->vertices; vertex++)
        place_vertex(space, vertex, positions + vertex * n);

    VW_ROW_SUM(sum);
    space->to_local.columns = space->to_matrices.columns = (int)info->vertices * n;
    VW_TRY(vw_row_sum_start(&sum, space->to_local.columns));
    for (int cell = 0; cell < info->cells; cell++) {
        if (boxes)
            map_box_to_local(space, cell, &sum);
        else
            map_simplex_to_local(space, cell, &sum);
    }
    VW_TRY(vw_linear_check(&space->to_local));
    for (int cell = 0; cell < info->cells; cell++)
        map_cell_to_domain(space, cell, &sum);
    return vw_linear_check(&space->to_matrices);
}
