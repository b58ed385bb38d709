#include "views.h"

/* The tensor comes first, so that its address leads to the rest. */
typedef struct viewed {
    vw_tensor tensor;
    const vw_tensor *memory;
    matrix shape;
} viewed;

static int64_t offset_of(const vw_tensor *tensor, int64_t element)
{
    int64_t offset = 0;
    for (int axis = tensor->rank - 1; axis > 0; element /= tensor->shape[axis--])
        offset += element % tensor->shape[axis] * tensor->strides[axis];
    return offset + element * tensor->strides[0];
}

vw_tensor *view(matrix m, vw_dtype dtype, arrangement how, int rank, const int64_t *shape)
{
    viewed *v = host_memory(1, sizeof *v);
    v->tensor = vw_tensor_packed(vw_context_device(current_context()), NULL, dtype, rank, shape);
    int order[VW_MAX_RANK] = {0}; /* from the outermost */
    for (int i = 1; i < rank; i++) {
        const int other = how == SHUFFLED ? random_int(0, i) : i;
        order[i] = order[other];
        order[other] = how == SECOND_AXIS_LAST ? i % (rank - 1) + 1 : i;
    }
    int64_t extent = how == SHUFFLED ? random_int(1, 2) : 1;
    for (int i = rank - 1; i >= 0; i--) {
        v->tensor.strides[order[i]] = extent;
        extent = extent * shape[order[i]] + (how == SHUFFLED ? random_int(0, 1) : 0);
    }
    const matrix image = filled(1, extent + 8, UNWRITTEN);
    for (int64_t i = 0; m.values && i < size_of(m); i++)
        image.values[offset_of(&v->tensor, i)] = m.values[i];
    v->memory = upload(image, dtype);
    v->shape = blank(m.rows, m.columns);
    v->tensor.data = size_of(m) ? v->memory->data : NULL; /* as PyTorch has it */
    return &v->tensor;
}

matrix fetch(const vw_tensor *tensor)
{
    const viewed *v = (const viewed *)tensor;
    const matrix image = download(v->memory);
    const matrix m = filled(v->shape.rows, v->shape.columns, 0);
    for (int64_t i = 0; i < size_of(m); i++) {
        double *element = &image.values[offset_of(tensor, i)];
        m.values[i] = *element;
        *element = UNWRITTEN;
    }
    for (int64_t i = 0; i < size_of(image); i++)
        if (image.values[i] != UNWRITTEN)
            fail_now("element %ld, beside a view of [%ld, %ld], was written", i, m.rows, m.columns);
    return m;
}
