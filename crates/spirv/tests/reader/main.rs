//! The reader and the writer, on modules that no front end would write for us.

mod assembler;
mod bad_input;
mod control_flow;
mod declarations;
mod origin;
mod writer;

use wavesmith_ir::interpret::{Interpreter, Options, SimpleHost};
use wavesmith_ir::{Error, Module, Op, Target, Workspace, verify};
use wavesmith_spirv::{ReadOptions, Reader, write};

const INVOCATIONS: usize = 8;
const TARGETS: [Target; 3] = [Target::machine(32), Target::SPIRV, Target { simplify: false, ..Target::machine(32) }];

/// A compute shader whose `body` begins in the block `%entry`. It has `%i`, the local index, and `%out`, a pointer to
/// word `%i` of a buffer. `declarations` may hold functions.
fn shader(declarations: &str, body: &str) -> Vec<u32> {
    let constants: String = (0..=10).chain([100]).map(|n| format!("%{n} = Constant %u32 {n}\n")).collect();
    assembler::assemble(&format!(
        r#"Capability Shader; Capability Int64
        %glsl = ExtInstImport "GLSL.std.450"
        MemoryModel 0 1
        EntryPoint GLCompute %main "main" %local_index %data
        ExecutionMode %main LocalSize {INVOCATIONS} 1 1
        Decorate %local_index BuiltIn 29
        Decorate %words ArrayStride 4
        Decorate %Data Block; MemberDecorate %Data 0 Offset 0
        Decorate %data DescriptorSet 0; Decorate %data Binding 0
        %void = TypeVoid; %bool = TypeBool; %u32 = TypeInt 32 0; %f32 = TypeFloat 32; %procedure = TypeFunction %void
        %words = TypeRuntimeArray %u32; %Data = TypeStruct %words
        %Data* = TypePointer StorageBuffer %Data; %word* = TypePointer StorageBuffer %u32
        %input* = TypePointer Input %u32; %local* = TypePointer Function %u32
        %data = Variable %Data* StorageBuffer; %local_index = Variable %input* Input
        %true = ConstantTrue %bool; %false = ConstantFalse %bool
        {constants}
        {declarations}
        %main = Function %void 0 %procedure
        %entry = Label
        %i = Load %u32 %local_index
        %out = AccessChain %word* %data %0 %i
        {body}
        FunctionEnd"#
    ))
}

fn read(words: &[u32], options: &ReadOptions) -> Result<Module, Error> {
    let module = Reader::default().read(words, options, &mut Workspace::default())?;
    for function in &module.functions {
        verify(&module.decls, function, options.target).unwrap();
    }
    Ok(module)
}

fn with_origin(words: &[u32]) -> Result<Module, Error> {
    let options = ReadOptions { open_specs: true, ..ReadOptions::new(Target::SPIRV) };
    let module = Reader::default().read_with_origin(words, &options, &mut Workspace::default())?;
    module.functions.iter().for_each(|function| verify(&module.decls, function, options.target).unwrap());
    Ok(module)
}

fn for_machine(words: &[u32]) -> Module {
    read(words, &ReadOptions::new(TARGETS[0])).unwrap()
}

/// The words of the first global, a buffer, after one workgroup has run.
fn interpret(module: &Module) -> Vec<u32> {
    let mut host = SimpleHost { buffers: vec![vec![0; 4 * INVOCATIONS]], ..SimpleHost::default() };
    let mut interpreter = Interpreter::new(&module.decls, &module.functions[0], Options::new(32)).unwrap();
    interpreter.dispatch(&mut host, [1; 3]).unwrap();
    host.buffers[0].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Runs a module in each form, and again after it has been written and read back.
#[track_caller]
fn assert_gives(words: &[u32], expected: [u32; INVOCATIONS]) {
    for target in TARGETS {
        let module = read(words, &ReadOptions::new(target)).unwrap();
        assert_eq!(interpret(&module), expected, "{module}");
        assert_eq!(interpret(&for_machine(&write(&module).unwrap())), expected, "written from {module}");
    }
    let module = with_origin(words).unwrap();
    assert_eq!(interpret(&for_machine(&write(&module).unwrap())), expected, "written from {module}");
}

#[track_caller]
fn assert_refused(words: &[u32], cause: &str) {
    let error = read(words, &ReadOptions::new(TARGETS[0])).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

fn count(module: &Module, op: Op) -> usize {
    module.functions[0].body.iter().filter(|(_, inst)| inst.op == op).count()
}
