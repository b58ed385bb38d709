// An image on triangles.

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 place; // in the image, from 0 to 1
out vec2 in_image;

void main()
{
    in_image = place;
    gl_Position = project(eye_point(position));
}
#endif

#ifdef FRAGMENT
uniform sampler2D image;
uniform bool is_grey;
in vec2 in_image;

void main()
{
    vec3 color = texture(image, in_image).rgb;
    if (in_image != clamp(in_image, 0, 1))
        discard;
    pixel = vec4(is_grey ? color.rrr : color, 1);
}
#endif
