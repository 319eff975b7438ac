//! Why a job did not run to its end.

use wavesmith_emu::graphics::DrawError;
use wavesmith_emu::{Cause, Fault, hsa};

#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Error {
    /// A shader is malformed, or uses a feature that is not supported.
    #[error(transparent)]
    Compile(#[from] wavesmith::Error),
    /// The job does not suit its shaders or the device.
    #[error("{0}")]
    Job(String),
    /// The interpreter stopped a shader.
    #[error(transparent)]
    Interpreted(wavesmith::Error),
    /// The emulator stopped a shader.
    #[error(transparent)]
    Emulated(#[from] Fault),
    /// The fixed functions, which run between the shaders, refused something.
    #[error(transparent)]
    FixedFunction(#[from] Cause),
}

impl From<DrawError> for Error {
    fn from(error: DrawError) -> Self {
        match error {
            DrawError::Instruction(fault) => fault.into(),
            DrawError::Stage(cause) => cause.into(),
        }
    }
}

impl From<hsa::Error> for Error {
    fn from(error: hsa::Error) -> Self {
        if let hsa::Error::Fault(fault) = error { fault.into() } else { Self::Job(error.to_string()) }
    }
}
