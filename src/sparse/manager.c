#include "sparse/manager.h"

#include "sparse/map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ID_NUMBER_SIZE = sizeof "#2147483647"
};

vw_status vw_coord_manager_create(vw_context *context, int dimension, vw_coord_manager **manager)
{
    VW_REQUIRE(manager);
    *manager = NULL;
    VW_REQUIRE(context);
    if (dimension < 1 || dimension > VW_MAX_DIMENSION)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the dimension is %d; it must be 1 to %d", dimension,
                       VW_MAX_DIMENSION);
    *manager = malloc(sizeof **manager);
    if (!*manager)
        return VW_OUT_OF_MEMORY();
    **manager = (vw_coord_manager){.context = context, .dimension = dimension};
    return VW_OK;
}

static void free_set(vw_coords *coords)
{
    vw_buffers_release(&coords->buffers);
    free((void *)coords->batches.indices);
    free(coords);
}

void vw_coord_manager_clear(vw_coord_manager *manager)
{
    if (!manager)
        return;
    while (manager->relations)
        vw_relation_destroy(manager->relations);
    for (vw_coords *coords = manager->sets, *next; coords; coords = next) {
        next = coords->next;
        free_set(coords);
    }
    *manager = (vw_coord_manager){manager->context, manager->dimension, .report = manager->report};
}

void vw_coord_manager_destroy(vw_coord_manager **manager)
{
    if (!manager || !*manager)
        return;
    vw_coord_manager_clear(*manager);
    free((*manager)->report);
    free(*manager);
    *manager = NULL;
}

vw_coords *vw_coord_manager_get(vw_coord_manager *manager, int index)
{
    vw_coords *coords = manager && index >= 0 ? manager->sets : NULL;
    for (; coords && index > 0; index--)
        coords = coords->next;
    return coords;
}

vw_coords *vw_coords_find(vw_coord_manager *manager, const int *tensor_stride, const char *id)
{
    if (!manager || !tensor_stride)
        return NULL;
    const size_t stride_bytes = manager->dimension * sizeof *tensor_stride;
    for (vw_coords *coords = manager->sets; coords; coords = coords->next)
        if (memcmp(coords->info.tensor_stride, tensor_stride, stride_bytes) == 0 &&
            strcmp(coords->id, id ? id : "") == 0)
            return coords;
    return NULL;
}

const vw_coords_info *vw_coords_get_info(const vw_coords *coords)
{
    return coords ? &coords->info : NULL;
}

vw_status vw_coords_file(vw_coord_manager *manager, const vw_key *key, const coord_table *table,
                         int rows, vw_buffers *scratch, vw_coords **coords)
{
    const char *id = key->id ? key->id : "";
    const size_t id_size = strlen(id) + ID_NUMBER_SIZE;
    vw_coords *made = calloc(1, sizeof *made + id_size);
    if (!made)
        return VW_OUT_OF_MEMORY();
    snprintf(made->id, id_size, "%s", id);
    for (bool fresh = key->fresh; fresh || vw_coords_find(manager, key->tensor_stride, made->id);
         fresh = false)
        snprintf(made->id, id_size, "%s#%d", id, ++manager->fresh_ids);

    made->info = (vw_coords_info){
        .manager = manager,
        .dimension = manager->dimension,
        .rows = rows,
        .id = made->id,
        .coordinates = vw_tensor_packed(manager->context->device, (void *)table->coordinates,
                                        VW_INT32, 2, (int64_t[]){rows, table->width}),
    };
    memcpy(made->info.tensor_stride, key->tensor_stride, manager->dimension * sizeof(int));
    made->table = *table;
    made->buffers.context = manager->context;
    vw_buffers_move(scratch, table->coordinates, &made->buffers);
    vw_buffers_move(scratch, table->slots, &made->buffers);

    vw_coords **end = &manager->sets;
    while (*end)
        end = &(*end)->next;
    *coords = *end = made;
    return VW_OK;
}

void vw_coords_unfile(vw_coords **coords)
{
    if (!*coords)
        return;
    vw_coords **link = &(*coords)->info.manager->sets;
    while (*link != *coords)
        link = &(*link)->next;
    *link = NULL;
    free_set(*coords);
    *coords = NULL;
}

vw_status vw_manager_read_back(vw_coord_manager *manager, void *host, const void *from,
                               size_t bytes)
{
    manager->stats.waits++;
    return vw_download(manager->context, host, from, bytes);
}

vw_status vw_coords_check_kin(const vw_coords *first, const vw_coords *second, const char *names)
{
    if (first->info.manager == second->info.manager)
        return VW_OK;
    return VW_FAIL(VW_ERROR_ARGUMENT, "%s are in different managers; insert both into one", names);
}

vw_status vw_check_positive(const vw_coord_manager *manager, const int *values, const char *name)
{
    for (int axis = 0; axis < manager->dimension; axis++)
        if (values[axis] < 1)
            return VW_FAIL(VW_ERROR_ARGUMENT, "%s[%d] is %d; it must be at least 1", name, axis,
                           values[axis]);
    return VW_OK;
}
