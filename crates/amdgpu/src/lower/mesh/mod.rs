//! The frame of a mesh shader, which runs as a primitive shader.
//!
//! The hardware takes vertex `n` and primitive `n` from thread `n`, and only once it has been asked for room. Any
//! invocation may write any output at any time. So the outputs wait in their [homes](homes) until the shader's own code
//! has run, the waves meet, and then each thread [exports](exports) its share.
//!
//! Without row exports a workgroup needs a thread for each vertex and primitive, and so may have waves with no
//! invocations. Those must pass every barrier that the others do.

mod exports;
mod homes;

use super::Lowering;
use super::access::Place;
use super::subgroup::Move;
use crate::abi::Preloaded;
use homes::Home;
use wavesmith_amdgpu_isa::{Features, Op as MachineOp, Waits};
use wavesmith_ir::{Barrier, Body, Builtin, Error, Op, Scalar, Scope, Unroll, Value, Var};

/// What the frame keeps while the shader's own code is lowered.
#[derive(Default)]
pub(super) struct Mesh {
    /// For each output.
    homes: Vec<Home>,
    /// The descriptor of the workgroup's entry in the output ring.
    output_ring: Option<Value>,
    /// The vertices, and in the next variable the primitives.
    counts: Option<Var>,
    /// How many barriers the invocations have passed, if there are waves without any.
    barriers: Option<Var>,
    /// Where the hardware gives only an index.
    workgroup_id: Option<[Value; 3]>,
    /// Each variable that an instruction of the source sets.
    writes: Vec<(Value, Var)>,
}

impl Mesh {
    /// Adds the variables that are set in the loop at `opener`.
    pub fn carried(&self, source: &Body, opener: Value, vars: &mut Vec<Var>) {
        let [first, end] = [opener, source[opener].end()].map(|at| self.writes.partition_point(|write| write.0 < at));
        let mut own: Vec<Var> = self.writes[first..end].iter().map(|write| write.1).collect();
        own.sort_unstable();
        own.dedup();
        vars.append(&mut own);
    }

    pub fn uses_output_ring(&self) -> bool {
        self.output_ring.is_some()
    }
}

/// The dwords at the start of LDS, in a workgroup of several waves.
#[derive(Clone, Copy)]
enum Notice {
    Vertices,
    Primitives,
    WorkgroupIndex,
    /// The number of the workgroup's last barrier, from when the first wave knows it. Until then, 0.
    LastBarrier,
}

const NOTICE_BYTES: u32 = 16;

impl Lowering<'_, '_, '_> {
    pub fn mesh_shader(&mut self) -> Result<(), Error> {
        let (invocations, threads) = (self.invocations(), self.cx.layout.threads());
        let (fixed_counts, has_idle_barriers) = (self.fixed_counts(), self.has_idle_barriers());
        let shares_counts = fixed_counts.is_none() && self.mesh_waves() > 1;
        let needs_index = !self.has(Features::ROW_EXPORTS)
            && (self.cx.survey.reads(Builtin::WorkgroupId) || self.cx.survey.reads(Builtin::GlobalId));
        let shares_index = needs_index && self.waves_in_workgroup() > 1;
        if shares_counts || shares_index || has_idle_barriers {
            self.cx.layout.lds_bytes = NOTICE_BYTES;
        }
        self.enable_all_lanes();
        self.declare_parameters()?;
        self.prepare_payload()?;
        self.find_homes()?;
        self.declare_counters(has_idle_barriers);

        let clears_flags = self.clear_cull_flags();
        if shares_index || has_idle_barriers {
            self.in_first_thread(|this| {
                let (index, zero) = (this.preloaded(Preloaded::VertexId), this.b.u32(0));
                this.post(Notice::WorkgroupIndex, index);
                this.post(Notice::LastBarrier, zero);
            });
        }
        if shares_index || has_idle_barriers || clears_flags {
            self.meet();
        }
        if needs_index {
            let index = if shares_index { self.read_notice(Notice::WorkgroupIndex) } else { self.first_vertex_id() };
            self.cx.mesh.workgroup_id = Some(self.place_in_grid(index));
        }

        if invocations < threads {
            let thread = self.mesh_thread();
            let is_invocation = self.compare(Op::ULt, thread, invocations);
            self.b.begin_if(is_invocation);
            self.body()?;
            self.b.end();
        } else {
            self.body()?;
        }
        if !self.b.is_reachable() {
            return Ok(());
        }
        let counts = self.finish_together(fixed_counts, shares_counts);
        self.export_mesh(counts)
    }

    fn invocations(&self) -> u32 {
        self.cx.layout.workgroup_size.iter().product()
    }

    /// With those that have no invocations.
    pub fn mesh_waves(&self) -> u32 {
        self.cx.layout.threads() / self.cx.wave.lanes()
    }

    fn mesh_thread(&mut self) -> Value {
        let thread = self.thread_index();
        self.within(thread, 0, self.cx.layout.threads() - 1)
    }

    /// Whether waves with no invocations have to pass barriers of the shader's.
    fn has_idle_barriers(&self) -> bool {
        let mut barriers = self.cx.source.iter().filter(|(_, inst)| inst.op == Op::Barrier);
        (2..self.mesh_waves()).contains(&self.waves_in_workgroup())
            && barriers.any(|(_, inst)| Barrier::from_imm(inst.imm()).execution >= Scope::Workgroup)
    }

    /// The counts of a shader that always sets the same ones.
    fn fixed_counts(&self) -> Option<[u32; 2]> {
        let (source, mut depth, mut counts) = (self.cx.source, 0, [0; 2]);
        for (_, inst) in source.iter() {
            depth += i32::from(matches!(inst.op, Op::Block | Op::If | Op::Loop)) - i32::from(inst.op == Op::End);
            if inst.op == Op::SetOutputCounts {
                let [vertices, primitives] = [0, 1].map(|index| &source[inst.arg(index)]);
                if depth > 0 || vertices.op != Op::Const || primitives.op != Op::Const {
                    return None;
                }
                counts = [vertices, primitives].map(|count| count.bits() as u32);
            }
        }
        Some(counts)
    }

    fn declare_counters(&mut self, counts_barriers: bool) {
        let zero = self.b.u32(0);
        let [vertices, primitives, barriers] = [zero; 3].map(|zero| self.b.declare_var(zero));
        let mesh = &mut self.cx.mesh;
        (mesh.counts, mesh.barriers) = (Some(vertices), counts_barriers.then_some(barriers));
        for (at, inst) in self.cx.source.iter() {
            match inst.op {
                Op::SetOutputCounts => mesh.writes.extend([(at, vertices), (at, primitives)]),
                Op::Barrier if counts_barriers => mesh.writes.push((at, barriers)),
                _ => {}
            }
        }
        mesh.writes.sort_unstable();
    }

    pub fn set_mesh_counts(&mut self, counts: &[Value]) {
        let first = self.cx.mesh.counts.expect("the frame declares them");
        (0..).zip(counts).for_each(|(index, &count)| self.b.set(first.offset(index), count));
    }

    /// Notes that the shader's own code has made the waves meet.
    pub fn count_barrier(&mut self) {
        if let Some(barriers) = self.cx.mesh.barriers {
            let count = self.op(Op::IAdd, self.b.get(barriers), 1);
            self.b.set(barriers, count);
        }
    }

    fn in_first_thread(&mut self, emit: impl FnOnce(&mut Self)) {
        let thread = self.mesh_thread();
        let is_first = self.compare(Op::IEq, thread, 0);
        self.b.begin_if(is_first);
        emit(self);
        self.b.end();
    }

    fn notice_place(&mut self, notice: Notice) -> Place {
        let zero = self.b.u32(0);
        self.in_lds(zero, 4, 4 * notice as u32)
    }

    fn post(&mut self, notice: Notice, value: Value) {
        let place = self.notice_place(notice);
        self.store_scalar(place, value);
    }

    fn read_notice(&mut self, notice: Notice) -> Value {
        let place = self.notice_place(notice);
        let value = self.load_scalar(Scalar::I32, place);
        self.move_lanes(value, Move::FirstLane)
    }

    /// A barrier for every wave, which orders LDS.
    fn meet(&mut self) {
        let has_others = self.mesh_waves() > 1;
        let waits = if has_others { Waits { lgkm: 0, ..Waits::NONE } } else { Waits::NONE };
        self.control(MachineOp::s_waitcnt, waits.encode(self.cx.chip));
        if has_others {
            self.control(MachineOp::s_barrier, 0);
        }
    }

    /// Makes every output visible to every thread, and gives the counts that the first invocation set.
    fn finish_together(&mut self, fixed_counts: Option<[u32; 2]>, shares_counts: bool) -> [Value; 2] {
        let first = self.cx.mesh.counts.expect("the frame declares them");
        let own_counts = [0, 1].map(|index| self.b.get(first.offset(index)));
        let barriers = self.cx.mesh.barriers.map(|barriers| self.b.get(barriers));
        if shares_counts || barriers.is_some() {
            self.in_first_thread(|this| {
                if shares_counts {
                    this.post(Notice::Vertices, own_counts[0]);
                    this.post(Notice::Primitives, own_counts[1]);
                }
                if let Some(barriers) = barriers {
                    let last = this.op(Op::IAdd, barriers, 1);
                    this.post(Notice::LastBarrier, last);
                }
            });
        }
        let stores_to_ring = self.cx.mesh.homes.contains(&Home::AttributeRing);
        if self.cx.survey.writes_memory
            || self.cx.mesh.uses_output_ring()
            || (stores_to_ring && self.has(Features::ATTRIBUTE_STORE_ORDER_BUG))
        {
            self.wait_for_stores();
        }
        if barriers.is_some() {
            self.meet_until_last_barrier()
        } else {
            self.meet()
        }
        match fixed_counts {
            Some(counts) => counts.map(|count| self.b.u32(count)),
            None if shares_counts => [Notice::Vertices, Notice::Primitives].map(|notice| self.read_notice(notice)),
            None => own_counts.map(|count| self.move_lanes(count, Move::FirstLane)),
        }
    }

    /// A wave with invocations passes one more barrier. The others count theirs, since a mere flag could be seen one
    /// barrier too soon.
    fn meet_until_last_barrier(&mut self) {
        let (wave, zero) = (self.wave_index(), self.b.u32(0));
        let has_invocations = self.compare(Op::ULt, wave, self.waves_in_workgroup());
        let passed = self.b.declare_var(zero);
        let label = self.b.begin_loop(&[passed], Unroll::Never);
        self.meet();
        self.b.exit_if(has_invocations, label);
        let (count, last) = (self.op(Op::IAdd, self.b.get(passed), 1), self.read_notice(Notice::LastBarrier));
        self.b.set(passed, count);
        let is_last = self.compare(Op::IEq, count, last);
        self.b.exit_if(is_last, label);
        self.b.end();
    }

    /// Only the first thread of a workgroup can count on it.
    fn first_vertex_id(&mut self) -> Value {
        let id = self.preloaded(Preloaded::VertexId);
        self.move_lanes(id, Move::FirstLane)
    }

    /// The id of the workgroup with this index. Most grids are one row, and need no division.
    fn place_in_grid(&mut self, index: Value) -> [Value; 3] {
        let ([width, height, depth], zero) = ([0, 1, 2].map(|axis| self.workgroup_count(axis)), self.b.u32(0));
        let id = [index, zero, zero].map(|part| self.b.declare_var(part));
        let rows = self.op(Op::Or, height, depth);
        let has_rows = self.compare(Op::INe, rows, 1);
        self.b.begin_if(has_rows);
        let mut rest = index;
        for (var, size) in id.into_iter().zip([width, height]) {
            let quotient = self.integer(Op::UDiv, &[rest, size]);
            let whole = self.op(Op::IMul, quotient, size);
            let remainder = self.op(Op::ISub, rest, whole);
            self.b.set(var, remainder);
            rest = quotient;
        }
        self.b.set(id[2], rest);
        self.b.end();
        id.map(|var| self.b.get(var))
    }

    pub fn mesh_workgroup_id(&mut self, axis: u32) -> Value {
        if let Some(id) = self.cx.mesh.workgroup_id {
            return id[axis as usize];
        }
        let word = self.preloaded(if axis < 2 { Preloaded::WorkgroupXy } else { Preloaded::AttributeRingOffset });
        self.bit_field(word, if axis == 0 { 0 } else { 16 }, 16)
    }

    /// The minimum gives it the range that the shader's own code counts on, which the thread's index lacks.
    pub fn mesh_local_index(&mut self) -> Value {
        let thread = self.mesh_thread();
        self.op(Op::UMin, thread, self.invocations() - 1)
    }

    pub fn mesh_local_id(&mut self, axis: u32) -> Value {
        let (sizes, index) = (self.cx.layout.workgroup_size, self.mesh_local_index());
        let rest = self.op(Op::UDiv, index, sizes[..axis as usize].iter().product::<u32>());
        let is_last = sizes[axis as usize + 1..].iter().all(|&later| later == 1);
        if is_last { rest } else { self.op(Op::URem, rest, sizes[axis as usize]) }
    }
}
