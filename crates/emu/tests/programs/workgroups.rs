//! Dispatch: what each wave starts with, barriers, the order of faults, and the trace.

use std::sync::{Arc, Mutex};

use wavesmith_amdgpu_isa::Chip;
use wavesmith_emu::{Cause, Dispatch, Fault, Machine, Memory, Options, Trace};

use super::{Line, program, setup, words};

/// Each invocation stores the global id of its mirror image in the workgroup.
const REVERSE: &str = include_str!("reverse.s");

fn reverse(keep: fn(&Line) -> bool, workgroups: u32, options: &Options) -> Result<Vec<u32>, Fault> {
    const RSRC2: u32 = 2 << 1 | 1 << 7 | 1 << 15;
    let lines: Vec<Line> = REVERSE.lines().skip(1).map(Line::parse).filter(keep).collect();
    let mut memory = Memory::new();
    let output = memory.allocate(&[0; 4 * 3 * 96]);
    Machine { memory: &memory, options }.dispatch(&Dispatch {
        program: &program(setup(Chip::GFX1030, 64), words(&lines)),
        rsrc2: RSRC2,
        user_data: &[output as u32, (output >> 32) as u32],
        workgroup_size: [96, 1, 1],
        workgroups: [workgroups, 1, 1],
        remainder: [0; 3],
    })?;
    Ok((0..3 * 96).map(|index| memory.read_u32(output + 4 * index).unwrap()).collect())
}

#[test]
fn waves_meet_at_a_barrier_and_see_junk_without_it() {
    let expected: Vec<u32> = (0..3).flat_map(|group| (96 * group..96 * (group + 1)).rev()).collect();
    assert_eq!(reverse(|_| true, 3, &Options::default()).unwrap(), expected);
    assert_eq!(reverse(|line| line.text != "s_barrier", 3, &Options::default()).unwrap()[0] >> 16, 0xdead);
}

#[test]
fn a_store_must_finish_before_the_barrier() {
    let fault = reverse(|line| !line.notes.contains(&"settles the store"), 3, &Options::default()).unwrap_err();
    assert_eq!(fault.cause, Cause::UnsettledStore { address: 380, wave: 1 });
}

#[test]
fn the_first_workgroup_to_fail_is_reported() {
    let fault = reverse(|_| true, 1000, &Options::default()).unwrap_err();
    assert_eq!(fault.wave, "workgroup 3,0,0, wave 0");
    assert!(fault.instruction.starts_with("global_store_dword"), "{fault}");
}

#[test]
fn a_trace_follows_one_invocation() {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let collected = Arc::clone(&lines);
    let sink = Box::new(move |line: &str| collected.lock().unwrap().push(line.to_owned()));
    reverse(|_| true, 3, &Options { trace: Some(Trace { invocation: [170, 0, 0], sink }), ..Options::default() })
        .unwrap();
    let lines = lines.lock().unwrap();
    assert_eq!(lines.len(), REVERSE.lines().count());
    assert!(lines[0].starts_with("0x0000  v_mad_u32_u24") && lines[0].ends_with("v1=0xaa"), "{}", lines[0]);
}
