//! The error that every stage of the compiler reports.

use crate::{Declarations, Location};

/// Why a shader cannot be compiled, and where in its source if that is known.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{}{message}", place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
pub struct Error {
    pub message: String,
    /// `file:line`, or a position in a binary input.
    pub place: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None }
    }

    /// Adds the source line, unless the error has a place already.
    pub fn at(mut self, decls: &Declarations, location: Option<Location>) -> Self {
        self.place = self.place.or_else(|| location.map(|at| format!("{}:{}", decls.files[at.file as usize], at.line)));
        self
    }
}
