#include "view/rig.h"

static const double HALF_HEIGHT = 0.41421356237309503; /* at a depth of one: tan(45 / 2 degrees) */
static const double FILL = 0.92;                       /* of the width or the height, by a fit */
static const double STAND_OFF = 0.45; /* of the scene's depth, so that what is near does not loom */
static const double ORBIT_RATE = 180 * DEGREE; /* for a drag of the window's height */
static const double ZOOM_RATE = 0.88;          /* for a notch of the wheel */
static const double NEAREST = 0.001;           /* of the distance to the target */

static vw_vector level(vw_vector direction, vw_vector up)
{
    return vector_step(direction, up, -vector_dot(direction, up));
}

void vw_rig_aim(vw_rig *rig, vw_vector up, vw_vector forward)
{
    rig->up = vector_unit(up);
    const vw_vector ahead = level(forward, rig->up);
    rig->pitch = atan2(-vector_dot(forward, rig->up), vector_length(ahead));
    if (vector_length(ahead) > 1e-9 * vector_length(forward)) {
        rig->heading = vector_unit(ahead);
        return;
    }
    /* Straight down or up, with x to the right if that can be. */
    const vw_vector right = fabs(rig->up.x) < 0.9 ? (vw_vector){1, 0, 0} : (vw_vector){0, 1, 0};
    rig->heading = vector_unit(vector_cross(rig->up, right));
}

vw_vector vw_rig_forward(const vw_rig *rig)
{
    return vector_step(vector_scale(rig->heading, cos(rig->pitch)), rig->up, -sin(rig->pitch));
}

static vw_vector right_of(const vw_rig *rig)
{
    return vector_cross(rig->heading, rig->up);
}

static vw_vector down_of(const vw_rig *rig)
{
    return vector_cross(vw_rig_forward(rig), right_of(rig));
}

/* The scene follows the pointer. */
void vw_rig_follow(vw_rig *rig, const vw_user_input *input)
{
    const double yaw = ORBIT_RATE * input->orbit[0];
    const vw_vector turned =
        vector_step(vector_scale(rig->heading, cos(yaw)), right_of(rig), sin(yaw));
    rig->heading = vector_unit(level(turned, rig->up));
    rig->pitch = clamp(rig->pitch + ORBIT_RATE * input->orbit[1], -90 * DEGREE, 90 * DEGREE);

    const double height = 2 * HALF_HEIGHT * rig->distance;
    rig->target = vector_step(rig->target, right_of(rig), -height * input->pan[0]);
    rig->target = vector_step(rig->target, down_of(rig), -height * input->pan[1]);
    rig->distance = clamp(rig->distance * pow(ZOOM_RATE, input->zoom), 1e-15, 1e15);
}

vw_sight vw_rig_sight(const vw_rig *rig, vw_area area)
{
    const vw_vector x = right_of(rig), y = down_of(rig), z = vw_rig_forward(rig);
    const vw_vector eye = vector_step(rig->target, z, -rig->distance);
    return (vw_sight){
        .pose = {{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}, {eye.x, eye.y, eye.z}},
        .area = area,
        .focal = area.height / (2 * HALF_HEIGHT),
        .nearest = NEAREST * rig->distance,
    };
}

vw_sight vw_sight_of_pixels(vw_area area)
{
    vw_sight sight = {vw_pose_identity(), area, .focal = 1, .nearest = NEAREST};
    sight.pose.translation[0] = area.width / 2.0;
    sight.pose.translation[1] = area.height / 2.0;
    sight.pose.translation[2] = -1;
    return sight;
}

void vw_rig_sides(const vw_rig *rig, double aspect, vw_vector normals[VW_RIG_SIDES])
{
    const vw_vector forward = vw_rig_forward(rig);
    for (int i = 0; i < 2; i++) {
        const double sign = i == 0 ? 1 : -1;
        normals[i] =
            vector_step(vector_scale(right_of(rig), sign), forward, -FILL * HALF_HEIGHT * aspect);
        normals[2 + i] =
            vector_step(vector_scale(down_of(rig), sign), forward, -FILL * HALF_HEIGHT);
        normals[4 + i] = vector_scale(forward, sign);
    }
}

/* Each pair of opposite sides meets in a line. The eye is behind both lines, and level with each.
 */
void vw_rig_fit(vw_rig *rig, double aspect, const double reach[VW_RIG_SIDES])
{
    const double for_width = -(reach[0] + reach[1]) / (2 * FILL * HALF_HEIGHT * aspect);
    const double for_height = -(reach[2] + reach[3]) / (2 * FILL * HALF_HEIGHT);
    const double front = -reach[5], back = reach[4];
    const double eye = fmin(fmin(for_width, for_height), front - STAND_OFF * (back - front));
    const double middle = (front + back) / 2;
    rig->target = vector_scale(vw_rig_forward(rig), middle);
    rig->target = vector_step(rig->target, right_of(rig), (reach[0] - reach[1]) / 2);
    rig->target = vector_step(rig->target, down_of(rig), (reach[2] - reach[3]) / 2);
    const bool is_one_point = !(middle - eye > 1e-12 * vector_length(rig->target));
    rig->distance = is_one_point ? 1 : middle - eye;
}
