//! The AMD GPU back end of the wavesmith shader compiler.
