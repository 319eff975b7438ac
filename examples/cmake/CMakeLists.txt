# Compiles a shader as part of a build, and again whenever a file that it includes changes.
#
#   cmake -S examples/cmake -B build -G Ninja && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(shaders LANGUAGES NONE)

find_program(WAVESMITH wavesmith REQUIRED)

# add_shader(OUTPUT SOURCE [OPTION...])
function(add_shader output source)
  cmake_path(ABSOLUTE_PATH source)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${WAVESMITH}" compile "${source}" -o "${output}" --depfile "${output}.d" ${ARGN}
    DEPENDS "${source}" "${WAVESMITH}"
    DEPFILE "${output}.d"
    VERBATIM)
endfunction()

add_shader(scale.gfx1100.elf scale.comp --gpu gfx1100)
add_shader(scale.gfx1030.elf scale.comp --gpu gfx1030)
add_custom_target(shaders ALL DEPENDS scale.gfx1100.elf scale.gfx1030.elf)
