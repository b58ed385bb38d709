#include "device/compiler.h"

#include "core/array.h"
#include "core/clock.h"
#include "core/status.h"
#include "device/embedded.h"

#include <stdio.h>

enum {
    HOPPER = 90 /* the first with a target of its own features, sm_90a */
};

/* NVRTC takes a program's name for its path, and seeks headers beside it. A source that is no file
 * goes in a folder that does not exist, so that the working folder has no say. */
#define NOWHERE "<source>/"

typedef struct command_line {
    char **words;
    size_t count;
    bool incomplete; /* for want of memory */
} command_line;

static void add_word(command_line *line, const char *option, const char *value)
{
    char **grown = vw_array_grow(line->words, line->count, sizeof *grown);
    if (grown)
        line->words = grown;
    if (grown && asprintf(&grown[line->count], "%s%s", option, value) >= 0)
        line->count++;
    else
        line->incomplete = true;
}

static void add_words(command_line *line, const char *option, const char *const *values)
{
    for (; *values; values++)
        add_word(line, option, *values);
}

static void add_program_options(command_line *line, const vw_nvrtc *nvrtc,
                                const vw_program *program)
{
    if (nvrtc->major > 12 || nvrtc->minor >= 9) /* its own cache would start the driver */
        add_word(line, "--no-cache", "");
    add_words(line, "--define-macro=", program->options.defines);
    if (program->folder.text[0])
        add_word(line, "--include-path=", program->folder.text);
    add_words(line, "--include-path=", program->options.include_paths);
    add_words(line, "", program->options.flags);
    if (program->builtin || !nvrtc->headers.text[0])
        return;
    add_word(line, "--include-path=", nvrtc->headers.text);
    vw_path libcu; /* from CUDA 13, <cuda/std/...> and CUB have a folder of their own */
    if (vw_path_find(nvrtc->headers.text, "cccl", &libcu))
        add_word(line, "--include-path=", libcu.text);
}

/* Takes one of a program's outputs, through NVRTC's pair of functions for it. */
static vw_status take_output(nvrtc_program handle, unsigned (*get_size)(nvrtc_program, size_t *),
                             unsigned (*get)(nvrtc_program, char *), vw_blob *output)
{
    size_t size = 0;
    char *bytes = get_size(handle, &size) == 0 ? calloc(size + 1, 1) : NULL;
    if (!bytes || (size > 0 && get(handle, bytes) != 0)) {
        free(bytes);
        return VW_OUT_OF_MEMORY();
    }
    *output = (vw_blob){bytes, size};
    return VW_OK;
}

static void log_each_line(vw_log_level level, char *log)
{
    for (char *rest, *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        vw_log(level, "%s", line);
}

/* Also drops the newlines at its end. */
static void erase_nowhere(char *log)
{
    char *to = log;
    for (const char *from = log; *from;) {
        if (strncmp(from, NOWHERE, strlen(NOWHERE)) == 0)
            from += strlen(NOWHERE);
        else
            *to++ = *from++;
    }
    while (to > log && to[-1] == '\n')
        to--;
    *to = '\0';
}

/* A message has no room for a long log, whose first error may come after many warnings. */
static const char *from_first_error(const char *log)
{
    static const char *const marks[] = {"): error", "): catastrophic error", "; error",
                                        "\nptxas error"};
    const char *first = NULL;
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const char *found = strstr(log, marks[i]);
        first = found && (!first || found < first) ? found : first;
    }
    if (!first || strlen(log) < VW_MESSAGE_SIZE / 2)
        return log;
    const char *line_before = memrchr(log, '\n', (size_t)(first + 1 - log));
    return line_before ? line_before + 1 : log;
}

static vw_status run(const vw_nvrtc *nvrtc, const vw_program *program, nvrtc_program handle,
                     const command_line *line)
{
    const bool failed =
        nvrtc->nvrtcCompileProgram(handle, (int)line->count, (const char *const *)line->words) != 0;
    vw_blob log;
    VW_TRY(take_output(handle, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog, &log));
    erase_nowhere(log.bytes);
    if (failed)
        vw_set_error("NVRTC %d.%d cannot compile %s:\n%s", nvrtc->major, nvrtc->minor,
                     program->options.name, from_first_error(log.bytes));
    log_each_line(program->builtin || failed ? VW_LOG_DEBUG : VW_LOG_WARNING, log.bytes);
    free(log.bytes);
    return failed ? VW_ERROR_COMPILE : VW_OK;
}

static vw_status compile_with(const vw_nvrtc *nvrtc, const vw_program *program,
                              const command_line *line, bool to_ptx, vw_blob *code)
{
    char path[sizeof NOWHERE + PATH_MAX];
    snprintf(path, sizeof path, "%s%s", program->named_by_path ? "" : NOWHERE,
             program->options.name);
    nvrtc_program handle;
    if (line->incomplete || nvrtc->nvrtcCreateProgram(&handle, program->text, path,
                                                      program->builtin ? vw_embedded_count : 0,
                                                      vw_embedded_texts, vw_embedded_names) != 0)
        return VW_OUT_OF_MEMORY();
    vw_status status = run(nvrtc, program, handle, line);
    if (status == VW_OK)
        status = to_ptx ? take_output(handle, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX, code)
                        : take_output(handle, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN, code);
    nvrtc->nvrtcDestroyProgram(&handle);
    if (status != VW_OK || code->size > 0)
        return status;
    free(code->bytes);
    return VW_FAIL(VW_ERROR_COMPILE, "with those flags NVRTC makes no code that can be run from %s",
                   program->options.name);
}

vw_status vw_compile(const vw_nvrtc *nvrtc, const vw_program *program, int architecture,
                     vw_blob *code)
{
    const int known =
        vw_nvrtc_best_architecture(nvrtc, program->ptx_for ? program->ptx_for : architecture);
    const bool to_ptx = known != architecture;
    const bool specific = program->options.architecture_specific && !to_ptx && known >= HOPPER;
    char target[32];
    snprintf(target, sizeof target, "%s_%d%s", to_ptx ? "compute" : "sm", known,
             specific ? "a" : "");

    const double start = vw_seconds();
    command_line line = {0};
    add_word(&line, "--gpu-architecture=", target);
    add_program_options(&line, nvrtc, program);
    const vw_status status = compile_with(nvrtc, program, &line, to_ptx, code);
    for (size_t i = 0; i < line.count; i++)
        free(line.words[i]);
    free(line.words);
    if (status == VW_OK)
        vw_log(VW_LOG_DEBUG, "compiled %s for %s in %.2f s", program->options.name, target,
               vw_seconds() - start);
    return status;
}
