//! RADV's answers from earlier runs, kept because it takes many times as long as we do.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use anyhow::Result;
use wavesmith::Chip;

use super::radv::{Answer, Request};
use crate::tools;

pub struct Saved {
    path: PathBuf,
    answers: BTreeMap<u64, Answer>,
}

impl Saved {
    pub fn load(chip: &Chip, driver: &str) -> Result<Self> {
        let path = tools::home().join(format!("{driver} on {}.json", chip.name));
        let answers = if path.exists() { serde_json::from_slice(&std::fs::read(&path)?)? } else { BTreeMap::new() };
        Ok(Self { path, answers })
    }

    pub fn get(&self, request: &Request) -> Option<&Answer> {
        self.answers.get(&key(request))
    }

    /// Saves at once, so that a run that is cut short loses nothing.
    pub fn insert(&mut self, request: &Request, answer: Answer) -> Result<()> {
        self.answers.insert(key(request), answer);
        let draft = tempfile::NamedTempFile::new_in(tools::home())?;
        std::fs::write(&draft, serde_json::to_vec(&self.answers)?)?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

fn key(request: &Request) -> u64 {
    let question = (&request.words, &request.entry, request.lanes, &request.interface);
    BuildHasherDefault::<DefaultHasher>::default().hash_one(question)
}
