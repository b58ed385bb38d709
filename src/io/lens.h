/* A camera with the distortion of its lens, and images without it. */
#ifndef VW_IO_LENS_H
#define VW_IO_LENS_H

#include <voxweld/source.h>

/* What is not known is zero. */
typedef struct vw_lens {
    vw_camera camera;
    double distortion[VW_DISTORTION_TERMS];
} vw_lens;

bool vw_distorts(const double distortion[VW_DISTORTION_TERMS]);

/* Where the lens puts a pixel of the pinhole camera. */
typedef struct vw_lens_point {
    float x, y;
} vw_lens_point;

/* Makes the table of those, [height][width], for the caller to free; or null if nothing moves. */
vw_status vw_lens_map(const vw_lens *lens, vw_lens_point **map);

/* Both are packed, and of the map's size. Depth takes the nearest reading, since a blend of two
 * surfaces lies on neither, and is missing where the lens saw nothing. */
void vw_undistort_depth(const vw_lens_point *map, const vw_tensor *from, const vw_tensor *to);
void vw_undistort_color(const vw_lens_point *map, const vw_tensor *from, const vw_tensor *to);

#endif
