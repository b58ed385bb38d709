#include <voxweld/sparse.h>

#include "sparse/map.h"
#include "sparse/reduce.h"

static vw_status check_mode(vw_broadcast_mode mode)
{
    if ((unsigned)mode > VW_BROADCAST_MULTIPLY)
        return VW_FAIL(VW_ERROR_ARGUMENT, "mode is %d, which is no vw_broadcast_mode", mode);
    return VW_OK;
}

vw_status vw_sparse_broadcast(vw_map *map, vw_broadcast_mode mode, const vw_tensor *input,
                              const vw_tensor *global, const vw_tensor *output)
{
    VW_REQUIRE(map);
    VW_REQUIRE(input);
    VW_REQUIRE(global);
    VW_REQUIRE(output);
    vw_call call = {.context = vw_map_context(map)};
    const int64_t rows = map->info.input_rows;
    affine_pass pass = {0};
    VW_TRY(check_mode(mode));
    VW_TRY(vw_map_check_global(map, &pass.groups));
    VW_TRY(vw_check_features(&call, input, "input", rows, VW_ANY_CHANNELS, &pass.input));
    VW_TRY(vw_check_features(&call, global, "global", map->info.output_rows, pass.input.columns,
                             mode == VW_BROADCAST_ADD ? &pass.addend : &pass.factor));
    VW_TRY(vw_check_features(&call, output, "output", rows, pass.input.columns, &pass.output));
    return VW_EACH_PIECE(apply_affine, call.context, &pass, rows, pass.output);
}

vw_status vw_sparse_broadcast_backward(vw_map *map, vw_broadcast_mode mode, const vw_tensor *input,
                                       const vw_tensor *global, const vw_tensor *output_gradient,
                                       const vw_tensor *input_gradient,
                                       const vw_tensor *global_gradient)
{
    VW_REQUIRE(map);
    VW_REQUIRE(output_gradient);
    vw_call call = {.context = vw_map_context(map)};
    const int64_t rows = map->info.input_rows;
    const int64_t groups = map->info.output_rows;
    affine_pass spread = {0};
    reduce_pass gather = {0};
    VW_TRY(check_mode(mode));
    VW_TRY(vw_map_check_global(map, &spread.groups));
    VW_TRY(vw_check_features(&call, output_gradient, "output_gradient", rows, VW_ANY_CHANNELS,
                             &spread.input));
    const int channels = spread.input.columns;
    VW_TRY(
        vw_check_features(&call, input_gradient, "input_gradient", rows, channels, &spread.output));
    VW_TRY(vw_check_features(&call, global_gradient, "global_gradient", groups, channels,
                             &gather.output));
    if (mode == VW_BROADCAST_MULTIPLY) {
        VW_REQUIRE(input);
        VW_REQUIRE(global);
        VW_TRY(vw_check_features(&call, input, "input", rows, channels, &gather.term.factor));
        VW_TRY(vw_check_features(&call, global, "global", groups, channels, &spread.factor));
        VW_TRY(vw_check_distinct(&gather.output, &spread.factor, "global_gradient", "global"));
        gather.term.factor_by = FACTOR_OF_SOURCE;
    }

    if (global_gradient) {
        gather.term.input = spread.input;
        VW_TRY(vw_map_links(map, &gather.over));
        VW_TRY(vw_reduce(call.context, &gather));
    }
    if (!input_gradient)
        return VW_OK;
    return VW_EACH_PIECE(apply_affine, call.context, &spread, rows, spread.output);
}
