/* What scenes are furnished with, in metres and degrees. A piece stands on z = 0 and faces +y; if
 * it goes against a wall, its back is at y = 0. */
#ifndef VW_SIM_FURNITURE_H
#define VW_SIM_FURNITURE_H

#include "sim/scene.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Rows of a table of parts. Each is placed by the middle of its underside, as it stands before it
 * is turned. */
#define PART(form, finish, x, y, z, size_x, size_y, height)                                        \
    .shape = (form), .material = &(finish), .centre = {x, y, (z) + (height) / 2.0},                \
    .size = {size_x, size_y, height}
#define BOX(finish, x, y, z, width, depth, height)                                                 \
    PART(VW_SHAPE_BOX, finish, x, y, z, width, depth, height)
#define CONE(finish, x, y, z, bottom_diameter, top_diameter, height)                               \
    PART(VW_SHAPE_CONE, finish, x, y, z, bottom_diameter, top_diameter, height)
#define CYLINDER(finish, x, y, z, diameter, height)                                                \
    CONE(finish, x, y, z, diameter, diameter, height)
#define SPHERE(finish, x, y, z, diameter)                                                          \
    BOX(finish, x, y, z, diameter, diameter, diameter), .rounding = (diameter) / 2.0
#define PLANE(finish, x, y, z) PART(VW_SHAPE_HALF_SPACE, finish, x, y, z, 0, 0, 0)

extern const vw_material VW_FLOORING, VW_CREAM_PAPER, VW_SAGE_PAPER, VW_PAINT, VW_WOOL,
    VW_LAMPSHADE;

typedef enum vw_piece {
    PIECE_SOFA,
    PIECE_COFFEE_TABLE,
    PIECE_FLOOR_LAMP,
    PIECE_POUFFE,
    PIECE_PAINTING,
    PIECE_POSTER,
    PIECE_WINDOW,
    PIECE_TABLE,
    PIECE_CHAIR,
    PIECE_BREAKFAST,
    PIECE_VASE,
    PIECE_BOOKCASE,
    PIECE_SIDEBOARD,
    PIECE_DOOR,
    PIECE_CARTONS,
    PIECE_DESK_THINGS,
    PIECE_WALL_SHELF,
    PIECE_CHEST,
    PIECE_BASKET,
    PIECE_PLANT_POT,
} vw_piece;

typedef struct vw_placement {
    vw_piece piece;
    vw_vector origin;
    double heading; /* anticlockwise; at 0 it faces north, at 90 west */
} vw_placement;

/* `plan` takes the placements' frame to the world. */
vw_status vw_furnish(vw_scene *scene, const vw_pose *plan, const vw_placement *placements,
                     int count);

typedef struct vw_book_row {
    vw_vector origin; /* of the first book's back corner */
    double heading, length;
} vw_book_row;

/* Books of random sizes and bindings, side by side along x. */
vw_status vw_add_books(vw_scene *scene, const vw_book_row *row, uint64_t key);

/* Round leaves on stalks, in a spiral up the stem of a plant pot. */
vw_status vw_add_leaves(vw_scene *scene, double x, double y);

#endif
