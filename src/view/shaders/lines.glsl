// Each instance is a segment with round ends, as a rectangle round it on the screen.

uniform float thickness; // pixels

#ifdef VERTEX
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
out vec2 on_segment; // pixels along it from its start, and across
flat out float span;

vec2 on_screen(vec3 eye, vec3 other)
{
    if (eye.z < nearest)
        eye = mix(eye, other, (nearest - eye.z) / (other.z - eye.z));
    return focal * eye.xy / eye.z;
}

void main()
{
    vec3 a = eye_point(start), b = eye_point(end);
    vec2 from = on_screen(a, b), to = on_screen(b, a);
    span = distance(from, to);
    vec2 along = span > 0 ? (to - from) / span : vec2(1, 0);
    float margin = thickness / 2 + 1;
    on_segment = vec2(gl_VertexID < 2 ? -margin : span + margin,
                      gl_VertexID % 2 == 0 ? -margin : margin);
    vec2 corner = from + on_segment.x * along + on_segment.y * vec2(-along.y, along.x);
    bool is_drawn = is_finite(start) && is_finite(end) && max(a.z, b.z) > nearest;
    gl_Position = is_drawn ? vec4(2 * corner / viewport.zw, 0, 1) : NOWHERE;
}
#endif

#ifdef FRAGMENT
uniform vec4 ink;
in vec2 on_segment;
flat in float span;

void main()
{
    float away = distance(on_segment, vec2(clamp(on_segment.x, 0, span), 0));
    pixel = vec4(ink.rgb, ink.a * clamp(thickness / 2 + 0.5 - away, 0, 1));
}
#endif
