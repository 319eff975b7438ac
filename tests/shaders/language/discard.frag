#version 460
// Lanes that stop or become helpers: in a callee, in a loop, in a switch, and in both arms of an if.
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 colour;

float checked(float x, int code) {
    if (code % 13 != 0) return x * 2;
    terminateInvocation;
}

void main() {
    int code = int(gl_FragCoord.x) + 5 * int(gl_FragCoord.y);
    if (code % 7 == 0) demote;
    colour = dFdx(p) + float(helperInvocationEXT());
    for (int i = 0; i < 3; i++) {
        switch ((code + i) % 17) {
        case 0: terminateInvocation;
        case 1: colour.x += 1;
        case 2: colour.y += checked(p.y, code + i); break;
        }
    }
    if (code % 19 == 0) {
        if (p.x > 0) terminateInvocation; else terminateInvocation;
    }
}
