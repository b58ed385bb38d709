// Goes before every shader, after a line that defines VERTEX, FRAGMENT or COMPUTE. Eye coordinates
// are a camera's: x right, y down and z forward. Pictures are drawn top row first.

uniform mat4 to_eye;
uniform float focal;   // pixels
uniform float nearest; // depth that is drawn; there is no furthest
uniform vec4 viewport; // left, top, width and height, in pixels

uniform int mode; // a vw_view_mode, which is COLOR only if there is colour
const int COLOR = 0, SHADED = 1, NORMALS = 2;

const vec3 CLAY = vec3(0.82, 0.8, 0.76);

vec3 eye_point(vec3 point)
{
    return (to_eye * vec4(point, 1)).xyz;
}

vec4 project(vec3 eye)
{
    return vec4(2 * focal * eye.xy / viewport.zw, eye.z - 2 * nearest, eye.z);
}

// As the depth buffer holds it.
float stored_depth(float depth)
{
    return 1 - nearest / depth;
}

// From the bits, since drivers may take isnan() to be false.
bool is_finite(vec3 point)
{
    const uint exponent = 0x7f800000u;
    return !any(equal(floatBitsToUint(point) & exponent, uvec3(exponent)));
}

const vec4 NOWHERE = vec4(2, 2, 2, 1); // outside the clip volume

// Vertex 0, 1 or 2 of a triangle that covers the viewport.
vec4 covering_corner(int vertex)
{
    return vec4(vertex == 1 ? 3 : -1, vertex == 2 ? 3 : -1, 0, 1);
}

// Of any length and either sign, to a unit one that faces the eye.
vec3 facing(vec3 normal, vec3 eye)
{
    float size = length(normal);
    return size > 0 ? normal / (dot(normal, eye) > 0 ? -size : size) : vec3(0, 0, -1);
}

// A scan's colours have light in them already, so they take only a share, `relief`, of ours.
vec3 shade(vec3 normal, vec3 color, float relief)
{
    if (mode == NORMALS)
        return 0.5 + 0.5 * normal * vec3(1, -1, -1);
    const vec3 to_lamp = normalize(vec3(-0.4, -0.65, -0.65));
    float light = 0.5 + 0.42 * dot(normal, to_lamp) + 0.18 * abs(normal.z);
    return mode == COLOR ? color * mix(1, light, relief) : CLAY * light;
}

const float SCAN_RELIEF = 0.25;

// Points are squares, of their spacing but within some limits.
uniform float spacing;
uniform vec2 point_sizes; // least and most, in pixels
uniform bool has_normals, hides_backs;

float point_size(float depth)
{
    return floor(clamp(ceil(spacing * focal / depth), point_sizes.x, point_sizes.y) + 0.5);
}

// An alpha of zero leaves the shading to relief.glsl.
vec4 shade_point(vec3 eye, vec3 normal, vec3 color)
{
    if (has_normals)
        return vec4(shade(facing(normal, eye), color, SCAN_RELIEF), 1);
    return vec4(mode == COLOR ? color : CLAY, 0);
}

#ifdef FRAGMENT
out vec4 pixel;
#endif
