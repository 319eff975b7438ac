use super::*;
use crate::Module;

/// Runs `body` in one workgroup. It has `%i`, the local index, and `%out`, a pointer to word `%i` of `@data`.
fn run(declarations: &str, invocations: u32, options: Options, body: &str) -> Result<(Vec<u32>, Report), Error> {
    let text = format!(
        "block $words {{ [? x i32 stride 4] offset 0 }}
         storage @data: $words set 0 binding 0
         {declarations}
         func @main compute size {invocations} 1 1 {{
             %i = builtin[local_index]
             %words = member[0] @data
             %out = element %words, %i
             {body}
         }}"
    );
    let module: Module = text.parse()?;
    let mut host = SimpleHost { buffers: vec![vec![0; 4 * invocations as usize]], ..SimpleHost::default() };
    let mut interpreter = Interpreter::new(&module.decls, &module.functions[0], options)?;
    interpreter.dispatch(&mut host, [1; 3])?;
    let words = host.buffers[0].chunks(4).map(|word| memory::little_endian(word) as u32).collect();
    Ok((words, interpreter.report().clone()))
}

fn values(subgroup_size: u32, body: &str) -> Vec<u32> {
    run("", 8, Options::new(subgroup_size), body).unwrap().0
}

fn failure(declarations: &str, body: &str) -> String {
    run(declarations, 8, Options { step_limit: 1000, ..Options::new(8) }, body).unwrap_err().message
}

#[test]
fn lanes_leave_a_loop_with_their_own_values_and_reconverge() {
    let body = "loop ^l {
            %n = param 0, %next
            %inside = reduce[iadd] 1
            %done = ieq %n, %i
            if %done {
                exit ^l
            }
            %next = iadd %n, 1
        }
        %last = result %inside
        %after = reduce[iadd] 100
        %sum = iadd %last, %after
        store %out, %sum";
    assert_eq!(values(8, body), [808, 807, 806, 805, 804, 803, 802, 801]);
    assert_eq!(values(4, body), [404, 403, 402, 401, 404, 403, 402, 401]);
}

#[test]
fn parameters_change_together() {
    let body = "loop ^l {
            %a = param 0, %b
            %b = param 1, %sum
            %n = param %i, %next
            %done = ieq %n, 0
            if %done {
                exit ^l
            }
            %sum = iadd %a, %b
            %next = isub %n, 1
        }
        %fibonacci = result %a
        store %out, %fibonacci";
    assert_eq!(values(8, body), [0, 1, 1, 2, 3, 5, 8, 13]);
}

#[test]
fn subgroup_operations_see_only_active_lanes() {
    let in_odd_lanes = |operation: &str| {
        values(8, &format!("%bit = and %i, 1\n%odd = ine %bit, 0\nif %odd {{\n{operation}\nstore %out, %r\n}}"))
    };
    assert_eq!(in_odd_lanes("%r = reduce[iadd exclusive] %i"), [0, 0, 0, 1, 0, 4, 0, 9]);
    assert_eq!(in_odd_lanes("%r = reduce[umax cluster 4] %i"), [0, 3, 0, 3, 0, 7, 0, 7]);
    assert_eq!(in_odd_lanes("%r = broadcast_first %i"), [0, 1, 0, 1, 0, 1, 0, 1]);
    assert_eq!(in_odd_lanes("%r = rotate[cluster 4] %i, 2"), [0, 3, 0, 1, 0, 7, 0, 5]);
    let ballot = "%b: i32x4 = ballot true\n%r = ballot_bit_count[inclusive] %b";
    assert_eq!(in_odd_lanes(ballot), [0, 1, 0, 2, 0, 3, 0, 4]);
}

#[test]
fn a_barrier_waits_for_every_subgroup() {
    let body = "%own = element @tile, %i
        store %own, %i
        barrier[workgroup workgroup acquire release workgroup]
        %mirror = isub 7, %i
        %other = element @tile, %mirror
        %seen = load %other
        store %out, %seen";
    for variation in [0, 1] {
        let (words, report) =
            run("workgroup @tile: [8 x i32]", 8, Options { variation, ..Options::new(2) }, body).unwrap();
        assert_eq!((words, report.undefined_use), (vec![7, 6, 5, 4, 3, 2, 1, 0], None));
    }
    let racy = body.replace("barrier[workgroup", "barrier[subgroup");
    assert!(run("workgroup @tile: [8 x i32]", 8, Options::new(2), &racy).unwrap().1.undefined_use.is_some());
}

#[test]
fn buffers_are_bounded() {
    let body = "%far = iadd %i, 8
        %beyond = element %words, %far
        store %beyond, 5
        %zero = load %beyond
        %length = array_length @data
        %sum = iadd %zero, %length
        store %out, %sum";
    assert_eq!(values(8, body), [8; 8]);
}

#[test]
fn an_undefined_value_is_reported_only_if_it_matters() {
    let quotient = "%q = udiv 8, %i\n%zero = ieq %i, 0\n%safe = select %zero, 0, %q\nstore %out, ";
    let used = |value: &str| run("", 8, Options::new(8), &(quotient.to_owned() + value)).unwrap().1.undefined_use;
    assert!(used("%q").is_some());
    assert_eq!(used("%safe"), None);
}

#[test]
fn what_no_correct_program_does_is_an_error() {
    let index = "%row = element @grid, 0\n%cell = element %row, %i\nstore %cell, 1";
    assert!(failure("private @grid: [2 x [7 x i32]]", index).starts_with("lane 7 has an index out of range"));
    assert!(failure("", "%p: ptr<physical i32> = from_address 8:i64\nstore %p, 1").starts_with("no allocation"));
    assert!(failure("", "%x = iadd %i, 1 in [1, 8)").starts_with("8 breaks the facts"));
    assert!(failure("", "%x = shl %i, 1 bits 0xc").starts_with("2 breaks the facts"));
    assert!(failure("", "%x = iadd.no_wrap %i, -7").contains("in spite of `no_wrap`"));
    assert!(failure("", "loop ^l {\n}").starts_with("the step limit of 1000"));
}

#[test]
fn demoted_lanes_feed_derivatives_and_terminated_ones_do_not() {
    let shade = |discard: &str| {
        let text = format!(
            "func @main(%x: f32) fragment {{\n%big = flt 2.0, %x\n{discard} %big\n%d = derivative[fine_x] %x\nreturn %d\n}}"
        );
        let module: Module = text.parse().unwrap();
        let inputs = vec![[1.0f32, 4.0, 0.0, 0.5].map(|x| [x.to_bits().into(); 4]).to_vec()];
        let mut host = SimpleHost { inputs, ..SimpleHost::default() };
        let mut interpreter = Interpreter::new(&module.decls, &module.functions[0], Options::new(4)).unwrap();
        let survivors = interpreter.shade(&mut host, 0b1111, 0b1000).unwrap();
        let slopes = [0, 2].map(|lane| f32::from_bits(host.outputs[0][lane][0] as u32));
        (survivors, interpreter.report().undefined_use.is_none().then_some(slopes))
    };
    assert_eq!(shade("demote"), (0b0101, Some([3.0, 0.5])));
    assert_eq!(shade("terminate"), (0b0101, None));
}
