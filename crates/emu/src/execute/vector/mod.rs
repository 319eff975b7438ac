//! The vector ALU.
//!
//! An instruction is one operation, or two for packed and dual-issue ones. Each fetches its sources with their
//! selections and modifiers, runs its [`Kernel`] on every lane, and writes under EXEC. Both compute
//! before either writes.

mod compare;
mod convert;
mod divide;
mod dot;
mod float;
mod integer;
mod kernel;
mod operands;

use half::f16;
use wavesmith_amdgpu_isa::{Family, Fields, Inst, Modifiers, Op, Operand};

pub(crate) use kernel::Pass;
use kernel::{Denormals, Extent, Inputs, Kernel};
use operands::{Destination, Gather, Part, Source, Unused};

use super::source::{Kind, Scalar, write_scalar};
use super::{Action, infallible, stem_and_type, vgpr};
use crate::{EXEC, Generation, Wave};

struct Operation {
    kernel: Kernel,
    sources: Vec<Source>,
    destination: Option<Destination>,
    flags_in: Option<Scalar>,
    /// On GCN `v_cmpx` writes two masks.
    flags_out: [Option<usize>; 2],
}

/// The scalar unit's float instructions, and gfx12's transcendentals on SGPRs: a vector opcode on one lane.
pub(super) fn prepare_for_scalars(inst: &Inst, generation: Generation) -> Option<Action> {
    let (name, dst) = (inst.op.row().name, inst.dst[0]);
    let is_float = name.contains("_f32") || name.contains("_f16");
    let rest = name.strip_prefix("v_s_").or(name.strip_prefix("s_")).filter(|_| is_float)?;
    let (rest, reads_high) = if rest == "cvt_hi_f32_f16" { ("cvt_f32_f16", true) } else { (rest, false) };
    let op = *Op::ALL.iter().find(|op| op.row().name.strip_prefix("v_") == Some(rest))?;
    let sources = [inst.source(0), inst.source(1), if rest.starts_with("fmac") { dst } else { inst.source(2) }];
    let modifiers = Modifiers { opsel: reads_high.into(), ..inst.modifiers() };
    let operation = Operation::new(inst, generation, op, Operand::vgpr(0, 1), sources, modifiers)?;
    infallible(move |wave| {
        let Some(mut passes) = wave.passes.take() else { return };
        let (_, flags) = operation.compute(wave, 1, &mut passes[0]);
        match operation.destination.as_ref().filter(|_| !dst.is_none()) {
            Some(result) => write_scalar(wave, dst, result.first_lane(wave.mode, &mut passes[0].result).into()),
            None => wave.scc = flags != 0,
        }
        wave.passes = Some(passes);
    })
}

pub(super) fn prepare(inst: &Inst, generation: Generation) -> Option<Action> {
    let (stem, _) = stem_and_type(inst.op);
    let modifiers = inst.modifiers();
    let sources = [0, 1, 2].map(|index| inst.source(index));
    let plain = |op, dst, sources, modifiers| Operation::new(inst, generation, op, dst, sources, modifiers);
    match inst.fields {
        Fields::Dual(second) => {
            let second_sources = [3, 4, 5].map(|index| inst.source(index));
            let x = plain(inst.op, inst.dst[0], sources, modifiers)?;
            issue([x, plain(second, inst.dst[1], second_sources, modifiers)?])
        }
        _ if stem == "swap" => {
            let op = if inst.op == Op::v_swap_b32 { Op::v_mov_b32 } else { Op::v_mov_b16 };
            let reversed = Modifiers { opsel: modifiers.opsel >> 3 | (modifiers.opsel & 1) << 3, ..modifiers };
            let back = plain(op, sources[0], [inst.dst[0], Operand::NONE, Operand::NONE], reversed)?;
            issue([plain(op, inst.dst[0], sources, modifiers)?, back])
        }
        _ if stem.starts_with("pk_") => {
            let is_short = inst.op.family() == Family::Vop2;
            let (opsel_hi, neg_hi) = if is_short { (7, modifiers.neg) } else { (modifiers.opsel_hi, modifiers.abs) };
            let half = |opsel, neg| plain(inst.op, inst.dst[0], sources, Modifiers { opsel, neg, abs: 0, ..modifiers });
            issue([half(modifiers.opsel & 7, modifiers.neg)?, half(opsel_hi | 8, neg_hi)?])
        }
        _ => issue([plain(inst.op, inst.dst[0], sources, modifiers)?]),
    }
}

fn kernel(op: Op, modifiers: Modifiers, generation: Generation) -> Option<Kernel> {
    let (stem, ty) = stem_and_type(op);
    // gfx9's 16-bit legacy opcodes differ only in what they do to the other half of the result.
    let stem = stem.strip_suffix("_legacy").filter(|_| ty.ends_with("16")).unwrap_or(stem);
    if matches!(stem, "sin" | "cos") && generation < Generation::Gfx9 {
        return Some(if ty == "f16" { float::near_zero::<f16>(stem) } else { float::near_zero::<f32>(stem) });
    }
    let stem = stem.strip_prefix("pk_").unwrap_or(stem);
    if let Some(relation) = stem.strip_prefix("cmp_").or(stem.strip_prefix("cmpx_")) {
        return compare::kernel(relation, ty);
    }
    if stem.starts_with("cvt_") {
        return convert::kernel(stem, ty);
    }
    if stem.starts_with("dot") {
        return dot::kernel(op, modifiers);
    }
    float::special(op).or_else(|| match ty {
        "f16" => float::kernel::<f16>(stem),
        "f32" => float::kernel::<f32>(stem),
        "f64" => float::kernel::<f64>(stem),
        _ => integer::kernel(stem, ty, modifiers.clamp),
    })
}

impl Operation {
    fn new(
        inst: &Inst,
        generation: Generation,
        op: Op,
        dst: Operand,
        mut operands: [Operand; 3],
        mut modifiers: Modifiers,
    ) -> Option<Self> {
        let kernel = kernel(op, modifiers, generation)?;
        let (stem, _) = stem_and_type(op);
        let count = kernel.sources.iter().filter(|&&kind| kind != Kind::Absent).count();
        let mask = operands.get(count).copied().filter(|mask| !mask.is_none()).unwrap_or(Operand::VCC);
        if count == 3 && operands[2].is_none() {
            // The destination is the accumulator.
            operands[2] = dst;
            modifiers.opsel = modifiers.opsel & !4 | modifiers.opsel >> 1 & 4;
        }
        let sources = (0..count).map(|index| source(inst, op, &kernel, index, operands[index], modifiers));
        let sources = sources.collect::<Option<Vec<_>>>()?;

        let is_high = stem.ends_with("mixhi") || modifiers.opsel & 8 != 0;
        let (part, unused) = match inst.fields {
            Fields::Sdwa(_, sdwa) if kernel.result != Kind::Absent => {
                let unused = [Unused::Zero, Unused::Sign, Unused::Keep].get(usize::from(sdwa.dst_unused));
                (Part::sdwa(sdwa.dst_sel)?, *unused?)
            }
            _ if kernel.result.bits() == 16 && clears_high_half(op, generation) => (Part::half(false), Unused::Zero),
            _ if kernel.result.bits() == 16 => (Part::half(is_high), Unused::Keep),
            _ => (Part::WHOLE, Unused::Zero),
        };
        let destination = vgpr(dst).map(|register| Destination {
            register,
            kind: kernel.result,
            part,
            unused,
            omod: modifiers.omod,
            clamp: modifiers.clamp && !stem.starts_with("dot"),
            always_flushes: kernel.denormals == Denormals::Flushes,
        });
        let named = inst.dst.iter().find(|dst| !dst.is_none() && !dst.is_vgpr()).map(|mask| mask.code().into());
        let flags_out = [named, stem.starts_with("cmpx_").then_some(EXEC)];
        // A wave32 never looks at the upper half.
        let flags_in = if kernel.reads_flags { Some(Scalar::new(mask, Kind::U64, inst.literal)?) } else { None };
        Some(Self { kernel, sources, destination, flags_in, flags_out })
    }

    /// Fills in the pass's results. Returns the lanes that take them, and the flags of those lanes.
    #[inline(always)]
    fn compute(&self, wave: &Wave, exec: u64, pass: &mut Pass) -> (u64, u64) {
        let (mut enabled, extent) = (exec, Extent::of(exec));
        let flags = self.flags_in.map_or(0, |mask| mask.read(wave));
        let mut inputs = Inputs { sources: [[&[0; 64]; 2]; 3], flags, extent, mode: wave.mode };
        for ((source, spare), values) in self.sources.iter().zip(&mut pass.sources).zip(&mut inputs.sources) {
            *values = source.fetch(wave, extent, spare, &mut enabled);
        }
        (enabled, self.kernel.run(&inputs, &mut pass.result) & enabled)
    }
}

/// Before gfx9 every 16-bit result does. There only those keep it that came with `op_sel`, and `v_mac_f16`.
fn clears_high_half(op: Op, generation: Generation) -> bool {
    let is_old = op.has_short_form(generation) && op != Op::v_mac_f16 || op.row().name.contains("legacy");
    generation < Generation::Gfx9 || generation.is_gcn() && is_old
}

fn source(
    inst: &Inst,
    op: Op,
    kernel: &Kernel,
    index: usize,
    operand: Operand,
    modifiers: Modifiers,
) -> Option<Source> {
    let bit = |mask: u8| mask >> index & 1 == 1;
    let (stem, _) = stem_and_type(op);
    let is_interpolation = op.family() == Family::Vinterp;
    // These compute in 32 bits from sources of either size.
    let widens = stem.contains("_mix") && bit(modifiers.opsel_hi)
        || is_interpolation && stem.ends_with("_f16") && (index == 0 || index == 2 && stem.contains("p10"));
    let kind = if widens { Kind::F16 } else { kernel.sources[index] };
    let mut source = Source::new(operand, kind, inst.literal, kernel.denormals)?;
    source.widens = widens;
    if stem.starts_with("dot") && op.family() != Family::Vop3 && kind.bits() == 32 {
        dot::select_halves(&mut source, op, index, operand, modifiers, inst.fields);
    } else {
        source.set_signs(bit(modifiers.abs), bit(modifiers.neg));
        if kind.bits() == 16 && bit(modifiers.opsel) {
            source.part = Part::half(true);
        }
    }
    match (inst.fields, index) {
        (Fields::Sdwa(_, sdwa), 0 | 1) => {
            source.part = Part::sdwa(sdwa.src_sel[index])?;
            source.extends_sign = bit(sdwa.sign_extend);
        }
        (Fields::Dpp(_, dpp), 0) => source.gather = Some(Gather::dpp(dpp)?),
        (Fields::Dpp8 { lanes, fetch_inactive, .. }, 0) => source.gather = Some(Gather::dpp8(lanes, fetch_inactive)),
        // The lanes of a quad hold an attribute's P0, P10 and P20.
        (_, 0) if is_interpolation => source.gather = Some(Gather::quad(if stem.contains("p10") { 1 } else { 2 })),
        (_, 2) if is_interpolation && stem.contains("p10") => source.gather = Some(Gather::quad(0)),
        _ => {}
    }
    Some(source.finish())
}

fn issue<const N: usize>(operations: [Operation; N]) -> Option<Action> {
    infallible(move |wave| {
        let Some(mut passes) = wave.passes.take() else { return };
        let (exec, mut enabled, mut flags) = (wave.exec(), [0; N], 0);
        if exec != 0 {
            for index in 0..N {
                (enabled[index], flags) = operations[index].compute(wave, exec, &mut passes[index]);
            }
            for index in 0..N {
                if let Some(destination) = &operations[index].destination {
                    destination.write(wave, enabled[index], &mut passes[index].result);
                }
            }
        }
        for mask in operations[0].flags_out.into_iter().flatten() {
            wave.set_mask(mask, flags);
        }
        wave.passes = Some(passes);
    })
}
