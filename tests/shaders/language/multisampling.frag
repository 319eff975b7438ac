#version 460
// Multisampled images and input attachments, and what a shader knows about its own sample.
layout(binding = 0) uniform sampler2DMS colours;
layout(binding = 1) uniform usampler2DMSArray layers;
layout(binding = 2, rgba8) uniform image2DMS stored;
layout(binding = 3, input_attachment_index = 0) uniform subpassInput previous;
layout(binding = 4, input_attachment_index = 1) uniform isubpassInputMS previousSamples;
layout(location = 0) sample in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    colour = texelFetch(colours, pixel, gl_SampleID) + texelFetch(layers, ivec3(pixel, 1), 0) + imageLoad(stored, pixel, 1)
        + subpassLoad(previous) + subpassLoad(previousSamples, gl_SampleID) + vec4(uv, gl_SamplePosition)
        + vec4(textureSize(layers), textureSamples(colours) + imageSamples(stored));
    imageStore(stored, pixel, 0, colour);
    gl_SampleMask[0] = gl_SampleMaskIn[0] & 5;
}
