//! What ties machine code to its source: each instruction's line, the registers live there, and warnings.
//!
//! Instructions only carry a note of their origin, which nothing reads until the code is final. So a shader gets the
//! same code with and without source lines.

use wavesmith_ir::{Body, Location, Value};
use wavesmith_opt::{Warning, WarningKind, find_warnings};

use crate::ApiStage;
use crate::codegen::Usage;
use crate::finish::Assembly;

#[derive(Clone, PartialEq, Debug, Default)]
pub struct Annotations {
    /// The source files that locations name.
    pub files: Vec<String>,
    /// They cover the code, in order.
    pub spans: Vec<Span>,
    pub warnings: Vec<Warning>,
    /// For a fragment shader: the share of its estimated cost at each [`Rate`](wavesmith_opt::split::Rate).
    pub rates: Option<[f64; 5]>,
}

/// The instructions that start between the end of the span before and `end`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Span {
    /// In dwords.
    pub end: u32,
    /// `None` for launch code, and in a module without lines.
    pub location: Option<Location>,
    /// The registers whose values are needed, as the allocator counted them.
    pub vgprs: u32,
    pub sgprs: u32,
}

impl Annotations {
    /// The span of the instruction that starts at a dword.
    pub fn at(&self, dword: usize) -> Option<&Span> {
        self.spans.get(self.spans.partition_point(|span| span.end as usize <= dword))
    }

    /// Where the most VGPRs are first live, preferring code that has a line.
    pub fn peak(&self) -> Option<&Span> {
        self.highest(|span| span.vgprs)
    }

    /// A location as `file:line`.
    pub fn place(&self, location: Location) -> String {
        format!("{}:{}", self.files[location.file as usize], location.line)
    }

    fn highest(&self, registers: fn(&Span) -> u32) -> Option<&Span> {
        self.spans.iter().rev().max_by_key(|span| (registers(span), span.location.is_some()))
    }

    pub(crate) fn trace(&mut self, lowered: &Body, origins: &[(Value, [u32; 2])], assembly: &Assembly, ends: &[u32]) {
        let (mut span, mut traced) = (Span::default(), Value::NONE);
        if let Some(&(_, [sgprs, vgprs])) = origins.first() {
            (span.sgprs, span.vgprs) = (sgprs, vgprs);
        }
        for (inst, &end) in assembly.insts.iter().zip(ends) {
            // An instruction with no origin, such as a branch, goes with the one before.
            if let Some(&(source, [sgprs, vgprs])) = origins.get(inst.origin.0 as usize) {
                (span.sgprs, span.vgprs) = (sgprs, vgprs);
                if source != traced && source != Value::NONE {
                    (span.location, traced) = (lowered.location(source).filter(|at| at.line > 0), source);
                }
            }
            match self.spans.last_mut() {
                Some(last) if *last == span => last.end = end,
                _ => self.spans.push(Span { end, ..span }),
            }
            span.end = end;
        }
    }

    /// `stages` are the code before lowering, which still has the shader's own names and operations.
    pub(crate) fn explain<'a>(&mut self, stages: impl Iterator<Item = ApiStage<'a>>, usage: &Usage) {
        self.warnings = stages.flat_map(|stage| find_warnings(stage.decls, stage.function)).collect();
        let banks = [
            (usage.vgpr_spills, "VGPRs", "scratch memory", self.peak().copied()),
            (usage.sgpr_spills, "SGPRs", "lanes of VGPRs", self.highest(|span| span.sgprs).copied()),
        ];
        for (_, bank, refuge, peak) in banks.into_iter().filter(|&(spills, ..)| spills > 0) {
            let message = format!("the {bank} run out here, so values are spilled to {refuge}");
            self.warnings.push(Warning {
                kind: WarningKind::Spill,
                message,
                location: peak.and_then(|at| at.location),
            });
        }
    }
}
