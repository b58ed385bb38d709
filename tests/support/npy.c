#include "support/npy.h"

#include "core/elements.h"
#include "io/npy.h"

npy read_npy(const char *path)
{
    vw_tensor stored;
    assert_ok(vw_npy_read(path, &stored));
    npy array = {.dtype = stored.dtype, .rank = stored.rank};
    memcpy(array.shape, stored.shape, sizeof array.shape);
    const int64_t columns = array.rank > 1 ? array.shape[array.rank - 1] : 1;
    array.values = filled(vw_tensor_elements(&stored) / columns, columns, 0);
    const vw_tensor values =
        vw_tensor_packed(VW_HOST, array.values.values, VW_FLOAT64, array.rank, array.shape);
    assert_ok(vw_convert_elements(&stored, &values));
    free(stored.data);
    return array;
}
