/* What the headers promise, worked out plainly in float64, by sorting and searching. */
#ifndef VW_TESTS_SPARSE_REFERENCE_H
#define VW_TESTS_SPARSE_REFERENCE_H

#include "support/matrix.h"

extern const int ONES[VW_MAX_DIMENSION];

/* For each query, the first row of `set` that equals it, or -1. */
matrix find_rows(matrix set, matrix queries);

/* In order of first appearance. */
matrix distinct(matrix m);

/* Points in units of voxels, with a batch index whether or not they had one. */
matrix in_voxels(matrix points, int dimension, const double *voxel_size);

/* To a multiple of the stride on each axis; at stride zero, to zero. */
matrix round_down(matrix coordinates, const int *stride);

bool is_cell_window(const vw_window_options *window, int dimension);

/* As rows to add to coordinates, for a window in units of the tensor stride `unit`. */
matrix window_offsets(const vw_window_options *window, int dimension, const int *unit);

/* Every coordinate plus every offset, coordinate by coordinate. */
matrix spread(matrix coordinates, matrix offsets);

/* Those of each point's cell, point by point. */
matrix cell_corners(matrix points, const int *stride);

typedef struct edge {
    int32_t output, input, slot;
    double weight;
} edge;

/* A map, as a list. Output r has edges[starts[r]] to edges[starts[r + 1] - 1], first to last. */
typedef struct graph {
    int64_t inputs, outputs, count;
    int slots; /* zero if it has groups */
    int64_t *starts;
    edge *edges;
} graph;

/* Each output draws on the rows of `set` that equal its `slots` queries. */
graph search(matrix set, matrix queries, int slots);

graph interpolation_graph(matrix set, matrix points, const int *stride);
graph reversed(graph g, bool grouped);

/* Weights are [slots * input channels, output channels]. */
matrix convolve(graph g, matrix input, matrix weights);
matrix weights_gradient_of(graph g, matrix input, matrix output_gradient);

matrix sum_over(graph g, matrix input);
matrix average_over(graph g, matrix input);

/* One over the number of each output's edges, or zero. */
matrix shares(graph g);

/* The input row that VW_POOL_MAX or VW_POOL_FIRST takes each value from, or -1. */
matrix choose(graph g, matrix input, vw_pool_mode mode);

#endif
