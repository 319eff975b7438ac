//! The writer: SPIR-V for Vulkan, from IR in either form.
//!
//! [`legalize`] first rewrites what SPIR-V has no instruction for. The rest is one walk, in which most instructions
//! become one of SPIR-V's.
//!
//! A module that has an origin keeps that one's version, capabilities and declarations, so it asks no more of a device and
//! reflects the same. Any other is SPIR-V 1.6.

mod composite;
mod constants;
mod control;
mod declarations;
mod entry;
mod folding;
mod image;
mod import;
mod interface;
mod legalize;
mod memory;
mod opaque;
mod operation;
mod sections;
mod source;
mod subgroup;
mod types;
mod values;
mod varyings;

use declarations::Declarer;
use folding::Folding;
use sections::{Id, Section};
pub(crate) use source::Source;
use spirv::{Capability, Decoration, Op as Spv, StorageClass};
use values::Typed;
use wavesmith_ir::{
    Body, Class, Error, Flags, Function, Global, Location, Modes, Module, Op, Scalar, Space, Type, Value, Workspace,
};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct WriteOptions {
    /// Leaves out names, source text and lines.
    pub strip_debug: bool,
    /// Declares the resources that nothing uses.
    pub preserve_bindings: bool,
    /// Declares the inputs that nothing reads.
    pub preserve_interface: bool,
}

/// Writes all of a module that has passed the IR's verifier. Specialisation constants that are open stay open.
pub fn write(module: &Module) -> Result<Vec<u32>, Error> {
    let options = WriteOptions { strip_debug: false, preserve_bindings: true, preserve_interface: true };
    write_with(module.clone(), options, &mut Workspace::default())
}

/// Like [`write()`], and gives the module's memory to `workspace`.
pub fn write_with(module: Module, options: WriteOptions, workspace: &mut Workspace) -> Result<Vec<u32>, Error> {
    let Module { mut decls, functions } = module;
    let mut stages = functions.iter().map(|function| function.entry.stage);
    if let Some(stage) = stages.find(|stage| decls.origin.is_none() && !stage.is_written_from_varyings()) {
        return Err(Error::new(format!(
            "a {} shader can be written only if it was read with its origin",
            stage.name()
        )));
    }
    let legalize = |function| legalize::legalize(workspace, &mut decls, function);
    let functions: Vec<Function> = functions.into_iter().map(legalize).collect::<Result<_, _>>()?;
    let captures = |entry: &wavesmith_ir::EntryPoint| entry.modes.contains(Modes::TRANSFORM_FEEDBACK);
    let drops_feedback = !functions.iter().any(|function| captures(&function.entry))
        && decls.origin.iter().flat_map(|origin| &origin.entries).any(|entry| captures(&entry.1));
    let mut source = decls.origin.as_deref().map(|origin| Source::new(origin, &decls));
    if let Some(source) = source.as_mut().filter(|_| drops_feedback) {
        let feedback = [2 << 16 | Spv::Capability as u32, spirv::Capability::TransformFeedback as u32];
        source.requirements.retain(|inst| inst.words != feedback);
    }
    let mut declarer = Declarer::new(&decls, source.as_ref(), options);
    declarer.imports.drops_feedback = drops_feedback;
    declarer.declare_contract();
    for function in functions {
        FunctionWriter::new(&mut declarer, &function).write()?;
        workspace.recycle(function.body);
    }
    if options.strip_debug {
        declarer.out.names = Section::default();
    } else {
        declarer.copy_provenance();
    }
    declarer.out.assemble(source.as_ref(), declarer.version, decls.vulkan_memory_model)
}

struct FunctionWriter<'a, 'd> {
    module: &'a mut Declarer<'d>,
    function: &'a Function,
    body: &'a Body,
    folding: Folding,
    has_storage_only_values: bool,
    /// Zero for a value that has not been written.
    values: Vec<Typed>,
    /// The function's variables, and then the rest of its first block and all its other blocks.
    variables: Section,
    code: Section,
    /// The label of the block being written, unless it has ended.
    block: Option<Id>,
    flow: control::Flow,
    interface: interface::Interface,
    /// The variable of each private global.
    locals: hashbrown::HashMap<u32, Typed>,
    /// The handles that this block has made, by their image and sampler.
    handles: hashbrown::HashMap<(Value, Option<Value>), Typed>,
    location: Option<Location>,
}

impl<'a, 'd> FunctionWriter<'a, 'd> {
    fn new(module: &'a mut Declarer<'d>, function: &'a Function) -> Self {
        Self {
            has_storage_only_values: function.body.iter().any(|(_, inst)| module.is_storage_only(inst.ty)),
            module,
            function,
            body: &function.body,
            folding: Folding::new(&function.body),
            values: vec![Typed::default(); function.body.len()],
            variables: Section::default(),
            code: Section::with_capacity(5 * function.body.len()),
            block: None,
            flow: control::Flow::default(),
            interface: interface::Interface::default(),
            locals: hashbrown::HashMap::new(),
            handles: hashbrown::HashMap::new(),
            location: None,
        }
    }

    fn write(mut self) -> Result<(), Error> {
        let (function, first_block) = (self.module.out.id(), self.module.out.id());
        self.block = Some(first_block);
        self.declare_interface();
        let mut at = Value(0);
        while at.index() < self.body.len() {
            let inst = &self.body[at];
            match inst.op {
                Op::Nop | Op::Param | Op::Result => {}
                op if op.class() == Class::Control => at = self.mark(at),
                _ if inst.floats() || self.block.is_none() || self.folding.is_folded(self.body, at) => {}
                _ => self.instruction(at).map_err(|error| error.at(self.module.decls, self.body.location(at)))?,
            }
            at = at.next();
        }
        self.end_block(Spv::Return, &[]);
        let code = std::mem::take(&mut self.code);
        self.keep_sample_shading();
        self.declare_entry_point(function);
        let void = self.module.ty(Type::VOID);
        let out = &mut self.module.out;
        let signature = out.declare(Spv::TypeFunction, None, &[void]);
        out.functions.push(Spv::Function, &[void, function, 0, signature]);
        out.functions.push(Spv::Label, &[first_block]);
        [self.variables, self.code, code].into_iter().for_each(|section| out.functions.append(section));
        out.functions.push(Spv::FunctionEnd, &[]);
        Ok(())
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        let location = if self.module.options.strip_debug { None } else { self.body.location(value) };
        if std::mem::replace(&mut self.location, location) != location {
            match location.map(|Location { file, line }| [self.module.file(file), line, 0]) {
                Some(operands) => self.emit(Spv::Line, &operands),
                None => self.emit(Spv::NoLine, &[]),
            }
        }
        if self.has_storage_only_values {
            self.check_arithmetic(value)?;
        }
        let (inst, first_new) = (self.body[value], self.module.out.bound());
        let result = self.operation(value)?;
        self.values[value.index()] = result;
        if result.id >= first_new && inst.ty.is_numeric() {
            let only_moves = matches!(inst.op, Op::Construct | Op::Extract | Op::Insert | Op::Select | Op::Bitcast);
            if inst.flags.contains(Flags::EXACT) && inst.op.class() == Class::Pure && !only_moves {
                self.mark_exact(value, result.id);
            }
            if inst.flags.contains(Flags::RELAXED) && inst.ty.bits() == 32 {
                self.module.out.decorate(result.id, Decoration::RelaxedPrecision, &[]);
            }
        }
        Ok(())
    }

    fn mark_exact(&mut self, value: Value, id: Id) {
        let is_float = |&value: &Value| self.body.ty(value).is_float();
        if self.module.source.is_some_and(|source| source.has(Capability::FloatControls2)) {
            if is_float(&value) || self.body.args(value).iter().any(is_float) {
                self.module.out.decorate(id, Decoration::FPFastMathMode, &[0]);
            }
        } else if is_float(&value) {
            self.module.out.decorate(id, Decoration::NoContraction, &[]);
        }
    }

    /// A module that only stores a type must not come to compute with it, since its device may be unable to.
    fn check_arithmetic(&self, value: Value) -> Result<(), Error> {
        use Op::*;
        let (op, types) =
            (self.body[value].op, self.body.args(value).iter().chain([&value]).map(|&arg| self.body.ty(arg)));
        let is_allowed = |ty: &Type| match op {
            Load | Store | Input | Output | Opaque => true,
            Repack | FromAddress | ToAddress | Select | Extract | Insert | Construct => *ty == Type::I64,
            ZeroExtend | SignExtend | Truncate | FConvert => ty.scalar() != Scalar::I64,
            _ => false,
        };
        match types.filter(|&ty| self.module.is_storage_only(ty)).find(|ty| !is_allowed(ty)) {
            Some(ty) => Err(Error::new(format!("`{}` would need arithmetic on {}", op.name(), ty.scalar().name()))),
            None => Ok(()),
        }
    }

    /// A pointer to a global. Private memory becomes the function's own.
    fn global(&mut self, index: u32) -> Typed {
        let global = &self.module.decls.globals[index as usize];
        if global.space != Space::Private {
            let id = self.module.global(index);
            return self.list_variable(id);
        }
        self.locals.get(&index).copied().unwrap_or_else(|| {
            let variable = self.private_variable(global);
            *self.locals.entry(index).or_insert(variable)
        })
    }

    fn private_variable(&mut self, global: &Global) -> Typed {
        let original = self.module.source.zip(global.origin).and_then(|(source, id)| source.definition(id));
        let Some(original) = original else {
            let pointee = self.module.ty(global.ty);
            let variable = self.local_variable(pointee, None);
            self.module.out.name(variable.id, &global.name);
            return variable;
        };
        let pointee = self.module.import_pointee(original, StorageClass::Function);
        let variable = self.local_variable(pointee, None);
        self.module.annotate(original.get(2), variable.id, import::Dress::Decorated);
        variable
    }

    fn local_variable(&mut self, pointee: Id, initializer: Option<Id>) -> Typed {
        let (ty, id) = (self.module.pointer(StorageClass::Function, pointee), self.module.out.id());
        self.variables.push_parts(Spv::Variable, &[ty, id, StorageClass::Function as u32], initializer.as_slice());
        Typed { id, ty }
    }

    /// The operands, in whichever types they have.
    fn args(&mut self, value: Value) -> Vec<Id> {
        self.body.args(value).iter().map(|&arg| self.id(arg)).collect()
    }

    /// An instruction with no result.
    #[inline]
    fn emit(&mut self, op: Spv, operands: &[u32]) {
        self.code.push(op, operands);
    }

    /// An instruction whose result has the SPIR-V type `ty`.
    #[inline]
    fn compute_as(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Typed {
        let id = self.module.out.id();
        self.code.push_parts(op, &[ty, id], operands);
        Typed { id, ty }
    }

    fn compute(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Typed {
        let ty = self.module.ty(ty);
        self.compute_as(op, ty, operands)
    }
}
