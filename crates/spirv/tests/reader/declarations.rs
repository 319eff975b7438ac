use crate::assembler::assemble;
use crate::{TARGETS, assert_gives, count, for_machine, interpret, read, shader};
use wavesmith_ir::{Flags, Length, Op, Slot, Space, Stage, Target};
use wavesmith_spirv::{ReadOptions, SpecValue, entry_points, words_from_bytes, write};

pub const SPECS: &str = "Decorate %count SpecId 7; %count = SpecConstant %u32 2
    %length = SpecConstantOp %u32 128 %count %2; %is_long = SpecConstantOp %bool 172 %length %4
    %u32x2 = TypeVector %u32 2; %pair = SpecConstantComposite %u32x2 %length %10
    %square = SpecConstantOp %u32x2 132 %pair %pair; %area = SpecConstantOp %u32 81 %square 0
    %chosen = SpecConstantOp %u32 169 %is_long %area %count
    %array = TypeArray %u32 %length; %array* = TypePointer Workgroup %array; %shared* = TypePointer Workgroup %u32
    %zeros = ConstantNull %array; %shared = Variable %array* Workgroup %zeros";

pub const USE_SPECS: &str =
    "%at = UMod %u32 %i %length; %cell = AccessChain %shared* %shared %at; %zero = Load %u32 %cell
    %sum = GroupNonUniformIAdd %u32 %3 3 %chosen %count; %total = IAdd %u32 %sum %zero; Store %out %total; Return";

pub const TABLE: &str = "%array = TypeArray %u32 %3; %array* = TypePointer Function %array
    %primes = ConstantComposite %array %2 %3 %5";

pub const USE_TABLE: &str = "%first = Variable %array* Function; %second = Variable %array* Function
    %changed = Variable %array* Function %primes; %at = UMod %u32 %i %3
    Store %first %primes; %p = AccessChain %local* %first %at; %x = Load %u32 %p
    Store %second %primes; %q = AccessChain %local* %second %at; %y = Load %u32 %q
    %r = AccessChain %local* %changed %1; Store %r %100; %s = AccessChain %local* %changed %at; %z = Load %u32 %s
    %product = IMul %u32 %x %y; %sum = IAdd %u32 %product %z; Store %out %sum; Return";

/// A vertex and a fragment shader. Decorations come from a group, from members and from a sampled image.
pub const GRAPHICS: &str = r#"Capability Shader; MemoryModel 0 1
    EntryPoint Vertex %vertex "first" %per_vertex; EntryPoint Fragment %fragment "second" %uv %colour %pick
    ExecutionMode %fragment OriginUpperLeft; %file = String "café.frag"
    %group = DecorationGroup; Decorate %group Location 3; GroupDecorate %group %uv %colour
    Decorate %pick Location 0; Decorate %images Binding 1; Decorate %sampler Binding 2; Decorate %both NonUniform
    Decorate %PerVertex Block; MemberDecorate %PerVertex 0 BuiltIn 0; MemberDecorate %PerVertex 1 BuiltIn 1
    %void = TypeVoid; %procedure = TypeFunction %void; %u32 = TypeInt 32 0; %f32 = TypeFloat 32; %vec4 = TypeVector %f32 4
    %0 = Constant %u32 0; %one = Constant %f32 1.0; %ones = ConstantComposite %vec4 %one %one %one %one
    %PerVertex = TypeStruct %vec4 %f32; %PerVertex* = TypePointer Output %PerVertex; %per_vertex = Variable %PerVertex* Output
    %in* = TypePointer Input %vec4; %out* = TypePointer Output %vec4; %index* = TypePointer Input %u32
    %uv = Variable %in* Input; %colour = Variable %out* Output; %pick = Variable %index* Input
    %Image = TypeImage %f32 1 0 0 0 1 0; %Images = TypeRuntimeArray %Image; %Sampler = TypeSampler; %Both = TypeSampledImage %Image
    %Images* = TypePointer UniformConstant %Images; %Image* = TypePointer UniformConstant %Image
    %Sampler* = TypePointer UniformConstant %Sampler
    %images = Variable %Images* UniformConstant; %sampler = Variable %Sampler* UniformConstant
    %vertex = Function %void 0 %procedure; %a = Label
    %position = AccessChain %out* %per_vertex %0; Store %position %ones; Return; FunctionEnd
    %fragment = Function %void 0 %procedure; %b = Label; Line %file 12 0
    %index = Load %u32 %pick; %element = AccessChain %Image* %images %index; %image = Load %Image %element
    %filter = Load %Sampler %sampler; %both = SampledImage %Both %image %filter; %at = Load %vec4 %uv
    %texel = ImageSampleProjImplicitLod %vec4 %both %at; Store %colour %texel; Return; FunctionEnd"#;

#[test]
fn constants_are_specialised_or_left_open() {
    let words = shader(SPECS, USE_SPECS);
    let specialised =
        |words: &[u32], value| read(words, &ReadOptions { specs: &[(7, value)], ..ReadOptions::new(TARGETS[0]) });
    assert_gives(&words, [4; 8]);
    assert_eq!(interpret(&specialised(&words, SpecValue::Int(4)).unwrap()), [144; 8]);

    let open = read(&words, &ReadOptions { open_specs: true, ..ReadOptions::new(Target::SPIRV) }).unwrap();
    let written = write(&open).unwrap();
    assert_gives(&written, [4; 8]);
    assert_eq!(interpret(&specialised(&written, SpecValue::Bits(4)).unwrap()), [144; 8]);

    for wrong in [SpecValue::Float(0.5), SpecValue::Bool(true), SpecValue::Int(1 << 32)] {
        assert!(specialised(&words, wrong).unwrap_err().message.contains("does not suit specialisation constant 7"));
    }
}

#[test]
fn copies_of_a_constant_array_share_one_table() {
    let words = shader(TABLE, USE_TABLE);
    assert_gives(&words, [6, 109, 30, 6, 109, 30, 6, 109]);
    let globals = for_machine(&words).decls.globals;
    assert_eq!(
        globals.iter().map(|global| global.space).collect::<Vec<_>>(),
        [Space::Storage, Space::Constant, Space::Private]
    );
    assert_eq!(globals[1].initializer, [2, 3, 5]);
}

#[test]
fn a_large_null_array_is_stored_by_a_loop() {
    let declarations = "%many = Constant %u32 5000; %array = TypeArray %u32 %many; %zeros = ConstantNull %array
        %array* = TypePointer Function %array";
    let body = "%v = Variable %array* Function; %p = AccessChain %local* %v %i; Store %p %7; Store %v %zeros
        %x = Load %u32 %p; %y = IAdd %u32 %x %1; Store %out %y; Return";
    let module = for_machine(&shader(declarations, body));
    assert_eq!((interpret(&module), count(&module, Op::Store)), (vec![1; 8], 3));
}

#[test]
fn a_physical_pointer_steps_by_its_stride() {
    let declarations = "%u64 = TypeInt 64 0; %base = Constant %u64 28 1
        Decorate %physical* ArrayStride 4; %physical* = TypePointer PhysicalStorageBuffer %u32";
    let body = "%last = ConvertUToPtr %physical* %base; %back = SNegate %u32 %i
        %p = PtrAccessChain %physical* %last %back; Store %p %i 2 4; Return";
    assert_gives(&shader(declarations, body), [7, 6, 5, 4, 3, 2, 1, 0]);
}

#[test]
fn a_buffer_block_is_storage_and_copies_into_any_layout() {
    let declarations = "Decorate %Old BufferBlock; MemberDecorate %Old 0 Offset 0; MemberDecorate %Old 0 NonWritable
        Decorate %old Binding 1; %Old = TypeStruct %u32; %Old* = TypePointer Uniform %Old; %old = Variable %Old* Uniform
        %Plain = TypeStruct %u32; %Plain* = TypePointer Function %Plain";
    let body = "%copy = Variable %Plain* Function; CopyMemory %copy %old
        %p = AccessChain %local* %copy %0; %x = Load %u32 %p; Store %out %x; Return";
    let module = for_machine(&shader(declarations, body));
    assert_eq!((module.decls.globals[1].space, module.decls.globals[1].writable), (Space::Storage, false));
    assert_eq!(count(&module, Op::Load), 1);
}

#[test]
fn each_entry_point_has_its_own_interface() {
    let words = assemble(GRAPHICS);
    let stages: Vec<_> = entry_points(&words).unwrap().into_iter().map(|entry| entry.stage).collect();
    assert_eq!(stages, [Some(Stage::Vertex), Some(Stage::Fragment)]);
    for module in [for_machine(&words), for_machine(&write(&for_machine(&words)).unwrap())] {
        let [vertex, fragment] = &module.functions[..] else { panic!("{module}") };
        assert_eq!(vertex.entry.outputs.iter().map(|output| output.slot).collect::<Vec<_>>(), [Slot::Position]);
        assert_eq!(vertex.entry.workgroup_size, [Length::Fixed(1); 3]);
        assert_eq!(fragment.entry.outputs[0].slot, Slot::Location { location: 3, component: 0, index: 0 });
        let (element, inst) = fragment.body.iter().find(|(_, inst)| inst.op == Op::Element).unwrap();
        assert!(inst.flags.contains(Flags::NON_UNIFORM));
        assert_eq!((fragment.body.location(element).unwrap().line, &module.decls.files[0][..]), (12, "café.frag"));
    }
    let select = |entry, stage| read(&words, &ReadOptions { entry, stage, ..ReadOptions::new(TARGETS[0]) });
    assert_eq!(select(Some("second"), None).unwrap().functions.len(), 1);
    assert_eq!(
        select(Some("first"), Some(Stage::Fragment)).unwrap_err().message,
        "there is no fragment entry point named `first`; the module has `first` (vertex), `second` (fragment)"
    );
}

#[test]
fn bytes_may_be_in_either_order_and_unaligned() {
    let words = assemble(GRAPHICS);
    for order in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes: Vec<u8> = [0].into_iter().chain(words.iter().copied().flat_map(order)).collect();
        assert_eq!(words_from_bytes(&bytes[1..]).unwrap(), words);
        assert!(words_from_bytes(&bytes[1..bytes.len() - 1]).unwrap_err().message.contains("truncated"));
        assert!(words_from_bytes(&bytes).unwrap_err().message.contains("magic"));
    }
}
