//! What the IR does not model, on its way from the reader to the writer.

use crate::{assert_gives, count, shader, with_origin};
use spirv::Op as Spv;
use wavesmith_ir::{Op, Target, Workspace};
use wavesmith_spirv::{ReadOptions, Reader, copy, write};

fn instructions(words: &[u32], op: Spv) -> Vec<&[u32]> {
    let mut rest = &words[5..];
    let all = std::iter::from_fn(|| rest.split_off(..(*rest.first()? >> 16) as usize));
    all.filter(|inst| inst[0] & 0xffff == op as u32).collect()
}

fn rewritten(words: &[u32]) -> Vec<u32> {
    write(&with_origin(words).unwrap()).unwrap()
}

fn is_unsupported(words: &[u32]) -> bool {
    let mut reader = Reader::default();
    reader.read_with_origin(words, &ReadOptions::new(Target::SPIRV), &mut Workspace::default()).unwrap_err();
    reader.met_unsupported()
}

#[test]
fn an_opaque_instruction_is_never_merged_and_clobbers_memory() {
    let body = "%a = Load %u32 %out; %t = ReadClockKHR %u32 %3; %b = Load %u32 %out; %c = Load %u32 %out
        %u = ReadClockKHR %u32 %3; %ab = IAdd %u32 %a %b; %abc = IAdd %u32 %ab %c; Store %out %abc; Return";
    let module = with_origin(&shader("", body)).unwrap();
    assert_eq!((count(&module, Op::Opaque), count(&module, Op::Load)), (2, 2));
    assert_eq!(instructions(&write(&module).unwrap(), Spv::ReadClockKHR).len(), 2);
}

#[test]
fn an_opaque_instruction_pins_the_variable_that_it_is_given() {
    let declarations = r#"%set = ExtInstImport "Vendor.set""#;
    let body = "%given = Variable %local* Function; %other = Variable %local* Function
        Store %given %1; Store %other %2; %r = ExtInst %void %set 7 %given
        %x = Load %u32 %given; %y = Load %u32 %other; %sum = IAdd %u32 %x %y; Store %out %sum; Return";
    let words = rewritten(&shader(declarations, body));
    let locals: Vec<_> = instructions(&words, Spv::Variable).into_iter().filter(|inst| inst[3] == 7).collect();
    let [&[_, _, given, _]] = locals[..] else { panic!("{locals:?}") };
    assert_eq!(instructions(&words, Spv::ExtInst)[0][4..], [7, given]);
    assert!(instructions(&words, Spv::Load).iter().any(|load| load[3] == given));
}

#[test]
fn a_parameter_can_make_memory_volatile() {
    let twice = |decoration: &str| {
        let declarations = format!(
            "{decoration}; %reader = TypeFunction %u32 %word*
            %twice = Function %u32 0 %reader; %p = FunctionParameter %word*; %start = Label
            %a = Load %u32 %p; %b = Load %u32 %p; %ab = IAdd %u32 %a %b; ReturnValue %ab; FunctionEnd"
        );
        let words = shader(&declarations, "%sum = FunctionCall %u32 %twice %out; Store %out %sum; Return");
        let is_volatile = |load: &&[u32]| load.get(4).is_some_and(|mask| mask & 1 != 0);
        let volatile = instructions(&rewritten(&words), Spv::Load).into_iter().filter(is_volatile).count();
        (count(&crate::for_machine(&words), Op::Load), volatile)
    };
    assert_eq!([twice(""), twice("Decorate %p Volatile")], [(1, 0), (2, 2)]);
}

#[test]
fn an_atomic_stays_volatile() {
    let words = shader("%volatile = Constant %u32 32768", "%old = AtomicIAdd %u32 %out %2 %volatile %1; Return");
    let words = rewritten(&words);
    let semantics = instructions(&words, Spv::AtomicIAdd)[0][5];
    assert!(instructions(&words, Spv::Constant).iter().any(|constant| constant[2..] == [semantics, 32768]));
}

#[test]
fn a_literal_is_not_renumbered_as_an_id_would_be() {
    let declarations = "%Matrix = TypeCooperativeMatrixKHR %u32 %3 %8 %8 %2";
    // Aligned to 16 and made visible, so a literal comes before an id.
    let body = "%m = CooperativeMatrixLoadKHR %Matrix %out %0 %8 50 16 %5; Return";
    let words = rewritten(&shader(declarations, body));
    let &[.., mask, alignment, scope] = instructions(&words, Spv::CooperativeMatrixLoadKHR)[0] else { panic!() };
    assert_eq!((mask, alignment), (50, 16));
    assert!(instructions(&words, Spv::Constant).iter().any(|constant| constant[2..] == [scope, 5]));
}

#[test]
fn signs_are_converted_only_where_an_instruction_insists() {
    let declarations = "%i32 = TypeInt 32 1; %-3 = Constant %i32 4294967293";
    let body = "%s = Bitcast %i32 %i; %q = SDiv %i32 %s %-3; %f = ConvertSToF %f32 %q; %t = ConvertFToS %i32 %f
        %n = SNegate %i32 %t; %u = Bitcast %u32 %n; Store %out %u; Return";
    assert_gives(&shader(declarations, body), [0, 0, 0, 1, 1, 1, 2, 2]);
    assert_eq!(instructions(&rewritten(&shader(declarations, body)), Spv::Bitcast).len(), 1);
}

#[test]
fn a_vector_of_undefined_parts_stays_undefined() {
    let body = "%u = Undef %f32; %v = CompositeConstruct %f32x2 %u %u; %f = ConvertUToF %f32 %i
        %w = CompositeConstruct %f32x2 %f %f; %d = Dot %f32 %v %w; %x = ConvertFToU %u32 %d; Store %out %x; Return";
    let words = rewritten(&shader("%f32x2 = TypeVector %f32 2", body));
    // Mesa takes an undefined part of a constant for zero, and so could no longer choose.
    assert_eq!([Spv::Undef, Spv::ConstantComposite].map(|op| instructions(&words, op).len()), [1, 0]);
}

#[test]
fn only_what_may_be_valid_is_left_to_a_copy() {
    let mut unknown = shader("", "Nop; Return");
    let nop = unknown.len() - 3;
    unknown[nop] |= 0xfff0;
    assert!(is_unsupported(&unknown));
    assert_eq!(copy(&unknown, false).unwrap(), unknown);
    assert!((0..unknown.len()).all(|length| copy(&unknown[..length], false).is_err()));

    let choice = "%p = Select %word* %true %out %out; Store %p %i; Return";
    assert!(is_unsupported(&shader("Capability VariablePointers", choice)));
    assert!(!is_unsupported(&shader("", choice)));
    assert!(!is_unsupported(&shader("", "%x = FAdd %u32 %i %i; Return")));
    assert!(!is_unsupported(&shader("", "%t = ReadClockKHR %u32; Return")));
}

#[test]
fn a_long_chain_of_open_constants_is_an_error_and_no_overflow() {
    let chain: String = (0..5000).map(|n| format!("%s{} = SpecConstantOp %u32 128 %s{n} %1\n", n + 1)).collect();
    let words =
        shader(&format!("Decorate %s0 SpecId 0; %s0 = SpecConstant %u32 1\n{chain}"), "Store %out %s5000; Return");
    assert!(write(&with_origin(&words).unwrap()).unwrap_err().message.contains("deep"));
}

#[test]
fn an_operand_that_is_not_of_its_declared_type_is_an_error() {
    let declarations = r#"%set = ExtInstImport "Vendor.set"; %Sampler = TypeSampler"#;
    let words = shader(
        declarations,
        "%false_handle = CopyObject %Sampler %out; %r = ExtInst %void %set 7 %false_handle; Return",
    );
    assert!(write(&with_origin(&words).unwrap()).unwrap_err().message.contains("declared type"));
}

#[test]
fn a_constant_of_an_opaque_type_is_not_left_open_when_it_should_be_frozen() {
    let words = shader("Decorate %gain SpecId 0; %bf16 = TypeFloat 16 0; %gain = SpecConstant %bf16 0", "Return");
    assert!(with_origin(&words).is_ok() && is_unsupported(&words));
}
