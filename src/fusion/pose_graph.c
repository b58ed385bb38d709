#include "fusion/pose_graph.h"

#include "core/array.h"
#include "core/rigid.h"
#include "core/status.h"
#include "core/vector.h"

void vw_pose_graph_destroy(vw_pose_graph *graph)
{
    free(graph->nodes);
    free(graph->edges);
    *graph = (vw_pose_graph){0};
}

vw_status vw_pose_graph_add_node(vw_pose_graph *graph, const vw_node *node)
{
    vw_node *nodes = vw_array_grow(graph->nodes, graph->node_count, sizeof *nodes);
    if (!nodes)
        return VW_OUT_OF_MEMORY();
    nodes[graph->node_count++] = *node;
    graph->nodes = nodes;
    return VW_OK;
}

vw_status vw_pose_graph_add_edge(vw_pose_graph *graph, const vw_edge *edge)
{
    vw_edge *edges = vw_array_grow(graph->edges, graph->edge_count, sizeof *edges);
    if (!edges)
        return VW_OUT_OF_MEMORY();
    edges[graph->edge_count++] = *edge;
    graph->edges = edges;
    return VW_OK;
}

/* These two return whether they shortened a way. */
static bool travel_along(const vw_edge *edge, double *travel)
{
    const vw_pose still = vw_pose_identity();
    const bool base_is_nearer = travel[edge->base] < travel[edge->other];
    const double through = travel[base_is_nearer ? edge->base : edge->other] +
                           rigid_separation(&edge->relative, &still) + edge->slack;
    double *further = &travel[base_is_nearer ? edge->other : edge->base];
    const bool is_shorter = through < *further;
    *further = lesser(through, *further);
    return is_shorter;
}

static bool travel_between_fixed(const vw_pose_graph *graph, double *travel)
{
    double nearest = INFINITY;
    for (int i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].is_fixed)
            nearest = lesser(travel[i], nearest);
    bool is_shorter = false;
    for (int i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i].is_fixed && nearest < travel[i]) {
            travel[i] = nearest;
            is_shorter = true;
        }
    }
    return is_shorter;
}

/* Bellman and Ford's method. Edges come in the order of the path, so a sweep each way goes far. */
void vw_pose_graph_travel(const vw_pose_graph *graph, int start, bool through_loops, double *travel)
{
    const int edges = graph->edge_count;
    for (int i = 0; i < graph->node_count; i++)
        travel[i] = i == start ? 0 : INFINITY;
    for (bool has_changed = true; has_changed;) {
        has_changed = travel_between_fixed(graph, travel);
        for (int i = -edges; i < edges; i++) {
            const vw_edge *edge = &graph->edges[i < 0 ? -1 - i : i];
            if (through_loops ? !edge->is_outvoted : !edge->is_loop)
                has_changed |= travel_along(edge, travel);
        }
    }
}
