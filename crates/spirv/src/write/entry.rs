//! The entry point's declaration and execution modes.

use super::FunctionWriter;
use super::sections::{Id, string};
use crate::opcodes::{self, FLOAT_CONTROLS, MODES};
use spirv::{Capability, ExecutionMode, Op as Spv, StorageClass};
use wavesmith_ir::{EntryPoint, Modes, Slot, Stage};

/// The modes that say that an output is written.
const REPLACING: [(ExecutionMode, Slot); 2] =
    [(ExecutionMode::DepthReplacing, Slot::Depth), (ExecutionMode::StencilRefReplacingEXT, Slot::StencilReference)];

fn writes(entry: &EntryPoint, slot: Slot) -> bool {
    entry.outputs.iter().any(|output| output.slot == slot)
}

impl<'d> FunctionWriter<'_, 'd> {
    /// Where the origin declares this entry point, and what it was when it was read.
    pub(super) fn original_entry(&self) -> Option<&'d (u32, EntryPoint)> {
        self.module.source?.origin.entries.get(self.function.entry.origin? as usize)
    }

    pub(super) fn declare_entry_point(&mut self, function: Id) {
        let (entry, out) = (&self.function.entry, &self.module.out);
        let original = self.original_entry().filter(|original| original.1.stage == entry.stage);
        let model = match original {
            Some(&(at, _)) => self.module.source().instruction(at).get(1),
            None => opcodes::to_model(entry.stage).expect("each has a number") as u32,
        };
        let is_varying = |class| class == StorageClass::Input as u32 || class == StorageClass::Output as u32;
        let is_listed =
            |&id: &Id| self.module.version >= 4 || out.declaration(id).get(3).copied().is_some_and(is_varying);
        let mut operands = string(&entry.name);
        operands.extend(self.interface.variables.iter().copied().filter(is_listed));
        self.module.out.entry_points.push_parts(Spv::EntryPoint, &[model, function], &operands);
        self.module.out.name(function, &entry.name);
        for (mode, _) in MODES.into_iter().filter(|row| entry.modes.contains(row.1)) {
            self.mode(function, mode, &[]);
        }
        let size_is_written = self.workgroup_size(function);
        match original {
            Some(original) => self.copy_modes(function, original, size_is_written),
            None => self.implied_modes(function),
        }
    }

    /// False if a built-in constant gives the size instead.
    fn workgroup_size(&mut self, function: Id) -> bool {
        let entry = &self.function.entry;
        match (
            entry.workgroup_size.map(|size| size.fixed()),
            self.module.source.and_then(|source| source.workgroup_size),
        ) {
            _ if !entry.stage.has_workgroups() => {}
            ([Some(x), Some(y), Some(z)], _) => self.mode(function, ExecutionMode::LocalSize, &[x, y, z]),
            (_, Some(constant)) => {
                self.module.import(constant);
                return false;
            }
            _ => {
                let sizes = entry.workgroup_size.map(|size| self.module.length(size).expect("a size is known"));
                self.module.out.modes.push_parts(
                    Spv::ExecutionModeId,
                    &[function, ExecutionMode::LocalSizeId as u32],
                    &sizes,
                );
            }
        }
        true
    }

    /// Copies the origin's modes that are not written from the IR, and that still apply.
    fn copy_modes(&mut self, function: Id, (at, before): &(u32, EntryPoint), size_is_written: bool) {
        let (source, entry) = (self.module.source(), &self.function.entry);
        for inst in source.modes.iter().filter(|inst| inst.get(1) == source.instruction(*at).get(2)) {
            let is_dropped = ExecutionMode::from_u32(inst.get(2)).is_some_and(|mode| match mode {
                ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => size_is_written,
                ExecutionMode::Xfb => !entry.modes.contains(Modes::TRANSFORM_FEEDBACK),
                _ => {
                    MODES.iter().any(|row| row.0 == mode)
                        || REPLACING.iter().any(|row| row.0 == mode && writes(before, row.1) && !writes(entry, row.1))
                }
            });
            if let (false, Some(op)) = (is_dropped, inst.op()) {
                let operand = |&word| if op == Spv::ExecutionModeId { self.module.import(word) } else { word };
                let operands: Vec<u32> = inst.rest(3).iter().map(operand).collect();
                self.module.out.modes.push_parts(op, &[function, inst.get(2)], &operands);
            }
        }
    }

    fn implied_modes(&mut self, function: Id) {
        let entry = &self.function.entry;
        if entry.stage == Stage::Fragment {
            self.mode(function, ExecutionMode::OriginUpperLeft, &[]);
        }
        for (mode, _) in REPLACING.into_iter().filter(|row| writes(entry, row.1)) {
            self.mode(function, mode, &[]);
        }
        for (width, controls) in [16, 32, 64].into_iter().zip(entry.float_controls) {
            for (mode, _, capability) in FLOAT_CONTROLS.into_iter().filter(|row| controls.contains(row.1)) {
                self.module.out.require(capability);
                self.mode(function, mode, &[width]);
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
