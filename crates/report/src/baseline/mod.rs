//! An earlier report, and how each shader differs from its entry there.

mod checkout;
mod comparison;
mod recall;
mod summary;
mod thresholds;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};
use wavesmith::Error;

use crate::metric::{self, Figures, NAMES};
use crate::report::FORMAT;
use crate::row::excerpt;
use crate::sources::SourceFile;
use crate::{Name, Row, Sources};
use checkout::{Checkouts, normalise};

pub use comparison::Comparison;
pub use recall::{Recalled, Recipe};
pub use thresholds::{Threshold, Thresholds};

/// How many edits are kept for one shader.
const MAX_EDITS: usize = 100;

pub struct Baseline {
    stored: Stored,
    /// By name, with the file's path normalised.
    index: HashMap<Name, usize>,
    /// The same indices, by that path alone.
    files: HashMap<String, Vec<usize>>,
    checkouts: Checkouts,
    thresholds: Thresholds,
}

/// What a comparison needs of the JSON.
#[derive(Deserialize)]
#[serde(expecting = "a report from `wavesmith stats --format json`")]
struct Stored {
    format: u32,
    shaders: Vec<StoredShader>,
    #[serde(default)]
    fingerprints: HashMap<String, String>,
}

#[derive(Deserialize)]
struct StoredShader {
    #[serde(flatten)]
    name: Name,
    #[serde(flatten)]
    figures: Figures,
    #[serde(default)]
    warnings: Vec<StoredWarning>,
    #[serde(default)]
    sources: BTreeMap<String, String>,
    stamp: Option<String>,
}

#[derive(Deserialize)]
struct StoredWarning {
    kind: String,
}

/// How a shader compares with its entry in the baseline.
#[derive(Serialize)]
pub struct Change {
    #[serde(skip)]
    index: usize,
    pub(crate) verdict: Verdict,
    pub(crate) before: Figures,
    /// The metrics that exceed their thresholds, with those.
    pub(crate) over: BTreeMap<&'static str, String>,
    /// Found only for a shader whose figures have changed.
    pub(crate) edits: Vec<Edit>,
    #[serde(skip)]
    known_warnings: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Same,
    Better,
    Worse,
}

/// Source lines that differ from those that the baseline was made from.
#[derive(Serialize)]
pub(crate) struct Edit {
    pub file: String,
    pub line: u32,
    /// 0 where lines were only removed.
    pub lines: u32,
    /// Of the first.
    pub text: String,
}

impl Change {
    /// Whether the shader had a warning of this kind already.
    pub fn had_warning(&self, kind: &str) -> bool {
        self.known_warnings.contains(&kind)
    }
}

impl Baseline {
    /// `path` names the text in errors.
    pub fn parse(text: &str, path: &Path, thresholds: Thresholds) -> Result<Self, Error> {
        if text.trim().is_empty() {
            return Err(Error::new("the file is empty; `wavesmith stats -o FILE.json` makes a baseline"));
        }
        let stored: Stored = serde_json::from_str(text).map_err(|error| {
            let full = error.to_string();
            let cause = full.rsplit_once(" at line ").map_or(&*full, |(cause, _)| cause);
            let message = format!("not a report from `wavesmith stats --format json`: {cause}");
            Error { message, place: Some(format!("{}:{}", path.display(), error.line())) }
        })?;
        if stored.format != FORMAT {
            return Err(Error::new(format!("the report has format {}, and only {FORMAT} is known", stored.format)));
        }
        let mut index: HashMap<Name, usize> = HashMap::new();
        for (at, shader) in stored.shaders.iter().enumerate() {
            let name = Name { file: normalise(&shader.name.file), ..shader.name.clone() };
            if stored.shaders[*index.entry(name).or_insert(at)].figures.values() != shader.figures.values() {
                let name = shader.name.describe(crate::Style::Text);
                return Err(Error::new(format!("the report has {name} twice, with different figures")));
            }
        }
        let mut files: HashMap<String, Vec<usize>> = HashMap::new();
        index.iter().for_each(|(name, &at)| files.entry(name.file.clone()).or_default().push(at));
        Ok(Self { stored, index, files, checkouts: Checkouts::default(), thresholds })
    }

    /// Learns from the paths of this run's inputs how they relate to the baseline's.
    pub fn align(&mut self, files: impl Iterator<Item = String>) {
        let files: Vec<String> = files.map(|file| normalise(&file)).collect();
        self.checkouts = Checkouts::find(self.index.keys().map(|name| &*name.file), files.iter().map(|file| &**file));
    }

    /// `None` for a shader that the baseline lacks.
    pub fn compare(&self, row: &Row, sources: &Sources) -> Option<Change> {
        let mut names = self.checkouts.old_names(&row.name.file).map(|file| Name { file, ..row.name.clone() });
        let index = *names.find_map(|name| self.index.get(&name))?;
        let old = &self.stored.shaders[index];
        let (before, after) = (old.figures.values(), Figures::of(&row.cost).values());
        let exceeded = |at: usize| Some((NAMES[at], self.thresholds.exceeded(at, before[at], after[at])?.to_string()));
        let over: BTreeMap<_, _> = (0..NAMES.len()).filter_map(exceeded).collect();
        let verdict = match (0..NAMES.len()).find(|&at| before[at] != after[at]) {
            None => Verdict::Same,
            Some(at) if over.is_empty() && metric::loss(at, before[at], after[at]) < 0.0 => Verdict::Better,
            Some(_) => Verdict::Worse,
        };
        let files = sources.files.iter().filter(|_| verdict != Verdict::Same);
        let edits = files.flat_map(|file| self.edits(old, file)).take(MAX_EDITS).collect();
        let kinds = row.warnings.iter().map(|warning| warning.kind);
        let known_warnings = kinds.filter(|kind| old.warnings.iter().any(|known| known.kind == *kind)).collect();
        Some(Change { index, verdict, before: old.figures, over, edits, known_warnings })
    }

    fn edits(&self, old: &StoredShader, file: &SourceFile) -> Vec<Edit> {
        // A header may lie outside the inputs' checkout, so the name with the longest common ending is taken.
        let name = normalise(&file.name);
        let shared =
            |other: &str| normalise(other).rsplit('/').zip(name.rsplit('/')).take_while(|(a, b)| a == b).count();
        let namesake = old.sources.iter().max_by_key(|(other, _)| shared(other)).filter(|(other, _)| shared(other) > 0);
        let earlier =
            namesake.filter(|(_, hash)| **hash != file.hash).and_then(|(_, hash)| self.stored.fingerprints.get(hash));
        let edit = |lines: std::ops::Range<u32>| Edit {
            file: file.name.clone(),
            line: lines.start,
            lines: lines.end - lines.start,
            text: excerpt(lines.filter_map(|line| file.line(line)).find(|text| !text.trim().is_empty())),
        };
        earlier.into_iter().flat_map(|earlier| file.edits_since(earlier)).take(MAX_EDITS).map(edit).collect()
    }
}
