//! What tessellation, geometry, task and mesh shaders add: outputs that invocations share, and the instructions that
//! make primitives.
//!
//! Only the index of a vertex or a primitive stays a run-time value. Any other dynamic index into an output becomes a
//! store under a condition for each element, so no consumer has to lay outputs out in the order of their locations.

use super::Translator;
use super::interface::Leaf;
use super::places::Pick;
use crate::binary::{Instruction, Result};
use crate::read::index::{Shape, TypeRef};
use crate::read::limits::unsupported_instruction;
use spirv::Op as Spv;
use wavesmith_ir::{Draft, Flags, Label, Op, OutputPart, Primitive, Stage, Type, Value, Var};

/// What a stage keeps track of while it makes primitives.
#[derive(Clone, Copy)]
pub enum Progress {
    Nothing,
    /// What a geometry shader has emitted: its vertices, those of them in the current strip, and its primitives.
    Emitted([Var; 3]),
    /// The block that a task shader leaves when it launches mesh shaders, and the size of their grid.
    Launch(Label, [Var; 3]),
}

impl Translator<'_, '_> {
    pub(super) fn begin_primitives(&mut self) {
        let stage = self.b.entry.stage;
        if self.index.keeps_origin || !matches!(stage, Stage::Geometry | Stage::Task) {
            return;
        }
        let zero = self.b.u32(0);
        let counts = [zero; 3].map(|zero| self.b.declare_var(zero));
        self.progress = match stage {
            Stage::Task => Progress::Launch(self.b.begin_block(), counts),
            _ => Progress::Emitted(counts),
        };
    }

    pub(super) fn end_primitives(&mut self) {
        if let Progress::Launch(..) = self.progress {
            self.b.end();
        }
        let (op, counts) = match self.progress {
            Progress::Emitted([vertices, _, primitives]) => (Op::SetOutputCounts, vec![vertices, primitives]),
            Progress::Launch(_, grid) => (Op::EmitMeshTasks, grid.into()),
            Progress::Nothing => return,
        };
        if self.b.is_reachable() {
            let counts: Vec<Value> = counts.into_iter().map(|count| self.b.get(count)).collect();
            self.b.emit(op, Type::VOID, &counts);
        }
    }

    pub(super) fn primitive_instruction(&mut self, op: Spv, inst: Instruction) -> Result<()> {
        if self.index.keeps_origin {
            return Err(unsupported_instruction(inst.words[0]));
        }
        self.precision = Flags::empty();
        if matches!(op, Spv::EmitStreamVertex | Spv::EndStreamPrimitive) {
            refuse_unless!(self.index.literal(inst.word(1)?)? == 0, "vertex streams other than 0 are not supported");
        }
        match (op, self.progress) {
            (Spv::EmitVertex | Spv::EmitStreamVertex, Progress::Emitted(counts)) => self.emit_vertex(counts)?,
            (Spv::EndPrimitive | Spv::EndStreamPrimitive, Progress::Emitted([_, in_strip, _])) => {
                self.b.emit(Op::EndPrimitive, Type::VOID, &[]);
                let zero = self.b.u32(0);
                self.b.set(in_strip, zero);
            }
            (Spv::SetMeshOutputsEXT, _) if self.b.entry.stage == Stage::Mesh => {
                let counts = [self.operand(inst, 1)?, self.operand(inst, 2)?];
                self.emit(Op::SetOutputCounts, Type::VOID, &counts)?;
            }
            (Spv::EmitMeshTasksEXT, Progress::Launch(label, grid)) => {
                for (axis, var) in grid.into_iter().enumerate() {
                    let count = self.operand(inst, 1 + axis)?;
                    ensure!(self.b.ty(count) == Type::I32, "a number of workgroups must be a 32-bit integer");
                    self.b.set(var, count);
                }
                self.index.work.charge(self.b.exit_cost())?;
                self.b.exit(label);
            }
            _ => bail!("a {} shader cannot have Op{op:?}", self.b.entry.stage.name()),
        }
        Ok(())
    }

    fn emit_vertex(&mut self, counts: [Var; 3]) -> Result<()> {
        let modes = self.b.entry.primitives;
        let [vertex, in_strip, primitives] = counts.map(|count| self.b.get(count));
        let (most, one) = (self.b.u32(modes.max_vertices), self.b.u32(1));
        let fits = self.b.compare(Op::ULt, vertex, most);
        self.only_if(fits, |this| {
            this.index.work.charge(this.buffers.leaves.len())?;
            for leaf in 0..this.buffers.leaves.len() {
                if let Leaf::Output { var, output, .. } = this.buffers.leaves[leaf]
                    && this.b[this.b.get(var)].op != Op::Undef
                {
                    this.store_output(OutputPart { output, lane: 0 }, vertex, this.b.get(var));
                }
            }
            let corners = modes.output.map_or(1, Primitive::vertices);
            // Each point is a strip of its own, so they need no count.
            let in_strip = if corners == 1 { this.b.u32(0) } else { in_strip };
            this.b.emit(Op::EmitVertex, Type::VOID, &[vertex, in_strip]);
            let needed = this.b.u32(corners - 1);
            let completes = this.b.compare(Op::ULe, needed, in_strip);
            let [vertex, in_strip, more] = [vertex, in_strip, primitives].map(|old| this.b.binary(Op::IAdd, old, one));
            let primitives = this.b.select(completes, more, primitives);
            counts.into_iter().zip([vertex, in_strip, primitives]).for_each(|(var, count)| this.b.set(var, count));
            Ok(())
        })
    }

    fn only_if(&mut self, condition: Value, build: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match self.b.constant(condition) {
            Some(0) => {}
            Some(_) => build(self)?,
            None => {
                self.b.begin_if(condition);
                build(self)?;
                self.b.end();
            }
        }
        Ok(())
    }

    fn store_output(&mut self, part: OutputPart, vertex: Value, value: Value) {
        self.b.build(Draft::new(Op::StoreOutput, Type::VOID, &[vertex, value]).imm(part.imm()));
    }

    /// Stores to the part that `picks` lead to, from the leaves that start at `first` and have the type `whole`. It
    /// touches nothing else, since other invocations may be writing the rest.
    pub(super) fn store_shared(
        &mut self,
        (first, whole): (u32, TypeRef),
        picks: &[Pick],
        vertex: Value,
        value: Value,
    ) -> Result<()> {
        self.index.work.charge(8)?;
        let (shape, count) = (self.index[whole].shape, self.index.part_count(whole).unwrap_or(0));
        let is_leaf = matches!(shape, Shape::Simple | Shape::Vector(_) | Shape::Pointer { .. });
        let into_part = |this: &mut Self, index: u32, rest: &[Pick], value: Value| {
            if is_leaf {
                let output = this.shared_output(first)?;
                this.store_output(OutputPart { output, lane: index }, vertex, value);
                return Ok(());
            }
            let part = this.index.part(whole, index)?;
            this.store_shared((first + part.first_leaf, part.ty), rest, vertex, value)
        };
        match *picks {
            [] if is_leaf => into_part(self, 0, &[], value),
            [] => (0..count).try_for_each(|index| {
                let part = self.b.extract(value, index);
                into_part(self, index, &[], part)
            }),
            [Pick::Fixed(index), ref rest @ ..] => into_part(self, index, rest, value),
            [Pick::Dynamic(picked), ref rest @ ..] => (0..count).try_for_each(|index| {
                let is_picked = self.equals(picked, index);
                self.only_if(is_picked, |this| into_part(this, index, rest, value))
            }),
            [Pick::Outside, ..] => Ok(()),
        }
    }

    fn shared_output(&mut self, leaf: u32) -> Result<u32> {
        match &mut self.buffers.leaves[leaf as usize] {
            Leaf::Shared { output, written } => {
                *written = true;
                Ok(*output)
            }
            &mut Leaf::Unsupported(number) => Err(self.unsupported_builtin(number)),
            _ => bail!("an input cannot be written"),
        }
    }

    /// Follows the dropping of outputs, given each one's new index. One that is dropped was never written.
    pub(super) fn renumber_outputs(&mut self, numbers: &[Option<u32>]) {
        self.b.edit(|body| {
            for value in (0..body.len() as u32).map(Value) {
                let (op, part) = (body[value].op, OutputPart::from_imm(body[value].imm()));
                if op == Op::StoreOutput || op == Op::LoadOutput {
                    match numbers[part.output as usize] {
                        Some(output) => body.set_imm(value, OutputPart { output, ..part }.imm()),
                        None => body.remove(value),
                    }
                }
            }
        });
    }
}
