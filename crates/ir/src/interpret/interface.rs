//! Built-in values, inputs, outputs and images.

use super::subgroup::Run;
use super::{Components, ImageRequest, Interpolate, Lanes, each, first_lanes, has};
use crate::{Atomic, Builtin, Class, Error, ImageArgs, ImageOperand, Inst, Op, Stage, Type, Value};

/// The four words of a ballot.
pub(super) fn words(lanes: Lanes) -> Components {
    [0, 32, 64, 96].map(|shift| u64::from((lanes >> shift) as u32))
}

impl Run<'_> {
    pub fn interface(&mut self, value: Value, inst: &Inst) {
        for lane in each(self.state.active) {
            let (operand, defined) =
                if inst.op.arity() == Some(1) { self.read_all(inst.arg(0), lane) } else { ([0; 4], true) };
            let input = |at| self.host.input(inst.imm(), lane, at);
            let result = match inst.op {
                Op::Builtin => self.builtin(Builtin::from_imm(inst.imm()), lane),
                Op::Input => input(Interpolate::AsDeclared),
                Op::InterpolateAtCentroid => input(Interpolate::Centroid),
                Op::InterpolateAtSample => input(Interpolate::Sample(operand[0] as u32)),
                Op::InterpolateAtOffset => {
                    input(Interpolate::Offset([0, 1].map(|at| f32::from_bits(operand[at] as u32))))
                }
                _ => {
                    self.note_undefined_use(value, Lanes::from(!defined) << lane);
                    self.host.output(inst.imm(), lane, operand);
                    continue;
                }
            };
            let is_interpolated = inst.op != Op::Builtin && self.program.function.entry.stage == Stage::Fragment;
            self.write_all(value, lane, if is_interpolated { self.blurred(inst.ty, result) } else { result }, defined);
        }
    }

    /// What the host has interpolated or filtered, which another device would round differently.
    fn blurred(&self, ty: Type, components: Components) -> Components {
        let variation = self.program.variation;
        if variation.is_on() && ty.is_float() {
            components.map(|bits| variation.blur(ty.scalar(), bits))
        } else {
            components
        }
    }

    fn builtin(&self, builtin: Builtin, lane: usize) -> Components {
        let (size, [width, height, _]) = (self.program.size as u32, self.program.workgroup_size);
        let index = self.state.index * size + lane as u32;
        let local = [index % width, index / width % height, index / width / height];
        let (all, below, through) = (first_lanes(size), first_lanes(lane as u32), first_lanes(lane as u32 + 1));
        let [x, y, z] = match builtin {
            Builtin::LocalId => local,
            Builtin::LocalIndex => [index; 3],
            Builtin::InvocationId if self.program.function.entry.stage == Stage::TessellationControl => [index; 3],
            Builtin::GlobalId => std::array::from_fn(|axis| {
                self.shared.workgroup[axis].wrapping_mul(self.program.workgroup_size[axis]).wrapping_add(local[axis])
            }),
            Builtin::WorkgroupId => self.shared.workgroup,
            Builtin::WorkgroupCount => self.shared.workgroup_count,
            Builtin::SubgroupSize => [size; 3],
            Builtin::SubgroupId => [self.state.index; 3],
            Builtin::SubgroupCount => [self.program.invocations().div_ceil(size); 3],
            Builtin::LaneId => [lane as u32; 3],
            Builtin::EqMask => return words(through & !below),
            Builtin::GeMask => return words(all & !below),
            Builtin::GtMask => return words(all & !through),
            Builtin::LeMask => return words(through),
            Builtin::LtMask => return words(below),
            _ => return self.host.builtin(builtin, lane),
        };
        [x, y, z, 0].map(u64::from)
    }

    pub fn image(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let (program, body) = (self.program, &self.program.function.body);
        let args = ImageArgs::unpack(body.args(value), inst.imm());
        let (image, writes) = (body.args(value)[0], inst.op.class() == Class::Effect);
        for lane in self.lanes_in_order() {
            let mut request = ImageRequest {
                op: inst.op,
                ty: program.decls.types.image_behind(body.ty(image)).expect("verified types"),
                image: self.descriptor(image, lane),
                sampler: args[ImageOperand::Sampler].map(|sampler| self.descriptor(sampler, lane)),
                atomic: (inst.op == Op::ImageAtomic).then(|| Atomic::from_imm(inst.imm() >> 16).op),
                quad: None,
                operands: Default::default(),
            };
            let mut defined = self.read(image, lane).defined;
            for &role in &ImageOperand::ALL[ImageOperand::Coordinate as usize..] {
                let operand = args[role].map(|operand| self.read_all(operand, lane));
                request.operands[role as usize] = operand.map(|(components, _)| components);
                defined &= operand.is_none_or(|(_, defined)| defined);
            }
            if let Some(coordinate) = args[ImageOperand::Coordinate].filter(|_| inst.op.class() == Class::Lanes) {
                request.quad = Some([0, 1, 2].map(|corner| {
                    let neighbour = (lane & !3 | corner) % program.size;
                    let (components, is_defined) = self.read_all(coordinate, neighbour);
                    let is_active = has(self.state.active, neighbour);
                    defined &= is_defined && is_active;
                    if is_active { components } else { components.map(|bits| program.variation.junk(bits, bits)) }
                }));
            }
            self.note_undefined_use(value, Lanes::from(writes && !defined) << lane);
            let is_muted = writes && !has(self.state.live, lane);
            let result = if is_muted { Ok([0; 4]) } else { self.host.image(&request, lane) };
            let result = result.map_err(|error| self.fault(value, error))?;
            if inst.ty != Type::VOID {
                let result = if request.sampler.is_some() { self.blurred(inst.ty, result) } else { result };
                let result = if defined { result } else { result.map(|bits| self.junk(value, lane, bits).bits) };
                self.write_all(value, lane, result, defined && !is_muted);
            }
        }
        Ok(())
    }
}
