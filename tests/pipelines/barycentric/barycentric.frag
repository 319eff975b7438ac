#version 450
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_ARB_shader_clock : require
layout(location = 2) pervertexEXT in vec3 tint[];
layout(location = 3) in float alpha;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(mat3(tint[0], tint[1], tint[2]) * gl_BaryCoordEXT, clock2x32ARB().x);
    if (alpha < 0.5) {
        discard;
    }
}
