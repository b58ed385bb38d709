/* Poses, and measurements of one in another's axes. */
#ifndef VW_FUSION_POSE_GRAPH_H
#define VW_FUSION_POSE_GRAPH_H

#include "fusion/information.h"

typedef struct vw_node {
    vw_pose pose;
    bool is_fixed;
} vw_node;

typedef struct vw_edge {
    int base, other;
    vw_pose relative;       /* of the other, in the base's axes */
    vw_matrix6 information; /* of a small motion in those axes */
    double slack;           /* metres more travel, for where the camera may have slid unseen */
    bool is_loop;           /* so it may be wrong altogether */
    bool is_outvoted;       /* by the other edges, when the graph was last optimised */
} vw_edge;

/* Starts as all zeros. Edges that are no loops must join each node to a fixed one. */
typedef struct vw_pose_graph {
    int node_count, edge_count;
    vw_node *nodes;
    vw_edge *edges;
} vw_pose_graph;

void vw_pose_graph_destroy(vw_pose_graph *graph);

vw_status vw_pose_graph_add_node(vw_pose_graph *graph, const vw_node *node);
vw_status vw_pose_graph_add_edge(vw_pose_graph *graph, const vw_edge *edge);

/* How far each node is from `start` along edges, with radians counted as metres. Fixed nodes count
 * as one place. `travel` is [node_count]. */
void vw_pose_graph_travel(const vw_pose_graph *graph, int start, bool through_loops,
                          double *travel);

/* Finds the `poses`, [node_count], that best fit the edges. Loops that the rest contradicts count
 * for little, and are marked. */
vw_status vw_pose_graph_optimise(vw_pose_graph *graph, vw_pose *poses);

#endif
