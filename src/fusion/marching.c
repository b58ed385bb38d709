#include "fusion/marching.h"

#include "core/mesh.h"
#include "core/status.h"
#include "device/builtin.h"
#include "fusion/host_volume.h"

#include <stdlib.h>

/* Everything that meshing allocates, so that one place frees it. */
typedef struct mesher {
    vw_context *context;
    marching_pass pass;
    block_header *headers; /* on the host, like the next two; each [blocks] */
    mesh_counts *counts;
    vw_placed_block *order;
} mesher;

static vw_status run(const mesher *work, const char *kernel_name, vw_task_fn *task)
{
    if (!vw_on_gpu(work->context)) {
        vw_pool_run(work->context->pool, work->pass.blocks, task, (void *)&work->pass);
        return VW_OK;
    }
    const vw_builtin kernel = {
        .program = "fusion/marching.cu",
        .name = kernel_name,
        .groups = {work->pass.blocks},
        .threads = {BLOCK_VOXELS},
    };
    return vw_builtin_launch(work->context, &kernel, &work->pass);
}

static vw_status count(mesher *work)
{
    vw_context *context = work->context;
    marching_pass *pass = &work->pass;
    const size_t blocks = pass->blocks;
    work->headers = malloc(blocks * sizeof *work->headers);
    work->counts = malloc(blocks * sizeof *work->counts);
    work->order = malloc(blocks * sizeof *work->order);
    if (!work->headers || !work->counts || !work->order)
        return VW_OUT_OF_MEMORY();

    cube_case cases[CUBE_CASES];
    vw_cube_table(cases);
    VW_TRY(vw_allocate_zeroed(context, sizeof cases, &pass->cases));
    VW_TRY(vw_copy(context, (void *)pass->cases, cases, sizeof cases));
    VW_TRY(
        vw_allocate_zeroed(context, blocks * BLOCK_VOXELS * sizeof *pass->shares, &pass->shares));
    VW_TRY(vw_allocate_zeroed(context, blocks * sizeof *pass->counts, &pass->counts));
    VW_TRY(vw_allocate_zeroed(context, blocks * sizeof *pass->firsts, &pass->firsts));

    VW_TRY(run(work, "marching_count", vw_marching_count_cpu));
    VW_TRY(vw_download(context, work->headers, pass->grid.headers, blocks * sizeof *work->headers));
    return vw_download(context, work->counts, pass->counts, blocks * sizeof *work->counts);
}

/* Gives each block its place in the mesh, by position: block indices differ from run to run. */
static vw_status number_blocks(mesher *work, size_t *vertices, size_t *triangles)
{
    size_t used = 0;
    for (int block = 0; block < work->pass.blocks; block++) {
        const block_header *at = &work->headers[block];
        if (work->counts[block].vertices || work->counts[block].triangles)
            work->order[used++] = (vw_placed_block){{at->x, at->y, at->z}, block};
    }
    qsort(work->order, used, sizeof *work->order, vw_compare_blocks);

    *vertices = *triangles = 0;
    for (size_t i = 0; i < used; i++) {
        mesh_counts *entry = &work->counts[work->order[i].index];
        const mesh_counts own = *entry;
        *entry = (mesh_counts){(uint32_t)*vertices, (uint32_t)*triangles};
        *vertices += own.vertices;
        *triangles += own.triangles;
    }
    if (*vertices > INT32_MAX || *triangles > UINT32_MAX)
        return VW_FAIL(VW_ERROR_MEMORY, "%zu vertices are too many for a mesh; use larger voxels",
                       *vertices);
    return vw_copy(work->context, work->pass.firsts, work->counts,
                   work->pass.blocks * sizeof *work->counts);
}

/* Across a surface the field rises by about a voxel for each voxel, and by a few where it was only
 * grazed. A jump of more than that, and than the truncation distance, is the side of a shadow. */
static int max_jump(const voxel_grid *grid)
{
    const double grazing_voxels = 5;
    return (int)(FULL_DISTANCE * fmax(1, grazing_voxels * grid->voxel_size / grid->truncation));
}

static void release_mesher(mesher *work)
{
    const marching_pass *pass = &work->pass;
    void *const on_device[] = {(void *)pass->cases, pass->shares, pass->counts, pass->firsts};
    for (size_t i = 0; i < sizeof on_device / sizeof *on_device; i++)
        vw_release(work->context, on_device[i]);
    free(work->headers);
    free(work->counts);
    free(work->order);
}

/* Gives the mesh its two counts. */
static vw_status measure_mesh(const vw_marching *job, mesher *work, vw_mesh *mesh)
{
    work->pass = (marching_pass){.grid = *job->grid,
                                 .blocks = job->blocks,
                                 .min_weight = job->min_weight,
                                 .max_jump = max_jump(job->grid)};
    *mesh = (vw_mesh){0};
    VW_TRY(count(work));
    return number_blocks(work, &mesh->vertex_count, &mesh->triangle_count);
}

/* Its arrays are on the device. */
static vw_status write_mesh(mesher *work, const vw_mesh *mesh)
{
    work->pass.positions = mesh->positions;
    work->pass.normals = mesh->normals;
    work->pass.colors = mesh->colors;
    work->pass.triangles = mesh->triangles;
    return run(work, "marching_write", vw_marching_write_cpu);
}

static vw_status write_new_arrays(mesher *work, bool colored, vw_buffers *buffers, vw_mesh *mesh)
{
    VW_TRY(VW_TAKE(buffers, 3 * mesh->vertex_count, &mesh->positions));
    VW_TRY(VW_TAKE(buffers, 3 * mesh->vertex_count, &mesh->normals));
    VW_TRY(VW_TAKE(buffers, 3 * mesh->triangle_count, &mesh->triangles));
    if (colored)
        VW_TRY(VW_TAKE(buffers, 3 * mesh->vertex_count, &mesh->colors));
    return write_mesh(work, mesh);
}

vw_status vw_march_on_device(const vw_marching *job, vw_buffers *buffers, vw_mesh *mesh)
{
    mesher work = {.context = job->context};
    vw_status status = measure_mesh(job, &work, mesh);
    if (status == VW_OK)
        status = write_new_arrays(&work, job->colored, buffers, mesh);
    release_mesher(&work);
    return status;
}

static vw_status write_through_gpu(mesher *work, vw_mesh *on_device, const vw_mesh *mesh)
{
    vw_context *context = work->context;
    const size_t values = 3 * mesh->vertex_count;
    VW_SCRATCH(scratch, context);
    VW_TRY(write_new_arrays(work, mesh->colors != NULL, &scratch, on_device));
    VW_TRY(vw_download(context, mesh->positions, on_device->positions, values * sizeof(float)));
    VW_TRY(vw_download(context, mesh->normals, on_device->normals, values * sizeof(float)));
    VW_TRY(vw_download(context, mesh->colors, on_device->colors, mesh->colors ? values : 0));
    return vw_download(context, mesh->triangles, on_device->triangles,
                       mesh->triangle_count * sizeof(uint32_t[3]));
}

static vw_status march_to_host(const vw_marching *job, mesher *work, vw_mesh **mesh)
{
    vw_mesh measured;
    VW_TRY(measure_mesh(job, work, &measured));
    VW_TRY(vw_mesh_create(measured.vertex_count, measured.triangle_count, job->colored, mesh));
    const vw_status status = vw_on_gpu(job->context) ? write_through_gpu(work, &measured, *mesh)
                                                     : write_mesh(work, *mesh);
    if (status != VW_OK)
        vw_mesh_destroy(mesh);
    return status;
}

vw_status vw_march_to_host(const vw_marching *job, vw_mesh **mesh)
{
    mesher work = {.context = job->context};
    const vw_status status = march_to_host(job, &work, mesh);
    release_mesher(&work);
    return status;
}
