// Outputs are read back after a barrier, when other invocations have written them.
#version 460
layout(vertices = 4) out;
layout(location = 0) in vec2 place_in[];
layout(location = 0) out vec2 place[];
layout(location = 1) patch out float roughness;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    place[gl_InvocationID] = place_in[gl_InvocationID] * 8.0;
    barrier();
    gl_TessLevelOuter[gl_InvocationID] = distance(place[gl_InvocationID], place[(gl_InvocationID + 1) % 4]);
    if (gl_InvocationID == 0) {
        gl_TessLevelInner = float[](4.0, 4.0);
        roughness = place[3].x;
    }
}
