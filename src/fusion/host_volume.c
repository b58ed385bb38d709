#include "fusion/host_volume.h"

#include "device/context.h"
#include "fusion/allocate.h"

#include <stdlib.h>

enum {
    BLOCK_BYTES = BLOCK_VOXELS * sizeof(int32_t),
    FURTHEST_BLOCK = (1 << (BLOCK_KEY_BITS - 1)) - 2, /* whose neighbours have keys of their own */
};

static int count_layers(const vw_host_volume *copy)
{
    return copy->has_color ? MAX_LAYERS : 1;
}

static int32_t *layer_of(const voxel_grid *grid, int layer)
{
    return layer == DISTANCE_COUNT ? grid->voxels
           : layer == RED_GREEN    ? grid->red_green
                                   : grid->blue_count;
}

static size_t layer_bytes(const vw_host_volume *copy)
{
    return (copy->count + 1) * BLOCK_BYTES;
}

void vw_host_volume_release(vw_host_volume *copy)
{
    free(copy->blocks);
    for (int layer = 0; layer < MAX_LAYERS; layer++)
        free(copy->layers[layer]);
    *copy = (vw_host_volume){0};
}

vw_status vw_host_volume_reserve(vw_host_volume *copy)
{
    copy->blocks = calloc(copy->count + 1, sizeof *copy->blocks);
    bool has_all = copy->blocks != NULL;
    for (int layer = 0; layer < count_layers(copy); layer++) {
        copy->layers[layer] = calloc(1, layer_bytes(copy));
        has_all = has_all && copy->layers[layer];
    }
    return has_all ? VW_OK : VW_OUT_OF_MEMORY();
}

int vw_compare_blocks(const void *left, const void *right)
{
    const int *a = ((const vw_placed_block *)left)->position;
    const int *b = ((const vw_placed_block *)right)->position;
    return a[2] != b[2] ? a[2] - b[2] : a[1] != b[1] ? a[1] - b[1] : a[0] - b[0];
}

vw_status vw_host_volume_take(const vw_volume *volume, vw_host_volume *copy)
{
    _Static_assert(sizeof(vw_placed_block) == sizeof(block_header), "one is read as the other");
    *copy =
        (vw_host_volume){volume->frames, volume->saw_color, .count = (size_t)volume->blocks - 1};
    VW_TRY(vw_host_volume_reserve(copy));
    for (int layer = 0; layer < count_layers(copy); layer++)
        VW_TRY(vw_download(volume->context, copy->layers[layer], layer_of(&volume->grid, layer),
                           layer_bytes(copy)));
    VW_TRY(vw_download(volume->context, copy->blocks, volume->grid.headers + 1,
                       copy->count * sizeof *copy->blocks));
    for (size_t i = 0; i < copy->count; i++)
        copy->blocks[i].index = (int)i + 1;
    qsort(copy->blocks, copy->count, sizeof *copy->blocks, vw_compare_blocks);
    return VW_OK;
}

/* Derives what the grid holds besides the voxels. */
static void describe_block(const vw_host_volume *copy, const vw_placed_block *block,
                           block_header *header, int32_t neighbours[CELL_CORNERS])
{
    const int *at = block->position;
    int32_t signs = 0;
    for (int i = 0; i < BLOCK_VOXELS; i++)
        signs |= copy->layers[DISTANCE_COUNT][(size_t)block->index * BLOCK_VOXELS + i];
    *header = (block_header){at[0], at[1], at[2], .has_inside = signs < 0};
    for (int corner = 0; corner < CELL_CORNERS; corner++) {
        const vw_placed_block wanted = {
            .position = {at[0] + (corner & 1), at[1] + (corner >> 1 & 1), at[2] + (corner >> 2)}};
        const vw_placed_block *found =
            bsearch(&wanted, copy->blocks, copy->count, sizeof wanted, vw_compare_blocks);
        neighbours[corner] = found ? found->index : 0;
    }
}

static vw_status upload_descriptions(const vw_host_volume *copy, const vw_volume *volume)
{
    const size_t blocks = copy->count + 1;
    block_header *headers = calloc(blocks, sizeof *headers);
    int32_t(*neighbours)[CELL_CORNERS] = calloc(blocks, sizeof *neighbours);
    vw_status status = headers && neighbours ? VW_OK : VW_OUT_OF_MEMORY();
    for (size_t i = 0; i < copy->count && status == VW_OK; i++) {
        const int index = copy->blocks[i].index;
        describe_block(copy, &copy->blocks[i], &headers[index], neighbours[index]);
    }
    if (status == VW_OK)
        status = vw_copy(volume->context, volume->grid.headers, headers, blocks * sizeof *headers);
    if (status == VW_OK)
        status = vw_copy(volume->context, volume->grid.neighbours, neighbours,
                         blocks * sizeof *neighbours);
    free(headers);
    free(neighbours);
    return status;
}

vw_status vw_host_volume_restore(const vw_host_volume *copy, vw_volume *volume)
{
    VW_TRY(vw_volume_clear(volume));
    VW_TRY(vw_volume_reserve(volume, copy->count + 1));
    for (int layer = 0; layer < count_layers(copy); layer++)
        VW_TRY(vw_copy(volume->context, layer_of(&volume->grid, layer), copy->layers[layer],
                       layer_bytes(copy)));
    VW_TRY(upload_descriptions(copy, volume));
    vw_volume_count_frame(volume, (int)copy->count + 1, false, copy->has_color);
    volume->frames = copy->frames;
    return vw_rebuild_table(volume->context, &volume->grid, volume->blocks);
}

/* All first bytes come first, then all second ones: alike bytes compress far better together. */
static void archive_words(vw_archive *archive, int32_t words[BLOCK_VOXELS])
{
    uint8_t planes[sizeof *words][BLOCK_VOXELS];
    uint8_t(*bytes)[sizeof *words] = (void *)words;
    const bool reads = vw_archive_reads(archive);
    for (size_t byte = 0; byte < sizeof *words && !reads; byte++)
        for (int i = 0; i < BLOCK_VOXELS; i++)
            planes[byte][i] = bytes[i][byte];
    VW_ARCHIVE(archive, planes);
    for (size_t byte = 0; byte < sizeof *words && reads; byte++)
        for (int i = 0; i < BLOCK_VOXELS; i++)
            bytes[i][byte] = planes[byte][i];
}

vw_status vw_host_volume_archive(vw_archive *archive, vw_host_volume *copy)
{
    const bool reads = vw_archive_reads(archive);
    VW_ARCHIVE(archive, copy->frames);
    vw_archive_check(archive, copy->frames >= 0 && copy->frames < MAX_FRAMES, "a count");
    vw_archive_flag(archive, &copy->has_color);
    vw_archive_count(archive, &copy->count, (size_t)count_layers(copy) * BLOCK_BYTES);
    if (reads && vw_archive_check(archive, copy->count < MAX_BLOCKS, "the number of blocks"))
        VW_TRY(vw_host_volume_reserve(copy));
    for (size_t i = 0; i < copy->count && vw_archive_status(archive) == VW_OK; i++) {
        vw_placed_block *block = &copy->blocks[i];
        for (int axis = 0; axis < 3; axis++)
            vw_archive_int(archive, &block->position[axis], -FURTHEST_BLOCK, FURTHEST_BLOCK);
        vw_archive_check(archive, i == 0 || vw_compare_blocks(block - 1, block) < 0,
                         "the order of the blocks");
        block->index = reads ? (int)i + 1 : block->index;
    }
    for (int layer = 0; layer < count_layers(copy); layer++)
        for (size_t i = 0; i < copy->count && vw_archive_status(archive) == VW_OK; i++)
            archive_words(archive,
                          copy->layers[layer] + (size_t)copy->blocks[i].index * BLOCK_VOXELS);
    return vw_archive_status(archive);
}
