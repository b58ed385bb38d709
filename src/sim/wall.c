/* A papered wall and nothing else: only its colour shows how far the camera has moved along it. */
#include "sim/furniture.h"
#include "sim/site.h"

#define NORTH 1.3

static const vw_part PARTS[] = {{PLANE(VW_SAGE_PAPER, 0, NORTH, 0), .turn = {90, 0, 0}}};

static const vw_light LIGHTS[] = {{{0, -0.5, 2.2}, {0.72, 0.68, 0.6}}};

/* Along the wall high up, and back low down. */
static const vw_waypoint WAYPOINTS[] = {
    {{-1.3, 0.0, 1.4}, {-1.5, NORTH, 1.4}}, {{-0.6, 0.1, 1.7}, {-0.5, NORTH, 1.8}},
    {{0.6, 0.2, 1.7}, {0.8, NORTH, 1.7}},   {{1.3, 0.0, 1.4}, {1.4, NORTH, 1.3}},
    {{0.6, -0.2, 1.1}, {0.4, NORTH, 1.0}},  {{-0.6, -0.1, 1.1}, {-0.9, NORTH, 1.1}},
};

static vw_status build(vw_scene *scene)
{
    const vw_pose world = vw_pose_identity();
    scene->low = (vw_vector){-3, -1, 0};
    scene->high = (vw_vector){3, NORTH, 3};
    scene->lights = LIGHTS;
    scene->light_count = COUNT(LIGHTS);
    return vw_scene_add(scene, &world, PARTS, COUNT(PARTS));
}

const vw_site VW_WALL = {"wall", build, {WAYPOINTS, COUNT(WAYPOINTS)}, 450};
