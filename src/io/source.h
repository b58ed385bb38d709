/* The inside of a vw_source. Each kind has a struct that starts with one. */
#ifndef VW_IO_SOURCE_H
#define VW_IO_SOURCE_H

#include "io/developer.h"
#include "io/reference.h"

typedef struct vw_source_kind {
    size_t size; /* of its struct */
    vw_status (*next)(vw_source *source, const vw_frame **frame);
    vw_status (*seek)(vw_source *source, int64_t index); /* null if it cannot */
    void (*interrupt)(vw_source *source);                /* null if it never waits */
    void (*release)(vw_source *source);
} vw_source_kind;

struct vw_source {
    const vw_source_kind *kind;
    vw_source_info info;
    vw_recording recording; /* has no frames for a pipe */
    vw_reference reference;
    vw_developer developer;
};

/* Checks the caller's options, and gives them in `full`. The rest of the struct is zeros. */
vw_status vw_source_create(const vw_source_kind *kind, const vw_source_options *options,
                           vw_source_options *full, vw_source **source);

/* Reads and develops one of a recording's depth images, on any thread. */
vw_status vw_source_read_depth(const vw_source *source, size_t frame, vw_image *depth,
                               vw_image *spare);

#endif
