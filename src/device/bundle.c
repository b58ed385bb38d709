#include "device/bundle.h"

#include "core/hash.h"
#include "device/builtin.h"
#include "device/compiler.h"
#include "device/embedded.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_BUNDLES = 2
};

static bool find_default(vw_path *bundle)
{
    return vw_path_in_variable("VOXWELD_BUNDLE_DIR", "", bundle) ||
           vw_path_in_variable("XDG_DATA_HOME", "voxweld/kernels", bundle) ||
           vw_path_in_variable("HOME", ".local/share/voxweld/kernels", bundle);
}

const char *vw_bundle_default_folder(void)
{
    static _Thread_local vw_path bundle;
    return find_default(&bundle) ? bundle.text : NULL;
}

static int list_bundles(vw_path bundles[MAX_BUNDLES])
{
    if (vw_path_in_variable("VOXWELD_BUNDLE_DIR", "", &bundles[0]))
        return 1;
    const int count = vw_path_beside_program("kernels", &bundles[0]);
    return count + find_default(&bundles[count]);
}

static vw_status architecture_folder(const char *bundle, int architecture, vw_path *folder)
{
    char name[16];
    snprintf(name, sizeof name, "sm_%d", architecture);
    return vw_path_join(bundle, name, folder);
}

/* A driver refuses code from a later major version of CUDA, so that is part of the key. */
static uint64_t entry_key(uint64_t program_key, int architecture, int compiler_major)
{
    return vw_hash_number(vw_hash_number(program_key, architecture), compiler_major);
}

static bool load_from(const char *folder, const vw_program *program, int architecture,
                      int driver_major, vw_blob *code)
{
    uint64_t key;
    if (!vw_path_exists(folder) || !vw_program_key(program, &key))
        return false;
    for (int major = driver_major; major >= VW_OLDEST_NVRTC; major--)
        if (vw_entry_read(folder, entry_key(key, architecture, major), false, code))
            return true;
    return false;
}

bool vw_bundle_load(const vw_program *program, vw_target target, vw_blob *code, vw_path *folder)
{
    /* Ordinary code also runs on later cards of its major version. */
    const int newest = target.architecture;
    const int oldest = program->options.architecture_specific ? newest : newest / 10 * 10;
    vw_path bundles[MAX_BUNDLES];
    const int count = list_bundles(bundles);
    for (int architecture = newest; architecture >= oldest; architecture--)
        for (int i = 0; i < count; i++)
            if (architecture_folder(bundles[i].text, architecture, folder) == VW_OK &&
                load_from(folder->text, program, architecture, target.driver_major, code))
                return true;
    return false;
}

bool vw_bundle_has_library(vw_target target, vw_path *folder)
{
    for (const vw_embedded_program *each = vw_embedded_programs; each->name; each++) {
        if (!vw_embedded_is_for(each, target.architecture))
            continue;
        vw_program program;
        vw_blob code;
        if (vw_program_from_builtin(each->name, &program) != VW_OK ||
            !vw_bundle_load(&program, target, &code, folder))
            return false;
        free(code.bytes);
    }
    return vw_embedded_count > 0;
}

/* The oldest that knows the architecture, whose code the most drivers accept. */
static vw_status choose_compiler(int architecture, const vw_nvrtc **nvrtc)
{
    for (int major = VW_OLDEST_NVRTC; major <= VW_NEWEST_NVRTC; major++)
        if (vw_nvrtc_open(major, architecture, nvrtc) == VW_OK &&
            vw_nvrtc_best_architecture(*nvrtc, architecture) == architecture)
            return VW_OK;
    VW_TRY(vw_nvrtc_open(VW_NEWEST_NVRTC, INT_MAX, nvrtc));
    char known[VW_MESSAGE_SIZE / 8] = "";
    for (int i = 0; i < (*nvrtc)->architecture_count; i++)
        snprintf(known + strlen(known), sizeof known - strlen(known), " sm_%d",
                 (*nvrtc)->architectures[i]);
    return VW_FAIL(VW_ERROR_ARGUMENT, "NVRTC %d.%d does not know sm_%d; it has%s", (*nvrtc)->major,
                   (*nvrtc)->minor, architecture, known);
}

static vw_status add_program(const char *bundle, int architecture, const vw_program *program)
{
    bundle = bundle ? bundle : vw_bundle_default_folder();
    if (!bundle || !*bundle)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the bundle needs a folder: name one, or set HOME");
    const vw_nvrtc *nvrtc;
    VW_TRY(choose_compiler(architecture, &nvrtc));
    uint64_t key;
    if (!vw_program_key(program, &key))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "cannot bundle %s: a macro or a flag names one of its headers, or one "
                       "cannot be read",
                       program->options.name);
    vw_path folder;
    vw_blob code;
    VW_TRY(architecture_folder(bundle, architecture, &folder));
    VW_TRY(vw_compile(nvrtc, program, architecture, &code));
    const vw_status status =
        vw_entry_write(folder.text, entry_key(key, architecture, nvrtc->major), &code);
    free(code.bytes);
    return status;
}

vw_status vw_bundle_add_library(const char *folder, int architecture, vw_progress_fn *progress,
                                void *user)
{
    const vw_nvrtc *nvrtc;
    VW_TRY(vw_builtins_check_architecture(architecture));
    VW_TRY(choose_compiler(architecture, &nvrtc)); /* a build with no kernels fails here */
    int total = 0;
    int done = 0;
    for (const vw_embedded_program *each = vw_embedded_programs; each->name; each++)
        total += vw_embedded_is_for(each, architecture);
    for (const vw_embedded_program *each = vw_embedded_programs; each->name; each++) {
        if (!vw_embedded_is_for(each, architecture))
            continue;
        vw_program program;
        VW_TRY(vw_program_from_builtin(each->name, &program));
        VW_TRY(add_program(folder, architecture, &program));
        if (progress && !progress(user, ++done, total) && done < total)
            return VW_FAIL(VW_ERROR_CANCELLED, "cancelled after %d of %d programs", done, total);
    }
    return VW_OK;
}

vw_status vw_bundle_add_source(const char *folder, int architecture, const char *source,
                               const vw_compile_options *options)
{
    VW_REQUIRE(source);
    vw_program program;
    VW_TRY(vw_program_from_source(source, options, &program));
    return add_program(folder, architecture, &program);
}

vw_status vw_bundle_add_file(const char *folder, int architecture, const char *path,
                             const vw_compile_options *options)
{
    VW_REQUIRE(path);
    vw_program program;
    vw_status status = vw_program_from_file(path, options, &program);
    if (status == VW_OK)
        status = add_program(folder, architecture, &program);
    vw_program_release(&program);
    return status;
}
