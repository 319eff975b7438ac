//! Cost reports: what `wavesmith stats` prints. `docs/reports.md` describes each form.
//!
//! A [`Row`] holds one compiled shader's figures, and a [`Report`] all of them. A [`Baseline`] is an earlier report. It
//! is compared with each row as that is made, so no source text or machine code is kept for the end.
//!
//! ```
//! use wavesmith_report::{Baseline, Report, Style, Thresholds};
//!
//! let earlier = r#"{"format": 1, "shaders": [{
//!     "file": "sky.frag", "entry": "main", "stage": "fragment", "gpu": "gfx1100", "waves_per_simd": 16,
//!     "vgpr_spills": 0, "scratch_bytes": 0, "sgpr_spills": 0, "cycles": 90, "instructions": 40, "vgprs": 8,
//!     "sgprs": 4, "lds_bytes": 0, "code_bytes": 200, "valu": 30, "salu": 2, "vmem": 0, "smem": 0}]}"#;
//! let baseline = Baseline::parse(earlier, "old.json".as_ref(), Thresholds::default())?;
//! let report = Report::default();
//! let comparison = baseline.conclude(&report);
//! assert!(comparison.summary(Style::Text).contains("1 removed"));
//! # Ok::<(), wavesmith::Error>(())
//! ```

mod baseline;
pub mod html;
mod metric;
mod report;
mod row;
mod sources;
mod spreadsheet;
mod style;

pub use baseline::{Baseline, Change, Comparison, Recalled, Recipe, Threshold, Thresholds};
pub use report::{Failure, Report};
pub use row::{Name, Remark, Row};
pub use sources::Sources;
pub use style::Style;
