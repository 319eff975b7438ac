//! Runs a kernel of an HSA code object, whose arguments go by number.

use anyhow::{Context, Result, bail, ensure};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::emu::hsa::{Argument, CodeObject, Grid, Kernel};

use super::{Args, Files, Target};
use crate::arguments::{Processor, misuse};

pub(super) fn run(args: &Args, bytes: &[u8]) -> Result<Files> {
    let has_shader_options = args.output.is_some() || args.push.is_some() || !args.images.is_empty();
    if args.inputs.len() > 1 || has_shader_options || matches!(args.gpu, Processor::Interpreter) {
        return Err(misuse("a code object runs alone and on the emulator, without -o, --push or --image"));
    }
    args.check_saves()?;
    launch(args, bytes).with_context(|| args.inputs[0].display().to_string())
}

fn launch(args: &Args, bytes: &[u8]) -> Result<Files> {
    let mut memory = Memory::new();
    let object = CodeObject::load(bytes, &mut memory)?;
    let kernel = match (&args.shader.entry, &object.kernels[..]) {
        (None, [only]) => Some(only),
        (name, _) => name.as_ref().and_then(|name| object.kernel(name)),
    };
    let names: Vec<_> = object.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    let kernel = kernel.with_context(|| format!("--entry must name one of its kernels: {}", names.join(", ")))?;
    let (arguments, sizes) = arguments(args, kernel, &mut memory)?;
    object.launch(kernel, &grid(args, kernel)?, &arguments, &mut memory, &args.machine())?;
    let mut files = Files::new();
    for (target, path) in &args.saves {
        let Target::Argument(index) = *target else { continue };
        let Argument::Pointer(address) = arguments[index] else { bail!("argument {index} is not a buffer") };
        files.push((path.clone(), memory.read_vec(address, sizes[index])?));
    }
    Ok(files)
}

/// Also gives the size of each one's contents.
fn arguments(args: &Args, kernel: &Kernel, memory: &mut Memory) -> Result<(Vec<Argument>, Vec<usize>)> {
    let count = kernel.parameters().count();
    if let Some(target) = args.filled().find(|&target| !matches!(target, Target::Argument(index) if index < count)) {
        bail!("{} has no argument {target}: its {count} are numbered from 0", kernel.name);
    }
    let (mut arguments, mut sizes) = (Vec::new(), Vec::new());
    let mut last_buffer: Option<(&str, usize)> = None;
    for (index, parameter) in kernel.parameters().enumerate() {
        let (name, mut contents) =
            (parameter.name.as_deref().unwrap_or_default(), args.contents(Target::Argument(index))?);
        // Our own kernels take each buffer's size after its address.
        let implied =
            last_buffer.filter(|(buffer, _)| name.strip_suffix("_bytes") == Some(buffer) && parameter.size == 8);
        ensure!(contents.len() <= 1, "argument {index} is given more than once");
        let bytes = contents.pop().or(implied.map(|(_, size)| (size as u64).to_le_bytes().into()));
        let bytes = bytes
            .with_context(|| format!("argument {index} {name} needs --buffer {index}=FILE or --zeros {index}=BYTES"))?;
        last_buffer = parameter.is_buffer().then_some((name, bytes.len()));
        sizes.push(bytes.len());
        arguments.push(match parameter {
            _ if parameter.is_buffer() => Argument::Pointer(memory.allocate(&bytes)),
            _ if parameter.is_local() => Argument::Local(bytes.len() as u32),
            _ => Argument::Value(bytes),
        });
    }
    Ok((arguments, sizes))
}

fn grid(args: &Args, kernel: &Kernel) -> Result<Grid> {
    let workgroup_size = args.threads.or(kernel.required_workgroup_size);
    let workgroup_size = workgroup_size.with_context(|| format!("{} needs --threads X,Y,Z", kernel.name))?;
    Ok(Grid::of_workgroups(args.groups.unwrap_or([1; 3]), workgroup_size)?)
}
