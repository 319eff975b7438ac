//! The wait counters: which results are still in flight, as far as the code's waits can tell.
//!
//! A wait for at most `n` outstanding operations proves an operation finished only if `n` later ones cannot
//! finish before it. So each operation is held against the later ones of its own in-order queue.

use wavesmith_amdgpu_isa::{Family, Fields, Flags, Inst, Op, Operand};

use super::footprint::{EXEC_BITS, Footprint, Registers};
use crate::execute::{ExportKind, SHARED_APERTURE};
use crate::{Cause, Generation, Setup, Wave};

const VM: usize = 0;
const LGKM: usize = 1;
const EXP: usize = 2;
/// gfx12 takes samples off the first counter, and scalar loads off the second.
const SAMPLE: usize = 3;
const KM: usize = 4;

type Limits = [u8; 5];

/// The wave stalls rather than let a counter pass its largest value.
fn capacities(generation: Generation) -> Limits {
    [if generation < Generation::Gfx9 { 15 } else { 63 }, if generation.is_gcn() { 15 } else { 63 }, 7, 63, 31]
}

fn counter_name(counter: usize, generation: Generation) -> &'static str {
    match generation {
        Generation::Gfx12 => ["loadcnt", "dscnt", "expcnt", "samplecnt", "kmcnt"][counter],
        _ => ["vmcnt", "lgkmcnt", "expcnt"][counter],
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Load,
    /// Counts in order with other loads, but may write its registers before or after them.
    Sample,
    Lds,
    /// Scalar loads and messages.
    Unordered,
    Parameter,
    Export(ExportKind),
    /// On gfx6, a store until it has read its data.
    StoreData,
}

impl Queue {
    fn counter(self, generation: Generation) -> usize {
        match self {
            Self::Sample if generation == Generation::Gfx12 => SAMPLE,
            Self::Unordered if generation == Generation::Gfx12 => KM,
            Self::Load | Self::Sample => VM,
            Self::Lds | Self::Unordered => LGKM,
            Self::Parameter | Self::Export(_) | Self::StoreData => EXP,
        }
    }

    /// Queues with the same number leave their counter in order.
    fn order(self) -> usize {
        match self {
            Self::Load | Self::Sample | Self::Lds | Self::Parameter | Self::StoreData => 0,
            Self::Unordered => 1,
            Self::Export(kind) => 1 + kind as usize,
        }
    }
}

/// What one instruction does to the counters.
pub(crate) struct WaitEffect {
    /// The most operations that it leaves outstanding on each counter before it runs.
    limits: Option<Limits>,
    /// A flat instruction joins two queues, and so does a store on gfx6.
    queues: [Option<Queue>; 2],
    stored: Registers,
    /// The first VGPR of a flat address. Only if that is in LDS does the second queue count.
    flat_address: Option<usize>,
    /// Before gfx11 a load leaves alone the lanes that were off, so other lanes may use its registers meanwhile.
    is_lanewise: bool,
}

impl WaitEffect {
    pub fn new(inst: &Inst, setup: &Setup) -> Self {
        let returns = !inst.dst[0].is_none();
        let family = inst.op.family();
        let writes = family.is_vmem() && inst.op.has(Flags::STORES | Flags::ATOMIC);
        let holds_data = writes && setup.generation == Generation::Gfx6;
        let queue = match (family, inst.fields) {
            (Family::Mimg, _) if inst.op.has(Flags::SAMPLER) || inst.op == Op::image_msaa_load => Some(Queue::Sample),
            // GCN counts stores with loads.
            _ if family.is_vmem() => (returns || writes && setup.generation.is_gcn()).then_some(Queue::Load),
            (Family::Ds, _) => Some(Queue::Lds),
            (Family::Ldsdir, _) => Some(Queue::Parameter),
            (Family::Smem, _) => returns.then_some(Queue::Unordered),
            (_, Fields::Export { target, .. }) => Some(Queue::Export(ExportKind::of(target))),
            _ => matches!(inst.op, Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64).then_some(Queue::Unordered),
        };
        // The first active lane is among those that are on, which loops over a divergent descriptor rely on.
        let crosses_lanes = (inst.op.has(Flags::CROSSES_LANES) && inst.op != Op::v_readfirstlane_b32)
            || matches!(inst.fields, Fields::Dpp(..) | Fields::Dpp8 { .. });
        Self {
            limits: limits(inst, setup.generation),
            queues: [
                queue,
                if holds_data { Some(Queue::StoreData) } else { (family == Family::Flat).then_some(Queue::Lds) },
            ],
            stored: Registers::of([inst.source(if family == Family::Mimg { 2 } else { 3 })]),
            flat_address: (family == Family::Flat).then(|| usize::from(inst.source(0).code()) - 256),
            is_lanewise: setup.generation < Generation::Gfx11 && !crosses_lanes,
        }
    }

    pub fn drains_loads(&self) -> bool {
        self.limits.is_some_and(|limits| limits[VM] == 0 || limits[SAMPLE] == 0)
    }

    pub fn drains_lds(&self) -> bool {
        self.limits.is_some_and(|limits| limits[LGKM] == 0)
    }
}

fn limits(inst: &Inst, generation: Generation) -> Option<Limits> {
    let field = |first: u32, bits: u32| (inst.immediate() >> first & ((1 << bits) - 1)) as u8;
    let only = |counter: usize, limit: u8| std::array::from_fn(|i| if i == counter { limit } else { u8::MAX });
    // A limit from a register is left unproven.
    let is_constant = inst.src().first().is_none_or(|source| source.code() == Operand::NULL.code());
    Some(match (inst.op, inst.fields) {
        (Op::s_waitcnt, _) => {
            let [vm, lgkm, exp] = match generation {
                Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => [field(0, 4), field(8, 4), field(4, 3)],
                Generation::Gfx9 | Generation::Gfx906 => [field(0, 4) | field(14, 2) << 4, field(8, 4), field(4, 3)],
                Generation::Gfx11 | Generation::Gfx11_5 => [field(10, 6), field(4, 6), field(0, 3)],
                // There it waits for everything, whatever its operand.
                Generation::Gfx12 => return Some([0; 5]),
                _ => [field(0, 4) | field(14, 2) << 4, field(8, 6), field(4, 3)],
            };
            [vm, lgkm, exp, u8::MAX, u8::MAX]
        }
        (Op::s_wait_loadcnt, _) => only(VM, field(0, 6)),
        (Op::s_wait_samplecnt, _) => only(SAMPLE, field(0, 6)),
        (Op::s_wait_dscnt | Op::s_wait_storecnt_dscnt, _) => only(LGKM, field(0, 6)),
        (Op::s_wait_kmcnt, _) => only(KM, field(0, 5)),
        (Op::s_wait_expcnt, _) => only(EXP, field(0, 3)),
        (Op::s_wait_loadcnt_dscnt, _) => [field(8, 6), field(0, 6), u8::MAX, u8::MAX, u8::MAX],
        (Op::s_waitcnt_vmcnt, _) if is_constant => only(VM, field(0, 6)),
        (Op::s_waitcnt_lgkmcnt, _) if is_constant => only(LGKM, field(0, 6)),
        (Op::s_waitcnt_expcnt, _) if is_constant => only(EXP, field(0, 3)),
        (Op::s_wait_idle, _) => [0; 5],
        (_, Fields::Interpolate { wait_exp, .. }) => only(EXP, wait_exp),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Flight {
    queue: Queue,
    offset: u32,
    /// The wave's instruction count when it started.
    count: u64,
    lanes: u64,
    /// What it will write; for an export, what it has yet to read.
    registers: Registers,
}

#[derive(Default)]
pub(crate) struct Counters {
    /// Oldest first.
    flights: [Vec<Flight>; 5],
    /// The registers of all flights, which clears most instructions at a glance.
    busy: Registers,
    is_idle: bool,
}

impl Counters {
    /// Applies the instruction's own wait, checks its registers, and records what it starts.
    #[inline]
    pub fn step(&mut self, effect: &WaitEffect, footprint: &Footprint, offset: u32, wave: &Wave) -> Result<(), Cause> {
        if self.is_idle && effect.queues == [None; 2] {
            return Ok(());
        }
        if let Some(limits) = effect.limits {
            self.wait(limits);
        }
        let lanes = if effect.is_lanewise { wave.exec() } else { u64::MAX };
        if !(self.busy & (footprint.reads | footprint.writes)).is_empty() {
            self.find_conflict(effect, footprint, lanes, wave.setup.generation)?;
        }
        if effect.queues != [None; 2] {
            let reaches_lds = |high: usize| {
                wave.active_lanes().any(|lane| u64::from(wave.vgprs[high][lane]) << 32 == SHARED_APERTURE)
            };
            let queues = if effect.flat_address.is_none_or(|low| reaches_lds(low + 1)) { 2 } else { 1 };
            for &queue in effect.queues[..queues].iter().flatten() {
                let registers = match queue {
                    Queue::Export(_) => Registers { scalar: EXEC_BITS, ..footprint.reads },
                    Queue::StoreData => effect.stored,
                    _ => footprint.writes,
                };
                self.start(Flight { queue, offset, count: wave.executed, lanes, registers }, wave.setup.generation);
            }
        }
        Ok(())
    }

    /// The instruction count at the oldest LDS instruction in flight.
    pub fn oldest_in_lds(&self) -> Option<u64> {
        self.flights[LGKM].iter().find(|flight| flight.queue == Queue::Lds).map(|flight| flight.count)
    }

    fn start(&mut self, flight: Flight, generation: Generation) {
        let counter = flight.queue.counter(generation);
        self.flights[counter].push(flight);
        self.busy = self.busy | flight.registers;
        self.is_idle = false;
        if self.flights[counter].len() > capacities(generation)[counter].into() {
            self.wait(capacities(generation));
        }
    }

    fn wait(&mut self, limits: Limits) {
        for (flights, limit) in self.flights.iter_mut().zip(limits) {
            let mut later = [0u32; 5];
            flights.iter().for_each(|flight| later[flight.queue.order()] += 1);
            flights.retain(|flight| {
                let later = &mut later[flight.queue.order()];
                *later -= 1;
                if flight.queue == Queue::Unordered { limit > 0 } else { *later < limit.into() }
            });
        }
        self.busy = self.flights.iter().flatten().fold(Registers::default(), |all, flight| all | flight.registers);
        self.is_idle = self.flights.iter().all(Vec::is_empty);
    }

    fn find_conflict(
        &self,
        effect: &WaitEffect,
        footprint: &Footprint,
        lanes: u64,
        generation: Generation,
    ) -> Result<(), Cause> {
        for flight in self.flights.iter().flatten() {
            let touched = match flight.queue {
                Queue::Export(_) | Queue::StoreData => footprint.writes,
                Queue::Unordered => footprint.reads | footprint.writes,
                // Results of one queue arrive in order.
                queue if effect.queues[0] == Some(queue) => footprint.reads,
                _ => footprint.reads | footprint.writes,
            };
            let mut conflict = touched & flight.registers;
            if flight.lanes & lanes == 0 {
                conflict.vector = [0; 4];
            }
            if !conflict.is_empty() {
                let counter = counter_name(flight.queue.counter(generation), generation);
                return Err(Cause::MissingWait { register: conflict.name(), counter, producer: flight.offset });
            }
        }
        Ok(())
    }
}
