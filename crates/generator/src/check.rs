//! Compares the optimised IR on the interpreter, and the machine code on the emulator, with the unsimplified program.

use crate::Program;
use crate::program::{INPUT_WORDS, OWN_WORDS, WORKGROUPS};
use std::panic::{AssertUnwindSafe, catch_unwind};
use wavesmith::spirv::{ReadOptions, Reader, write};
use wavesmith::{Abi, Chip, Compiler, SpirvOptions, Wave};
use wavesmith_ir::interpret::{Interpreter, Options, SimpleHost};
use wavesmith_ir::{Builder, Error, Module, Rebuilder, Target, Workspace, verify};
use wavesmith_opt::Optimizer;
use wavesmith_runner::emu::Memory;
use wavesmith_runner::{Binding, Buffer, Device, Emulator, Job, Resource, Shader, Work};

const GROUPS: [u32; 3] = [WORKGROUPS, 1, 1];

/// A program that gave a wrong result or an error, cut down as far as it still does.
pub struct Failure {
    pub seed: u64,
    pub error: Error,
    pub module: Module,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "seed {}: {}\n{}", self.seed, self.error, self.module)
    }
}

/// Tries the program of one seed on gfx1100 and on a chip of the generation that the seed picks.
pub fn check(seed: u64) -> Result<(), Box<Failure>> {
    let picked = Chip::OF_EACH_GENERATION[(seed % Chip::OF_EACH_GENERATION.len() as u64) as usize];
    check_on(seed, &[Chip::GFX1100, if picked == Chip::GFX1100 { Chip::GFX1030 } else { picked }])
}

/// Tries the program of one seed on the interpreter and on `chips`, at each of their wave sizes.
pub fn check_on(seed: u64, chips: &[&'static Chip]) -> Result<(), Box<Failure>> {
    let program = Program::generate(seed);
    for wave in [Wave::W32, Wave::W64] {
        let able = chips.iter().filter(|chip| chip.waves().contains(&wave)).map(|&chip| Some(chip));
        let chips: Vec<Machine> = std::iter::once(None).chain(able).collect();
        if chips.len() > 1
            && let Err((chip, error)) = run_on(&program, &chips, wave)
        {
            let small = program.shrink(|program| run_on(program, &[chip], wave).is_err());
            let error = run_on(&small, &[chip], wave).err().map_or(error, |(_, error)| error);
            return Err(Box::new(Failure { seed, error, module: small.module() }));
        }
    }
    Ok(())
}

/// What runs a program: a chip's emulator, or with no chip the interpreter.
type Machine = Option<&'static Chip>;

fn run_on(program: &Program, chips: &[Machine], wave: Wave) -> Result<(), (Machine, Error)> {
    let case = Case::new(program, wave.lanes()).map_err(|error| (None, error))?;
    chips.iter().try_for_each(|&chip| run(&case, program.seed, chip, wave).map_err(|error| (chip, error)))
}

/// The seed picks the ABI, and whether to force spills.
fn run(case: &Case, seed: u64, chip: Machine, wave: Wave) -> Result<(), Error> {
    let attempt = || {
        let Some(chip) = chip else { return check_optimizer(case).and_then(|()| check_spirv_output(case)) };
        let mut emulator = Emulator::new(chip, wave, if seed.is_multiple_of(2) { Abi::Vulkan } else { Abi::Hsa });
        emulator.compiler.force_spills = seed.is_multiple_of(3);
        let wavesmith::Options { abi, force_spills, .. } = emulator.compiler;
        let blame = |error| Error::new(format!("{} {wave:?} {abi:?}, force_spills {force_spills}: {error}", chip.name));
        check_machine_code(case, &emulator).map_err(blame)
    };
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| Err(Error::new("the compiler panicked")))
}

/// A program with its input, and the output that it must give.
struct Case {
    module: Module,
    subgroup_size: u32,
    input: Vec<u8>,
    /// The output buffer starts as this many zeros.
    expected: Vec<u8>,
}

impl Case {
    fn new(program: &Program, subgroup_size: u32) -> Result<Self, Error> {
        let mut rng = fastrand::Rng::with_seed(program.seed);
        let word = |_| ((rng.i32(..) >> [0, 0, 16, 27][rng.usize(..4)]) as u32).to_le_bytes();
        let input = (0..INPUT_WORDS).flat_map(word).collect();
        let expected = vec![0; (4 * OWN_WORDS * (WORKGROUPS * program.workgroup_size + 1)) as usize];
        let mut case = Self { module: program.module(), subgroup_size, input, expected };
        case.expected = case.interpret(&case.module)?;
        Ok(case)
    }

    fn interpret(&self, module: &Module) -> Result<Vec<u8>, Error> {
        let (output, undefined_use) = self.interpret_leniently(module)?;
        undefined_use.map_or(Ok(output), Err)
    }

    /// Also gives the first use of a value that the interpreter takes for undefined.
    fn interpret_leniently(&self, module: &Module) -> Result<(Vec<u8>, Option<Error>), Error> {
        let buffers = vec![self.input.clone(), vec![0; self.expected.len()]];
        let mut host = SimpleHost { buffers, ..SimpleHost::default() };
        let mut interpreter = Interpreter::new(&module.decls, &module.functions[0], Options::new(self.subgroup_size))?;
        interpreter.dispatch(&mut host, GROUPS)?;
        Ok((host.buffers.swap_remove(1), interpreter.report().undefined_use.clone()))
    }

    /// Names the first word of `output` that is wrong.
    fn compare(&self, output: &[u8]) -> Result<(), Error> {
        let [actual, expected] =
            [output, &self.expected].map(|bytes| bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        let Some((index, (actual, expected))) = (0..).zip(actual.zip(expected)).find(|(_, pair)| pair.0 != pair.1)
        else {
            return Ok(());
        };
        let (invocation, word) = (index / OWN_WORDS, index % OWN_WORDS);
        Err(Error::new(format!("word {word} of invocation {invocation} is {actual:#x}, not {expected:#x}")))
    }
}

/// Optimises the program for SPIR-V and for a machine, as the pipeline would.
fn check_optimizer(case: &Case) -> Result<(), Error> {
    let (workspace, optimizer) = (&mut Workspace::default(), &mut Optimizer::default());
    for target in [Target::machine(case.subgroup_size), Target::SPIRV] {
        let Module { mut decls, mut functions } = case.module.clone();
        let mut function = functions.remove(0);
        // The second copy stands for a back end's lowering.
        for is_first in [true, false] {
            let mut b = Builder::new(workspace, &mut decls, function.entry, target);
            Rebuilder::new(&mut b, &function.body).run(&mut ())?;
            function = b.finish();
            if is_first {
                function = optimizer.optimize(workspace, &mut decls, function, target);
            }
            verify(&decls, &function, target)?;
        }
        optimizer.remove_dead_code(&decls, &mut function.body);
        let optimized = Module { decls, functions: vec![function] };
        let blame = |error| Error::new(format!("{error}, once optimised to:\n{optimized}"));
        case.interpret(&optimized).and_then(|output| case.compare(&output)).map_err(blame)?;
    }
    Ok(())
}

/// Sends the program through `opt`, and reads what that writes.
fn check_spirv_output(case: &Case) -> Result<(), Error> {
    let output = SpirvOptions { preserve_bindings: true, ..SpirvOptions::default() };
    let optimized = Compiler::new().optimize(&write(&case.module)?, &wavesmith::Options::default(), &output)?;
    optimized.warnings.iter().try_for_each(|warning| Err(Error::new(warning)))?;
    let reading = ReadOptions::new(Target { simplify: false, ..Target::SPIRV });
    let module = Reader::default().read(&optimized.words, &reading, &mut Workspace::default())?;
    let blame = |error| Error::new(format!("{error}, once written as:\n{module}"));
    // A far exit's results are undefined on other paths, and the interpreter takes even `true || undefined` for undefined.
    case.interpret_leniently(&module).and_then(|(output, _)| case.compare(&output)).map_err(blame)
}

/// Goes through SPIR-V, so the writer and the reader are tried too.
fn check_machine_code(case: &Case, emulator: &Emulator) -> Result<(), Box<dyn std::error::Error>> {
    let spirv = write(&case.module)?.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut memory = Memory::new();
    let buffers = [&case.input, &vec![0; case.expected.len()]]
        .map(|bytes| Buffer { address: memory.allocate(bytes), size: bytes.len() as u32 });
    let bind = |(binding, buffer)| Binding { set: 0, binding, elements: vec![Resource::StorageBuffer(buffer)] };
    let work = Work::Dispatch { shader: Shader::new(spirv), groups: GROUPS };
    let job = Job { work, bindings: (0..).zip(buffers).map(bind).collect(), push_constants: Vec::new() };
    emulator.run(&job, &mut memory)?;
    Ok(case.compare(&memory.read_vec(buffers[1].address, case.expected.len())?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_programs_give_the_same_words_everywhere() {
        // 1258 has an undefined result once written, and 4959 spills scalars to more VGPRs than a forced spill leaves.
        for seed in (0..20).chain([1258, 4959]) {
            check(seed).unwrap_or_else(|failure| panic!("{failure}"));
        }
    }

    #[test]
    fn spilling_vectors_may_make_scalars_spill_too() {
        check_on(35670, &[Chip::GFX1030]).unwrap_or_else(|failure| panic!("{failure}"));
    }

    #[test]
    fn a_wrong_word_is_named() {
        let case = Case::new(&Program::generate(1), 32).unwrap();
        let mut output = case.expected.clone();
        output[4 * OWN_WORDS as usize + 4] ^= 1;
        assert!(case.compare(&output).unwrap_err().message.starts_with("word 1 of invocation 1 is"));
    }

    #[test]
    fn shrinking_leaves_only_what_the_fault_needs() {
        let has_atomic = |program: &Program| program.module().to_string().contains("atomic");
        let program = (0..).map(Program::generate).find(|program| program.body.len() > 5 && has_atomic(program));
        let small = program.unwrap().shrink(has_atomic);
        assert!(small.body.len() == 1 && small.body[0].operands.iter().all(|operand| operand.operands.is_empty()));
    }
}
