#include "fusion/marching.h"

#include "core/mesh.h"
#include "core/status.h"
#include "device/builtin.h"

#include <stdlib.h>

typedef struct placed_block {
    block_header header;
    int index;
} placed_block;

/* Everything that meshing allocates, so that one place frees it. */
typedef struct mesher {
    vw_context *context;
    marching_pass pass;
    block_header *headers; /* on the host, like the next two; each [blocks] */
    mesh_counts *counts;
    placed_block *order;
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

static int compare_positions(const void *left, const void *right)
{
    const block_header *a = &((const placed_block *)left)->header;
    const block_header *b = &((const placed_block *)right)->header;
    return a->z != b->z ? a->z - b->z : a->y != b->y ? a->y - b->y : a->x - b->x;
}

/* Gives each block its place in the mesh, by position: block indices differ from run to run. */
static vw_status number_blocks(mesher *work, size_t *vertices, size_t *triangles)
{
    size_t used = 0;
    for (int block = 0; block < work->pass.blocks; block++)
        if (work->counts[block].vertices || work->counts[block].triangles)
            work->order[used++] = (placed_block){work->headers[block], block};
    qsort(work->order, used, sizeof *work->order, compare_positions);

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

static vw_status write_on_gpu(mesher *work, vw_mesh *mesh)
{
    vw_context *context = work->context;
    marching_pass *pass = &work->pass;
    const size_t vector_bytes = mesh->vertex_count * sizeof(float[3]);
    const size_t color_bytes = mesh->colors ? mesh->vertex_count * sizeof(uint8_t[3]) : 0;
    const size_t triangle_bytes = mesh->triangle_count * sizeof(uint32_t[3]);
    VW_TRY(vw_allocate_zeroed(context, vector_bytes, &pass->positions));
    VW_TRY(vw_allocate_zeroed(context, vector_bytes, &pass->normals));
    VW_TRY(vw_allocate_zeroed(context, triangle_bytes, &pass->triangles));
    if (mesh->colors)
        VW_TRY(vw_allocate_zeroed(context, color_bytes, &pass->colors));

    VW_TRY(run(work, "marching_write", NULL));
    VW_TRY(vw_download(context, mesh->positions, pass->positions, vector_bytes));
    VW_TRY(vw_download(context, mesh->normals, pass->normals, vector_bytes));
    VW_TRY(vw_download(context, mesh->colors, pass->colors, color_bytes));
    return vw_download(context, mesh->triangles, pass->triangles, triangle_bytes);
}

static vw_status write_on_cpu(const mesher *work, const vw_mesh *mesh)
{
    mesher in_place = *work;
    in_place.pass.positions = mesh->positions;
    in_place.pass.normals = mesh->normals;
    in_place.pass.colors = mesh->colors;
    in_place.pass.triangles = mesh->triangles;
    return run(&in_place, NULL, vw_marching_write_cpu);
}

static vw_status build_mesh(mesher *work, bool colored, vw_mesh **mesh)
{
    size_t vertices;
    size_t triangles;
    VW_TRY(count(work));
    VW_TRY(number_blocks(work, &vertices, &triangles));
    VW_TRY(vw_mesh_create(vertices, triangles, colored, mesh));
    return vw_on_gpu(work->context) ? write_on_gpu(work, *mesh) : write_on_cpu(work, *mesh);
}

/* Across a surface the field rises by about a voxel for each voxel, and by a few where it was only
 * grazed. A jump of more than that, and than the truncation distance, is the side of a shadow. */
static int max_jump(const voxel_grid *grid)
{
    const double grazing_voxels = 5;
    return (int)(FULL_DISTANCE * fmax(1, grazing_voxels * grid->voxel_size / grid->truncation));
}

vw_status vw_marching_cubes(vw_context *context, const voxel_grid *grid, int blocks, int min_weight,
                            bool colored, vw_mesh **mesh)
{
    *mesh = NULL;
    mesher work = {
        .context = context,
        .pass = {.grid = *grid,
                 .blocks = blocks,
                 .min_weight = min_weight,
                 .max_jump = max_jump(grid)},
    };
    const vw_status status = build_mesh(&work, colored, mesh);
    if (status != VW_OK)
        vw_mesh_destroy(mesh);

    const marching_pass *pass = &work.pass;
    void *const on_device[] = {(void *)pass->cases, pass->shares,  pass->counts, pass->firsts,
                               pass->positions,     pass->normals, pass->colors, pass->triangles};
    for (size_t i = 0; i < sizeof on_device / sizeof *on_device; i++)
        vw_release(context, on_device[i]);
    free(work.headers);
    free(work.counts);
    free(work.order);
    return status;
}
