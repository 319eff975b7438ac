//! The wait counters. The hardware does not stall for a memory result: code must wait until few enough operations
//! are outstanding that the one it needs cannot be among them.
//!
//! Operations of one queue leave their counter in order. So with `n` later ones in its queue, an operation has ended
//! once the counter is at most `n`, whatever else shares the counter.

use wavesmith_amdgpu_isa::{Chip, Family, Features, Fields, Flags, Footprint, Inst, Op, Operand, Waits};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Counter {
    Vm,
    Exp,
    Lgkm,
    Vs,
    /// Where the counters are split, samples leave `Vm`, and scalar loads and messages leave `Lgkm`.
    Sample,
    Km,
}

impl Counter {
    const ALL: [Self; 6] = [Self::Vm, Self::Exp, Self::Lgkm, Self::Vs, Self::Sample, Self::Km];

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// The most operations that may stay outstanding on each [`Counter`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Wait([u8; 8]);

impl Wait {
    pub const NONE: Self = Self::of(Waits::NONE);
    pub const ALL: Self = Self([0; 8]);

    const fn of(Waits { vm, exp, lgkm }: Waits) -> Self {
        Self([vm, exp, lgkm, Waits::NONE.vm, vm, lgkm, 0, 0])
    }

    /// What an `s_waitcnt` or an `s_waitcnt_vscnt` in the program asks for, whether or not the chip has it.
    pub fn requested(chip: &Chip, inst: &Inst) -> Self {
        if inst.op == Op::s_waitcnt {
            return Self::of(Waits::decode(chip, inst.immediate()));
        }
        let counter = if chip.has(Features::STORE_COUNTER) { Counter::Vs } else { Counter::Vm };
        Self::NONE.with(counter, inst.immediate().min(255) as u8)
    }

    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|counter| self.0[counter].min(other.0[counter])))
    }

    fn with(mut self, counter: Counter, count: u8) -> Self {
        self.0[counter as usize] = self.0[counter as usize].min(count);
        self
    }

    pub fn instructions(self, chip: &Chip) -> impl Iterator<Item = Inst> + use<> {
        let count =
            |counter: Counter| Some(self.0[counter as usize]).filter(|&count| count != Self::NONE.0[counter as usize]);
        let wait = |op, counter| count(counter).map(|count| Inst::control(op, count.into()));
        let mut all = [None; 6];
        if chip.has(Features::SPLIT_COUNTERS) {
            all = [
                wait(Op::s_wait_loadcnt, Counter::Vm),
                wait(Op::s_wait_dscnt, Counter::Lgkm),
                wait(Op::s_wait_storecnt, Counter::Vs),
                wait(Op::s_wait_samplecnt, Counter::Sample),
                wait(Op::s_wait_expcnt, Counter::Exp),
                wait(Op::s_wait_kmcnt, Counter::Km),
            ];
            if let Some((loads, lds)) = count(Counter::Vm).zip(count(Counter::Lgkm)) {
                (all[0], all[1]) =
                    (Some(Inst::control(Op::s_wait_loadcnt_dscnt, u16::from_be_bytes([loads, lds]))), None);
            }
        } else {
            let [vm, exp, lgkm, ..] = self.0;
            let waits = Waits { vm, exp, lgkm };
            all[0] = (waits != Waits::NONE).then(|| Inst::control(Op::s_waitcnt, waits.encode(chip)));
            all[1] = count(Counter::Vs)
                .map(|count| Inst::new(Op::s_waitcnt_vscnt, &[], &[Operand::NULL]).with(Fields::Imm(count.into())));
        }
        all.into_iter().flatten()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Load,
    /// On the counter of loads it counts in order with them, but may write its registers before an earlier load does,
    /// or after a later one.
    Sample(Counter),
    Lds,
    ParamLoad,
    /// Exports keep their order only within a kind of target.
    Export(u8),
    /// Scalar loads, messages, GDS and flat accesses: only a count of zero says that one has ended.
    Unordered(Counter),
}

impl Queue {
    /// On gfx6, the stores whose data has not been read yet.
    const STORE_DATA: Self = Self::Export(u8::MAX);

    fn of(chip: &Chip, inst: &Inst) -> Option<Self> {
        let (samples, scalars) = if chip.has(Features::SPLIT_COUNTERS) {
            (Counter::Sample, Counter::Km)
        } else {
            (Counter::Vm, Counter::Lgkm)
        };
        let counts_as_load = !chip.has(Features::STORE_COUNTER) && inst.op.has(Flags::STORES | Flags::ATOMIC);
        Some(match (inst.op.family(), inst.fields) {
            (Family::Ds, Fields::Lds { gds: true, .. }) | (Family::Smem, _) => Self::Unordered(scalars),
            (Family::Ds, _) => Self::Lds,
            (Family::Ldsdir, _) => Self::ParamLoad,
            (_, Fields::Export { target, .. }) => Self::Export(match target {
                0..8 => 0,
                12..=16 => 12,
                32.. => 32,
                other => other,
            }),
            (family, _) if family.is_vmem() && inst.dst[0].is_none() && !counts_as_load => return None,
            (Family::Flat, _) => Self::Unordered(Counter::Vm),
            (Family::Mimg, _) if inst.op.has(Flags::SAMPLER | Flags::FOUR_TEXELS) => Self::Sample(samples),
            (family, _) if family.is_vmem() => Self::Load,
            _ if matches!(inst.op, Op::s_sendmsg | Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64) => {
                Self::Unordered(scalars)
            }
            _ => return None,
        })
    }

    fn counter(self) -> Counter {
        match self {
            Self::Load => Counter::Vm,
            Self::Lds => Counter::Lgkm,
            Self::ParamLoad | Self::Export(_) => Counter::Exp,
            Self::Sample(counter) | Self::Unordered(counter) => counter,
        }
    }

    fn counts_in_order_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Load | Self::Sample(_), Self::Load | Self::Sample(_)) => self.counter() == other.counter(),
            (Self::Unordered(_), _) => false,
            _ => self == other,
        }
    }

    /// Whether two of its operations write one register in the order in which they started.
    fn writes_in_order(self, chip: &Chip) -> bool {
        match self {
            Self::Load => !chip.has(Features::SPLIT_COUNTERS),
            Self::Sample(_) => !chip.has(Features::UNORDERED_SAMPLES),
            _ => self == Self::Lds,
        }
    }
}

/// Registers that an outstanding operation has yet to write or, if it is an export, to read.
#[derive(Clone, Copy)]
struct Flight {
    registers: Operand,
    queue: Queue,
    /// The fewest operations that have joined its queue since, on any path.
    later: u8,
}

/// The registers of all flights, which clears most instructions at a glance. For each operand code, bit 0 says that
/// the register is busy and bit 1 that it or the next is: the bit to test is the size of the operand.
#[derive(Clone, Copy)]
struct Busy([u8; 512]);

impl Default for Busy {
    fn default() -> Self {
        Self([0; 512])
    }
}

impl Busy {
    fn insert(&mut self, range: Operand) {
        range.codes().for_each(|code| self.0[code] = 3);
        self.0[usize::from(range.code().saturating_sub(1))] |= 2;
    }

    #[inline]
    fn touches(&self, range: Operand) -> bool {
        match range.dwords() {
            dwords @ ..=2 => self.0[usize::from(range.code())] & dwords != 0,
            _ => range.codes().any(|code| self.0[code] & 1 != 0),
        }
    }
}

#[derive(Default)]
pub struct Counters {
    flights: Vec<Flight>,
    busy: Busy,
    /// A bit for each counter that may be above zero, and [`SCRATCH_STORE`].
    outstanding: u8,
}

const SCRATCH_STORE: u8 = 1 << 6;

impl Counters {
    pub fn clear(&mut self) {
        self.flights.clear();
        (self.busy, self.outstanding) = (Busy::default(), 0);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.flights.clone_from(&other.flights);
        (self.busy, self.outstanding) = (other.busy, other.outstanding);
    }

    /// Takes every counter that the chip has to be above zero.
    pub fn assume_everything(&mut self, chip: &Chip) {
        let lacks = |feature, counters: u8| if chip.has(feature) { 0 } else { counters };
        self.outstanding = !(lacks(Features::STORE_COUNTER, Counter::Vs.bit())
            | lacks(Features::SPLIT_COUNTERS, Counter::Sample.bit() | Counter::Km.bit()));
    }

    /// Adds another path's operations, and says whether that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let news = other.outstanding & !self.outstanding != 0;
        self.outstanding |= other.outstanding;
        other.flights.iter().fold(news, |news, &flight| self.add(flight) | news)
    }

    fn add(&mut self, flight: Flight) -> bool {
        let is_same = |known: &&mut Flight| known.registers == flight.registers && known.queue == flight.queue;
        if self.busy.touches(flight.registers)
            && let Some(known) = self.flights.iter_mut().find(is_same)
        {
            let is_sooner = flight.later < known.later;
            known.later = known.later.min(flight.later);
            return is_sooner;
        }
        self.busy.insert(flight.registers);
        self.flights.push(flight);
        true
    }

    /// The wait that `inst` needs for its registers.
    #[inline(always)]
    pub fn needed_by(&self, chip: &Chip, inst: &Inst, footprint: &Footprint) -> Wait {
        let is_busy = |range| self.busy.touches(range);
        let [first, second] = footprint.writes;
        if self.flights.is_empty()
            || !(footprint.reads_any(is_busy) | is_busy(first) | is_busy(second) | footprint.is_indirect)
        {
            return Wait::NONE;
        }
        self.needed_for_conflicts(chip, inst, footprint)
    }

    #[inline(never)]
    fn needed_for_conflicts(&self, chip: &Chip, inst: &Inst, footprint: &Footprint) -> Wait {
        let writes_in_order = Queue::of(chip, inst).filter(|queue| queue.writes_in_order(chip));
        let conflicts = |flight: &&Flight| {
            let overlaps = |range: Operand| range.overlaps(flight.registers);
            footprint.is_indirect
                || footprint.reads_any(overlaps) && !matches!(flight.queue, Queue::Export(_))
                || footprint.writes.into_iter().any(overlaps) && Some(flight.queue) != writes_in_order
        };
        self.flights
            .iter()
            .filter(conflicts)
            .fold(Wait::NONE, |wait, flight| wait.with(flight.queue.counter(), flight.later))
    }

    /// Notes that the code waits for `wait`, and gives the part of it that can have any effect.
    pub fn apply(&mut self, mut wait: Wait) -> Wait {
        for counter in Counter::ALL {
            let count = &mut wait.0[counter as usize];
            if self.outstanding & counter.bit() == 0 {
                *count = Wait::NONE.0[counter as usize];
            } else if *count == 0 {
                self.outstanding &= !(counter.bit() | if counter == Counter::Vs { SCRATCH_STORE } else { 0 });
            }
        }
        self.flights.retain(|flight| flight.later < wait.0[flight.queue.counter() as usize]);
        self.busy = Busy::default();
        self.flights.iter().for_each(|flight| self.busy.insert(flight.registers));
        wait
    }

    /// Takes the export count out of `wait`, for an instruction that has a field for it.
    pub fn take_exp(&mut self, wait: &mut Wait) -> u8 {
        let count = std::mem::replace(&mut wait.0[Counter::Exp as usize], Waits::NONE.exp);
        if count < Waits::NONE.exp {
            self.apply(Wait::NONE.with(Counter::Exp, count));
        }
        count
    }

    /// Notes what `inst` starts.
    pub fn record(&mut self, chip: &Chip, inst: &Inst) {
        let family = inst.op.family();
        let writes = family.is_vmem() && inst.op.has(Flags::STORES | Flags::ATOMIC);
        if writes && chip.has(Features::STORE_DATA_HAZARD) {
            self.start(Queue::STORE_DATA, &[inst.source(if family == Family::Mimg { 2 } else { 3 })]);
        }
        if writes && inst.dst[0].is_none() && chip.has(Features::STORE_COUNTER) {
            let may_be_scratch = matches!(family, Family::Scratch | Family::Flat);
            self.outstanding |= Counter::Vs.bit() | if may_be_scratch { SCRATCH_STORE } else { 0 };
        }
        if family == Family::Flat {
            self.start(Queue::Unordered(Counter::Lgkm), &inst.dst);
        }
        match Queue::of(chip, inst) {
            Some(queue @ Queue::Export(_)) => {
                let [a, b, c, d] = [0, 1, 2, 3].map(|index| inst.source(index));
                // An export reads EXEC as late as its data.
                self.start(queue, &[a, b, c, d, Operand::EXEC.sized(2)]);
            }
            Some(queue) => self.start(queue, &inst.dst),
            None => {}
        }
    }

    fn start(&mut self, queue: Queue, ranges: &[Operand]) {
        let counter = queue.counter();
        // The largest count waits for nothing.
        let most = Wait::NONE.0[counter as usize] - 1;
        self.outstanding |= counter.bit();
        for flight in self.flights.iter_mut().filter(|flight| queue.counts_in_order_with(flight.queue)) {
            flight.later = most.min(flight.later + 1);
        }
        for &registers in ranges.iter().filter(|range| range.is_register()) {
            self.add(Flight { registers, queue, later: 0 });
        }
    }

    /// Whether stores may be outstanding, but nothing that needs the wave's registers or its scratch memory.
    pub fn only_stores_remain(&self) -> bool {
        self.outstanding & (Counter::Vs.bit() | SCRATCH_STORE) == Counter::Vs.bit()
            && self.flights.iter().all(|flight| matches!(flight.queue, Queue::Export(_)))
    }
}
