/* Pooling over any map, and the sums that make a union. */
#include <voxweld/sparse.h>

#include "device/tensor.h"
#include "sparse/map.h"
#include "sparse/map_steps.h"
#include "sparse/reduce.h"

_Static_assert(REDUCE_FIRST == (int)VW_POOL_FIRST && REDUCE_MAX == (int)VW_POOL_MAX,
               "the steps have a copy of vw_pool_mode");

/* Checks the two ends of a pass over `map`. */
static vw_status check_ends(vw_map *map, const vw_tensor *from, const char *from_name,
                            const vw_tensor *to, const char *to_name, reduce_pass *pass)
{
    vw_call call = {.context = vw_map_context(map)};
    matrix *input = &pass->term.input;
    VW_TRY(vw_check_features(&call, from, from_name, map->info.input_rows, VW_ANY_CHANNELS, input));
    VW_TRY(vw_check_features(&call, to, to_name, map->info.output_rows, input->columns,
                             &pass->output));
    return vw_check_distinct(&pass->output, input, to_name, from_name);
}

static vw_status check_mode(const vw_map *map, vw_pool_mode mode)
{
    if ((unsigned)mode > VW_POOL_FIRST)
        return VW_FAIL(VW_ERROR_ARGUMENT, "mode is %d, which is no vw_pool_mode", mode);
    if (mode != VW_POOL_SUM && map->relation->maps->plain.weights)
        return VW_FAIL(VW_ERROR_ARGUMENT, "over an interpolation, mode must be VW_POOL_SUM");
    return VW_OK;
}

static vw_status check_winners(const vw_map *map, const vw_tensor *winners, int channels)
{
    VW_TRY(vw_check_on_device(vw_map_context(map), winners, "winners"));
    if (winners->dtype != VW_INT32 || winners->rank != 2 ||
        winners->shape[0] != map->info.output_rows || winners->shape[1] != channels ||
        !vw_tensor_is_packed(winners))
        return VW_FAIL(VW_ERROR_ARGUMENT,
                       "winners is %s %s; it must be int32 [%lld, %d], densely packed",
                       vw_dtype_name(winners->dtype), vw_shape_of(winners).text,
                       (long long)map->info.output_rows, channels);
    return VW_OK;
}

static vw_status reduce_over(vw_map *map, reduce_pass *pass)
{
    VW_TRY(vw_map_links(map, &pass->over));
    return vw_reduce(vw_map_context(map), pass);
}

vw_status vw_sparse_pool(vw_map *map, vw_pool_mode mode, const vw_tensor *input,
                         const vw_tensor *output, const vw_tensor *winners)
{
    VW_REQUIRE(map);
    VW_REQUIRE(input);
    VW_REQUIRE(output);
    reduce_pass pass = {.mode = (reduction)mode};
    VW_TRY(check_mode(map, mode));
    VW_TRY(check_ends(map, input, "input", output, "output", &pass));
    if (mode == VW_POOL_MAX && winners) {
        VW_TRY(check_winners(map, winners, pass.output.columns));
        pass.winners = winners->data;
    }
    return reduce_over(map, &pass);
}

/* Works out again what the forward call averaged or took first. */
static vw_status survey(vw_map *map, vw_pool_mode mode, vw_buffers *scratch, reduce_term *term)
{
    survey_pass pass = {.results = {.stride = 1, .dtype = VW_INT32}};
    VW_TRY(vw_map_links(map, &pass.over));
    VW_TRY(vw_buffers_take(scratch, pass.over.rows * sizeof(int32_t), &pass.results.data));
    if (mode == VW_POOL_FIRST) {
        term->firsts = pass.results.data;
        return vw_each_find_first_source(scratch->context, &pass, pass.over.rows);
    }
    term->counts = pass.results.data;
    return vw_each_count_sources(scratch->context, &pass, pass.over.rows);
}

vw_status vw_sparse_pool_backward(vw_map *map, vw_pool_mode mode, const vw_tensor *output_gradient,
                                  const vw_tensor *winners, const vw_tensor *input_gradient)
{
    VW_REQUIRE(map);
    VW_REQUIRE(output_gradient);
    vw_map *back = vw_map_transpose(map);
    reduce_pass pass = {0};
    VW_TRY(check_mode(map, mode));
    VW_TRY(check_ends(back, output_gradient, "output_gradient", input_gradient, "input_gradient",
                      &pass));
    VW_SCRATCH(scratch, vw_map_context(map));
    if (mode == VW_POOL_MAX) {
        VW_TRY(check_winners(map, winners, pass.term.input.columns));
        pass.term.winners = winners->data;
    } else if (mode != VW_POOL_SUM) {
        VW_TRY(survey(map, mode, &scratch, &pass.term));
    }
    return reduce_over(back, &pass);
}

vw_status vw_sparse_pool_labels(vw_map *map, const vw_tensor *labels, int64_t ignore_label,
                                const vw_tensor *output)
{
    VW_REQUIRE(map);
    vw_context *context = vw_map_context(map);
    survey_pass pass = {.ignore_label = ignore_label};
    VW_TRY(vw_check_integers(context, labels, "labels", map->info.input_rows, &pass.labels));
    VW_TRY(vw_check_integers(context, output, "output", map->info.output_rows, &pass.results));
    if (output->dtype == VW_INT32 && labels->dtype == VW_INT64)
        return VW_FAIL(VW_ERROR_ARGUMENT, "output is int32, but labels is int64");
    if (output->dtype == VW_INT32 && ignore_label != (int32_t)ignore_label)
        return VW_FAIL(VW_ERROR_ARGUMENT, "ignore_label is out of range for int32");
    VW_TRY(vw_map_links(map, &pass.over));
    return vw_each_agree_on_label(context, &pass, pass.over.rows);
}

static vw_status check_union(vw_map *const *maps, int count)
{
    if (count < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "count is %d; a union needs at least one input", count);
    for (int i = 0; i < count; i++) {
        VW_REQUIRE(maps[i]);
        if (!maps[i]->info.output || maps[i]->info.output != maps[0]->info.output)
            return VW_FAIL(VW_ERROR_ARGUMENT, "the maps of a union must all lead to one set");
    }
    return VW_OK;
}

vw_status vw_sparse_union(vw_map *const *maps, const vw_tensor *const *inputs, int count,
                          const vw_tensor *output)
{
    VW_REQUIRE(maps);
    VW_REQUIRE(inputs);
    VW_REQUIRE(output);
    VW_TRY(check_union(maps, count));
    for (int run = 0; run < 2; run++) { /* nothing is written until all has been checked */
        for (int i = 0; i < count; i++) {
            reduce_pass pass = {0};
            VW_REQUIRE(inputs[i]);
            VW_TRY(check_ends(maps[i], inputs[i], "one of inputs", output, "output", &pass));
            if (i > 0)
                pass.addend = pass.output;
            if (run)
                VW_TRY(reduce_over(maps[i], &pass));
        }
    }
    return VW_OK;
}

vw_status vw_sparse_union_backward(vw_map *const *maps, int count, const vw_tensor *output_gradient,
                                   const vw_tensor *const *input_gradients)
{
    VW_REQUIRE(maps);
    VW_REQUIRE(output_gradient);
    VW_REQUIRE(input_gradients);
    VW_TRY(check_union(maps, count));
    for (int run = 0; run < 2; run++) {
        for (int i = 0; i < count; i++) {
            vw_map *back = vw_map_transpose(maps[i]);
            reduce_pass pass = {0};
            VW_TRY(check_ends(back, output_gradient, "output_gradient", input_gradients[i],
                              "one of input_gradients", &pass));
            if (run)
                VW_TRY(reduce_over(back, &pass));
        }
    }
    return VW_OK;
}
