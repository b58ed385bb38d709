/* Gradients, from the end of a chain back to its thetas and its points. */
#include "warp/chain.h"
#include "warp/tables.h"

#include <stdlib.h>

/* A stage's pass, with the points that go into it, and the memory of those and of its tables. */
typedef struct record {
    flow_pass pass;
    vw_buffers memory;
} record;

typedef struct recording {
    record *stages;
    int count;
} recording;

static void release_recording(recording *made)
{
    while (made->count > 0)
        vw_buffers_release(&made->stages[--made->count].memory);
    free(made->stages);
}

/* Moves the points up to the last stage, by the exact flow. */
static vw_status record_stages(const vw_chain *chain, recording *made)
{
    made->stages = calloc(chain->count, sizeof *made->stages);
    if (!made->stages)
        return VW_OUT_OF_MEMORY();
    for (int stage = 0; stage < chain->count; stage++) {
        record *own = &made->stages[made->count++];
        own->memory.context = chain->context;
        VW_TRY(vw_chain_start_pass(chain, stage, &own->memory, &own->pass));
        if (stage == 0)
            continue;
        VW_TRY(vw_take_points(&own->pass, chain->dtype, &own->memory, &own->pass.from));
        flow_pass before = made->stages[stage - 1].pass;
        before.solver = SOLVER_EXACT;
        before.to = own->pass.from;
        VW_TRY(vw_flow_run(chain->stages[stage - 1].space, chain->dtype, JOB_MOVE, &before));
    }
    return VW_OK;
}

vw_status vw_chain_check_theta_gradient(const vw_chain *chain, int stage, const vw_tensor *gradient,
                                        const char *name)
{
    return gradient ? vw_chain_check(chain, gradient, name, 2, chain->stages[stage].theta->shape)
                    : VW_OK;
}

vw_status vw_chain_pull(const vw_chain *chain, int stage, flow_pass *pass,
                        const vw_tensor *theta_gradient)
{
    const vw_warp *warp = &chain->stages[stage];
    if (!theta_gradient)
        return vw_flow_run(warp->space, chain->dtype, JOB_DIFFERENTIATE, pass);

    VW_SCRATCH(scratch, chain->context);
    VW_TRY(vw_exact_sums_take(&scratch, chain->dtype, chain->items, pass->table_size, chain->points,
                              GROWTH_BITS + 1, &pass->sums));
    VW_TRY(vw_flow_run(warp->space, chain->dtype, JOB_DIFFERENTIATE, pass));
    VW_TRY(vw_flow_run(warp->space, chain->dtype, JOB_ACCUMULATE, pass));

    total_pass total = {.sums = pass->sums};
    VW_TRY(VW_TAKE(&scratch, (size_t)chain->items * pass->table_size, &total.totals));
    VW_TRY(vw_each_total_sum(chain->context, &total, chain->items, pass->table_size));
    const vectors tables = {total.totals, pass->table_size, 1, true};
    return vw_tables_pull(warp->space, chain->items, tables, warp->time,
                          vw_vectors_of(theta_gradient));
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyser does not see a cleanup */
vw_status vw_chain_backward(const vw_chain *chain, const vw_chain_end *end,
                            const vw_tensor *const *theta_gradients,
                            const vw_tensor *points_gradient)
{
    static const vw_tensor *const none[VW_MAX_CHAIN];
    theta_gradients = theta_gradients ? theta_gradients : none;
    const int last = chain->count - 1;
    int earliest = points_gradient ? 0 : chain->count; /* stage whose points' gradient is needed */
    for (int stage = 0; stage <= last; stage++) {
        VW_TRY(vw_chain_check_theta_gradient(chain, stage, theta_gradients[stage],
                                             "one of theta_gradients"));
        earliest = theta_gradients[stage] ? min_int(earliest, stage) : earliest;
    }
    point_view between = {0}; /* that gradient, which each stage overwrites */
    if (points_gradient)
        VW_TRY(vw_chain_view(chain, points_gradient, "points_gradient", false, &between));
    if (earliest > last && !end->image.gradient.limbs)
        return VW_OK;

    VW_SCRATCH(scratch, chain->context);
    __attribute__((cleanup(release_recording))) recording made = {0};
    VW_TRY(record_stages(chain, &made));
    if (!points_gradient && earliest <= last)
        VW_TRY(vw_take_points(&made.stages[0].pass, chain->dtype, &scratch, &between));
    made.stages[last].pass.image = end->image;
    for (int stage = last; stage >= min_int(earliest, last); stage--) {
        flow_pass *pass = &made.stages[stage].pass;
        pass->to_gradient = stage == last ? end->points : between;
        pass->from_gradient = between;
        VW_TRY(vw_chain_pull(chain, stage, pass, theta_gradients[stage]));
    }
    return VW_OK;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
