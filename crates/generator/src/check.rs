//! Compares the optimiser's work with the unsimplified program, on the interpreter.

use crate::Program;
use crate::program::{INPUT_WORDS, OWN_WORDS, WORKGROUPS};
use wavesmith_ir::interpret::{Interpreter, Options, SimpleHost};
use wavesmith_ir::{Builder, Error, Module, Rebuilder, Target, Workspace, verify};
use wavesmith_opt::Optimizer;

/// A program with its input, and the output that it must give.
pub struct Case {
    pub module: Module,
    pub groups: [u32; 3],
    pub subgroup_size: u32,
    pub input: Vec<u8>,
    /// The output buffer starts as this many zeros.
    pub expected: Vec<u8>,
}

impl Case {
    pub fn new(program: &Program, subgroup_size: u32) -> Result<Self, Error> {
        let mut rng = fastrand::Rng::with_seed(program.seed);
        let word = |_| ((rng.i32(..) >> [0, 0, 16, 27][rng.usize(..4)]) as u32).to_le_bytes();
        let input = (0..INPUT_WORDS).flat_map(word).collect();
        let expected = vec![0; (4 * OWN_WORDS * (WORKGROUPS * program.workgroup_size + 1)) as usize];
        let mut case = Self { module: program.module(), groups: [WORKGROUPS, 1, 1], subgroup_size, input, expected };
        case.expected = case.interpret(&case.module)?;
        Ok(case)
    }

    fn interpret(&self, module: &Module) -> Result<Vec<u8>, Error> {
        let buffers = vec![self.input.clone(), vec![0; self.expected.len()]];
        let mut host = SimpleHost { buffers, ..SimpleHost::default() };
        let mut interpreter = Interpreter::new(&module.decls, &module.functions[0], Options::new(self.subgroup_size))?;
        interpreter.dispatch(&mut host, self.groups)?;
        interpreter.report().undefined_use.clone().map_or(Ok(host.buffers.swap_remove(1)), Err)
    }

    /// Names the first word of `output` that is wrong.
    pub fn compare(&self, output: &[u8]) -> Result<(), Error> {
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
pub fn check_optimizer(case: &Case) -> Result<(), Error> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn check(program: &Program) -> Result<(), Error> {
        check_optimizer(&Case::new(program, 32 << (program.seed % 2))?)
    }

    #[test]
    fn optimised_programs_give_the_same_words() {
        for seed in 0..std::env::var("SEEDS").map_or(60, |count| count.parse().unwrap()) {
            let program = Program::generate(seed);
            if check(&program).is_err() {
                let small = program.shrink(|program| check(program).is_err());
                panic!("seed {seed}: {}\n{}", check(&small).unwrap_err(), small.module());
            }
        }
    }

    #[test]
    fn shrinking_leaves_only_what_the_fault_needs() {
        let has_atomic = |program: &Program| program.module().to_string().contains("atomic");
        let program =
            (0..).map(Program::generate).find(|program| program.body.len() > 5 && has_atomic(program)).unwrap();
        let small = program.shrink(has_atomic);
        assert!(small.body.len() == 1 && small.body[0].operands.iter().all(|operand| operand.operands.is_empty()));
    }
}
