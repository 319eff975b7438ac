//! The steps that the passes which change an entry point's interface are made of.

use crate::components::reads_input;
use crate::{Components, Optimizer};
use wavesmith_ir::{
    Builder, Declarations, Draft, Function, Op, OutputPart, Rebuilder, Rewrite, Slot, Target, Type, Value, Varying,
    Workspace,
};

/// Of outputs that are each computed from the one before, the most that are dropped together.
const LONGEST_CHAIN: usize = 8;

/// An optimised function, with all that changing it takes.
pub struct Editor<'a> {
    pub optimizer: &'a mut Optimizer,
    pub workspace: &'a mut Workspace,
    pub decls: &'a mut Declarations,
    pub function: &'a mut Function,
    /// What the function was built for.
    pub target: Target,
}

impl Editor<'_> {
    pub(crate) fn take(&mut self) -> Function {
        Function { entry: self.function.entry.clone(), body: std::mem::take(&mut self.function.body) }
    }

    pub(crate) fn optimize(&mut self) {
        let function = self.take();
        *self.function = self.optimizer.optimize(self.workspace, self.decls, function, self.target);
    }

    /// Copies the function through a builder for `target`, which starts from the entry point as it is now.
    pub(crate) fn rebuild(&mut self, target: Target, rewrite: &mut impl Rewrite) {
        let Function { entry, body } = self.take();
        let mut b = Builder::new(self.workspace, self.decls, entry, target);
        Rebuilder::new(&mut b, &body).run(rewrite).expect("no edit refuses its input");
        *self.function = b.finish();
        self.workspace.recycle(body);
    }

    /// Removes dead code, and the work for components that nothing uses. What is left keeps its exact form.
    pub(crate) fn prune(&mut self) {
        self.optimizer.remove_dead_code(self.decls, &mut self.function.body);
        if self.target.scalar {
            return;
        }
        let mut components = Components::of(self.decls, &self.function.body);
        if components.has_waste(self.decls, &self.function.body) {
            self.rebuild(Target { simplify: false, ..self.target }, &mut components);
            self.optimizer.remove_dead_code(self.decls, &mut self.function.body);
        }
    }

    /// Drops the outputs that are not `kept`, unless the shader loads them. If it loads none, the values that they had
    /// stay until the next [`prune`](Self::prune).
    pub(crate) fn retain_outputs(&mut self, kept: &[bool]) {
        let mut wanted = kept.to_vec();
        for _ in 0..LONGEST_CHAIN {
            let mut kept = wanted.clone();
            let loads = self.function.body.iter().filter(|(_, inst)| inst.op == Op::LoadOutput);
            loads.for_each(|(_, inst)| kept[inst.imm() as usize] = true);
            let numbers = retain(&mut self.function.entry.outputs, &kept);
            self.renumber(|op| matches!(op, Op::Output | Op::LoadOutput | Op::StoreOutput), &numbers);
            if kept == wanted || !kept.contains(&false) {
                return;
            }
            // A load may have fed only what has just gone.
            self.optimizer.remove_dead_code(self.decls, &mut self.function.body);
            retain(&mut wanted, &kept);
        }
    }

    /// Drops the inputs at locations that nothing reads. Those of one variable stay or go together.
    pub fn drop_unread_inputs(&mut self) {
        // Machine code passes each leaf by itself, and a built-in like any other.
        let is_passed = self.target.scalar && Op::LoadInput.is_allowed_in(self.function.entry.stage);
        let Function { entry, body } = &mut *self.function;
        let mut is_read = vec![false; entry.inputs.len()];
        body.iter().filter(|(_, inst)| reads_input(inst.op)).for_each(|(_, inst)| is_read[inst.imm() as usize] = true);
        let mut kept = Vec::new();
        for group in entry.inputs.chunk_by(|a, b| !is_passed && a.global == b.global && a.global != Varying::NO_GLOBAL)
        {
            let is_located = matches!(group[0].slot, Slot::Location { .. });
            let is_kept = !(is_located || is_passed) || is_read[kept.len()..][..group.len()].contains(&true);
            kept.resize(kept.len() + group.len(), is_kept);
        }
        let numbers = retain(&mut entry.inputs, &kept);
        self.renumber(reads_input, &numbers);
    }

    fn renumber(&mut self, applies: fn(Op) -> bool, numbers: &[Option<u32>]) {
        let body = &mut self.function.body;
        for value in (0..body.len() as u32).map(Value) {
            if applies(body[value].op) {
                // A plain index is a part that starts at lane 0.
                let part = OutputPart::from_imm(body[value].imm());
                match numbers[part.output as usize] {
                    Some(output) => body.set_imm(value, OutputPart { output, ..part }.imm()),
                    None => body.remove(value),
                }
            }
        }
    }

    /// Adds outputs, whose values `make` builds from those of outputs that have just been dropped.
    pub(crate) fn add_outputs<T>(
        &mut self,
        outputs: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Builder, T) -> (Varying, Value),
    ) {
        let function = self.take();
        let mut b = Builder::resume(self.workspace, self.decls, function, self.target);
        for output in outputs {
            let (varying, value) = make(&mut b, output);
            let index = b.entry.outputs.len() as u32;
            b.entry.outputs.push(varying);
            b.build(Draft::new(Op::Output, Type::VOID, &[value]).imm(index));
        }
        *self.function = b.finish();
    }
}

/// The value of each output, if it is written.
pub(crate) fn output_values(function: &Function) -> Vec<Option<Value>> {
    let mut values = vec![None; function.entry.outputs.len()];
    for (_, inst) in function.body.iter().filter(|(_, inst)| inst.op == Op::Output) {
        values[inst.imm() as usize] = Some(inst.arg(0));
    }
    values
}

/// Gives each item's new index.
fn retain<T>(varyings: &mut Vec<T>, kept: &[bool]) -> Vec<Option<u32>> {
    let (mut is_kept, mut numbers) = (kept.iter(), 0..);
    varyings.retain(|_| is_kept.next() == Some(&true));
    kept.iter().map(|&is_kept| if is_kept { numbers.next() } else { None }).collect()
}
