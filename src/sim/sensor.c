#include "sim/sensor.h"

#include "core/random.h"

#include <float.h>

/* Errors in pixels are in this camera's, so that an image of another size has the same errors in
 * metres. */
static const vw_camera KINECT = {640, 480, 525, 525, 319.5, 239.5};

static const double BASELINE = 0.075;         /* metres to the projector, on the camera's right */
static const double DISPARITY_STEP = 1.0 / 8; /* pixels */
static const double MIN_RANGE = 0.5;          /* metres */
static const double MAX_RANGE = 5;

/* Too little of the pattern returns from a surface that is seen at a slant. The chance of losing a
 * pixel rises from nothing to certainty between these angles. */
static const double FADING_ANGLE = 72 * DEGREE;
static const double BLIND_ANGLE = 82 * DEGREE;

/* Where jitter carries a pixel across a jump of this share of its depth, the matching window holds
 * two surfaces, and is lost with this chance. */
static const double EDGE_JUMP = 0.05;
static const double EDGE_LOSS = 0.5;

/* Each cell of a grid over the image may lose a disc, in each frame anew. */
static const double PATCH_CELL = 32; /* pixels */
static const double PATCH_CHANCE = 0.06;

static const double COLOR_SIGMA = 2; /* levels of 255 */

enum {
    RUN_PIXELS = 64 /* taken through each stage together, so that their arithmetic overlaps */
};

/* The two fits of Nguyen, Izadi and Lovell (2012), in metres and in pixels. `slant` is
 * angle / (90 degrees - angle), for the angle between the ray and the normal. */
static double axial_sigma(double depth, double slant)
{
    return 0.0012 + 0.0019 * (depth - 0.4) * (depth - 0.4) + 0.0001 / sqrt(depth) * slant * slant;
}

static double lateral_sigma(double slant)
{
    return 0.8 + 0.035 * slant;
}

static double slant_at(double angle)
{
    return angle / (M_PI / 2 - angle);
}

/* Newton's method on the normal distribution function, from each quantile to the next. */
static void tabulate_deviates(float deviates[VW_SENSOR_DRAWS])
{
    const int steps = 8;
    const int middle = VW_SENSOR_DRAWS / 2;
    double x = 0;
    for (int i = 0; i < middle; i++) {
        const double share_from_middle = (i + 0.5) / VW_SENSOR_DRAWS;
        for (int step = 0; step < steps; step++)
            x += (share_from_middle - erf(x / M_SQRT2) / 2) * sqrt(2 * M_PI) * exp(x * x / 2);
        deviates[middle + i] = (float)x;
        deviates[middle - 1 - i] = (float)-x;
    }
}

void vw_sensor_init(vw_sensor *sensor, int width, int height, double noise, uint64_t seed)
{
    sensor->camera = vw_camera_resize(&KINECT, width, height);
    sensor->noise = noise;
    sensor->depth_bias = 0;
    sensor->seed = seed;
    tabulate_deviates(sensor->deviates);
    for (int i = 0; i <= VW_SENSOR_SLANTS; i++)
        sensor->slants[i] =
            (float)slant_at(lesser(acos((double)i / VW_SENSOR_SLANTS), BLIND_ANGLE));
}

/* These two use up some of a pixel's 64 random bits, which are enough for five draws. */
static double draw_share(uint64_t *bits)
{
    const int draw = (int)(*bits % VW_SENSOR_DRAWS);
    *bits /= VW_SENSOR_DRAWS;
    return (draw + 0.5) / VW_SENSOR_DRAWS;
}

static double draw_error(const vw_sensor *sensor, uint64_t *bits, double sigma)
{
    const float deviate = sensor->deviates[*bits % VW_SENSOR_DRAWS];
    *bits /= VW_SENSOR_DRAWS;
    return sensor->noise * deviate * sigma;
}

typedef struct exposure {
    const vw_sensor *sensor;
    const vw_view *view;
    uint16_t *depth;
    uint64_t depth_key, patch_key, color_key;
} exposure;

/* Neighbouring pixels of one row, on their way through the stages below. */
typedef struct run {
    int row, left, count;
    const vw_hit *hits; /* [count] */
    uint64_t bits[RUN_PIXELS];
    double slants[RUN_PIXELS];
    double depths[RUN_PIXELS];
    bool lost[RUN_PIXELS];
} run;

static vw_vector normal_of(const vw_hit *hit)
{
    return (vw_vector){hit->normal[0], hit->normal[1], hit->normal[2]};
}

static void find_slants(const exposure *shot, run *pixels)
{
    const vw_camera camera = shot->sensor->camera;
    const double fading = cos(FADING_ANGLE);
    const double blind = cos(BLIND_ANGLE);
    for (int i = 0; i < pixels->count; i++) {
        const vw_vector ray = camera_ray(&camera, pixels->left + i, pixels->row);
        const double cosine =
            fabs(vector_dot(normal_of(&pixels->hits[i]), ray)) / vector_length(ray);
        pixels->slants[i] = shot->sensor->slants[(int)(cosine * VW_SENSOR_SLANTS + 0.5)];
        pixels->bits[i] = random_bits(shot->depth_key, &pixels->hits[i] - shot->view->hits);
        pixels->lost[i] = cosine < mix(blind, fading, draw_share(&pixels->bits[i]));
    }
}

/* Each pixel reads the true depth at a place a little to one side of it, on the tangent plane at
 * the pixel nearest to that place. */
static void add_lateral_noise(const exposure *shot, run *pixels)
{
    const vw_camera camera = shot->sensor->camera;
    double columns[RUN_PIXELS];
    double rows[RUN_PIXELS];
    for (int i = 0; i < pixels->count; i++) {
        const double sigma = lateral_sigma(pixels->slants[i]);
        const double across = draw_error(shot->sensor, &pixels->bits[i], sigma);
        const double down = draw_error(shot->sensor, &pixels->bits[i], sigma);
        columns[i] = pixels->left + i + across * (camera.fx / KINECT.fx);
        rows[i] = pixels->row + down * (camera.fy / KINECT.fy);
    }
    for (int i = 0; i < pixels->count; i++) {
        const int x = min_int(max_int((int)(columns[i] + 0.5), 0), camera.width - 1);
        const int y = min_int(max_int((int)(rows[i] + 0.5), 0), camera.height - 1);
        const vw_hit *hit = &shot->view->hits[(size_t)y * camera.width + x];
        const double ratio = vector_dot(normal_of(hit), camera_ray(&camera, x, y)) /
                             vector_dot(normal_of(hit), camera_ray(&camera, columns[i], rows[i]));
        /* The plane may be edge-on. */
        pixels->depths[i] = hit->depth * clamp(ratio, 1 - EDGE_JUMP, 1 + EDGE_JUMP);
    }
    for (int i = 0; i < pixels->count; i++) {
        const double truth = pixels->hits[i].depth;
        const bool is_unlucky = draw_share(&pixels->bits[i]) < EDGE_LOSS;
        pixels->lost[i] |= (fabs(pixels->depths[i] - truth) > EDGE_JUMP * truth) & is_unlucky;
    }
}

/* An error in disparity that grows with the square of the distance from the image's middle. */
static double distort(const vw_sensor *sensor, int column, int row, double depth)
{
    const double stated_at = 2; /* metres */
    const vw_vector ray = camera_ray(&sensor->camera, column, row);
    const vw_vector corner = camera_ray(&KINECT, -0.5, -0.5);
    const double share =
        (ray.x * ray.x + ray.y * ray.y) / (corner.x * corner.x + corner.y * corner.y);
    return depth + sensor->depth_bias * share * depth * depth / (stated_at * stated_at);
}

static void add_axial_noise(const vw_sensor *sensor, run *pixels)
{
    for (int i = 0; i < pixels->count; i++) {
        const double sigma = axial_sigma(pixels->depths[i], pixels->slants[i]);
        pixels->depths[i] = distort(sensor, pixels->left + i, pixels->row, pixels->depths[i]) +
                            draw_error(sensor, &pixels->bits[i], sigma);
    }
}

static void quantise_disparity(const vw_sensor *sensor, run *pixels)
{
    const double step = greater(DISPARITY_STEP * sensor->noise, DBL_EPSILON);
    const double steps_at_one_metre = KINECT.fx * BASELINE / step;
    for (int i = 0; i < pixels->count; i++)
        pixels->depths[i] = steps_at_one_metre / rint(steps_at_one_metre / pixels->depths[i]);
}

static uint16_t to_units(double metres)
{
    const double units = metres * VW_SENSOR_DEPTH_SCALE + 0.5;
    return units > 0 && units < UINT16_MAX ? (uint16_t)units : 0;
}

static void measure(const exposure *shot, int row, const vw_hit *hits, uint16_t *depth)
{
    const int width = shot->sensor->camera.width;
    run pixels = {.row = row};
    for (; pixels.left < width; pixels.left += RUN_PIXELS) {
        pixels.count = min_int(RUN_PIXELS, width - pixels.left);
        pixels.hits = hits + pixels.left;
        find_slants(shot, &pixels);
        add_lateral_noise(shot, &pixels);
        add_axial_noise(shot->sensor, &pixels);
        quantise_disparity(shot->sensor, &pixels);
        for (int i = 0; i < pixels.count; i++) {
            const bool in_range = pixels.depths[i] >= MIN_RANGE && pixels.depths[i] <= MAX_RANGE;
            depth[pixels.left + i] = in_range && !pixels.lost[i] ? to_units(pixels.depths[i]) : 0;
        }
    }
}

/* The projector shares the camera's rows. Walking away from it, a point is in shadow unless it is
 * further left in the projector's image than every point before. */
static void lose_shadows(const vw_camera *camera, const vw_hit *hits, uint16_t *depth)
{
    double leftmost = INFINITY;
    for (int column = camera->width - 1; column >= 0; column--) {
        const double projected = column - camera->fx * BASELINE / hits[column].depth;
        if (projected < leftmost)
            leftmost = projected;
        else
            depth[column] = 0;
    }
}

static void lose_patches(const exposure *shot, int row, uint16_t *depth)
{
    const vw_camera *camera = &shot->sensor->camera;
    const double cell_width = PATCH_CELL * camera->width / KINECT.width;
    const double v = (row + 0.5) * KINECT.height / (PATCH_CELL * camera->height);
    for (int cell = 0; cell < KINECT.width / PATCH_CELL; cell++) {
        const uint64_t key = random_bits(random_bits(shot->patch_key, (uint64_t)v), cell);
        const double radius = random_share(key, 0) / 2;
        const double centre_u = cell + mix(radius, 1 - radius, random_share(key, 1));
        const double off_centre = v - (int)v - mix(radius, 1 - radius, random_share(key, 2));
        if (random_share(key, 3) >= PATCH_CHANCE * shot->sensor->noise || fabs(off_centre) > radius)
            continue;
        const double half_chord = sqrt(radius * radius - off_centre * off_centre);
        const long end = lround((centre_u + half_chord) * cell_width);
        for (long column = lround((centre_u - half_chord) * cell_width); column < end; column++)
            depth[column] = 0;
    }
}

static void add_color_noise(const exposure *shot, size_t first_pixel, int count)
{
    for (size_t pixel = first_pixel; pixel < first_pixel + count; pixel++) {
        uint64_t bits = random_bits(shot->color_key, pixel);
        uint8_t *rgb = &shot->view->color[3 * pixel];
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = to_byte(rgb[channel] + draw_error(shot->sensor, &bits, COLOR_SIGMA));
    }
}

static void capture_row(void *argument, int row)
{
    const exposure *shot = argument;
    const vw_camera *camera = &shot->sensor->camera;
    const size_t first_pixel = (size_t)row * camera->width;
    const vw_hit *hits = shot->view->hits + first_pixel;
    uint16_t *depth = shot->depth + first_pixel;
    if (shot->sensor->noise == 0) {
        for (int column = 0; column < camera->width; column++)
            depth[column] = to_units(distort(shot->sensor, column, row, hits[column].depth));
        return;
    }
    measure(shot, row, hits, depth);
    lose_shadows(camera, hits, depth);
    lose_patches(shot, row, depth);
    if (shot->view->color)
        add_color_noise(shot, first_pixel, camera->width);
}

void vw_sensor_capture(const vw_sensor *sensor, int frame, const vw_view *view, uint16_t *depth,
                       vw_pool *pool)
{
    const uint64_t key = random_bits(random_bits(sensor->seed, 0), (uint64_t)frame);
    exposure shot = {.sensor = sensor,
                     .view = view,
                     .depth = depth,
                     .depth_key = random_bits(key, 0),
                     .patch_key = random_bits(key, 1),
                     .color_key = random_bits(key, 2)};
    vw_pool_run(pool, sensor->camera.height, capture_row, &shot);
}
