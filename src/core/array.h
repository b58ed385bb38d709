/* Arrays that grow by doubling. Their capacity follows from their count, and is not stored. */
#ifndef VW_CORE_ARRAY_H
#define VW_CORE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

/* Returns `items`, perhaps moved, with room for one more than `count`; or null, and leaves them.
 * The array starts as null or from vw_array_create(), and grows through this function alone. */
static inline void *vw_array_grow(void *items, size_t count, size_t item_size)
{
    const bool full = (count & (count - 1)) == 0;
    return full ? reallocarray(items, count ? 2 * count : 1, item_size) : items;
}

/* One of `count` items, all zeros; or null. */
static inline void *vw_array_create(size_t count, size_t item_size)
{
    size_t capacity = 1;
    while (capacity < count)
        capacity *= 2;
    return calloc(capacity, item_size);
}

#endif
