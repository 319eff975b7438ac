//! Compute dispatch, from the program registers and the user data.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::{Fault, Generation, Lds, Machine, Program, Wave};

/// What the command processor is given for one dispatch.
pub struct Dispatch<'a> {
    pub program: &'a Program,
    /// `COMPUTE_PGM_RSRC2`: which SGPRs and VGPRs are filled in, and the size of LDS.
    pub rsrc2: u32,
    /// As many as `rsrc2` counts reach the wave. Missing ones hold junk.
    pub user_data: &'a [u32],
    pub workgroup_size: [u32; 3],
    pub workgroups: [u32; 3],
    /// The size of the last workgroup along each axis, or zero if that one is whole.
    pub remainder: [u32; 3],
}

/// The position of the `index`th cell of a box, with x running fastest.
pub(crate) fn position(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}

/// The unit of an `LDS_SIZE` field.
pub(crate) fn lds_granule(generation: Generation) -> u32 {
    if generation == Generation::Gfx6 { 256 } else { 512 }
}

impl Machine<'_> {
    /// Runs every workgroup, on rayon's current pool, and returns the number of wave-instructions.
    ///
    /// Workgroups start in order, so one may wait for an earlier one. The fault is that of the first to fail.
    pub fn dispatch(&self, dispatch: &Dispatch) -> Result<u64, Fault> {
        let count = dispatch.workgroups.iter().fold(1u64, |count, &size| count.saturating_mul(size.into()));
        let next = AtomicU64::new(0);
        let work = |_| {
            let mut executed = 0;
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= count {
                    return Ok(executed);
                }
                executed += self.run_workgroup(dispatch, position(index, dispatch.workgroups)).map_err(|fault| {
                    next.store(count, Ordering::Relaxed);
                    (index, fault)
                })?;
            }
        };
        let workers = count.min(rayon::current_num_threads() as u64) as usize;
        let mut results: Vec<Result<u64, (u64, Fault)>> = (0..workers).into_par_iter().map(work).collect();
        results.sort_by_key(|result| result.as_ref().err().map(|(index, _)| *index));
        results.into_iter().map(|result| result.map_err(|(_, fault)| fault)).sum()
    }

    pub(crate) fn run_workgroup(&self, dispatch: &Dispatch, group: [u32; 3]) -> Result<u64, Fault> {
        let size = std::array::from_fn(|axis| match dispatch.remainder[axis] {
            partial if partial != 0 && group[axis] + 1 == dispatch.workgroups[axis] => partial,
            _ => dispatch.workgroup_size[axis],
        });
        let invocations: Vec<[u32; 3]> = (0..size.iter().product::<u32>()).map(|i| position(i.into(), size)).collect();
        let lanes = invocations.chunks(dispatch.program.setup.wave_size as usize);
        let count = lanes.len() as u32;
        let launch = |(ids, index): (&[[u32; 3]], u32)| {
            let mut wave = dispatch.launch(group, index, count, ids);
            wave.traced_lane = self.options.trace.as_ref().and_then(|trace| {
                let global = |id: &[u32; 3]| [0, 1, 2].map(|i| group[i] * dispatch.workgroup_size[i] + id[i]);
                ids.iter().position(|id| global(id) == trace.invocation)
            });
            wave
        };
        let mut waves: Vec<Wave> = lanes.zip(0..).map(launch).collect();
        self.run(
            dispatch.program,
            &mut waves,
            &mut Lds::new(dispatch.field(15, 9) * lds_granule(dispatch.program.setup.generation)),
        )?;
        Ok(waves.iter().map(|wave| wave.executed).sum())
    }
}

impl Dispatch<'_> {
    fn field(&self, first: u32, bits: u32) -> u32 {
        self.rsrc2 >> first & ((1 << bits) - 1)
    }

    fn launch(&self, group: [u32; 3], index: u32, count: u32, local_ids: &[[u32; 3]]) -> Wave {
        let has_scratch = self.field(0, 1) == 1;
        let mut setup = self.program.setup;
        setup.scratch_bytes_per_wave *= u32::from(has_scratch);
        let mut wave = Wave::new(setup, format!("workgroup {},{},{}, wave {index}", group[0], group[1], group[2]));
        wave.set_exec(u64::MAX >> (64 - local_ids.len()));

        let user_count = self.field(1, 5) as usize;
        wave.sgprs[..user_count].iter_mut().zip(self.user_data).for_each(|(sgpr, &data)| *sgpr = data);
        let (generation, has_id) = (setup.generation, [7, 8, 9].map(|bit| self.field(bit, 1) == 1));
        let own_index = if (Generation::Gfx10_3..Generation::Gfx12).contains(&generation) { index << 20 } else { 0 };
        let group_info = u32::from(index == 0) << 31 | own_index | index << 6 | count;
        if generation == Generation::Gfx12 {
            const TTMP7: usize = 115;
            let rows = if has_id[2] { group[2] << 16 } else { 0 } | group[1];
            for (sgpr, (is_on, value)) in
                (TTMP7..).zip([(has_id[1] || has_id[2], rows), (true, index << 25), (has_id[0], group[0])])
            {
                wave.sgprs[sgpr] = if is_on { value } else { wave.sgprs[sgpr] };
            }
        }
        let has_id = has_id.map(|is_on| is_on && generation < Generation::Gfx12);
        let system = [
            (has_id[0], group[0]),
            (has_id[1], group[1]),
            (has_id[2], group[2]),
            (self.field(10, 1) == 1, group_info),
            (has_scratch && generation < Generation::Gfx11, wave.scratch_offset()),
        ];
        let enabled = system.into_iter().filter_map(|(is_on, value)| is_on.then_some(value));
        wave.sgprs[user_count..].iter_mut().zip(enabled).for_each(|(sgpr, value)| *sgpr = value);

        let axes = self.field(11, 2).min(2) as usize + 1;
        for (lane, id) in local_ids.iter().enumerate() {
            if generation < Generation::Gfx11 {
                (0..axes).for_each(|axis| wave.vgprs[axis][lane] = id[axis]);
            } else {
                wave.vgprs[0][lane] = (0..axes).map(|axis| id[axis] << (10 * axis)).sum();
            }
        }
        wave
    }
}
