/* A hallway round a solid core, long enough for a path to drift before it meets its start. Two
 * opposite corners are furnished alike. In the tables, x points east and y north. */
#include "core/status.h"
#include "sim/furniture.h"
#include "sim/site.h"

#define EAST 5.2
#define WEST (-EAST)
#define NORTH 3.9
#define SOUTH (-NORTH)
#define CEILING 2.6

static const vw_part SHELL[] = {
    {PLANE(VW_FLOORING, 0, 0, 0)},
    {PLANE(VW_PAINT, 0, 0, CEILING), .turn = {180, 0, 0}},
    {PLANE(VW_SAGE_PAPER, 0, NORTH, 0), .turn = {90, 0, 0}},
    {PLANE(VW_CREAM_PAPER, WEST, 0, 0), .turn = {90, 0, 90}},
    {PLANE(VW_SAGE_PAPER, 0, SOUTH, 0), .turn = {90, 0, 180}},
    {PLANE(VW_CREAM_PAPER, EAST, 0, 0), .turn = {90, 0, 270}},
    {BOX(VW_CREAM_PAPER, 0, 0, 0, 5.4, 2.8, CEILING)},
};

/* The north-east one. Half a turn gives the other. */
static const vw_placement TWIN_CORNER[] = {
    {PIECE_CHEST, {EAST, 2.9, 0}, 90},       {PIECE_VASE, {EAST - 0.24, 2.75, 0.95}, 0},
    {PIECE_FLOOR_LAMP, {4.85, 3.6, 0}, 0},   {PIECE_SIDEBOARD, {3.8, NORTH, 0}, 180},
    {PIECE_POSTER, {3.7, NORTH, 1.25}, 180}, {PIECE_POUFFE, {4.85, 1.9, 0}, 15},
};

/* Anticlockwise from the south-west corner. */
static const vw_placement FURNITURE[] = {
    {PIECE_SOFA, {-1.6, SOUTH, 0}, 0},
    {PIECE_PAINTING, {-1.5, SOUTH, 1.12}, 0},
    {PIECE_BASKET, {-0.1, SOUTH + 0.3, 0}, 0},
    {PIECE_BOOKCASE, {1.0, SOUTH, 0}, 0},
    {PIECE_CHAIR, {2.2, SOUTH + 0.35, 0}, 20},
    {PIECE_DOOR, {3.3, SOUTH, 0}, 0},
    {PIECE_CARTONS, {4.7, -3.45, 0}, 20},

    {PIECE_TABLE, {EAST - 0.03, -2.0, 0}, 90},
    {PIECE_BREAKFAST, {EAST - 0.39, -2.0, 0.75}, 90},
    {PIECE_CHAIR, {4.8, -0.9, 0}, 130},
    {PIECE_WINDOW, {EAST, 0.3, 0}, 90},
    {PIECE_BASKET, {4.8, 0.6, 0}, 0},

    {PIECE_CARTONS, {2.4, 3.55, 0}, 65},
    {PIECE_TABLE, {0.9, NORTH - 0.03, 0}, 180},
    {PIECE_DESK_THINGS, {0.9, NORTH - 0.39, 0.75}, 180},
    {PIECE_WALL_SHELF, {0.9, NORTH, 1.42}, 180},
    {PIECE_CHAIR, {-0.3, 3.5, 0}, 200},
    {PIECE_DOOR, {-1.4, NORTH, 0}, 180},
    {PIECE_COFFEE_TABLE, {-2.8, 3.55, 0}, 5},
    {PIECE_PAINTING, {-2.9, NORTH, 1.0}, 180},
    {PIECE_PLANT_POT, {-4.6, 3.3, 0}, 0},

    {PIECE_SOFA, {WEST, 1.6, 0}, -90},
    {PIECE_POSTER, {WEST, 1.2, 1.15}, -90},
    {PIECE_CHAIR, {-4.8, 0.0, 0}, -60},
    {PIECE_CARTONS, {-4.85, -0.9, 0}, -10},
};

static const vw_book_row BOOK_ROWS[] = {
    {{0.52, SOUTH + 0.04, 0.445}, 0, 0.85},
    {{0.52, SOUTH + 0.04, 1.165}, 0, 0.66},
};

static const vw_light LIGHTS[] = {
    {{3.6, 2.4, 2.2}, {0.6, 0.57, 0.5}},  {{-3.6, -2.4, 2.2}, {0.6, 0.57, 0.5}},
    {{-3.6, 2.4, 2.2}, {0.5, 0.5, 0.52}}, {{3.6, -2.4, 2.2}, {0.5, 0.5, 0.52}},
    {{0, 2.4, 2.2}, {0.4, 0.38, 0.33}},   {{0, -2.4, 2.2}, {0.4, 0.38, 0.33}},
};

/* Anticlockwise from the bookcase, looking ahead and at the outer wall. */
static const vw_waypoint WAYPOINTS[] = {
    {{0.0, -2.2, 1.45}, {0.9, SOUTH, 0.7}},  {{1.6, -2.25, 1.5}, {2.7, SOUTH, 0.6}},
    {{3.1, -2.15, 1.45}, {4.9, -3.4, 0.6}},  {{3.55, -0.9, 1.45}, {EAST, -0.4, 0.7}},
    {{3.55, 0.7, 1.5}, {EAST, 1.7, 0.6}},    {{3.2, 2.1, 1.45}, {4.6, 3.7, 0.7}},
    {{1.7, 2.25, 1.45}, {1.3, NORTH, 0.65}}, {{0.0, 2.2, 1.45}, {-0.9, NORTH, 0.7}},
    {{-1.6, 2.25, 1.5}, {-2.7, NORTH, 0.6}}, {{-3.1, 2.15, 1.45}, {-4.9, 3.4, 0.6}},
    {{-3.55, 0.9, 1.45}, {WEST, 0.4, 0.7}},  {{-3.55, -0.7, 1.5}, {WEST, -1.7, 0.6}},
    {{-3.2, -2.1, 1.45}, {-4.6, -3.7, 0.7}}, {{-1.7, -2.25, 1.45}, {-1.3, SOUTH, 0.65}},
};

static vw_status build(vw_scene *scene)
{
    const vw_pose world = vw_pose_identity();
    const vw_pose half_turn = pose_at((vw_vector){0, 0, 0}, (vw_vector){0, 0, 180});
    scene->low = (vw_vector){WEST, SOUTH, 0};
    scene->high = (vw_vector){EAST, NORTH, CEILING};
    scene->lights = LIGHTS;
    scene->light_count = COUNT(LIGHTS);
    VW_TRY(vw_scene_add(scene, &world, SHELL, COUNT(SHELL)));
    VW_TRY(vw_furnish(scene, &world, TWIN_CORNER, COUNT(TWIN_CORNER)));
    VW_TRY(vw_furnish(scene, &half_turn, TWIN_CORNER, COUNT(TWIN_CORNER)));
    VW_TRY(vw_furnish(scene, &world, FURNITURE, COUNT(FURNITURE)));
    for (int row = 0; row < COUNT(BOOK_ROWS); row++)
        VW_TRY(vw_add_books(scene, &BOOK_ROWS[row], (uint64_t)row));
    return vw_add_leaves(scene, -4.6, 3.3);
}

const vw_site VW_HALL = {"hall", build, {WAYPOINTS, COUNT(WAYPOINTS)}, 1400};
