#include "sparse/factors.h"

#include "core/status.h"
#include "sparse/reduce.h"

enum {
    TURING = 75,
    AMPERE = 80,
    HOPPER = 90,
};

vw_format vw_format_for(const vw_context *context, int dtype, bool tf32)
{
    const int card = context->architecture;
    const bool hopper = card == HOPPER && context->record.info.architecture == HOPPER;
    if (dtype == VW_FLOAT16 && card >= TURING)
        return (vw_format){"F16", VW_FLOAT16, .on_tensor_cores = true, .on_hopper = hopper};
    if (dtype == VW_BFLOAT16 && card >= AMPERE)
        return (vw_format){"BF16", VW_BFLOAT16, .on_tensor_cores = true, .on_hopper = hopper};
    if (dtype == VW_FLOAT32 && tf32 && card >= AMPERE)
        return (vw_format){"TF32", VW_FLOAT32, .on_tensor_cores = true};
    /* On most other cards, three products on tensor cores take longer than one without. */
    if (dtype == VW_FLOAT32 && hopper)
        return (vw_format){"SPLIT", VW_FLOAT32, .on_tensor_cores = true, .is_split = true};
    if (dtype == VW_FLOAT64)
        return (vw_format){"F64", VW_FLOAT64, .on_tensor_cores = false};
    return (vw_format){"F32", VW_FLOAT32, .on_tensor_cores = false};
}

vw_status vw_operand_of(vw_buffers *scratch, const matrix *features, int64_t rows, vw_dtype dtype,
                        operand *read)
{
    const int size = element_size(dtype);
    const int bytes = groups_of(features->columns * size, VECTOR_BYTES) * VECTOR_BYTES;
    affine_pass copy = {.input = *features, .output = *features};
    if (features->dtype != (int)dtype || !features->aligned || features->pitch > UINT32_MAX ||
        bytes != features->columns * size) {
        VW_TRY(vw_take_matrix(scratch, dtype, rows, bytes / size, &copy.output));
        VW_TRY(VW_EACH_PIECE(apply_affine, scratch->context, &copy, rows, copy.output));
    }
    *read = (operand){copy.output.data, (uint32_t)copy.output.pitch, bytes};
    return VW_OK;
}
