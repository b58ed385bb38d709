/* Compiles every embedded program with NVRTC, which needs no GPU. With "oldest" or "newest" as its
 * argument, variants get only that card, so that two versions of NVRTC can share the work. */
#include "support/devices.h"

#include "device/compiler.h"
#include "device/embedded.h"

#include <stdio.h>

static int compilations;
static int warnings;
static bool wants_oldest = true;
static bool wants_newest = true;

static void watch_log(void *user, vw_log_level level, const char *message)
{
    (void)user, (void)level;
    compilations += strncmp(message, "compiled ", strlen("compiled ")) == 0;
    if (strstr(message, "): warning")) { /* about a line of ours */
        print_error("%s\n", message);
        warnings++;
    }
}

static const int ARCHITECTURES[] = {70, 75, 80, 86, 89, 90, 100, 120};

enum {
    ARCHITECTURE_COUNT = sizeof ARCHITECTURES / sizeof *ARCHITECTURES
};

/* Returns how many. NVRTC 13 has dropped Volta. */
static int list_architectures(const vw_nvrtc *nvrtc, const vw_embedded_program *program, int *list)
{
    int count = 0;
    for (int i = 0; i < ARCHITECTURE_COUNT; i++)
        if (vw_embedded_is_for(program, ARCHITECTURES[i]) &&
            vw_nvrtc_best_architecture(nvrtc, ARCHITECTURES[i]))
            list[count++] = ARCHITECTURES[i];
    return count;
}

static void compile_for(const vw_nvrtc *nvrtc, const char *name, int architecture)
{
    vw_program program;
    vw_blob code;
    assert_ok(vw_program_from_builtin(name, &program));
    assert_ok(vw_compile(nvrtc, &program, architecture, &code));
    if (vw_nvrtc_best_architecture(nvrtc, architecture) == architecture)
        assert_memory_equal(code.bytes, "\177ELF", 4);
    free(code.bytes);
}

static void every_kernel_compiles_without_a_warning(void **state)
{
    (void)state;
    const vw_nvrtc *nvrtc = nvrtc_or_skip();
    print_message("NVRTC %d.%d\n", nvrtc->major, nvrtc->minor);
    for (const vw_embedded_program *each = vw_embedded_programs; each->name; each++) {
        int architectures[ARCHITECTURE_COUNT];
        const int count = list_architectures(nvrtc, each, architectures);
        /* Variants are many, and get only their oldest and newest. A source differs only between
         * the two sides of sm_80, so those cover all of it. */
        for (int i = 0; i < count; i++)
            if (!*each->defines || (i == 0 && wants_oldest) || (i == count - 1 && wants_newest))
                compile_for(nvrtc, each->name, architectures[i]);
    }
    assert_true(compilations > 0);
    assert_int_equal(warnings, 0);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        wants_oldest = strcmp(argv[1], "newest") != 0;
        wants_newest = strcmp(argv[1], "oldest") != 0;
    }
    vw_set_log(watch_log, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_compiles_without_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
