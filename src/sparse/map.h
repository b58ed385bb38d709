/* The inside of maps. A relation is a map and its transpose. It starts as one table, and makes the
 * other direction, and any other form of either, when an operation first needs it. */
#ifndef VW_SPARSE_MAP_H
#define VW_SPARSE_MAP_H

#include <voxweld/map.h>

#include "sparse/links.h"
#include "sparse/manager.h"

/* In host memory, and in units of the finest grid. */
typedef struct vw_offsets {
    const int32_t *values; /* [count, width], with a zero for the batch index */
    int count, width;
} vw_offsets;

typedef enum vw_relation_kind {
    VW_RELATION_WINDOW, /* no two rows share a source at one offset, so both ways are tables */
    VW_RELATION_CELLS,  /* in these the other way is groups */
    VW_RELATION_POINTS,
} vw_relation_kind;

struct vw_map {
    vw_map_info info;
    struct vw_relation *relation;
    /* The forms, each with null pointers until it is made. */
    links plain;
    pair_lists pairs;
    row_tiles tiles;
};

typedef struct vw_relation {
    vw_map maps[2]; /* the first has the table that it started as */
    int asked_for;  /* the one that was wanted then */
    vw_coord_manager *manager;
    vw_relation_kind kind;
    bool symmetric; /* the second map borrows the first one's forms, mirrored */
    int64_t references;
    vw_buffers buffers;
    struct vw_relation *next;
    vw_offsets offsets; /* from the first map's output to its input */
    int32_t offset_values[];
} vw_relation;

/* `table` has a row for each of `from`, or for each point if that is null, and names rows of `to`.
 */
typedef struct vw_relation_plan {
    vw_relation_kind kind;
    vw_coords *from, *to;
    vw_offsets offsets;
    links table;
    bool transposed; /* the map that is wanted has `from` as its input */
} vw_relation_plan;

/* Takes the table's memory from `scratch`. */
vw_status vw_relation_create(const vw_relation_plan *plan, vw_buffers *scratch, vw_map **map);

void vw_relation_destroy(vw_relation *relation);

/* Finds or makes the map in which output u draws on input u + `sign` * offset. */
vw_status vw_map_shifted(vw_coords *input, vw_coords *output, const vw_offsets *offsets, int sign,
                         vw_map **map);

/* The find_neighbours step, faster. Of a symmetric window, it searches half the offsets and writes
 * each find from both its ends. */
struct search_pass;
vw_status vw_search_cpu(vw_buffers *scratch, const vw_relation_plan *plan,
                        const struct search_pass *pass, bool symmetric);

/* Fills both kinds of starts, and makes the two lists in memory from `buffers`. */
vw_status vw_list_pairs_cpu(vw_buffers *buffers, const links *table, pair_lists *pairs);

/* Allocates [rows, slots], unless that has too many entries. */
vw_status vw_take_table(vw_buffers *buffers, int64_t rows, int slots, int32_t **table);

vw_offsets vw_offsets_of_zero(const vw_coord_manager *manager);
vw_status vw_offsets_upload(vw_buffers *buffers, const vw_offsets *offsets,
                            const int32_t **on_device);

static inline vw_context *vw_map_context(const vw_map *map)
{
    return map->relation->manager->context;
}

/* Refuse a map of another kind. `groups` is the output row of each input row, or -1. */
vw_status vw_map_check_window(const vw_map *map);
vw_status vw_map_check_global(const vw_map *map, const int32_t **groups);

/* Whether the forms below have their slots in reverse. */
static inline bool vw_map_is_mirrored(const vw_map *map)
{
    return map->relation->symmetric && map != map->relation->maps;
}

/* The forms of a map. The last two are for windows. */
vw_status vw_map_links(vw_map *map, links *plain);
vw_status vw_map_pairs(vw_map *map, pair_lists *pairs);
vw_status vw_map_tiles(vw_map *map, row_tiles *tiles);

/* Checks and clears the results of a public function that gives a set and perhaps a map. */
#define VW_START_RESULTS(coords, map)                                                              \
    do {                                                                                           \
        if (map)                                                                                   \
            *(map) = NULL;                                                                         \
        VW_REQUIRE(coords);                                                                        \
        *(coords) = NULL;                                                                          \
    } while (0)

#endif
