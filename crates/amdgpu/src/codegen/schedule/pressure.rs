//! How many registers are in use at each instruction that is still to come, given those that went early.

use std::ops::Range;

/// Left free by bank, so that the allocator seldom has to move values to make room for a group.
const SLACK: [u32; 2] = [8, 0];
/// Far more than any budget, and far from overflow.
const CEILING: u32 = 1 << 12;

/// Everything is by bank.
#[derive(Default)]
pub struct Pressure {
    needed: [Vec<i16>; 2],
    budget: [i16; 2],
}

impl Pressure {
    pub fn reset(&mut self, needed: &[[u32; 2]], budget: [u32; 2]) {
        for (bank, own) in self.needed.iter_mut().enumerate() {
            own.clear();
            own.extend(needed.iter().map(|needed| needed[bank].min(CEILING) as i16));
        }
        self.budget = [0, 1].map(|bank| budget[bank].saturating_sub(SLACK[bank]) as i16);
    }

    /// Whether `growth` more registers fit all through `span`.
    #[inline]
    pub fn has_room(&self, span: Range<usize>, growth: [i16; 2]) -> bool {
        (0..2).filter(|&bank| growth[bank] > 0).all(|bank| {
            let (needed, most) = (&self.needed[bank][span.clone()], self.budget[bank] - growth[bank]);
            // Where registers are short, they mostly are at the start already.
            needed.first().is_none_or(|&first| first <= most) && needed.iter().fold(0, |peak, &at| at.max(peak)) <= most
        })
    }

    #[inline]
    pub fn add(&mut self, span: Range<usize>, growth: [i16; 2]) {
        for (needed, growth) in self.needed.iter_mut().zip(growth).filter(|&(_, growth)| growth != 0) {
            needed[span.clone()].iter_mut().for_each(|needed| *needed = needed.wrapping_add(growth));
        }
    }
}
