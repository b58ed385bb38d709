#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 color;
uniform bool has_holes; // where the normal is zero, as in a map
flat out vec4 tint;

void main()
{
    vec3 eye = eye_point(position);
    vec3 eye_normal = mat3(to_eye) * normal;
    bool is_hidden = !is_finite(position) || (hides_backs && dot(eye_normal, eye) > 0) ||
                     (has_holes && normal == vec3(0));
    gl_Position = is_hidden ? NOWHERE : project(eye);
    gl_PointSize = point_size(eye.z);
    tint = shade_point(eye, eye_normal, color);
}
#endif

#ifdef FRAGMENT
flat in vec4 tint;

void main()
{
    pixel = tint;
}
#endif
