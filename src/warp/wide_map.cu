/* A dense map with long rows, times a batch of vectors. A thread block has a tile of rows and
 * items, so that each value that it reads serves all those items. Its warps share out the columns,
 * which keeps a GPU busy even for a single item. */
#include "warp/device_map.h"

enum {
    WARPS = WIDE_TILE_ITEMS,
    THREADS = WARPS * WARP_SIZE,
    RESIDENT_BLOCKS = 3, /* to hide the loads; with more, registers spill */
};

static_assert(WIDE_TILE_ROWS == WARP_SIZE, "a lane has a row");

/* A number for each item of the tile and each lane of a warp. */
typedef double warp_tile[WIDE_TILE_ITEMS][WARP_SIZE];

/* Adds WARP_SIZE columns from `first` to the sums of the lane's row. Columns beyond the map's count
 * as zeros, and items beyond the batch repeat its last. */
VW_INLINE void add_columns(const apply_pass *pass, int row, int first_item, int first,
                           warp_tile components, double *sums)
{
    const device_map *map = &pass->map;
    const int lane = threadIdx.x;
    const int count = map->columns - first;
    VW_UNROLL
    for (int i = 0; i < WIDE_TILE_ITEMS; i++) {
        const int item = min_int(first_item + i, pass->items - 1);
        components[i][lane] = lane < count ? load_component(&pass->from, item, first + lane) : 0;
    }
    __syncwarp();

    const double *column = map->values + (int64_t)first * map->rows + row;
    VW_UNROLL
    for (int k = 0; k < WARP_SIZE; k++, column += map->rows) {
        const double value = k < count ? *column : 0;
        VW_UNROLL
        for (int i = 0; i < WIDE_TILE_ITEMS; i++)
            sums[i] += value * components[i][k];
    }
    __syncwarp();
}

VW_RESIDENT_KERNEL(THREADS, RESIDENT_BLOCKS) apply_wide_map(VW_ARGUMENT apply_pass pass)
{
    __shared__ __align__(16) warp_tile tiles[WARPS];
    const int lane = threadIdx.x;
    const int warp = threadIdx.y;
    const int row_tiles = groups_of(pass.map.rows, WIDE_TILE_ROWS);
    const int row = blockIdx.x % row_tiles * WIDE_TILE_ROWS + lane;
    const int first_item = blockIdx.x / row_tiles * WIDE_TILE_ITEMS;

    double sums[WIDE_TILE_ITEMS] = {0};
    for (int first = warp * WARP_SIZE; first < pass.map.columns; first += WARPS * WARP_SIZE)
        add_columns(&pass, min_int(row, pass.map.rows - 1), first_item, first, tiles[warp], sums);

    /* Now each warp totals one item. */
    VW_UNROLL
    for (int i = 0; i < WIDE_TILE_ITEMS; i++)
        tiles[warp][i][lane] = sums[i];
    __syncthreads();
    double total = 0;
    for (int other = 0; other < WARPS; other++)
        total += tiles[other][warp][lane];
    if (row < pass.map.rows && first_item + warp < pass.items)
        store_result(&pass, first_item + warp, row, total);
}
