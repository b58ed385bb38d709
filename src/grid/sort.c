#include "grid/sort.h"

#include "core/status.h"
#include "device/builtin.h"
#include "grid/scan.h"
#include "grid/scan_pass.h"

static void sort_digit_on_cpu(const sort_pass *pass)
{
    int32_t places[DIGITS + 1] = {0};
    for (int i = 0; i < pass->count; i++)
        places[digit_of(pass, pass->keys[i]) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (int i = 0; i < pass->count; i++) {
        const int place = places[digit_of(pass, pass->keys[i])]++;
        pass->next_keys[place] = pass->keys[i];
        pass->next_order[place] = pass->order ? pass->order[i] : i;
    }
}

static vw_status sort_digit(vw_context *context, const sort_pass *pass)
{
    if (!vw_on_gpu(context)) {
        sort_digit_on_cpu(pass);
        return VW_OK;
    }
    vw_builtin kernel = {"grid/sort.cu", "count_digits", {pass->tiles}, .threads = {SORT_THREADS}};
    VW_TRY(vw_builtin_launch(context, &kernel, pass));
    if (is_scanned(pass))
        VW_TRY(vw_scan(context, pass->places, DIGITS * pass->tiles));
    kernel.name = "place_keys";
    return vw_builtin_launch(context, &kernel, pass);
}

static vw_status take_arrays(vw_buffers *buffers, int count, vw_sorted *arrays)
{
    VW_TRY(VW_TAKE(buffers, count, &arrays->keys));
    return VW_TAKE(buffers, count, &arrays->order);
}

vw_status vw_sort(vw_buffers *buffers, const uint32_t *keys, int count, uint32_t greatest,
                  vw_sorted *sorted)
{
    int rounds = 1;
    while (rounds * DIGIT_BITS < 32 && greatest >> rounds * DIGIT_BITS)
        rounds++;
    VW_SCRATCH(scratch, buffers->context);
    sort_pass pass = {.keys = keys, .count = count, .tiles = (count - 1) / SORT_TILE + 1};
    const size_t spare_count = rounds > 1 ? count : 0;
    vw_sorted spare;
    VW_TRY(take_arrays(buffers, count, sorted));
    /* One allocation, since each may be a call to a framework's allocator. */
    VW_TRY(VW_TAKE(&scratch, 2 * spare_count + DIGITS * (size_t)pass.tiles + 1, &spare.order));
    spare.keys = (uint32_t *)spare.order + spare_count;
    pass.places = spare.order + 2 * spare_count;
    for (int left = rounds; left > 0; left--) {
        const vw_sorted *next = left % 2 ? sorted : &spare;
        pass.next_keys = next->keys;
        pass.next_order = next->order;
        VW_TRY(sort_digit(buffers->context, &pass));
        pass.keys = next->keys;
        pass.order = next->order;
        pass.shift += DIGIT_BITS;
    }
    return VW_OK;
}
