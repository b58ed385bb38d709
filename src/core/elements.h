/* Elements in host memory, from one dtype or order to another. None need be aligned. */
#ifndef VW_CORE_ELEMENTS_H
#define VW_CORE_ELEMENTS_H

#include "core/tensor.h"

#define VW_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Copies between host tensors of one shape, with any strides and dtypes, that do not overlap.
 * Values round to the nearest, ties to even. Integers saturate, and take NaN as zero. If the dtypes
 * match, every bit is kept. */
vw_status vw_convert_elements(const vw_tensor *from, const vw_tensor *to);

/* Makes a densely packed, row-major copy as `dtype`. The caller frees its data. */
vw_status vw_pack_elements(const vw_tensor *from, vw_dtype dtype, vw_tensor *packed);

/* Convert as vw_convert_elements() does, to and from `count` elements that lie `stride` apart. */
void vw_load_elements(vw_dtype dtype, const void *from, int64_t stride, int count, double *values);
void vw_store_elements(vw_dtype dtype, void *to, int64_t stride, int count, const double *values);

/* Reverses the bytes of each of `count` elements. */
void vw_swap_bytes(void *elements, size_t count, size_t element_size);

/* One element, whose bytes may be `swapped` from the host's order. */
double vw_load_element(vw_dtype dtype, const void *from, bool swapped);

#endif
