#version 450
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 0) in Sprite { vec4 centre; } sprite[];
layout(location = 1) in vec4 tint[];
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 colour;

void main() {
    for (int i = 0; i < 4; i++) {
        uv = vec2(i & 1, i >> 1);
        colour = tint[0];
        gl_Position = sprite[0].centre + vec4(0.1 * uv, 0.0, 0.0);
        gl_PrimitiveID = gl_PrimitiveIDIn;
        gl_Layer = 1;
        EmitVertex();
    }
}
