#include "fake/support.h"

static void (*current_body)(void);

void assert_driver_is_clean(void)
{
    assert_int_equal(fake.live, 0);
    assert_int_equal(fake.misuses, 0);
    assert_int_equal(fake_context_depth(), 0);
    for (int gpu = 0; gpu < FAKE_MAX_GPUS; gpu++)
        assert_int_equal(fake.contexts[gpu].retained, 0);
}

void use_fake_machine(void)
{
    static int machines;
    machines++;
    const char *const unwanted[] = {"CUDA_VISIBLE_DEVICES", "VOXWELD_ARCH",     "VOXWELD_DEVICE",
                                    "VOXWELD_MEMORY",       "VOXWELD_CACHE_MB", "FAKE_GPUS",
                                    "FAKE_ARCHITECTURE",    "FAKE_VERSION",     "FAKE_EXCLUSIVE",
                                    "FAKE_INIT_RESULT",     "FAKE_MIG",         "FAKE_NVML"};
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        unsetenv(unwanted[i]);
    setenv("VOXWELD_NVRTC_DIR", FAKE_NVRTC_FOLDER, 1);
    setenv("VOXWELD_CACHE_DIR", scratch_path("cache-%d", machines).text, 1);
    setenv("VOXWELD_BUNDLE_DIR", scratch_path("bundle-%d", machines).text, 1);
}

static void run_and_check(void)
{
    current_body();
    assert_driver_is_clean();
}

void run_fake_test(void **state)
{
    current_body = ((fake_test *)*state)->body;
    use_fake_machine();
    in_new_process(run_and_check);
}
