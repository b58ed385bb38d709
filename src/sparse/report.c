/* What a coordinate manager holds, for programs and for people. */
#include "sparse/map.h"

#include <stdio.h>
#include <stdlib.h>

const vw_coord_manager_stats *vw_coord_manager_get_stats(vw_coord_manager *manager)
{
    if (!manager)
        return NULL;
    vw_coord_manager_stats *stats = &manager->stats;
    *stats = (vw_coord_manager_stats){.map_reuses = stats->map_reuses, .waits = stats->waits};
    for (const vw_coords *coords = manager->sets; coords; coords = coords->next) {
        stats->sets++;
        stats->bytes += vw_buffers_bytes(&coords->buffers);
    }
    for (const vw_relation *each = manager->relations; each; each = each->next) {
        stats->maps++;
        stats->bytes += vw_buffers_bytes(&each->buffers);
    }
    return stats;
}

static double megabytes(size_t bytes)
{
    return 1e-6 * (double)bytes;
}

static void print_key(FILE *out, const vw_coords *coords)
{
    if (!coords) {
        fputs("points", out);
        return;
    }
    for (int axis = 0; axis < coords->info.dimension; axis++)
        fprintf(out, "%s%d", axis ? "," : "[", coords->info.tensor_stride[axis]);
    fputc(']', out);
    for (const char *at = coords->id; *at; at++) /* an id must not start a line of its own */
        fputc((unsigned char)*at < ' ' ? '?' : *at, out);
}

static void print_relation(FILE *out, const vw_relation *relation)
{
    const vw_map_info *info = &relation->maps[relation->asked_for].info;
    fputs("map ", out);
    print_key(out, info->input);
    fputs(" to ", out);
    print_key(out, info->output);
    fprintf(out, ": %lld to %lld rows, ", (long long)info->input_rows,
            (long long)info->output_rows);
    if (info->offsets)
        fprintf(out, "%d offsets, ", info->offsets);
    fprintf(out, "%.2f MB\n", megabytes(vw_buffers_bytes(&relation->buffers)));
}

vw_status vw_coord_manager_report(vw_coord_manager *manager, const char **text)
{
    VW_REQUIRE(manager);
    VW_REQUIRE(text);
    char *written = NULL;
    size_t size;
    FILE *out = open_memstream(&written, &size);
    if (!out)
        return VW_OUT_OF_MEMORY();
    const vw_coord_manager_stats *stats = vw_coord_manager_get_stats(manager);
    fprintf(out, "%dD on %s (%s): %d sets, %d maps, %lld map reuses, %lld waits, %.2f MB\n",
            manager->dimension, vw_context_name(manager->context), manager->context->description,
            stats->sets, stats->maps, (long long)stats->map_reuses, (long long)stats->waits,
            megabytes(stats->bytes));
    for (const vw_coords *coords = manager->sets; coords; coords = coords->next) {
        fputs("set ", out);
        print_key(out, coords);
        fprintf(out, ": %lld rows, %.2f MB\n", (long long)coords->info.rows,
                megabytes(vw_buffers_bytes(&coords->buffers)));
    }
    for (const vw_relation *each = manager->relations; each; each = each->next)
        print_relation(out, each);

    const bool failed = ferror(out);
    if (fclose(out) != 0 || failed || !written) {
        free(written);
        return VW_OUT_OF_MEMORY();
    }
    free(manager->report);
    *text = manager->report = written;
    return VW_OK;
}
