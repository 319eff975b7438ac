//! Straight-line scalar code for the tests of rules and expansions, and its evaluation.

use crate::eval::Operation;
use crate::{
    Body, Builder, Declarations, Draft, EntryPoint, Flags, Op, Stage, Target, Type, Value, Workspace, check_types,
};

pub struct Expression {
    pub body: Body,
    results: Vec<Value>,
}

pub fn input(b: &mut Builder, ty: Type, index: u32) -> Value {
    b.build(Draft::new(Op::Input, ty, &[]).imm(index))
}

fn scalars(b: &mut Builder, value: Value) -> Vec<Value> {
    let Some(count) = b.decls.types.part_count(b.ty(value)) else { return vec![value] };
    let parts: Vec<Value> = (0..count).map(|index| b.extract(value, index)).collect();
    parts.into_iter().flat_map(|part| scalars(b, part)).collect()
}

impl Expression {
    pub fn new(workspace: &mut Workspace, simplify: bool, build: impl FnOnce(&mut Builder) -> Value) -> Self {
        let mut decls = Declarations::default();
        let target = Target { simplify, ..Target::machine(64) };
        let mut b = Builder::new(workspace, &mut decls, EntryPoint::new("main", Stage::Compute), target);
        let result = build(&mut b);
        let results = scalars(&mut b, result);
        let body = b.finish().body;
        for (value, inst) in body.iter() {
            let args: Vec<Type> = body.args(value).iter().map(|&arg| body.ty(arg)).collect();
            assert_eq!(check_types(&decls.types, inst.op, inst.ty, &args, inst.imm()), Ok(()), "{body:#?}");
        }
        Self { body, results }
    }

    /// The bits of every value, or `None` if one is undefined. Checks each fact and flag on the way.
    pub fn trace(&self, inputs: &[u64]) -> Option<Vec<u64>> {
        let mut bits: Vec<u64> = Vec::new();
        for (value, inst) in self.body.iter() {
            let args = self.body.args(value);
            let result = match inst.op {
                Op::Const => inst.bits(),
                Op::Input => inputs[inst.imm() as usize],
                Op::Construct => 0,
                op => {
                    let operation = Operation::new(op, inst.ty.scalar(), self.body.ty(args[0]).scalar());
                    let args = [0, 1, 2].map(|index| args.get(index).map_or(0, |arg| bits[arg.index()]));
                    assert!(!inst.flags.contains(Flags::NO_WRAP) || !operation.wraps(args[0], args[1]), "{inst:?}");
                    Some(operation.eval(args).expect("a primitive")).filter(|outcome| outcome.defined)?.bits
                }
            };
            let (facts, word) = (self.body.facts(value), result as u32);
            assert!(
                (facts.min..=facts.max).contains(&word) && word & !facts.ones == 0,
                "{inst:?} {args:?} {word} {facts:?}"
            );
            bits.push(result);
        }
        Some(bits)
    }

    /// The bits of each scalar of the result.
    pub fn eval(&self, inputs: &[u64]) -> Option<Vec<u64>> {
        let bits = self.trace(inputs)?;
        Some(self.results.iter().map(|result| bits[result.index()]).collect())
    }
}
