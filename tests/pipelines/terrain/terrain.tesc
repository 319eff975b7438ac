#version 450
layout(vertices = 3) out;
layout(location = 0) in vec3 corner[];
layout(location = 1) in vec3 tint[];
layout(location = 0) out vec3 place[];
layout(location = 1) out vec3 colour[];
// Other invocations read this one, so it must stay though the next stage does not.
layout(location = 2) out float edge[];
layout(location = 3) patch out float lift;

void main() {
    place[gl_InvocationID] = corner[gl_InvocationID];
    colour[gl_InvocationID] = tint[gl_InvocationID];
    edge[gl_InvocationID] = distance(corner[gl_InvocationID], corner[(gl_InvocationID + 1) % 3]);
    barrier();
    gl_TessLevelOuter[gl_InvocationID] = edge[(gl_InvocationID + 1) % 3];
    gl_TessLevelInner[0] = 4.0;
    lift = 0.5;
}
