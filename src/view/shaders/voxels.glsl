// Each instance is the three faces of a cube that look towards the eye. Its side is `spacing`.

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 2) in vec3 color;
out vec3 in_cube; // from -1 to 1
flat out vec3 tint;

// A fan round the corner that is nearest to the eye.
const vec3 FAN[8] = vec3[](vec3(1, 1, 1), vec3(1, 1, -1), vec3(1, -1, -1), vec3(1, -1, 1),
                           vec3(-1, -1, 1), vec3(-1, 1, 1), vec3(-1, 1, -1), vec3(1, 1, -1));

void main()
{
    vec3 from_eye = eye_point(position) * mat3(to_eye);
    in_cube = FAN[gl_VertexID] * (1 - 2 * step(0, from_eye));
    tint = color;
    gl_Position = is_finite(position) ? project(eye_point(position + in_cube * spacing / 2)) : NOWHERE;
}
#endif

#ifdef FRAGMENT
in vec3 in_cube;
flat in vec3 tint;

void main()
{
    vec3 distances = abs(in_cube);
    int axis = distances.x > max(distances.y, distances.z) ? 0 : distances.y > distances.z ? 1 : 2;
    vec3 normal = sign(in_cube[axis]) * to_eye[axis].xyz;

    // Edges are darkened for a pixel's width, on cubes that are large enough to bear it.
    distances[axis] = 0;
    float pixel_span = spacing * focal * gl_FragCoord.w / 2;
    float from_edge = (1 - max(distances.x, max(distances.y, distances.z))) * pixel_span;
    float darkening = 0.3 * smoothstep(1.5, 5, pixel_span) * (1 - smoothstep(0.3, 1.2, from_edge));
    pixel = vec4(shade(normal, tint, 0.75) * (mode == NORMALS ? 1 : 1 - darkening), 1);
}
#endif
