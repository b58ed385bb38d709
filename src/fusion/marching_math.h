/* Marching cubes, one voxel at a time. A voxel owns the cell of which it is corner 0, and the
 * vertices on the three edges that leave it upwards. A first pass counts and numbers these within
 * each block; the host orders the blocks; a second pass writes the mesh. */
#ifndef VW_FUSION_MARCHING_MATH_H
#define VW_FUSION_MARCHING_MATH_H

#include "fusion/cube_table.h"
#include "fusion/voxel_grid.h"

/* A tile is a block's voxels with one more below and two more above, which is what its normals
 * need. Voxels seen too seldom are zero in it. */
enum {
    TILE_SIDE = BLOCK_SIDE + 3,
    TILE_VOXELS = TILE_SIDE * TILE_SIDE * TILE_SIDE,
    BLOCKS_AROUND = 27,
};

typedef struct tile {
    int32_t blocks[BLOCKS_AROUND];
    int32_t voxels[TILE_VOXELS];
} tile;

/* Numbers of vertices and of triangles. */
typedef struct mesh_counts {
    uint32_t vertices, triangles;
} mesh_counts;

/* What a voxel owns, and where that starts among its block's. */
typedef struct voxel_share {
    uint32_t edges : 3; /* a bit for each axis whose edge has a vertex */
    uint32_t first_vertex : 13;
    uint32_t first_triangle : 16;
} voxel_share;

typedef struct marching_pass {
    voxel_grid grid;
    int blocks;
    int min_weight;
    int max_jump;           /* in distance across an edge; see is_shadow() */
    const cube_case *cases; /* [CUBE_CASES] */
    voxel_share *shares;    /* [blocks][BLOCK_VOXELS] */
    mesh_counts *counts;    /* [blocks]; zero at the start */
    mesh_counts *firsts;    /* [blocks], where each block's part of the mesh starts */
    float *positions;       /* as in vw_mesh */
    float *normals;
    uint8_t *colors;
    uint32_t *triangles;
} marching_pass;

/* Keeps vertices this far, in voxels, from the ends of their edges, so that none coincide. */
#define END_CLEARANCE 0.002f

/* Whether any cell of the block can have an inside corner. */
VW_INLINE bool may_have_surface(const voxel_grid *grid, int block)
{
    bool any = false;
    for (int corner = 0; corner < CELL_CORNERS; corner++)
        any = any || grid->headers[grid->neighbours[CELL_CORNERS * block + corner]].has_inside;
    return any;
}

VW_INLINE void find_block_around(const voxel_grid *grid, int block, int which, tile *into)
{
    const block_header *at = &grid->headers[block];
    into->blocks[which] = block_table_find(&grid->table, at->x + which % 3 - 1,
                                           at->y + which / 3 % 3 - 1, at->z + which / 9 - 1);
}

/* The index in the voxel arrays of a place in the tile. */
VW_INLINE int locate(const tile *around, int place)
{
    /* From the first voxel of the lowest block around. */
    const unsigned x = (unsigned)place % TILE_SIDE + BLOCK_SIDE - 1;
    const unsigned y = (unsigned)place / TILE_SIDE % TILE_SIDE + BLOCK_SIDE - 1;
    const unsigned z = (unsigned)place / (TILE_SIDE * TILE_SIDE) + BLOCK_SIDE - 1;
    const int block = around->blocks[x / BLOCK_SIDE + 3 * (y / BLOCK_SIDE + 3 * (z / BLOCK_SIDE))];
    const unsigned in_block =
        x % BLOCK_SIDE + BLOCK_SIDE * (y % BLOCK_SIDE + BLOCK_SIDE * (z % BLOCK_SIDE));
    return BLOCK_VOXELS * block + (int)in_block;
}

VW_INLINE void load_tile_voxel(const marching_pass *pass, int place, tile *into)
{
    const int32_t voxel = pass->grid.voxels[locate(into, place)];
    into->voxels[place] = (voxel & MAX_COUNT) >= pass->min_weight ? voxel : 0;
}

VW_INLINE int tile_step(int axis)
{
    return axis == 0 ? 1 : axis == 1 ? TILE_SIDE : TILE_SIDE * TILE_SIDE;
}

VW_INLINE int corner_step(int corner)
{
    return (corner & 1) * tile_step(0) + (corner >> 1 & 1) * tile_step(1) +
           (corner >> 2) * tile_step(2);
}

VW_INLINE int voxel_coordinate(int voxel, int axis)
{
    return voxel >> BLOCK_SHIFT * axis & (BLOCK_SIDE - 1);
}

VW_INLINE int place_of(int voxel)
{
    int place = 0;
    for (int axis = 0; axis < 3; axis++)
        place += (voxel_coordinate(voxel, axis) + 1) * tile_step(axis);
    return place;
}

/* Behind a silhouette, voxels hidden by the object lie next to free space. The sign changes there
 * too, but with a jump that no surface seen at an angle gives. */
VW_INLINE bool is_shadow(const marching_pass *pass, const tile *around, int place)
{
    bool jumps = false;
    VW_UNROLL
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        VW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int from = around->voxels[place + corner_step(corner)] >> 16;
            const int to = around->voxels[place + corner_step(corner ^ 1 << axis)] >> 16;
            jumps |= to - from > pass->max_jump;
        }
    }
    return jumps;
}

/* Zero, a case with no triangles, for a cell that is not meshed. */
VW_INLINE int cell_case(const marching_pass *pass, const tile *around, int place)
{
    int inside = 0;
    bool seen = true;
    VW_UNROLL
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        const int32_t voxel = around->voxels[place + corner_step(corner)];
        inside |= (voxel < 0) << corner;
        seen &= voxel != 0;
    }
    const bool crossed = inside != 0 && inside != CUBE_CASES - 1;
    return seen && crossed && !is_shadow(pass, around, place) ? inside : 0;
}

/* An edge has a vertex if the surface crosses it and one of its four cells is meshed. */
VW_INLINE bool has_vertex(const marching_pass *pass, const tile *around, int place, int axis)
{
    if ((around->voxels[place] < 0) == (around->voxels[place + tile_step(axis)] < 0))
        return false;
    const int u = tile_step((axis + 1) % 3);
    const int v = tile_step((axis + 2) % 3);
    return cell_case(pass, around, place) || cell_case(pass, around, place - u) ||
           cell_case(pass, around, place - v) || cell_case(pass, around, place - u - v);
}

VW_INLINE int count_edges(unsigned edges)
{
    return (int)((edges & 1) + (edges >> 1 & 1) + (edges >> 2));
}

/* Returns the voxel's edges that have a vertex, and counts what it owns. */
VW_INLINE unsigned count_voxel(const marching_pass *pass, const tile *around, int voxel,
                               mesh_counts *owned)
{
    const int place = place_of(voxel);
    unsigned edges = 0;
    owned->triangles = 0;
    if (around->voxels[place] != 0) {
        VW_UNROLL
        for (int axis = 0; axis < 3; axis++)
            edges |= (unsigned)has_vertex(pass, around, place, axis) << axis;
        owned->triangles = pass->cases[cell_case(pass, around, place)].triangle_count;
    }
    owned->vertices = count_edges(edges);
    return edges;
}

VW_INLINE void record_share(const marching_pass *pass, int block, int voxel, unsigned edges,
                            mesh_counts before)
{
    const voxel_share share = {edges, before.vertices, before.triangles};
    pass->shares[BLOCK_VOXELS * block + voxel] = share;
}

VW_INLINE float tile_distance(const tile *around, int place)
{
    return (float)(around->voxels[place] >> 16);
}

/* The field's slope at a seen voxel: a central difference, or one-sided beside an unseen voxel. */
VW_INLINE float slope_at(const tile *around, int place, int axis)
{
    const int step = tile_step(axis);
    const int below = around->voxels[place - step] != 0;
    const int above = around->voxels[place + step] != 0;
    const float rise =
        tile_distance(around, place + above * step) - tile_distance(around, place - below * step);
    return below && above ? 0.5f * rise : rise;
}

VW_INLINE void write_color(const marching_pass *pass, const int ends[2], float fraction,
                           uint8_t color[3])
{
    float sum[3] = {0, 0, 0};
    float total = 0;
    for (int end = 0; end < 2; end++) {
        const uint32_t red_green = pass->grid.red_green[ends[end]];
        const uint32_t blue_count = pass->grid.blue_count[ends[end]];
        const float weight = (blue_count & MAX_COUNT) == 0 ? 0 : end ? fraction : 1 - fraction;
        sum[0] += weight * (float)(red_green >> 16);
        sum[1] += weight * (float)(red_green & 0xffff);
        sum[2] += weight * (float)(blue_count >> 16);
        total += weight * COLOR_ONE;
    }
    for (int channel = 0; channel < 3; channel++)
        color[channel] =
            total > 0 ? (uint8_t)fminf(rintf(sum[channel] / total), 255) : NO_COLOR_GREY;
}

VW_INLINE void write_vertex(const marching_pass *pass, const tile *around, int block, int voxel,
                            int along, size_t vertex)
{
    const int from = place_of(voxel);
    const int to = from + tile_step(along);
    const float rise = tile_distance(around, to) - tile_distance(around, from);
    const float crossing = -tile_distance(around, from) / rise;
    const float fraction = fminf(fmaxf(crossing, END_CLEARANCE), 1 - END_CLEARANCE);

    const block_header *header = &pass->grid.headers[block];
    const int block_position[3] = {header->x, header->y, header->z};
    float gradient[3];
    float squared_length = 0;
    VW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int whole = BLOCK_SIDE * block_position[axis] + voxel_coordinate(voxel, axis);
        const double position = whole + 0.5 + (axis == along ? fraction : 0);
        pass->positions[3 * vertex + axis] = (float)(position * pass->grid.voxel_size);
        /* Along the edge its own rise is used, which is never zero and always points outwards. */
        gradient[axis] = axis == along ? rise
                                       : (1 - fraction) * slope_at(around, from, axis) +
                                             fraction * slope_at(around, to, axis);
        squared_length += gradient[axis] * gradient[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        pass->normals[3 * vertex + axis] = gradient[axis] / sqrtf(squared_length);

    if (pass->colors) {
        const int ends[2] = {locate(around, from), locate(around, to)};
        write_color(pass, ends, fraction, pass->colors + 3 * vertex);
    }
}

/* The number of the vertex on the edge along `axis` from the voxel at `index`. */
VW_INLINE uint32_t vertex_number(const marching_pass *pass, int index, int axis)
{
    const voxel_share share = pass->shares[index];
    return pass->firsts[index / BLOCK_VOXELS].vertices + share.first_vertex +
           count_edges(share.edges & ((1U << axis) - 1));
}

VW_INLINE void write_voxel(const marching_pass *pass, const tile *around, int block, int voxel)
{
    const int index = BLOCK_VOXELS * block + voxel;
    const int place = place_of(voxel);
    const voxel_share share = pass->shares[index];
    for (int axis = 0; axis < 3; axis++)
        if (share.edges >> axis & 1)
            write_vertex(pass, around, block, voxel, axis, vertex_number(pass, index, axis));

    const cube_case *cube = &pass->cases[cell_case(pass, around, place)];
    const size_t first = (size_t)pass->firsts[block].triangles + share.first_triangle;
    for (int i = 0; i < 3 * cube->triangle_count; i++) {
        const int edge = cube->edges[i / 3][i % 3];
        const int owner = locate(around, place + corner_step(edge_corner(edge)));
        pass->triangles[3 * first + i] = vertex_number(pass, owner, edge_axis(edge));
    }
}

#endif
