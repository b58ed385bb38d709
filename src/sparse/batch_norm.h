/* Batch norm's back ends. Each cuts the rows into bands, and finds room for their tallies. */
#ifndef VW_SPARSE_BATCH_NORM_H
#define VW_SPARSE_BATCH_NORM_H

#include "core/simd.h"
#include "device/buffers.h"
#include "sparse/batch_norm_pass.h"

vw_status vw_batch_norm_bands(vw_buffers *scratch, batch_norm_pass *pass, int band_rows);

VW_REAL_DECLARE(vw_status, vw_batch_norm_cpu, vw_context *context, batch_norm_pass *pass,
                direction way);

vw_status vw_batch_norm_gpu(vw_context *context, batch_norm_pass *pass, direction way);

#endif
