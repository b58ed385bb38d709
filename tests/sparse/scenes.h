/* Sets and maps from the library, each beside the reference's. Every set that is made here is
 * checked, row for row, as it is made. */
#ifndef VW_TESTS_SPARSE_SCENES_H
#define VW_TESTS_SPARSE_SCENES_H

#include "reference.h"
#include "support/tensors.h"

/* About half of the sites of a box round the origin, some of them twice, in three batch items
 * that are interleaved and have gaps between their indices. */
matrix random_coordinates(int dimension, int64_t count, const int *tensor_stride);

/* The same, moved to anywhere in their cells. */
matrix random_points(int dimension, int64_t count, const int *tensor_stride);

/* Distinct voxels of a rolling, holed sheet in three dimensions, in no order. */
matrix surface(int64_t count);

void random_strides(int *strides, int greatest);
vw_insert_options at_stride(const int *tensor_stride);

matrix coordinates_of(const vw_coords *set);
void assert_set(const vw_coords *set, matrix coordinates, const int *tensor_stride);
vw_coords *new_set(vw_coord_manager *manager, matrix coordinates, const int *tensor_stride);
vw_coords *union_of(vw_coords *const *sets, int count);

typedef struct mapping {
    vw_map *map;
    vw_coords *output;
    graph forward, backward;
    bool weighted;
} mapping;

/* `tensor` holds the points. */
mapping insertion(vw_coord_manager *manager, matrix points, const vw_tensor *tensor,
                  const vw_insert_options *options);
mapping quantisation(vw_coord_manager *manager, matrix points);
mapping splat(vw_coord_manager *manager, matrix points, const vw_insert_options *options);
mapping interpolation(vw_coords *input, matrix points);
mapping pruning(vw_coords *input, matrix keep, const vw_tensor *tensor);
mapping matching(vw_coords *input, vw_coords *output);
mapping global(vw_coords *input, vw_coords *origin);
mapping points_to(matrix points, vw_coords *output);
mapping window_over(vw_coords *input, vw_window_options window);
mapping transposed(mapping m);

/* A 3 x .. x 3 window at stride one, over a new manager's only set. */
mapping submanifold(matrix coordinates);

typedef enum layer_kind {
    SUBMANIFOLD,
    STRIDED,
    ONTO_GIVEN,
    EXPANDING,
    TRANSPOSED_ONTO_FILED,
    TRANSPOSED_ONTO_GIVEN,
    TRANSPOSED_ONTO_NEW,
    GENERATIVE,
    LAYER_KINDS,
} layer_kind;

/* Sizes, strides, dilations and tensor strides are random on each axis. */
mapping random_layer(int dimension, layer_kind kind, vw_region region, bool pooling);

#endif
