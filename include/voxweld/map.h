/* Maps: which input rows each output row draws on. Every sparse operation runs over one.
 *
 * A map belongs to the manager of its sets, and lasts until that is cleared or destroyed. Asking
 * again for a map between the same sets with the same offsets, in either direction, finds the one
 * that is there. */
#ifndef VOXWELD_MAP_H
#define VOXWELD_MAP_H

#include <voxweld/coords.h>

/* The offsets of a window, in the order of a convolution's weights. Each is then multiplied by the
 * dilation, and by the tensor stride of the input, or for a transposed layer of the output. */
typedef enum vw_region {
    /* The first axis varies fastest. An odd size k gives -(k / 2) to k / 2; an even one, 0 to
     * k - 1. */
    VW_REGION_CUBE,
    /* The centre, then for each axis 1 to k / 2 and -(k / 2) to -1. Sizes must be odd. */
    VW_REGION_CROSS,
    VW_REGION_CUSTOM,
} vw_region;

/* The geometry of a layer, with a value for each axis. Output u draws on input u + offset; in a
 * transposed layer, input v adds to output v + offset.
 *
 * Unless `output` is given, the output set of an input with tensor stride t is:
 *   - for an ordinary layer, vw_coords_stride() of the input, and so at stride 1 the input itself;
 *   - with `expand`, a new set of every input + offset that is a multiple of t * stride;
 *   - for a transposed layer, the set filed under t / stride and "", or else as in the next line;
 *   - with both (a generative layer), a new set of every input + offset, at t / stride.
 * A new set is in order of first appearance, input by input and then offset by offset. Its id is
 * "" if that key is free. */
typedef struct vw_window_options {
    size_t size;
    int kernel_size[VW_MAX_DIMENSION]; /* these three are ones by default */
    int stride[VW_MAX_DIMENSION];
    int dilation[VW_MAX_DIMENSION];
    vw_region region;
    bool transposed;
    bool expand;
    /* Pooling's rule: for a cube or a cross whose size equals the stride on every axis, the map is
     * vw_map_cells() between the two sets, or its transpose, whatever the dilation. Any new set is
     * made with the offsets 0 to k - 1. */
    bool pooling;
    /* For VW_REGION_CUSTOM: [offset_count, D] in host memory. */
    int64_t offset_count;
    const int32_t *offsets;
    vw_coords *output;
} vw_window_options;

VW_API void vw_window_options_init(vw_window_options *options, size_t size);

static inline vw_window_options vw_window_defaults(void)
{
    vw_window_options options;
    vw_window_options_init(&options, sizeof options);
    return options;
}

/* The defaults with one kernel size and one stride on every axis. */
static inline vw_window_options vw_window_cube(int kernel_size, int stride)
{
    vw_window_options options = vw_window_defaults();
    for (int axis = 0; axis < VW_MAX_DIMENSION; axis++) {
        options.kernel_size[axis] = kernel_size;
        options.stride[axis] = stride;
    }
    return options;
}

/* The kernel map of a convolution or a pooling layer, and with it the layer's output set. The rows
 * of either set times the offsets must be fewer than 2^31. */
VW_API vw_status vw_map_window(vw_coords *input, const vw_window_options *window, vw_map **map);

/* From each row to the row of `output` with the same coordinate, as a union needs. */
VW_API vw_status vw_map_same(vw_coords *input, vw_coords *output, vw_map **map);

/* From each row of `fine` to the row of `coarse` in whose cell it lies: its coordinate rounded down
 * to a multiple of that set's tensor stride. */
VW_API vw_status vw_map_cells(vw_coords *fine, vw_coords *coarse, vw_map **map);

/* The same, to the row of its batch index in `origin`: for global pooling, broadcasts and instance
 * norm. A null origin is vw_coords_origin(). */
VW_API vw_status vw_map_global(vw_coords *input, vw_coords *origin, vw_map **map);

/* From points, given as for inserting at a voxel size of one, to the rows of `output` in whose
 * cells they lie. Its transpose slices a tensor of any stride. Checking the points waits for the
 * device. Each call makes a new map. */
VW_API vw_status vw_map_points(const vw_tensor *points, vw_coords *output, vw_map **map);

/* Likewise from a set to points. Summing over it interpolates multilinearly among the 2^D corners
 * of each point's cell; a missing corner counts as zero. */
VW_API vw_status vw_map_interpolation(vw_coords *input, const vw_tensor *points, vw_map **map);

/* The same links, from output to input. It costs nothing, takes no reference, and lasts as long as
 * `map`. */
VW_API vw_map *vw_map_transpose(vw_map *map);

/* To free a map before its manager does. A map and its transpose share one count of references, and
 * each call above that has a `map` to fill adds one. With the last, they are freed after the work
 * queued on the current stream. */
VW_API void vw_map_retain(vw_map *map);
VW_API void vw_map_release(vw_map **map);

typedef struct vw_map_info {
    vw_coords *input, *output; /* null on a side that is points */
    int64_t input_rows, output_rows;
    int offsets; /* of a kernel map; zero for others, over which there is no convolution */
} vw_map_info;

/* Owned by the map. */
VW_API const vw_map_info *vw_map_get_info(const vw_map *map);

/* The tensors of the next three are on the device, owned by the map and not to be written. Rows
 * are int32. */

/* [output rows, slots]: the input row that each output row has at each offset or corner, or -1. So
 * the transpose of an insertion's map gives the inverse index. Refused for a map that has groups
 * instead. */
VW_API vw_status vw_map_get_table(vw_map *map, vw_tensor *table);

/* For a map from points or to cells, or the transpose of an interpolation: output row r draws on
 * the input rows members[starts[r]] to members[starts[r + 1] - 1], which ascend. Members after
 * the last group mean nothing. */
VW_API vw_status vw_map_get_groups(vw_map *map, vw_tensor *starts, vw_tensor *members);

/* For an interpolation or its transpose: float64 weights, shaped like its table or its members. */
VW_API vw_status vw_map_get_weights(vw_map *map, vw_tensor *weights);

/* Writes the first input row of each output row, or -1, to `rows`: int32 or int64 [output rows] on
 * the device. For an insertion's map that is the unique index. */
VW_API vw_status vw_map_first_rows(vw_map *map, const vw_tensor *rows);

#endif
