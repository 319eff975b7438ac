//! Compute dispatch. A lane starts with its place in the workgroup in R0, and the workgroup's place in R1.

use wavesmith_r600_isa::register::{LDS_DWORDS, SQ_LDS_ALLOC, Stage};

use super::Bound;
use super::control::Stop;
use super::wave::{Context, Wave};
use crate::graphics::DrawError;
use crate::{Cause, Lds, Machine};

/// The most invocations in a workgroup.
const WORKGROUP_LIMIT: u64 = 1024;

/// Each cell of a box, with x running fastest.
fn cells([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

impl Bound<'_> {
    /// Runs the workgroups one after another, and each wave of one until it meets a barrier.
    pub fn dispatch(self, machine: Machine, workgroups: [u32; 3], workgroup_size: [u32; 3]) -> Result<(), DrawError> {
        let (shader, chip) = (self.shader, self.shader.chip);
        let lds_bytes = 4 * shader.registers.get(SQ_LDS_ALLOC, LDS_DWORDS);
        let count = workgroup_size.iter().fold(1u64, |count, &size| count.saturating_mul(size.into()));
        let refusal = match () {
            () if !chip.is_evergreen_or_later() => Some(format!("{chip} has no compute shaders")),
            () if shader.stage != Stage::Compute => Some("this is not a compute shader".into()),
            () if count > WORKGROUP_LIMIT => {
                Some(format!("a workgroup of {count} is above the limit of {WORKGROUP_LIMIT}"))
            }
            () if lds_bytes > chip.lds_bytes() => Some(format!("{lds_bytes} bytes of LDS are more than {chip} has")),
            () => None,
        };
        refusal.map_or(Ok(()), |message| Err(Cause::Illegal(message)))?;
        let invocations: Vec<_> = cells(workgroup_size).collect();
        for group @ [x, y, z] in cells(workgroups) {
            let mut waves = Vec::new();
            for (id, lanes) in (0..).zip(invocations.chunks(chip.lanes as usize)) {
                let mut wave = Wave::new(shader, format!("workgroup {x},{y},{z}, wave {id}"), lanes.len());
                wave.id = id;
                for (lane, invocation) in lanes.iter().enumerate() {
                    wave.set_input(0, 0, lane, invocation)?;
                    // A kernel that has one register cannot read this, and LLVM declares no second for it.
                    let _ = wave.set_input(1, 0, lane, &group);
                }
                waves.push(wave);
            }
            let mut context = Context { machine, main: self, fetch_shader: None, lds: &mut Lds::new(lds_bytes) };
            while !waves.is_empty() {
                let mut waiting = Vec::new();
                for mut wave in waves {
                    if wave.run(&mut context)? == Stop::Barrier {
                        waiting.push(wave);
                    }
                }
                waves = waiting;
            }
        }
        Ok(())
    }
}
