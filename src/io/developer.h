/* From images as a sensor stores them to those of a pinhole camera. */
#ifndef VW_IO_DEVELOPER_H
#define VW_IO_DEVELOPER_H

#include "io/image.h"
#include "io/lens.h"

/* Starts as all zeros. Any number of threads may develop with it at once. */
typedef struct vw_developer {
    bool swaps_bytes, has_disparity; /* of depth in uint16 */
    vw_lens_point *depth_map, *color_map;
} vw_developer;

/* Sets the first two from a recording's first depth image, which is that of `path`. */
void vw_developer_examine(vw_developer *developer, const vw_image *depth, const char *path);

/* Makes the maps. */
vw_status vw_developer_prepare(vw_developer *developer, const vw_source_info *info);

void vw_developer_release(vw_developer *developer);

/* In place, for images of their cameras' sizes. `spare` is scratch, and may trade memory with
 * them. */
vw_status vw_develop_depth(const vw_developer *developer, vw_image *depth, vw_image *spare);
vw_status vw_develop_color(const vw_developer *developer, vw_image *color, vw_image *spare);

#endif
