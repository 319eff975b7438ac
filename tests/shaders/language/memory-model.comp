#version 460
// The Vulkan memory model: scopes, availability and visibility, and atomics that acquire and release.
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) workgroupcoherent buffer Data { uint words[]; };
layout(binding = 1) buffer Flags { uint arrivals; volatile uint watched; devicecoherent uint flags[]; };
layout(binding = 2, r32ui) queuefamilycoherent uniform uimage2D picture;
shared uint mailbox[64];

void main() {
    const int publish = gl_SemanticsRelease | gl_SemanticsMakeAvailable, receive = gl_SemanticsAcquire | gl_SemanticsMakeVisible;
    uint id = gl_GlobalInvocationID.x, local = gl_LocalInvocationIndex;
    mailbox[local] = words[id] + watched;
    words[id] = local;
    imageStore(picture, ivec2(id & 7, id >> 3), uvec4(id));
    atomicStore(flags[id], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer | gl_StorageSemanticsImage, publish);
    atomicAdd(arrivals, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
        gl_StorageSemanticsShared | gl_StorageSemanticsBuffer | gl_StorageSemanticsImage, gl_SemanticsAcquireRelease);
    uint seen = atomicLoad(flags[id ^ 1], gl_ScopeDevice, gl_StorageSemanticsBuffer, receive);
    seen += mailbox[63 - local] + words[id ^ 2] + imageLoad(picture, ivec2(id & 7 ^ 1, id >> 3)).x;
    subgroupBarrier();
    memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    words[id] = seen;
}
