//! What a report says of one entry point on one GPU. The field names are those of the JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use wavesmith::isa::{Paths, Unit, UnitCycles};
use wavesmith::opt::split::Rate;
use wavesmith::{Shader, Statistics};

use crate::{Change, Sources, Style};

/// Tells a shader from every other in its report.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Name {
    pub file: String,
    pub entry: String,
    pub stage: String,
    pub gpu: String,
}

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub name: Name,
    pub wave: u32,
    #[serde(flatten)]
    pub cost: Statistics,
    /// Only of a compute shader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<[u32; 3]>,
    /// This and the next take time, so the caller adds them if it will show them.
    #[serde(flatten, serialize_with = "by_unit")]
    pub paths: Option<Paths>,
    /// The cost of a vertex shader that computes nothing but its position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position_only: Option<Statistics>,
    /// The percentage of a fragment shader's cost that could be computed at each rate, and no lower.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "by_rate")]
    pub rates: Option<[u32; Rate::ALL.len()]>,
    pub peak: Peak,
    pub warnings: Vec<Remark>,
    /// The hash of each source file's text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, String>,
    /// From [`Recipe::stamp`](crate::Recipe::stamp).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    /// Set if the baseline has this shader.
    #[serde(skip)]
    pub change: Option<Change>,
}

/// Where the most VGPRs are live.
#[derive(Serialize)]
pub struct Peak {
    pub live_vgprs: u32,
    /// `file:line`.
    pub place: Option<String>,
    #[serde(skip)]
    pub text: String,
}

#[derive(Serialize)]
pub struct Remark {
    pub kind: &'static str,
    pub place: Option<String>,
    pub message: String,
}

impl Remark {
    /// A shader's warnings.
    pub fn about(shader: &Shader) -> Vec<Self> {
        let remark = |warning: &wavesmith::Warning| Self {
            kind: warning.kind.name(),
            place: warning.location.map(|location| shader.annotations.place(location)),
            message: warning.message.clone(),
        };
        shader.annotations.warnings.iter().map(remark).collect()
    }
}

impl Name {
    pub(crate) fn describe(&self, style: Style) -> String {
        let [file, entry] = [&self.file, &self.entry].map(|words| style.quote(words));
        // A baseline may hold anything, even here.
        let [stage, gpu] = [&self.stage, &self.gpu].map(|word| word.replace(|c: char| !c.is_alphanumeric(), "?"));
        format!("{file} ({entry}, {stage}, {gpu})")
    }
}

impl Row {
    /// `shader` should have been compiled with `annotate`, or it has no peak and no warnings.
    pub fn new(file: String, shader: &Shader, sources: &Sources) -> Self {
        let notes = &shader.annotations;
        let peak = notes.peak().copied().unwrap_or_default();
        let (entry, stage, gpu) = (shader.layout.entry.clone(), shader.layout.stage.into(), shader.chip.name.into());
        Self {
            name: Name { file, entry, stage, gpu },
            wave: shader.wave.lanes(),
            cost: shader.statistics(),
            workgroup_size: shader.stage.has_workgroups().then_some(shader.layout.workgroup_size),
            paths: None,
            position_only: None,
            rates: notes.rates.map(|shares| shares.map(|share| (100.0 * share).round() as u32)),
            peak: Peak {
                live_vgprs: peak.vgprs,
                place: peak.location.map(|location| notes.place(location)),
                text: excerpt(peak.location.and_then(|location| sources.line(notes, location))),
            },
            warnings: Remark::about(shader),
            sources: sources.files.iter().map(|file| (file.name.clone(), file.hash.clone())).collect(),
            stamp: None,
            change: None,
        }
    }
}

/// As much of a source line as is worth quoting.
pub(crate) fn excerpt(line: Option<&str>) -> String {
    const BYTES: usize = 120;
    let line = line.unwrap_or_default().trim();
    if line.len() <= BYTES { line.to_owned() } else { format!("{}...", &line[..line.floor_char_boundary(BYTES)]) }
}

fn by_rate<S: Serializer>(shares: &Option<[u32; Rate::ALL.len()]>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(Rate::ALL.map(Rate::name).into_iter().zip(shares.iter().flatten()))
}

fn by_unit<S: Serializer>(paths: &Option<Paths>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Named {
        shortest_path: BTreeMap<&'static str, u32>,
        longest_path: BTreeMap<&'static str, u32>,
        has_loops: bool,
    }
    let named = |cycles: UnitCycles| Unit::ALL.map(Unit::name).into_iter().zip(cycles).collect();
    let name = |Paths { shortest, longest, has_loops }| Named {
        shortest_path: named(shortest),
        longest_path: named(longest),
        has_loops,
    };
    paths.map(name).serialize(serializer)
}
