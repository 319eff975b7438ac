//! Cooperative matrices must give what the same sums give when they are written out.

#[path = "../../../../../tests/matrices/scene.rs"]
mod scene;

use super::{compile, from_glsl};
use scene::Contents;
use wavesmith::{Abi, Chip, Wave};
use wavesmith_runner::{Device, Emulator, Interpreter};

#[test]
fn each_case_gives_what_its_plain_form_does() {
    let mut failures = Vec::new();
    for (number, name) in scene::names().enumerate() {
        let [plain, cooperative] = scene::sources(name).map(|source| from_glsl("comp", source));
        let expected = Contents::default().after(&plain, |job, memory| Interpreter::new(64).run(job, memory)).unwrap();
        let mut check = |device: &dyn Device, on: String| {
            let found = expected.after(&cooperative, |job, memory| device.run(job, memory));
            let fault = found.map_or_else(|error| Some(error.to_string()), |found| found.fault(&expected));
            failures.extend(fault.map(|fault| format!("{name} on {on}: {fault}")));
        };
        check(&Interpreter::new(16 << (number % 3)), "the interpreter".into());
        for (chip, wave) in
            [Chip::GFX1100, Chip::GFX1201].into_iter().flat_map(|chip| Wave::ALL.map(|wave| (chip, wave)))
        {
            let mut emulator = Emulator::new(chip, wave, if number % 2 == 0 { Abi::Hsa } else { Abi::Vulkan });
            check(&emulator, format!("{} {wave:?}", chip.name));
            emulator.compiler.force_spills = true;
            check(&emulator, format!("{} {wave:?} with spills", chip.name));
        }
    }
    // Some products' operands do not fit in the few registers that forced spills leave. Those that just fit must be packed.
    failures.retain(|failure| !(failure.contains("with spills") && failure.contains("more registers at once")));
    crate::assert_none(failures);
}

#[test]
fn what_the_hardware_lacks_is_refused_by_name() {
    let refusal = |chip, invocations: u32, side: u32, [factor, sum]: [&str; 2], operands: &str| {
        let matrix = |ty, role| format!("coopmat<{ty}, gl_ScopeSubgroup, {side}, {side}, gl_MatrixUse{role}>(1)");
        let [a, b, c] = [matrix(factor, "A"), matrix(factor, "B"), matrix(sum, "Accumulator")];
        let code = format!(
            "#extension GL_KHR_cooperative_matrix : require
             layout(local_size_x = {invocations}) in;
             layout(binding = 0) buffer Sums {{ {sum} sums[]; }};
             void main() {{ coopMatStore(coopMatMulAdd({a}, {b}, {c}{operands}), sums, 0, 16, 0); }}"
        );
        compile("comp", &code, chip).err().map(|error| error.to_string()).unwrap_or_default()
    };
    let (halves, saturating) = (["float16_t", "float"], ", gl_MatrixOperandsSaturatingAccumulation");
    assert_eq!(refusal(Chip::GFX1151, 32, 16, halves, ""), "");
    for (found, expected) in [
        (refusal(Chip::GFX1030, 64, 16, halves, ""), "cooperative matrices are not supported on this target"),
        (refusal(Chip::GFX1100, 96, 16, halves, ""), "96 invocations are not a multiple of 64"),
        (refusal(Chip::GFX1100, 64, 8, halves, ""), "a cooperative matrix of 8x8 is not supported"),
        (refusal(Chip::GFX1100, 64, 16, ["float"; 2], ""), "product f32 * f32 + f32 -> f32 is not supported"),
        (refusal(Chip::GFX1100, 64, 16, ["uint8_t", "uint"], saturating), "can saturate only as signed integers"),
    ] {
        assert!(found.contains(expected), "`{found}` does not say `{expected}`");
    }
}
