// Transform feedback, a block of varyings and a built-in output that we do not model.
#version 460
#extension GL_EXT_fragment_shading_rate : require
layout(location = 0) in vec4 position;
layout(location = 1) in ivec2 cell;
layout(location = 2) in vec3 unused;
layout(xfb_buffer = 0, xfb_stride = 32) out;
layout(location = 0, xfb_offset = 0) out Particle { vec4 place; flat ivec2 cell; } particle;

void main() {
    gl_Position = position * 2.0;
    gl_PrimitiveShadingRateEXT = position.z > 0.5 ? gl_ShadingRateFlag2HorizontalPixelsEXT : 0;
    particle.place = position + 1.0;
    particle.cell = cell / 2;
}
