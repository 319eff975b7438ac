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
layout(push_constant) uniform Push { Node head; uvec2 words; uint64_t vectors; };

Node last(Node node, inout uint sum) {
    for (uint i = 0; i < 8 && uint64_t(node.next) != 0; i++) {
        sum += node.value;
        node = node.next;
    }
    return node;
}

void main() {
    uint id = gl_GlobalInvocationID.x, sum = 0;
    Node node = (id & 1) == 0 ? last(head, sum) : head;
    Word word = Word(words) + id;
    word.value = sum;
    atomicAdd(Word(words)[64].value, uvec2(word).x & 15);
    Vectors(vectors).items[id] = vec4(node.turn[id & 1], node.turn * vec2(1, 2));
    if (id == 0) Node(vectors + 1024).next = node;
}
