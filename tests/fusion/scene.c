#include "fusion/scene.h"

const double BALL_CENTRE[3] = {0.013, -0.021, 0.034};
const vw_camera SMALL_CAMERA = {163, 122, 140, 143, 79.3, 61.8};

static const solid WALL_SOLIDS[] = {{{0, 0, 1.5}, {0, 0, -1}, 0}};
static const solid BALL_SOLIDS[] = {{{0.013, -0.021, 0.034}, {0}, BALL_RADIUS}};
static const solid CORNER_SOLIDS[] = {
    {{0, 0, 1.9}, {0.6, 0, -0.8}, 0}, {{0, 0, 1.9}, {-0.8, 0, -0.6}, 0},
    {{0, 0.5, 0}, {0, -1, 0}, 0},     {{-0.25, 0.2, 1.2}, {0}, 0.2},
    {{0.2, -0.2, 1.3}, {0}, 0.15},
};
const scene WALL = {1, WALL_SOLIDS};
const scene BALL = {1, BALL_SOLIDS};
const scene CORNER = {5, CORNER_SOLIDS};

static double solid_distance(const solid *shape, const double point[3], double normal[3])
{
    double offset[3];
    for (int i = 0; i < 3; i++)
        offset[i] = point[i] - shape->point[i];
    const double length = sqrt(dot(offset, offset));
    for (int i = 0; i < 3; i++)
        normal[i] = shape->radius > 0 ? offset[i] / length : shape->normal[i];
    return dot(offset, normal) - shape->radius;
}

double scene_distance(const scene *world, const double point[3], double normal[3])
{
    int nearest = 0;
    for (int i = 1; i < world->count; i++)
        if (solid_distance(&world->solids[i], point, normal) <
            solid_distance(&world->solids[nearest], point, normal))
            nearest = i;
    return solid_distance(&world->solids[nearest], point, normal);
}

/* Not positive, or NaN, for a miss. */
static double intersect(const solid *shape, const double origin[3], const double direction[3])
{
    double offset[3];
    for (int i = 0; i < 3; i++)
        offset[i] = shape->point[i] - origin[i];
    if (shape->radius == 0)
        return dot(offset, shape->normal) / dot(direction, shape->normal);
    const double a = dot(direction, direction);
    const double b = dot(direction, offset);
    const double c = dot(offset, offset) - shape->radius * shape->radius;
    return (b - sqrt(b * b - a * c)) / a;
}

ray_hit trace_pixel(const scene *world, const vw_camera *camera, const vw_pose *pose, int x, int y)
{
    const double ray[3] = {(x - camera->cx) / camera->fx, (y - camera->cy) / camera->fy, 1};
    double direction[3];
    for (int i = 0; i < 3; i++)
        direction[i] = dot(pose->rotation[i], ray);

    ray_hit first = {0};
    for (int i = 0; i < world->count; i++) {
        const double depth = intersect(&world->solids[i], pose->translation, direction);
        if (depth > 0 && (first.depth == 0 || depth < first.depth)) {
            first.depth = depth;
            for (int axis = 0; axis < 3; axis++)
                first.point[axis] = pose->translation[axis] + depth * direction[axis];
            solid_distance(&world->solids[i], first.point, first.normal);
        }
    }
    return first;
}

double scene_color(const double point[3], int channel)
{
    return 128 + 100 * sin(3 * point[channel] + channel);
}

float *render_depth(const scene *world, const vw_camera *camera, const vw_pose *pose)
{
    const int width = camera->width;
    float *depth = malloc(sizeof *depth * width * camera->height);
    for (int i = 0; i < width * camera->height; i++)
        depth[i] = (float)trace_pixel(world, camera, pose, i % width, i / width).depth;
    return depth;
}

uint8_t *render_color(const scene *world, const vw_camera *camera, const vw_pose *pose)
{
    const int width = camera->width;
    uint8_t *color = calloc((size_t)width * camera->height, 3);
    for (int i = 0; i < width * camera->height; i++) {
        const ray_hit seen = trace_pixel(world, camera, pose, i % width, i / width);
        for (int channel = 0; channel < 3 && seen.depth > 0; channel++)
            color[3 * i + channel] = (uint8_t)lround(scene_color(seen.point, channel));
    }
    return color;
}

vw_pose look_at(const double eye[3], const double target[3])
{
    double axes[3][3];
    for (int i = 0; i < 3; i++)
        axes[2][i] = target[i] - eye[i];
    cross((double[]){0, 1, 0}, axes[2], axes[0]);
    cross(axes[2], axes[0], axes[1]);
    vw_pose pose;
    for (int row = 0; row < 3; row++) {
        pose.translation[row] = eye[row];
        for (int column = 0; column < 3; column++)
            pose.rotation[row][column] = axes[column][row] / sqrt(dot(axes[column], axes[column]));
    }
    return pose;
}

vw_fusion_options small_options(void)
{
    vw_fusion_options options = vw_fusion_defaults();
    options.depth_camera = SMALL_CAMERA;
    options.depth_scale = 1;
    return options;
}

vw_fusion *make_fusion(vw_context *context, const vw_fusion_options *options)
{
    vw_fusion *fusion;
    assert_ok(vw_fusion_create(context, options, &fusion));
    return fusion;
}

vw_status push_scene(vw_fusion *fusion, const vw_fusion_options *options, const scene *world,
                     const vw_pose *pose, bool known)
{
    const vw_camera *camera = &options->depth_camera;
    const vw_tensor depth = vw_tensor_image(render_depth(world, camera, pose), VW_FLOAT32,
                                            camera->width, camera->height, 1);
    camera = &options->color_camera;
    vw_tensor color = vw_tensor_image(NULL, VW_UINT8, camera->width, camera->height, 3);
    if (camera->width) {
        const vw_pose color_to_depth = vw_pose_inverse(&options->depth_to_color);
        const vw_pose color_pose = vw_pose_compose(pose, &color_to_depth);
        color.data = render_color(world, camera, &color_pose);
    }
    const vw_status status =
        vw_fusion_push(fusion, &depth, color.data ? &color : NULL, known ? pose : NULL);
    free(depth.data);
    free(color.data);
    return status;
}

void scan_around(vw_fusion *fusion, const vw_fusion_options *options, const scene *world,
                 const double centre[3], int first_view, int end_view)
{
    const double distance = 0.8;
    const double golden_angle = M_PI * (3 - sqrt(5)); /* spreads the views evenly */
    for (int view = first_view; view < end_view; view++) {
        const double height = 1 - (2 * view + 1.0) / ALL_VIEWS;
        const double across = sqrt(1 - height * height);
        const double eye[3] = {centre[0] + distance * across * cos(view * golden_angle),
                               centre[1] + distance * height,
                               centre[2] + distance * across * sin(view * golden_angle)};
        const vw_pose pose = look_at(eye, centre);
        assert_ok(push_scene(fusion, options, world, &pose, true));
    }
}

void scan_ball(vw_fusion *fusion, const vw_fusion_options *options, const double offset[3])
{
    solid ball = BALL.solids[0];
    for (int i = 0; i < 3; i++)
        ball.point[i] += offset[i];
    scan_around(fusion, options, &(scene){1, &ball}, ball.point, 0, ALL_VIEWS);
}

vw_fusion *fuse_around(vw_context *context, const scene *world, bool colored, int first_view,
                       int end_view)
{
    vw_fusion_options options = small_options();
    options.fast = true;
    if (colored)
        options.color_camera = SMALL_CAMERA;
    vw_fusion *fusion = make_fusion(context, &options);
    scan_around(fusion, &options, world, BALL_CENTRE, first_view, end_view);
    return fusion;
}

vw_mesh *make_mesh(vw_fusion *fusion, int min_weight)
{
    vw_mesh *mesh;
    assert_ok(vw_volume_mesh(vw_fusion_volume(fusion), min_weight, &mesh));
    return mesh;
}

void assert_same_mesh(const vw_mesh *a, const vw_mesh *b)
{
    assert_true(a->vertex_count > 0);
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_int_equal(a->triangle_count, b->triangle_count);
    assert_true(!memcmp(a->positions, b->positions, a->vertex_count * sizeof(float[3])));
    assert_true(!memcmp(a->normals, b->normals, a->vertex_count * sizeof(float[3])));
    assert_true(!memcmp(a->triangles, b->triangles, a->triangle_count * sizeof(uint32_t[3])));
    assert_true(a->colors && b->colors ? !memcmp(a->colors, b->colors, 3 * a->vertex_count)
                                       : a->colors == b->colors);
}
