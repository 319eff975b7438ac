//! Prepares a function: gives each scalar a register, and works out what is the same in every run.

use super::memory::Cells;
use super::{Options, Variation};
use crate::eval::Operation;
use crate::{
    Builder, Declarations, Error, Facts, FloatControls, Function, Length, Op, Rebuilder, Rewrite, Scalar, Space,
    SpecKind, Target, Type, TypeDef, Value, Workspace, verify,
};

/// The most private memory of one invocation, and the most workgroup memory.
const MAX_MEMORY_BYTES: u32 = 1 << 20;
const MAX_INVOCATIONS: u32 = 1 << 16;

/// Holds a scalar for each lane. A vector has several in a row; a pointer has its offset, then its descriptor's index.
pub(super) type Register = usize;

/// What is known of a pointer before it is computed.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub global: u32,
    /// Points at a whole descriptor or an array of them, so an index picks a descriptor.
    pub is_descriptor: bool,
    /// Where the global starts, in memory that the interpreter holds.
    pub base: u32,
}

pub(super) struct Program {
    pub decls: Declarations,
    pub function: Function,
    pub size: usize,
    pub step_limit: u64,
    pub variation: Variation,
    pub controls: [FloatControls; 3],
    pub workgroup_size: [u32; 3],
    /// The first register of each value.
    registers: Vec<Register>,
    pub register_count: usize,
    /// The registers that never change, with their bits unless they are undefined.
    pub constants: Vec<(Register, Scalar, Option<u64>)>,
    pub origins: Vec<Origin>,
    pub private_bytes: u32,
    pub workgroup_bytes: u32,
    pub payload_bytes: u32,
    pub constant_memory: Cells,
}

/// Carries each value's facts over to its copy, so that they are checked there.
struct KeepFacts;

impl Rewrite for KeepFacts {
    fn instruction(&mut self, rebuilder: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let (facts, fresh) = (rebuilder.source.facts(source), rebuilder.b.position());
        let copy = rebuilder.copy(source);
        if facts != Facts::NONE && copy >= fresh {
            rebuilder.b.assume(copy, facts);
        }
        Ok(Some(copy))
    }
}

fn scalar_form(decls: &mut Declarations, function: &Function, subgroup_size: u32) -> Result<Function, Error> {
    let target = Target { simplify: false, ..Target::machine(subgroup_size) };
    if verify(decls, function, target).is_ok() {
        return Ok(function.clone());
    }
    verify(decls, function, Target::SPIRV)?;
    let mut workspace = Workspace::default();
    let mut b = Builder::new(&mut workspace, decls, function.entry.clone(), target);
    Rebuilder::new(&mut b, &function.body).run(&mut KeepFacts)?;
    let rebuilt = b.finish();
    verify(decls, &rebuilt, target).map(|()| rebuilt)
}

fn spec_defaults(decls: &Declarations) -> Result<Vec<u64>, Error> {
    let mut values: Vec<u64> = Vec::new();
    for spec in &decls.specs {
        let bits = match spec.kind {
            SpecKind::Open { default: bits, .. } | SpecKind::Literal(bits) => bits,
            SpecKind::Opaque => return Err(unsupported(Op::Opaque)),
            SpecKind::Derived { op, ref args } => {
                let operation = Operation::new(op, spec.ty.scalar(), decls.specs[args[0] as usize].ty.scalar());
                let bits = std::array::from_fn(|index| args.get(index).map_or(0, |&arg| values[arg as usize]));
                operation.eval(bits).ok_or_else(|| unsupported(op))?.bits
            }
        };
        values.push(bits);
    }
    Ok(values)
}

pub(super) fn unsupported(op: Op) -> Error {
    Error::new(format!("the interpreter cannot run `{}`", op.name()))
}

impl Program {
    pub fn new(decls: &Declarations, function: &Function, options: Options) -> Result<Self, Error> {
        let Options { subgroup_size, step_limit, variation } = options;
        if !subgroup_size.is_power_of_two() || subgroup_size > 128 {
            return Err(Error::new(format!("a subgroup size of {subgroup_size} is not a power of two up to 128")));
        }
        let (mut decls, variation) = (decls.clone(), Variation(variation));
        let function = scalar_form(&mut decls, function, subgroup_size)?;
        let specs = spec_defaults(&decls)?;
        let mut workgroup_size = function.entry.workgroup_size.map(|length| match length {
            Length::Spec(index) => specs[index as usize] as u32,
            _ => length.fixed().unwrap_or(0),
        });
        if function.entry.stage == crate::Stage::TessellationControl {
            workgroup_size[0] = function.entry.primitives.max_vertices;
        }
        if !(1..=MAX_INVOCATIONS).contains(&workgroup_size.into_iter().fold(1, u32::saturating_mul)) {
            return Err(Error::new(format!("a workgroup must have from 1 to {MAX_INVOCATIONS} invocations")));
        }
        let mut controls = function.entry.float_controls;
        if variation.is_contrary() && !controls[1].contains(FloatControls::DENORM_PRESERVE) {
            controls[1] |= FloatControls::DENORM_FLUSH;
        }
        let mut program = Self {
            origins: vec![Origin::default(); function.body.len()],
            decls,
            function,
            size: subgroup_size as usize,
            step_limit,
            variation,
            controls,
            workgroup_size,
            registers: Vec::new(),
            register_count: 0,
            constants: Vec::new(),
            private_bytes: 0,
            workgroup_bytes: 0,
            payload_bytes: 0,
            constant_memory: Cells::default(),
        };
        program.assign_registers(&specs)?;
        Ok(program)
    }

    pub fn invocations(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    /// The register of a scalar or a pointer.
    #[inline]
    pub fn register(&self, value: Value) -> Register {
        self.registers[value.index()]
    }

    /// The register of a vector's component.
    #[inline]
    pub fn component(&self, value: Value, index: usize) -> Register {
        let body = &self.function.body;
        if body[value].op == Op::Construct {
            self.register(body.args(value)[index])
        } else {
            self.register(value) + index
        }
    }

    fn assign_registers(&mut self, specs: &[u64]) -> Result<(), Error> {
        let mut bases = vec![None; self.decls.globals.len()];
        for index in 0..self.function.body.len() {
            let (inst, first) = (self.function.body[Value(index as u32)], self.register_count);
            self.registers.push(if inst.op == Op::Extract {
                self.component(inst.arg(0), inst.imm() as usize)
            } else {
                first
            });
            let count = match inst.op {
                Op::Extract | Op::Construct => 0,
                _ if inst.ty.is_numeric() => inst.ty.lanes() as usize,
                _ => 2 * usize::from(self.decls.types.pointee(inst.ty).is_some()),
            };
            self.register_count += count;
            match inst.op {
                Op::Const => self.constants.push((first, inst.ty.scalar(), Some(inst.bits()))),
                Op::Spec => self.constants.push((first, inst.ty.scalar(), Some(specs[inst.imm() as usize]))),
                Op::Undef => self.constants.extend((first..first + count).map(|at| (at, inst.ty.scalar(), None))),
                Op::Address => {
                    let (global, base) = (inst.imm(), &mut bases[inst.imm() as usize]);
                    *base = Some(base.map_or_else(|| self.place(global), Ok)?);
                    self.constants.push((first, Scalar::I64, base.map(u64::from)));
                    let space = self.decls.globals[global as usize].space;
                    let is_descriptor = matches!(space, Space::Uniform | Space::Storage | Space::Handle);
                    self.origins[index] =
                        self.origin(Origin { global, is_descriptor, base: base.unwrap_or(0) }, inst.ty);
                }
                Op::Member | Op::Element | Op::Offset => {
                    self.origins[index] = self.origin(self.origins[inst.arg(0).index()], inst.ty);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn origin(&self, outer: Origin, pointer: Type) -> Origin {
        let pointee = self.decls.types.pointee(pointer).and_then(|(_, pointee)| self.decls.types.def(pointee));
        Origin { is_descriptor: outer.is_descriptor && matches!(pointee, Some(TypeDef::Array { .. })), ..outer }
    }

    /// Makes room for a global in the memory that the interpreter holds, and gives its offset there.
    fn place(&mut self, index: u32) -> Result<u32, Error> {
        let (global, types) = (&self.decls.globals[index as usize], &self.decls.types);
        let mut constant_bytes = self.constant_memory.len() as u32;
        let used = match global.space {
            Space::Private => &mut self.private_bytes,
            Space::Workgroup => &mut self.workgroup_bytes,
            Space::Payload => &mut self.payload_bytes,
            Space::Constant => &mut constant_bytes,
            _ => return Ok(0),
        };
        let base = *used;
        let size = types.natural_size(global.ty).filter(|&size| size <= MAX_MEMORY_BYTES - base);
        *used += size.ok_or_else(|| {
            Error::new(format!("{} memory must have a fixed size of at most 1 MiB", global.space.name()))
        })?;
        if global.space == Space::Constant {
            let offsets = types.natural_offsets(global.ty);
            self.constant_memory.grow(constant_bytes);
            for ((offset, scalar), &bits) in offsets.into_iter().zip(&global.initializer) {
                self.constant_memory.store((base + offset) as usize, scalar.bytes() as usize, bits, true);
            }
        }
        Ok(base)
    }
}
