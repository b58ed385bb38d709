/* The part of DLPack 1's ABI that we use. Debian's header predates it, so it is declared here,
 * and tests/python/test_binding.py holds it against PyTorch's copy. */
#ifndef VW_PYTHON_DLPACK_TYPES_H
#define VW_PYTHON_DLPACK_TYPES_H

#include <stdint.h>

enum {
    DL_MAJOR_VERSION = 1,

    DL_CPU = 1,
    DL_CUDA = 2,
    DL_CUDA_HOST = 3, /* pinned */
    DL_CUDA_MANAGED = 13,

    DL_INT = 0,
    DL_UINT = 1,
    DL_FLOAT = 2,
    DL_BFLOAT = 4,
};

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; null is row-major */
    uint64_t byte_offset;
} dl_tensor;

/* In a capsule named "dltensor". */
typedef struct dl_legacy {
    dl_tensor tensor;
    void *owner;
    void (*deleter)(struct dl_legacy *);
} dl_legacy;

/* In a capsule named "dltensor_versioned". */
typedef struct dl_versioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct dl_versioned *);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

/* In a capsule named "dlpack_exchange_api", from version 1.3. */
typedef struct dl_exchange {
    uint32_t major, minor;
    void *unused[4];
    /* Fills a view that lasts as long as the array, or sets an exception. It may be null. */
    int (*view)(void *array, dl_tensor *tensor);
    void *also_unused;
} dl_exchange;

#endif
