//! Runs each lowering of the AMD back end on the emulator, for both chips at both wave sizes, and compares the result
//! with what the IR says it means.

#[cfg(feature = "glsl")]
mod glsl;
mod launch;
mod operations;
mod subgroups;

use wavesmith::amdgpu::{Backend, Options};
use wavesmith::ir::{Builder, Module, Rebuilder, Scalar, Workspace};
use wavesmith::opt::Optimizer;
use wavesmith::{Abi, Chip, Wave};
use wavesmith_runner::emu::Memory;
use wavesmith_runner::{Binding, Buffer, Emulator, Job, Resource, Shader, Work};

/// gfx10.3 and gfx11 meet each wave size and each ABI.
const TARGETS: [(&Chip, Wave, Abi); 9] = [
    (Chip::GFX1100, Wave::W32, Abi::Hsa),
    (Chip::GFX1100, Wave::W64, Abi::Vulkan),
    (Chip::GFX1030, Wave::W32, Abi::Vulkan),
    (Chip::GFX1030, Wave::W64, Abi::Hsa),
    (Chip::GFX704, Wave::W64, Abi::Vulkan),
    (Chip::GFX803, Wave::W64, Abi::Hsa),
    (Chip::GFX900, Wave::W64, Abi::Vulkan),
    (Chip::GFX1010, Wave::W64, Abi::Hsa),
    (Chip::GFX1201, Wave::W32, Abi::Vulkan),
];

type Target = (&'static Chip, Wave, Abi);

/// What one invocation reads, and last what it writes.
type Row = [u64; 4];

/// A compute shader in the IR's text form. `body` has the invocation's row as `%a`, `%b` and `%c`, of the types in
/// `operands`, and gives `%result`. In a workgroup of one, the operands are uniform.
fn kernel(invocations: u32, operands: &[Scalar], result: Scalar, body: &str) -> Module {
    let mut text = format!(
        "block $rows {{ [? x [4 x i64 stride 8] stride 32] offset 0 }}
         storage @data: $rows set 0 binding 0
         func @main compute size {invocations} 1 1 f32.denorm_preserve {{
             %id = builtin[global_id]
             %index = extract[0] %id
             %rows = member[0] @data
             %row = element %rows, %index\n"
    );
    for (index, (name, &scalar)) in ["a", "b", "c"].iter().zip(operands).enumerate() {
        text += &format!("%{name}_at = element %row, {index}\n%{name}_all = load.read_only %{name}_at\n");
        text += &match (scalar, scalar.bits()) {
            (Scalar::Bool, _) => format!("%{name}_bit = and %{name}_all, 1:i64\n%{name} = ine %{name}_bit, 0:i64\n"),
            (Scalar::I64, _) => format!("%{name} = iadd %{name}_all, 0:i64\n"),
            (Scalar::F64, _) => format!("%{name}: f64 = bitcast %{name}_all\n"),
            (_, bits) if scalar.is_int() => format!("%{name}: i{bits} = truncate %{name}_all\n"),
            (_, bits) => {
                format!("%{name}_bits: i{bits} = truncate %{name}_all\n%{name}: f{bits} = bitcast %{name}_bits\n")
            }
        };
    }
    let widen = match (result, result.bits()) {
        (Scalar::Bool, _) => "%wide = select %result, 1:i64, 0:i64".to_owned(),
        (Scalar::I64, _) => "%wide = iadd %result, 0:i64".to_owned(),
        (Scalar::F64, _) => "%wide: i64 = bitcast %result".to_owned(),
        _ if result.is_int() => "%wide: i64 = zext %result".to_owned(),
        (_, bits) => format!("%bits: i{bits} = bitcast %result\n%wide: i64 = zext %bits"),
    };
    text += &format!("{body}\n{widen}\n%out = element %row, 3\nstore %out, %wide\n}}");
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn bytes_of(rows: &[Row]) -> Vec<u8> {
    rows.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn results_in(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().skip(3).step_by(4).map(|&word| u64::from_le_bytes(word)).collect()
}

fn storage_buffer(memory: &mut Memory, bytes: &[u8]) -> Resource {
    Resource::StorageBuffer(Buffer { address: memory.allocate(bytes), size: bytes.len() as u32 })
}

/// Brings a module's function into the scalar form, and compiles it.
fn compile(module: &Module, options: &Options) -> Result<wavesmith::Shader, String> {
    let (mut workspace, mut decls, function) = (Workspace::default(), module.decls.clone(), &module.functions[0]);
    let mut b = Builder::new(&mut workspace, &mut decls, function.entry.clone(), options.target_for(&function.entry));
    Rebuilder::new(&mut b, &function.body).run(&mut ()).unwrap();
    let mut scalar = b.finish();
    Optimizer::default().remove_dead_code(&decls, &mut scalar.body);
    let options = Options { verify: true, ..options.clone() };
    Backend::default().compile(&mut workspace, &mut decls, &scalar, &options).map_err(|error| error.to_string())
}

/// Compiles a [`kernel`], runs it on `rows`, and gives each one's result.
fn run_kernel(module: &Module, (chip, wave, abi): Target, rows: &[Row]) -> Result<Vec<u64>, String> {
    let shader = compile(module, &Options { wave: Some(wave), abi, ..Options::new(chip) })?;
    let (mut memory, bytes) = (Memory::new(), bytes_of(rows));
    let data = storage_buffer(&mut memory, &bytes);
    let groups = [(rows.len() as u32).div_ceil(shader.layout.workgroup_size[0]), 1, 1];
    let job = Job {
        work: Work::Dispatch { shader: Shader::default(), groups },
        bindings: vec![Binding { set: 0, binding: 0, elements: vec![data] }],
        push_constants: Vec::new(),
    };
    Emulator::new(chip, wave, abi).launch(&job, &[shader], &mut memory).map_err(|error| error.to_string())?;
    Ok(results_in(&memory.read_vec(data.buffer().unwrap().address, bytes.len()).unwrap()))
}

fn assert_none(failures: impl IntoIterator<Item = String>) {
    let failures = Vec::from_iter(failures);
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}
