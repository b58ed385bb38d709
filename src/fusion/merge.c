/* Volumes are merged on the host, one at a time, as lists of blocks in the order of position. */
#include "core/array.h"
#include "fusion/fusion.h"

#include <string.h>

/* Rounded to the nearest. */
static int weighted_mean(int a, int a_count, int b, int b_count)
{
    const double total = a_count + b_count;
    return total ? (int)lround(((double)a * a_count + (double)b * b_count) / total) : 0;
}

static int high(int32_t word)
{
    return (int)((uint32_t)word >> 16);
}

static int low(int32_t word)
{
    return word & MAX_COUNT;
}

static int32_t word_of(int high_part, int low_part)
{
    return (int32_t)((uint32_t)high_part << 16 | (uint32_t)min_int(low_part, MAX_COUNT));
}

static void add_block(vw_host_volume *sum, int to, const vw_host_volume *part, int from)
{
    for (size_t i = 0; i < BLOCK_VOXELS; i++) {
        const size_t own = (size_t)to * BLOCK_VOXELS + i, other = (size_t)from * BLOCK_VOXELS + i;
        const int32_t a = sum->layers[DISTANCE_COUNT][own], b = part->layers[DISTANCE_COUNT][other];
        sum->layers[DISTANCE_COUNT][own] =
            word_of(weighted_mean(a >> 16, low(a), b >> 16, low(b)), low(a) + low(b));
        if (!part->has_color)
            continue;
        int32_t *red_green = &sum->layers[RED_GREEN][own], *blue = &sum->layers[BLUE_COUNT][own];
        const int32_t more_red_green = part->layers[RED_GREEN][other];
        const int32_t more_blue = part->layers[BLUE_COUNT][other];
        const int count = low(*blue), more = low(more_blue);
        *red_green = word_of(weighted_mean(high(*red_green), count, high(more_red_green), more),
                             weighted_mean(low(*red_green), count, low(more_red_green), more));
        *blue = word_of(weighted_mean(high(*blue), count, high(more_blue), more), count + more);
    }
}

/* Returns how many blocks the two have together, and unless `sum` is null fills those in. */
static size_t join_blocks(const vw_host_volume *a, const vw_host_volume *b, vw_host_volume *sum)
{
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a->count || j < b->count; count++) {
        const int order = i == a->count   ? 1
                          : j == b->count ? -1
                                          : vw_compare_blocks(&a->blocks[i], &b->blocks[j]);
        if (sum) {
            const int index = (int)count + 1;
            sum->blocks[count] = order <= 0 ? a->blocks[i] : b->blocks[j];
            sum->blocks[count].index = index;
            if (order <= 0)
                add_block(sum, index, a, a->blocks[i].index);
            if (order >= 0)
                add_block(sum, index, b, b->blocks[j].index);
        }
        i += order <= 0;
        j += order >= 0;
    }
    return count;
}

static vw_status join_captures(const vw_capture *a, const vw_capture *b, vw_capture *sum)
{
    sum->volume = (vw_host_volume){
        .frames = (int64_t)fmin((double)(a->volume.frames + b->volume.frames), MAX_FRAMES - 1),
        .has_color = a->volume.has_color || b->volume.has_color,
        .count = join_blocks(&a->volume, &b->volume, NULL),
    };
    if (sum->volume.count >= MAX_BLOCKS)
        return VW_FAIL(VW_ERROR_MEMORY, "together they have too many blocks; use larger voxels");
    VW_TRY(vw_host_volume_reserve(&sum->volume));
    join_blocks(&a->volume, &b->volume, &sum->volume);

    sum->views = vw_array_create(a->view_count + b->view_count, sizeof *sum->views);
    if (!sum->views)
        return VW_OUT_OF_MEMORY();
    for (size_t i = 0; i < a->view_count + b->view_count; i++)
        sum->views[sum->view_count++] =
            i < a->view_count ? a->views[i] : b->views[i - a->view_count];
    return VW_OK;
}

static vw_status add_volume(const vw_volume *volume, vw_capture *total)
{
    VW_CAPTURE(earlier) = *total;
    VW_CAPTURE(part) = {0};
    *total = (vw_capture){0};
    VW_TRY(vw_capture_take(volume, &part));
    return join_captures(&earlier, &part, total);
}

/* The first one's, with room for them all. */
static vw_fusion_options options_for_all(vw_volume *const *volumes, int count)
{
    vw_fusion_options all = volumes[0]->options;
    all.memory_limit = 0;
    for (int i = 1; i < count; i++) {
        const vw_fusion_options *own = &volumes[i]->options;
        all.bounded &= own->bounded;
        for (int axis = 0; axis < 3; axis++) {
            all.bounds_min[axis] = fmin(all.bounds_min[axis], own->bounds_min[axis]);
            all.bounds_max[axis] = fmax(all.bounds_max[axis], own->bounds_max[axis]);
        }
    }
    return all;
}

vw_status vw_volume_merge(vw_context *context, vw_volume *const *volumes, int count,
                          vw_volume **merged)
{
    VW_REQUIRE(merged);
    *merged = NULL;
    VW_REQUIRE(context);
    VW_REQUIRE(volumes);
    if (count < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "count is %d; merging takes at least one volume", count);
    for (int i = 0; i < count; i++) {
        VW_REQUIRE(volumes[i]);
        const vw_volume_info *first = &volumes[0]->info, *own = &volumes[i]->info;
        if (own->voxel_size != first->voxel_size || own->truncation != first->truncation)
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "volume %d has a voxel_size of %g m and a truncation of %g, but the "
                           "first %g and %g; they must be the same",
                           i, own->voxel_size, own->truncation, first->voxel_size,
                           first->truncation);
    }
    VW_CAPTURE(total) = {0};
    for (int i = 0; i < count; i++)
        VW_TRY(add_volume(volumes[i], &total));
    const vw_fusion_options options = options_for_all(volumes, count);
    return vw_volume_of_capture(context, &options, &total, merged);
}
