// Many points, without the rasteriser, which takes them about one a clock cycle. One compute pass
// finds each pixel's least depth, a second the first point that has it, and a fragment shades that.

#ifndef VERTEX
layout(std430, binding = 0) readonly buffer Positions { float positions[]; };
layout(std430, binding = 1) readonly buffer Normals { float normals[]; };
layout(std430, binding = 2) readonly buffer Colors { uint colors[]; };
// Two words for each pixel, the depth's bits and the point, which start as all ones.
layout(std430, binding = 3) buffer Winners { uint winners[]; };

const uint NONE = 0xffffffffu;

vec3 position_of(uint point)
{
    return vec3(positions[3u * point], positions[3u * point + 1u], positions[3u * point + 2u]);
}

vec3 eye_normal_of(uint point)
{
    return mat3(to_eye) *
           vec3(normals[3u * point], normals[3u * point + 1u], normals[3u * point + 2u]);
}

int slot_of(ivec2 place)
{
    return 2 * (place.y * int(viewport.z) + place.x);
}
#endif

#ifdef COMPUTE
layout(local_size_x = 256) in;
uniform int count;
uniform bool knows_depths;

void main()
{
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint point = group * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (point >= uint(count))
        return;
    vec3 position = position_of(point);
    vec3 eye = eye_point(position);
    vec2 centre = focal * eye.xy / eye.z + viewport.zw / 2;
    if (!is_finite(position) || eye.z < nearest || centre != clamp(centre, vec2(0), viewport.zw))
        return;
    if (hides_backs && dot(eye_normal_of(point), eye) > 0)
        return;

    float size = point_size(eye.z);
    ivec2 corner = ivec2(floor(centre - size / 2 + 0.5));
    ivec2 first = max(corner, 0), end = min(corner + int(size), ivec2(viewport.zw));
    uint depth = floatBitsToUint(eye.z); // which are in the same order as the numbers
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            int slot = slot_of(ivec2(x, y));
            if (!knows_depths && depth < winners[slot])
                atomicMin(winners[slot], depth);
            else if (knows_depths && depth == winners[slot])
                atomicMin(winners[slot + 1], point);
        }
    }
}
#endif

#ifdef VERTEX
void main()
{
    gl_Position = covering_corner(gl_VertexID);
}
#endif

#ifdef FRAGMENT
void main()
{
    uint point = winners[slot_of(ivec2(gl_FragCoord.xy - viewport.xy)) + 1];
    if (point == NONE)
        discard;
    vec3 eye = eye_point(position_of(point));
    vec3 normal = has_normals ? eye_normal_of(point) : vec3(0);
    vec3 color = mode == COLOR ? unpackUnorm4x8(colors[point]).rgb : vec3(0);
    pixel = shade_point(eye, normal, color);
    gl_FragDepth = stored_depth(eye.z);
}
#endif
