#version 460
// Physical pointers: a recursive type, pointers that are merged and stored, arithmetic, casts and atomics.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; layout(row_major) mat2 turn; };
layout(buffer_reference, buffer_reference_align = 4) coherent buffer Word { uint value; };
layout(buffer_reference) buffer Vectors { vec4 items[]; };
layout(push_constant) uniform Push { Node nodes; };

Node last(Node node, inout uint sum) {
    for (uint i = 0; i < 8 && uint64_t(node.next) != 0; i++) {
        sum += node.value;
        node = node.next;
    }
    return node;
}

void main() {
    if (gl_WorkGroupID != uvec3(0)) return;
    uint id = gl_LocalInvocationIndex, sum = 0;
    Node head = nodes + 2 * id, tail = head + 1;
    head.next = tail;
    tail.next = Node(0ul);
    head.turn = mat2(1, 2, 3, id);
    tail.turn = -head.turn;
    Node node = (id & 1) == 0 ? last(head, sum) : head;
    Word words = Word(uvec2(nodes + 128));
    words[id].value = sum;
    atomicAdd(words[64].value, uvec2(words + id).x & 15);
    Vectors(uint64_t(words) + 512).items[id] = vec4(node.turn[id & 1], node.turn * vec2(1, 2));
}
