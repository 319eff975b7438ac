//! The figures that are compared with a baseline, the weightiest first.

use serde::{Deserialize, Serialize};
use wavesmith::Statistics;

macro_rules! metrics {
    ($($name:ident)*) => {
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub struct Figures { $($name: u64,)* }

        impl Figures {
            pub fn of(cost: &Statistics) -> Self {
                Self { $($name: cost.$name.into(),)* }
            }

            /// In the order of [`NAMES`].
            pub fn values(&self) -> [u64; NAMES.len()] {
                [$(self.$name),*]
            }
        }
    };
}

metrics! {
    waves_per_simd vgpr_spills scratch_bytes sgpr_spills cycles instructions vgprs sgprs lds_bytes code_bytes
    valu salu vmem smem
}

/// The one metric of which more is better.
pub const WAVES: usize = 0;

/// How much worse a metric has become. An improvement is negative.
pub fn loss(metric: usize, before: u64, after: u64) -> f64 {
    let growth = after as f64 - before as f64;
    if metric == WAVES { -growth } else { growth }
}

/// A change as a signed percentage, or nothing where there is none to give.
pub fn percentage(before: u64, after: u64) -> String {
    if before == after || before == 0 {
        return String::new();
    }
    format!("{:+.1}%", 100.0 * (after as f64 - before as f64) / before as f64)
}
