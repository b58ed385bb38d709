/* The sources of the library's kernels, as the build embedded them. */
#ifndef VW_DEVICE_EMBEDDED_H
#define VW_DEVICE_EMBEDDED_H

#include <stdbool.h>

extern const int vw_embedded_count;           /* and a null ends each list */
extern const char *const vw_embedded_names[]; /* below src/, as #include spells them */
extern const char *const vw_embedded_texts[];
extern const char vw_embedded_digest[]; /* of all those */

/* A file with one choice of defines. These are all that the library ever compiles. */
typedef struct vw_embedded_program {
    const char *name; /* the file and then its defines: "sparse/conv.cu FORMAT=F16 COLUMNS=32" */
    const char *text;
    const char *const *defines;
    /* The architectures that it is for. If that is a single one, it uses that one's own features.
     */
    int oldest, newest;
    bool fast_math;
} vw_embedded_program;

extern const vw_embedded_program vw_embedded_programs[]; /* ends with a null name */

static inline bool vw_embedded_is_for(const vw_embedded_program *program, int architecture)
{
    return program->oldest <= architecture && architecture <= program->newest;
}

#endif
