/* vw_pose_graph_optimise(): Gauss and Newton's method, with each pose moved in its own axes. */
#include "core/rigid.h"
#include "core/status.h"
#include "fusion/envelope.h"
#include "fusion/pose_graph.h"

#include <stdlib.h>

enum {
    MAX_STEPS = 40,
    FIXED = -1,
    UNMET = -2,
};

static const double SETTLED = 1e-6; /* metres or radians */

/* A loop whose squared error is this many variances counts half. It is wide, since a poor sensor
 * drifts by many deviations, of which a true loop is left with its share. A true loop also starts
 * far off, so the tolerance starts at the worst error and shrinks by a factor with each step. */
static const double LOOP_TOLERANCE = 1000;
static const double TIGHTENING = 4;

typedef struct solver {
    const vw_pose_graph *graph;
    vw_pose *poses;
    int *rows; /* [node_count], the first of each node's six in the system, or FIXED */
    vw_envelope system;
} solver;

/* Numbers the nodes that can be reached from a fixed one as a search by breadth meets them, which
 * keeps the envelope narrow: the two sides of a loop advance together. Returns the rows so far. */
static int order_from(solver *self, int fixed, int rows, int *queue)
{
    const vw_pose_graph *graph = self->graph;
    queue[0] = fixed;
    for (int next = 0, queued = 1; next < queued; next++) {
        for (const vw_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
            if (edge->base != queue[next] && edge->other != queue[next])
                continue;
            const int neighbour = edge->base == queue[next] ? edge->other : edge->base;
            if (self->rows[neighbour] == UNMET) {
                self->rows[neighbour] = rows;
                rows += UNKNOWNS;
                queue[queued++] = neighbour;
            }
        }
    }
    return rows;
}

/* Returns the number of rows. */
static int order_nodes(solver *self, int *queue)
{
    const vw_pose_graph *graph = self->graph;
    int rows = 0;
    for (int node = 0; node < graph->node_count; node++)
        self->rows[node] = graph->nodes[node].is_fixed ? FIXED : UNMET;
    for (int node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].is_fixed)
            rows = order_from(self, node, rows, queue);
    return rows;
}

static void reach_columns(vw_envelope *system, int row, int column)
{
    for (int i = row; i < row + UNKNOWNS && column != FIXED && row >= column; i++)
        system->first[i] = min_int(system->first[i], column);
}

static void lay_out(solver *self)
{
    for (int i = 0; i < self->graph->edge_count; i++) {
        const int ends[2] = {self->rows[self->graph->edges[i].base],
                             self->rows[self->graph->edges[i].other]};
        for (int pair = 0; pair < 4; pair++)
            reach_columns(&self->system, ends[pair / 2], ends[pair % 2]);
    }
}

/* An edge's error as a small motion in the base's axes. Returns its square, in variances. */
static double find_error(const solver *self, const vw_edge *edge, double error[UNKNOWNS])
{
    const vw_pose now = vw_pose_relative(&self->poses[edge->base], &self->poses[edge->other]);
    const vw_pose back = rigid_inverse(&edge->relative);
    const vw_pose excess = rigid_compose(&now, &back);
    vw_pose_to_twist(&excess, error);
    double squared = 0;
    for (int row = 0; row < UNKNOWNS; row++)
        for (int column = 0; column < UNKNOWNS; column++)
            squared += error[row] * edge->information.at[row][column] * error[column];
    return squared;
}

/* Row i is what the ith small motion in a pose's own axes is in the axes that the pose is given in.
 */
static vw_matrix6 adjoint(const vw_pose *pose, double factor)
{
    vw_matrix6 moved = {0};
    const double(*r)[3] = pose->rotation;
    const double *t = pose->translation;
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            const int next = (axis + 1) % 3;
            const int last = (axis + 2) % 3;
            moved.at[i][axis] = moved.at[3 + i][3 + axis] = factor * r[axis][i];
            moved.at[i][3 + axis] = factor * (t[next] * r[last][i] - t[last] * r[next][i]);
        }
    }
    return moved;
}

static double dot6(const double a[UNKNOWNS], const double b[UNKNOWNS])
{
    double sum = 0;
    for (int i = 0; i < UNKNOWNS; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_edge(solver *self, const vw_edge *edge, double tolerance)
{
    double error[UNKNOWNS];
    const double squared = find_error(self, edge, error);
    const double weight = edge->is_loop ? tolerance / (tolerance + squared) : 1; /* Cauchy's */
    const vw_pose still = vw_pose_identity();
    const vw_pose now = vw_pose_relative(&self->poses[edge->base], &self->poses[edge->other]);
    const vw_matrix6 slopes[2] = {adjoint(&still, -1), adjoint(&now, 1)};
    const int ends[2] = {self->rows[edge->base], self->rows[edge->other]};

    for (int i = 0; i < 2 * UNKNOWNS; i++) {
        if (ends[i / UNKNOWNS] == FIXED)
            continue;
        const int row = ends[i / UNKNOWNS] + i % UNKNOWNS;
        double weighted[UNKNOWNS];
        for (int k = 0; k < UNKNOWNS; k++)
            weighted[k] =
                weight * dot6(edge->information.at[k], slopes[i / UNKNOWNS].at[i % UNKNOWNS]);
        self->system.values[row] -= dot6(weighted, error);
        for (int j = 0; j < 2 * UNKNOWNS; j++) {
            const int column = ends[j / UNKNOWNS] + j % UNKNOWNS;
            if (ends[j / UNKNOWNS] != FIXED && column <= row)
                *envelope_at(&self->system, row, column) +=
                    dot6(weighted, slopes[j / UNKNOWNS].at[j % UNKNOWNS]);
        }
    }
}

/* Returns the longest part of the step. */
static double move_poses(solver *self)
{
    double longest = 0;
    for (int node = 0; node < self->graph->node_count; node++) {
        if (self->rows[node] == FIXED)
            continue;
        const double *twist = self->system.values + self->rows[node];
        const vw_pose step = rigid_from_twist(twist);
        self->poses[node] = rigid_compose(&self->poses[node], &step);
        longest = fmax(longest, sqrt(dot6(twist, twist)));
    }
    return longest;
}

static vw_status iterate(solver *self)
{
    const vw_pose_graph *graph = self->graph;
    double tolerance = LOOP_TOLERANCE;
    for (int i = 0; i < graph->edge_count; i++)
        tolerance = fmax(tolerance, find_error(self, &graph->edges[i], (double[UNKNOWNS]){0}));
    for (int step = 0; step < MAX_STEPS; step++) {
        VW_TRY(vw_envelope_clear(&self->system));
        for (int i = 0; i < graph->edge_count; i++)
            add_edge(self, &graph->edges[i], tolerance);
        if (!vw_envelope_solve(&self->system) ||
            (move_poses(self) < SETTLED && tolerance == LOOP_TOLERANCE))
            break;
        tolerance = fmax(tolerance / TIGHTENING, LOOP_TOLERANCE);
    }
    return VW_OK;
}

vw_status vw_pose_graph_optimise(vw_pose_graph *graph, vw_pose *poses)
{
    for (int node = 0; node < graph->node_count; node++)
        poses[node] = graph->nodes[node].pose;
    solver self = {.graph = graph,
                   .poses = poses,
                   .rows = calloc((unsigned)graph->node_count, sizeof(int[2]))};
    if (!self.rows)
        return VW_OUT_OF_MEMORY();
    const int rows = order_nodes(&self, self.rows + graph->node_count);
    vw_status status = rows ? vw_envelope_create(rows, &self.system) : VW_OK;
    if (status == VW_OK && rows) {
        lay_out(&self);
        status = iterate(&self);
    }
    for (vw_edge *edge = graph->edges; edge < graph->edges + graph->edge_count && status == VW_OK;
         edge++)
        edge->is_outvoted =
            edge->is_loop && find_error(&self, edge, (double[UNKNOWNS]){0}) > LOOP_TOLERANCE;
    vw_envelope_destroy(&self.system);
    free(self.rows);
    return status;
}
