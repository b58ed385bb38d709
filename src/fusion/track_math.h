/* The parallel half of ICP: pairing a frame's pixels with the model's, and adding up the normal
 * equations of their point-to-plane distances and of their differences in brightness. */
#ifndef VW_FUSION_TRACK_MATH_H
#define VW_FUSION_TRACK_MATH_H

#include "fusion/icp_solver.h"
#include "fusion/raycast_math.h"

enum track_mode {
    TRACK_SURVEY,  /* only report whether the frame could start a model */
    TRACK_SEED,    /* there is no model yet: take `pose` if so */
    TRACK_KNOWN,   /* take `pose` in any case */
    TRACK_MATCHED, /* likewise, but it came from a keyframe, as did `information` */
    TRACK_ALIGN,   /* to the model */
};

/* Whether the pose is found from earlier ones, and so shares their drift. */
VW_INLINE bool is_relative(int mode)
{
    return mode == TRACK_MATCHED || mode == TRACK_ALIGN;
}

/* One frame's question and answer. It lives in device memory. */
typedef struct track_job {
    int mode;
    vw_pose pose;     /* in: the frame's, or when aligning the model camera's; out: the frame's */
    vw_pose relative; /* from the frame's camera to the model's; in: a guess */
    vw_pose model_to_guide;
    icp_rules rules;
    icp_report report;
    double information[SUM_GRADIENT]; /* out: the last matrix, over the depth's total weight */
} track_job;

enum {
    TRACK_THREADS = 512
};

/* One level of the guide: the earlier picture with which a frame's colour is compared. A texel is
 * the brightness from mid grey, its slopes along x and y, and the depth; or zeros, if any is
 * unknown. */
typedef struct texel_map {
    pinhole camera;
    float *texels; /* [height][width][4] */
} texel_map;

typedef struct track_pass {
    level_maps levels[LEVELS];
    surfel_map model;
    texel_map guide[LEVELS]; /* for the levels that have brightness */
    float model_error;       /* metres by which the model may be off the true surface */
    double voxel_size;
    track_job *job;
    viewpoint *view;    /* placed at the frame's pose unless the frame is lost; may be null */
    void *partial_sums; /* the back end's scratch memory */
    unsigned *arrivals; /* the GPU's barrier; zero at the start */
} track_pass;

/* What is the same for all pixels in an iteration. */
typedef struct icp_round {
    int level;
    motion to_model;
    icp_gates gates;
    motion model_to_guide;
    exposure_fit exposure;
} icp_round;

VW_INLINE void update_round(icp_round *round, const icp *state)
{
    round->level = state->level;
    round->to_model = motion_from_pose(&state->estimate, 1, 1);
    round->gates = icp_current_gates(state);
    round->exposure = state->report.exposure;
}

VW_INLINE icp_round first_round(const track_pass *pass, const icp *state)
{
    icp_round round;
    round.model_to_guide = motion_from_pose(&pass->job->model_to_guide, 1, 1);
    update_round(&round, state);
    return round;
}

/* From -0.5 to 0.5, evenly spread over any patch of pixels. The rates are 256 over the plastic
 * number and over its square, as in the R2 sequence. */
VW_INLINE vfloat dither(vint along, vint across)
{
    return (vto_float((along * 193 + across * 146) & 255) - 127.5f) * (1.0f / 256);
}

/* Adds to a matrix and its gradient an error that grows by `slope` for each metre that `point`
 * moves. */
VW_INLINE void add_equation(vfloat3 point, vfloat3 slope, vfloat error, vfloat weight,
                            vfloat *system)
{
    const vfloat3 turn = vcross3(point, slope);
    const vfloat jacobian[UNKNOWNS] = {turn.x, turn.y, turn.z, slope.x, slope.y, slope.z};
    VW_UNROLL
    for (int row = 0; row < UNKNOWNS; row++) {
        const vfloat weighted = weight * jacobian[row];
        VW_UNROLL
        for (int column = 0; column <= row; column++)
            system[SUM_MATRIX + triangle_index(row, column)] += weighted * jacobian[column];
        system[SUM_GRADIENT + row] += weighted * error;
    }
}

/* Compares the brightness of points, in the model camera's axes, with the guide's where they appear
 * in it. */
VW_INLINE void accumulate_color(const texel_map *guide, const icp_round *round, vfloat3 point,
                                vfloat brightness, vmask measured, vfloat sums[SUMS])
{
    const float same_surface =
        0.05f; /* of the depth; a point further off is hidden from the guide */
    const pinhole *camera = &guide->camera;
    const float slack = round->gates.color_slack;
    const vfloat3 seen = move_point(&round->model_to_guide, point);
    const projection at = project(camera, seen);
    const vfloat4 texel = vgather4(guide->texels, at.y * camera->width + at.x);
    const vmask shared = measured & at.in_view & (brightness > 0.0f) & (texel.w > 0.0f) &
                         (vabs(seen.z - texel.w) < same_surface * texel.w + slack);

    const vfloat inverse_depth = vkeep(shared, 1.0f / seen.z);
    const vfloat ray_x = seen.x * inverse_depth;
    const vfloat ray_y = seen.y * inverse_depth;
    const vfloat beyond_x = ray_x * camera->fx + camera->cx - vto_float(at.x);
    const vfloat beyond_y = ray_y * camera->fy + camera->cy - vto_float(at.y);
    const vfloat theirs = vkeep(shared, texel.x + texel.y * beyond_x + texel.z * beyond_y);
    const vfloat ours = vkeep(shared, brightness - MID_GREY);
    sums[SUM_SHARED] += vkeep(shared, vfloat_set(1));
    sums[SUM_F] += ours;
    sums[SUM_G] += theirs;
    sums[SUM_FF] += ours * ours;
    sums[SUM_GG] += theirs * theirs;
    sums[SUM_FG] += ours * theirs;
    if (!round->exposure.is_known)
        return;

    const vfloat across = texel.y * camera->fx * inverse_depth; /* levels for each metre */
    const vfloat down = texel.z * camera->fy * inverse_depth;
    const vfloat3 slope = move_direction_back(
        &round->model_to_guide, vfloat3_make(across, down, -(across * ray_x + down * ray_y)));
    const vfloat error = theirs - (round->exposure.gain * ours + round->exposure.offset);
    /* Cauchy's weight again, with the slack turned from metres into levels. */
    const vfloat variance = round->exposure.variance + vdot3(slope, slope) * (slack * slack);
    add_equation(point, slope, error, 1.0f / (variance + error * error), sums + COLOR_SYSTEM);
}

/* Adds LANES pixels of row y from column x to the sums, of which there are DEPTH_SUMS or, with
 * colour, SUMS. */
VW_INLINE void accumulate_pixels(const track_pass *pass, const icp_round *round, bool with_color,
                                 int x, int y, vfloat *sums)
{
    const level_maps *level = &pass->levels[round->level];
    const surfel_map *model = &pass->model;
    const int pixel = y * level->stride + x;
    const vfloat depth = vload(level_depth(level) + pixel);
    const vfloat3 own_normal = load_channels(level, level->normals + pixel);
    const vmask measured = vdot3(own_normal, own_normal) > 0.0f;
    if (!vany(measured))
        return;

    const vint xs = vint_count_from(x);
    const vint ys = vint_set(y);
    const vfloat3 point = move_point(&round->to_model, back_project(&level->camera, xs, ys, depth));
    /* Plain rounding would put every partner on the same side of its point, and noisy normals would
     * pull the frame onto the model's pixel lattice. Dithered, it is on average bilinear. */
    const projection at = project_nudged(&model->camera, point, dither(xs, ys), dither(ys, xs));
    const vfloat4 surfel = vgather4(model->surfels, at.y * model->camera.width + at.x);
    const vmask overlapping = measured & at.in_view & (surfel.w > 0.0f);

    const vfloat3 normal = vfloat3_make(surfel.x, surfel.y, surfel.z);
    const vfloat3 offset = vsubtract3(point, back_project(&model->camera, at.x, at.y, surfel.w));
    const vfloat error = vdot3(normal, offset);
    const icp_gates *gates = &round->gates;
    const vmask paired =
        overlapping & (vdot3(offset, offset) < gates->max_distance * gates->max_distance) &
        (vdot3(normal, move_direction(&round->to_model, own_normal)) > gates->min_cosine);

    /* Cauchy's weight, over the variance. The noise is judged at the model's depth: at the
     * reading's own, those that err towards the camera would count for more. */
    const vfloat noise = depth_noise(surfel.w);
    const vfloat scale = noise + gates->slack;
    const vfloat weight = vkeep(paired, 1.0f / (scale * scale + error * error));
    const vmask agreeing = overlapping & (vabs(error) < 3.0f * noise + pass->model_error);

    add_equation(point, normal, error, weight, sums);
    sums[SUM_ERROR] += weight * error * error;
    sums[SUM_MEASURED] += vkeep(measured, vfloat_set(1));
    sums[SUM_OVERLAPPING] += vkeep(overlapping, vfloat_set(1));
    sums[SUM_AGREEING] += vkeep(agreeing, vfloat_set(1));
    if (with_color)
        accumulate_color(&pass->guide[round->level], round, point, vload(level->brightness + pixel),
                         measured, sums);
}

/* Ends an iteration. A frame that is not aligned needs just one, to count its pixels. */
VW_INLINE void track_advance(const track_pass *pass, int mode, icp *state, const double sums[SUMS])
{
    const pinhole *camera = &pass->levels[state->level].camera;
    const int pixels = camera->width * camera->height;
    state->report.measured = (float)sums[SUM_MEASURED] / (float)pixels;
    if (state->report.measured < MIN_MEASURED)
        icp_finish(state, LOST_NO_DEPTH);
    else if (mode != TRACK_ALIGN)
        icp_finish(state, TRACKED);
    else
        icp_advance(state, sums, pixels);
}

VW_INLINE void track_conclude(const track_pass *pass, const icp *state)
{
    track_job *job = pass->job;
    job->report = state->report;
    const bool is_tracked = state->report.verdict == TRACKED && job->mode != TRACK_SURVEY;
    if (!is_tracked && job->mode != TRACK_KNOWN)
        return;
    vw_pose pose = job->pose;
    if (job->mode == TRACK_ALIGN) {
        job->relative = state->estimate;
        pose = rigid_compose(&pose, &state->estimate);
        job->pose = pose;
        const double scale = 1 / state->weight;
        for (int i = 0; i < SUM_GRADIENT; i++)
            job->information[i] = state->system[SUM_MATRIX + i] * scale;
    }
    if (pass->view)
        place_viewpoint(pass->view, &pose, pass->voxel_size);
}

#endif
