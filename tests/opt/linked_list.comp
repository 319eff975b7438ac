// A type that points at itself, under the Vulkan memory model, with no 64-bit integers.
#version 460
#pragma use_vulkan_memory_model
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; int weight; queuefamilycoherent uint visits; volatile uint flag; };
layout(push_constant) uniform Start { Node first; };

void main() {
    Node node = first;
    int total = 0;
    while (uvec2(node.next) != uvec2(0)) {
        total += node.weight;
        atomicAdd(node.visits, 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
        node = node.flag == 0 ? node.next : node.next.next;
    }
    node.weight = total;
    node.visits = 0;
    first.next = Node(uvec2(0));
}
