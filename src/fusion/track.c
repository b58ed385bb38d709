#include "fusion/track.h"

#include <voxweld/fusion.h>

#include "device/builtin.h"

#include <assert.h>

static_assert((int)TRACKED == VW_TRACKING_OK && (int)LOST_NO_DEPTH == VW_TRACKING_NO_DEPTH &&
                  (int)LOST_NO_OVERLAP == VW_TRACKING_NO_OVERLAP &&
                  (int)LOST_NOT_CONVERGED == VW_TRACKING_NOT_CONVERGED,
              "kernels cannot read the public header");

size_t vw_track_scratch_bytes(const vw_context *context, int height)
{
    if (vw_on_gpu(context)) /* two sets, which take turns */
        return 2 * sizeof(float[SUMS]) * context->record.info.multiprocessors;
    return sizeof(double[SUMS]) * groups_of(height, TRACK_BAND_ROWS);
}

vw_status vw_track(vw_context *context, const track_pass *pass)
{
    if (!vw_on_gpu(context)) {
        VW_SIMD_PICK(vw_track_cpu, context->simd)(context->pool, pass);
        return VW_OK;
    }
    const vw_builtin kernel = {
        .program = VW_TRACK_KERNELS,
        .name = pass->levels[COARSEST].brightness ? "track_with_color" : "track",
        .groups = {context->record.info.multiprocessors},
        .threads = {TRACK_THREADS},
        .cooperative = true,
    };
    return vw_builtin_launch(context, &kernel, pass);
}
