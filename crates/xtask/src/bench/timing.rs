//! The one way in which both compilers are timed.

use std::time::Instant;

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

/// Repeats stop once they have used this many seconds.
const BUDGET: f64 = 1.0;

/// Seconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Time {
    pub wall: f64,
    /// Of the whole process, which has one thread at work. It leaves out the time given to other programs.
    pub cpu: f64,
}

/// The least time that `work` takes in `repeat` runs. Dropping its result is not counted.
pub fn least_of<T>(repeat: u32, mut work: impl FnMut() -> T) -> Time {
    let mut least = Time { wall: f64::INFINITY, cpu: f64::INFINITY };
    let deadline = cpu_seconds() + BUDGET;
    for _ in (0..repeat).take_while(|_| cpu_seconds() < deadline) {
        let (cpu, wall) = (cpu_seconds(), Instant::now());
        let result = std::hint::black_box(work());
        least = Time { wall: least.wall.min(wall.elapsed().as_secs_f64()), cpu: least.cpu.min(cpu_seconds() - cpu) };
        drop(result);
    }
    least
}

pub fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
