/* Matrices on the current context's device, with poison round them and in every output. */
#ifndef VW_TESTS_SUPPORT_TENSORS_H
#define VW_TESTS_SUPPORT_TENSORS_H

#include "support/matrix.h"

/* In this order the CPU has the first two. MIXED has float32 parameters. */
typedef enum precision {
    SINGLE,
    DOUBLE,
    HALF,
    HALF_MIXED,
    BRAIN,
    BRAIN_MIXED,
    TF32,
} precision;

typedef enum layout {
    PACKED,
    SLICED, /* from wider matrices, by multiples of 16 bytes */
    RAGGED, /* each tensor in a way of its own, most of them unaligned */
} layout;

/* How a call is put to the library. */
typedef struct form {
    const char *name;
    vw_dtype features, parameters;
    double tolerance;
    bool tf32;
    layout layout;
    bool piecemeal; /* asks for one gradient at a time */
} form;

precision precision_count(void); /* of the current device */
form form_of(precision which, layout how);
form random_form(precision which);

/* A shape without values, whose tensor is all poison. */
static inline matrix blank(int64_t rows, int64_t columns)
{
    return (matrix){rows, columns, NULL};
}

vw_tensor *upload(matrix m, vw_dtype dtype);
vw_tensor *upload_vector(matrix m, vw_dtype dtype);
vw_tensor *features(form f, matrix m);
vw_tensor *parameters(form f, matrix m);
vw_tensor *kernel(form f, matrix m, int offsets); /* the rows of `m` split among the offsets */
vw_tensor *blank_like(const vw_tensor *tensor);
vw_tensor *reshape(vw_tensor *tensor, int rank, const int64_t *shape);

/* The matrix behind one of the above, however it has been reshaped. Fails if a byte beside its
 * elements has changed. */
matrix download(const vw_tensor *tensor);

#define assert_holds(tensor, expected, tolerance)                                                  \
    compare(#tensor, download(tensor), expected, tolerance)

/* One of the library's own int32 tensors. */
matrix read_integers(const vw_tensor *tensor);

/* A hash of all that those two have read since the last call. */
uint64_t take_digest(void);

vw_tensor *on_host(matrix m, vw_dtype dtype);

/* Repeats a pattern's rows on the device, for sizes that the host would be slow to fill. */
vw_tensor *tile(matrix pattern, vw_dtype dtype, int64_t rows);

#endif
