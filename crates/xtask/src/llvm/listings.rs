//! Compiled shaders, on each target: the listing assembles to the same bytes, LLVM disassembles the ELF file to the
//! same instructions, and it reads a kernel's metadata and descriptor. Starting a tool costs more than a shader, so each takes
//! a batch.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection};
use rayon::prelude::*;
use wavesmith::{Abi, Compiler, Options, Shader};

use super::toolchain::{Toolchain, differences, instructions};
use crate::{shaders, tools};

const BATCH: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    shaders: shaders::Args,
    /// Accept, and count, a refusal whose message contains this text
    #[arg(long, value_name = "TEXT")]
    refusal: Option<String>,
    /// Links the files of each name that has a vertex shader, and leaves out the others
    #[arg(long)]
    link: bool,
    /// Checks only the targets whose names contain one of these, such as gfx900,gfx1030 or wave64
    #[arg(long, default_value = "")]
    target: String,
}

struct Compiled<'a> {
    path: &'a Path,
    shader: Shader,
    listing: String,
}

#[derive(Default)]
struct Tally {
    programs: usize,
    refused: usize,
    instructions: usize,
    faults: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let modules: Vec<_> =
        args.shaders.paths()?.par_iter().map(|path| shaders::Shader::load(path)).collect::<Result<_>>()?;
    let toolchains = super::toolchains(&args.target);
    let has_vertex_shader =
        |files: &&[shaders::Shader]| files.iter().any(|file| file.path.extension() == Some("vert".as_ref()));
    let units: Vec<&[shaders::Shader]> = match args.link {
        true => {
            let named = modules.chunk_by(|a, b| a.path.with_extension("") == b.path.with_extension(""));
            named.filter(|files| files.len() > 1).filter(has_vertex_shader).collect()
        }
        false => modules.chunks(1).collect(),
    };
    let jobs: Vec<_> =
        units.chunks(BATCH).flat_map(|batch| toolchains.iter().map(move |&tools| (batch, tools))).collect();
    let tallies: Vec<Tally> = jobs
        .par_iter()
        .map(|&(batch, toolchain)| check(batch, toolchain, args.refusal.as_deref()))
        .collect::<Result<_>>()?;
    super::verdict(&tallies.iter().flat_map(|tally| tally.faults.clone()).collect::<Vec<_>>())?;
    let total = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    let (programs, instructions) = (total(|tally| tally.programs), total(|tally| tally.instructions));
    ensure!(programs > 0, "every module was refused");
    let refused = total(|tally| tally.refused);
    println!("{programs} programs with {instructions} instructions agree with LLVM; {refused} are refused as expected");
    Ok(())
}

/// Each unit is one module, or those of a pipeline.
fn check(units: &[&[shaders::Shader]], toolchain: Toolchain, refusal: Option<&str>) -> Result<Tally> {
    let options = Options { gpu: toolchain.chip, wave: Some(toolchain.wave), ..Options::default() };
    let (mut compiler, mut tally, mut batch) = (Compiler::new(), Tally::default(), Vec::new());
    let mut fail = |path: &Path, fault: &str| tally.faults.push(format!("{}, {toolchain}: {fault}", path.display()));
    for unit in units {
        let (path, words) = (&unit[0].path, Vec::from_iter(unit.iter().map(|module| &*module.words)));
        let compiled = match words[..] {
            [alone] => compiler.compile(alone, &options),
            _ => compiler.compile_linked(&words, &options).map(|each| each.concat()).map_err(|link| link.error),
        };
        match compiled {
            Ok(shaders) => {
                batch.extend(shaders.into_iter().map(|shader| Compiled { path, listing: shader.listing(), shader }))
            }
            Err(error) if refusal.is_some_and(|text| error.message.contains(text)) => tally.refused += 1,
            Err(error) => fail(path, &error.to_string()),
        }
    }
    if batch.is_empty() {
        return Ok(tally);
    }
    let folder = tempfile::tempdir()?;
    let files: Vec<PathBuf> = (0..batch.len()).map(|index| folder.path().join(format!("{index}.elf"))).collect();
    batch.iter().zip(&files).try_for_each(|(compiled, file)| std::fs::write(file, compiled.shader.elf()))?;
    let disassembled = toolchain.can_disassemble().then(|| toolchain.disassemble(&files)).transpose()?;
    for (index, (compiled, notes)) in batch.iter().zip(metadata(&files, toolchain)?).enumerate() {
        let ours = instructions(&compiled.listing);
        tally.instructions += ours.len();
        let faults = disassembled.iter().flat_map(|theirs| differences(&ours, &theirs[index]));
        let faults = faults.chain(missing_metadata(&compiled.shader, &notes, toolchain));
        faults.for_each(|fault| fail(compiled.path, &fault));
    }
    // A batch that fails is tried again one by one, to name the shaders.
    if reassemble(&batch, toolchain, folder.path()).is_err() {
        let results = batch.chunks(1).map(|one| (one[0].path, reassemble(one, toolchain, folder.path())));
        let errors: Vec<_> = results.filter_map(|(path, result)| Some((path, result.err()?))).collect();
        ensure!(!errors.is_empty(), "listings that assemble alone do not assemble together");
        errors.iter().for_each(|(path, error)| fail(path, &format!("{error:#}")));
    }
    Ok(Tally { programs: batch.len(), ..tally })
}

fn reassemble(batch: &[Compiled], toolchain: Toolchain, folder: &Path) -> Result<()> {
    let source: String = batch.iter().enumerate().map(|(index, compiled)| renamed(&compiled.listing, index)).collect();
    let object = std::fs::read(toolchain.assemble(&source, folder)?)?;
    let file = object::File::parse(&*object)?;
    let theirs = file.section_by_name(".text").context("the listing has no code")?.data()?;
    let ours: Vec<u8> = batch.iter().flat_map(|compiled| compiled.shader.binary()).collect();
    let same = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count();
    ensure!(ours == theirs, "the listing assembles to other bytes from {same:#x} on");
    Ok(())
}

/// The listing with symbols and labels that no other in the batch has.
fn renamed(listing: &str, index: usize) -> String {
    let unique = format!("s{index}_");
    let listing = listing.replace(".L", &format!(".L{unique}"));
    listing
        .replace(".globl ", &format!(".globl {unique}"))
        .replace(".type ", &format!(".type {unique}"))
        .replace("@function\n", &format!("@function\n{unique}"))
}

/// For each file, what LLVM makes of its note and its kernel descriptor, with single spaces between words.
fn metadata(files: &[PathBuf], toolchain: Toolchain) -> Result<Vec<String>> {
    let notes = String::from_utf8(tools::run(tools::command("llvm-readelf-22").arg("--notes").args(files))?)?;
    let mut objdump = tools::command("llvm-objdump-22");
    let data = String::from_utf8(tools::run(
        objdump.args([if toolchain.can_disassemble() { "-D" } else { "-h" }, "--section=.rodata"]).args(files),
    )?)?;
    // The first names the files only if there are several.
    let parts = notes.split("\nFile: ").skip(usize::from(files.len() > 1)).zip(data.split(":\tfile format ").skip(1));
    let words = |text: &str| text.split_whitespace().map(|word| format!("{word} ")).collect::<String>();
    let all: Vec<String> = parts.map(|(note, data)| words(note) + &words(data)).collect();
    ensure!(all.len() == files.len(), "LLVM listed {} of {} files", all.len(), files.len());
    Ok(all)
}

fn missing_metadata(shader: &Shader, notes: &str, toolchain: Toolchain) -> Option<String> {
    let layout = &shader.layout;
    let [x, y, z] = layout.workgroup_size;
    let expected = [
        // LLVM says "Invalid AMDGPU Metadata" if the note breaks its schema.
        "(AMDGPU Metadata) AMDGPU Metadata: ".to_owned(),
        format!("amdgcn-amd-amdhsa--{}", shader.chip.name),
        format!(".group_segment_fixed_size: {} ", layout.lds_bytes),
        format!(".kernarg_segment_size: {} ", layout.kernel_argument_bytes),
        format!(".reqd_workgroup_size: - {x} - {y} - {z} "),
        format!(".vgpr_count: {} ", shader.usage.vgprs),
        format!(".wavefront_size: {} ", shader.wave.lanes()),
    ];
    let described = [
        format!(".amdhsa_group_segment_fixed_size {} ", layout.lds_bytes),
        format!(".amdhsa_kernarg_size {} ", layout.kernel_argument_bytes),
        // It stops at a reserved bit that is set.
        ".end_amdhsa_kernel ".to_owned(),
    ];
    let size = (shader.chip.waves().len() > 1)
        .then(|| format!(".amdhsa_wavefront_size32 {} ", u32::from(shader.wave.lanes() == 32)));
    let described = described.into_iter().chain(size).filter(|_| toolchain.can_disassemble());
    let missing = expected.into_iter().chain(described).find(|part| layout.abi == Abi::Hsa && !notes.contains(part))?;
    Some(format!("its metadata lacks `{missing}`: {notes}"))
}
