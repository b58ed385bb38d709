#include "grid/scan.h"

#include "core/status.h"
#include "device/buffers.h"
#include "device/builtin.h"
#include "grid/scan_pass.h"

vw_status vw_scan(vw_context *context, int32_t *values, int count)
{
    if (!vw_on_gpu(context)) {
        int32_t sum = 0;
        for (int i = 0; i < count; i++) {
            const int32_t value = values[i];
            values[i] = sum;
            sum += value;
        }
        values[count] = sum;
        return VW_OK;
    }
    const int tiles = count / SCAN_TILE + 1; /* with room for the total */
    const int tiles_per_range = groups_of(tiles, SCAN_MAX_RANGES);
    const int ranges = groups_of(tiles, tiles_per_range);
    scan_pass pass = {.values = values, .count = count, .range = tiles_per_range * SCAN_TILE};
    vw_builtin kernel = {"grid/scan.cu", "sum_ranges", {ranges - 1}, .threads = {SCAN_THREADS}};
    VW_SCRATCH(scratch, context);
    if (ranges > 1) {
        VW_TRY(VW_TAKE(&scratch, ranges, &pass.range_sums));
        VW_TRY(vw_builtin_launch(context, &kernel, &pass));
    }
    kernel.name = "scan_ranges";
    kernel.groups[0] = ranges;
    return vw_builtin_launch(context, &kernel, &pass);
}
