/* Whether reference poses fit the frames: a point that one frame sees, carried by the poses into a
 * neighbouring frame, must land on what that one sees. */
#include "core/elements.h"
#include "core/geometry.h"
#include "io/source.h"

enum {
    PAIRS = 5,
    FURTHEST_NEIGHBOUR = 30, /* frames */
    SAMPLES_ACROSS = 40,
    CONVENTIONS = 4,
};

/* Metres and radians between the frames of a pair: well above the noise, with much still shared. */
static const double WANTED_MOTION = 0.15;

/* The share of its depth by which a point may miss before it counts as wrong altogether. */
static const double MISS = 0.05;

typedef struct view {
    vw_image depth;
    vw_pose pose; /* as its file has it */
} view;

typedef struct tally {
    double points, error;
} tally;

static vw_pose_convention convention_number(int number)
{
    return (vw_pose_convention){.world_to_camera = number & 1, .opengl_axes = number & 2};
}

/* Metres, or zero. */
static double depth_at(const vw_source_info *info, const view *frame, long column, long row)
{
    const vw_tensor *image = &frame->depth.pixels;
    const size_t offset = (size_t)(row * image->shape[1] + column) * vw_dtype_size(image->dtype);
    const double reading = vw_load_element(image->dtype, (const char *)image->data + offset, false);
    return reading > 0 && reading != UINT16_MAX && isfinite(reading) ? reading / info->depth_scale
                                                                     : 0;
}

static void compare(const vw_source_info *info, const view *from, const view *to,
                    vw_pose_convention convention, tally *total)
{
    const vw_camera *camera = &info->depth_camera;
    const vw_pose from_pose = vw_pose_from_convention(from->pose, convention);
    const vw_pose to_pose = vw_pose_from_convention(to->pose, convention);
    const vw_pose motion = vw_pose_relative(&to_pose, &from_pose);
    const int step = camera->width / SAMPLES_ACROSS + 1;
    for (int row = 0; row < camera->height; row += step) {
        for (int column = 0; column < camera->width; column += step) {
            const double z = depth_at(info, from, column, row);
            double point[3] = {(column - camera->cx) / camera->fx * z,
                               (row - camera->cy) / camera->fy * z, z};
            vw_pose_apply(&motion, point, point);
            const double x = round(camera->fx * point[0] / point[2] + camera->cx);
            const double y = round(camera->fy * point[1] / point[2] + camera->cy);
            const bool in_view = x >= 0 && x < camera->width && y >= 0 && y < camera->height;
            const double seen =
                z > 0 && point[2] > 0 && in_view ? depth_at(info, to, (long)x, (long)y) : 0;
            if (seen > 0) {
                total->points++;
                total->error += fmin(fabs(point[2] - seen) / (MISS * seen), 1);
            }
        }
    }
}

/* Moves `*first` to a frame that has a pose, and finds it a partner. */
static bool find_pair(const vw_source *source, int64_t *first, int64_t *second)
{
    const int64_t end = *first + FURTHEST_NEIGHBOUR;
    vw_pose start;
    while (*first < end && !vw_source_pose(source, *first, &start))
        ++*first;
    double most = 0;
    for (int64_t frame = *first + 1; frame <= end && most < WANTED_MOTION; frame++) {
        vw_pose pose;
        const vw_gap gap = *first < end && vw_source_pose(source, frame, &pose)
                               ? vw_pose_gap(&start, &pose)
                               : (vw_gap){0};
        if (gap.metres + gap.radians > most) {
            most = gap.metres + gap.radians;
            *second = frame;
        }
    }
    return most > 0;
}

static bool read_view(const vw_source *source, int64_t frame, view *read, vw_image *spare)
{
    if (!vw_source_pose(source, frame, &read->pose))
        return false;
    read->pose = vw_pose_to_convention(read->pose, source->reference.convention);
    return vw_source_read_depth(source, (size_t)frame, &read->depth, spare) == VW_OK;
}

/* From 0 to 1. With few points in common, a fit proves nothing. */
static double mean_error(tally total)
{
    const double doubt = SAMPLES_ACROSS;
    return (total.error + doubt) / (total.points + doubt);
}

static bool judge(const vw_source *source, const tally totals[CONVENTIONS])
{
    static const char *const READINGS[CONVENTIONS] = {
        "camera-to-world in OpenCV's axes: leave out --world-to-camera and --opengl-axes",
        "world-to-camera: give --world-to-camera alone",
        "in OpenGL's axes: give --opengl-axes alone",
        "world-to-camera in OpenGL's axes: give --world-to-camera and --opengl-axes",
    };
    const double clearly_better = 0.7;
    const double most_error = 0.6;
    const vw_pose_convention given = source->reference.convention;
    const double error = mean_error(totals[given.world_to_camera + 2 * given.opengl_axes]);
    int best = 0;
    for (int i = 0; i < CONVENTIONS; i++)
        best = mean_error(totals[i]) < mean_error(totals[best]) ? i : best;
    const char *file = source->info.poses_file;
    if (mean_error(totals[best]) < clearly_better * error)
        vw_log(VW_LOG_WARNING, "neighbouring frames disagree with the poses in %s, which fit as %s",
               file, READINGS[best]);
    else if (error > most_error)
        vw_log(VW_LOG_WARNING,
               "neighbouring frames disagree with the poses in %s, with or without "
               "--world-to-camera and --opengl-axes; check their unit and order, --depth-scale and "
               "--intrinsics",
               file);
    else
        return true;
    return false;
}

bool vw_source_check_poses(const vw_source *source)
{
    if (!source || !source->info.has_poses || source->info.depth_camera.fx == 0)
        return true;
    const int64_t frames = (int64_t)source->recording.depths.count;
    tally totals[CONVENTIONS] = {0};
    view from = {0};
    view to = {0};
    vw_image spare = {0};
    double points = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        int64_t first = frames * pair / PAIRS;
        int64_t second = 0;
        if (!find_pair(source, &first, &second) || !read_view(source, first, &from, &spare) ||
            !read_view(source, second, &to, &spare))
            continue;
        for (int i = 0; i < CONVENTIONS; i++)
            compare(&source->info, &from, &to, convention_number(i), &totals[i]);
        tally own = {0};
        compare(&source->info, &from, &from, convention_number(0), &own);
        points += own.points;
    }
    vw_image_release(&from.depth);
    vw_image_release(&to.depth);
    vw_image_release(&spare);
    const double fewest_points = 10 * SAMPLES_ACROSS;
    return points < fewest_points || judge(source, totals);
}
