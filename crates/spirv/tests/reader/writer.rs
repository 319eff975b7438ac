use crate::assembler::assemble;
use crate::{for_machine, interpret};
use spirv::{Decoration, Op};
use wavesmith_ir::Module;
use wavesmith_spirv::write;

/// Runs IR that computes `%x` from the local index `%i`, before and after a trip through SPIR-V.
#[track_caller]
fn assert_survives(body: &str) {
    let text = format!(
        "block $words {{ [? x i32 stride 4] offset 0 }}
         storage @data: $words set 0 binding 0
         func @main compute size 8 1 1 {{
             %i = builtin[local_index]
             %words = member[0] @data
             %out = element %words, %i
             {body}
             store %out, %x
         }}"
    );
    let module: Module = text.parse().unwrap();
    let expected = interpret(&module);
    assert!(expected.iter().any(|&word| word != expected[0]), "{body} tells nothing");
    assert_eq!(interpret(&for_machine(&write(&module).unwrap())), expected, "{body}");
}

#[test]
fn exits_cross_loops_and_blocks_and_can_be_taken_again() {
    assert_survives(
        "loop ^outer {
            %n = param 0, %next
            %sum = param 0, %total
            block ^far {
                loop ^inner {
                    %k = param %n, %more
                    block ^near {
                        %hit = ieq %k, %i
                        if %hit {
                            exit ^far
                        }
                        %big = ult 40, %sum
                        if %big {
                            exit ^outer
                        }
                        %over = ult 4, %k
                        if %over {
                            exit ^inner
                        }
                        %two = ieq %k, 2
                        if %two {
                            exit ^near
                        }
                    }
                    %more = iadd %k, 1
                }
            }
            %found = result %k, 9
            %total = iadd %sum, %found
            %next = iadd %n, 1
        }
        %x = result %sum",
    );
}

#[test]
fn bit_operations_have_every_width() {
    for (ty, seed) in [("i8", "truncate %mixed"), ("i16", "truncate %mixed"), ("i64", "join %i, %mixed")] {
        let start = format!("%mixed = imul %i, 0x9e3779b8\n%a: {ty} = {seed}\n%b = not %a\n");
        for op in ["bit_count", "find_lsb", "find_umsb", "find_smsb"] {
            assert_survives(&format!("{start}%x = {op} %a"));
        }
        let fold =
            if ty == "i64" { "%h = high_half %r\n%l: i32 = truncate %r\n%x = xor %h, %l" } else { "%x: i32 = zext %r" };
        for op in ["bit_reverse %a", "ubit_extract %a, 1, %i", "sbit_extract %a, 1, %i", "bit_insert %a, %b, 1, %i"] {
            assert_survives(&format!("{start}%r = {op}\n{fold}"));
        }
    }
}

#[test]
fn a_conversion_rounds_towards_zero() {
    assert_survives(
        "%n = imul %i, 9999
         %f: f32 = utof %n
         %h: f16 = fconvert_to_zero %f
         %bits: i16 = bitcast %h
         %x: i32 = zext %bits",
    );
}

#[test]
fn a_struct_that_is_no_block_is_qualified_on_its_variable() {
    let words = assemble(
        r#"Capability Shader; MemoryModel 0 1
        EntryPoint Fragment %main "main" %pair %out; ExecutionMode %main OriginUpperLeft
        Decorate %pair Flat; Decorate %pair Location 0; Decorate %out Location 0
        %void = TypeVoid; %procedure = TypeFunction %void; %f32 = TypeFloat 32; %Pair = TypeStruct %f32 %f32
        %Pair* = TypePointer Input %Pair; %pair = Variable %Pair* Input
        %out* = TypePointer Output %f32; %out = Variable %out* Output
        %main = Function %void 0 %procedure; %entry = Label
        %both = Load %Pair %pair; %second = CompositeExtract %f32 %both 1; Store %out %second; Return; FunctionEnd"#,
    );
    let written = write(&for_machine(&words)).unwrap();
    let decorate = 3 << 16 | Op::Decorate as u32;
    assert!(written.array_windows().any(|&[head, _, what]| (head, what) == (decorate, Decoration::Flat as u32)));
}
