/* Times a 3x3x3 convolution and its map on real clouds, and prints a line of JSON for each
 * workload. bench/sparse.py sets those beside the peers' figures.
 *
 *     bench_sparse CLOUDS cpu THREADS [OPENBLAS]
 *     bench_sparse CLOUDS cuda [DTYPE] */
#include "clouds.h"
#include "common.h"
#include "sgemm.h"

#include "core/clock.h"
#include "core/path.h"
#include "sparse/map.h"

#include <voxweld/voxweld.h>

#include <math.h>
#include <string.h>

enum {
    OFFSETS = 27,
    REPEATS = 15,
    QUEUED_CALLS = 10,          /* between two events, on a GPU */
    EVICTION_BYTES = 256 << 20, /* several times any L2 cache */
};

/* Copy i is a batch item: cloud i mod 2, turned about the vertical by 0.61 (i div 2) radians. */
typedef struct scene {
    const char *files[2];
    int columns;
    double voxel;
    int level_axis; /* the one beside x that is not vertical */
} scene;

static const scene INDOOR = {{"3dmatch_cloud_bin_0.ply", "3dmatch_cloud_bin_1.ply"}, 3, 0.02, 2};
static const scene LIDAR = {{"kitti_000001.bin", "kitti_000000.bin"}, 4, 0.05, 1};
static const scene LIDAR_0 = {{"kitti_000000.bin"}, 4, 0.05, 1};

typedef struct workload {
    const char *name;
    const scene *of;
    int copies;
} workload;

static const workload ON_GPU[] = {
    {"indoor", &INDOOR, 3},
    {"LiDAR", &LIDAR, 1},
    {"indoor", &INDOOR, 33},
    {"LiDAR", &LIDAR, 12},
    {0},
};
static const workload ON_CPU[] = {{"indoor", &INDOOR, 1}, {"LiDAR", &LIDAR_0, 1}, {0}};

typedef struct bench {
    vw_context *context;
    vw_coord_manager *manager;
    vw_event *start, *end;
    void *eviction;
    bool has_sgemm;
    vw_tensor coordinates;
    vw_map *map;
    vw_dtype dtype;
    vw_conv_options options;
    vw_tensor input, weights, output, input_gradient, weights_gradient;
} bench;

typedef void work_fn(bench *on);

/* Returns [count, 4], for the caller to free. */
static double *make_points(const char *folder, const workload *load, int64_t *count)
{
    double *points = NULL;
    *count = 0;
    for (int copy = 0; copy < load->copies; copy++) {
        vw_path path;
        int64_t size;
        check(vw_path_join(folder, load->of->files[copy % 2], &path));
        float *cloud = allocated(read_cloud(path.text, load->of->columns, &size));
        points = allocated(realloc(points, (*count + size) * 4 * sizeof *points));
        const int turns = copy / 2;
        const double angle = 0.61 * turns;
        const int level = load->of->level_axis;
        for (const float *from = cloud; from < cloud + 3 * size; from += 3) {
            double *to = points + 4 * (*count)++;
            to[0] = copy;
            to[1] = cos(angle) * from[0] - sin(angle) * from[level];
            to[1 + level] = sin(angle) * from[0] + cos(angle) * from[level];
            to[4 - level] = from[3 - level];
        }
        free(cloud);
    }
    return points;
}

static void quantise(bench *on, const char *folder, const workload *load)
{
    int64_t shape[] = {0, 4};
    double *points = make_points(folder, load, &shape[0]);
    const vw_tensor given = vw_tensor_packed((vw_device){0}, points, VW_FLOAT64, 2, shape);
    vw_insert_options options = vw_insert_defaults();
    for (int axis = 0; axis < 3; axis++)
        options.voxel_size[axis] = load->of->voxel;
    vw_coords *coords;
    check(vw_coords_insert(on->manager, &given, &options, &coords, NULL));
    const vw_tensor *voxels = &vw_coords_get_info(coords)->coordinates;
    check(
        vw_tensor_create(on->context, VW_INT32, 2, voxels->shape, voxels->data, &on->coordinates));
    free(points);
}

/* Random signs and fractions, between 1/8 and 1/4: zeros would let a card run cooler and faster. */
static uint64_t random_bits(vw_dtype dtype, uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    switch (dtype) {
    case VW_FLOAT16:
        return (*state >> 48 & 0x83ff) | 0x3000;
    case VW_BFLOAT16:
        return (*state >> 48 & 0x807f) | 0x3e00;
    case VW_FLOAT32:
        return (*state >> 32 & 0x807fffff) | 0x3e000000;
    default:
        return (*state & 0x800fffffffffffff) | 0x3fc0000000000000;
    }
}

static vw_tensor random_tensor(const bench *on, int rank, const int64_t *shape)
{
    enum {
        PERIOD = 100003
    };
    static uint64_t values[PERIOD];
    const size_t size = vw_dtype_size(on->dtype);
    uint64_t state = 1;
    for (int i = 0; i < PERIOD; i++)
        memcpy((char *)values + i * size, &(uint64_t){random_bits(on->dtype, &state)}, size);
    vw_tensor tensor;
    check(vw_tensor_create(on->context, on->dtype, rank, shape, NULL, &tensor));
    const size_t bytes = shape[0] * tensor.strides[0] * size;
    for (size_t done = 0, more = PERIOD * size; done < bytes; done += more, more = done)
        check(vw_copy(on->context, (char *)tensor.data + done, done ? tensor.data : values,
                      more < bytes - done ? more : bytes - done));
    return tensor;
}

static void make_features(bench *on, int channels)
{
    const int64_t features[] = {on->coordinates.shape[0], channels};
    const int64_t weights[] = {OFFSETS, channels, channels};
    on->input = random_tensor(on, 2, features);
    on->output = random_tensor(on, 2, features);
    on->input_gradient = random_tensor(on, 2, features);
    on->weights = random_tensor(on, 3, weights);
    on->weights_gradient = random_tensor(on, 3, weights);
}

static void free_features(bench *on)
{
    const vw_tensor *all[] = {&on->input, &on->output, &on->input_gradient, &on->weights,
                              &on->weights_gradient};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        check(vw_free(on->context, all[i]->data));
}

static bool is_gpu(const bench *on)
{
    return vw_context_device(on->context).type == VW_DEVICE_CUDA;
}

/* All that a forward pass needs, from the coordinates on. */
static void build_map(bench *on)
{
    const vw_window_options window = vw_window_cube(3, 1);
    vw_coords *coords;
    vw_coord_manager_clear(on->manager);
    check(vw_coords_insert(on->manager, &on->coordinates, NULL, &coords, NULL));
    check(vw_map_window(coords, &window, &on->map));
    check(is_gpu(on) ? vw_map_tiles(on->map, &(row_tiles){0})
                     : vw_map_pairs(on->map, &(pair_lists){0}));
}

static void build_training_map(bench *on)
{
    build_map(on);
    check(vw_map_pairs(on->map, &(pair_lists){0}));
}

static void forward(bench *on)
{
    check(vw_sparse_conv(on->map, &on->input, &on->weights, &on->options, &on->output));
}

static void backward(bench *on, const vw_tensor *input, const vw_tensor *weights)
{
    vw_conv_gradients gradients = vw_conv_gradients_defaults();
    gradients.input = input;
    gradients.weights = weights;
    check(vw_sparse_conv_backward(on->map, &on->input, &on->weights, &on->options, NULL,
                                  &on->output, &gradients));
}

static void input_gradient(bench *on)
{
    backward(on, &on->input_gradient, NULL);
}

static void weights_gradient(bench *on)
{
    backward(on, NULL, &on->weights_gradient);
}

/* The median, after a call to warm up. A cold call follows a fill that empties the caches. */
static double milliseconds(bench *on, work_fn *work, bool cold)
{
    const int calls = is_gpu(on) && !cold ? QUEUED_CALLS : 1;
    double times[REPEATS];
    work(on);
    for (int i = 0; i < REPEATS; i++) {
        if (cold)
            check(vw_fill(on->context, on->eviction, 0, EVICTION_BYTES));
        check(vw_event_record(on->start));
        for (int call = 0; call < calls; call++)
            work(on);
        check(vw_event_record(on->end));
        check(vw_event_seconds(on->start, on->end, &times[i]));
    }
    return 1e3 * median(times, REPEATS) / calls;
}

static void time_passes(bench *on, const char *key, bool cold)
{
    const double first = milliseconds(on, forward, cold);
    const double second = milliseconds(on, input_gradient, cold);
    printf(", \"%s\": [%.4f, %.4f, %.4f]", key, first, second,
           milliseconds(on, weights_gradient, cold));
}

/* A pass's useful FLOP/s over sgemm's just before and after it, since a shared core's speed changes
 * from one second to the next. */
static double share_of_sgemm(bench *on, work_fn *work, double *best_rate)
{
    pair_lists pairs;
    check(vw_map_pairs(on->map, &pairs));
    const double flops = 2.0 * pairs.starts[OFFSETS] * pow((double)on->input.shape[1], 2);
    double shares[REPEATS];
    double before = sgemm_rate();
    for (int i = 0; i < REPEATS; i++) {
        const double start = vw_seconds();
        work(on);
        const double rate = flops / (vw_seconds() - start);
        const double after = sgemm_rate();
        shares[i] = 2 * rate / (before + after);
        *best_rate = fmax(*best_rate, after);
        before = after;
    }
    return median(shares, REPEATS);
}

static void compare_with_sgemm(bench *on)
{
    double rate = 0;
    const double first = share_of_sgemm(on, forward, &rate);
    const double second = share_of_sgemm(on, input_gradient, &rate);
    const double third = share_of_sgemm(on, weights_gradient, &rate);
    printf(", \"shares\": [%.3f, %.3f, %.3f], \"sgemm\": %.1f", first, second, third, 1e-9 * rate);
}

static void run_workload(bench *on, const char *folder, const workload *load)
{
    quantise(on, folder, load);
    const double map = milliseconds(on, build_map, false);
    const double training_map = milliseconds(on, build_training_map, false);
    for (int channels = 32; channels <= (is_gpu(on) ? 256 : 128); channels *= 2) {
        make_features(on, channels);
        printf("{\"device\": \"%s\", \"scene\": \"%s\", \"voxels\": %lld, \"channels\": %d, "
               "\"map\": %.3f, \"training_map\": %.3f",
               vw_context_description(on->context), load->name, (long long)on->coordinates.shape[0],
               channels, map, training_map);
        time_passes(on, "passes", false);
        if (is_gpu(on))
            time_passes(on, "cold_passes", true);
        if (on->has_sgemm)
            compare_with_sgemm(on);
        puts("}");
        free_features(on);
    }
    check(vw_free(on->context, on->coordinates.data));
}

static void open_bench(bench *on, const char *device, const char *choice)
{
    vw_context_options options = vw_context_defaults();
    options.device = device;
    options.threads = (int)strtol(choice, NULL, 10);
    *on = (bench){.options = vw_conv_defaults()};
    check(vw_context_open(&options, &on->context));
    check(vw_coord_manager_create(on->context, 3, &on->manager));
    check(vw_event_create(on->context, &on->start));
    check(vw_event_create(on->context, &on->end));
    check(vw_allocate(on->context, is_gpu(on) ? EVICTION_BYTES : 0, &on->eviction));
    on->options.tf32 = strcmp(choice, "tf32") == 0;
    on->dtype = is_gpu(on) && !on->options.tf32 ? VW_FLOAT16 : VW_FLOAT32;
    for (vw_dtype dtype = VW_FLOAT32; dtype <= VW_BFLOAT16; dtype++)
        if (strcmp(choice, vw_dtype_name(dtype)) == 0)
            on->dtype = dtype;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: bench_sparse CLOUDS cpu THREADS [OPENBLAS] | CLOUDS cuda [DTYPE | tf32]\n",
              stderr);
        return 2;
    }
    bench on;
    open_bench(&on, argv[2], argc > 3 ? argv[3] : "");
    on.has_sgemm = !is_gpu(&on) && argc > 4 && open_sgemm(argv[4]);
    for (const workload *load = is_gpu(&on) ? ON_GPU : ON_CPU; load->name; load++)
        run_workload(&on, argv[1], load);
    vw_event_destroy(&on.start);
    vw_event_destroy(&on.end);
    vw_coord_manager_destroy(&on.manager);
    vw_context_close(&on.context);
    return 0;
}
