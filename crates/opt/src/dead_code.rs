//! Dead code removal. Marks from the effects rather than counting uses, so a loop-carried cycle that feeds nothing
//! goes too, as does a construct that holds nothing live and a store to memory that nothing live reads.
//!
//! One backward sweep meets nearly every user before its operands. What comes alive behind the sweep (the next value
//! of a parameter, an exit, a store) goes through a work list, so each instruction is still handled once.

use wavesmith_ir::{Body, Class, Declarations, Global, Op, Space, TypeDef, Value};

#[derive(Clone, Copy)]
struct Node {
    live: bool,
    /// The opener of the enclosing construct.
    parent: Value,
    /// Chains the exits of a construct from its opener, and the stores to a global from its [`Memory`].
    /// A result links to its opener.
    link: Value,
}

#[derive(Clone, Copy)]
struct Memory {
    /// The outside world or live code can see what is stored here.
    observed: bool,
    waiting_stores: Value,
}

#[derive(Default)]
pub struct Liveness {
    nodes: Vec<Node>,
    memories: Vec<Memory>,
    /// Live instructions that the sweep has passed, and whose needs are not marked yet.
    late: Vec<Value>,
    /// The sweep has passed the instructions from here on.
    swept: u32,
}

impl Liveness {
    pub fn remove_dead_code(&mut self, decls: &Declarations, body: &mut Body) {
        self.nodes.clear();
        self.nodes.resize(body.len(), Node { live: false, parent: Value::NONE, link: Value::NONE });
        self.memories.clear();
        let memory = |global| Memory { observed: is_shared_outside(decls, global), waiting_stores: Value::NONE };
        self.memories.extend(decls.globals.iter().map(memory));
        self.sweep(body);
        for (index, node) in (0..).zip(&self.nodes) {
            if !node.live {
                body.remove(Value(index));
            }
        }
    }

    fn sweep(&mut self, body: &Body) {
        let mut parent = Value::NONE;
        // Saves asking for each instruction of a run.
        let mut parent_is_marked = true;
        for (value, inst) in body.iter().rev() {
            // Most instructions need only operands that the sweep has yet to reach.
            if inst.op.class() == Class::Pure && !inst.has_effect() && parent_is_marked {
                let node = &mut self.nodes[value.index()];
                node.parent = parent;
                if node.live {
                    body.args(value).iter().for_each(|arg| self.nodes[arg.index()].live = true);
                }
            } else {
                self.visit(body, value, &mut parent);
                parent_is_marked = self.nodes.get(parent.index()).is_none_or(|node| node.live);
            }
        }
    }

    fn visit(&mut self, body: &Body, value: Value, parent: &mut Value) {
        let inst = &body[value];
        self.swept = value.0;
        if value == *parent {
            *parent = self.nodes[value.index()].parent;
        }
        self.nodes[value.index()].parent = *parent;
        let is_root = match inst.op {
            Op::End => {
                self.nodes[inst.opener().index()].parent = std::mem::replace(parent, inst.opener());
                // Without a loop that has no edge, the arm that ends in it would gain one.
                self.link_results(body, value) || (inst.edge_count() == 0 && body[*parent].op == Op::Loop)
            }
            Op::Exit => {
                let target = &mut self.nodes[inst.opener().index()];
                let (is_live, later_exits) = (target.live, std::mem::replace(&mut target.link, value));
                self.nodes[value.index()].link = later_exits;
                is_live
            }
            Op::Store => self.is_observed(body, value),
            _ => inst.has_effect(),
        };
        let node = &mut self.nodes[value.index()];
        node.live |= is_root;
        if node.live {
            self.mark_needs(body, value);
            while let Some(late) = self.late.pop() {
                self.mark_needs(body, late);
            }
        }
    }

    /// Tells the results after `end` their construct, and gives whether one of them is live.
    fn link_results(&mut self, body: &Body, end: Value) -> bool {
        body.merges(end).fold(false, |any_live, result| {
            let node = &mut self.nodes[result.index()];
            node.link = body[end].opener();
            any_live || node.live
        })
    }

    /// If the store is not known to matter yet, leaves it for a read of its memory to find.
    fn is_observed(&mut self, body: &Body, store: Value) -> bool {
        let Some(global) = body.root_global(body[store].arg(0)) else { return true };
        let memory = &mut self.memories[global];
        self.nodes[store.index()].link = std::mem::replace(&mut memory.waiting_stores, store);
        memory.observed
    }

    #[inline]
    fn mark_needs(&mut self, body: &Body, value: Value) {
        let inst = &body[value];
        if !inst.floats() {
            self.mark_construct(body, self.nodes[value.index()].parent);
        }
        for &arg in body.args(value) {
            self.mark(arg);
        }
        match inst.op {
            Op::Load | Op::Atomic => self.observe(body, body.args(value)[0]),
            Op::Opaque | Op::TargetRead | Op::TargetEffect => {
                body.args(value).iter().for_each(|&arg| self.observe(body, arg))
            }
            Op::End => self.mark_construct(body, inst.opener()),
            // Until the sweep reaches the `End`, a result does not know it.
            Op::Result => self.mark_construct(body, self.nodes[value.index()].link),
            _ => {}
        }
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.nodes[value.index()].live, true) && value.0 >= self.swept {
            self.late.push(value);
        }
    }

    #[inline]
    fn mark_construct(&mut self, body: &Body, opener: Value) {
        if self.nodes.get(opener.index()).is_none_or(|node| node.live) {
            return;
        }
        let inst = &body[opener];
        self.mark(opener);
        self.mark(inst.end());
        if inst.op == Op::If {
            self.mark(inst.else_mark());
        }
        self.mark_chain(self.nodes[opener.index()].link);
    }

    fn mark_chain(&mut self, mut value: Value) {
        while value != Value::NONE {
            self.mark(value);
            value = self.nodes[value.index()].link;
        }
    }

    fn observe(&mut self, body: &Body, pointer: Value) {
        if let Some(global) = body.root_global(pointer)
            && !std::mem::replace(&mut self.memories[global].observed, true)
        {
            self.mark_chain(self.memories[global].waiting_stores);
        }
    }
}

fn is_shared_outside(decls: &Declarations, global: &Global) -> bool {
    match global.space {
        Space::Private => false,
        // Workgroup blocks alias each other.
        Space::Workgroup => matches!(decls.types.def(global.ty), Some(TypeDef::Struct { block: true, .. })),
        _ => true,
    }
}
