/* A user's chain of warps, checked, and the passes through all of it. */
#ifndef VW_WARP_CHAIN_H
#define VW_WARP_CHAIN_H

#include <voxweld/warp.h>

#include "device/context.h"
#include "warp/flow.h"
#include "warp/space.h"

enum {
    VW_MAX_CHAIN = 64,
    VW_MAX_POINTS = 0x7ff00000, /* in an item, and thread blocks in all */
};

typedef struct vw_chain {
    vw_warp stages[VW_MAX_CHAIN];
    int count;
    vw_context *context;
    vw_dtype dtype;
    int dimension, items;

    /* Where the points come from, once that is known. */
    int points;
    point_view from;
    lattice grid;
} vw_chain;

/* `single` names an operation that takes no more than one warp, or is null. */
vw_status vw_chain_read(const vw_warp *warp, const char *single, vw_chain *chain);

/* On the device, of the chain's dtype, and of this shape. A null tensor is refused. */
vw_status vw_chain_check(const vw_chain *chain, const vw_tensor *tensor, const char *name, int rank,
                         const int64_t *shape);

vw_status vw_chain_set_points(vw_chain *chain, int64_t count);
vw_status vw_chain_read_points(vw_chain *chain, const vw_tensor *points);

/* [B, P, n], or with `may_be_last` [B, P, 1]. */
vw_status vw_chain_view(const vw_chain *chain, const vw_tensor *tensor, const char *name,
                        bool may_be_last, point_view *view);

/* Scratch for a pass's [B, P, n]. */
vw_status vw_take_points(const flow_pass *pass, vw_dtype dtype, vw_buffers *scratch,
                         point_view *view);

/* A stage's pass, with its solver, on the chain's own points. The second gives it its fields too.
 */
flow_pass vw_chain_pass(const vw_chain *chain, int stage);
vw_status vw_chain_start_pass(const vw_chain *chain, int stage, vw_buffers *scratch,
                              flow_pass *pass);

/* What a chain writes, or backward, where its gradient comes from. */
typedef struct vw_chain_end {
    point_view points;
    resampling image;
    point_view jacobians, log_determinants;
} vw_chain_end;

/* Takes the points through every stage, with JOB_MOVE or JOB_DIFFERENTIATE. */
vw_status vw_chain_run(const vw_chain *chain, flow_job job, const vw_chain_end *end);

/* Shaped like the stage's theta, or null. */
vw_status vw_chain_check_theta_gradient(const vw_chain *chain, int stage, const vw_tensor *gradient,
                                        const char *name);

/* The backward pass of one stage. `theta_gradient` may be null. */
vw_status vw_chain_pull(const vw_chain *chain, int stage, flow_pass *pass,
                        const vw_tensor *theta_gradient);

vw_status vw_chain_backward(const vw_chain *chain, const vw_chain_end *end,
                            const vw_tensor *const *theta_gradients,
                            const vw_tensor *points_gradient);

#endif
