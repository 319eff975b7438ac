#version 460
// Inputs and outputs of every shape, with every interpolation mode; clip and cull distances; multiview.
#extension GL_EXT_multiview : require
struct Pair { vec2 a; ivec3 b; };
layout(location = 0) in vec4 position;
layout(location = 1) in mat2x3 frame;
layout(location = 3) in ivec3 indices;
layout(location = 4) in float weights[2];
layout(location = 0) out Block {
    noperspective vec2 screen;
    centroid vec3 normal;
    layout(location = 5) flat Pair pair;
};
layout(location = 2, component = 0) out float rows[3];
layout(location = 2, component = 1) out vec2 beside;
layout(location = 7) out mediump mat2 turn;
out gl_PerVertex { invariant vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[3]; float gl_CullDistance[1]; };

void main() {
    gl_Position = position;
    gl_Position.x += gl_Position.w * gl_ViewIndex / 8;
    gl_PointSize = 2;
    for (int i = 0; i < 3; i++) {
        gl_ClipDistance[i] = 4 + position[i];
        rows[i] = frame[gl_VertexIndex & 1][i] + weights[i & 1];
    }
    rows[gl_VertexIndex % 3] += rows[0];
    gl_CullDistance[0] = 1;
    screen = position.xy;
    normal = frame * position.zw;
    pair = Pair(screen * 2, indices + ivec3(gl_InstanceIndex, gl_BaseVertex + gl_BaseInstance, gl_DrawID));
    beside = position.yx;
    turn = mat2(position);
}
