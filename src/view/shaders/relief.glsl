// Shades points that have no normals, from the depths around them: eye-dome lighting (Boucheny,
// 2009), as a factor to multiply by; or else an estimate of the normal.

#ifdef VERTEX
void main()
{
    gl_Position = covering_corner(gl_VertexID);
}
#endif

#ifdef FRAGMENT
uniform sampler2D depths;

const ivec2 STEPS[4] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));

// Zero where nothing was drawn.
float depth_at(ivec2 place)
{
    float stored = texelFetch(depths, clamp(place, ivec2(0), textureSize(depths, 0) - 1), 0).r;
    return stored < 1 ? nearest / (1 - stored) : 0;
}

// Of the two sides the gentler, which is less likely to be another surface.
float slope(float depth, float before, float after)
{
    if (before == 0 || after == 0)
        return before != 0 ? depth - before : after != 0 ? after - depth : 0;
    return abs(depth - before) < abs(after - depth) ? depth - before : after - depth;
}

void main()
{
    ivec2 here = ivec2(gl_FragCoord.xy);
    float depth = depth_at(here);
    if (depth == 0)
        discard;
    float size = point_size(depth);
    int reach = int(mode == NORMALS ? 2 * size + 2 : size + 1);
    float around[4];
    for (int i = 0; i < 4; i++)
        around[i] = depth_at(here + reach * STEPS[i]);
    float reach_in_scene = reach * depth / focal;

    if (mode == NORMALS) {
        vec2 slopes = vec2(slope(depth, around[1], around[0]), slope(depth, around[3], around[2]));
        vec2 ray = (gl_FragCoord.xy - viewport.xy - viewport.zw / 2) / focal;
        vec3 normal = vec3(slopes, -reach_in_scene - dot(slopes, ray));
        pixel = vec4(shade(normalize(normal), CLAY, 1), 1);
        return;
    }
    float overhang = 0; // the neighbours' slopes towards the eye
    for (int i = 0; i < 4; i++)
        overhang += around[i] > 0 ? max(depth - around[i], 0) / reach_in_scene : 0;
    float darkest = mode == COLOR ? 0.45 : 0.2;
    pixel = vec4(vec3(mix(darkest, 1, exp(-0.25 * overhang))), 1);
}
#endif
