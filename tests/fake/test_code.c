/* Where a module's code comes from, and where NVRTC is found. */
#include "fake/support.h"

#include "device/nvrtc.h"

#include <dlfcn.h>

static int compilations;

static void count_compilations(void *user, vw_log_level level, const char *message)
{
    (void)user, (void)level;
    compilations += strncmp(message, "compiled ", strlen("compiled ")) == 0;
}

/* Whether NVRTC had to run. */
static bool compiles(const char *source, const vw_compile_options *options)
{
    vw_set_log(count_compilations, NULL);
    compilations = 0;
    vw_context *context = open_device("cuda", 0);
    vw_module *module;
    assert_ok(vw_module_compile(context, source, options, &module));
    vw_module_destroy(&module);
    vw_context_close(&context);
    return compilations > 0;
}

static void assert_compiles_once(const char *source, const vw_compile_options *options)
{
    assert_true(compiles(source, options));
    assert_false(compiles(source, options));
}

static void compile_as_the_machine_is(void)
{
    assert_compiles_once("a", NULL);
}

static void the_cache_is_keyed_on_architecture_and_compiler(void)
{
    in_new_process(compile_as_the_machine_is);
    setenv("FAKE_ARCHITECTURE", "80", 1);
    in_new_process(compile_as_the_machine_is);
    setenv("FAKE_VERSION", "12020", 1); /* which needs NVRTC 12 */
    in_new_process(compile_as_the_machine_is);
    assert_false(compiles("a", NULL));
}

static void the_cache_is_keyed_on_source_and_options(void)
{
    vw_compile_options options = vw_compile_defaults();
    assert_compiles_once("a", &options);
    assert_compiles_once("b", &options);
    options.defines = (const char *[]){"N=1", NULL};
    assert_compiles_once("a", &options);
    options.defines = (const char *[]){"N=2", NULL};
    assert_compiles_once("a", &options);
    options.flags = (const char *[]){"--use_fast_math", NULL};
    assert_compiles_once("a", &options);
    options.architecture_specific = true;
    assert_compiles_once("a", &options);
}

static void the_cache_follows_headers(void)
{
    const test_path first = scratch_path("first");
    const test_path second = scratch_path("second");
    vw_compile_options options = vw_compile_defaults();
    options.include_paths = (const char *[]){first.text, second.text, NULL};
    const char *source = "#include <outer.h>\n#if __has_include(\"maybe.h\")\n#endif\n";
    write_text(scratch_path("second/outer.h").text, "  #  include \"deep/middle.h\"\r\n");
    write_text(scratch_path("second/deep/middle.h").text,
               "#include \"inner.h\"\n#include <outer.h>");
    write_text(scratch_path("second/deep/inner.h").text, "1");
    assert_compiles_once(source, &options);
    write_text(scratch_path("second/deep/inner.h").text, "2");
    assert_compiles_once(source, &options);
    write_text(scratch_path("first/maybe.h").text, "");
    assert_compiles_once(source, &options);
    write_text(scratch_path("first/outer.h").text, "");
    assert_compiles_once(source, &options);
    write_text(scratch_path("first/unrelated.h").text, "");
    assert_false(compiles(source, &options));
}

static void headers_that_cannot_be_followed_are_never_cached(void)
{
    vw_compile_options options = vw_compile_defaults();
    options.flags = (const char *[]){"--pre-include=a.h", NULL};
    for (int run = 0; run < 2; run++) {
        assert_true(compiles("#include HEADER\n", NULL));
        assert_true(compiles("/* why */ #include HEADER\n", NULL));
        assert_true(compiles("a", &options));
    }
    assert_compiles_once("// #include is followed, and we include nothing\n", NULL);
    assert_fails(vw_bundle_add_source(NULL, 90, "a", &options), VW_ERROR_ARGUMENT, "cannot bundle");
}

static void make_bundle_for_80(void)
{
    assert_ok(vw_bundle_add_library(NULL, 80, NULL, NULL));
    assert_ok(vw_bundle_add_source(NULL, 80, "mine", NULL));
    assert_false(fake.started);
}

static void run_from_the_bundle(void)
{
    vw_context *context = open_device("auto", 0);
    assert_string_equal(vw_context_name(context), "cuda:0");
    vw_fusion_options options = vw_fusion_defaults();
    options.depth_camera = (vw_camera){.width = 64, .height = 48, .fx = 50, .fy = 50};
    vw_fusion *fusion;
    vw_module *module;
    assert_ok(vw_fusion_create(context, &options, &fusion));
    vw_fusion_destroy(&fusion);
    assert_false(compiles("mine", NULL));
    assert_fails(vw_module_compile(context, "other", NULL, &module), VW_ERROR_UNAVAILABLE,
                 "no NVRTC");
    vw_context_close(&context);
}

static void find_no_bundle(void)
{
    vw_context *context = open_device("auto", 1);
    assert_string_equal(vw_context_name(context), "cpu");
    vw_context_close(&context);
}

static void a_bundle_serves_its_major_version_without_nvrtc(void)
{
    in_new_process(make_bundle_for_80);
    setenv("VOXWELD_NVRTC_DIR", scratch_path("nothing").text, 1);
    setenv("FAKE_VERSION", "12000", 1);
    setenv("FAKE_ARCHITECTURE", "86", 1);
    in_new_process(run_from_the_bundle);
    setenv("FAKE_ARCHITECTURE", "90", 1);
    in_new_process(find_no_bundle);
}

static void a_bundle_that_the_driver_refuses_is_passed_over(void)
{
    assert_ok(vw_bundle_add_source(NULL, 90, "mine", NULL));
    assert_false(compiles("mine", NULL));
    fake.refused_loads = 1;
    assert_true(compiles("mine", NULL));
}

static void a_file_is_bundled_as_it_is_compiled(void)
{
    const test_path path = scratch_path("mine.cu");
    write_text(path.text, "mine");
    assert_ok(vw_bundle_add_file(NULL, 90, path.text, NULL));
    setenv("VOXWELD_NVRTC_DIR", "/nowhere", 1);
    vw_context *context = open_device("cuda", 0);
    vw_module *module;
    assert_ok(vw_module_compile_file(context, path.text, NULL, &module));
    vw_module_destroy(&module);
    vw_context_close(&context);
}

static void a_bundle_is_found_wherever_its_headers_are(void)
{
    const test_path here = scratch_path("here");
    const test_path there = scratch_path("there");
    write_text(scratch_path("here/same.h").text, "same");
    write_text(scratch_path("there/same.h").text, "same");
    vw_compile_options options = vw_compile_defaults();
    options.include_paths = (const char *[]){here.text, NULL};
    assert_ok(vw_bundle_add_source(NULL, 90, "#include <same.h>", &options));
    options.include_paths = (const char *[]){"/nowhere", there.text, NULL};
    assert_false(compiles("#include <same.h>", &options));
}

/* From 12.9 it would, for a cache of its own. */
static void the_real_nvrtc_does_not_start_the_driver(void)
{
    unsetenv("VOXWELD_NVRTC_DIR");
    const vw_status status = vw_bundle_add_source(NULL, 90, "__global__ void idle() {}", NULL);
    assert_true(status == VW_OK || status == VW_ERROR_UNAVAILABLE);
    assert_false(fake.started);
}

static void plant_nvrtc(const char *folder, int major)
{
    size_t size;
    char name[PATH_MAX];
    snprintf(name, sizeof name, FAKE_NVRTC_FOLDER "/libnvrtc.so.%d", major);
    char *bytes = read_file(name, &size);
    write_file(scratch_path("%s/libnvrtc.so.%d", folder, major).text, bytes, size);
    free(bytes);
}

static void a_bundle_from_a_newer_cuda_than_the_driver_is_passed_over(void)
{
    plant_nvrtc("only-13", 13);
    setenv("VOXWELD_NVRTC_DIR", scratch_path("only-13").text, 1);
    in_new_process(make_bundle_for_80);
    setenv("VOXWELD_NVRTC_DIR", scratch_path("nothing").text, 1);
    setenv("FAKE_ARCHITECTURE", "80", 1);
    in_new_process(run_from_the_bundle);
    setenv("FAKE_VERSION", "12080", 1);
    in_new_process(find_no_bundle);
}

static void the_compiler_suits_the_driver_and_the_card(void)
{
    const vw_nvrtc *nvrtc;
    assert_ok(vw_nvrtc_open(13, 90, &nvrtc));
    assert_int_equal(nvrtc->major, 13);
    assert_ok(vw_nvrtc_open(12, 90, &nvrtc));
    assert_int_equal(nvrtc->major, 12);
    assert_ok(vw_nvrtc_open(13, 70, &nvrtc));
    assert_int_equal(nvrtc->major, 12);
}

static const struct place {
    const char *variable, *value, *folder;
} PLACES[] = {
    {"CUDA_HOME", "toolkit[1]", "toolkit[1]/lib64"},
    {"CONDA_PREFIX", "conda", "conda/lib"},
    {"VIRTUAL_ENV", "venv", "venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"},
    {"VIRTUAL_ENV", "venv13", "venv13/lib/python3.12/site-packages/nvidia/cu13/lib"},
    {"HOME", "home", "home/.local/lib/python3.11/site-packages/nvidia/cu13/lib"},
    {"PYTHONPATH", "none:", "site/nvidia/cu13/lib"},
    {"PATH", "local/bin", "local/lib/python3.11/dist-packages/nvidia/cuda_nvrtc/lib"},
};
static const struct place *place;
static int version;

static void find_nvrtc_in_its_place(void)
{
    for (size_t i = 0; i < sizeof PLACES / sizeof *PLACES; i++)
        unsetenv(PLACES[i].variable);
    unsetenv("CUDA_PATH");
    unsetenv("VOXWELD_NVRTC_DIR");
    test_path value = scratch_path("%s", place->value);
    if (strchr(place->value, ':'))
        value = scratch_path("%s%s", place->value, scratch_path("site").text);
    setenv(place->variable, value.text, 1);
    plant_nvrtc(place->folder, version);
    write_text(scratch_path("local/bin/python3").text, "");

    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", version);
    if (dlopen(name, RTLD_LAZY)) {
        print_message("not in %s: the library path has %s\n", place->variable, name);
        return;
    }
    const vw_nvrtc *nvrtc;
    assert_ok(vw_nvrtc_open(version, 90, &nvrtc));
    assert_contains(nvrtc->library.text, place->folder);
}

static void nvrtc_is_found_in_toolkits_and_wheels(void)
{
    for (place = PLACES; place < PLACES + sizeof PLACES / sizeof *PLACES; place++)
        for (version = VW_OLDEST_NVRTC; version <= VW_NEWEST_NVRTC; version++)
            in_new_process(find_nvrtc_in_its_place);
}

static void kernels_are_found_by_their_plain_names(void)
{
    vw_context *context = open_device("cuda", 0);
    vw_module *module;
    vw_kernel *kernel;
    assert_ok(
        vw_module_compile(context, "_Z3onePf .text._Z3onePf _Z3twoPf _Z3twoPi", NULL, &module));
    assert_ok(vw_module_kernel(module, "one", &kernel));
    assert_fails(vw_module_kernel(module, "two", &kernel), VW_ERROR_ARGUMENT, "such as _Z3twoPi");
    assert_fails(vw_module_kernel(module, "on", &kernel), VW_ERROR_ARGUMENT, "no __global__");
    vw_module_destroy(&module);
    assert_fails(vw_module_compile(context, "#error", NULL, &module), VW_ERROR_COMPILE,
                 "fake.cu(1)");
    vw_context_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fake_unit_test(the_cache_is_keyed_on_architecture_and_compiler),
        fake_unit_test(the_cache_is_keyed_on_source_and_options),
        fake_unit_test(the_cache_follows_headers),
        fake_unit_test(headers_that_cannot_be_followed_are_never_cached),
        fake_unit_test(a_bundle_serves_its_major_version_without_nvrtc),
        fake_unit_test(a_bundle_from_a_newer_cuda_than_the_driver_is_passed_over),
        fake_unit_test(a_bundle_that_the_driver_refuses_is_passed_over),
        fake_unit_test(a_file_is_bundled_as_it_is_compiled),
        fake_unit_test(a_bundle_is_found_wherever_its_headers_are),
        fake_unit_test(the_real_nvrtc_does_not_start_the_driver),
        fake_unit_test(the_compiler_suits_the_driver_and_the_card),
        fake_unit_test(nvrtc_is_found_in_toolkits_and_wheels),
        fake_unit_test(kernels_are_found_by_their_plain_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
