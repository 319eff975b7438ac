//! What the stages before the rasteriser start with: workgroups of vertices and of the primitives that share them,
//! and the waves that those are dealt to.

use super::register::{RSRC1_GS, RSRC2_GS};
use super::{LoadedStage, set_input};
use crate::descriptor::Rings;
use crate::junk::junk;
use crate::{Cause, Generation, Stage, Wave};

/// A vertex that is yet to be shaded.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Input {
    /// The instance is counted from the draw's first.
    Drawn { vertex: u32, instance: u32 },
    /// The bits of its two coordinates, its patch's place in the hull workgroup, and that patch's id.
    Tessellated([u32; 4]),
}

/// A primitive or a patch. Its corners are inputs, or places among those of its group.
#[derive(Clone, Debug)]
pub(super) struct Assembled<Corner = Input> {
    pub corners: Vec<Corner>,
    pub id: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub vertices: Vec<Input>,
    pub primitives: Vec<Assembled<usize>>,
}

/// When a group is full.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub vertices: u32,
    pub primitives: u32,
    /// The vertices are counted only after a whole primitive has been taken, so there may be more than the limit.
    pub is_late: bool,
}

impl Limits {
    /// Cuts primitives into groups, within which they share their vertices.
    pub fn cut(self, primitives: &[Assembled]) -> Result<Vec<Group>, Cause> {
        let mut groups: Vec<Group> = Vec::new();
        for &Assembled { ref corners, id } in primitives {
            let has_room = |group: &Group| {
                let new =
                    if self.is_late { 1 } else { corners.iter().filter(|at| !group.vertices.contains(at)).count() };
                group.vertices.len() + new <= self.vertices as usize
                    && group.primitives.len() < self.primitives as usize
            };
            if !has_room(&Group::default()) {
                return Err(Cause::Illegal("the registers leave a workgroup no room for one primitive".into()));
            }
            let group = match groups.last_mut() {
                Some(last) if has_room(last) => last,
                _ => groups.push_mut(Group::default()),
            };
            let place = |&corner: &Input| {
                group.vertices.iter().position(|&known| known == corner).unwrap_or_else(|| {
                    group.vertices.push(corner);
                    group.vertices.len() - 1
                })
            };
            let corners = corners.iter().map(place).collect();
            group.primitives.push(Assembled { corners, id });
        }
        Ok(groups)
    }
}

impl Input {
    /// Its VGPRs. `other` is its place in the workgroup before tessellation, and its primitive on the vertex stage.
    pub fn vgprs(self, stage: &LoadedStage, other: u32) -> [u32; 4] {
        let (vertex, instance) = match self {
            Self::Tessellated(values) => return values,
            Self::Drawn { vertex, instance } => (vertex, instance),
        };
        let (generation, is_local) = (stage.setup.generation, matches!(stage.setup.stage, Stage::Local | Stage::Hull));
        match generation {
            Generation::Gfx12 => [vertex, instance, junk(2), junk(3)],
            Generation::Gfx11 | Generation::Gfx11_5 => [vertex, junk(1), junk(2), instance],
            _ if generation.is_gcn() && is_local => [vertex, other, instance, junk(3)],
            _ if generation.is_gcn() => [vertex, instance, other, junk(3)],
            _ if is_local => [vertex, other, junk(2), instance],
            _ => [vertex, junk(1), other, instance],
        }
    }

    pub fn is_tessellated(self) -> bool {
        matches!(self, Self::Tessellated(_))
    }
}

/// Gives each thread its values from VGPR `first` on, as far as a `VGPR_COMP_CNT` field of `last` asks.
pub(super) fn deal<const N: usize>(
    waves: &mut [Wave],
    first: usize,
    last: u32,
    threads: impl IntoIterator<Item = [u32; N]>,
) -> Result<(), Cause> {
    for (thread, values) in threads.into_iter().enumerate() {
        let size = waves[0].setup.wave_size as usize;
        for (index, value) in values.into_iter().take(last as usize + 1).enumerate() {
            set_input(&mut waves[thread / size], first + index, thread % size, value)?;
        }
    }
    Ok(())
}

impl LoadedStage {
    /// The waves for so many threads of a stage that is not merged. After the user's SGPRs each has those that
    /// `system` gives for its index, and then its scratch offset if that is on.
    pub fn plain_waves(&self, name: &str, threads: usize, system: impl Fn(u32) -> Vec<u32>) -> Vec<Wave> {
        let size = self.setup.wave_size as usize;
        let wave = |index: usize| {
            let mut wave = self.wave(format!("{name} wave {index}"), 0);
            wave.set_exec(u64::MAX >> (64 - size.min(threads - index * size)));
            let mut values = system(index as u32);
            values.extend(self.has_scratch.then(|| wave.scratch_offset()));
            wave.sgprs[self.user_data.len()..][..values.len()].copy_from_slice(&values);
            wave
        };
        (0..threads.div_ceil(size)).map(wave).collect()
    }

    /// The waves for so many threads of a merged stage, of which the first `counts` run each of its two shaders.
    pub fn merged_waves(
        &self,
        name: &str,
        rings: Rings,
        threads: usize,
        counts: [usize; 2],
    ) -> Result<Vec<Wave>, Cause> {
        if threads > 256 {
            return Err(Cause::Illegal(format!(
                "the registers give a {name} workgroup {threads} threads, and it can have 256"
            )));
        }
        let size = self.setup.wave_size as usize;
        let total = threads.div_ceil(size);
        let wave = |index: usize| {
            let mut wave = self.wave(format!("{name} wave {index}"), 8);
            // The shader must work out EXEC from the counts.
            wave.set_exec(u64::from(junk(0)) * 0x1_0000_0001);
            let [first, second] = counts.map(|count| count.saturating_sub(index * size).min(size));
            wave.sgprs[..2].copy_from_slice(&[rings.table as u32, (rings.table >> 32) as u32]);
            wave.sgprs[3] = (first | second << 8 | index << 24 | total << 28) as u32;
            if self.setup.generation < Generation::Gfx11 {
                wave.sgprs[5] = wave.scratch_offset();
            }
            wave
        };
        Ok((0..total).map(wave).collect())
    }

    /// The waves of a merged geometry stage or a primitive shader, with their vertices. Each of `primitives` is the
    /// first five VGPRs of a thread, or on gfx12 the first three.
    pub fn geometry_waves(
        &self,
        rings: Rings,
        threads: usize,
        group: &Group,
        primitives: &[[u32; 5]],
    ) -> Result<Vec<Wave>, Cause> {
        let name = if self.setup.stage == Stage::Primitive { "primitive" } else { "geometry" };
        let counts = [group.vertices.len(), primitives.len()];
        let mut waves = self.merged_waves(name, rings, threads.max(counts[0]).max(counts[1]), counts)?;
        let first = if self.setup.generation == Generation::Gfx12 { 3 } else { 5 };
        let needs_fifth = first == 5 && group.primitives.iter().any(|primitive| primitive.corners.len() > 4);
        let last = if needs_fifth { 4 } else { self.field(RSRC1_GS, 29, 2).min(first as u32 - 1) };
        deal(&mut waves, 0, last, primitives.iter().copied())?;
        let vertices = group.vertices.iter().map(|vertex| vertex.vgprs(self, junk(2)));
        deal(&mut waves, first, self.field(RSRC2_GS, 16, 2), vertices)?;
        if self.flag(RSRC2_GS, 18) {
            waves.iter_mut().for_each(|wave| wave.sgprs[4] = Rings::PATCH_OFFSET);
        }
        Ok(waves)
    }

    /// The waves of a workgroup of a primitive shader, which is told that it has `counts` vertices and primitives.
    pub fn primitive_waves(
        &self,
        rings: Rings,
        counts: [usize; 2],
        group: &Group,
        primitives: &[[u32; 5]],
    ) -> Result<Vec<Wave>, Cause> {
        let mut waves = self.geometry_waves(rings, counts[0], group, primitives)?;
        for wave in &mut waves {
            wave.sgprs[2] = (counts[0] << 12 | counts[1] << 22) as u32;
            if self.setup.generation >= Generation::Gfx11 {
                wave.sgprs[5] = Rings::ATTRIBUTE_OFFSET / 512;
            }
        }
        Ok(waves)
    }
}
