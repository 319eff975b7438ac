use crate::assembler::assemble;
use crate::control_flow::{CALLEE, CALLER, LOOP, SWITCH};
use crate::declarations::{GRAPHICS, SPECS, TABLE, USE_SPECS, USE_TABLE};
use crate::{TARGETS, assert_refused, for_machine, read, shader, with_origin};
use wavesmith_spirv::{ReadOptions, write};

#[test]
fn what_is_unsupported_is_named() {
    assert_refused(&shader("%m = TypeCooperativeMatrixKHR %f32 %3 %8 %8 %0", "Return"), "matrix of 8x8 is not");
    assert_refused(&shader("%q = TypeRayQueryKHR", "Return"), "ray tracing is not supported (OpTypeRayQueryKHR)");
    assert_refused(&shader("", "%t = ReadClockKHR %u32 %3; Return"), "OpReadClockKHR is not supported");
    assert_refused(&shader("", "Kill"), "`terminate` is not supported in a compute shader");
    assert_refused(
        &assemble(&GRAPHICS.replace("EntryPoint Vertex", "EntryPoint RayGenerationKHR")),
        "ray tracing is not",
    );
}

#[test]
fn an_error_has_its_line_or_its_position() {
    assert_refused(&shader("", "%x = FAdd %u32 %i %i; Return"), "OpFAdd at byte 0x");
    assert_refused(
        &assemble(&GRAPHICS.replace("Store %colour %texel", "Store %uv %texel")),
        "café.frag:12: an input cannot",
    );
}

#[test]
fn broken_structure_is_refused() {
    assert_refused(
        &shader("", "Store %out %later; %later = IAdd %u32 %i %i; Return"),
        "is not a value that is defined here",
    );
    assert_refused(&shader("", "Branch %a; %a = Label; Branch %a"), "not structured");
    let recursive = "%f = Function %void 0 %procedure; %l = Label; %r = FunctionCall %void %f; Return; FunctionEnd";
    assert_refused(&shader(recursive, "%c = FunctionCall %void %f; Return"), "recursion");
}

#[test]
fn a_variable_must_suit_its_storage_class() {
    let declaring =
        |class: &str| shader(&format!("%p* = TypePointer PushConstant %Data; %p = Variable %p* {class}"), "Return");
    assert_refused(&declaring("StorageBuffer"), "storage class is not that of its type");
    assert_refused(&declaring("PushConstant"), "push constants cannot hold");
}

#[test]
fn every_truncation_is_refused() {
    let words = shader(CALLEE, CALLER);
    for length in 0..words.len() {
        assert!(read(&words[..length], &ReadOptions::new(TARGETS[0])).is_err(), "{length} words");
    }
}

/// Functions that each call the one before `calls` times, the first having `innermost` as its body.
fn call_chain(depth: usize, calls: usize, innermost: &str) -> Vec<u32> {
    let function = |level: usize| {
        let body: String =
            (0..calls).map(|call| format!("%c{level}.{call} = FunctionCall %void %fn{}\n", level - 1)).collect();
        format!("%fn{level} = Function %void 0 %procedure; %l{level} = Label\n{body} Return; FunctionEnd\n")
    };
    let first = format!("%fn1 = Function %void 0 %procedure; %l1 = Label\n{innermost}\nReturn; FunctionEnd\n");
    let functions: String = [first].into_iter().chain((2..=depth).map(function)).collect();
    shader(&functions, &format!("%c = FunctionCall %void %fn{depth}; Return"))
}

fn nest(depth: usize, level: impl Fn(usize) -> [String; 2]) -> String {
    let (opening, closing): (Vec<_>, Vec<_>) = (0..depth).map(|n| level(n).into()).unzip();
    let load = "%cell = AccessChain %word* %data %0 %0; %x = Load %u32 %cell; %c. = IEqual %bool %x %1\n".to_owned();
    [load].into_iter().chain(opening).chain(["Store %cell %2\n".into()]).chain(closing.into_iter().rev()).collect()
}

#[test]
fn the_limits_are_reached_on_a_small_stack() {
    let branch = |n| {
        [
            format!("SelectionMerge %m{n} 0; BranchConditional %c. %t{n} %m{n}; %t{n} = Label\n"),
            format!("Branch %m{n}; %m{n} = Label\n"),
        ]
    };
    let case = |n| {
        [
            format!("SelectionMerge %m{n} 0; Switch %x %t{n} {} %m{n}; %t{n} = Label\n", n + 2),
            format!("Branch %m{n}; %m{n} = Label\n"),
        ]
    };
    let repeat = |n| {
        let opening = format!("Branch %h{n}; %h{n} = Label; LoopMerge %m{n} %k{n} 0; Branch %t{n}; %t{n} = Label\n");
        [opening, format!("Branch %k{n}; %k{n} = Label; BranchConditional %c. %h{n} %m{n}; %m{n} = Label\n")]
    };
    let check = move || {
        for level in [&branch as &dyn Fn(usize) -> [String; 2], &case, &repeat] {
            for_machine(&call_chain(128, 1, &nest(500, level)));
            assert_refused(&call_chain(128, 1, &nest(513, level)), "nested more than 512 deep");
        }
        assert_refused(&call_chain(129, 1, ""), "calls are nested more than 128 deep");
        assert_refused(&call_chain(40, 2, ""), "inlining makes the shader larger");
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn huge_types_and_bounds_are_refused() {
    let arrays = |depth, length| -> String {
        (1..=depth).map(|n| format!("%t{n} = TypeArray %t{} {length}\n", n - 1).replace("%t0", "%u32")).collect()
    };
    assert_refused(&shader(&arrays(65, "%1"), "Return"), "types are nested more than 64 deep");
    assert_refused(&shader(&arrays(20, "%100"), "%x = Undef %t20; Return"), "a value holds more than 65536 scalars");
    let variable = arrays(4, "%100") + "%t* = TypePointer Private %t4; %v = Variable %t* Private";
    assert_refused(&shader(&variable, "Return"), "a variable holds more than");
    let mut words = shader("", "Return");
    words[3] = u32::MAX;
    assert_refused(&words, "id bound");
}

/// Whatever the reader accepts must pass the verifier, which `read` checks, and must not upset the writer.
#[test]
fn mutated_modules_are_refused_or_well_formed() {
    let bodies = [("", LOOP), ("", SWITCH), (CALLEE, CALLER), (SPECS, USE_SPECS), (TABLE, USE_TABLE)];
    let seeds: Vec<_> = bodies.iter().map(|parts| shader(parts.0, parts.1)).chain([assemble(GRAPHICS)]).collect();
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..6000 {
        let mut words = seeds[round % seeds.len()].clone();
        for _ in 0..random.usize(1..3) {
            let (at, other) = (random.usize(5..words.len()), words[random.usize(5..words.len())]);
            words[at] = match random.u8(..4) {
                _ if words[at] >> 16 != 0 => words[at] & !0xffff | other & 0xffff,
                0 => words[at] ^ 1 << random.u32(..32),
                1 => words[at].wrapping_add_signed(random.i32(-2..3)),
                _ => random.u32(..words[3]),
            };
        }
        _ = with_origin(&words).map(|module| write(&module));
        let target = TARGETS[random.usize(..TARGETS.len())];
        if let Ok(module) = read(&words, &ReadOptions { open_specs: !target.scalar, ..ReadOptions::new(target) }) {
            accepted += usize::from(write(&module).is_ok());
        }
    }
    assert!((300..5700).contains(&accepted), "{accepted} were accepted");
}
