// A fusion's maps, stretched over the viewport. They are read from their buffers as they are.

#ifdef VERTEX
void main()
{
    gl_Position = covering_corner(gl_VertexID);
}
#endif

#ifdef FRAGMENT
uniform samplerBuffer normals, colors; // of single numbers
uniform vec2 map_size;
uniform int color_channels;

vec3 fetch(samplerBuffer map, int first)
{
    return vec3(texelFetch(map, first).r, texelFetch(map, first + 1).r, texelFetch(map, first + 2).r);
}

// Transparent where the map has a hole.
vec4 shade_map(vec2 place)
{
    ivec2 at = ivec2(min((place - viewport.xy) / viewport.zw * map_size, map_size - 1));
    int index = at.y * int(map_size.x) + at.x;
    vec3 color = mode == COLOR ? fetch(colors, color_channels * index) : CLAY;
    if (!has_normals)
        return vec4(color, 1);
    vec3 normal = mat3(to_eye) * fetch(normals, 3 * index);
    return normal == vec3(0) ? vec4(0) : vec4(shade(normal, color, SCAN_RELIEF), 1);
}

void main()
{
    int side = map_size.x > viewport.z ? 2 : 1; // samples, against aliasing
    vec4 sum = vec4(0);
    for (int i = 0; i < side * side; i++)
        sum += shade_map(floor(gl_FragCoord.xy) + (vec2(i % side, i / side) + 0.5) / side);
    pixel = vec4(sum.rgb / max(sum.a, 1), sum.a / (side * side));
}
#endif
