//! Snapshot tests: each `.ir` file here names a pass, and holds its input and, after `---`, what it should give.
//!
//! The first line is `; run: PASS [OPTION]...`.
//!
//! | Pass | Does |
//! |---|---|
//! | `print` | nothing; with no `---`, the input must print as itself |
//! | `verify` | lists what the verifier says of each function |
//! | `copy` | rebuilds with simplification off |
//! | `simplify` | rebuilds, and removes dead code |
//! | `place` | the same, and rebuilds with values moved towards their uses |
//! | `optimize` | rebuilds, and runs the optimiser |
//! | `position` | optimises, and makes the position-only variant |
//! | `depth` | optimises, and keeps what decides depth; `coverage` asks for alpha to coverage |
//! | `link` | optimises, and links each function with the next; `check` gives only the messages |
//! | `rates` | optimises, and gives the rate of each output |
//! | `coarse`, `pixel` | optimises, and takes that phase off |
//!
//! The target is SPIR-V, unless the option `wave32` or `wave64` asks for a machine's scalar form. Ranges are left out of
//! the result without the option `ranges`. `UPDATE_SNAPSHOTS=1 cargo test` rewrites what follows `---`, for review.

mod linking;
mod splitting;

use libtest_mimic::{Arguments, Failed, Trial};
use std::path::Path;
use wavesmith_ir::{Builder, Function, Module, Rebuilder, Target, Workspace, verify};
use wavesmith_opt::{Optimizer, Placement};

const DIVIDER: &str = "\n---\n";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots");
    let files = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let trials = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "ir"))
        .map(|path| Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || check(&path)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(path)?.replace("\r\n", "\n");
    let (input, expected) = text.split_once(DIVIDER).unwrap_or((text.trim_end(), ""));
    let command = input.lines().next().and_then(|line| line.strip_prefix("; run:")).ok_or("no `; run:` line")?;
    let actual = run(&command.split_whitespace().collect::<Vec<_>>(), input.parse()?)?;
    let is_own_input = || actual.lines().eq(input.lines().filter(|line| !line.starts_with(';')));
    if actual == expected || (command.trim() == "print" && expected.is_empty() && is_own_input()) {
        return Ok(());
    }
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        return Ok(std::fs::write(path, format!("{input}{DIVIDER}{actual}"))?);
    }
    Err(format!("expected:\n{expected}\nbut got:\n{actual}\nUPDATE_SNAPSHOTS=1 accepts the change").into())
}

fn run(command: &[&str], mut module: Module) -> Result<String, Failed> {
    let (&pass, options) = command.split_first().ok_or("no pass is named")?;
    let mut target = Target::SPIRV;
    for &option in options {
        match option {
            "wave32" => target = Target::machine(32),
            "wave64" => target = Target::machine(64),
            "ranges" | "coverage" | "check" => {}
            _ => return Err(format!("unknown option `{option}`").into()),
        }
    }
    if pass == "verify" {
        let verdict = |function: &Function| {
            let verdict =
                verify(&module.decls, function, target).map_or_else(|error| error.message, |()| "valid".into());
            format!("{}: {verdict}\n", function.entry.name)
        };
        return Ok(module.functions.iter().map(verdict).collect());
    }
    for function in std::mem::take(&mut module.functions) {
        verify(&module.decls, &function, Target::SPIRV)?;
        let function = transform(pass, &mut module, function, target)?;
        verify(&module.decls, &function, target)
            .map_err(|error| format!("{error}\n{:#}", function.display(&module.decls)))?;
        module.functions.push(function);
    }
    if options.contains(&"check") {
        return Ok(linking::messages(&module));
    }
    if pass == "rates" {
        return Ok(splitting::rates(&module));
    }
    splitting::edit(pass, &mut module, target)?;
    linking::edit(pass, options, &mut module, target)?;
    let text = module.to_string();
    if text.parse::<Module>()?.to_string() != text {
        return Err(format!("this does not survive parsing:\n{text}").into());
    }
    let keeps_ranges = pass == "print" || options.contains(&"ranges");
    Ok(if keeps_ranges { text } else { text.lines().map(|line| without_range(line).to_owned() + "\n").collect() })
}

fn without_range(line: &str) -> &str {
    &line[..line.find(" in [").or(line.find(" bits ")).unwrap_or(line.len())]
}

fn transform(pass: &str, module: &mut Module, function: Function, target: Target) -> Result<Function, Failed> {
    let (workspace, decls) = (&mut Workspace::default(), &mut module.decls);
    if pass == "print" {
        return Ok(function);
    }
    let mut b = Builder::new(workspace, decls, function.entry, Target { simplify: pass != "copy", ..target });
    Rebuilder::new(&mut b, &function.body).run(&mut ())?;
    let mut function = b.finish();
    match pass {
        "copy" => {}
        "simplify" => Optimizer::default().remove_dead_code(decls, &mut function.body),
        "place" => {
            Optimizer::default().remove_dead_code(decls, &mut function.body);
            let mut placement = Placement::default();
            placement.plan(decls, &function);
            let mut b = Builder::new(workspace, decls, function.entry, target);
            Rebuilder::new(&mut b, &function.body).moving(&placement.moves).run(&mut ())?;
            function = b.finish();
        }
        "optimize" | "position" | "depth" | "link" | "rates" | "coarse" | "pixel" => {
            function = Optimizer::default().optimize(workspace, decls, function, target)
        }
        _ => return Err(format!("unknown pass `{pass}`").into()),
    }
    Ok(function)
}
