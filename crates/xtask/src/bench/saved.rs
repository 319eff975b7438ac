//! RADV's answers from earlier runs, kept because it takes many times as long as we do.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use anyhow::Result;
use wavesmith::Chip;

use super::radv::{Answer, Request};
use crate::tools;

/// A folder with a file for each answer.
pub struct Saved(PathBuf);

impl Saved {
    pub fn open(chip: &Chip, driver: &str) -> Result<Self> {
        let folder = tools::home().join(format!("{driver} on {}", chip.name));
        std::fs::create_dir_all(&folder)?;
        Ok(Self(folder))
    }

    pub fn get(&self, request: &Request) -> Option<Answer> {
        rmp_serde::from_slice(&std::fs::read(self.path(request)).ok()?).ok()
    }

    pub fn insert(&self, request: &Request, answer: &Answer) -> Result<()> {
        Ok(std::fs::write(self.path(request), rmp_serde::to_vec(answer)?)?)
    }

    fn path(&self, request: &Request) -> PathBuf {
        self.0.join(format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(&request.stages)))
    }
}
