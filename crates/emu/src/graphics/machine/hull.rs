//! The local and the hull stage, and the tessellator that reads what they leave in the factor ring.

use super::groups::{Assembled, Input, deal};
use super::register::{LS_HS_CONFIG, RSRC1_HS, RSRC1_LS, RSRC2_HS, RSRC2_LS, TF_PARAM};
use super::{DrawError, LoadedStage};
use crate::compute::lds_granule;
use crate::descriptor::Rings;
use crate::graphics::{Domain, Draw, Spacing, Tessellator, Topology};
use crate::junk::{junk, junk_bytes};
use crate::{Cause, Generation, Lds, Machine, Wave};

/// From gfx11: all levels of the workgroup are 0, or all are 1, and the ring does not have them.
const UNIFORM_LEVELS: u16 = 2;
/// Where stages are not merged, a workgroup's levels follow this.
const CONTROL_WORD: u32 = 1 << 31;

pub(super) struct Hull {
    /// `None` where the hull stage runs both shaders.
    pub local: Option<LoadedStage>,
    pub stage: LoadedStage,
}

impl Hull {
    /// How many patches a workgroup has.
    pub fn group_size(&self, draw: &Draw) -> Result<usize, Cause> {
        let [patches, inputs, outputs] =
            [(0, 8), (8, 6), (14, 6)].map(|(low, width)| self.stage.field(LS_HS_CONFIG, low, width));
        let most_threads = if self.stage.setup.generation == Generation::Gfx6 { 64 } else { 256 };
        let fault = if draw.topology != Topology::Patches || draw.patch_size != inputs {
            format!("the hull stage is set up for patches of {inputs} vertices, which the draw does not have")
        } else if outputs > 32 || !(1..=most_threads).contains(&(patches * inputs.max(outputs))) || outputs == 0 {
            format!("a workgroup cannot have {patches} patches of {inputs} and then {outputs} vertices")
        } else {
            return Ok(patches as usize);
        };
        Err(Cause::Illegal(fault))
    }

    /// Runs one workgroup, and gives the primitives that its patches become.
    pub fn run(&self, machine: &Machine, rings: Rings, patches: &[Assembled]) -> Result<Vec<Assembled>, DrawError> {
        let tessellator = self.tessellator()?;
        let [outer, inner] = [[2, 0], [3, 1], [4, 2]][tessellator.domain as usize];
        let mut address = rings.between.factors + u64::from(Rings::FACTOR_OFFSET);
        machine.memory.write(address, &junk_bytes(4 + 4 * (outer + inner) * patches.len()))?;
        let block = rings.between.patches + u64::from(Rings::PATCH_OFFSET);
        machine.memory.write(block, &junk_bytes(Rings::PATCH_BLOCK_BYTES as usize))?;
        let waves = self.shade(machine, rings, patches)?;
        let mut messages = waves.iter().flat_map(|wave| &wave.messages);
        let uniform = match (messages.next(), messages.next()) {
            (None, _) => None,
            (Some(only), None) if only.kind == UNIFORM_LEVELS && self.stage.setup.generation >= Generation::Gfx11 => {
                Some((only.m0 & 1) as f32)
            }
            _ => return Err(Cause::Illegal("a hull workgroup sends a message that it cannot".into()).into()),
        };
        let mut next = || {
            address += 4;
            machine.memory.read_u32(address - 4)
        };
        if self.local.is_some() && next()? != CONTROL_WORD {
            return Err(Cause::Illegal("the workgroup's levels do not follow a control word".into()).into());
        }
        let mut primitives = Vec::new();
        for (place, &Assembled { id, .. }) in (0..).zip(patches) {
            let mut levels = ([0.0; 4], [0.0; 2]);
            for level in levels.0[..outer].iter_mut().chain(&mut levels.1[..inner]) {
                *level = uniform.unwrap_or(f32::from_bits(next()?));
            }
            if tessellator.domain == Domain::Isolines {
                levels.0.swap(0, 1);
            }
            let patch = tessellator.run(levels.0, levels.1);
            let input = |&at: &usize| {
                let [u, v, _] = patch.coordinates[at].map(f32::to_bits);
                Input::Tessellated([u, v, place, id])
            };
            let corners = patch.primitives.iter().map(|all| all[..tessellator.corners()].iter().map(input).collect());
            primitives.extend(corners.map(|corners| Assembled { corners, id }));
        }
        Ok(primitives)
    }

    fn tessellator(&self) -> Result<Tessellator, Cause> {
        let field = |low, width| self.stage.field(TF_PARAM, low, width) as usize;
        let domain = [Domain::Isolines, Domain::Triangles, Domain::Quads].get(field(0, 2)).copied();
        let spacings = [Some(Spacing::Equal), None, Some(Spacing::FractionalOdd), Some(Spacing::FractionalEven)];
        let topology = field(5, 3);
        match (domain, spacings.get(field(2, 3)).copied().flatten()) {
            (Some(domain), Some(spacing))
                if topology == 0 || topology < 4 && (topology == 1) == (domain == Domain::Isolines) =>
            {
                Ok(Tessellator { domain, spacing, clockwise: topology == 2, point_mode: topology == 0 })
            }
            _ => Err(Cause::Unsupported(format!("VGT_TF_PARAM = {:#x}", self.stage.register(TF_PARAM)))),
        }
    }

    /// Patches share no vertices here, so that a patch's lie in a row.
    fn shade(&self, machine: &Machine, rings: Rings, patches: &[Assembled]) -> Result<Vec<Wave>, DrawError> {
        let (stage, generation) = (&self.stage, self.stage.setup.generation);
        let inputs = patches.iter().flat_map(|patch| &patch.corners).zip(0..);
        let vertices: Vec<_> = inputs.map(|(vertex, thread)| vertex.vgprs(stage, thread)).collect();
        let invocations = |(patch, place): (&Assembled, u32)| {
            let id = patch.id;
            (0..stage.field(LS_HS_CONFIG, 14, 6)).map(move |invocation| [id, place | invocation << 8])
        };
        let invocations: Vec<_> = patches.iter().zip(0..).flat_map(invocations).collect();
        let (mut waves, mut lds);
        if let Some(local) = &self.local {
            lds = Lds::new(local.field(RSRC2_LS, 7, 9) * lds_granule(generation));
            waves = local.plain_waves("local", vertices.len(), |_| Vec::new());
            deal(&mut waves, 0, local.field(RSRC1_LS, 24, 2), vertices)?;
            local.run_apart(machine, &mut waves, &mut lds)?;
            let system = [
                (stage.flag(RSRC2_HS, 7), Rings::PATCH_OFFSET),
                (stage.flag(RSRC2_HS, 8), junk(0)),
                (true, Rings::FACTOR_OFFSET),
            ];
            let system = |_| system.iter().filter(|sgpr| sgpr.0).map(|sgpr| sgpr.1).collect();
            waves = stage.plain_waves("hull", invocations.len(), system);
        } else {
            lds = Lds::new(stage.field(RSRC2_HS, if generation.is_gcn() { 16 } else { 18 }, 9) * 512);
            let counts = [vertices.len(), invocations.len()];
            waves = stage.merged_waves("hull", rings, counts[0].max(counts[1]), counts)?;
            let total = waves.len();
            for (index, wave) in (0..).zip(&mut waves) {
                (wave.sgprs[2], wave.sgprs[4]) = (Rings::PATCH_OFFSET, Rings::FACTOR_OFFSET);
                if generation >= Generation::Gfx11 {
                    let group = (patches.len() | total << 8) as u32 | u32::from(index == 0) << 15;
                    (wave.sgprs[3], wave.sgprs[5]) = (wave.sgprs[3] & 0xffff | group << 16, index);
                }
            }
            deal(&mut waves, 2, stage.field(RSRC1_HS, 28, 2), vertices)?;
            // The first chips with merged stages put a vertex's registers first in a wave that has no invocations.
            let idle = waves.iter_mut().skip(invocations.len().div_ceil(stage.setup.wave_size as usize));
            idle.filter(|_| generation == Generation::Gfx9).for_each(|wave| wave.vgprs.rotate_left(2));
        }
        deal(&mut waves, 0, 1, invocations)?;
        machine.run(&stage.program, &mut waves, &mut lds)?;
        Ok(waves)
    }
}
