#version 450
layout(constant_id = 0) const bool FOG = true;
layout(binding = 0) uniform Scene { vec3 fog; float density; };
layout(location = 0) in vec4 lit;
layout(location = 0) out vec4 colour;

vec3 fogged(vec3 surface, float depth) {
    if (!FOG) return surface;
    return mix(fog, surface, exp(-density * depth));
}

void main() { colour = vec4(fogged(lit.rgb, gl_FragCoord.z), lit.a); }
