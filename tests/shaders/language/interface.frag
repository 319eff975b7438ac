#version 460
// The other side of interface.vert, with interpolation functions, derivatives, depth and dual-source outputs.
#extension GL_EXT_multiview : require
precision highp float;
precision highp int;
struct Pair { vec2 a; ivec3 b; };
layout(location = 0) in Block {
    noperspective vec2 screen;
    centroid vec3 normal;
    layout(location = 5) flat Pair pair;
};
layout(location = 2, component = 0) in float rows[3];
layout(location = 2, component = 1) in vec2 beside;
layout(location = 7) in mediump mat2 turn;
in float gl_ClipDistance[3];
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out mediump vec4 factor;
layout(depth_greater) out float gl_FragDepth;

void main() {
    int pick = int(gl_FragCoord.x) % 3;
    colour = vec4(normal + pair.b, rows[pick] + gl_ClipDistance[pick] + gl_PrimitiveID + gl_ViewIndex);
    colour.xy += pair.a + interpolateAtCentroid(beside) + interpolateAtSample(screen, 0);
    colour[pick] += interpolateAtOffset(rows[pick], vec2(0)) + interpolateAtOffset(screen.y, vec2(0.25, -0.125));
    colour.zw += dFdx(screen) + dFdyFine(beside) + dFdxCoarse(screen) + fwidth(beside) + fwidthFine(screen) + fwidthCoarse(beside);
    mediump vec2 turned = turn * turn[1];
    factor = vec4(turned, gl_FrontFacing, gl_Layer);
    gl_FragDepth = gl_FragCoord.z + 0.125;
}
