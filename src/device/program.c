#include "device/program.h"

#include "core/hash.h"
#include "core/options.h"
#include "core/text_file.h"
#include "device/embedded.h"
#include "device/includes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const EMPTY_LIST[] = {NULL};

/* Division and square roots in fp32 are good to two units in the last place, and much shorter than
 * the exactly rounded ones. */
static const char *const FAST_MATH[] = {"--prec-div=false", "--prec-sqrt=false", "--ftz=true",
                                        NULL};

VW_OPTIONS_END_WITH(vw_compile_options, flags);

void vw_compile_options_init(vw_compile_options *options, size_t size)
{
    const vw_compile_options defaults = {0};
    vw_options_init(options, size, &defaults, sizeof defaults);
}

static vw_status check_lists(const vw_compile_options *options)
{
    for (const char *const *define = options->defines; *define; define++)
        if ((!isalpha((unsigned char)**define) && **define != '_') || strpbrk(*define, "\r\n"))
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "the define '%s' is not NAME or NAME=VALUE on one line", *define);
    for (const char *const *path = options->include_paths; *path; path++)
        if (!**path)
            return VW_FAIL(VW_ERROR_ARGUMENT, "an include path is empty; \".\" is this folder");
    return VW_OK;
}

static vw_status start_program(const char *name, const vw_compile_options *given,
                               vw_program *program)
{
    *program = (vw_program){.options = vw_compile_defaults()};
    vw_compile_options *options = &program->options;
    VW_TRY(vw_options_read(options, sizeof *options, given, "vw_compile_defaults"));
    options->name = options->name && *options->name ? options->name : name;
    options->defines = options->defines ? options->defines : EMPTY_LIST;
    options->include_paths = options->include_paths ? options->include_paths : EMPTY_LIST;
    options->flags = options->flags ? options->flags : EMPTY_LIST;
    return check_lists(options);
}

vw_status vw_program_from_source(const char *source, const vw_compile_options *options,
                                 vw_program *program)
{
    VW_TRY(start_program("kernel.cu", options, program));
    program->text = source;
    return VW_OK;
}

vw_status vw_program_from_file(const char *path, const vw_compile_options *options,
                               vw_program *program)
{
    VW_TRY(start_program(path, options, program));
    VW_TRY(vw_text_read(path, &program->owned_text));
    program->text = program->owned_text;
    program->named_by_path = program->options.name == path;
    return vw_path_folder(path, &program->folder);
}

void vw_program_release(vw_program *program)
{
    free(program->owned_text);
    program->owned_text = NULL;
}

vw_status vw_program_from_builtin(const char *name, vw_program *program)
{
    VW_TRY(start_program(name, NULL, program));
    const vw_embedded_program *embedded = vw_embedded_programs;
    while (embedded->name && strcmp(embedded->name, name) != 0)
        embedded++;
    if (!embedded->name)
        return VW_FAIL(VW_ERROR_UNAVAILABLE, "the kernels of %s were not built in", name);
    program->text = embedded->text;
    program->options.defines = embedded->defines;
    program->options.flags = embedded->fast_math ? FAST_MATH : EMPTY_LIST;
    program->options.architecture_specific = embedded->oldest == embedded->newest;
    program->builtin = true;
    return VW_OK;
}

static uint64_t hash_list(uint64_t hash, const char *const *list)
{
    int count = 0;
    for (; list[count]; count++)
        hash = vw_hash_text(hash, list[count]);
    return vw_hash_number(hash, count);
}

/* As -I and --pre-include do. */
static bool flags_bring_headers(const char *const *flags)
{
    for (; *flags; flags++)
        if (strncmp(*flags, "-I", 2) == 0 || strstr(*flags, "include"))
            return true;
    return false;
}

bool vw_program_key(const vw_program *program, uint64_t *key)
{
    const vw_compile_options *options = &program->options;
    const char *slash = strrchr(options->name, '/');
    *key = vw_hash_text(VW_HASH_START, slash ? slash + 1 : options->name);
    *key = vw_hash_text(*key, program->text);
    *key = vw_hash_number(*key, options->architecture_specific);
    *key = hash_list(hash_list(*key, options->defines), options->flags);
    if (!program->builtin)
        return !flags_bring_headers(options->flags) && vw_hash_includes(program, key);
    /* Every embedded text counts, which is simpler than finding those that it includes. */
    *key = vw_hash_number(vw_hash_text(*key, vw_embedded_digest), program->ptx_for);
    return true;
}
