//! Benchmarks and checks against outside tools.

fn main() {}
