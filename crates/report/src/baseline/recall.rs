//! Takes the figures of an unchanged input from the baseline, so that a check compiles only what a change has touched.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3;

use super::Baseline;
use crate::Row;
use crate::metric::Figures;

/// A digest of all that decides some figures: the compiler's build, its options and a module.
#[derive(Clone, Copy, Hash)]
pub struct Recipe(u128);

/// A shader of the baseline that compiling would give again.
pub struct Recalled(pub(super) usize);

fn digest(parts: impl Hash) -> Xxh3 {
    let mut hasher = Xxh3::new();
    parts.hash(&mut hasher);
    hasher
}

impl Recipe {
    /// `program` is the bytes of the program that compiles, and `options` a text that differs whenever they do.
    pub fn new(program: &[u8], options: &str) -> Self {
        Self(digest((xxhash_rust::xxh3::xxh3_128(program), options)).digest128())
    }

    #[must_use]
    pub fn with(self, spirv: &[u32]) -> Self {
        Self(digest((self, spirv)).digest128())
    }

    /// Marks these as all the rows that the recipe gives.
    pub fn stamp(self, rows: &mut [Row]) {
        let count = rows.len();
        for row in rows {
            row.stamp =
                Some(self.stamp_of(count, [&row.name.entry, &row.name.stage, &row.name.gpu], Figures::of(&row.cost)));
        }
    }

    /// It covers the figures too, so a baseline that has been edited or merged is not believed.
    fn stamp_of(self, rows: usize, names: [&String; 3], figures: Figures) -> String {
        format!("{:016x}", digest((self, rows, names, figures.values())).finish())
    }
}

impl Baseline {
    /// The baseline's shaders of this file, if this very recipe made them.
    pub fn recall(&self, file: &str, recipe: Recipe) -> Option<Vec<Recalled>> {
        let indices = self.checkouts.old_names(file).find_map(|file| self.files.get(&file))?;
        let is_stamped = |&index: &usize| {
            let old = &self.stored.shaders[index];
            let names = [&old.name.entry, &old.name.stage, &old.name.gpu];
            old.stamp == Some(recipe.stamp_of(indices.len(), names, old.figures))
        };
        indices.iter().all(is_stamped).then(|| indices.iter().copied().map(Recalled).collect())
    }
}
