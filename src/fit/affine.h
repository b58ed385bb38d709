/* Affine maps. */
#ifndef VW_FIT_AFFINE_H
#define VW_FIT_AFFINE_H

#include <voxweld/warp_space.h>

typedef struct vw_affine {
    int dimension;
    double linear[VW_WARP_MAX_DIMENSION][VW_WARP_MAX_DIMENSION];
    double offset[VW_WARP_MAX_DIMENSION];
} vw_affine;

vw_affine vw_affine_identity(int dimension);

/* From and to [n, n + 1], with the offset last. */
vw_affine vw_affine_unpack(int dimension, const double *rows);
void vw_affine_pack(const vw_affine *map, double *rows);

vw_affine vw_affine_then(vw_affine first, vw_affine second);

/* All NaN if the map is singular. */
vw_affine vw_affine_inverse(vw_affine map);

double vw_affine_determinant(vw_affine map);

bool vw_affine_is_finite(vw_affine map);

/* `moved` may be `point`. */
void vw_affine_apply(const vw_affine *map, const double *point, double *moved);

/* Changes the offset so that `point` goes to `target`. */
void vw_affine_pin(vw_affine *map, const double *point, const double *target);

#endif
