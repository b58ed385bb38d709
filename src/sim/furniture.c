#include "sim/furniture.h"

#include "core/random.h"
#include "core/status.h"

/* Materials */

const vw_material VW_FLOORING = {VW_PATTERN_BOARDS, 0xdcae78, 0x6e4524, 0.12, false};
const vw_material VW_CREAM_PAPER = {VW_PATTERN_WALLPAPER, 0xf2e8d4, 0xc9b48e, 0.16, false};
const vw_material VW_SAGE_PAPER = {VW_PATTERN_WALLPAPER, 0xa9c0ae, 0xdde6d4, 0.21, false};
const vw_material VW_PAINT = {VW_PATTERN_MOTTLED, 0xfaf8f2, 0xebe7dc, 0.08, false};
static const vw_material OAK = {VW_PATTERN_WOOD, 0xdcb47c, 0xb98a52, 0.03, false};
static const vw_material WALNUT = {VW_PATTERN_WOOD, 0x96623c, 0x6c4226, 0.03, false};
static const vw_material BLACK = {VW_PATTERN_MOTTLED, 0x2c2d31, 0x3a3b40, 0.03, false};
static const vw_material BRASS = {VW_PATTERN_MOTTLED, 0xd2aa50, 0xb08838, 0.03, false};
static const vw_material CARDBOARD = {VW_PATTERN_MOTTLED, 0xcda672, 0xb8905c, 0.04, false};
static const vw_material TERRACOTTA = {VW_PATTERN_MOTTLED, 0xcf7448, 0xb05a36, 0.04, false};
static const vw_material GLAZE = {VW_PATTERN_MOSAIC, 0x24589c, 0xcfe2f2, 0.035, false};
static const vw_material ORANGE = {VW_PATTERN_MOTTLED, 0xf59a23, 0xe0641a, 0.03, false};
static const vw_material LEAF = {VW_PATTERN_MOTTLED, 0x2f7036, 0x68a548, 0.07, false};
static const vw_material BLUE_CLOTH = {VW_PATTERN_MOTTLED, 0x44688e, 0x5578a0, 0.015, false};
static const vw_material RED_CLOTH = {VW_PATTERN_MOTTLED, 0xb2463a, 0xc85e4a, 0.015, false};
static const vw_material YELLOW_CLOTH = {VW_PATTERN_MOSAIC, 0xdc9e24, 0xf7e6b4, 0.07, false};
static const vw_material TICKING = {VW_PATTERN_STRIPES, 0xf0e6d2, 0xc0604a, 0.06, false};
const vw_material VW_WOOL = {VW_PATTERN_RUG, 0x96302e, 0xead8b0, 0.3, false};
static const vw_material OIL_PAINTING = {VW_PATTERN_LANDSCAPE, 0x3a2a52, 0xf8c880, 0.2, false};
static const vw_material PRINT = {VW_PATTERN_MOSAIC, 0x14606e, 0xf6dcae, 0.09, false};
static const vw_material GLOBE = {VW_PATTERN_MOTTLED, 0x1c64b4, 0xb4d890, 0.05, false};
static const vw_material OUTDOORS = {VW_PATTERN_LANDSCAPE, 0x4a7c34, 0xcfe4f8, 0.35, true};
static const vw_material SCREEN = {VW_PATTERN_LANDSCAPE, 0x101c3c, 0x78b0dc, 0.12, true};
const vw_material VW_LAMPSHADE = {VW_PATTERN_STRIPES, 0xffeec4, 0xf2d8a0, 0.03, true};

static const vw_material BINDINGS[] = {
    {VW_PATTERN_SPINE, 0xa52f2c, 0xeed9a0, 0.011, false},
    {VW_PATTERN_SPINE, 0x27497e, 0xe8e4d8, 0.009, false},
    {VW_PATTERN_SPINE, 0x2e6e4e, 0xe2c878, 0.012, false},
    {VW_PATTERN_SPINE, 0xefe6d0, 0x40342c, 0.010, false},
    {VW_PATTERN_SPINE, 0xe0a030, 0x30282a, 0.013, false},
    {VW_PATTERN_SPINE, 0x3a3438, 0xd8b868, 0.010, false},
    {VW_PATTERN_SPINE, 0x5ea2b2, 0xfaf6ee, 0.012, false},
};

/* Pieces */

static const vw_part SOFA[] = {
    {BOX(BLUE_CLOTH, 0, 0.46, 0.1, 1.8, 0.82, 0.2), .rounding = 0.03},
    {BOX(BLUE_CLOTH, 0, 0.14, 0.1, 1.8, 0.2, 0.7), .rounding = 0.06},
    {BOX(BLUE_CLOTH, -0.88, 0.47, 0.1, 0.2, 0.86, 0.52), .rounding = 0.07}, /* arms */
    {BOX(BLUE_CLOTH, 0.88, 0.47, 0.1, 0.2, 0.86, 0.52), .rounding = 0.07},
    {BOX(BLUE_CLOTH, -0.39, 0.57, 0.29, 0.78, 0.68, 0.16), .rounding = 0.055}, /* cushions */
    {BOX(BLUE_CLOTH, 0.39, 0.57, 0.29, 0.78, 0.68, 0.16), .rounding = 0.055},
    {BOX(BLUE_CLOTH, -0.39, 0.28, 0.43, 0.77, 0.18, 0.46), .rounding = 0.08, .turn = {12, 0, 0}},
    {BOX(BLUE_CLOTH, 0.39, 0.28, 0.43, 0.77, 0.18, 0.46), .rounding = 0.08, .turn = {12, 0, 0}},
    {BOX(YELLOW_CLOTH, -0.56, 0.5, 0.42, 0.4, 0.13, 0.38), .rounding = 0.06, .turn = {25, 0, -25}},
    {BOX(TICKING, 0.55, 0.5, 0.42, 0.4, 0.13, 0.38), .rounding = 0.06, .turn = {28, 0, 20}},
    {CONE(WALNUT, -0.86, 0.8, 0, 0.04, 0.06, 0.11)},
    {CONE(WALNUT, 0.86, 0.8, 0, 0.04, 0.06, 0.11)},
    {CONE(WALNUT, -0.86, 0.14, 0, 0.04, 0.06, 0.11)},
    {CONE(WALNUT, 0.86, 0.14, 0, 0.04, 0.06, 0.11)},
};

static const vw_part COFFEE_TABLE[] = {
    {BOX(OAK, 0, 0, 0.38, 0.9, 0.46, 0.045), .rounding = 0.012},
    {CONE(OAK, -0.38, -0.16, 0, 0.035, 0.055, 0.39)},
    {CONE(OAK, 0.38, -0.16, 0, 0.035, 0.055, 0.39)},
    {CONE(OAK, -0.38, 0.16, 0, 0.035, 0.055, 0.39)},
    {CONE(OAK, 0.38, 0.16, 0, 0.035, 0.055, 0.39)},
    {BOX(PRINT, -0.2, 0, 0.425, 0.28, 0.21, 0.035), .turn = {0, 0, 12}},
    {BOX(BINDINGS[0], -0.21, 0, 0.46, 0.21, 0.15, 0.03), .turn = {0, 0, -15}},
    {CYLINDER(GLAZE, 0.22, 0.05, 0.425, 0.085, 0.1)},
};

static const vw_part FLOOR_LAMP[] = {
    {CYLINDER(BLACK, 0, 0, 0, 0.3, 0.035)},
    {CYLINDER(BRASS, 0, 0, 0, 0.04, 1.3)},
    {CONE(VW_LAMPSHADE, 0, 0, 1.25, 0.44, 0.28, 0.3)},
};

static const vw_part POUFFE[] = {
    {BOX(RED_CLOTH, 0, 0, 0, 0.46, 0.46, 0.38), .rounding = 0.1},
};

static const vw_part PAINTING[] = {
    {BOX(OIL_PAINTING, 0, 0.01, 0, 0.9, 0.02, 0.56)},
    {BOX(WALNUT, 0, 0.022, -0.04, 0.98, 0.044, 0.05)},
    {BOX(WALNUT, 0, 0.022, 0.55, 0.98, 0.044, 0.05)},
    {BOX(WALNUT, -0.465, 0.022, 0.01, 0.05, 0.044, 0.54)},
    {BOX(WALNUT, 0.465, 0.022, 0.01, 0.05, 0.044, 0.54)},
};

static const vw_part POSTER[] = {
    {BOX(BLACK, 0, 0.015, 0, 0.42, 0.03, 0.54)},
    {BOX(VW_PAINT, 0, 0.016, 0.02, 0.38, 0.032, 0.5)},
    {BOX(PRINT, 0, 0.017, 0.09, 0.27, 0.034, 0.36)},
};

static const vw_part WINDOW[] = {
    {BOX(OUTDOORS, 0, 0.005, 0.95, 1.2, 0.01, 1.15)},
    {BOX(VW_PAINT, 0, 0.08, 0.9, 1.36, 0.16, 0.05)}, /* sill and frame */
    {BOX(VW_PAINT, 0, 0.03, 2.08, 1.3, 0.06, 0.07)},
    {BOX(VW_PAINT, -0.615, 0.03, 0.95, 0.07, 0.06, 1.13)},
    {BOX(VW_PAINT, 0.615, 0.03, 0.95, 0.07, 0.06, 1.13)},
    {BOX(VW_PAINT, 0, 0.025, 0.95, 0.06, 0.05, 1.13)},
    {BOX(VW_PAINT, 0, 0.02, 1.62, 1.2, 0.04, 0.04)},
    {CONE(TERRACOTTA, -0.35, 0.09, 0.95, 0.08, 0.12, 0.1)}, /* a cactus */
    {BOX(LEAF, -0.35, 0.09, 1.01, 0.08, 0.08, 0.19), .rounding = 0.04},
    {BOX(BRASS, 0, 0.08, 2.24, 2.0, 0.03, 0.03), .rounding = 0.015}, /* curtains, fold by fold */
    {BOX(TICKING, -0.91, 0.08, 0.25, 0.12, 0.11, 2.0), .rounding = 0.05},
    {BOX(TICKING, -0.81, 0.1, 0.25, 0.12, 0.13, 2.0), .rounding = 0.05},
    {BOX(TICKING, -0.71, 0.08, 0.25, 0.12, 0.11, 2.0), .rounding = 0.05},
    {BOX(TICKING, 0.71, 0.08, 0.25, 0.12, 0.11, 2.0), .rounding = 0.05},
    {BOX(TICKING, 0.81, 0.1, 0.25, 0.12, 0.13, 2.0), .rounding = 0.05},
    {BOX(TICKING, 0.91, 0.08, 0.25, 0.12, 0.11, 2.0), .rounding = 0.05},
};

static const vw_part TABLE[] = {
    {BOX(OAK, 0, 0.36, 0.71, 1.15, 0.72, 0.04)}, {BOX(OAK, 0, 0.36, 0.63, 1.03, 0.6, 0.08)},
    {BOX(OAK, -0.5, 0.08, 0, 0.06, 0.06, 0.71)}, {BOX(OAK, 0.5, 0.08, 0, 0.06, 0.06, 0.71)},
    {BOX(OAK, -0.5, 0.64, 0, 0.06, 0.06, 0.71)}, {BOX(OAK, 0.5, 0.64, 0, 0.06, 0.06, 0.71)},
};

static const vw_part CHAIR[] = {
    {BOX(WALNUT, 0, 0, 0.4, 0.42, 0.42, 0.045)},
    {BOX(RED_CLOTH, 0, 0.015, 0.43, 0.38, 0.37, 0.055), .rounding = 0.025},
    {BOX(WALNUT, -0.185, 0.185, 0, 0.042, 0.042, 0.4)},
    {BOX(WALNUT, 0.185, 0.185, 0, 0.042, 0.042, 0.4)},
    {BOX(WALNUT, -0.185, -0.185, 0, 0.042, 0.042, 0.9)},
    {BOX(WALNUT, 0.185, -0.185, 0, 0.042, 0.042, 0.9)},
    {BOX(WALNUT, 0, -0.185, 0.77, 0.37, 0.03, 0.11)},
    {BOX(WALNUT, 0, -0.185, 0.6, 0.37, 0.03, 0.07)},
};

static const vw_part BREAKFAST[] = {
    {CONE(VW_PAINT, 0.05, 0, 0, 0.14, 0.3, 0.07)}, /* a bowl of oranges */
    {SPHERE(ORANGE, 0, 0.03, 0.05, 0.085)},
    {SPHERE(ORANGE, 0.09, 0.04, 0.05, 0.08)},
    {SPHERE(ORANGE, 0.055, -0.045, 0.05, 0.085)},
    {CONE(GLAZE, -0.3, -0.1, 0, 0.15, 0.09, 0.22)}, /* a jug and a cup */
    {CONE(VW_PAINT, -0.25, 0.18, 0, 0.07, 0.09, 0.09)},
    {BOX(YELLOW_CLOTH, 0.38, -0.1, 0, 0.19, 0.07, 0.27), .turn = {0, 0, 25}}, /* a packet */
};

static const vw_part VASE[] = {
    {SPHERE(GLAZE, 0, 0, -0.015, 0.2)},
    {CONE(GLAZE, 0, 0, 0.16, 0.06, 0.1, 0.12)},
};

static const vw_part BOOKCASE[] = {
    {BOX(WALNUT, 0, 0.03, 0, 1.0, 0.02, 1.85)},
    {BOX(WALNUT, -0.5, 0.18, 0, 0.04, 0.32, 1.85)},
    {BOX(WALNUT, 0.5, 0.18, 0, 0.04, 0.32, 1.85)},
    {BOX(WALNUT, 0, 0.175, 0, 0.96, 0.31, 0.09)},
    {BOX(WALNUT, 0, 0.175, 0.41, 0.96, 0.31, 0.035)},
    {BOX(WALNUT, 0, 0.175, 0.77, 0.96, 0.31, 0.035)},
    {BOX(WALNUT, 0, 0.175, 1.13, 0.96, 0.31, 0.035)},
    {BOX(WALNUT, 0, 0.175, 1.49, 0.96, 0.31, 0.035)},
    {BOX(WALNUT, 0, 0.185, 1.85, 1.08, 0.35, 0.04)},
    {BOX(TICKING, 0.28, 0.18, 0.09, 0.34, 0.26, 0.22), .rounding = 0.02},
    {SPHERE(TERRACOTTA, -0.32, 0.2, 0.795, 0.19)},
    {CONE(BRASS, 0.34, 0.2, 1.165, 0.14, 0.06, 0.22)},
};

static const vw_part SIDEBOARD[] = {
    {BOX(OAK, 0, 0.23, 0.12, 1.1, 0.42, 0.66)},
    {BOX(OAK, 0, 0.24, 0.78, 1.16, 0.46, 0.035)},
    {BOX(VW_PAINT, -0.27, 0.45, 0.15, 0.51, 0.02, 0.42)}, /* doors and drawers */
    {BOX(VW_PAINT, 0.27, 0.45, 0.15, 0.51, 0.02, 0.42)},
    {BOX(VW_PAINT, -0.27, 0.45, 0.6, 0.51, 0.02, 0.15)},
    {BOX(VW_PAINT, 0.27, 0.45, 0.6, 0.51, 0.02, 0.15)},
    {SPHERE(BRASS, -0.27, 0.475, 0.655, 0.04)},
    {SPHERE(BRASS, 0.27, 0.475, 0.655, 0.04)},
    {SPHERE(BRASS, -0.07, 0.475, 0.44, 0.04)},
    {SPHERE(BRASS, 0.07, 0.475, 0.44, 0.04)},
    {BOX(WALNUT, -0.48, 0.23, 0, 0.05, 0.36, 0.12)},
    {BOX(WALNUT, 0.48, 0.23, 0, 0.05, 0.36, 0.12)},
    {CONE(BRASS, 0.36, 0.24, 0.815, 0.16, 0.04, 0.06)}, /* a globe */
    {SPHERE(GLOBE, 0.36, 0.24, 0.865, 0.27)},
    {BOX(RED_CLOTH, -0.02, 0.24, 0.815, 0.28, 0.13, 0.17), .rounding = 0.025}, /* a radio */
    {CYLINDER(BLACK, 0.03, 0.305, 0.895, 0.11, 0.01), .turn = {90, 0, 0}},
};

static const vw_part DOOR[] = {
    {BOX(VW_PAINT, 0, 0.012, 0, 0.82, 0.024, 2.02)},
    {BOX(OAK, -0.45, 0.025, 0, 0.08, 0.05, 2.02)},
    {BOX(OAK, 0.45, 0.025, 0, 0.08, 0.05, 2.02)},
    {BOX(OAK, 0, 0.025, 2.02, 0.98, 0.05, 0.08)},
    {BOX(VW_PAINT, 0, 0.02, 0.2, 0.56, 0.04, 0.65), .rounding = 0.018},
    {BOX(VW_PAINT, 0, 0.02, 1.1, 0.56, 0.04, 0.75), .rounding = 0.018},
    {SPHERE(BRASS, 0.34, 0.05, 0.95, 0.065)},
};

static const vw_part CARTONS[] = {
    {BOX(CARDBOARD, 0, 0, 0, 0.48, 0.38, 0.4)},
    {BOX(CARDBOARD, 0.02, 0, 0.4, 0.36, 0.3, 0.28), .turn = {0, 0, 24}},
    {CYLINDER(TICKING, 0, 0, 0.68, 0.24, 0.14)},
};

static const vw_part DESK_THINGS[] = {
    {BOX(BLACK, 0, -0.15, 0, 0.22, 0.16, 0.015)}, /* a monitor and its keyboard */
    {BOX(BLACK, 0, -0.18, 0, 0.06, 0.04, 0.2)},
    {BOX(BLACK, 0, -0.15, 0.12, 0.56, 0.04, 0.35)},
    {BOX(SCREEN, 0, -0.13, 0.138, 0.53, 0.004, 0.317)},
    {BOX(VW_PAINT, 0, 0.15, 0, 0.38, 0.13, 0.02), .turn = {0, 0, 4}},
    {CONE(TERRACOTTA, 0.44, -0.14, 0, 0.14, 0.05, 0.24)}, /* a lamp */
    {CONE(VW_LAMPSHADE, 0.44, -0.14, 0.23, 0.25, 0.16, 0.17)},
    {BOX(BINDINGS[1], -0.42, 0.05, 0, 0.2, 0.27, 0.05), .turn = {0, 0, -8}},
    {BOX(BINDINGS[4], -0.42, 0.05, 0.05, 0.17, 0.23, 0.04), .turn = {0, 0, 10}},
};

static const vw_part WALL_SHELF[] = {
    {BOX(OAK, 0, 0.11, 0, 1.0, 0.22, 0.035)},
    {BOX(BLACK, -0.38, 0.08, -0.05, 0.03, 0.16, 0.05)},
    {BOX(BLACK, 0.38, 0.08, -0.05, 0.03, 0.16, 0.05)},
};

static const vw_part CHEST[] = {
    {BOX(WALNUT, 0, 0.23, 0, 0.7, 0.42, 0.95)},
    {BOX(OAK, 0, 0.45, 0.08, 0.62, 0.025, 0.26)},
    {BOX(OAK, 0, 0.45, 0.37, 0.62, 0.025, 0.26)},
    {BOX(OAK, 0, 0.45, 0.66, 0.62, 0.025, 0.24)},
    {BOX(BLACK, 0, 0.47, 0.2, 0.2, 0.03, 0.025), .rounding = 0.01},
    {BOX(BLACK, 0, 0.47, 0.49, 0.2, 0.03, 0.025), .rounding = 0.01},
    {BOX(BLACK, 0, 0.47, 0.77, 0.2, 0.03, 0.025), .rounding = 0.01},
};

static const vw_part BASKET[] = {
    {CONE(CARDBOARD, 0, 0, 0, 0.28, 0.36, 0.36)},
    {SPHERE(YELLOW_CLOTH, 0, 0, 0.22, 0.27)},
};

static const vw_part PLANT_POT[] = {
    {CONE(TERRACOTTA, 0, 0, 0, 0.26, 0.36, 0.36)},
    {CYLINDER(BLACK, 0, 0, 0.355, 0.31, 0.01)},
    {CONE(WALNUT, 0, 0, 0.36, 0.05, 0.03, 1.0)},
};

#define PIECE(name) [PIECE_##name] = {name, COUNT(name)}

static const struct piece {
    const vw_part *parts;
    int count;
} PIECES[] = {
    PIECE(SOFA),        PIECE(COFFEE_TABLE), PIECE(FLOOR_LAMP), PIECE(POUFFE), PIECE(PAINTING),
    PIECE(POSTER),      PIECE(WINDOW),       PIECE(TABLE),      PIECE(CHAIR),  PIECE(BREAKFAST),
    PIECE(VASE),        PIECE(BOOKCASE),     PIECE(SIDEBOARD),  PIECE(DOOR),   PIECE(CARTONS),
    PIECE(DESK_THINGS), PIECE(WALL_SHELF),   PIECE(CHEST),      PIECE(BASKET), PIECE(PLANT_POT),
};

vw_status vw_furnish(vw_scene *scene, const vw_pose *plan, const vw_placement *placements,
                     int count)
{
    for (const vw_placement *at = placements; at < placements + count; at++) {
        const vw_pose in_plan = pose_at(at->origin, (vw_vector){0, 0, at->heading});
        const vw_pose place = vw_pose_compose(plan, &in_plan);
        VW_TRY(vw_scene_add(scene, &place, PIECES[at->piece].parts, PIECES[at->piece].count));
    }
    return VW_OK;
}

vw_status vw_add_books(vw_scene *scene, const vw_book_row *row, uint64_t key)
{
    const vw_pose place = pose_at(row->origin, (vw_vector){0, 0, row->heading});
    double filled = 0;
    for (uint64_t number = 0;; number++) {
        const uint64_t book = random_bits(key, number);
        const double width = mix(0.025, 0.06, random_share(book, 0));
        const double depth = mix(0.17, 0.22, random_share(book, 1));
        const double height = mix(0.19, 0.29, random_share(book, 2));
        if (filled + width > row->length)
            return VW_OK;
        const vw_part part = {BOX(BINDINGS[random_bits(book, 3) % COUNT(BINDINGS)],
                                  filled + width / 2, depth / 2, 0, width, depth, height)};
        VW_TRY(vw_scene_add(scene, &place, &part, 1));
        filled += width;
    }
}

vw_status vw_add_leaves(vw_scene *scene, double x, double y)
{
    const int leaves = 22;
    const double golden_angle = 137.5;
    for (int leaf = 0; leaf < leaves; leaf++) {
        const double up = (double)leaf / (leaves - 1);
        const double stalk = mix(0.2, 0.06, up * up);
        const double blade = mix(0.22, 0.16, up);
        const vw_part parts[] = {
            {BOX(LEAF, stalk / 2, 0, 0, stalk, 0.012, 0.012)},
            {CYLINDER(LEAF, stalk + 0.4 * blade, 0, -0.05, blade, 0.01), .turn = {0, 40, 0}},
        };
        const vw_pose place = pose_at((vw_vector){x, y, mix(0.55, 1.35, up)},
                                      (vw_vector){0, mix(-10, -35, up), golden_angle * leaf});
        VW_TRY(vw_scene_add(scene, &place, parts, COUNT(parts)));
    }
    return VW_OK;
}
