/* Which GPU shares with OpenGL, and what happens when the driver refuses. */
#include "fake/support.h"
#include "view/fixtures.h"
#include "view/sharing.h"

/* Writes two buffers at once, and checks what OpenGL then has. */
static vw_status write_two(vw_sharing *sharing, vw_shared *const shared[2])
{
    vw_tensor mapped[2];
    VW_TRY(vw_shared_map(shared, 2, VW_ACCESS_READ_WRITE, mapped));
    for (int i = 0; i < 2; i++)
        memset(mapped[i].data, 'a' + i, 4);
    assert_int_equal(mapped[0].device.index, vw_context_device(sharing->info.context).index);
    VW_TRY(vw_shared_unmap(shared, 2));
    for (int i = 0; i < 2; i++) {
        vw_glBindBuffer(GL_ARRAY_BUFFER, shared[i]->buffer);
        assert_memory_equal(vw_glMapBufferRange(GL_ARRAY_BUFFER, 0, 4, GL_MAP_READ_BIT),
                            i ? "bbbb" : "aaaa", 4);
        vw_glUnmapBuffer(GL_ARRAY_BUFFER);
    }
    return VW_OK;
}

static void create_two(vw_sharing *sharing, vw_shared *shared[2])
{
    for (int i = 0; i < 2; i++)
        assert_ok(
            vw_shared_create(sharing, VW_SHARED_VERTICES, VW_UINT8, 1, &(int64_t){4}, &shared[i]));
}

/* In a context that stands for the caller's. */
static void assert_path(const char *asked, const char *device, const char *copy_reason)
{
    vw_headless own = {0};
    assert_ok(vw_headless_open((vw_device){0}, &own));
    vw_context_options context = vw_context_defaults();
    context.device = asked;
    vw_sharing_options options = vw_sharing_defaults();
    options.context_options = &context;
    vw_sharing *sharing;
    vw_shared *shared[2];
    assert_ok(vw_sharing_open(&options, &sharing));
    const vw_sharing_info *info = vw_sharing_get_info(sharing);
    assert_string_equal(vw_context_name(info->context), device);
    create_two(sharing, shared);
    fake.mappings = 0;
    assert_ok(write_two(sharing, shared));
    assert_int_equal(fake.mappings, copy_reason ? 0 : 1);
    assert_int_equal(info->bytes_copied, copy_reason ? 16 : 0);
    if (copy_reason)
        assert_contains(info->copy_reason, copy_reason);
    else
        assert_ptr_equal(fake.latest_stream, vw_stream_handle(vw_context_stream(info->context)));
    vw_shared_destroy(&shared[0]);
    vw_shared_destroy(&shared[1]);
    vw_sharing_close(&sharing);
    vw_headless_close(&own);
}

static void the_context_goes_to_the_gpu_that_draws(void)
{
    setenv("FAKE_GPUS", "12", 1);
    setenv("FAKE_OPENGL_GPU", "3", 1);
    assert_path(NULL, "cuda:3", NULL);
    assert_path("cuda:5", "cuda:5", "which is not cuda:5");
    setenv("FAKE_OPENGL_GPU", "-1", 1);
    assert_path("auto", "cuda:7", "which is not cuda:7");
}

static void a_drawing_gpu_that_is_taken_is_passed_over(void)
{
    setenv("FAKE_GPUS", "12", 1);
    setenv("FAKE_OPENGL_GPU", "3", 1);
    setenv("FAKE_EXCLUSIVE", "3", 1);
    assert_path(NULL, "cuda:7", "which is not cuda:7");
}

/* A refused registration turns to copying; after any other failure the next try works. */
static void each_driver_call_may_fail(void)
{
    setenv("FAKE_OPENGL_GPU", "0", 1);
    vw_sharing_options options = vw_sharing_defaults();
    options.headless = true;
    options.context = open_device("cuda", 1);
    int copied = 0, failed = 0;
    for (int call = 1; call <= 7; call++) {
        vw_sharing *sharing;
        vw_shared *shared[2];
        assert_ok(vw_sharing_open(&options, &sharing));
        fake.first_failure = fake.last_failure = fake.calls + call;
        create_two(sharing, shared);
        failed += write_two(sharing, shared) != VW_OK;
        copied += vw_sharing_get_info(sharing)->copy_reason != NULL;
        assert_ok(write_two(sharing, shared));
        vw_shared_destroy(&shared[0]);
        vw_shared_destroy(&shared[1]);
        vw_sharing_close(&sharing);
    }
    assert_int_equal(copied, 2);
    assert_int_equal(failed, 5);
    vw_context_close(&options.context);
}

int main(void)
{
    unsetenv("VOXWELD_SHARING");
    /* A real driver's EGL would load the double in place of its own CUDA. */
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", MESA_VENDOR_FILE, 1);
    const struct CMUnitTest tests[] = {
        fake_unit_test(the_context_goes_to_the_gpu_that_draws),
        fake_unit_test(a_drawing_gpu_that_is_taken_is_passed_over),
        fake_unit_test(each_driver_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
