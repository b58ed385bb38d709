#include "fit/scenes.h"

#include "core/raster.h"
#include "core/series.h"

enum {
    WAVES = 12
};

void apply_true_map(const true_map *map, const double *point, double *moved)
{
    const int n = map->dimension;
    double bent[3] = {0};
    for (int axis = 0; axis < n; axis++) {
        const int other = (axis + 1) % n;
        bent[axis] = point[axis] - map->centre[axis] +
                     map->wave * sin(2.5 * point[other] / map->centre[other] + axis);
    }
    const double turned[3] = {cos(map->angle) * bent[0] - sin(map->angle) * bent[1],
                              sin(map->angle) * bent[0] + cos(map->angle) * bent[1], bent[2]};
    for (int axis = 0; axis < n; axis++)
        moved[axis] = map->scale * turned[axis] + map->centre[axis] + map->shift[axis];
}

vw_raster *paint_shapes(int dimension, const int64_t *shape, const true_map *map, contrast look)
{
    uint64_t state = 7;
    double waves[WAVES][4];
    for (int i = 0; i < WAVES; i++) {
        for (int axis = 0; axis < 3; axis++)
            waves[i][axis] = 0.025 * (3 + i) * random_normal(&state);
        waves[i][3] = random_uniform(&state, 0, 2 * M_PI);
    }
    vw_raster *raster;
    assert_ok(vw_raster_create(VW_FLOAT32, 1, dimension, shape, &raster));
    float *samples = raster->samples.data;
    for (int64_t i = 0; i < shape[0] * shape[1] * (dimension == 3 ? shape[2] : 1); i++) {
        const int64_t index[3] = {i % shape[0], i / shape[0] % shape[1], i / shape[0] / shape[1]};
        double at[3] = {(double)index[0], (double)index[1], (double)index[2]};
        if (map)
            apply_true_map(map, at, at);
        double sum = 0;
        for (int w = 0; w < WAVES; w++)
            sum +=
                sin(waves[w][0] * at[0] + waves[w][1] * at[1] + waves[w][2] * at[2] + waves[w][3]);
        const double grey = tanh(sum / 4);
        samples[i] = (float)(look == PLAIN ? grey : look == INVERTED ? -grey : grey * grey);
    }
    return raster;
}

double mean_error(const vw_deformation *deformation, const true_map *map, const vw_raster *fixed)
{
    enum {
        COUNT = 200
    };
    const int n = map->dimension;
    uint64_t state = 1;
    double found[COUNT * 3], truth[COUNT * 3];
    for (int i = 0; i < COUNT; i++) {
        for (int axis = 0; axis < n; axis++)
            found[i * n + axis] =
                random_uniform(&state, 0.2, 0.8) * (double)fixed->samples.shape[axis + 1];
        apply_true_map(map, found + i * n, truth + i * n);
    }
    assert_ok(vw_deform_points(deformation, NULL, &(vw_points){COUNT, n, found, NULL}));
    double sum = 0;
    for (int i = 0; i < COUNT; i++) {
        double distance = 0;
        for (int at = i * n; at < (i + 1) * n; at++)
            distance = hypot(distance, found[at] - truth[at]);
        sum += distance;
    }
    return sum / COUNT;
}

vw_deformation *uniform_flow(vw_context *context, int dimension, double side,
                             const double *velocity, const vw_deformation_frames *frames)
{
    vw_warp_space_options options = vw_warp_space_defaults();
    options.dimension = dimension;
    options.zero_boundary = false;
    for (int axis = 0; axis < dimension; axis++) {
        options.boxes[axis] = 1;
        options.upper[axis] = side;
    }
    vw_warp_space *space;
    vw_deformation *deformation;
    double theta[24];
    for (int i = 0; i < 24; i++)
        theta[i] = velocity[i % dimension];
    assert_ok(vw_warp_space_create(context, &options, &space));
    assert_ok(vw_deformation_create(space, theta, frames, &deformation));
    vw_warp_space_destroy(&space);
    return deformation;
}

bool have_same_field(const vw_deformation *a, const vw_deformation *b)
{
    const vw_deformation_info *first = vw_deformation_get_info(a);
    const vw_deformation_info *second = vw_deformation_get_info(b);
    const int n = first->dimension;
    const int64_t size = vw_warp_space_get_info(first->space)->parameters;
    bool same = size == vw_warp_space_get_info(second->space)->parameters;
    for (int64_t i = 0; same && i < size; i++)
        same = first->theta[i] == second->theta[i];
    for (int i = 0; same && i < n * (n + 1); i++)
        same = first->frames->affine[i] == second->frames->affine[i];
    return same;
}

static double bump(double time, double centre)
{
    return exp(-pow((time - centre) / 0.04, 2));
}

vw_series_set *make_bumps(uint64_t seed, int count, int shortest, int longest, int channels)
{
    vw_series_set *set;
    assert_ok(vw_series_create(channels, &set));
    for (int i = 0; i < count; i++) {
        const int length = i == 0 ? longest : (int)random_uniform(&seed, shortest, longest);
        const double tall = random_uniform(&seed, 0.38, 0.62);
        const double low = tall + (i % 2 ? 1 : -1) * random_uniform(&seed, 0.18, 0.22);
        double *values;
        assert_ok(vw_series_append(set, length, i % 2 ? "late" : "early", &values));
        for (int at = 0; at < length * channels; at++) {
            const int sample = at / channels;
            const double time = sample / (length - 1.0);
            const double value =
                bump(time, tall) + 0.4 * bump(time, low) + 0.01 * random_normal(&seed);
            values[at] = at % channels ? 1000 - 100 * value : value;
        }
    }
    return set;
}

bool cancel_after(void *user, int64_t done, int64_t total)
{
    assert_true(done >= 0 && done <= total);
    return (*(int *)user)-- > 0;
}
