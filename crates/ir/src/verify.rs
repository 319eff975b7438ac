//! The verifier: checks everything that the rest of the compiler takes for granted about a function.

use crate::{
    Body, Builtin, Class, Declarations, EntryPoint, Error, Function, Inst, Op, OutputPart, Per, Phase, Space, Stage,
    Target, Type, Value, check_types,
};

/// Checks structure, edges, scope, types and the rules of the stage, and the scalar form if `target` asks for it.
/// An error names a value as `{:#}` prints it.
pub fn verify(decls: &Declarations, function: &Function, target: Target) -> Result<(), Error> {
    let Function { entry, body } = function;
    if entry.phase != Phase::Single && entry.stage != Stage::Fragment {
        return Err(Error::new("invalid IR: only a fragment shader has a phase"));
    }
    let mut verifier = Verifier {
        decls,
        entry,
        body,
        scalar: target.scalar,
        open: Vec::new(),
        scope_ends: Vec::with_capacity(body.len()),
        edges: Vec::new(),
        merging: None,
        reachable: true,
        written: vec![false; entry.outputs.len()],
        types: Vec::new(),
    };
    for (value, inst) in body.iter() {
        verifier
            .instruction(value, inst)
            .map_err(|problem| Error::new(format!("invalid IR at %{} ({}): {problem}", value.0, inst.op.name())))?;
    }
    Ok(())
}

impl Op {
    /// Is a `Block`, an `If` or a `Loop`.
    pub const fn opens(self) -> bool {
        matches!(self, Self::Block | Self::If | Self::Loop)
    }

    pub const fn is_allowed_in(self, stage: Stage) -> bool {
        use Op::*;
        match self {
            InterpolateAtCentroid
            | InterpolateAtSample
            | InterpolateAtOffset
            | Derivative
            | Terminate
            | Demote
            | IsHelper
            | SampleImplicit
            | QueryLod => matches!(stage, Stage::Fragment),
            Input | Output => matches!(stage, Stage::Vertex | Stage::TessellationEvaluation | Stage::Fragment),
            LoadInput => matches!(stage, Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry),
            LoadOutput => stage.shares_outputs(),
            StoreOutput => stage.shares_outputs() || matches!(stage, Stage::Geometry),
            EmitVertex | EndPrimitive => matches!(stage, Stage::Geometry),
            SetOutputCounts => matches!(stage, Stage::Geometry | Stage::Mesh),
            EmitMeshTasks => matches!(stage, Stage::Task),
            CooperativeMulAdd => matches!(stage, Stage::Compute),
            _ => true,
        }
    }
}

impl Builtin {
    pub fn is_allowed_in(self, stage: Stage) -> bool {
        use Builtin::*;
        match self {
            VertexIndex | InstanceIndex | BaseVertex | BaseInstance => stage == Stage::Vertex,
            DrawIndex => matches!(stage, Stage::Vertex | Stage::Task | Stage::Mesh),
            InvocationId => matches!(stage, Stage::TessellationControl | Stage::Geometry),
            PrimitiveId => Op::LoadInput.is_allowed_in(stage),
            PatchVertices => matches!(stage, Stage::TessellationControl | Stage::TessellationEvaluation),
            TessCoord => stage == Stage::TessellationEvaluation,
            FragCoord | FrontFacing | ShadingRate | SampleId | SamplePosition | SampleMask => stage == Stage::Fragment,
            LocalId | LocalIndex | GlobalId | WorkgroupId | WorkgroupCount | SubgroupId | SubgroupCount => {
                stage.has_workgroups()
            }
            ViewIndex => stage != Stage::Compute,
            _ => true,
        }
    }
}

type Check = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Check {
    if holds { Ok(()) } else { Err(problem) }
}

struct Open {
    opener: Value,
    /// The mark that ends the current arm.
    arm_end: Value,
    edges: Vec<Value>,
}

struct Verifier<'a> {
    decls: &'a Declarations,
    entry: &'a EntryPoint,
    body: &'a Body,
    scalar: bool,
    open: Vec<Open>,
    /// The last place where each value so far can be used.
    scope_ends: Vec<Value>,
    /// The places of the edges of the construct that ended last.
    edges: Vec<Value>,
    /// The `Loop` or `End` whose parameters or results may come next.
    merging: Option<Value>,
    reachable: bool,
    written: Vec<bool>,
    types: Vec<Type>,
}

impl Verifier<'_> {
    fn instruction(&mut self, value: Value, inst: &Inst) -> Check {
        let arm_end = self.open.last().map_or(Value::NONE, |open| open.arm_end);
        self.scope_ends.push(if inst.floats() { Value::NONE } else { arm_end });
        require((value == arm_end) == matches!(inst.op, Op::Else | Op::End), "its construct does not end an arm here")?;
        let may_be_dead = inst.floats() || matches!(inst.op, Op::Nop | Op::Else | Op::End);
        require(self.reachable || may_be_dead, "it cannot be reached")?;
        let floats = match inst.op {
            Op::Const | Op::Undef | Op::Spec | Op::Address => true,
            Op::Construct => self.body.args(value).iter().all(|&part| part < value && self.body[part].floats()),
            _ => false,
        };
        require(inst.floats() == floats, "it is wrongly marked as floating or not")?;
        match inst.op {
            Op::Nop => return Ok(()),
            Op::Param | Op::Result => return self.merge(value, inst),
            op if op.class() == Class::Control => self.mark(value, inst)?,
            _ => self.operation(value, inst)?,
        }
        self.merging = matches!(inst.op, Op::Loop | Op::End).then_some(value);
        Ok(())
    }

    /// The type of `value`, which is used at `place`.
    fn used(&self, value: Value, place: Value) -> Result<Type, &'static str> {
        let inst = self.body.insts.get(value.index()).ok_or("an operand does not exist")?;
        require(inst.ty != Type::VOID, "an operand has been removed, or gives no value")?;
        let in_scope = self.scope_ends.get(value.index()).is_some_and(|&end| place <= end);
        require(in_scope && (value < place || inst.floats()), "an operand is out of scope")?;
        Ok(inst.ty)
    }

    fn mark(&mut self, value: Value, inst: &Inst) -> Check {
        if inst.op.opens() {
            return self.open_construct(value, inst);
        }
        let depth = self.open.iter().rposition(|open| open.opener == inst.opener());
        let depth = depth.ok_or("it is outside its construct")?;
        let opener = &self.body[inst.opener()];
        let repeats = inst.op == Op::End && opener.op == Op::Loop;
        let edges = &mut self.open[depth].edges;
        let edge = self.reachable.then_some(if repeats { 0 } else { edges.len() });
        require(inst.edge() == edge, "its edge has the wrong number")?;
        edges.extend(edge.filter(|_| !repeats).map(|_| value));
        if inst.op == Op::Exit {
            self.reachable = false;
            return require(opener.op != Op::If, "it leaves an if");
        }
        require(depth + 1 == self.open.len(), "an inner construct is still open")?;
        if inst.op == Op::Else {
            (self.open[depth].arm_end, self.reachable) = (opener.end(), true);
            return require(opener.op == Op::If && value < opener.end(), "it is not inside an if");
        }
        require(opener.end() == value, "its construct ends elsewhere")?;
        if repeats && self.reachable {
            for param in self.body.merges(inst.opener()) {
                let next = self.used(self.body[param].arg(1), value)?;
                require(next == self.body.ty(param), "a parameter's next value has another type")?;
            }
        }
        self.edges = self.open.remove(depth).edges;
        self.reachable = !self.edges.is_empty();
        require(inst.edge_count() == self.edges.len(), "it miscounts its edges")
    }

    fn open_construct(&mut self, value: Value, inst: &Inst) -> Check {
        require(!self.written.contains(&true), "it follows an output")?;
        let arm_end = if inst.op == Op::If { inst.else_mark() } else { inst.end() };
        require(value < arm_end && inst.end().index() < self.body.len(), "it has no end")?;
        require(self.open.last().is_none_or(|outer| inst.end() < outer.arm_end), "it outlasts the arm that holds it")?;
        require(arm_end <= inst.end(), "its arms are out of order")?;
        if inst.op == Op::If {
            require(self.body[arm_end].op == Op::Else, "it has no else")?;
            require(self.used(inst.arg(0), value)? == Type::BOOL, "its condition is not a boolean")?;
        }
        self.open.push(Open { opener: value, arm_end, edges: Vec::new() });
        Ok(())
    }

    fn merge(&self, value: Value, inst: &Inst) -> Check {
        let expected = if inst.op == Op::Param { Op::Loop } else { Op::End };
        let mark = self.merging.filter(|&mark| self.body[mark].op == expected).ok_or("it does not follow its mark")?;
        require(self.decls.types.is_data(inst.ty), "its type cannot be merged")?;
        require(!self.scalar || inst.ty.is_scalar(), "the scalar form merges no composites")?;
        let places = if inst.op == Op::Param { std::slice::from_ref(&mark) } else { &self.edges };
        let args = self.body.args(value);
        require(inst.op == Op::Param || args.len() == places.len(), "it needs one operand for each edge")?;
        args.iter()
            .zip(places)
            .try_for_each(|(&arg, &place)| require(self.used(arg, place)? == inst.ty, "an operand has another type"))
    }

    fn operation(&mut self, value: Value, inst: &Inst) -> Check {
        self.types.clear();
        for &arg in self.body.args(value) {
            require(arg < value, "an operand comes after it")?;
            self.types.push(self.used(arg, value)?);
        }
        check_types(&self.decls.types, inst.op, inst.ty, &self.types, inst.imm())
            .map_err(|_| "its types or its immediate do not suit it")?;
        require(inst.op.is_allowed_in(self.entry.stage), "this stage does not have it")?;
        require(!self.scalar || self.is_scalar_form(value, inst), "the scalar form does not have it")?;
        self.references(inst)
    }

    fn is_scalar_form(&self, value: Value, inst: &Inst) -> bool {
        let is_narrow = |ty: Type| ty.is_scalar() || ty.is_vector();
        let is_held_whole = |&arg: &Value| {
            let arg = &self.body[arg];
            arg.ty.is_vector() && !matches!(arg.op, Op::Construct | Op::Undef) && arg.op < Op::TargetPure
        };
        match inst.op {
            Op::Extract => self.types[0].is_vector(),
            _ if self.body.args(value).iter().any(is_held_whole) => false,
            Op::Insert => false,
            Op::FDiv => inst.ty == Type::F64,
            Op::Load => is_narrow(inst.ty),
            Op::Store => is_narrow(self.types[1]),
            op => !op.is_library() && (!op.is_componentwise() || inst.ty.is_scalar()),
        }
    }

    /// Follows the immediates that index the declarations or the entry point.
    fn references(&mut self, inst: &Inst) -> Check {
        let (index, stage) = (inst.imm() as usize, self.entry.stage);
        let declared = match inst.op {
            Op::Const => return require(inst.bits() <= inst.ty.scalar().mask(), "it has excess bits"),
            Op::Builtin => {
                return require(Builtin::from_imm(inst.imm()).is_allowed_in(stage), "this stage does not have it");
            }
            Op::Spec => self.decls.specs.get(index).is_some_and(|spec| spec.ty == inst.ty),
            Op::Address => {
                let global = self.decls.globals.get(index).map(|global| (global.space, global.ty));
                let is_shared = matches!(global, Some((Space::Workgroup, _)));
                require(!is_shared || stage.has_workgroups(), "this stage has no workgroup memory")?;
                let is_payload = matches!(global, Some((Space::Payload, _)));
                require(!is_payload || matches!(stage, Stage::Task | Stage::Mesh), "this stage has no payload")?;
                global == self.decls.types.pointee(inst.ty)
            }
            Op::Input | Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                self.entry.inputs.get(index).is_some_and(|input| input.ty == inst.ty && input.per != Per::Vertex)
            }
            Op::LoadInput => {
                self.entry.inputs.get(index).is_some_and(|input| input.ty == inst.ty && input.per == Per::Vertex)
            }
            Op::LoadOutput => self.entry.outputs.get(index).is_some_and(|output| output.ty == inst.ty),
            Op::StoreOutput => {
                let (OutputPart { output, lane }, stored) = (OutputPart::from_imm(inst.imm()), self.types[1]);
                self.entry.outputs.get(output as usize).is_some_and(|output| {
                    (stored, lane) == (output.ty, 0)
                        || (stored == Type::of(output.ty.scalar()) && lane < output.ty.lanes())
                })
            }
            Op::EmitMeshTasks => return require(self.open.is_empty(), "it is inside a construct"),
            Op::Output => {
                require(self.open.is_empty(), "it is inside a construct")?;
                let written = self.written.get_mut(index).ok_or("there is no such output")?;
                require(!std::mem::replace(written, true), "the output is written twice")?;
                self.entry.outputs[index].ty == self.types[0]
            }
            _ => true,
        };
        require(declared, "it disagrees with its declaration")
    }
}
