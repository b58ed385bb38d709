/* The rules that choose kernels, against the variants that the build lists. */
#include "fake/layers.h"
#include "fake/support.h"

#include "device/context.h"
#include "device/embedded.h"
#include "device/module.h"

#include <stdio.h>

static void convolve_everything(vw_context *context)
{
    const int channels[] = {1, 24, 64, 90, 96, 128, 256};
    const size_t count = sizeof channels / sizeof *channels;
    const vw_dtype dtypes[] = {VW_FLOAT32, VW_FLOAT32, VW_FLOAT64, VW_FLOAT16, VW_BFLOAT16};
    const vw_window_options window = vw_window_cube(3, 1);
    vw_coord_manager *manager;
    vw_coords *set;
    vw_map *map;
    assert_ok(vw_coord_manager_create(context, 1, &manager));
    assert_ok(pretend_set(manager, 20000, &set));
    assert_ok(vw_map_window(set, &window, &map));
    for (size_t kind = 0; kind < sizeof dtypes / sizeof *dtypes; kind++)
        for (size_t pair = 0; pair < count * count; pair++)
            assert_ok(pretend_conv(map, dtypes[kind], kind == 0, channels[pair / count],
                                   channels[pair % count]));
    vw_coord_manager_destroy(&manager);
}

static bool is_loaded(const vw_context *context, const char *name)
{
    for (const vw_module *module = context->builtins; module; module = module->next)
        if (strcmp(module->name, name) == 0)
            return true;
    return false;
}

static void chooses_those_for(int architecture)
{
    vw_context *context = open_device("cuda", 0);
    convolve_everything(context);
    for (const vw_embedded_program *each = vw_embedded_programs; each->name; each++) {
        const bool expected = vw_embedded_is_for(each, architecture);
        /* Hopper's own take the place of these. */
        const bool displaced =
            architecture == 90 &&
            (strstr(each->name, "16 COLUMNS=128 HOPPER=0") || strstr(each->name, "FORMAT=F32"));
        if (strstr(each->name, "FORMAT=") &&
            is_loaded(context, each->name) != (expected && !displaced))
            fail_now("on sm_%d, %s is %s", architecture, each->name, expected ? "unused" : "used");
    }
    vw_context_close(&context);
}

static void hopper_can_be_given_the_kernels_of_each_earlier_card(void)
{
    const int architectures[] = {70, 75, 80, 90, 120};
    for (size_t i = 0; i < sizeof architectures / sizeof *architectures; i++) {
        char name[16];
        snprintf(name, sizeof name, "sm_%d", architectures[i]);
        setenv("VOXWELD_ARCH", name, 1);
        chooses_those_for(architectures[i] < 90 ? architectures[i] : 90);
    }
}

static void a_later_card_gets_none_of_hoppers_own(void)
{
    setenv("FAKE_ARCHITECTURE", "120", 1);
    chooses_those_for(120);
    setenv("VOXWELD_ARCH", "sm_90", 1);
    chooses_those_for(89);
}

static void every_kind_of_space_has_its_solver(void)
{
    vw_context *context = open_device("cuda", 0);
    for (int kind = 0; kind < 3 + VW_WARP_MAX_DIMENSION; kind++) {
        vw_warp_space_options options = vw_warp_space_defaults();
        options.tessellation = kind < 3 ? VW_SIMPLICES : VW_BOXES;
        options.dimension = kind < 3 ? kind + 1 : kind - 2;
        for (int axis = 0; axis < options.dimension; axis++)
            options.boxes[axis] = 2;
        assert_ok(pretend_warp(context, &options, VW_FLOAT32));
        assert_ok(pretend_warp(context, &options, VW_FLOAT64));
    }
    for (const vw_embedded_program *each = vw_embedded_programs; each->name; each++)
        assert_true(!strstr(each->name, "GEOMETRY=") || is_loaded(context, each->name));
    vw_context_close(&context);
}

static void a_misspelt_architecture_is_refused(void)
{
    const char *const names[] = {"ampere", "80", "sm_", "sm_80x", "sm_61"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        vw_context *context;
        setenv("VOXWELD_ARCH", names[i], 1);
        assert_fails(try_device("cuda", 0, &context), VW_ERROR_ARGUMENT, "VOXWELD_ARCH");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fake_unit_test(hopper_can_be_given_the_kernels_of_each_earlier_card),
        fake_unit_test(a_later_card_gets_none_of_hoppers_own),
        fake_unit_test(every_kind_of_space_has_its_solver),
        fake_unit_test(a_misspelt_architecture_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
