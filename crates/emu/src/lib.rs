//! A strict emulator of AMD GPU machine code, with a sampler and a rasteriser.
