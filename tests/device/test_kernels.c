/* Compiles every embedded program with NVRTC, which needs no GPU. */
#include "support/devices.h"

#include "device/compiler.h"
#include "device/embedded.h"

#include <stdio.h>

static int compilations;
static int warnings;

static void watch_log(void *user, vw_log_level level, const char *message)
{
    (void)user, (void)level;
    compilations += strncmp(message, "compiled ", strlen("compiled ")) == 0;
    if (strstr(message, "): warning")) { /* about a line of ours */
        print_error("%s\n", message);
        warnings++;
    }
}

static void every_kernel_compiles_without_a_warning(void **state)
{
    (void)state;
    const vw_nvrtc *nvrtc = nvrtc_or_skip();
    /* Variants are many, and get only the first five, between which their source differs. */
    const int architectures[] = {70, 75, 80, 90, 120, 86, 89, 100};
    print_message("NVRTC %d.%d\n", nvrtc->major, nvrtc->minor);
    for (const vw_embedded_program *each = vw_embedded_programs; each->name; each++) {
        vw_program program;
        assert_ok(vw_program_from_builtin(each->name, &program));
        for (size_t i = 0; i < sizeof architectures / sizeof *architectures; i++) {
            if (!vw_embedded_is_for(each, architectures[i]) || (*each->defines && i >= 5))
                continue;
            if (!vw_nvrtc_best_architecture(nvrtc, architectures[i]))
                continue; /* NVRTC 13 has dropped Volta */
            vw_blob code;
            assert_ok(vw_compile(nvrtc, &program, architectures[i], &code));
            if (vw_nvrtc_best_architecture(nvrtc, architectures[i]) == architectures[i])
                assert_memory_equal(code.bytes, "\177ELF", 4);
            free(code.bytes);
        }
    }
    assert_true(compilations > 0);
    assert_int_equal(warnings, 0);
}

int main(void)
{
    vw_set_log(watch_log, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_compiles_without_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
