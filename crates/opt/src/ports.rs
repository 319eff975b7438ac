//! Drops inputs and outputs that are variables in memory.

use crate::Editor;
use wavesmith_ir::{
    Body, Error, Flags, Global, Modes, Op, Port, Rebuilder, Rewrite, Sampling, Space, Stage, Target, Value,
};

/// For each global, the private variable that replaces it.
struct Privatising(Vec<Option<u32>>);

/// For each global, whether the code uses it.
pub(crate) fn used_globals(body: &Body, count: usize) -> Vec<bool> {
    let mut used = vec![false; count];
    body.iter().filter(|(_, inst)| inst.op == Op::Address).for_each(|(_, inst)| used[inst.imm() as usize] = true);
    used
}

impl Editor<'_> {
    /// Drops the inputs among `ports` that nothing reads.
    pub(crate) fn drop_unread_ports<'p>(&mut self, ports: impl Iterator<Item = &'p Port>) {
        let (used, entry) = (used_globals(&self.function.body, self.decls.globals.len()), &mut self.function.entry);
        for port in ports.filter(|port| !port.is_output && !used[port.global as usize]) {
            entry.memory_interface.retain(|&global| global != port.global);
            if port.sampling == Sampling::Sample && entry.stage == Stage::Fragment {
                entry.modes |= Modes::SAMPLE_SHADING;
            }
        }
    }

    /// Makes outputs private, so that they go with the next [`prune`](Self::prune) unless the shader reads them back. One
    /// stays if other invocations may read it, or if it is used in a way that a private variable could not be.
    pub(crate) fn drop_output_ports<'p>(&mut self, ports: impl Iterator<Item = &'p Port>) {
        let (body, count) = (&self.function.body, self.decls.globals.len());
        let (mut is_loaded, mut is_pinned) = (vec![false; count], vec![false; count]);
        for (value, inst) in body.iter().filter(|(_, inst)| !matches!(inst.op, Op::Store | Op::Member | Op::Element)) {
            let marks = if inst.op == Op::Load { &mut is_loaded } else { &mut is_pinned };
            body.args(value).iter().filter_map(|&arg| body.root_global(arg)).for_each(|global| marks[global] = true);
        }
        let is_shared = self.function.entry.stage.shares_outputs();
        let mut copies = vec![None; count];
        for port in ports.filter(|port| port.is_output) {
            let index = port.global as usize;
            if !is_pinned[index] && !(is_loaded[index] && (is_shared || port.has_initializer)) {
                let Global { ref name, ty, .. } = self.decls.globals[index];
                copies[index] = Some(self.decls.globals.len() as u32);
                self.decls.globals.push(Global { name: name.clone(), ..Global::new(Space::Private, ty) });
            }
        }
        if copies.iter().any(Option::is_some) {
            self.function.entry.memory_interface.retain(|&global| copies[global as usize].is_none());
            self.rebuild(Target { simplify: false, ..self.target }, &mut Privatising(copies));
        }
    }
}

impl Rewrite for Privatising {
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        let (body, inst) = (r.source, r.source[source]);
        let is_access = matches!(inst.op, Op::Load | Op::Store | Op::Member | Op::Element);
        let Some(private) = is_access.then(|| self.0[body.root_global(inst.arg(0))?]).flatten() else {
            let copy = r.copy(source);
            r.b.assume(copy, body.facts(source));
            return Ok(Some(copy));
        };
        let pointer = if body[inst.arg(0)].op == Op::Address { r.b.address(private) } else { r.get(inst.arg(0)) };
        let second = body.args(source).get(1).map_or(Value::NONE, |&arg| r.get(arg));
        Ok(Some(match inst.op {
            Op::Member => r.b.member(pointer, inst.imm()),
            Op::Element => r.b.element(pointer, second, Flags::empty()),
            Op::Load => r.b.load(pointer, wavesmith_ir::Access::PLAIN, Flags::empty()),
            _ => {
                r.b.store(pointer, second, wavesmith_ir::Access::PLAIN);
                Value::NONE
            }
        }))
    }
}
