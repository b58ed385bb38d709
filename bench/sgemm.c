#include "sgemm.h"

#include "core/clock.h"
#include "core/cpu.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 1024,
    ROW_MAJOR = 101, /* as cblas.h numbers them */
    NOT_TRANSPOSED = 111,
};

static void (*sgemm)(int order, int transpose_a, int transpose_b, int64_t m, int64_t n, int64_t k,
                     float alpha, const float *a, int64_t lda, const float *b, int64_t ldb,
                     float beta, float *c, int64_t ldc);

static float factor[SIDE * SIDE], product[SIDE * SIDE];

bool open_sgemm(const char *path)
{
    vw_simd simd;
    if (vw_simd_choose(&simd) == VW_OK && simd != VW_SIMD_PORTABLE)
        setenv("OPENBLAS_CORETYPE", simd == VW_SIMD_AVX512 ? "SkylakeX" : "Haswell", 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void *library = dlopen(path, RTLD_NOW);
    void *function = library ? dlsym(library, "scipy_cblas_sgemm64_") : NULL;
    memcpy(&sgemm, &function, sizeof function);
    for (int i = 0; i < SIDE * SIDE; i++)
        factor[i] = (float)drand48();
    return function != NULL;
}

double sgemm_rate(void)
{
    const double start = vw_seconds();
    sgemm(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, SIDE, SIDE, SIDE, 1, factor, SIDE, factor,
          SIDE, 0, product, SIDE);
    return 2.0 * SIDE * SIDE * SIDE / (vw_seconds() - start);
}
