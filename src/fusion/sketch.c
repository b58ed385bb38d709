#include "fusion/sketch.h"

#include "core/random.h"
#include "core/vector.h"

/* A fern is four answers about two random cells, after Glocker et al., "Real-Time RGB-D Camera
 * Relocalization via Randomized Ferns for Keyframe Encoding" (2015). Brightness is only compared
 * within the frame, so exposure does not matter. */
enum {
    FIRST_IS_NEARER = 1,
    FIRST_IS_NEAR = 2,
    FIRST_IS_BRIGHTER = 4,
    SECOND_IS_BRIGHT = 8,
    DEPTH_ANSWERS = FIRST_IS_NEARER | FIRST_IS_NEAR,
    FERN_RADIUS = 2, /* cells over which a question is blurred, to outlast a small motion */
};

enum {
    MAX_SHIFT_X = SKETCH_WIDTH / 2,
    MAX_SHIFT_Y = SKETCH_HEIGHT / 2,
    MIN_COMMON_CELLS = SKETCH_CELLS / 6,
};

typedef struct box {
    int left, top, right, bottom; /* the last two are just outside */
} box;

/* Of the values that are known, or zero. */
static float mean_in(const float *plane, int stride, box area)
{
    float sum = 0;
    int count = 0;
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            sum += plane[y * stride + x];
            count += plane[y * stride + x] > 0;
        }
    }
    return count ? sum / (float)count : 0;
}

/* At least one pixel, however small the frame. */
static box pixels_of(const pinhole *camera, int cell)
{
    const int x = cell % SKETCH_WIDTH;
    const int y = cell / SKETCH_WIDTH;
    return (box){x * camera->width / SKETCH_WIDTH, y * camera->height / SKETCH_HEIGHT,
                 groups_of((x + 1) * camera->width, SKETCH_WIDTH),
                 groups_of((y + 1) * camera->height, SKETCH_HEIGHT)};
}

static box cells_around(int cell, int radius)
{
    const int x = cell % SKETCH_WIDTH;
    const int y = cell / SKETCH_WIDTH;
    return (box){max_int(x - radius, 0), max_int(y - radius, 0),
                 min_int(x + radius + 1, SKETCH_WIDTH), min_int(y + radius + 1, SKETCH_HEIGHT)};
}

static void grow_ferns(vw_sketch *sketch, float mean_brightness)
{
    const double nearest = 0.5; /* metres between which FIRST_IS_NEAR draws its limit */
    const double furthest = 3;
    for (int fern = 0; fern < FERNS; fern++) {
        float nearness[2];
        float brightness[2];
        for (int i = 0; i < 2; i++) {
            const box area = cells_around((int)(random_bits(fern, i) % SKETCH_CELLS), FERN_RADIUS);
            nearness[i] = mean_in(sketch->nearness, SKETCH_WIDTH, area);
            brightness[i] = mean_in(sketch->brightness, SKETCH_WIDTH, area);
        }
        const double limit = mix(nearest, furthest, random_share(fern, 2));
        sketch->ferns[fern] = (nearness[0] > nearness[1] ? FIRST_IS_NEARER : 0) |
                              (nearness[0] * limit > 1 ? FIRST_IS_NEAR : 0) |
                              (brightness[0] > brightness[1] ? FIRST_IS_BRIGHTER : 0) |
                              (brightness[1] > mean_brightness ? SECOND_IS_BRIGHT : 0);
    }
}

void vw_sketch_draw(const vw_planes *frame, vw_sketch *sketch)
{
    const pinhole *camera = &frame->camera;
    for (int cell = 0; cell < SKETCH_CELLS; cell++) {
        const box area = pixels_of(camera, cell);
        const float depth = mean_in(frame->depth, frame->stride, area);
        sketch->nearness[cell] = depth > 0 ? 1 / depth : 0;
        sketch->brightness[cell] =
            frame->brightness ? mean_in(frame->brightness, frame->stride, area) : 0;
    }
    const box whole = {0, 0, SKETCH_WIDTH, SKETCH_HEIGHT};
    const float nearness = mean_in(sketch->nearness, SKETCH_WIDTH, whole);
    const float brightness = mean_in(sketch->brightness, SKETCH_WIDTH, whole);
    sketch->depth = nearness > 0 ? 1 / nearness : 1;
    sketch->cell_angle[0] = 2 * atanf((float)camera->width * camera->inverse_fx / 2) / SKETCH_WIDTH;
    sketch->cell_angle[1] =
        2 * atanf((float)camera->height * camera->inverse_fy / 2) / SKETCH_HEIGHT;
    sketch->has_color = brightness > 0;
    grow_ferns(sketch, brightness);
}

float vw_sketch_distance(const vw_sketch *a, const vw_sketch *b)
{
    const int answers = a->has_color && b->has_color ? UINT8_MAX : DEPTH_ANSWERS;
    int differing = 0;
    for (int fern = 0; fern < FERNS; fern++)
        differing += ((a->ferns[fern] ^ b->ferns[fern]) & answers) != 0;
    return (float)differing / FERNS;
}

/* Of the cells that both know, when those of `from` move right and down; zero if they are few. */
static float correlate(const float *from, const float *to, int right, int down)
{
    float count = 0, sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;
    for (int y = max_int(-down, 0); y < SKETCH_HEIGHT - max_int(down, 0); y++) {
        for (int x = max_int(-right, 0); x < SKETCH_WIDTH - max_int(right, 0); x++) {
            const float a = from[y * SKETCH_WIDTH + x];
            const float b = to[(y + down) * SKETCH_WIDTH + x + right];
            if (a * b == 0)
                continue;
            count++;
            sum_a += a;
            sum_b += b;
            sum_aa += a * a;
            sum_bb += b * b;
            sum_ab += a * b;
        }
    }
    const float spreads = (count * sum_aa - sum_a * sum_a) * (count * sum_bb - sum_b * sum_b);
    return count >= MIN_COMMON_CELLS && spreads > 0
               ? (count * sum_ab - sum_a * sum_b) / sqrtf(spreads)
               : 0;
}

typedef struct shift {
    int right, down;
    float likeness;
} shift;

static void try_shift(const vw_sketch *from, const vw_sketch *to, int right, int down, shift *best)
{
    const float cost_of_a_cell = 0.01f; /* a small overlap correlates more easily by chance */
    float likeness = correlate(from->nearness, to->nearness, right, down);
    if (from->has_color && to->has_color)
        likeness = (likeness + correlate(from->brightness, to->brightness, right, down)) / 2;
    likeness -= cost_of_a_cell * hypotf((float)right, (float)down);
    if (likeness > best->likeness)
        *best = (shift){right, down, likeness};
}

vw_pose vw_sketch_turn(const vw_sketch *from, const vw_sketch *to)
{
    shift best = {0};
    for (int down = -MAX_SHIFT_Y; down <= MAX_SHIFT_Y; down += 2)
        for (int right = -MAX_SHIFT_X; right <= MAX_SHIFT_X; right += 2)
            try_shift(from, to, right, down, &best);
    const shift rough = best;
    for (int down = rough.down - 1; down <= rough.down + 1; down++)
        for (int right = rough.right - 1; right <= rough.right + 1; right++)
            try_shift(from, to, right, down, &best);
    const double twist[6] = {-best.down * (double)from->cell_angle[1],
                             best.right * (double)from->cell_angle[0]};
    return rigid_from_twist(twist);
}
