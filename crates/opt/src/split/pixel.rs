//! The pixel phase of a shader that runs for each sample: what is the same for all of a pixel's samples.
//!
//! It renders to multisampled attachments, so each sample finds the values of the primitive that covers it. Where the
//! shader discards or masks single samples, a depth pass first settles which primitive that is.

use super::crossing::Lookup;
use super::cut::{self, Cutter, Policy};
use super::{CHANNEL_COST, Earlier, Plan, Rate, Rates, Request};
use crate::variant::first_side_effect;
use crate::{Components, Editor};
use wavesmith_ir::{Error, Modes, Op, Phase, Slot, Value};

/// Lets any value cross that the early phase computes exactly.
pub(super) struct Exact<'a> {
    pub rates: &'a Rates<'a>,
    pub components: &'a Components,
    pub is_late: &'a [bool],
    /// Makes the costs random.
    pub seed: Option<u64>,
    /// The values stay in the invocation.
    pub is_local: bool,
}

/// A number below `bound` that depends on nothing but the other two.
fn scatter(seed: u64, key: usize, bound: u64) -> u64 {
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (seed ^ (key as u64).wrapping_mul(SPREAD)).wrapping_mul(SPREAD);
    ((mixed ^ mixed >> 32).wrapping_mul(SPREAD) >> 32) % bound
}

impl Policy for Exact<'_> {
    fn crossing_cost(&self, value: Value) -> Option<u64> {
        let channels = self.rates.channels(self.components, value).filter(|_| !self.is_late[value.index()])?;
        let op = self.rates.function.body[value].op;
        match self.seed {
            Some(_) if matches!(op, Op::Input | Op::Builtin | Op::Extract | Op::Construct | Op::Insert) => None,
            Some(seed) => Some(1 + scatter(seed, value.index(), 1 << 10)),
            None => Some(channels * if self.is_local { 1 } else { CHANNEL_COST }),
        }
    }

    fn computing_cost(&self, value: Value) -> Option<u64> {
        // With the inputs dear and the rest free, the cut falls wherever crossing happens to be cheapest.
        let is_input = || self.rates.own[value.index()] > Rate::Draw;
        Some(if self.seed.is_some() { u64::from(is_input()) << 20 } else { self.rates.cost(value) })
    }

    fn is_fragile(&self, value: Value) -> bool {
        !self.is_local && cut::is_fragile(self.rates, value)
    }

    fn is_local(&self) -> bool {
        self.is_local
    }
}

impl Editor<'_> {
    /// Takes the pixel phase off a shader that runs for each sample. `None` if nothing is worth moving. An error says why
    /// no split would be exact, and leaves a shader that does what it did.
    pub fn split_pixel(&mut self, request: Request) -> Result<Option<Earlier>, Error> {
        self.separate_lanes();
        let rates = Rates::of(self.decls, self.function);
        let mut plan = rates.plan_pixel(Some(request.attachments));
        if plan.crossing.values.is_empty() {
            return Ok(None);
        }
        rates.check_single_layer()?;
        let needs_depth_pass = rates.needs_depth_pass(&plan.is_late)?;
        let mut depth_pass = needs_depth_pass.then(|| self.function.clone());
        if let Some(function) = &mut depth_pass {
            Editor {
                optimizer: self.optimizer,
                workspace: self.workspace,
                decls: self.decls,
                function,
                target: self.target,
            }
            .keep_depth(false, &[]);
            if let Some(write) = first_side_effect(self.decls, &function.body) {
                let error = Error::new("which samples are visible depends on this write, which must not happen twice");
                return Err(error.at(self.decls, function.body.location(write)));
            }
            plan.entry.modes |= Modes::EARLY_FRAGMENT_TESTS;
        }
        Ok(Some(Earlier { depth_pass, ..self.divide(plan, Lookup::Sample, request.binding) }))
    }
}

impl Rates<'_> {
    /// With no number of attachments, the values stay in the invocation.
    pub(super) fn plan_pixel(&self, attachments: Option<u32>) -> Plan {
        let components = Components::of(self.decls, &self.function.body);
        let is_late: Vec<bool> = self.rates.iter().map(|&rate| rate == Rate::Sample).collect();
        let policy = Exact {
            rates: self,
            components: &components,
            is_late: &is_late,
            seed: None,
            is_local: attachments.is_none(),
        };
        let Ok(cutter) = Cutter::new(self, &policy) else { unreachable!("the late phase may compute anything") };
        self.plan(self.cut_to_fit(&cutter, &components, attachments.unwrap_or(u32::MAX)), is_late, Phase::Pixel)
    }

    fn needs_depth_pass(&self, is_late: &[bool]) -> Result<bool, Error> {
        let (body, entry) = (&self.function.body, &self.function.entry);
        let slot =
            |value: Value| (body[value].op == Op::Output).then(|| entry.outputs[body[value].imm() as usize].slot);
        let replaces = |&value: &Value| matches!(slot(value), Some(Slot::Depth | Slot::StencilReference));
        let covers = |&value: &Value| {
            matches!(body[value].op, Op::Terminate | Op::Demote) || slot(value) == Some(Slot::SampleMask)
        };
        let late = || self.values().filter(|value| is_late[value.index()]);
        if let Some(output) = late().find(replaces) {
            return Err(self.blame(output, |name| {
                format!("{name} differs between samples, so no pixel phase can tell which are visible")
            }));
        }
        let Some(cover) = late().find(covers) else { return Ok(false) };
        let tests = if entry.modes.contains(Modes::EARLY_FRAGMENT_TESTS) {
            "early tests"
        } else {
            "the shader's own depth or stencil"
        };
        if entry.modes.contains(Modes::EARLY_FRAGMENT_TESTS) || self.values().any(|value| replaces(&value)) {
            return Err(self.blame(cover, |name| {
                format!("{name} differs between samples, which a depth pass cannot settle with {tests}")
            }));
        }
        Ok(true)
    }
}
