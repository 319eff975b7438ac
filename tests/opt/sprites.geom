// Each vertex needs its own stores, although some of them store the same again. One stream is captured.
#version 460
layout(points, invocations = 2) in;
layout(points, max_vertices = 5) out;
layout(location = 0) in Particle { float size; flat int kind; } particles[];
layout(location = 0) out vec2 corner;
layout(location = 1, stream = 1, xfb_buffer = 0, xfb_offset = 0) out vec4 captured;

void main() {
    if (particles[0].kind < 0) return;
    for (int index = 0; index < 4; index++) {
        corner = vec2(index & 1, index >> 1);
        gl_Position = gl_in[0].gl_Position + vec4((corner - 0.5) * particles[0].size, 0, 0);
        gl_Layer = gl_InvocationID;
        EmitStreamVertex(0);
    }
    EndStreamPrimitive(0);
    captured = gl_in[0].gl_Position;
    EmitStreamVertex(1);
}
