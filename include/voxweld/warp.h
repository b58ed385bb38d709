/* CPAB warps of points and images, and their gradients. docs/warp.md is the guide.
 *
 * A warp is the flow of a field of a vw_warp_space. Calls take a batch of B of them, in n
 * dimensions with d parameters. Tensors are on the space's device, and may have any strides, so
 * libcpab's [B, n, P] is a view. They have theta's dtype, float32 or float64, unless another is
 * given. Points going in are [B, P, n], or [P, n] for the same in every item.
 *
 * The caller provides every output, which must not overlap an input unless that is allowed below.
 * Work is queued on the context's current stream, with no wait for the device. The same input gives
 * the same bits on a device, at any thread count.
 *
 * A point that is not finite gives NaN. So does one whose path is too long to follow, as that of an
 * absurd theta is. If such a point has a gradient other than zero, its item's gradient to theta is
 * NaN too. */
#ifndef VOXWELD_WARP_H
#define VOXWELD_WARP_H

#include <voxweld/warp_space.h>

/* The last two take equal steps and ignore the cells' faces. They affect the positions of forward
 * calls only: every derivative is that of the exact flow. */
typedef enum vw_solver {
    VW_SOLVER_EXACT,
    VW_SOLVER_MIDPOINT,
    /* Each step is the exponential of the cell that it starts in. Outside the domain, the field
     * goes on as in the nearest box, continuous or not. */
    VW_SOLVER_LIBCPAB,
} vw_solver;

typedef struct vw_warp {
    size_t size;
    vw_warp_space *space;
    const vw_tensor *theta; /* [B, d] */
    double time;            /* 1 by default; the negative gives the inverse */
    vw_solver solver;
    int steps; /* of the last two solvers; 50 by default */
    /* If not null, a warp to apply after this one, which may have one of its own, to 64 in all.
     * They must have the same context, dimension, dtype and B. */
    const struct vw_warp *then;
} vw_warp;

VW_API void vw_warp_init(vw_warp *warp, size_t size);

static inline vw_warp vw_warp_of(vw_warp_space *space, const vw_tensor *theta)
{
    vw_warp warp;
    vw_warp_init(&warp, sizeof warp);
    warp.space = space;
    warp.theta = theta;
    return warp;
}

/* Writes the cell of each point, [P, n] in either dtype, to int32 [P]; -1 for one that is not
 * finite. On a face it is any of the cells that meet there, and outside, one of the nearest box. */
VW_API vw_status vw_warp_cells(vw_warp_space *space, const vw_tensor *points,
                               const vw_tensor *cells);

/* The field at the points, whatever the time: [B, P, n], or [B, P, 1] for the last component alone.
 * For a single warp. */
VW_API vw_status vw_warp_velocity(const vw_warp *warp, const vw_tensor *points,
                                  const vw_tensor *velocities);

/* `velocities_gradient` is shaped like `velocities`. `theta_gradient` is [B, d], and
 * `points_gradient` [B, P, n] even if the points are shared. Either may be null. On a face, the
 * latter is that of any cell that meets there. */
VW_API vw_status vw_warp_velocity_backward(const vw_warp *warp, const vw_tensor *points,
                                           const vw_tensor *velocities_gradient,
                                           const vw_tensor *theta_gradient,
                                           const vw_tensor *points_gradient);

/* `moved` is [B, P, n], and may be `points`; or [B, P, 1] for the last coordinate alone. */
VW_API vw_status vw_warp_points(const vw_warp *warp, const vw_tensor *points,
                                const vw_tensor *moved);

/* `moved_gradient` is shaped like `moved`. `theta_gradients` has a [B, d] for each warp of the
 * chain, and `points_gradient` is [B, P, n] even if the points are shared. Any of these may be
 * null. The cost does not grow with the number of parameters. */
VW_API vw_status vw_warp_points_backward(const vw_warp *warp, const vw_tensor *points,
                                         const vw_tensor *moved_gradient,
                                         const vw_tensor *const *theta_gradients,
                                         const vw_tensor *points_gradient);

/* `path` is [B, F, P, n], and frame f is the points at (f + 1) / F of the time. A solver with steps
 * takes steps / F to a frame, rounded up. For a single warp. */
VW_API vw_status vw_warp_trajectory(const vw_warp *warp, const vw_tensor *points,
                                    const vw_tensor *path);

/* `jacobians` is [B, P, n, n], where [i, j] is the derivative of moved coordinate i by coordinate
 * j. `log_determinants` is [B, P]. Either may be null. */
VW_API vw_status vw_warp_jacobian(const vw_warp *warp, const vw_tensor *points,
                                  const vw_tensor *jacobians, const vw_tensor *log_determinants);

/* For a single warp in one dimension, where the Jacobian is the log-determinant's exponential.
 * `log_determinants_gradient` is [B, P], and the last two are as in vw_warp_velocity_backward(). */
VW_API vw_status vw_warp_log_determinant_backward(const vw_warp *warp, const vw_tensor *points,
                                                  const vw_tensor *log_determinants_gradient,
                                                  const vw_tensor *theta_gradient,
                                                  const vw_tensor *points_gradient);

/* The derivatives of the moved points by theta: [B, P, n, d], densely packed. For a single warp. */
VW_API vw_status vw_warp_theta_jacobian(const vw_warp *warp, const vw_tensor *points,
                                        const vw_tensor *jacobians);

typedef struct vw_resample_options {
    size_t size;
    /* Take the nearest sample, with halves rounded up, and not a multilinear blend. The data and
     * the output may then have any one dtype, as labels do. There is no backward call for it. */
    bool nearest;
    /* The data is zero beyond its samples. By default it goes on as at the nearest of them. */
    bool zero_outside;
    /* If given, the output is [B, C, P], for these points. With a time of zero that is plain
     * interpolation. */
    const vw_tensor *points;
} vw_resample_options;

VW_API void vw_resample_options_init(vw_resample_options *options, size_t size);

static inline vw_resample_options vw_resample_defaults(void)
{
    vw_resample_options options;
    vw_resample_options_init(&options, sizeof options);
    return options;
}

/* output(x) = data(warp(x)), with no grid in memory. `data` is [B or 1, C, X1 .. Xn] and `output`
 * [B, C, Y1 .. Yn], with the first coordinate along the first of those axes. The samples of each
 * are evenly spaced from the domain's lower side to its upper one; a lone sample is at the lower.
 * In a chain the output spans the first domain and the data the last. With `nearest`, a point that
 * gives NaN takes zero. Null options are the defaults. */
VW_API vw_status vw_warp_resample(const vw_warp *warp, const vw_tensor *data,
                                  const vw_resample_options *options, const vw_tensor *output);

/* `data_gradient` is shaped like the data, and the last two are as in vw_warp_points_backward();
 * `points_gradient` needs the options' points. Any of the three may be null. Where the data goes on
 * as at its edge, its slope across that edge is zero. */
VW_API vw_status vw_warp_resample_backward(const vw_warp *warp, const vw_tensor *data,
                                           const vw_resample_options *options,
                                           const vw_tensor *output_gradient,
                                           const vw_tensor *data_gradient,
                                           const vw_tensor *const *theta_gradients,
                                           const vw_tensor *points_gradient);

#endif
