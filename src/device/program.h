/* A source text with its options: all that decides what the compiler makes of it for a target. */
#ifndef VW_DEVICE_PROGRAM_H
#define VW_DEVICE_PROGRAM_H

#include <voxweld/kernel.h>

#include "core/path.h"

typedef struct vw_program {
    const char *text;
    vw_compile_options options; /* neither the name nor a list is null */
    vw_path folder;             /* of its file, the first include path; or empty */
    bool named_by_path;         /* of that file */
    bool builtin;               /* it includes the embedded headers, and no others */
    int ptx_for;                /* if not zero, compile it as for that earlier card, to PTX */
    char *owned_text;
} vw_program;

/* The program borrows its arguments. Release one that came from a file, whether or not it could be
 * read. */
vw_status vw_program_from_source(const char *source, const vw_compile_options *options,
                                 vw_program *program);
vw_status vw_program_from_file(const char *path, const vw_compile_options *options,
                               vw_program *program);
void vw_program_release(vw_program *program);

/* `name` is that of a vw_embedded_program. */
vw_status vw_program_from_builtin(const char *name, vw_program *program);

/* A hash of the text, the options and the headers, but not of where they are. False if the headers
 * cannot be told without compiling, as when a macro names one. */
bool vw_program_key(const vw_program *program, uint64_t *key);

#endif
