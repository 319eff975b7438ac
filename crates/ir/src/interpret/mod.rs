//! The interpreter: the reference for what a function does.
//!
//! The lanes of a subgroup run in lock step, and reconverge at the end of every construct. The subgroups of a workgroup
//! take turns, and workgroups run one after another. A [`Host`] supplies everything outside the shader.
//!
//! A run fails on what no correct program does: an access outside private, workgroup or physical memory, or a value that
//! breaks its [`Facts`](crate::Facts) or its [`NO_WRAP`](crate::Flags::NO_WRAP). Undefined values are allowed, and
//! followed from lane to lane and through memory, so that the [`Report`] can say whether one mattered.

mod control;
mod cooperative;
mod host;
mod interface;
mod lanes;
mod memory;
mod primitives;
mod program;
mod simple_host;
mod subgroup;
mod variation;

pub use host::{Components, Descriptor, Host, ImageRequest, Interpolate};
pub use simple_host::SimpleHost;

use crate::{Declarations, EntryPoint, Error, Function, Stage};
use control::Pause;
use memory::Cells;
use program::Program;
use subgroup::{Run, Subgroup};
use variation::Variation;

/// A set of lanes, with lane 0 in the lowest bit.
pub type Lanes = u128;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Options {
    /// A power of two up to 128. The function must have been built for a target that allows it.
    pub subgroup_size: u32,
    /// The most instructions that one subgroup may run.
    pub step_limit: u64,
    /// Unless 0, a seed for making each choice that the IR leaves open in some other way: undefined values, the order of
    /// invocations, the last bits of inexact float results, and denormals. Results that change with it cannot be
    /// expected of any device.
    pub variation: u64,
}

impl Options {
    pub const fn new(subgroup_size: u32) -> Self {
        Self { subgroup_size, step_limit: 100_000_000, variation: 0 }
    }
}

/// What has happened in all runs so far.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Report {
    /// Instructions run, counted once for each subgroup.
    pub steps: u64,
    /// How many different instructions have run.
    pub reached: u32,
    /// The first undefined value that decided a branch or an address, or left the shader.
    pub undefined_use: Option<Error>,
}

pub struct Interpreter {
    program: Program,
    /// Finished subgroups, kept for their buffers.
    spare: Vec<Subgroup>,
    shared: Shared,
}

/// What the subgroups of a workgroup have in common.
#[derive(Default)]
struct Shared {
    workgroup: [u32; 3],
    workgroup_count: [u32; 3],
    memory: Cells,
    payload: Cells,
    /// For each instruction, whether it has run.
    reached: Vec<bool>,
    report: Report,
}

impl Interpreter {
    /// Verifies `function`, and rebuilds it in the scalar form if need be. Open specialisation constants have their
    /// defaults.
    pub fn new(decls: &Declarations, function: &Function, options: Options) -> Result<Self, Error> {
        let program = Program::new(decls, function, options)?;
        let shared = Shared { reached: vec![false; program.function.body.len()], ..Shared::default() };
        Ok(Self { program, spare: Vec::new(), shared })
    }

    pub fn decls(&self) -> &Declarations {
        &self.program.decls
    }

    pub fn entry(&self) -> &EntryPoint {
        &self.program.function.entry
    }

    pub fn report(&self) -> &Report {
        &self.shared.report
    }

    /// Runs a compute shader.
    pub fn dispatch(&mut self, host: &mut dyn Host, groups: [u32; 3]) -> Result<(), Error> {
        if self.entry().stage != Stage::Compute {
            return Err(Error::new(format!("a {} shader cannot be dispatched", self.entry().stage.name())));
        }
        self.shared.workgroup_count = groups;
        let order = |count| self.program.variation.order(count);
        let [columns, rows, slices] = groups.map(order);
        for z in slices {
            for y in rows.clone() {
                for x in columns.clone() {
                    self.shared.workgroup = [x, y, z];
                    self.run_workgroup(host)?;
                }
            }
        }
        Ok(())
    }

    /// Runs one workgroup of a task or mesh shader, or a control shader's invocations for one patch.
    pub fn run_group(&mut self, host: &mut dyn Host, id: [u32; 3], count: [u32; 3]) -> Result<(), Error> {
        (self.shared.workgroup, self.shared.workgroup_count) = (id, count);
        if self.entry().stage == Stage::Task {
            self.shared.payload.reset(self.program.payload_bytes, self.program.variation);
        }
        self.shared.payload.grow(self.program.payload_bytes);
        self.run_workgroup(host)
    }

    /// Gives a mesh shader what a task shader's last workgroup has left for it.
    pub fn take_payload(&mut self, task: &mut Self) {
        self.shared.payload = std::mem::take(&mut task.shared.payload);
    }

    fn run_workgroup(&mut self, host: &mut dyn Host) -> Result<(), Error> {
        let (size, invocations) = (self.program.size as u32, self.program.invocations());
        self.shared.memory.reset(self.program.workgroup_bytes, self.program.variation);
        let mut waiting = Vec::new();
        for index in self.program.variation.order(invocations.div_ceil(size)) {
            let mut subgroup = self.start(index, first_lanes((invocations - index * size).min(size)), 0);
            match self.resume(host, &mut subgroup)? {
                Pause::Finished => self.spare.push(subgroup),
                pause => waiting.push((subgroup, pause)),
            }
        }
        while !waiting.is_empty() {
            let all_arrived = waiting.iter().all(|(_, pause)| *pause == Pause::Barrier);
            for (subgroup, pause) in waiting.iter_mut().filter(|(_, pause)| all_arrived || *pause == Pause::Yield) {
                *pause = self.resume(host, subgroup)?;
            }
            self.spare.extend(waiting.extract_if(.., |(_, pause)| *pause == Pause::Finished).map(|done| done.0));
        }
        Ok(())
    }

    /// Runs one subgroup of a stage that has no workgroups. Four lanes in a row make a quad.
    /// `helpers` are among `lanes`. Gives the lanes that are not helpers and were not discarded.
    pub fn shade(&mut self, host: &mut dyn Host, lanes: Lanes, helpers: Lanes) -> Result<Lanes, Error> {
        let mut subgroup = self.start(0, lanes & first_lanes(self.program.size as u32), helpers);
        while self.resume(host, &mut subgroup)? != Pause::Finished {}
        let survivors = subgroup.live;
        self.spare.push(subgroup);
        Ok(survivors)
    }

    fn start(&mut self, index: u32, lanes: Lanes, helpers: Lanes) -> Subgroup {
        let mut subgroup = self.spare.pop().unwrap_or_else(|| Subgroup::new(&self.program));
        subgroup.restart(&self.program, index, lanes, helpers);
        subgroup
    }

    fn resume(&mut self, host: &mut dyn Host, subgroup: &mut Subgroup) -> Result<Pause, Error> {
        Run { program: &self.program, shared: &mut self.shared, host, state: subgroup }.resume()
    }
}

/// The lanes below `count`.
pub const fn first_lanes(count: u32) -> Lanes {
    !Lanes::MAX.unbounded_shl(count)
}

/// The members of a set, from the lowest.
#[inline]
fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize)?;
        lanes &= lanes - 1;
        Some(lane)
    })
}

#[inline]
const fn has(lanes: Lanes, lane: usize) -> bool {
    lanes.unbounded_shr(lane as u32) & 1 != 0
}

#[cfg(test)]
mod tests;
