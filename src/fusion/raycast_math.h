/* Casting rays at the volume. A ray's parameter is depth along the camera's z, in metres. */
#ifndef VW_FUSION_RAYCAST_MATH_H
#define VW_FUSION_RAYCAST_MATH_H

#include "fusion/sample_math.h"

enum {
    RANGE_TILE = 8, /* pixels along the side of a tile that shares one range of depths */
    BOUND_THREADS = 128,
    RAY_GROUP_WIDTH = 8, /* of a GPU thread block, so that a warp's rays are 8 by 4 */
    RAY_GROUP_HEIGHT = 8,
};

/* The depths between which a tile's rays can meet a surface, in voxels. Both ends are found as
 * maxima from zero: the near one is kept as its distance short of MAX_RAY_VOXELS. */
typedef struct ray_range {
    int near_margin, far;
} ray_range;

enum {
    MAX_RAY_VOXELS = 100000 /* beyond this, single precision could not take the shortest step */
};

/* The surface that a camera sees. A surfel is a unit normal in the camera's axes, then the depth;
 * all four are zero where the ray met nothing. */
typedef struct surfel_map {
    pinhole camera;
    float *surfels; /* [height][width][4] */
} surfel_map;

typedef struct raycast_pass {
    voxel_grid grid;
    const viewpoint *view;
    surfel_map target;
    ray_range *ranges; /* [tiles down][tiles across] */
    int32_t *window;   /* the CPU's memory for a block_window */
    float max_depth;
} raycast_pass;

/* Lengths along a ray, in voxels. */
#define OVERSHOOT 1.0f /* a step aims this far behind the surface, so as to find it at once */
#define BLOCK_EXIT_MARGIN 0.5f
#define MAX_CORRECTION 2.0f  /* by one of Newton's steps */
#define LAST_CORRECTION 0.5f /* after one this short, the error is of the second order */

/* The field holds distances along other cameras' rays, which may overstate the true one. */
#define STEP_CAUTION 0.8f

enum {
    MAX_NEWTON_STEPS = 5
};

VW_INLINE int tiles_across(const pinhole *camera)
{
    return groups_of(camera->width, RANGE_TILE);
}

/* A box in the camera's axes, as the tiles and the depths in voxels that it covers. */
typedef struct screen_box {
    vint left, right, top, bottom, near, far;
} screen_box;

VW_INLINE vint tile_of(vfloat pixel, int pixels)
{
    return vround(vclamp(pixel, 0, (float)(pixels - 1))) / RANGE_TILE;
}

/* The box of all the cells that have a corner in a block. */
VW_INLINE screen_box bound_block(const raycast_pass *pass, vfloat3 origin)
{
    const pinhole *camera = &pass->target.camera;
    const float voxel_size = (float)pass->grid.voxel_size;
    const float endless = 1e30f;
    vfloat3 low = vfloat3_make(vfloat_set(endless), vfloat_set(endless), vfloat_set(endless));
    vfloat3 high = vscale3(low, vfloat_set(-1));
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        const float offset[3] = {corner & 1 ? (float)BLOCK_SIDE : -1.0f,
                                 corner & 2 ? (float)BLOCK_SIDE : -1.0f,
                                 corner & 4 ? (float)BLOCK_SIDE : -1.0f};
        const vfloat3 p = move_point(&pass->view->to_camera, vadd3(origin, vfloat3_set(offset)));
        const vfloat x = p.x / p.z * camera->fx + camera->cx;
        const vfloat y = p.y / p.z * camera->fy + camera->cy;
        low = vfloat3_make(vmin(x, low.x), vmin(y, low.y), vmin(p.z, low.z));
        high = vfloat3_make(vmax(x, high.x), vmax(y, high.y), vmax(p.z, high.z));
    }
    /* A box that reaches behind the camera may appear anywhere. */
    const vmask in_front = low.z > 0.0f;
    screen_box box;
    box.left = tile_of(vkeep(in_front, low.x), camera->width);
    box.top = tile_of(vkeep(in_front, low.y), camera->height);
    box.right = tile_of(vselect(in_front, high.x, vfloat_set(endless)), camera->width);
    box.bottom = tile_of(vselect(in_front, high.y, vfloat_set(endless)), camera->height);
    box.near = vfloor(vclamp(low.z / voxel_size, 0, MAX_RAY_VOXELS));
    box.far = vfloor(vclamp(high.z / voxel_size, 0, MAX_RAY_VOXELS)) + 1;
    return box;
}

/* Widens the ranges of the tiles on which LANES blocks appear. A surface needs a negative voxel,
 * so other blocks do not count. */
VW_INLINE void bound_rays(const raycast_pass *pass, block_lanes blocks)
{
    const pinhole *camera = &pass->target.camera;
    const vfloat3 origin = block_origin(pass->view, blocks.position);
    vmask pending = blocks.has_inside &
                    is_block_in_view(&pass->grid, pass->view, camera, origin, pass->max_depth);
    if (!vany(pending))
        return;

    const screen_box box = bound_block(pass, origin);
    while (vany(pending)) {
        const int lane = vfirst(pending);
        for (int y = vint_lane(box.top, lane); y <= vint_lane(box.bottom, lane); y++) {
            for (int x = vint_lane(box.left, lane); x <= vint_lane(box.right, lane); x++) {
                ray_range *range = &pass->ranges[y * tiles_across(camera) + x];
                raise_to(&range->near_margin, MAX_RAY_VOXELS - vint_lane(box.near, lane));
                raise_to(&range->far, vint_lane(box.far, lane));
            }
        }
        pending = pending & (blocks.index != vint_lane(blocks.index, lane));
    }
}

/* Those of a packet of pixels, four to a row. */
typedef struct rays {
    vint pixel;
    vmask in_image;
    vfloat3 origin, direction; /* in the grid; the direction is in voxels for each metre of depth */
    vfloat3 slowness;          /* depth for each voxel along an axis */
    vfloat voxel_step;         /* depth for each voxel along the ray */
    vfloat depth, far;
    vfloat last_depth;
    vint last_voxel; /* the previous sample */
    block_cursor cursor;
    vmask marching;
    vmask entered;  /* they have just stepped into a solid */
    vfloat surface; /* and this is its depth, as far as is known */
    vmask found;
    vfloat3 outward;
} rays;

VW_INLINE vfloat3 ray_point(const rays *ray, vfloat depth)
{
    return vadd3(ray->origin, vscale3(ray->direction, depth));
}

VW_INLINE vfloat depth_to_block_face(vfloat point, vint block, vfloat direction, vfloat slowness)
{
    const vfloat from_middle = point - (vto_float(block * BLOCK_SIDE) + 0.5f * (BLOCK_SIDE - 1));
    return (0.5f * BLOCK_SIDE - vselect(direction > 0.0f, from_middle, -from_middle)) * slowness;
}

/* How far a ray can go from a sample without passing through a solid. */
VW_INLINE vfloat safe_step(const voxel_grid *grid, const rays *ray, vfloat3 point, vint voxel)
{
    const vint3 block = ray->cursor.position;
    const vfloat to_exit =
        vmin(vmin(depth_to_block_face(point.x, block.x, ray->direction.x, ray->slowness.x),
                  depth_to_block_face(point.y, block.y, ray->direction.y, ray->slowness.y)),
             depth_to_block_face(point.z, block.z, ray->direction.z, ray->slowness.z));

    const vfloat unknown = vfloat_set(0.5f * FULL_DISTANCE);
    const vfloat clearance = vselect(voxel == 0, unknown, vabs(voxel_distance(voxel)));
    const float voxels_per_unit = grid->truncation / ((float)grid->voxel_size * FULL_DISTANCE);
    const vfloat solid_thickness = vfloat_set(FULL_DISTANCE * voxels_per_unit);
    const vfloat voxels =
        vmin(clearance * (STEP_CAUTION * voxels_per_unit) + OVERSHOOT, solid_thickness);
    return vselect(ray->cursor.index == 0, to_exit + BLOCK_EXIT_MARGIN * ray->voxel_step,
                   voxels * ray->voxel_step);
}

/* A ray samples the voxel nearest to it. */
VW_INLINE vint3 next_voxels(const rays *ray)
{
    const vfloat3 point = ray_point(ray, ray->depth);
    const vint3 voxel = {vround(point.x), vround(point.y), vround(point.z)};
    return voxel;
}

/* Their indices in the voxel arrays. Rays that are not marching get arbitrary ones. */
VW_INLINE vint locate_samples(const raycast_pass *pass, rays *ray)
{
    const vint3 voxel = next_voxels(ray);
    seek(&pass->grid, pass->view, &ray->cursor, voxel, ray->marching);
    return BLOCK_VOXELS * ray->cursor.index + index_in_block(voxel.x, voxel.y, voxel.z);
}

/* Steps on from those samples. A ray stops once it has stepped into a solid or left its range. */
VW_INLINE void advance(const raycast_pass *pass, rays *ray, vint voxel)
{
    const vmask marching = ray->marching;
    const vfloat3 point = ray_point(ray, ray->depth);
    const vmask enters = marching & (voxel < 0) & (ray->last_voxel >= 0);

    /* Between the two samples; or, after an unseen one, back by this one's own distance. */
    const vfloat inside = voxel_distance(voxel);
    const vfloat depth_per_unit =
        vselect(ray->last_voxel > 0,
                (ray->depth - ray->last_depth) / (voxel_distance(ray->last_voxel) - inside),
                vfloat_set(pass->grid.truncation / FULL_DISTANCE));
    ray->surface = vselect(enters, ray->depth + inside * depth_per_unit, ray->surface);
    ray->entered = ray->entered | enters;

    ray->last_voxel = vselect_int(marching, voxel, ray->last_voxel);
    ray->last_depth = vselect(marching, ray->depth, ray->last_depth);
    ray->depth += vkeep(marching, safe_step(&pass->grid, ray, point, voxel));
    ray->marching = marching & vnot(enters) & (ray->depth < ray->far);
}

/* Newton's method on the trilinear field, for the rays that have entered a solid. Those that do not
 * settle on a front face grazed an edge or came from behind, and march on. */
VW_INLINE void refine(const raycast_pass *pass, rays *ray)
{
    vmask moving = ray->entered;
    vmask settled = vint_set(0) != 0;
    for (int step = 0; step < MAX_NEWTON_STEPS && vany(moving); step++) {
        const cell around =
            find_cell(&pass->grid, pass->view, &ray->cursor, ray_point(ray, ray->surface), moving);
        const field_sample sample = sample_distance(&pass->grid, &around);
        const vfloat slope = vdot3(sample.gradient, ray->direction) * ray->voxel_step;
        /* Where noise turns the slope round, the sign of the distance still shows the way. */
        const vfloat correction = sample.distance / vabs(slope);
        const float limit = MAX_CORRECTION / (float)(step + 1); /* breaks cycles between cells */
        moving = moving & sample.seen;
        ray->surface += vkeep(moving, vclamp(correction, -limit, limit) * ray->voxel_step);
        ray->outward = vselect3(moving, sample.gradient, ray->outward);
        const vmask arrived = moving & (vabs(correction) < LAST_CORRECTION);
        settled = settled | (arrived & (slope < 0.0f));
        moving = moving & vnot(settled);
    }
    ray->found = ray->found | settled;
    ray->marching = ray->entered & vnot(settled) & (ray->depth < ray->far);
    ray->entered = vint_set(0) != 0;
}

/* The packet's first pixel is (left, top). */
VW_INLINE rays start_rays(const raycast_pass *pass, int left, int top)
{
    const pinhole *camera = &pass->target.camera;
    const ray_range *range =
        &pass->ranges[top / RANGE_TILE * tiles_across(camera) + left / RANGE_TILE];
    const vint lane = vint_count_from(0);
    const vint x = left + (lane & 3);
    const vint y = top + (lane >> 2);
    const motion *to_grid = &pass->view->to_grid;
    const float voxel_size = (float)pass->grid.voxel_size;
    const vfloat crawl = vfloat_set(1e-9f); /* keeps the slowness finite along an axis */
    rays ray;
    ray.pixel = y * camera->width + x;
    ray.in_image = (x < camera->width) & (y < camera->height);
    ray.origin = vfloat3_set(to_grid->offset);
    ray.direction = move_direction(to_grid, back_project(camera, x, y, vfloat_set(1)));
    ray.slowness = vfloat3_make(1.0f / vmax(vabs(ray.direction.x), crawl),
                                1.0f / vmax(vabs(ray.direction.y), crawl),
                                1.0f / vmax(vabs(ray.direction.z), crawl));
    ray.voxel_step = 1.0f / vsqrt(vdot3(ray.direction, ray.direction));
    ray.depth = vfloat_set((float)(MAX_RAY_VOXELS - range->near_margin) * voxel_size);
    /* A surface at the greatest depth is found by a sample behind it. */
    ray.far = vmin(vfloat_set((float)range->far * voxel_size),
                   vfloat_set(pass->max_depth + pass->grid.truncation));
    ray.last_depth = ray.depth;
    ray.last_voxel = vint_set(0);
    ray.cursor = no_block();
    ray.marching = ray.in_image & (ray.depth < ray.far);
    ray.entered = ray.found = vint_set(0) != 0;
    ray.surface = vfloat_set(0);
    ray.outward = vfloat3_make(ray.surface, ray.surface, ray.surface);
    return ray;
}

VW_INLINE void store_surfels(const raycast_pass *pass, const rays *ray)
{
    const vmask found = ray->found & (ray->surface > 0.0f) & (ray->surface <= pass->max_depth);
    const vfloat3 normal =
        vkeep3(found, vnormalize3(move_direction(&pass->view->to_camera, ray->outward)));
    const vfloat4 surfel = {normal.x, normal.y, normal.z, vkeep(found, ray->surface)};
    vscatter4(pass->target.surfels, ray->pixel, ray->in_image, surfel);
}

#endif
