//! What the writer needs to know of the module that was read.

use super::{Form, Index};
use wavesmith_ir::{Declarations, Origin};

impl Index {
    /// Still without its entry points.
    pub fn origin(&self, words: &[u32], decls: &Declarations) -> Origin {
        let mut origin = Origin { words: words.to_vec(), specs: vec![None; decls.specs.len()], ..Origin::default() };
        origin.definitions.extend((0..self.ids.bound()).map(|id| self.ids.get(id).at));
        for &(id, named) in &self.spec_constants {
            let lanes = self.constant_parts(named).iter().zip(0..).map(|(&part, lane)| (self[part].form, Some(lane)));
            for (form, lane) in lanes.chain([(self[named].form, None)]) {
                match form {
                    Form::Bits(bits) if lane.is_none() => origin.frozen.push((id, bits)),
                    Form::Spec(spec) => _ = origin.specs[spec as usize].get_or_insert((id, lane)),
                    _ => {}
                }
            }
        }
        origin.frozen.sort_unstable();
        let types = self.types.iter().filter(|info| !info.ir.is_numeric() && info.is_value());
        origin.aggregates.extend(types.map(|info| (info.ir, words[self.ids[info.def].at as usize + 1])));
        origin
    }
}
