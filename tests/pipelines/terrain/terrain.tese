#version 450
layout(triangles) in;
layout(binding = 0) uniform View { mat4 clipFromWorld; } view;
layout(binding = 1) uniform sampler2D snow;
layout(location = 0) in vec3 place[];
layout(location = 1) in vec3 colour[];
layout(location = 3) patch in float lift;
// Position is computed from this output.
layout(location = 0) out vec3 world;
out Surface { layout(location = 1) vec3 colour; layout(location = 4) flat int kind; } surface;

void main() {
    world = mat3(place[0], place[1], place[2]) * gl_TessCoord;
    world.y += lift;
    surface.colour = mat3(colour[0], colour[1], colour[2]) * gl_TessCoord + textureLod(snow, world.xz, 0.0).rgb;
    surface.kind = gl_PrimitiveID;
    gl_Position = view.clipFromWorld * vec4(world, 1.0);
}
