#version 460
layout(quads, fractional_odd_spacing, cw) in;
layout(set = 0, binding = 0) uniform sampler2D heights;
layout(location = 0) in vec2 place[];
layout(location = 1) patch in float roughness;
layout(location = 0) out vec2 uv;

void main() {
    vec2 at = gl_TessCoord.xy;
    uv = mix(mix(place[0], place[1], at.x), mix(place[3], place[2], at.x), at.y);
    gl_Position = mix(gl_in[0].gl_Position, gl_in[2].gl_Position, at.x);
    gl_Position.y += roughness * textureLod(heights, uv, 0).r;
    gl_ClipDistance[0] = gl_Position.y;
}
