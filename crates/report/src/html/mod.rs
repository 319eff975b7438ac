//! The static report: an index with the table, and a script file for each shader's code and each source text.
//!
//! The page loads those as they are needed, which a browser allows even from `file:`. They are named after their
//! content, so variants share them, and an older index stays whole until the new one replaces it.

use serde::Serialize;
use serde_json::json;
use wavesmith::Shader;
use wavesmith::isa::{Paths, Unit};

use crate::metric::{Figures, NAMES};
use crate::report::json;
use crate::sources::content_hash;
use crate::{Comparison, Report, Row, Sources};

pub const INDEX: &str = "index.html";
/// The folder of the parts, beside the index.
pub const PARTS: &str = "parts";

/// A file in the folder [`PARTS`].
pub struct Part {
    pub name: String,
    pub text: String,
}

impl Part {
    fn new(content: &impl Serialize) -> Self {
        let content = json(content);
        let name = content_hash(content.as_bytes()) + ".js";
        Self { text: format!("receivePart({}, {content});\n", json(&name)), name }
    }

    /// Whether a file could be a part, of this report or an earlier one.
    pub fn is_name(name: &str) -> bool {
        name.strip_suffix(".js")
            .is_some_and(|hash| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }
}

/// One part for each file.
pub fn source_parts(sources: &Sources) -> Vec<Part> {
    sources.files.iter().map(|file| Part::new(&file.text)).collect()
}

/// All that the page shows of one shader. `texts` are the [`source_parts`] of `sources`.
pub fn shader_part(row: &Row, shader: &Shader, sources: &Sources, texts: &[Part]) -> Part {
    let notes = &shader.annotations;
    // The files with text, and then those that only locations name.
    let mut files: Vec<_> =
        sources.files.iter().zip(texts).map(|(file, part)| (&*file.name, Some(&part.name))).collect();
    let mut number = |name| match sources.named(name).and_then(|file| sources.files.element_offset(file)) {
        Some(known) => known,
        None => {
            files.push((name, None));
            files.len() - 1
        }
    };
    let numbers: Vec<usize> = notes.files.iter().map(|name: &String| number(name)).collect();
    let place = |at: Option<wavesmith::ir::Location>| at.map(|at| (numbers[at.file as usize], at.line));
    let lines = shader.lines();
    let code = lines.iter().map(|line| {
        let span = notes.at(line.dwords.start).copied().unwrap_or_default();
        (
            4 * line.dwords.start,
            &line.label,
            &line.text,
            line.unit.map(Unit::name),
            span.vgprs,
            span.sgprs,
            place(span.location),
        )
    });
    let warnings =
        notes.warnings.iter().map(|warning| (warning.kind.name(), &warning.message, place(warning.location)));
    let edits = row.change.iter().flat_map(|change| &change.edits);
    let edits = edits.map(|edit| (files.iter().position(|file| file.0 == edit.file), edit.line, edit.lines));
    let Paths { shortest, longest, has_loops } = row.paths.unwrap_or_else(|| shader.paths());
    let paths = Unit::ALL.map(|unit| (unit.name(), shortest[unit as usize], longest[unit as usize]));
    let peak = notes.peak().and_then(|peak| lines.iter().position(|line| notes.at(line.dwords.start) == Some(peak)));
    let next_wave = row.cost.next_wave;
    Part::new(&json!({
        "files": files,
        "code": code.collect::<Vec<_>>(),
        "peak": peak.unwrap_or(0),
        "warnings": warnings.collect::<Vec<_>>(),
        "edits": edits.collect::<Vec<_>>(),
        "paths": paths,
        "hasLoops": has_loops,
        "advice": next_wave.map(|next| next.to_string()),
        "goal": next_wave.filter(|next| next.fewer_vgprs > 0).map(|next| (row.cost.vgprs.saturating_sub(next.fewer_vgprs), next.waves_per_simd)),
        "positionOnly": row.position_only.map(|cost| Figures::of(&cost).values()),
    }))
}

/// `parts` names the [`shader_part`] of each row.
pub fn index(report: &Report, parts: &[String], comparison: Option<&Comparison>) -> String {
    let shaders = report.shaders.iter().zip(parts).map(|(row, part)| {
        let change = row.change.as_ref();
        json!({
            "name": row.name,
            "part": part,
            "wave": row.wave,
            "limit": row.cost.limited_by,
            "warnings": row.warnings.len(),
            "figures": Figures::of(&row.cost).values(),
            "before": change.map(|change| change.before.values()),
            "verdict": change.map(|change| change.verdict),
            "over": change.map(|change| change.over.keys().collect::<Vec<_>>()).unwrap_or_default(),
        })
    });
    let data = json!({
        "abi": Report::ABI,
        "folder": PARTS,
        "metrics": NAMES,
        "shaders": shaders.collect::<Vec<_>>(),
        "errors": report.errors,
        "comparison": comparison.map(|comparison| json!({
            "counts": comparison.counts(),
            "failure": comparison.failure(),
            "totals": comparison.totals,
            "removed": comparison.removed,
        })),
    });
    format!(
        include_str!("index.html"),
        style = include_str!("report.css"),
        // Only `<` can end a script element or start a comment in it.
        data = json(&data).replace('<', "\\u003c"),
        script = [
            include_str!("widgets.js"),
            include_str!("overview.js"),
            include_str!("shader.js"),
            include_str!("main.js")
        ]
        .concat(),
    )
}
