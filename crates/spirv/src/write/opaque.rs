//! Writes an instruction that the IR does not model, from the origin's words and the IR's operands.

use super::FunctionWriter;
use super::import::Dress;
use super::sections::Id;
use super::values::Typed;
use crate::binary::is_terminator;
use crate::grammar::{self, Word};
use spirv::Op as Spv;
use wavesmith_ir::{Error, Op, Value};

impl FunctionWriter<'_, '_> {
    pub(super) fn opaque(&mut self, value: Value) -> Result<Typed, Error> {
        let Some(source) = self.module.source else {
            return Err(Error::new("an opaque instruction has lost its origin"));
        };
        let inst = source.instruction(self.body[value].imm());
        let kinds = grammar::classify(inst).map_err(|fault| fault.into_error(&source.origin.words))?;
        let (mut args, mut result, mut words) = (self.body.args(value), Typed::default(), Vec::new());
        for (kind, &word) in kinds.into_iter().zip(inst.rest(1)) {
            words.push(match kind {
                Word::ResultType => {
                    result.ty = self.module.import(word);
                    result.ty
                }
                Word::Result => {
                    result.id = self.module.out.id();
                    self.module.annotate(word, result.id, Dress::Decorated);
                    result.id
                }
                Word::Id => self.opaque_operand(word, &mut args)?,
                Word::Literal => word,
            });
        }
        match inst.op().unwrap_or(Spv::Nop) {
            op if is_terminator(op) => _ = self.end_block(op, &words),
            op => self.emit(op, &words),
        }
        Ok(result)
    }

    /// Takes from `args` what the reader made of the origin's `id`.
    fn opaque_operand(&mut self, id: u32, args: &mut &[Value]) -> Result<Id, Error> {
        let source = self.module.source();
        let is_declaration =
            |op: Spv| op.is_type() || op.is_constant() || matches!(op, Spv::String | Spv::ExtInstImport);
        let definition = source.definition(id).expect("the reader has checked it");
        let is_global_undef = definition.op() == Some(Spv::Undef) && definition.at < source.first_function;
        if definition.op().is_some_and(is_declaration) || is_global_undef {
            return Ok(self.module.import(id));
        }
        // The reader goes by what an id stands for, and this by its declared type. They differ only in an invalid module.
        let mut next =
            || args.split_off_first().copied().ok_or_else(|| Error::new("an operand is not of its declared type"));
        let (first, kind) = (next()?, source.definition(definition.get(1)).and_then(|ty| ty.op()));
        let is_handle = matches!(
            kind,
            Some(Spv::TypeImage | Spv::TypeSampler | Spv::TypeSampledImage | Spv::TypeAccelerationStructureKHR)
        );
        let sampler = is_handle.then(next).transpose()?.filter(|_| kind == Some(Spv::TypeSampledImage));
        Ok(match self.module.decls.types.pointee(self.body.ty(first)) {
            Some(_) if is_handle => self.handle(first, sampler).id,
            Some(_) => self.id(first),
            None => {
                let ty = self.module.import(definition.get(1));
                self.id_as(first, ty)
            }
        })
    }

    /// Whether an instruction may end its block.
    pub(super) fn may_stop(&self, value: Value) -> bool {
        let inst = &self.body[value];
        let original =
            self.module.source.filter(|_| inst.op == Op::Opaque).and_then(|source| source.instruction(inst.imm()).op());
        inst.op == Op::Terminate || original.is_some_and(is_terminator)
    }
}
