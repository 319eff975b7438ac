//! A whole run beside its baseline.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::{Baseline, Change, Recalled, Verdict, normalise};
use crate::metric::{self, Figures, NAMES};
use crate::{Failure, Name, Report, Row};

#[derive(Serialize)]
pub struct Comparison<'a> {
    /// The shaders that both runs have.
    pub compared: usize,
    pub better: usize,
    pub worse: usize,
    /// Those of the worse that exceed a threshold.
    pub failed: usize,
    pub(crate) totals: BTreeMap<&'static str, Total>,
    /// The worst first.
    pub(crate) changes: Vec<Changed<'a>>,
    pub added: Vec<&'a Name>,
    /// Without those that are still there, but no longer compile.
    pub removed: Vec<&'a Name>,
    #[serde(skip)]
    pub(crate) errors: &'a [Failure],
}

/// One metric, over the shaders that both runs have.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Total {
    pub before: u64,
    pub after: u64,
    pub better: usize,
    pub worse: usize,
}

#[derive(Serialize)]
pub(crate) struct Changed<'a> {
    #[serde(flatten)]
    pub name: &'a Name,
    #[serde(flatten)]
    pub change: &'a Change,
    pub after: Figures,
    #[serde(skip)]
    pub row: &'a Row,
}

impl Changed<'_> {
    /// Each metric that differs, with its values before and after.
    pub fn differences(&self) -> impl Iterator<Item = (usize, (u64, u64))> {
        let pairs = self.change.before.values().into_iter().zip(self.after.values());
        pairs.enumerate().filter(|(_, (before, after))| before != after)
    }

    /// Sorts the worst first: by verdict, then by the weightiest metric that is worse, then by how much.
    fn rank(&self) -> (bool, bool, usize, i64) {
        let losses = self
            .differences()
            .map(|(at, (before, after))| (at, metric::loss(at, before, after) / before.max(1) as f64));
        let (at, loss) = losses.into_iter().find(|&(_, loss)| loss > 0.0).unwrap_or((NAMES.len(), 0.0));
        (self.change.over.is_empty(), self.change.verdict != Verdict::Worse, at, (-1e6 * loss) as i64)
    }
}

impl Baseline {
    /// Each row's `change` must be what [`compare`](Self::compare) gave.
    pub fn conclude<'a>(&'a self, report: &'a Report) -> Comparison<'a> {
        let mut totals = [Total::default(); NAMES.len()];
        let (mut changes, mut added, mut is_left) = (Vec::new(), Vec::new(), vec![false; self.stored.shaders.len()]);
        self.index.values().for_each(|&index| is_left[index] = true);
        for row in &report.shaders {
            let Some(change) = &row.change else {
                added.push(&row.name);
                continue;
            };
            is_left[change.index] = false;
            let changed = Changed { name: &row.name, change, after: Figures::of(&row.cost), row };
            for (at, (before, after)) in change.before.values().into_iter().zip(changed.after.values()).enumerate() {
                let (total, loss) = (&mut totals[at], metric::loss(at, before, after));
                total.before = total.before.saturating_add(before);
                total.after += after;
                total.better += usize::from(loss < 0.0);
                total.worse += usize::from(loss > 0.0);
            }
            changes.extend((change.verdict != Verdict::Same).then_some(changed));
        }
        for &Recalled(index) in &report.recalled {
            is_left[index] = false;
            for (total, value) in totals.iter_mut().zip(self.stored.shaders[index].figures.values()) {
                (total.before, total.after) = (total.before.saturating_add(value), total.after + value);
            }
        }
        changes.sort_by_cached_key(Changed::rank);
        let broken: HashSet<String> =
            report.errors.iter().flat_map(|error| self.checkouts.old_names(&error.file)).collect();
        let left =
            self.stored.shaders.iter().zip(is_left).filter_map(|(shader, is_left)| is_left.then_some(&shader.name));
        let count = |verdict| changes.iter().filter(|changed| changed.change.verdict == verdict).count();
        Comparison {
            compared: report.shaders.len() + report.recalled.len() - added.len(),
            better: count(Verdict::Better),
            worse: count(Verdict::Worse),
            failed: changes.iter().filter(|changed| !changed.change.over.is_empty()).count(),
            totals: NAMES.iter().copied().zip(totals).collect(),
            changes,
            added,
            removed: left.filter(|name| !broken.contains(&normalise(&name.file))).collect(),
            errors: &report.errors,
        }
    }
}

impl Comparison<'_> {
    /// Why the check fails, if it does. A baseline that has none of the shaders checks nothing, and so fails too.
    pub fn failure(&self) -> Option<String> {
        match self.failed {
            0 if self.compared == 0 && !self.added.is_empty() => {
                Some("the baseline has none of these shaders; was it made from other files, or for another GPU?".into())
            }
            0 => None,
            1 => Some("1 shader is worse than its thresholds allow".into()),
            failed => Some(format!("{failed} shaders are worse than their thresholds allow")),
        }
    }
}
