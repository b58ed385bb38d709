#include "sparse/derive.h"

#include "sparse/check.h"
#include "sparse/draft.h"

#include <string.h>

vw_status vw_coords_coarser_stride(const vw_coords *coords, const int *stride, int *tensor_stride)
{
    for (int axis = 0; axis < coords->info.dimension; axis++)
        if (__builtin_mul_overflow(coords->info.tensor_stride[axis], stride[axis],
                                   &tensor_stride[axis]))
            return VW_FAIL(VW_ERROR_ARGUMENT,
                           "stride[%d] is %d, which takes the tensor stride of %d out of range",
                           axis, stride[axis], coords->info.tensor_stride[axis]);
    return VW_OK;
}

static derive_pass derive_from(const vw_coords *coords, const vw_draft *draft, const vw_key *key)
{
    derive_pass pass = {.from = coords->table.coordinates, .proposed = draft->proposed};
    memcpy(pass.tensor_stride, key->tensor_stride, sizeof pass.tensor_stride);
    return pass;
}

vw_status vw_coords_stride(vw_coords *coords, const int *stride, const char *id,
                           vw_coords **strided)
{
    VW_REQUIRE(strided);
    *strided = NULL;
    VW_REQUIRE(coords);
    VW_REQUIRE(stride);
    vw_coord_manager *manager = coords->info.manager;
    vw_key key = {.id = id ? id : coords->id};
    VW_TRY(vw_check_positive(manager, stride, "stride"));
    VW_TRY(vw_coords_coarser_stride(coords, stride, key.tensor_stride));
    *strided = vw_coords_find(manager, key.tensor_stride, key.id);
    if (*strided)
        return VW_OK;
    VW_TRY(vw_check_positive(manager, key.tensor_stride, "the tensor_stride"));

    VW_SCRATCH(scratch, manager->context);
    vw_draft draft = {manager, &scratch, .origin = "the set"};
    VW_TRY(vw_draft_start(&draft, coords->info.rows));
    const derive_pass pass = derive_from(coords, &draft, &key);
    VW_TRY(vw_each_propose_strided(manager->context, &pass, draft.proposed.count));
    VW_TRY(vw_draft_merge(&draft));
    return vw_draft_file(&draft, &key, strided);
}

vw_status vw_coords_generate(vw_coords *coords, const vw_offsets *offsets, const vw_key *key,
                             bool on_stride_only, vw_coords **generated)
{
    vw_coord_manager *manager = coords->info.manager;
    VW_SCRATCH(scratch, manager->context);
    vw_draft draft = {manager, &scratch, .origin = "the input"};
    VW_TRY(vw_draft_start(&draft, coords->info.rows * offsets->count));
    derive_pass pass = derive_from(coords, &draft, key);
    pass.offset_count = offsets->count;
    pass.on_stride_only = on_stride_only;
    VW_TRY(vw_offsets_upload(&scratch, offsets, &pass.offsets));
    VW_TRY(
        vw_each_propose_shifted(manager->context, &pass, (int)coords->info.rows, offsets->count));
    VW_TRY(vw_draft_merge(&draft));
    return vw_draft_file(&draft, key, generated);
}

vw_status vw_coords_union(vw_coords *const *sets, int count, vw_coords **united)
{
    VW_REQUIRE(united);
    *united = NULL;
    VW_REQUIRE(sets);
    if (count < 1)
        return VW_FAIL(VW_ERROR_ARGUMENT, "count is %d; a union needs at least one set", count);
    vw_key key = {.id = "union", .fresh = true};
    int64_t rows = 0;
    for (int i = 0; i < count; i++) {
        VW_REQUIRE(sets[i]);
        VW_TRY(vw_coords_check_kin(sets[0], sets[i], "the sets"));
        rows += sets[i]->info.rows;
        for (int axis = 0; axis < VW_MAX_DIMENSION; axis++)
            if (i == 0 || sets[i]->info.tensor_stride[axis] < key.tensor_stride[axis])
                key.tensor_stride[axis] = sets[i]->info.tensor_stride[axis];
    }

    vw_coord_manager *manager = sets[0]->info.manager;
    VW_SCRATCH(scratch, manager->context);
    vw_draft draft = {manager, &scratch, .origin = "the sets"};
    VW_TRY(vw_draft_start(&draft, rows));
    int32_t *end = draft.proposed.coordinates;
    for (int i = 0; i < count; i++) {
        const int64_t values = sets[i]->info.rows * draft.proposed.width;
        VW_TRY(vw_copy(manager->context, end, sets[i]->table.coordinates, values * sizeof *end));
        end += values;
    }
    VW_TRY(vw_draft_merge(&draft));
    return vw_draft_file(&draft, &key, united);
}

vw_status vw_coords_prune(vw_coords *coords, const vw_tensor *keep, vw_coords **pruned,
                          vw_map **map)
{
    VW_START_RESULTS(pruned, map);
    VW_REQUIRE(coords);
    vw_coord_manager *manager = coords->info.manager;
    const int rows = (int)coords->info.rows;
    VW_TRY(vw_check_given(manager->context, keep, "keep"));
    if (keep->dtype != VW_UINT8 || keep->rank != 1 || keep->shape[0] != rows)
        return VW_FAIL(VW_ERROR_ARGUMENT, "keep is %s %s; it must be uint8 [%d]",
                       vw_dtype_name(keep->dtype), vw_shape_of(keep).text, rows);

    VW_SCRATCH(scratch, manager->context);
    vw_draft draft = {manager, &scratch, "the set", .wants_inverse = map != NULL};
    const void *flags;
    VW_TRY(vw_bring_to_device(&scratch, keep, &flags));
    VW_TRY(vw_draft_start_marks(&draft, rows));
    draft.proposed.coordinates = (int32_t *)coords->table.coordinates;
    const keep_pass pass = {draft.proposed, .flags = flags, .flag_stride = keep->strides[0]};
    VW_TRY(vw_each_mark_flagged(manager->context, &pass, rows));
    VW_TRY(vw_draft_select(&draft));
    vw_key key = {.id = "pruned", .fresh = true};
    memcpy(key.tensor_stride, coords->info.tensor_stride, sizeof key.tensor_stride);
    VW_TRY(vw_draft_file(&draft, &key, pruned));
    if (!map)
        return VW_OK;

    const vw_relation_plan plan = {
        .kind = VW_RELATION_WINDOW,
        .from = coords,
        .to = *pruned,
        .offsets = vw_offsets_of_zero(manager),
        .table = {.rows = rows, .slots = 1, .sources = draft.inverse},
        .transposed = true,
    };
    const vw_status status = vw_relation_create(&plan, &scratch, map);
    if (status != VW_OK)
        vw_coords_unfile(pruned);
    return status;
}
