// Hit attributes, a shader record, and a mesh that is reached by its address without 64-bit integers.
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference, std430) readonly buffer Normals { vec4 normals[]; };
layout(shaderRecordEXT) buffer Record { uvec2 mesh; vec3 albedo; int material; };
struct Hit { vec3 colour; float distance; vec3 normal; int material; };
layout(location = 0) rayPayloadInEXT Hit hit;
hitAttributeEXT vec2 weights;

void main() {
    Normals corners = Normals(mesh);
    int first = 3 * gl_PrimitiveID;
    vec4 normal = corners.normals[first] * (1.0 - weights.x - weights.y)
        + corners.normals[first + 1] * weights.x + corners.normals[first + 2] * weights.y;
    hit = Hit(albedo, gl_HitTEXT, normalize(gl_ObjectToWorldEXT * vec4(normal.xyz, 0)), material);
}
