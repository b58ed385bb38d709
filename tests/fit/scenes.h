/* Pictures, maps and series that are known exactly, none of them made by a CPAB warp. */
#ifndef VW_TESTS_FIT_SCENES_H
#define VW_TESTS_FIT_SCENES_H

#include <voxweld/fit.h>

#include "support/devices.h"

/* From the fixed frame to the moving one: a wave, a turn in x and y about `centre`, a change of
 * scale and a shift. */
typedef struct true_map {
    int dimension;
    double centre[3], wave, angle, scale, shift[3];
} true_map;

void apply_true_map(const true_map *map, const double *point, double *moved);

typedef enum contrast {
    PLAIN,
    INVERTED,
    FOLDED, /* light at both ends of the range, as another kind of scan may be */
} contrast;

/* A float32 picture of smooth random shapes, seen through `map` if that is given. */
vw_raster *paint_shapes(int dimension, const int64_t *shape, const true_map *map, contrast look);

/* The mean distance from the truth, at points that are well inside the fixed raster. */
double mean_error(const vw_deformation *deformation, const true_map *map, const vw_raster *fixed);

/* A deformation of [0, side] on each axis whose velocity is the same everywhere. */
vw_deformation *uniform_flow(vw_context *context, int dimension, double side,
                             const double *velocity, const vw_deformation_frames *frames);

bool have_same_field(const vw_deformation *a, const vw_deformation *b);

/* `count` series with the labels "early" and "late" in turn. Each has a tall bump at a random time,
 * and a low one before or after that. Their lengths are from `shortest` to `longest`. */
vw_series_set *make_bumps(uint64_t seed, int count, int shortest, int longest, int channels);

/* A vw_progress_fn whose `user` counts down the calls that it allows. */
bool cancel_after(void *user, int64_t done, int64_t total);

#endif
