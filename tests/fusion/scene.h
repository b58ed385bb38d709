/* Small scenes with exact answers in double precision, which share no code with the library. */
#ifndef VW_TESTS_FUSION_SCENE_H
#define VW_TESTS_FUSION_SCENE_H

#include <voxweld/fusion.h>

#include "support/devices.h"

/* A ball; or, with a radius of zero, all that lies behind the plane through `point`. */
typedef struct solid {
    double point[3];
    double normal[3];
    double radius;
} solid;

typedef struct scene {
    int count;
    const solid *solids;
} scene;

extern const scene WALL;   /* z = 1.5, facing the origin */
extern const scene BALL;   /* of radius BALL_RADIUS around BALL_CENTRE */
extern const scene CORNER; /* two walls, a floor and two balls, in view from the origin */
extern const double BALL_CENTRE[3];
#define BALL_RADIUS 0.25
/* Half a voxel. A view that grazes the ball may be off by the whole truncation distance, and it is
 * averaged with about twenty others. */
#define BALL_TOLERANCE 0.005
#define BALL_NORMAL_NOISE 0.2 /* radians, RMS: 2 mm of roughness across a voxel */

/* No side is a multiple of a SIMD width, and nothing is symmetric. */
extern const vw_camera SMALL_CAMERA;

typedef struct ray_hit {
    double depth; /* zero if the ray meets nothing */
    double point[3], normal[3];
} ray_hit;

ray_hit trace_pixel(const scene *world, const vw_camera *camera, const vw_pose *pose, int x, int y);

/* The signed distance to the nearest solid, and that solid's outward normal. */
double scene_distance(const scene *world, const double point[3], double normal[3]);

/* Every surface's colour: smooth, and different along each axis. */
double scene_color(const double point[3], int channel);

/* Images for the caller to free. Depth is in metres. */
float *render_depth(const scene *world, const vw_camera *camera, const vw_pose *pose);
uint8_t *render_color(const scene *world, const vw_camera *camera, const vw_pose *pose);

/* A camera at `eye` that faces `target`, with its y as near to the world's as it can be. */
vw_pose look_at(const double eye[3], const double target[3]);

/* For SMALL_CAMERA, with depth in metres. */
vw_fusion_options small_options(void);

vw_fusion *make_fusion(vw_context *context, const vw_fusion_options *options);

/* Renders the scene for the options' cameras and pushes it, with its pose if `known`. */
vw_status push_scene(vw_fusion *fusion, const vw_fusion_options *options, const scene *world,
                     const vw_pose *pose, bool known);

enum {
    ALL_VIEWS = 40
};

/* Fuses a scene from some of that many known poses on all sides, from top to bottom. */
void scan_around(vw_fusion *fusion, const vw_fusion_options *options, const scene *world,
                 const double centre[3], int first_view, int end_view);

/* The same round BALL_CENTRE, in a new fusion. */
vw_fusion *fuse_around(vw_context *context, const scene *world, bool colored, int first_view,
                       int end_view);

/* Fuses BALL, moved by `offset`, from known poses on all sides. */
void scan_ball(vw_fusion *fusion, const vw_fusion_options *options, const double offset[3]);

vw_mesh *make_mesh(vw_fusion *fusion, int min_weight);

void assert_same_mesh(const vw_mesh *a, const vw_mesh *b);

static inline double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void cross(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static inline void widen(const float *narrow, size_t index, double wide[3])
{
    for (int i = 0; i < 3; i++)
        wide[i] = narrow[3 * index + i];
}

#endif
