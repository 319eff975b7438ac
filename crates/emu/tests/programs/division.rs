//! The manuals describe the division helpers loosely. What is certain is that together they divide exactly.

use wavesmith_amdgpu_isa::Chip;
use wavesmith_emu::{Lds, Machine, Memory, Options, Wave};

use super::{Line, program, setup, words};

/// `divide` takes and gives bits, and `canonical` makes all NaNs one.
fn check(sequence: usize, bits: u32, fraction: u32, divide: fn(u64, u64) -> u64, canonical: fn(u64) -> u64) {
    let text = include_str!("division.s").split(".test ").nth(sequence).unwrap();
    let lines: Vec<Line> = text.trim_end().lines().skip(1).map(Line::parse).collect();
    let setup = setup(Chip::GFX1030, 64);
    let program = program(setup, words(&lines));
    let mut rng = fastrand::Rng::with_seed(1);
    let top = (1 << (bits - fraction - 1)) - 1;
    let mut operand = || {
        let exponent = [rng.u64(..=top), rng.u64(..=top), rng.u64(..3), top - rng.u64(..4), top / 2][rng.usize(..5)];
        (rng.u64(..2) * (top + 1) + exponent) << fraction
            | rng.u64(..1 << fraction) >> (rng.u32(..4) / 3 * rng.u32(..60))
    };
    for _ in 0..300 {
        let pairs: [[u64; 2]; 64] = std::array::from_fn(|_| [operand(), operand()]);
        let mut wave = [Wave::new(setup, String::new())];
        for register in 0..4 {
            wave[0].vgprs[2 + register] = pairs.map(|pair| (pair[register / 2] >> (register % 2 * 32)) as u32);
        }
        Machine { memory: &Memory::new(), options: &Options::default() }
            .run(&program, &mut wave, &mut Lds::new(0))
            .unwrap();
        for (lane, [a, b]) in pairs.into_iter().enumerate() {
            let quotient = u64::from(wave[0].vgprs[6][lane]) | u64::from(wave[0].vgprs[7][lane]) << 32;
            assert_eq!(canonical(quotient), canonical(divide(a, b)), "{a:#x} / {b:#x}");
        }
    }
}

#[test]
fn floats_divide_as_on_the_host() {
    let divide = |a, b| (f32::from_bits(a as u32) / f32::from_bits(b as u32)).to_bits().into();
    check(1, 32, 23, divide, |bits| if f32::from_bits(bits as u32).is_nan() { u64::MAX } else { bits & 0xffff_ffff });
}

#[test]
fn doubles_divide_as_on_the_host() {
    let divide = |a, b| (f64::from_bits(a) / f64::from_bits(b)).to_bits();
    check(2, 64, 52, divide, |bits| if f64::from_bits(bits).is_nan() { u64::MAX } else { bits });
}
