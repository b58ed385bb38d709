/* The living room. In its tables, x points east and y north from the middle of the floor. */
#include "core/status.h"
#include "sim/furniture.h"
#include "sim/site.h"

#define EAST 2.25
#define WEST (-EAST)
#define NORTH 1.9
#define SOUTH (-NORTH)
#define CEILING 2.6
#define PLANT_X 1.62
#define PLANT_Y 1.42

static const vw_part SHELL[] = {
    {PLANE(VW_FLOORING, 0, 0, 0)},
    {PLANE(VW_PAINT, 0, 0, CEILING), .turn = {180, 0, 0}},
    {PLANE(VW_SAGE_PAPER, 0, NORTH, 0), .turn = {90, 0, 0}},
    {PLANE(VW_CREAM_PAPER, WEST, 0, 0), .turn = {90, 0, 90}},
    {PLANE(VW_CREAM_PAPER, 0, SOUTH, 0), .turn = {90, 0, 180}},
    {PLANE(VW_CREAM_PAPER, EAST, 0, 0), .turn = {90, 0, 270}},
    {BOX(VW_PAINT, 0, NORTH, 0, 2 * EAST, 0.04, 0.1)}, /* skirting boards */
    {BOX(VW_PAINT, 0, SOUTH, 0, 2 * EAST, 0.04, 0.1)},
    {BOX(VW_PAINT, EAST, 0, 0, 0.04, 2 * NORTH, 0.1)},
    {BOX(VW_PAINT, WEST, 0, 0, 0.04, 2 * NORTH, 0.1)},
    {BOX(VW_WOOL, -0.1, 0.35, 0, 2.1, 1.6, 0.012), .turn = {0, 0, 3}},
    {CONE(VW_LAMPSHADE, 0, 0, CEILING - 0.12, 0.3, 0.42, 0.12)},
};

static const vw_placement FURNITURE[] = {
    {PIECE_SOFA, {0, NORTH, 0}, 180},
    {PIECE_COFFEE_TABLE, {0.05, 0.55, 0.012}, 176},
    {PIECE_PAINTING, {0.25, NORTH, 1.12}, 180},
    {PIECE_POSTER, {-0.62, NORTH, 1.15}, 180},
    {PIECE_FLOOR_LAMP, {-1.28, 1.6, 0}, 0},
    {PIECE_PLANT_POT, {PLANT_X, PLANT_Y, 0}, 0},

    {PIECE_WINDOW, {EAST, -0.1, 0}, 90},
    {PIECE_TABLE, {EAST - 0.2, -0.15, 0}, 90},
    {PIECE_BREAKFAST, {EAST - 0.56, -0.15, 0.75}, 90},
    {PIECE_CHAIR, {1.62, 0.62, 0}, 168},
    {PIECE_CHAIR, {1.2, -0.42, 0}, -70},
    {PIECE_CARTONS, {1.88, -1.52, 0}, 20},

    {PIECE_BOOKCASE, {0.95, SOUTH, 0}, 0},
    {PIECE_SIDEBOARD, {-0.33, SOUTH, 0}, 0},
    {PIECE_VASE, {-0.72, SOUTH + 0.25, 0.815}, 0},
    {PIECE_PAINTING, {-0.33, SOUTH, 1.25}, 0},
    {PIECE_DOOR, {-1.65, SOUTH, 0}, 0},
    {PIECE_BASKET, {-0.95, SOUTH + 0.68, 0}, 0},

    {PIECE_CHEST, {WEST, -0.72, 0}, -90},
    {PIECE_VASE, {WEST + 0.24, -0.55, 0.95}, 0},
    {PIECE_POSTER, {WEST, -0.8, 1.3}, -90},
    {PIECE_TABLE, {WEST + 0.03, 0.45, 0}, -90},
    {PIECE_DESK_THINGS, {WEST + 0.39, 0.45, 0.75}, -90},
    {PIECE_CHAIR, {-1.35, 0.38, 0}, 110},
    {PIECE_WALL_SHELF, {WEST, 0.45, 1.42}, -90},
    {PIECE_POUFFE, {-1.85, 1.48, 0}, 25},
};

static const vw_book_row BOOK_ROWS[] = {
    {{0.47, SOUTH + 0.04, 0.09}, 0, 0.55}, {{0.47, SOUTH + 0.04, 0.445}, 0, 0.85},
    {{0.8, SOUTH + 0.04, 0.805}, 0, 0.62}, {{0.47, SOUTH + 0.04, 1.165}, 0, 0.66},
    {{0.62, SOUTH + 0.04, 1.525}, 0, 0.8}, {{WEST, 0.9, 1.455}, -90, 0.6},
};

static const vw_light LIGHTS[] = {
    {{0, 0, CEILING - 0.4}, {0.72, 0.68, 0.6}},
    {{EAST - 0.3, -0.1, 1.6}, {0.3, 0.34, 0.42}}, /* the window */
    {{-1.28, 1.5, 1.45}, {0.26, 0.2, 0.1}},       /* the floor lamp */
};

/* Anticlockwise from the sofa, looking across the room, and down or up by turns. */
static const vw_waypoint WAYPOINTS[] = {
    {{0.35, -0.55, 1.45}, {0.0, 1.9, 0.55}}, {{0.55, -0.25, 1.5}, {-1.3, 1.8, 0.8}},
    {{0.5, 0.1, 1.5}, {-2.1, 1.1, 0.75}},    {{0.25, 0.3, 1.45}, {-2.2, 0.0, 0.85}},
    {{-0.1, 0.3, 1.4}, {-2.0, -1.2, 0.55}},  {{-0.4, 0.25, 1.4}, {-1.1, -1.9, 0.6}},
    {{-0.55, 0.1, 1.5}, {0.0, -1.9, 0.9}},   {{-0.45, -0.15, 1.5}, {1.2, -1.8, 0.95}},
    {{-0.35, -0.4, 1.45}, {2.1, -1.1, 0.6}}, {{-0.25, -0.6, 1.5}, {2.2, -0.1, 0.9}},
    {{-0.1, -0.7, 1.5}, {2.0, 1.0, 0.7}},    {{0.1, -0.7, 1.45}, {1.1, 1.7, 0.45}},
};

static vw_status build(vw_scene *scene)
{
    const vw_pose world = vw_pose_identity();
    scene->low = (vw_vector){WEST, SOUTH, 0};
    scene->high = (vw_vector){EAST, NORTH, CEILING};
    scene->lights = LIGHTS;
    scene->light_count = COUNT(LIGHTS);
    VW_TRY(vw_scene_add(scene, &world, SHELL, COUNT(SHELL)));
    VW_TRY(vw_furnish(scene, &world, FURNITURE, COUNT(FURNITURE)));
    for (int row = 0; row < COUNT(BOOK_ROWS); row++)
        VW_TRY(vw_add_books(scene, &BOOK_ROWS[row], (uint64_t)row));
    return vw_add_leaves(scene, PLANT_X, PLANT_Y);
}

const vw_site VW_ROOM = {"room", build, {WAYPOINTS, COUNT(WAYPOINTS)}, 450};
