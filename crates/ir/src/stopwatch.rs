//! Time per pass. A pass that is worth watching ends with a call of [`Stopwatch::lap`].

use std::time::{Duration, Instant};

/// Costs one branch a lap until it is started.
#[derive(Default)]
pub struct Stopwatch {
    since: Option<Instant>,
    laps: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    /// Forgets the laps so far, and runs from now on if `running` is set.
    pub fn reset(&mut self, running: bool) {
        self.since = running.then(Instant::now);
        self.laps.clear();
    }

    /// Puts the time since the last lap down to `pass`.
    #[inline]
    pub fn lap(&mut self, pass: &'static str) {
        if let Some(since) = &mut self.since {
            let now = Instant::now();
            self.laps.push((pass, now - std::mem::replace(since, now)));
        }
    }

    pub fn laps(&self) -> &[(&'static str, Duration)] {
        &self.laps
    }
}
