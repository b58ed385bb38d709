#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 color;
out vec3 eye, eye_normal, tint;

void main()
{
    eye = eye_point(position);
    eye_normal = mat3(to_eye) * normal;
    tint = color;
    gl_Position = project(eye);
}
#endif

#ifdef FRAGMENT
in vec3 eye, eye_normal, tint;

void main()
{
    vec3 of_face = facing(cross(normalize(dFdx(eye)), normalize(dFdy(eye))), eye);
    // The normals say which side is the front, since files wind their faces either way.
    bool is_smooth = has_normals && dot(eye_normal, eye_normal) > 0;
    bool is_front = is_smooth ? dot(eye_normal, of_face) >= 0 : gl_FrontFacing;
    if (hides_backs && !is_front)
        discard;
    vec3 normal = is_smooth ? normalize(is_front ? eye_normal : -eye_normal) : of_face;
    pixel = vec4(shade(normal, tint, SCAN_RELIEF), 1);
}
#endif
