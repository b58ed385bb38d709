/* Coordinate sets: where the rows of a sparse tensor lie. docs/sparse.md is the guide.
 *
 * A coordinate is a row of int32, [batch, x1 .. xD], in units of the finest grid. The batch index
 * is not negative; the rest may be any int32. A set holds each coordinate once and never changes.
 * A sparse tensor is a set and a matrix of features with a row for each of its rows.
 *
 * The order of a set's rows is given with each function that makes one. It is the same on every
 * device and on every run. Making a set waits for the device once, to learn its size. */
#ifndef VOXWELD_COORDS_H
#define VOXWELD_COORDS_H

#include <voxweld/tensor.h>

#define VW_MAX_DIMENSION 8

/* Owns coordinate sets and the maps between them. Its device, threads, current stream and memory
 * back end are those of its context, which it may share with other managers or have to itself.
 *
 * Any call may add to what a set or a map holds, on the current stream. So before a manager is used
 * on another stream, order that stream after the work queued so far. */
typedef struct vw_coord_manager vw_coord_manager;

/* Filed in a manager under a key: a tensor stride for each axis, and an id. */
typedef struct vw_coords vw_coords;

typedef struct vw_map vw_map; /* see map.h */

VW_API vw_status vw_coord_manager_create(vw_context *context, int dimension,
                                         vw_coord_manager **manager);

VW_API void vw_coord_manager_destroy(vw_coord_manager **manager);

/* Frees all its sets and maps, after the work queued on the current stream. Their handles are then
 * invalid, so where a backward pass may still be pending, use a new manager instead. */
VW_API void vw_coord_manager_clear(vw_coord_manager *manager);

/* Since it was created or cleared. */
typedef struct vw_coord_manager_stats {
    int sets;
    int maps;           /* a map and its transpose are one */
    int64_t map_reuses; /* requests that found their map already there */
    int64_t waits;      /* for the device, to read a size or a verdict back */
    size_t bytes;       /* of device memory held */
} vw_coord_manager_stats;

/* Owned by the manager, and brought up to date by each call of this function. */
VW_API const vw_coord_manager_stats *vw_coord_manager_get_stats(vw_coord_manager *manager);

/* Lines for people, one for each set and map. The manager owns them until the next report. */
VW_API vw_status vw_coord_manager_report(vw_coord_manager *manager, const char **text);

/* The sets in the order of their making; null past the last. */
VW_API vw_coords *vw_coord_manager_get(vw_coord_manager *manager, int index);

/* The set filed under a key, or null. A null id is "". */
VW_API vw_coords *vw_coords_find(vw_coord_manager *manager, const int *tensor_stride,
                                 const char *id);

typedef struct vw_coords_info {
    vw_coord_manager *manager;
    int dimension;
    int64_t rows; /* fewer than 2^30 */
    int tensor_stride[VW_MAX_DIMENSION];
    const char *id;
    vw_tensor coordinates; /* int32 [rows, 1 + dimension], on the device; not to be written */
} vw_coords_info;

/* Owned by the set. */
VW_API const vw_coords_info *vw_coords_get_info(const vw_coords *coords);

/* Points are a matrix of int32, int64, float32 or float64, with any strides, on the host or the
 * manager's device. With 1 + D columns the first, rounded down, is the batch index; with D that is
 * zero. A point that is not finite, or whose voxel is no coordinate, is VW_ERROR_ARGUMENT. Host
 * memory is read as by vw_copy(). */
typedef struct vw_insert_options {
    size_t size;
    /* A point lies in the voxel floor(x / voxel_size), worked out in float64. Ones by default. */
    double voxel_size[VW_MAX_DIMENSION];
    /* That of the new set. Ones by default. */
    int tensor_stride[VW_MAX_DIMENSION];
    /* Round each voxel down to a multiple of the tensor stride. Otherwise it is taken as it is. */
    bool round_to_stride;
    /* Null is "". If the key is taken, the set gets a fresh id. */
    const char *id;
} vw_insert_options;

VW_API void vw_insert_options_init(vw_insert_options *options, size_t size);

static inline vw_insert_options vw_insert_defaults(void)
{
    vw_insert_options options;
    vw_insert_options_init(&options, sizeof options);
    return options;
}

/* Files the voxels of the points, in order of first appearance. `map`, which may be null, receives
 * the map from the points to the set. Pooling over it quantises their features, and its transpose
 * takes each voxel's features back to its points. Null options are the defaults. */
VW_API vw_status vw_coords_insert(vw_coord_manager *manager, const vw_tensor *points,
                                  const vw_insert_options *options, vw_coords **coords,
                                  vw_map **map);

/* Files the 2^D corners, at the tensor stride, of the cell round each point: point by point, with
 * the first axis varying fastest. Summing over `map` splats the points' features onto them; its
 * transpose interpolates. */
VW_API vw_status vw_coords_insert_corners(vw_coord_manager *manager, const vw_tensor *points,
                                          const vw_insert_options *options, vw_coords **coords,
                                          vw_map **map);

/* Files the sites of a dense tensor, [batch, channels, X1 .. XD] with any strides, at which any
 * channel is not zero; with `keep_zeros`, all of them. A site's coordinate is its index times the
 * tensor stride. The last axis varies fastest and the batch slowest. Of the options, only the
 * tensor stride and the id apply. */
VW_API vw_status vw_coords_insert_dense(vw_coord_manager *manager, const vw_tensor *dense,
                                        bool keep_zeros, const vw_insert_options *options,
                                        vw_coords **coords);

/* The set at `stride` times the tensor stride, for each axis. If one is filed under that stride and
 * `id`, or with a null `id` under the id of `coords`, it is that one. Otherwise it is made, by
 * rounding each coordinate down, in order of first appearance. */
VW_API vw_status vw_coords_stride(vw_coords *coords, const int *stride, const char *id,
                                  vw_coords **strided);

/* A new set of the rows of the first set, then those that the second adds, and so on. Its tensor
 * stride is the least of theirs. */
VW_API vw_status vw_coords_union(vw_coords *const *sets, int count, vw_coords **united);

/* A new set of the rows at which `keep`, uint8 [rows] on the host or the device, is not zero, in
 * their order. Summing over `map`, which may be null, takes their features along. */
VW_API vw_status vw_coords_prune(vw_coords *coords, const vw_tensor *keep, vw_coords **pruned,
                                 vw_map **map);

/* The set of [batch, 0 .. 0] for each batch index inserted so far, ascending, at tensor stride
 * zero. It is the same set until points with another batch index are inserted, and then a new one
 * with a fresh id. To tell, the first call after an insertion waits for the device. */
VW_API vw_status vw_coords_origin(vw_coord_manager *manager, vw_coords **origin);

/* Writes the row of each point's voxel, or -1, to `rows`: int32 or int64 [points] on the device.
 * Points are as for inserting, at a voxel size of one. Checking them waits for the device,
 * unless they are int32: of those, one with a negative batch index is simply absent. */
VW_API vw_status vw_coords_lookup(vw_coords *coords, const vw_tensor *points,
                                  const vw_tensor *rows);

/* In host memory. */
typedef struct vw_batches {
    int count;
    const int32_t *indices; /* [count]: the origin's batch indices, ascending */
    const int32_t *sizes;   /* [count]: the set's rows in each, which may be none */
} vw_batches;

/* Owned by the set, until this is called again. vw_map_get_groups() of the set's global map lists
 * the rows of each batch item. */
VW_API vw_status vw_coords_get_batches(vw_coords *coords, const vw_batches **batches);

/* The least and the greatest of each of the 1 + D columns; for an empty set, 0 and -1. The first
 * call for a set waits for the device. */
VW_API vw_status vw_coords_get_bounds(vw_coords *coords, int32_t *least, int32_t *greatest);

#endif
