/* Times warps on libcpab's and difw's workloads, and the building of spaces. Prints a line of JSON
 * for each, which warp.py sets beside those peers.
 *
 *     bench_warp cpu|cuda [THREADS] */
#include "common.h"

#include "core/clock.h"

#include <voxweld/voxweld.h>

#include <math.h>

enum {
    REPEATS = 9,
    QUEUED_CALLS = 10, /* between two events, on a GPU */
};

/* A zero boundary, standard normal theta, and one uniform grid of float32 for the batch. */
typedef struct workload {
    const char *peer;
    int dimension, boxes;
    vw_basis basis;
    int items, side;
} workload;

static const workload WORKLOADS[] = {
    {"difw", 1, 30, VW_BASIS_DIFW_RREF, 256, 1024},
    {"libcpab", 1, 30, VW_BASIS_ORTHONORMAL, 256, 1024},
    {"libcpab", 2, 4, VW_BASIS_ORTHONORMAL, 64, 256},
    {"libcpab", 2, 16, VW_BASIS_ORTHONORMAL, 64, 256},
    {"libcpab", 3, 3, VW_BASIS_ORTHONORMAL, 4, 64},
};

typedef struct bench {
    vw_context *context;
    vw_event *start, *end;
    vw_warp warp;
    vw_tensor theta, points, moved, theta_gradient;
} bench;

static bool is_gpu(const bench *on)
{
    return vw_context_device(on->context).type == VW_DEVICE_CUDA;
}

static vw_warp_space *make_space(vw_context *context, int dimension, int boxes, vw_basis basis)
{
    vw_warp_space_options options = vw_warp_space_defaults();
    options.dimension = dimension;
    options.basis = basis;
    for (int axis = 0; axis < dimension; axis++)
        options.boxes[axis] = boxes;
    vw_warp_space *space;
    check(vw_warp_space_create(context, &options, &space));
    return space;
}

static vw_tensor draw_theta(const bench *on, const vw_warp_space *space, int items)
{
    const int64_t shape[] = {items, vw_warp_space_get_info(space)->parameters};
    double *drawn = allocated(malloc(shape[0] * shape[1] * sizeof *drawn));
    float *narrow = allocated(malloc(shape[0] * shape[1] * sizeof *narrow));
    check(vw_warp_space_sample(space, NULL, NULL, 1, items, drawn));
    for (int64_t i = 0; i < shape[0] * shape[1]; i++)
        narrow[i] = (float)drawn[i];
    vw_tensor theta;
    check(vw_tensor_create(on->context, VW_FLOAT32, 2, shape, narrow, &theta));
    free(drawn);
    free(narrow);
    return theta;
}

static vw_tensor make_grid(const bench *on, int dimension, int side)
{
    const int64_t shape[] = {(int64_t)pow(side, dimension), dimension};
    float *values = allocated(malloc(shape[0] * shape[1] * sizeof *values));
    for (int point = 0; point < shape[0]; point++)
        for (int axis = 0, rest = point; axis < dimension; axis++, rest /= side)
            values[point * dimension + axis] = (float)(rest % side) / (float)(side - 1);
    vw_tensor grid;
    check(vw_tensor_create(on->context, VW_FLOAT32, 2, shape, values, &grid));
    free(values);
    return grid;
}

static void forward(const bench *on)
{
    check(vw_warp_points(&on->warp, &on->points, &on->moved));
}

static void backward(const bench *on)
{
    check(vw_warp_points_backward(&on->warp, &on->points, &on->moved,
                                  (const vw_tensor *[]){&on->theta_gradient}, NULL));
}

/* The median, after a call to warm up. */
static double seconds(const bench *on, void (*work)(const bench *))
{
    const int calls = is_gpu(on) ? QUEUED_CALLS : 1;
    double times[REPEATS];
    work(on);
    for (int i = 0; i < REPEATS; i++) {
        check(vw_event_record(on->start));
        for (int call = 0; call < calls; call++)
            work(on);
        check(vw_event_record(on->end));
        check(vw_event_seconds(on->start, on->end, &times[i]));
    }
    return median(times, REPEATS) / calls;
}

static void run_workload(bench *on, const workload *load)
{
    vw_warp_space *space = make_space(on->context, load->dimension, load->boxes, load->basis);
    on->theta = draw_theta(on, space, load->items);
    on->theta_gradient = draw_theta(on, space, load->items);
    on->points = make_grid(on, load->dimension, load->side);
    const int64_t shape[] = {load->items, on->points.shape[0], load->dimension};
    check(vw_tensor_create(on->context, VW_FLOAT32, 3, shape, NULL, &on->moved));
    on->warp = vw_warp_of(space, &on->theta);

    const double first = seconds(on, forward);
    const double second = seconds(on, backward);
    printf("{\"device\": \"%s\", \"peer\": \"%s\", \"dimension\": %d, \"boxes\": %d, "
           "\"items\": %d, \"side\": %d, \"passes\": [%.6g, %.6g]}\n",
           vw_context_description(on->context), load->peer, load->dimension, load->boxes,
           load->items, load->side, 1e3 * first, 1e3 * second);
    const vw_tensor *all[] = {&on->theta, &on->theta_gradient, &on->points, &on->moved};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        check(vw_free(on->context, all[i]->data));
    vw_warp_space_destroy(&space);
}

static void time_space(vw_context *context, int dimension, int boxes, vw_basis basis)
{
    const double start = vw_seconds();
    vw_warp_space *space = make_space(context, dimension, boxes, basis);
    printf("{\"dimension\": %d, \"boxes\": %d, \"basis\": \"%s\", \"seconds\": %.6g}\n", dimension,
           boxes, basis == VW_BASIS_VERTICES ? "vertices" : "orthonormal", vw_seconds() - start);
    vw_warp_space_destroy(&space);
}

int main(int argc, char **argv)
{
    vw_context_options options = vw_context_defaults();
    options.device = argc > 1 ? argv[1] : NULL;
    options.threads = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    bench on;
    check(vw_context_open(&options, &on.context));
    check(vw_event_create(on.context, &on.start));
    check(vw_event_create(on.context, &on.end));
    for (size_t i = 0; i < sizeof WORKLOADS / sizeof *WORKLOADS; i++)
        run_workload(&on, &WORKLOADS[i]);

    setenv("VOXWELD_CACHE_DIR", "/dev/null/none", 1); /* so that no basis is simply read */
    time_space(on.context, 2, 16, VW_BASIS_ORTHONORMAL);
    time_space(on.context, 3, 4, VW_BASIS_ORTHONORMAL);
    time_space(on.context, 2, 64, VW_BASIS_VERTICES);
    time_space(on.context, 3, 16, VW_BASIS_VERTICES);
    vw_event_destroy(&on.start);
    vw_event_destroy(&on.end);
    vw_context_close(&on.context);
    return 0;
}
