#version 450
#extension GL_EXT_fragment_shading_rate : require
layout(location = 0) in vec4 place;
layout(location = 1) in vec4 speed;
layout(location = 3, xfb_buffer = 0, xfb_offset = 0) out vec4 next;
layout(location = 5) out vec2 uv;
layout(xfb_buffer = 1) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };

void main() {
    next = place + speed;
    uv = place.xy;
    gl_Position = place;
    gl_PrimitiveShadingRateEXT = gl_ShadingRateFlag2VerticalPixelsEXT;
}
