//! Runs shaders on the wavesmith emulator or interpreter.
