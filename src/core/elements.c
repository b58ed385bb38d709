#include "core/elements.h"

#include "core/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUN = 256,      /* elements converted at once: their cache lines stay close on both sides */
    SHORT_AXIS = 16 /* below this, a run would not pay for its call */
};

/* float16 and bfloat16 differ only in how they share out the 15 bits after the sign. */
typedef struct short_float {
    int fraction_bits, bias;
} short_float;

static const short_float FLOAT16 = {10, 15}, BFLOAT16 = {7, 127};
static const int SIGN_BIT = 0x8000;

static int infinity_of(short_float format)
{
    return (2 * format.bias + 1) << format.fraction_bits;
}

static double widen(uint16_t bits, short_float format)
{
    const int magnitude = bits & ~SIGN_BIT;
    /* Subnormals share the scale of the lowest exponent, and have no leading one. */
    const int exponent = magnitude >> format.fraction_bits;
    const int binade = exponent > 0 ? exponent - 1 : 0;
    double value = ldexp(magnitude - (binade << format.fraction_bits),
                         binade + 1 - format.bias - format.fraction_bits);
    if (magnitude >= infinity_of(format))
        value = magnitude == infinity_of(format) ? INFINITY : NAN;
    return bits & SIGN_BIT ? -value : value;
}

static uint16_t narrow(double value, short_float format)
{
    if (isnan(value))
        return (uint16_t)~SIGN_BIT;
    const int sign = signbit(value) ? SIGN_BIT : 0;
    const int lowest = 1 - format.bias;
    const int exponent = value != 0 && ilogb(value) > lowest ? ilogb(value) : lowest;
    if (exponent > format.bias)
        return sign | infinity_of(format);
    /* Rounding up may carry into the exponent, as far as infinity. */
    const long steps = lrint(ldexp(fabs(value), format.fraction_bits - exponent));
    return sign | (((exponent - lowest) << format.fraction_bits) + steps);
}

static int64_t saturate(double value, int64_t low, int64_t high)
{
    if (value >= (double)high)
        return high;
    if (value <= (double)low)
        return low;
    return isnan(value) ? 0 : llrint(value);
}

/* Each dtype with its C type, its `element` as a double, and a double's `value` as an element. */
#define FOR_EACH_DTYPE(CASE)                                                                       \
    CASE(VW_UINT8, uint8_t, element, saturate(value, 0, UINT8_MAX))                                \
    CASE(VW_UINT16, uint16_t, element, saturate(value, 0, UINT16_MAX))                             \
    CASE(VW_UINT32, uint32_t, element, saturate(value, 0, UINT32_MAX))                             \
    CASE(VW_INT8, int8_t, element, saturate(value, INT8_MIN, INT8_MAX))                            \
    CASE(VW_INT16, int16_t, element, saturate(value, INT16_MIN, INT16_MAX))                        \
    CASE(VW_INT32, int32_t, element, saturate(value, INT32_MIN, INT32_MAX))                        \
    CASE(VW_INT64, int64_t, element, saturate(value, INT64_MIN, INT64_MAX))                        \
    CASE(VW_FLOAT16, uint16_t, widen(element, FLOAT16), narrow(value, FLOAT16))                    \
    CASE(VW_BFLOAT16, uint16_t, widen(element, BFLOAT16), narrow(value, BFLOAT16))                 \
    CASE(VW_FLOAT32, float, element, value)                                                        \
    CASE(VW_FLOAT64, double, element, value)

#define LOAD(name, type, as_double, as_element)                                                    \
    case name:                                                                                     \
        for (int i = 0; i < count; i++) {                                                          \
            type element;                                                                          \
            memcpy(&element, (const char *)from + i * stride * sizeof element, sizeof element);    \
            values[i] = (double)(as_double);                                                       \
        }                                                                                          \
        break;

#define STORE(name, type, as_double, as_element)                                                   \
    case name:                                                                                     \
        for (int i = 0; i < count; i++) {                                                          \
            const double value = values[i];                                                        \
            const type element = (type)(as_element);                                               \
            memcpy((char *)to + i * stride * sizeof element, &element, sizeof element);            \
        }                                                                                          \
        break;

void vw_load_elements(vw_dtype dtype, const void *from, int64_t stride, int count, double *values)
{
    switch (dtype) {
        FOR_EACH_DTYPE(LOAD)
    }
}

void vw_store_elements(vw_dtype dtype, void *to, int64_t stride, int count, const double *values)
{
    switch (dtype) {
        FOR_EACH_DTYPE(STORE)
    }
}

void vw_swap_bytes(void *elements, size_t count, size_t element_size)
{
    uint8_t *element = elements;
    for (size_t i = 0; i < count; i++, element += element_size) {
        for (size_t low = 0, high = element_size - 1; low < high; low++, high--) {
            const uint8_t byte = element[low];
            element[low] = element[high];
            element[high] = byte;
        }
    }
}

double vw_load_element(vw_dtype dtype, const void *from, bool swapped)
{
    uint8_t copy[sizeof(double)] = {0};
    if (swapped) {
        memcpy(copy, from, vw_dtype_size(dtype));
        vw_swap_bytes(copy, 1, vw_dtype_size(dtype));
    }
    double value = 0;
    vw_load_elements(dtype, swapped ? copy : from, 1, 1, &value);
    return value;
}

/* An axis of both tensors. Its strides are in elements. */
typedef struct axis {
    int64_t extent, from, to;
} axis;

/* Called with a constant size, so that each copy is one move. */
static inline void copy_run(const char *from, char *to, axis run, size_t size)
{
    if (run.from == 1 && run.to == 1)
        memcpy(to, from, run.extent * size);
    else
        for (int64_t i = 0; i < run.extent; i++)
            memcpy(to + i * run.to * size, from + i * run.from * size, size);
}

static void convert_run(const vw_tensor *from, int64_t from_offset, const vw_tensor *to,
                        int64_t to_offset, axis run)
{
    const size_t size = vw_dtype_size(from->dtype);
    const char *source = (const char *)from->data + from_offset * size;
    char *target = (char *)to->data + to_offset * vw_dtype_size(to->dtype);
    if (from->dtype != to->dtype) {
        double values[RUN];
        vw_load_elements(from->dtype, source, run.from, (int)run.extent, values);
        vw_store_elements(to->dtype, target, run.to, (int)run.extent, values);
    } else if (size == 1) {
        copy_run(source, target, run, 1);
    } else if (size == 2) {
        copy_run(source, target, run, 2);
    } else if (size == 4) {
        copy_run(source, target, run, 4);
    } else {
        copy_run(source, target, run, 8);
    }
}

static int by_target_stride(const void *a, const void *b)
{
    const int64_t first = ((const axis *)a)->to;
    const int64_t second = ((const axis *)b)->to;
    return (first > second) - (first < second);
}

/* Lists the axes from the target's fastest, joining those that continue one another on both sides.
 * Returns how many there are, which is at least one. */
static int join_axes(const vw_tensor *from, const vw_tensor *to, axis *joined)
{
    axis given[VW_MAX_RANK];
    for (int i = 0; i < to->rank; i++)
        given[i] = (axis){to->shape[i], from->strides[i], to->strides[i]};
    qsort(given, (size_t)to->rank, sizeof *given, by_target_stride);

    axis *last = joined;
    *last = (axis){1, 1, 1};
    for (const axis *next = given; next < given + to->rank; next++) {
        if (next->extent == 1)
            continue;
        if (last->extent == 1)
            *last = *next;
        else if (next->from == last->from * last->extent && next->to == last->to * last->extent)
            last->extent *= next->extent;
        else
            *++last = *next;
    }
    return (int)(last - joined) + 1;
}

/* Runs go along the target's fastest long axis. Consecutive runs lie side by side along the `inner`
 * axis, so that a transposition works in tiles, and uses each cache line whole. */
typedef struct plan {
    axis along, inner;
    axis outer[VW_MAX_RANK];
    int outer_count;
} plan;

static int64_t smaller_stride(axis of)
{
    return of.from < of.to ? of.from : of.to;
}

static plan make_plan(const vw_tensor *from, const vw_tensor *to)
{
    plan made = {.inner = {.extent = 1}};
    axis *axes = made.outer;
    int count = join_axes(from, to, axes);

    int along = 0;
    for (int i = 1; i < count && axes[along].extent < SHORT_AXIS; i++)
        if (axes[i].extent > axes[along].extent)
            along = i;
    made.along = axes[along];
    axes[along] = axes[--count];

    int inner = 0;
    for (int i = 1; i < count; i++)
        if (smaller_stride(axes[i]) < smaller_stride(axes[inner]))
            inner = i;
    if (count > 0) {
        made.inner = axes[inner];
        axes[inner] = axes[--count];
    }
    made.outer_count = count;
    return made;
}

static void convert_plane(const plan *order, const vw_tensor *from, int64_t from_offset,
                          const vw_tensor *to, int64_t to_offset)
{
    for (int64_t done = 0; done < order->along.extent; done += RUN) {
        axis run = order->along;
        run.extent = run.extent - done < RUN ? run.extent - done : RUN;
        for (int64_t i = 0; i < order->inner.extent; i++)
            convert_run(from, from_offset + done * run.from + i * order->inner.from, to,
                        to_offset + done * run.to + i * order->inner.to, run);
    }
}

static vw_status check_on_host(const vw_tensor *tensor, const char *name)
{
    VW_TRY(vw_tensor_check_form(tensor, name));
    if (tensor->device.type != VW_DEVICE_CPU || (!tensor->data && vw_tensor_elements(tensor)))
        return VW_FAIL(VW_ERROR_ARGUMENT, "%s has no data on the host", name);
    return VW_OK;
}

vw_status vw_convert_elements(const vw_tensor *from, const vw_tensor *to)
{
    VW_TRY(check_on_host(from, "the source"));
    VW_TRY(check_on_host(to, "the target"));
    if (from->rank != to->rank || memcmp(from->shape, to->shape, to->rank * sizeof *to->shape) != 0)
        return VW_FAIL(VW_ERROR_ARGUMENT, "the source is %s, but the target is %s",
                       vw_shape_of(from).text, vw_shape_of(to).text);
    if (vw_tensor_elements(to) == 0)
        return VW_OK;

    const plan order = make_plan(from, to);
    const int64_t planes = vw_tensor_elements(to) / (order.along.extent * order.inner.extent);
    for (int64_t plane = 0; plane < planes; plane++) {
        int64_t from_offset = 0;
        int64_t to_offset = 0;
        int64_t rest = plane;
        for (const axis *outer = order.outer; outer < order.outer + order.outer_count; outer++) {
            from_offset += rest % outer->extent * outer->from;
            to_offset += rest % outer->extent * outer->to;
            rest /= outer->extent;
        }
        convert_plane(&order, from, from_offset, to, to_offset);
    }
    return VW_OK;
}

vw_status vw_pack_elements(const vw_tensor *from, vw_dtype dtype, vw_tensor *packed)
{
    vw_tensor made = vw_tensor_packed(VW_HOST, NULL, dtype, from->rank, from->shape);
    VW_TRY(vw_tensor_check_form(&made, "the copy"));
    made.data = malloc(vw_tensor_span(&made) + 1); /* so that null always means failure */
    if (!made.data)
        return VW_OUT_OF_MEMORY();
    const vw_status status = vw_convert_elements(from, &made);
    if (status == VW_OK)
        *packed = made;
    else
        free(made.data);
    return status;
}
