//! SPIR-V reader and writer of the wavesmith shader compiler.
