use std::fs;

use spirv::{Decoration, Op};

use crate::{Folder, LIT, SAXPY};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/opt");
const SCALE: &str = "#version 450
    layout(local_size_x = 4) in;
    layout(constant_id = 7) const int factor = 2;
    layout(set = 0, binding = 0) buffer Numbers { int numbers[]; };
    layout(set = 0, binding = 1) uniform Spare { float spare; };
    int scaled(int x) { int temporary = x * factor; return temporary; }
    void main() { numbers[gl_LocalInvocationIndex] = scaled(numbers[gl_LocalInvocationIndex]); }";

struct Module(Vec<u32>);

impl Module {
    fn instructions(&self) -> impl Iterator<Item = (Op, &[u32])> {
        let mut rest = &self.0[5..];
        let all = std::iter::from_fn(move || rest.split_off(..(*rest.first()? >> 16) as usize));
        all.map(|inst| (Op::from_u32(inst[0] & 0xffff).unwrap(), &inst[1..]))
    }

    fn count(&self, op: Op) -> usize {
        self.instructions().filter(|inst| inst.0 == op).count()
    }

    /// Of variables and members alike.
    fn decorated(&self, decoration: Decoration) -> usize {
        let kind = |(op, operands): (Op, &[u32])| match op {
            Op::Decorate => Some(operands[1]),
            Op::MemberDecorate => Some(operands[2]),
            _ => None,
        };
        self.instructions().filter_map(kind).filter(|&kind| kind == decoration as u32).count()
    }

    fn mentions(&self, text: &str) -> bool {
        let bytes: Vec<u8> = self.0.iter().flat_map(|word| word.to_le_bytes()).collect();
        bytes.windows(text.len()).any(|window| window == text.as_bytes())
    }

    /// Its instructions that are among `ops`, in order.
    fn sequence(&self, ops: &[Op]) -> Vec<Op> {
        self.instructions().map(|inst| inst.0).filter(|op| ops.contains(op)).collect()
    }
}

impl Folder {
    fn module(&self, name: &str) -> Module {
        Module(self.read(name).as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    #[track_caller]
    fn optimized(&self, arguments: &str) -> Module {
        self.output(&format!("opt {arguments} -o out.spv"));
        self.module("out.spv")
    }

    /// What the last output makes of four numbers.
    fn scaled(&self, options: &str) -> Vec<i32> {
        self.write("in.bin", [1, -2, 3, 4].map(i32::to_le_bytes).concat());
        self.output(&format!("run out.spv --groups 1,1,1 --buffer 0.0=in.bin --save 0.0=out.bin {options}"));
        self.read("out.bin").as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect()
    }
}

fn sample(name: &str) -> Module {
    Folder::with(&[(name, &fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap())]).optimized(name)
}

#[test]
fn constants_stay_open_until_they_are_frozen() {
    let folder = Folder::with(&[("a.comp", SCALE)]);
    assert_eq!(folder.optimized("a.comp").count(Op::FunctionCall), 0);
    assert_eq!((folder.scaled(""), folder.scaled("--spec 7=-1")), (vec![2, -4, 6, 8], vec![-1, 2, -3, -4]));
    folder.optimized("a.comp --spec 7=3");
    assert_eq!((folder.scaled(""), folder.scaled("--spec 7=1")), (vec![3, -6, 9, 12], vec![1, -2, 3, 4]));
    assert_eq!(folder.optimized("a.comp --spec 7=5 --freeze-spec").count(Op::SpecConstant), 0);
    assert_eq!(folder.scaled("--spec 7=1"), [5, -10, 15, 20]);
}

#[test]
fn names_and_lines_stay_while_they_apply() {
    let folder = Folder::with(&[("a.comp", SCALE)]);
    let kept = folder.optimized("a.comp");
    assert!(["Numbers", "numbers", "factor", "a.comp"].iter().all(|name| kept.mentions(name)));
    assert!(!kept.mentions("temporary") && !kept.mentions("scaled"));
    let lines: Vec<u32> = kept.instructions().filter(|inst| inst.0 == Op::Line).map(|inst| inst.1[1]).collect();
    assert_eq!(lines, [7, 6, 7]);
    assert!(
        kept.instructions().any(|inst| inst.0 == Op::TypeInt && inst.1[1..] == [32, 1]),
        "reflection sees the sign"
    );
    assert!(folder.optimized("a.comp --strip-debug").instructions().all(|inst| !inst.0.is_debug()));
}

#[test]
fn what_is_unused_goes_unless_it_is_preserved() {
    let vertex = "#version 450
        layout(location = 0) in vec4 position; layout(location = 1) in vec4 unread;
        layout(location = 0) out vec4 unwritten;
        void main() { gl_Position = position; }";
    let folder = Folder::with(&[("a.comp", SCALE), ("a.vert", vertex)]);
    assert_eq!(folder.optimized("a.comp").decorated(Decoration::Binding), 1);
    assert_eq!(folder.optimized("a.comp --preserve-bindings").decorated(Decoration::Binding), 2);
    assert_eq!(folder.optimized("a.vert").decorated(Decoration::Location), 2);
    assert_eq!(folder.optimized("a.vert --preserve-interface").decorated(Decoration::Location), 3);
}

#[test]
fn the_flags_of_a_build_script_are_accepted() {
    let unrolled = "#version 450
        #extension GL_EXT_control_flow_attributes : require
        layout(binding = 0) buffer Data { float data[]; };
        void main() { [[unroll]] for (int at = 0; at < 4; at++) data[at] *= 2.0; }";
    let folder = Folder::with(&[("a.comp", unrolled)]);
    assert_eq!(folder.optimized("-O a.comp --preserve-spec-constants").count(Op::LoopMerge), 0);
    assert_eq!(folder.optimized("-O -Os a.comp").count(Op::LoopMerge), 1);
    assert_eq!(folder.optimized("--target-env=vulkan1.1 a.comp").0[1], 0x0001_0300);
    assert_eq!(folder.optimized("--target-env vulkan1.3 out.spv").0[1], 0x0001_0300);
    assert!(folder.error("opt --target-env=vulkan1.0 out.spv -o b.spv").contains("is SPIR-V 1.3"));
    assert_eq!(folder.run("opt -s a.comp -o b.spv").code, 2);
}

#[test]
fn a_bad_module_leaves_the_output_as_it_was() {
    let folder = Folder::with(&[("a.comp", SAXPY), ("old.spv", "precious")]);
    folder.optimized("a.comp");
    let whole = folder.read("out.spv");
    let mut scrambled = whole.clone();
    scrambled[22..24].fill(0);
    for bad in [&whole[..whole.len() - 4], &whole[..whole.len() / 8 * 4], &whole[..101], &[], &scrambled] {
        folder.write("bad.spv", bad);
        assert!(folder.error("opt bad.spv -o old.spv").starts_with("bad.spv: "));
        folder.error("opt bad.spv -o bad.spv");
        assert_eq!((&folder.read("old.spv")[..], &folder.read("bad.spv")[..]), (&b"precious"[..], bad));
    }
    assert_eq!(folder.list(""), ["a.comp", "bad.spv", "old.spv", "out.spv"]);
}

#[test]
fn only_spirv_is_replaced_by_its_own_output() {
    let folder = Folder::with(&[("in/a.comp", SAXPY), ("in/deep/b.wgsl", LIT)]);
    folder.output("opt in -o out");
    assert_eq!(folder.list("out"), ["a.comp.spv", "deep/b.wgsl.spv"]);
    assert_eq!(folder.module("out/deep/b.wgsl.spv").count(Op::EntryPoint), 2);
    folder.output("opt out -o out --strip-debug");
    assert_eq!(folder.module("out/a.comp.spv").count(Op::Name), 0);
    assert!(folder.error("opt in/a.comp -o in/a.comp").contains("would replace an input"));
}

#[test]
fn an_unknown_opcode_is_copied_unless_a_variant_is_asked_for() {
    let folder = Folder::with(&[("a.comp", SCALE)]);
    let mut words = folder.optimized("a.comp").0;
    words.insert(words.len() - 2, 0x0001_fff0);
    folder.write("new.spv", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    let outcome = folder.run("opt new.spv -o out.spv");
    assert!(outcome.code == 0 && outcome.stderr.contains("copied, not optimised") && outcome.stderr.contains("65520"));
    assert_eq!(folder.module("out.spv").0, words);
    assert!(folder.error("opt new.spv -o out.spv --freeze-spec").contains("opcode 65520 is unknown"));
}

#[test]
fn every_stage_is_optimised_and_not_just_copied() {
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("in")).unwrap();
    for file in fs::read_dir(SAMPLES).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path("in").join(file.file_name())).unwrap();
    }
    folder.output("opt in -o out");
    assert_eq!(folder.list("out").len(), folder.list("in").len());
    assert!(folder.list("out").iter().all(|name| folder.module(&format!("out/{name}")).count(Op::Function) == 1));
}

#[test]
fn position_is_invariant_in_every_stage() {
    for name in ["captured.vert", "terrain.tese", "sprites.geom", "meshlets.mesh"] {
        assert!(sample(name).decorated(Decoration::Invariant) > 0, "{name}");
    }
    assert!(sample("captured.vert").decorated(Decoration::XfbStride) > 0);
}

#[test]
fn memory_is_read_again_after_an_instruction_that_is_not_modelled() {
    use Op::*;
    let callable = sample("path.rgen").sequence(&[TraceRayKHR, ExecuteCallableKHR, Load, Store]);
    let after = |op| callable[callable.iter().position(|&found| found == op).unwrap() + 1];
    assert_eq!([after(TraceRayKHR), after(ExecuteCallableKHR)], [Load, Load]);
    let reports = sample("sphere.rint").sequence(&[ReportIntersectionKHR, Load]);
    assert!(reports.windows(2).any(|pair| pair == [ReportIntersectionKHR, Load]));
    let stops = [IgnoreIntersectionKHR, TerminateRayKHR, Store];
    assert_eq!(sample("cutout.rahit").sequence(&stops), [IgnoreIntersectionKHR, Store, TerminateRayKHR, Store]);
    let vertices = sample("sprites.geom").sequence(&[EmitStreamVertex, Store]);
    assert_eq!(vertices, [Store, Store, Store, EmitStreamVertex, Store, EmitStreamVertex]);
}

#[test]
fn a_type_that_is_only_stored_gets_no_arithmetic() {
    let capabilities = |module: Module| -> Vec<_> {
        let declared = module.instructions().filter(|inst| inst.0 == Op::Capability);
        declared.map(|inst| spirv::Capability::from_u32(inst.1[0]).unwrap()).collect()
    };
    use spirv::Capability::{Float16, Int8, Int16, Int64};
    for name in ["narrow_storage.comp", "linked_list.comp", "path.rchit"] {
        assert!(
            capabilities(sample(name)).iter().all(|found| ![Float16, Int8, Int16, Int64].contains(found)),
            "{name}"
        );
    }
}
