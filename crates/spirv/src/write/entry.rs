//! The entry point's declaration and execution modes.

use super::FunctionWriter;
use super::sections::{Id, string};
use crate::opcodes::{self, FLOAT_CONTROLS, MODES};
use spirv::{Capability, ExecutionMode, Op as Spv};
use wavesmith_ir::{Slot, Stage};

impl FunctionWriter<'_, '_> {
    pub(super) fn declare_entry_point(&mut self, function: Id) {
        let entry = &self.function.entry;
        let model = opcodes::to_model(entry.stage).expect("each has a number");
        let variables = self.interface.variables.iter().copied().collect();
        self.module
            .out
            .entry_points
            .push(Spv::EntryPoint, &[vec![model as u32, function], string(&entry.name), variables].concat());
        self.module.out.name(function, &entry.name);
        let writes = |slot| entry.outputs.iter().any(|output| output.slot == slot);
        let implied = [
            (ExecutionMode::OriginUpperLeft, entry.stage == Stage::Fragment),
            (ExecutionMode::DepthReplacing, writes(Slot::Depth)),
            (ExecutionMode::StencilRefReplacingEXT, writes(Slot::StencilReference)),
        ];
        let declared = MODES.map(|(theirs, ours)| (theirs, entry.modes.contains(ours)));
        for (mode, _) in implied.into_iter().chain(declared).filter(|row| row.1) {
            self.mode(function, mode, &[]);
        }
        for (width, controls) in [16, 32, 64].into_iter().zip(entry.float_controls) {
            for (mode, _, capability) in FLOAT_CONTROLS.into_iter().filter(|row| controls.contains(row.1)) {
                self.module.out.require(capability);
                self.mode(function, mode, &[width]);
            }
        }
        match entry.workgroup_size.map(|size| size.fixed()) {
            _ if entry.stage != Stage::Compute => {}
            [Some(x), Some(y), Some(z)] => self.mode(function, ExecutionMode::LocalSize, &[x, y, z]),
            _ => {
                let [x, y, z] = entry.workgroup_size.map(|size| self.module.length(size).expect("a size is known"));
                self.module
                    .out
                    .modes
                    .push(Spv::ExecutionModeId, &[function, ExecutionMode::LocalSizeId as u32, x, y, z]);
            }
        }
    }

    fn mode(&mut self, function: Id, mode: ExecutionMode, operands: &[u32]) {
        let out = &mut self.module.out;
        match mode {
            ExecutionMode::PostDepthCoverage => out.require(Capability::SampleMaskPostDepthCoverage),
            ExecutionMode::MaximallyReconvergesKHR => _ = out.extensions.insert("SPV_KHR_maximal_reconvergence"),
            ExecutionMode::SubgroupUniformControlFlowKHR => {
                _ = out.extensions.insert("SPV_KHR_subgroup_uniform_control_flow")
            }
            _ => {}
        }
        out.modes.push(Spv::ExecutionMode, &[&[function, mode as u32], operands].concat());
    }
}
