/* The derivatives are differences between the boxes' corners. */
#include "fit/roughness.h"

#include <math.h>

enum {
    MAX_AXES = 3,
    MAX_TERMS = 5,
};

/* A weighted sum of vertices, whose numbers count from some corner. */
typedef struct stencil {
    int count;
    int offsets[MAX_TERMS];
    double weights[MAX_TERMS];
} stencil;

typedef struct builder {
    const vw_warp_space *space;
    int strides[MAX_AXES + 1]; /* of the corners' numbers; the last is their count */
    double box_share;          /* of the domain */
    vw_row_sum *sum;
    vw_linear *map;
} builder;

/* Adds `weight` times the square of the stencil over `spacing`, for each component. */
static void add_square(const builder *self, int corner, stencil terms, double spacing,
                       double weight)
{
    const int n = self->space->info.dimension;
    const double factor = sqrt(weight * self->box_share) / spacing;
    for (int component = 0; component < n && weight > 0; component++) {
        for (int i = 0; i < terms.count; i++)
            vw_row_sum_add_row(self->sum, &self->space->basis,
                               (corner + terms.offsets[i]) * n + component,
                               factor * terms.weights[i]);
        vw_row_sum_finish(self->sum, self->map);
    }
}

static void add_corner(const builder *self, int corner, const vw_roughness *weights)
{
    const vw_warp_space *space = self->space;
    const int n = space->info.dimension;
    const int *strides = self->strides;
    const double *size = space->box_size;
    int boxes_ahead[MAX_AXES];
    for (int axis = 0, rest = corner; axis < n; axis++) {
        const int boxes = space->options.boxes[axis];
        boxes_ahead[axis] = boxes - rest % (boxes + 1);
        rest /= boxes + 1;
    }

    const double corner_share = 1 / (self->box_share * strides[n]);
    add_square(self, corner, (stencil){1, {0}, {1}}, 1, corner_share * weights->shift);
    for (int a = 0; a < n; a++) {
        if (boxes_ahead[a] == 0)
            continue;
        const stencil first = {2, {0, strides[a]}, {-1, 1}};
        add_square(self, corner, first, size[a], weights->stretch);
        const stencil second = {3, {0, strides[a], 2 * strides[a]}, {1, -2, 1}};
        if (boxes_ahead[a] > 1)
            add_square(self, corner, second, size[a] * size[a], weights->bend);
        for (int b = 0; b < a; b++) {
            const stencil mixed = {
                4, {0, strides[a], strides[b], strides[a] + strides[b]}, {1, -1, -1, 1}};
            if (boxes_ahead[b] > 0) /* a Hessian has it twice */
                add_square(self, corner, mixed, size[a] * size[b], 2 * weights->bend);
        }
    }
}

/* The mean of a rectangle's corners passes its centre by an eighth of its area times the Laplacian.
 */
static void add_centre(const builder *self, int box, const vw_roughness *weights)
{
    const vw_warp_space *space = self->space;
    const int up = self->strides[1];
    const int corner = box + box / space->options.boxes[0];
    const int centre = self->strides[2] + box - corner;
    const stencil bulge = {5, {0, 1, up, up + 1, centre}, {0.25, 0.25, 0.25, 0.25, -1}};
    add_square(self, corner, bulge, space->box_size[0] * space->box_size[1] / 8, weights->bend / 2);
}

vw_status vw_roughness_map(const vw_warp_space *space, const vw_roughness *weights, vw_linear *map)
{
    const int n = space->info.dimension;
    const int boxes = (int)space->info.cells / space->cells_per_box;
    VW_ROW_SUM(sum);
    VW_TRY(vw_row_sum_start(&sum, space->basis.columns));
    *map = (vw_linear){.columns = space->basis.columns};
    builder self = {space, {1}, 1.0 / boxes, &sum, map};
    for (int axis = 0; axis < n; axis++)
        self.strides[axis + 1] = self.strides[axis] * (space->options.boxes[axis] + 1);
    for (int corner = 0; corner < self.strides[n]; corner++)
        add_corner(&self, corner, weights);
    if (n == 2)
        for (int box = 0; box < boxes; box++)
            add_centre(&self, box, weights);
    return vw_linear_check(map);
}
