/* Short runs, with a failure at each of their driver calls and host allocations in turn. The double
 * counts what is left in the driver, and the sanitizer build what is left on the heap. */
#include "fake/layers.h"
#include "fake/support.h"

#include "core/status.h"
#include "device/context.h"
#include "fusion/fusion.h"

enum {
    WIDTH = 64,
    HEIGHT = 48,
    FRAMES = 3,
};

typedef vw_status run_fn(vw_context *context);

/* The linker sends the library's calls here. */
static int host_calls, host_failure;
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
VW_API void *__wrap_malloc(size_t bytes);
VW_API void *__wrap_calloc(size_t count, size_t bytes);

void *__wrap_malloc(size_t bytes)
{
    return ++host_calls == host_failure ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return ++host_calls == host_failure ? NULL : __real_calloc(count, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Stands in for the kernels: every frame is placed, and the second overflows the volume once. */
static void place_frame(const char *kernel, void *user)
{
    const vw_fusion *fusion = user;
    if (strcmp(kernel, "allocate_blocks") != 0)
        return;
    const int first_capacity = 16384;
    const bool overflows =
        fusion->state.frames == 1 && fusion->volume.grid.capacity == first_capacity;
    fusion->on_device->view.placed = true;
    fusion->on_device->view.blocks = overflows ? first_capacity + 1 : 8;
}

static vw_status use_fusion(vw_fusion *fusion, const vw_camera *camera)
{
    static uint16_t depth[HEIGHT][WIDTH];
    static uint8_t color[HEIGHT][WIDTH][3];
    const vw_tensor depth_image = vw_tensor_image(depth, VW_UINT16, WIDTH, HEIGHT, 1);
    const vw_tensor color_image = vw_tensor_image(color, VW_UINT8, WIDTH, HEIGHT, 3);
    const vw_pose pose = vw_pose_identity();
    vw_volume *volume = vw_fusion_volume(fusion);
    const size_t bytes_at_first = vw_volume_get_info(volume)->bytes;
    for (int frame = 0; frame < FRAMES; frame++)
        VW_TRY(vw_fusion_push(fusion, &depth_image, &color_image, frame == 0 ? &pose : NULL));
    assert_true(vw_volume_get_info(volume)->bytes > bytes_at_first);

    const vw_raycast *images;
    vw_mesh *mesh;
    VW_TRY(vw_volume_raycast(volume, camera, &pose, 3, &images));
    const vw_status status = vw_volume_mesh(volume, 0, &mesh);
    assert_true((status == VW_OK) == (mesh != NULL));
    vw_mesh_destroy(&mesh);
    return status;
}

static vw_status run_fusion(vw_context *context)
{
    vw_fusion_options options = vw_fusion_defaults();
    options.depth_camera = options.color_camera =
        (vw_camera){.width = WIDTH, .height = HEIGHT, .fx = 50, .fy = 50, .cx = 32, .cy = 24};
    vw_fusion *fusion;
    VW_TRY(vw_fusion_create(context, &options, &fusion));
    fake.on_launch = place_frame;
    fake.user = fusion;
    const vw_status status = use_fusion(fusion, &options.depth_camera);
    fake.on_launch = NULL;
    vw_fusion_destroy(&fusion);
    return status;
}

/* The double's kernels leave the blocks at one position, so the volume is filled on the CPU. */
static test_path saved;

static void save_a_wall(void)
{
    static uint16_t depth[HEIGHT][WIDTH];
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        depth[i / WIDTH][i % WIDTH] = 500;
    const vw_tensor image = vw_tensor_image(depth, VW_UINT16, WIDTH, HEIGHT, 1);
    vw_context_options cpu = vw_context_defaults();
    cpu.device = "cpu";
    vw_fusion_options options = vw_fusion_defaults();
    options.depth_camera = (vw_camera){WIDTH, HEIGHT, 50, 50, 32, 24};
    options.voxel_size = 0.05;
    vw_context *context;
    vw_fusion *fusion;
    saved = scratch_path("wall.vwvol");
    assert_ok(vw_context_open(&cpu, &context));
    assert_ok(vw_fusion_create(context, &options, &fusion));
    assert_ok(vw_fusion_push(fusion, &image, NULL, NULL));
    assert_ok(vw_fusion_checkpoint(fusion, saved.text, "notes"));
    vw_fusion_destroy(&fusion);
    vw_context_close(&context);
}

static vw_status run_saved(vw_context *context)
{
    vw_fusion *fusion;
    VW_TRY(vw_fusion_resume(context, saved.text, NULL, &fusion));
    const vw_status status = vw_fusion_checkpoint(fusion, saved.text, "notes");
    vw_fusion_destroy(&fusion);
    VW_TRY(status);
    VW_TRY(vw_fusion_continue(context, saved.text, NULL, &fusion));
    vw_fusion_destroy(&fusion);
    return VW_OK;
}

typedef struct own_things {
    vw_stream *stream;
    vw_event *event;
    vw_module *module;
    vw_texture *texture;
    void *mapped;
} own_things;

static vw_status use_own_kernel(vw_context *context, own_things *made)
{
    float texels[4] = {0};
    const vw_tensor image = vw_tensor_image(texels, VW_FLOAT32, 2, 2, 1);
    vw_launch_options shape = vw_launch_over(1000, 128);
    shape.shared_bytes = 100000;
    vw_kernel *kernel;
    void *on_device;
    VW_TRY(vw_stream_create(context, &made->stream));
    VW_TRY(vw_context_set_stream(context, made->stream));
    VW_TRY(vw_event_create(context, &made->event));
    VW_TRY(vw_allocate_mapped(context, 100, &made->mapped, &on_device));
    VW_TRY(vw_texture_create(context, &image, NULL, &made->texture));
    VW_TRY(vw_module_compile(context, "scale _Z4workPf", NULL, &made->module));
    VW_TRY(vw_module_kernel(made->module, "work", &kernel));
    VW_TRY(vw_module_set_constant(made->module, "scale", texels, sizeof texels));
    VW_TRY(vw_kernel_launch(kernel, &shape, (void *[]){&on_device}));
    VW_TRY(vw_event_record(made->event));
    return vw_event_wait(made->event);
}

static vw_status run_own_kernel(vw_context *context)
{
    own_things made = {0};
    const vw_status status = use_own_kernel(context, &made);
    vw_module_destroy(&made.module);
    vw_texture_destroy(&made.texture);
    assert_ok(vw_free(context, made.mapped));
    vw_event_destroy(&made.event);
    vw_stream_destroy(&made.stream);
    return status;
}

static vw_status use_manager(vw_coord_manager *manager)
{
    const vw_tensor points = vw_tensor_image((float[6]){0}, VW_FLOAT32, 2, 3, 1);
    const vw_tensor keep =
        vw_tensor_packed((vw_device){0}, (uint8_t[300]){0}, VW_UINT8, 1, (int64_t[]){300});
    const vw_window_options window = vw_window_cube(3, 1);
    vw_window_options expanding = window;
    expanding.expand = true;
    vw_coords *set, *other;
    vw_map *map;
    const vw_batches *batches;
    VW_TRY(pretend_set(manager, 300, &set));
    VW_TRY(vw_map_window(set, &window, &map));
    VW_TRY(pretend_conv(map, VW_FLOAT16, false, 3, 64));
    VW_TRY(vw_map_window(set, &expanding, &map));
    VW_TRY(vw_coords_insert_corners(manager, &points, NULL, &other, &map));
    VW_TRY(vw_map_interpolation(set, &points, &map));
    VW_TRY(vw_coords_prune(set, &keep, &other, &map));
    return vw_coords_get_batches(set, &batches);
}

static vw_status run_sparse(vw_context *context)
{
    vw_coord_manager *manager;
    VW_TRY(vw_coord_manager_create(context, 2, &manager));
    const vw_status status = use_manager(manager);
    vw_coord_manager_destroy(&manager);
    return status;
}

static vw_status run_warp(vw_context *context)
{
    vw_warp_space_options options = vw_warp_space_defaults();
    options.basis = VW_BASIS_ORTHONORMAL;
    return pretend_warp(context, &options, VW_FLOAT32);
}

/* What the kernels would have written is garbage here, so it stops at the first evaluation. */
static vw_status run_fit(vw_context *context)
{
    double from[] = {0, 0, 1, 0, 0, 1, 1, 1}, to[] = {0, 0, 2, 0, 0, 1, 1, 2};
    vw_points fixed = {4, 2, from, NULL};
    vw_fit_options options = vw_fit_defaults();
    options.boxes = options.iterations = 1;
    vw_deformation *deformation;
    VW_TRY(
        vw_register_points(context, &fixed, &(vw_points){4, 2, to, NULL}, &options, &deformation));
    const vw_status status = vw_deform_points(deformation, NULL, &fixed);
    vw_deformation_destroy(&deformation);
    return status;
}

/* Returns whether the run failed. Either way the context must then work. */
static bool run_with_fault(run_fn *run)
{
    fake.calls = fake.work_lost = host_calls = 0;
    vw_set_error("no message");
    vw_context *context;
    vw_status status = try_device("cuda", 0, &context);
    if (status == VW_OK)
        status = run(context);
    assert_true(status != VW_OK || fake.work_lost == 0);
    if (status != VW_OK)
        assert_contains(vw_last_error(), host_failure ? "memory" : "the CUDA driver reports");
    fake.last_failure = host_failure = 0;
    if (context) {
        assert_int_equal(vw_memory_get_stats(context)->in_use, 0);
        assert_int_equal(context->allocator.in_use.count, 0);
        assert_ok(run(context));
    }
    vw_context_close(&context);
    assert_driver_is_clean();
    return status != VW_OK;
}

static void fail_everywhere(run_fn *run)
{
    assert_false(run_with_fault(run)); /* fills the cache */
    fake.calls = host_calls = 0;
    vw_context *context = open_device("cuda", 0);
    assert_ok(run(context));
    const int driver_calls = fake.calls;
    const int allocations = host_calls;
    vw_context_close(&context);

    int failed_once = 0;
    int failed_for_good = 0;
    int failed_on_host = 0;
    for (int call = 1; call <= driver_calls; call++) {
        fake.first_failure = fake.last_failure = call;
        failed_once += run_with_fault(run);
        fake.last_failure = INT_MAX;
        failed_for_good += run_with_fault(run);
    }
    for (int call = 1; call <= allocations; call++) {
        host_failure = call;
        failed_on_host += run_with_fault(run);
    }
    print_message(
        "of %d driver calls, %d fail the run alone and %d with all after them; of %d host "
        "allocations, %d\n",
        driver_calls, failed_once, failed_for_good, allocations, failed_on_host);
    /* The others are retried, or are waits in destructors. */
    assert_true(failed_once > 0 && failed_for_good > driver_calls * 3 / 4);
    assert_true(failed_on_host > 0);
}

static void fusion_on_the_pool(void)
{
    fail_everywhere(run_fusion);
}

static void fusion_on_direct_memory(void)
{
    setenv("VOXWELD_MEMORY", "direct", 1);
    fail_everywhere(run_fusion);
}

static void a_saved_volume(void)
{
    save_a_wall();
    fail_everywhere(run_saved);
}

static void sparse_layers(void)
{
    fail_everywhere(run_sparse);
}

static void a_warp(void)
{
    fail_everywhere(run_warp);
}

static void a_fit(void)
{
    fail_everywhere(run_fit);
}

static void a_kernel_of_ones_own(void)
{
    fail_everywhere(run_own_kernel);
}

static void fusion_runs_on_a_borrowed_default_stream(void)
{
    vw_context *context = open_device("cuda", 0);
    vw_stream *borrowed;
    assert_ok(vw_stream_wrap(context, NULL, &borrowed));
    assert_ok(run_fusion(context));
    assert_non_null(fake.latest_stream);
    assert_ok(vw_context_set_stream(context, borrowed));
    assert_ok(run_fusion(context));
    assert_null(fake.latest_stream);
    vw_stream_destroy(&borrowed);
    vw_context_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fake_unit_test(fusion_on_the_pool),
        fake_unit_test(fusion_on_direct_memory),
        fake_unit_test(a_saved_volume),
        fake_unit_test(sparse_layers),
        fake_unit_test(a_warp),
        fake_unit_test(a_fit),
        fake_unit_test(a_kernel_of_ones_own),
        fake_unit_test(fusion_runs_on_a_borrowed_default_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
