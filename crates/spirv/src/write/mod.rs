//! The writer: SPIR-V 1.6 for Vulkan 1.3, from IR in either form.
//!
//! [`legalize`] first rewrites what SPIR-V has no instruction for. The rest is one walk, in which most instructions
//! become one of SPIR-V's. Integers are unsigned except where the outside world can tell: in images and varyings.

mod control;
mod declarations;
mod entry;
mod image;
mod interface;
mod legalize;
mod memory;
mod operation;
mod sections;
mod subgroup;

use declarations::Declarer;
use sections::{Id, Section};
use spirv::{Decoration, Op as Spv};
use wavesmith_ir::{Body, Class, Error, Flags, Function, Location, Module, Op, Type, Value, Workspace};

/// Writes a module that has passed the IR's verifier. Specialisation constants that are open stay open.
pub fn write(module: &Module) -> Result<Vec<u32>, Error> {
    let (mut decls, mut workspace) = (module.decls.clone(), Workspace::default());
    let legalize = |function| legalize::legalize(&mut workspace, &mut decls, function);
    let functions: Vec<Function> = module.functions.iter().map(legalize).collect::<Result<_, _>>()?;
    let mut declarer = Declarer::new(&decls)?;
    for function in &functions {
        FunctionWriter::new(&mut declarer, function).write()?;
    }
    declarer.out.assemble(decls.vulkan_memory_model)
}

struct FunctionWriter<'a, 'd> {
    module: &'a mut Declarer<'d>,
    function: &'a Function,
    body: &'a Body,
    /// The id of each value, or 0.
    ids: Vec<Id>,
    /// The function's variables, and then the rest of its first block and all its other blocks.
    variables: Section,
    code: Section,
    /// The label of the block being written, unless it has ended.
    block: Option<Id>,
    open: Vec<control::Construct>,
    interface: interface::Interface,
    location: Option<Location>,
}

impl<'a, 'd> FunctionWriter<'a, 'd> {
    fn new(module: &'a mut Declarer<'d>, function: &'a Function) -> Self {
        Self {
            module,
            function,
            body: &function.body,
            ids: vec![0; function.body.len()],
            variables: Section::default(),
            code: Section::default(),
            block: None,
            open: Vec::new(),
            interface: interface::Interface::default(),
            location: None,
        }
    }

    fn write(mut self) -> Result<(), Error> {
        let (function, first_block) = (self.module.out.id(), self.module.out.id());
        self.block = Some(first_block);
        self.declare_varyings();
        for (value, inst) in self.body.iter() {
            match inst.op {
                Op::Nop | Op::Param | Op::Result => {}
                _ if inst.floats() => {}
                op if op.class() == Class::Control => self.mark(value),
                _ => self.instruction(value).map_err(|error| error.at(self.module.decls, self.body.location(value)))?,
            }
        }
        self.keep_sample_shading();
        self.end_block(Spv::Return, &[]);
        self.declare_entry_point(function);
        let void = self.module.ty(Type::VOID);
        let out = &mut self.module.out;
        let signature = out.declare(Spv::TypeFunction, None, &[void]);
        out.functions.push(Spv::Function, &[void, function, 0, signature]);
        out.functions.push(Spv::Label, &[first_block]);
        out.functions.append(self.variables);
        out.functions.append(self.code);
        out.functions.push(Spv::FunctionEnd, &[]);
        Ok(())
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        let location = self.body.location(value);
        if std::mem::replace(&mut self.location, location) != location {
            match location {
                Some(Location { file, line }) => self.emit(Spv::Line, &[self.module.files[file as usize], line, 0]),
                None => self.emit(Spv::NoLine, &[]),
            }
        }
        let (inst, first_new) = (self.body[value], self.module.out.bound());
        let id = self.operation(value)?;
        self.ids[value.index()] = id;
        if id >= first_new && inst.ty.is_numeric() {
            if inst.flags.contains(Flags::EXACT) && inst.ty.is_float() && inst.op.class() == Class::Pure {
                self.module.out.decorate(id, Decoration::NoContraction, &[]);
            }
            if inst.flags.contains(Flags::RELAXED) && inst.ty.bits() == 32 {
                self.module.out.decorate(id, Decoration::RelaxedPrecision, &[]);
            }
        }
        Ok(())
    }

    /// Floating values are declared at their first use.
    fn id(&mut self, value: Value) -> Id {
        let inst = &self.body[value];
        if self.ids[value.index()] == 0 {
            self.ids[value.index()] = match inst.op {
                Op::Const => self.module.scalar(inst.ty, inst.bits()),
                Op::Spec => self.module.specs[inst.imm() as usize],
                Op::Address => self.global(inst.imm()),
                Op::Construct => {
                    let parts = self.args(value);
                    self.module.composite(inst.ty, &parts)
                }
                _ => self.module.undefined(inst.ty),
            };
        }
        self.ids[value.index()]
    }

    fn args(&mut self, value: Value) -> Vec<Id> {
        self.body.args(value).iter().map(|&arg| self.id(arg)).collect()
    }

    /// An instruction with no result.
    fn emit(&mut self, op: Spv, operands: &[u32]) {
        self.code.push(op, operands);
    }

    /// An instruction whose result has the SPIR-V type `ty`.
    fn compute_as(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.module.out.id();
        self.emit(op, &[&[ty, id], operands].concat());
        id
    }

    fn compute(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Id {
        let ty = self.module.ty(ty);
        self.compute_as(op, ty, operands)
    }

    /// An instruction that gives signed integers if `signed` says so, as the unsigned ones that all else uses.
    fn compute_signed(&mut self, op: Spv, ty: Type, signed: bool, operands: &[u32]) -> Id {
        let declared = self.module.numeric(ty, signed);
        let id = self.compute_as(op, declared, operands);
        if signed { self.compute(Spv::Bitcast, ty, &[id]) } else { id }
    }

    /// A value as signed integers, if `signed` says so.
    fn with_sign(&mut self, value: Value, signed: bool) -> Id {
        let (id, ty) = (self.id(value), self.module.numeric(self.body.ty(value), signed));
        if signed { self.compute_as(Spv::Bitcast, ty, &[id]) } else { id }
    }
}
