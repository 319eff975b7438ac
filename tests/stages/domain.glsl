// Draws the domain of each patch in its tile.

layout(location = 0) in vec4 corner[];
layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 unread;

void main() {
    vec2 pixel = gl_TessCoord.xy * 28.0;
#ifdef POINTS
    // Away from the edges of pixels, where the last bit of a coordinate would decide.
    pixel = floor(pixel + 0.59) + 0.5;
    gl_PointSize = 1.0;
#endif
    gl_Position = at_pixel(gl_PrimitiveID, pixel + 2.0, 0.5 + 0.25 * corner[0].r * gl_TessCoord.x);
    colour = vec4(gl_TessCoord, 1.0) * 0.75 + corner[gl_PrimitiveID % 4] * 0.25;
    unread = pixel;
}
