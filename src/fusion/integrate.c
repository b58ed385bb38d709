#include "fusion/integrate.h"

#include "core/status.h"
#include "device/builtin.h"

enum {
    GROUPS_PER_MULTIPROCESSOR = 16 /* as many as one holds at a time */
};

vw_status vw_integrate(vw_context *context, const voxel_grid *grid, const frame_maps *maps,
                       viewpoint *view)
{
    const integrate_pass pass = {*grid, view, *maps};
    if (!vw_on_gpu(context)) {
        VW_SIMD_PICK(vw_integrate_cpu, context->simd)(context->pool, &pass);
        return VW_OK;
    }
    /* The host does not know the counts yet, so the launches are sized without them. */
    const vw_builtin select = {
        .program = VW_INTEGRATE_KERNELS,
        .name = "integrate_select",
        .groups = {groups_of(grid->capacity, SELECT_THREADS)},
        .threads = {SELECT_THREADS},
    };
    const vw_builtin update = {
        .program = VW_INTEGRATE_KERNELS,
        .name = "integrate_blocks",
        .groups = {GROUPS_PER_MULTIPROCESSOR * context->record.info.multiprocessors},
        .threads = {INTEGRATE_THREADS},
    };
    VW_TRY(vw_builtin_launch(context, &select, &pass));
    return vw_builtin_launch(context, &update, &pass);
}
