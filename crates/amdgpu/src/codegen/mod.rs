//! Lowered IR to machine instructions with physical registers.

mod contract;

pub use contract::{Launch, Settings, Usage};

#[derive(Default)]
pub struct CodeGenerator {}

impl CodeGenerator {
    pub fn run(
        &mut self,
        _: &wavesmith_ir::Function,
        _: &crate::intrinsic::Intrinsics,
        _: &Settings,
        _: &mut impl Launch,
        _: &mut crate::finish::Assembly,
    ) -> Result<Usage, wavesmith_ir::Error> {
        Err(wavesmith_ir::Error::new("this build has no AMD code generator"))
    }
}
