/* The insides of a coordinate manager and of its sets. */
#ifndef VW_SPARSE_MANAGER_H
#define VW_SPARSE_MANAGER_H

#include <voxweld/coords.h>

#include "core/status.h"
#include "device/buffers.h"
#include "device/context.h"
#include "grid/coord_table.h"

struct vw_coords {
    vw_coords_info info;
    vw_buffers buffers;
    coord_table table;    /* its slots are null until vw_coords_hash() */
    bool has_new_batches; /* perhaps: it was inserted, and the origin has not seen it */
    bool has_bounds;      /* and with them, the next */
    bool off_stride;      /* some coordinate is no multiple of the tensor stride */
    int32_t least[1 + VW_MAX_DIMENSION], greatest[1 + VW_MAX_DIMENSION];
    vw_batches batches; /* both its arrays are one allocation */
    vw_coords *next;
    char id[];
};

struct vw_coord_manager {
    vw_context *context;
    int dimension;
    vw_coords *sets; /* lists, oldest first */
    struct vw_relation *relations;
    vw_coords *origin;
    int fresh_ids; /* given so far */
    vw_coord_manager_stats stats;
    char *report;
};

static inline vw_context *vw_coords_context(const vw_coords *coords)
{
    return coords->info.manager->context;
}

/* What a new set is to be filed under. */
typedef struct vw_key {
    int tensor_stride[VW_MAX_DIMENSION];
    const char *id;
    bool fresh; /* add a number to the id even if the key is free */
} vw_key;

/* Files the table's `rows` coordinates, and takes them and any slots from `scratch`. */
vw_status vw_coords_file(vw_coord_manager *manager, const vw_key *key, const coord_table *table,
                         int rows, vw_buffers *scratch, vw_coords **coords);

/* Undoes that for the newest set, on which no map is left. Takes null. */
void vw_coords_unfile(vw_coords **coords);

/* vw_download(), counted as a wait. */
vw_status vw_manager_read_back(vw_coord_manager *manager, void *host, const void *from,
                               size_t bytes);

/* Refuses sets of two managers. The names go in the message. */
vw_status vw_coords_check_kin(const vw_coords *first, const vw_coords *second, const char *names);

/* Refuses a value below one for any of the manager's axes. */
vw_status vw_check_positive(const vw_coord_manager *manager, const int *values, const char *name);

#endif
