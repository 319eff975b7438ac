//! Subgroup operations and built-ins, against the interpreter.

use super::{Row, TARGETS, assert_none, bytes_of, kernel, results_in, run_kernel};
use wavesmith::ir::Scalar::{self, *};
use wavesmith::ir::eval::from_f64;
use wavesmith::ir::interpret::{Interpreter, Options, SimpleHost};

/// `%a` is a value of `scalar`, `%b` a lane, and `%c` true in two lanes of three. Floats are small powers of two, so
/// that the order of a sum or a product does not matter.
fn rows(scalar: Scalar) -> Vec<Row> {
    let row = |lane: u64| {
        let mixed = (lane + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
        let float = [1.0, -2.0, 0.5, 1.0, -1.0][lane as usize % 5];
        let value = if scalar.is_float() { from_f64(scalar, float) } else { mixed >> u64::from(scalar == Bool) };
        [value, (mixed >> 40) % 32, u64::from(!lane.is_multiple_of(3)), 0]
    };
    (0..64).map(row).collect()
}

/// Each case is the type of `%a`, that of `%result`, and the code. The cases take turns on `stride` of the targets.
fn check(stride: usize, cases: impl IntoIterator<Item = (Scalar, Scalar, String)>) {
    let mut failures = Vec::new();
    for (index, (scalar, result, body)) in cases.into_iter().enumerate() {
        let (module, rows) = (kernel(64, &[scalar, I32, Bool], result, &body), rows(scalar));
        for target in TARGETS.into_iter().skip((index + index / 4) % stride).step_by(stride) {
            let mut host = SimpleHost { buffers: vec![bytes_of(&rows)], ..SimpleHost::default() };
            let mut interpreter =
                Interpreter::new(&module.decls, &module.functions[0], Options::new(target.1.lanes())).unwrap();
            interpreter.dispatch(&mut host, [1; 3]).unwrap();
            assert_eq!(interpreter.report().undefined_use, None, "{body}");
            let (expected, found) = (results_in(&host.buffers[0]), run_kernel(&module, target, &rows));
            let wrong = |found: Vec<u64>| {
                let lane = (0..64).find(|&lane| found[lane] != expected[lane])?;
                Some(format!("lane {lane} has {:x}, not {:x}", found[lane], expected[lane]))
            };
            let problem = found.map_or_else(Some, wrong);
            failures.extend(
                problem.map(|problem| format!("`{body}` of {scalar:?} on {} {:?}: {problem}", target.0.name, target.1)),
            );
        }
    }
    assert_none(failures);
}

/// Runs `code`, which gives `%inner`, only where `%c` holds. The other lanes get `otherwise`.
fn in_some_lanes(code: &str, otherwise: &str) -> String {
    format!("if %c {{\n{code}\n}} else {{\n}}\n%result = result %inner, {otherwise}")
}

#[test]
fn lane_moves() {
    let moves = [
        "broadcast_first %a",
        "broadcast %a, 17",
        "shuffle %a, %b",
        "shuffle %a, 5",
        "shuffle_xor %a, %b",
        "shuffle_xor %a, 3",
        "shuffle_xor %a, 13",
        "shuffle_xor %a, 21",
        "quad_swap[2] %a",
        "quad_broadcast %a, 3",
        "rotate %a, 37",
        "rotate[cluster 4] %a, 3",
        "rotate[cluster 8] %a, 3",
        "rotate[cluster 16] %a, 5",
    ];
    check(1, moves.map(|code| (I32, I32, format!("%result = {code}"))));
    for scalar in [Bool, I8, F16, F64] {
        check(4, moves.map(|code| (scalar, scalar, format!("%result = {code}"))));
    }
    let shifts = [("shuffle_up", "ule 3, %lane"), ("shuffle_down", "ult %lane, 29")].map(|(op, is_valid)| {
        format!(
            "%lane = builtin[lane_id]\n%moved = {op} %a, 3\n%valid = {is_valid}\n%result = select %valid, %moved, 0"
        )
    });
    check(1, shifts.map(|body| (I32, I32, body)));
}

#[test]
fn reductions_at_the_widths_that_are_lowered() {
    let mut cases = Vec::new();
    for scalar in [Bool, I8, I16, I64, F64] {
        let ops: &[&str] = match scalar {
            Bool => &["and", "or", "xor"],
            F64 => &["fadd", "fmul", "fmin", "fmax"],
            _ => &["iadd", "imul", "umin", "umax", "smin", "smax", "and"],
        };
        for (op, scan) in
            ops.iter().flat_map(|op| ["", " inclusive", " exclusive", " cluster 4"].map(|scan| (op, scan)))
        {
            cases.push((scalar, scalar, in_some_lanes(&format!("%inner = reduce[{op}{scan}] %a"), "%a")));
        }
    }
    check(4, cases);
}

#[test]
fn votes() {
    let votes = [
        "elect",
        "vote_all %a",
        "vote_any %a",
        "vote_all %c",
        "vote_equal %a",
        "vote_equal %c",
        "quad_all %a",
        "quad_any %a",
    ];
    check(1, votes.map(|vote| (Bool, Bool, in_some_lanes(&format!("%inner = {vote}"), "false"))));
    let equal = |code| format!("%first = broadcast_first %a\n%result = vote_equal {code}");
    check(4, [I8, I64, F32].into_iter().flat_map(|scalar| ["%a", "%first"].map(|code| (scalar, Bool, equal(code)))));
}

#[test]
fn ballots_and_masks() {
    let of_ballot = |code| in_some_lanes(&format!("%ballot: i32x4 = ballot %a\n%inner = {code}"), "0");
    let counts = [
        "ballot_bit_count[reduce] %ballot",
        "ballot_bit_count[inclusive] %ballot",
        "ballot_bit_count[exclusive] %ballot",
        "ballot_find_lsb %ballot",
        "ballot_find_msb %ballot",
        "extract[1] %ballot",
    ];
    check(1, counts.map(|code| (Bool, I32, of_ballot(code))));
    let bits = ["inverse_ballot %ballot", "ballot_bit_extract %ballot, %b"];
    check(1, bits.map(|code| (Bool, Bool, format!("%ballot: i32x4 = ballot %a\n%result = {code}"))));
    let masks = ["eq", "ge", "gt", "le", "lt"].map(|kind| {
        format!("%mask = builtin[{kind}_mask]\n%low = extract[0] %mask\n%high = extract[1] %mask\n%result: i64 = join %low, %high")
    });
    check(1, masks.map(|body| (I32, I64, body)));
}
