// A query is a variable that only instructions which we do not model can touch, here through a parameter.
#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing : require
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(set = 0, binding = 1) buffer Rays { uvec2 other_scene; vec4 rays[]; };

float finish(rayQueryEXT query) {
    while (rayQueryProceedEXT(query))
        if (rayQueryGetIntersectionBarycentricsEXT(query, false).x > 0.5) rayQueryConfirmIntersectionEXT(query);
    return rayQueryGetIntersectionTEXT(query, true);
}

void main() {
    rayQueryEXT query;
    vec3 direction = rays[gl_GlobalInvocationID.x].xyz;
    rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(0), 0.0, direction, 100.0);
    float first = finish(query);
    rayQueryInitializeEXT(query, accelerationStructureEXT(other_scene), 0, 0xff, vec3(0), 0.0, direction, first);
    rays[gl_GlobalInvocationID.x].w = finish(query);
}
