#include "support/tensors.h"

static const form FORMS[] = {
    [SINGLE] = {"float32", VW_FLOAT32, VW_FLOAT32, .tolerance = 1e-5},
    [DOUBLE] = {"float64", VW_FLOAT64, VW_FLOAT64, .tolerance = 1e-12},
    [HALF] = {"float16", VW_FLOAT16, VW_FLOAT16, .tolerance = 2e-3},
    [HALF_MIXED] = {"float16 with float32", VW_FLOAT16, VW_FLOAT32, .tolerance = 2e-3},
    [BRAIN] = {"bfloat16", VW_BFLOAT16, VW_BFLOAT16, .tolerance = 8e-3},
    [BRAIN_MIXED] = {"bfloat16 with float32", VW_BFLOAT16, VW_FLOAT32, .tolerance = 8e-3},
    [TF32] = {"TF32", VW_FLOAT32, VW_FLOAT32, .tolerance = 2e-3, .tf32 = true},
};

precision precision_count(void)
{
    return on_gpu() ? COUNT(FORMS) : DOUBLE + 1;
}

form form_of(precision which, layout how)
{
    form f = FORMS[which];
    f.layout = how;
    return f;
}

form random_form(precision which)
{
    form f = form_of(which, random_int(PACKED, RAGGED));
    f.piecemeal = random_int(0, 3) == 0;
    return f;
}

/* In elements: before the first row, and after each. */
typedef struct margins {
    int lead, gap;
} margins;

static margins random_margins(layout how)
{
    static const margins ODD[] = {{0, 0}, {1, 8}, {0, 3}, {3, 5}, {4, 4}, {2, 0}};
    if (how == SLICED)
        return (margins){8, 8 * random_int(1, 3)};
    return how == RAGGED ? ODD[random_int(0, COUNT(ODD) - 1)] : (margins){0, 0};
}

/* The tensor comes first, so that its address leads to the rest. */
typedef struct placed {
    vw_tensor tensor;
    matrix shape;
    margins margins;
    char *buffer;
} placed;

/* Of the row past the last, it is the size of the buffer. */
static size_t row_offset(const placed *p, int64_t row)
{
    const int64_t elements = p->margins.lead + row * (p->shape.columns + p->margins.gap);
    return elements * vw_dtype_size(p->tensor.dtype);
}

/* NaN in every floating dtype. In an integer that would be -1, which is often the answer. */
static uint8_t poison(vw_dtype dtype)
{
    return dtype == VW_INT32 || dtype == VW_INT64 ? 0x55 : 0xFF;
}

static vw_tensor packed(vw_device device, void *data, vw_dtype dtype, int64_t rows, int64_t columns)
{
    return vw_tensor_packed(device, data, dtype, 2, (int64_t[]){rows, columns});
}

static vw_tensor *place(matrix m, vw_dtype dtype, margins around)
{
    placed *p = host_memory(1, sizeof *p);
    *p = (placed){packed(vw_context_device(current_context()), NULL, dtype, m.rows, m.columns),
                  blank(m.rows, m.columns), around, NULL};
    const size_t bytes = row_offset(p, m.rows);
    char *image = memset(host_memory(bytes, 1), poison(dtype), bytes);
    for (int64_t row = 0; m.values && row < m.rows; row++)
        encode(dtype, row_of(m, row), m.columns, image + row_offset(p, row));
    p->buffer = device_memory(bytes);
    assert_ok(vw_copy(current_context(), p->buffer, image, bytes));
    p->tensor.data = size_of(m) ? p->buffer + row_offset(p, 0) : NULL; /* as PyTorch has it */
    p->tensor.strides[0] += around.gap;
    return &p->tensor;
}

vw_tensor *upload(matrix m, vw_dtype dtype)
{
    return place(m, dtype, (margins){0, 0});
}

vw_tensor *upload_vector(matrix m, vw_dtype dtype)
{
    return reshape(upload(m, dtype), 1, (int64_t[]){size_of(m)});
}

vw_tensor *features(form f, matrix m)
{
    return place(m, f.features, random_margins(f.layout));
}

vw_tensor *parameters(form f, matrix m)
{
    return place(m, f.parameters, (margins){random_margins(f.layout).lead, 0});
}

vw_tensor *kernel(form f, matrix m, int offsets)
{
    return reshape(parameters(f, m), 3, (int64_t[]){offsets, m.rows / offsets, m.columns});
}

vw_tensor *blank_like(const vw_tensor *tensor)
{
    const placed *model = (const placed *)tensor;
    vw_tensor *made = place(model->shape, tensor->dtype, model->margins);
    void *data = made->data;
    *made = *tensor;
    made->data = data;
    return made;
}

vw_tensor *reshape(vw_tensor *tensor, int rank, const int64_t *shape)
{
    *tensor = vw_tensor_packed(tensor->device, tensor->data, tensor->dtype, rank, shape);
    return tensor;
}

static uint64_t digest;

static matrix digested(matrix m)
{
    for (int64_t i = 0; i < size_of(m); i++) {
        uint64_t bits;
        memcpy(&bits, &m.values[i], sizeof bits);
        digest = (digest ^ digest >> 32 ^ bits) * 0x9E3779B97F4A7C15U + 1;
    }
    return m;
}

uint64_t take_digest(void)
{
    const uint64_t taken = digest;
    digest = 0;
    return taken;
}

matrix download(const vw_tensor *tensor)
{
    const placed *p = (const placed *)tensor;
    const matrix m = filled(p->shape.rows, p->shape.columns, 0);
    const size_t bytes = row_offset(p, m.rows);
    const size_t row_bytes = m.columns * vw_dtype_size(tensor->dtype);
    const uint8_t untouched = poison(tensor->dtype);
    uint8_t *image = host_memory(bytes, 1);
    assert_ok(vw_download(current_context(), image, p->buffer, bytes));
    for (int64_t row = 0; row < m.rows; row++) {
        decode(tensor->dtype, image + row_offset(p, row), m.columns, row_of(m, row));
        memset(image + row_offset(p, row), untouched, row_bytes);
    }
    if (bytes && (image[0] != untouched || memcmp(image, image + 1, bytes - 1) != 0))
        fail_now("a byte beside a [%ld, %ld] slice was written", m.rows, m.columns);
    return digested(m);
}

matrix read_integers(const vw_tensor *tensor)
{
    assert_int_equal(tensor->dtype, VW_INT32);
    assert_int_equal(tensor->device.type, vw_context_device(current_context()).type);
    const matrix m = filled(tensor->shape[0], tensor->rank == 2 ? tensor->shape[1] : 1, 0);
    void *elements = read_tensor(current_context(), tensor);
    decode(VW_INT32, elements, size_of(m), m.values);
    free(elements);
    return digested(m);
}

vw_tensor *on_host(matrix m, vw_dtype dtype)
{
    vw_tensor *tensor = host_memory(1, sizeof *tensor);
    void *elements = host_memory(size_of(m), vw_dtype_size(dtype));
    encode(dtype, m.values, size_of(m), elements);
    *tensor = packed((vw_device){0}, elements, dtype, m.rows, m.columns);
    return tensor;
}

vw_tensor *tile(matrix pattern, vw_dtype dtype, int64_t rows)
{
    const size_t row_bytes = pattern.columns * vw_dtype_size(dtype);
    const vw_tensor *first = upload(pattern, dtype);
    char *data = device_memory(rows * row_bytes);
    for (int64_t done = 0, more = pattern.rows; done < rows; done += more, more = done) {
        more = more < rows - done ? more : rows - done;
        assert_ok(vw_copy(current_context(), data + done * row_bytes, done ? data : first->data,
                          more * row_bytes));
    }
    vw_tensor *tensor = host_memory(1, sizeof *tensor);
    *tensor = packed(first->device, data, dtype, rows, pattern.columns);
    return tensor;
}
