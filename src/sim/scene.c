#include "sim/scene.h"

#include "core/random.h"
#include "core/status.h"

static vw_solid solid_of(const vw_part *part)
{
    const vw_vector half = vector_scale(part->size, 0.5);
    if (part->shape != VW_SHAPE_CONE)
        return (vw_solid){.shape = part->shape, .half = half, .rounding = part->rounding};
    const double widest = greater(half.x, half.y);
    return (vw_solid){.shape = VW_SHAPE_CONE,
                      .half = {widest, widest, half.z},
                      .bottom_radius = half.x,
                      .top_radius = half.y};
}

vw_status vw_scene_add(vw_scene *scene, const vw_pose *place, const vw_part *parts, int count)
{
    if (count > VW_MAX_OBJECTS - scene->count)
        return VW_FAIL(VW_ERROR_MEMORY, "a scene holds at most %d solids", VW_MAX_OBJECTS);
    for (const vw_part *part = parts; part < parts + count; part++) {
        const vw_pose in_place = pose_at(part->centre, part->turn);
        vw_object *object = &scene->objects[scene->count++];
        object->solid = solid_of(part);
        object->material = part->material;
        object->key = random_bits(0, (uint64_t)scene->count);
        object->to_world = vw_pose_compose(place, &in_place);
        object->from_world = vw_pose_inverse(&object->to_world);
        object->radius =
            part->shape == VW_SHAPE_HALF_SPACE ? INFINITY : vector_length(object->solid.half);
    }
    return VW_OK;
}
