//! Target-independent analyses and passes of the wavesmith shader compiler.
