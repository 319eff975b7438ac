//! All the rows of a run, as JSON and as a table.

use std::collections::BTreeMap;

use serde::Serialize;
use wavesmith::Abi;
use wavesmith::opt::split::Rate;

use crate::{Comparison, Recalled, Row, Sources, Style};

/// The version of the JSON.
pub(crate) const FORMAT: u32 = 1;

/// The shaders must have been compiled for [`Report::ABI`].
#[derive(Default)]
pub struct Report {
    pub shaders: Vec<Row>,
    /// Shaders that count in a comparison, but have no row.
    pub recalled: Vec<Recalled>,
    pub errors: Vec<Failure>,
    /// For the hash of each source text, the fingerprints of its lines.
    fingerprints: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Failure {
    pub file: String,
    pub message: String,
}

type Column = (&'static str, fn(&Row) -> String);

const TEXT_COLUMNS: usize = 4;
const FIGURES: &[Column] = &[
    ("wave", |row| row.wave.to_string()),
    ("instructions", |row| row.cost.instructions.to_string()),
    ("position only", |row| row.position_only.map(|cost| cost.instructions.to_string()).unwrap_or_default()),
    ("bytes", |row| row.cost.code_bytes.to_string()),
    ("vgprs", |row| row.cost.vgprs.to_string()),
    ("sgprs", |row| row.cost.sgprs.to_string()),
    ("spills", |row| (row.cost.vgpr_spills + row.cost.sgpr_spills).to_string()),
    ("scratch", |row| row.cost.scratch_bytes.to_string()),
    ("lds", |row| row.cost.lds_bytes.to_string()),
    ("cycles", |row| row.cost.cycles.to_string()),
    ("rates", rates),
    ("waves", |row| row.cost.waves_per_simd.to_string()),
    ("limited by", |row| row.cost.limited_by.to_string()),
    ("next step", |row| row.cost.next_wave.map(|next| next.to_string()).unwrap_or_default()),
];

/// Such as `12% draw, 88% pixel`.
fn rates(row: &Row) -> String {
    let shares = Rate::ALL.iter().zip(row.rates.iter().flatten()).filter(|&(_, &share)| share > 0);
    shares.map(|(rate, share)| format!("{share}% {}", rate.name())).collect::<Vec<_>>().join(", ")
}

impl Report {
    /// What a Vulkan program pays for, at every stage.
    pub const ABI: Abi = Abi::Vulkan;

    /// Lets the JSON, as a baseline, tell which lines of these files have changed since.
    pub fn remember(&mut self, sources: &Sources) {
        for file in &sources.files {
            self.fingerprints.entry(file.hash.clone()).or_insert_with(|| file.fingerprints());
        }
    }

    /// One line for each shader, so that a committed baseline has short diffs.
    pub fn json(&self, comparison: Option<&Comparison>) -> String {
        fn lines(items: impl Iterator<Item = String>) -> String {
            items.enumerate().map(|(index, item)| format!("{}\n    {item}", if index > 0 { "," } else { "" })).collect()
        }
        let comparison = comparison.map(|comparison| format!("  \"comparison\": {},\n", json(comparison)));
        format!(
            "{{\n  \"format\": {FORMAT},\n  \"abi\": {},\n  \"shaders\": [{}\n  ],\n  \"errors\": [{}\n  ],\n{}  \"fingerprints\": {{{}\n  }}\n}}\n",
            json(&Self::ABI),
            lines(self.shaders.iter().map(json)),
            lines(self.errors.iter().map(json)),
            comparison.unwrap_or_default(),
            lines(self.fingerprints.iter().map(|(hash, lines)| format!("{}: {}", json(hash), json(lines)))),
        )
    }

    /// A column that is empty for every shader is left out.
    pub fn table(&self, style: Style) -> String {
        if self.shaders.is_empty() {
            return String::new();
        }
        let is_used = |(_, cell): &&Column| self.shaders.iter().any(|row| !cell(row).is_empty());
        let figures: Vec<_> = FIGURES.iter().filter(is_used).collect();
        let heading = ["file", "entry", "stage", "gpu"].into_iter().chain(figures.iter().map(|(name, _)| *name));
        let cells = |row: &Row| {
            let name = &row.name;
            let names = [style.quote(&name.file), style.quote(&name.entry), name.stage.clone(), name.gpu.clone()];
            names.into_iter().chain(figures.iter().map(|(_, cell)| cell(row))).collect()
        };
        let rows: Vec<_> =
            [heading.map(String::from).collect()].into_iter().chain(self.shaders.iter().map(cells)).collect();
        let gap = if style == Style::Markdown { "\n" } else { "" };
        let table = style.table(&rows, TEXT_COLUMNS);
        format!("{table}{gap}ABI: {}. Waves are per SIMD; cycles are an estimate.\n", Self::ABI.name())
    }
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a report has only string keys")
}
