//! The intermediate representation of the wavesmith shader compiler.
