//! How much worse each figure of a shader may become.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::metric::{self, NAMES};

/// A shader may lose no wave, gain no spill or scratch memory, and grow by a twentieth.
const DEFAULTS: [&str; 6] =
    ["waves_per_simd=0", "vgpr_spills=0", "sgpr_spills=0", "scratch_bytes=0", "instructions=5%", "cycles=5%"];

/// Written as `METRIC=N`, `METRIC=N%` or `METRIC=off`, where the metric may be `all`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Threshold {
    metric: Option<usize>,
    allowance: Allowance,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Allowance {
    Off,
    Amount(u64),
    Percent(f64),
}

#[derive(Clone, Debug)]
pub struct Thresholds([Allowance; NAMES.len()]);

impl FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, limit) = text.split_once('=').ok_or("expected METRIC=N, METRIC=N% or METRIC=off")?;
        let (name, limit) = (name.trim(), limit.trim());
        let metric = NAMES.iter().position(|known| *known == name);
        if metric.is_none() && name != "all" {
            return Err(format!("the metrics are {} and all", NAMES.join(", ")));
        }
        let allowance = match limit.strip_suffix('%') {
            _ if limit == "off" => Some(Allowance::Off),
            Some(percent) => {
                percent.trim().parse().ok().filter(|n| (0.0..f64::INFINITY).contains(n)).map(Allowance::Percent)
            }
            None => limit.parse().ok().map(Allowance::Amount),
        };
        Ok(Self {
            metric,
            allowance: allowance.ok_or("the limit is a whole number, a percentage such as 2.5%, or off")?,
        })
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self([Allowance::Off; NAMES.len()]).with(&DEFAULTS.map(|text| text.parse().expect("it is well formed")))
    }
}

impl Thresholds {
    /// Later ones win.
    pub fn with(mut self, thresholds: &[Threshold]) -> Self {
        for &Threshold { metric, allowance } in thresholds {
            self.0[metric.map_or(0..NAMES.len(), |metric| metric..metric + 1)].fill(allowance);
        }
        self
    }

    /// The allowance that a change exceeds, if it does.
    pub(crate) fn exceeded(&self, metric: usize, before: u64, after: u64) -> Option<Allowance> {
        let loss = metric::loss(metric, before, after);
        Some(self.0[metric]).filter(|&allowance| match allowance {
            Allowance::Off => false,
            Allowance::Amount(amount) => loss > amount as f64,
            Allowance::Percent(percent) => 100.0 * loss > percent * before as f64,
        })
    }
}

impl Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Off => write!(f, "off"),
            Self::Amount(amount) => write!(f, "{amount}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fails(thresholds: &[&str], name: &str, before: u64, after: u64) -> bool {
        let thresholds: Vec<Threshold> = thresholds.iter().map(|text| text.parse().unwrap()).collect();
        let metric = NAMES.iter().position(|known| *known == name).unwrap();
        Thresholds::default().with(&thresholds).exceeded(metric, before, after).is_some()
    }

    #[test]
    fn a_change_fails_only_beyond_its_limit() {
        assert_eq!([15, 16, 17].map(|waves| fails(&[], "waves_per_simd", 16, waves)), [true, false, false]);
        assert_eq!([50, 105, 106].map(|count| fails(&[], "instructions", 100, count)), [false, false, true]);
        assert_eq!([12, 13].map(|count| fails(&["vgprs=4"], "vgprs", 8, count)), [false, true]);
        assert!(fails(&["vmem=50%"], "vmem", 0, 1) && !fails(&[], "vmem", 0, 1));
        assert!(!fails(&["all=off"], "waves_per_simd", 16, 1) && fails(&["all=off", "cycles=0"], "cycles", 9, 10));
    }

    #[test]
    fn a_doubtful_limit_is_refused() {
        for text in ["cycles", "cycle=1", "cycles=", "cycles=1.5", "cycles=2,5%", "cycles=-1%", "cycles=nan%"] {
            assert!(text.parse::<Threshold>().is_err(), "{text}");
        }
    }
}
