/* Quantises points on a sphere, runs a strided convolution, and takes its result back to them. */
#include <voxweld/voxweld.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    POINTS = 20000,
    OFFSETS = 8,
    CHANNELS = 16
};

static void check(vw_status status)
{
    if (status != VW_OK) {
        fprintf(stderr, "%s\n", vw_last_error());
        exit(1);
    }
}

/* On the device; `values` may be null. */
static vw_tensor matrix(vw_context *context, int64_t rows, int64_t columns, const float *values)
{
    vw_tensor tensor;
    check(vw_tensor_create(context, VW_FLOAT32, 2, (int64_t[]){rows, columns}, values, &tensor));
    return tensor;
}

int main(void)
{
    static float xyz[POINTS][3], kernel[OFFSETS][3][CHANNELS], result[POINTS][CHANNELS];
    for (int i = 0; i < POINTS; i++) {
        xyz[i][2] = 2.0F * (float)i / POINTS - 1;
        xyz[i][0] = sqrtf(1 - xyz[i][2] * xyz[i][2]) * cosf(2.4F * (float)i);
        xyz[i][1] = sqrtf(1 - xyz[i][2] * xyz[i][2]) * sinf(2.4F * (float)i);
    }
    for (int offset = 0; offset < OFFSETS; offset++)
        kernel[offset][2][0] = 1; /* the first output channel adds up the heights in a cell */

    vw_context *context;
    vw_coord_manager *manager;
    check(vw_context_open(NULL, &context));
    check(vw_coord_manager_create(context, 3, &manager));

    /* Each voxel's features are the mean of its points. */
    const vw_tensor points = matrix(context, POINTS, 3, xyz[0]);
    vw_insert_options insert = vw_insert_defaults();
    insert.voxel_size[0] = insert.voxel_size[1] = insert.voxel_size[2] = 0.05;
    vw_coords *voxels;
    vw_map *to_voxels;
    check(vw_coords_insert(manager, &points, &insert, &voxels, &to_voxels));
    const int64_t rows = vw_coords_get_info(voxels)->rows;
    const vw_tensor fine = matrix(context, rows, 3, NULL);
    check(vw_sparse_pool(to_voxels, VW_POOL_MEAN, &points, &fine, NULL));

    /* A layer is a map, which knows the size of the output, and then one call. */
    const vw_window_options window = vw_window_cube(2, 2);
    vw_map *down;
    check(vw_map_window(voxels, &window, &down));
    const vw_tensor coarse = matrix(context, vw_map_get_info(down)->output_rows, CHANNELS, NULL);
    vw_tensor weights;
    check(vw_tensor_create(context, VW_FLOAT32, 3, (int64_t[]){OFFSETS, 3, CHANNELS}, kernel,
                           &weights));
    vw_conv_options options = vw_conv_defaults();
    options.relu = true;
    check(vw_sparse_conv(down, &fine, &weights, &options, &coarse));

    /* The transposes lead back. */
    const vw_tensor unpooled = matrix(context, rows, CHANNELS, NULL);
    const vw_tensor per_point = matrix(context, POINTS, CHANNELS, NULL);
    check(vw_sparse_pool(vw_map_transpose(down), VW_POOL_SUM, &coarse, &unpooled, NULL));
    check(vw_sparse_pool(vw_map_transpose(to_voxels), VW_POOL_SUM, &unpooled, &per_point, NULL));
    check(vw_tensor_read(context, &per_point, result, sizeof result));

    const char *report;
    check(vw_coord_manager_report(manager, &report));
    printf("%ssouth pole %.2f, north pole %.2f\n", report, result[0][0], result[POINTS - 1][0]);
    vw_coord_manager_destroy(&manager);
    vw_context_close(&context); /* which frees the tensors */
    return 0;
}
