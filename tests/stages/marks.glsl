// Draws a bar for each vertex of each primitive, in the vertex's colour, so the picture shows their order.

layout(triangle_strip, max_vertices = 24) out;
layout(location = 0) in int number[];
layout(location = 0) out vec4 colour;

void main() {
    for (int vertex = 0; vertex < number.length(); vertex++) {
        for (int at = 0; at < 4; at++) {
            gl_Position = at_pixel(gl_PrimitiveIDIn, vec2(5 * vertex + 4 * (at & 1), 30 * (at >> 1)), gl_in[vertex].gl_Position.z);
            colour = shade(number[vertex]);
            EmitVertex();
        }
        EndPrimitive();
    }
}
