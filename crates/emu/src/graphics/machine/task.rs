//! What the command processor does with a task shader: it dispatches that as a compute shader, and launches a grid of
//! mesh workgroups for each entry of the draw ring that becomes ready.

use super::DrawError;
use crate::compute::position;
use crate::descriptor::Rings;
use crate::junk::{junk, junk_bytes};
use crate::{Cause, Dispatch, Machine};

const MAX_WORKGROUPS: u32 = 1 << 22;

/// A task shader. The grid of its `dispatch` is not used.
#[derive(Clone, Copy)]
pub struct TaskCode<'a> {
    pub dispatch: &'a Dispatch<'a>,
    /// The user SGPR that gets the first workgroup's entry in the rings.
    pub ring_entry_sgpr: usize,
}

pub(super) fn workgroups(grid: [u32; 3]) -> Result<u32, Cause> {
    let count = grid.iter().fold(1, |count: u32, &size| count.saturating_mul(size));
    if count > MAX_WORKGROUPS || (count > 0 && grid.iter().any(|&size| size > 0xffff)) {
        return Err(Cause::Illegal(format!("a grid of {grid:?} workgroups is larger than a draw can have")));
    }
    Ok(count)
}

/// Calls `launch` with the grid that each workgroup asks for, and with its entry.
pub(super) fn run(
    machine: &Machine,
    task: TaskCode,
    rings: Rings,
    grid: [u32; 3],
    mut launch: impl FnMut([u32; 3], u32) -> Result<(), DrawError>,
) -> Result<(), DrawError> {
    let (memory, mut user_data) = (machine.memory, task.dispatch.user_data.to_vec());
    if !rings.task_entries.is_power_of_two() {
        return Err(Cause::Illegal("the entries of the task rings must number a power of two".into()).into());
    }
    // The pointers of the rings count on from one dispatch to the next. This makes a draw wrap at once.
    let first_entry = 7 * rings.task_entries - 1;
    let lacking = || Cause::Illegal("the task shader has no user SGPR for its ring entry".into());
    *user_data.get_mut(task.ring_entry_sgpr).ok_or_else(lacking)? = first_entry;
    let dispatch = Dispatch { user_data: &user_data, workgroups: grid, ..*task.dispatch };
    for index in 0..workgroups(grid)? {
        let entry = first_entry + index;
        let (slot, ready) = (entry % rings.task_entries, entry / rings.task_entries % 2);
        let draw = rings.task_draws + u64::from(16 * slot);
        let stale = [junk(0), junk(1), junk(2), junk(3) & !0xff | (1 - ready)];
        memory.write(draw, stale.map(u32::to_le_bytes).as_flattened())?;
        let payload = rings.task_payloads + u64::from(Rings::PAYLOAD_BYTES * slot);
        memory.write(payload, &junk_bytes(Rings::PAYLOAD_BYTES as usize))?;

        machine.run_workgroup(&dispatch, position(index.into(), grid))?;
        let read = |dword: u64| memory.read_u32(draw + 4 * dword);
        if read(3)? != stale[3] ^ 1 {
            let fault =
                format!("task workgroup {index} does not mark its entry of the draw ring as ready, and no more");
            return Err(Cause::Illegal(fault).into());
        }
        launch([read(0)?, read(1)?, read(2)?], entry)?;
    }
    Ok(())
}
