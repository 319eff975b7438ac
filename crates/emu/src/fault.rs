//! What stops a run: something that hardware would trap on, or get wrong without a word.

use thiserror::Error;

/// A cause, and the instruction at fault.
#[derive(Clone, PartialEq, Eq, Debug, Error)]
#[error("{cause}, at {offset:#06x}: {instruction} ({wave})")]
pub struct Fault {
    /// Bytes from the start of the code.
    pub offset: u32,
    /// The instruction as assembly.
    pub instruction: String,
    /// Which wave ran it, such as `workgroup 1,0,0, wave 2`.
    pub wave: String,
    pub cause: Cause,
}

#[derive(Clone, PartialEq, Eq, Debug, Error)]
pub enum Cause {
    #[error("{register} is used before the wait on {counter} for the instruction at {producer:#06x}")]
    MissingWait { register: String, counter: &'static str, producer: u32 },
    #[error("wave {wave} stored to {address:#x} in LDS, and reached the barrier before its wait on lgkmcnt")]
    UnsettledStore { address: u32, wave: usize },
    #[error("hazard: {0}")]
    Hazard(String),
    #[error("v{register} is beyond the {declared} VGPRs declared")]
    VgprOutOfRange { register: u32, declared: u32 },
    #[error("{bytes} bytes at {address:#x} are outside the {size} bytes of LDS")]
    LdsOutOfRange { address: u32, bytes: u32, size: u32 },
    #[error("the access at {offset:#x} is outside the wave's {size} bytes of scratch memory")]
    ScratchOutOfRange { offset: i64, size: u32 },
    #[error("{bytes} bytes at {address:#x} are outside every allocation")]
    Unmapped { address: u64, bytes: u64 },
    #[error("address {address:#x} is not a multiple of {alignment}")]
    Misaligned { address: u64, alignment: u32 },
    #[error("a derivative reads v{register} of lane {lane}, which was off when the value was computed")]
    LaneWasOff { register: u32, lane: u32 },
    #[error("the wave ends without a final export")]
    NoFinalExport,
    #[error("the wave is still running after {0} instructions")]
    StepLimit(u64),
    #[error("the shader trapped")]
    Trap,
    /// Something that the hardware forbids or leaves undefined.
    #[error("{0}")]
    Illegal(String),
    /// Something valid that the emulator does not model.
    #[error("{0} is not emulated")]
    Unsupported(String),
}
