//! Instructions that a rebuild makes later than the source has them.

use crate::{Body, Value};

#[derive(Clone, Copy)]
struct Link {
    /// The instruction that was moved to just after this one.
    next: Value,
    is_moved: bool,
}

#[derive(Default)]
pub struct Moves {
    links: Vec<Link>,
}

impl Moves {
    pub fn reset(&mut self, body: &Body) {
        self.links.clear();
        self.links.resize(body.len(), Link { next: Value::NONE, is_moved: false });
    }

    /// Puts `value` first of those that follow `after`, a later instruction that stays. After a mark, it follows the
    /// parameters or the results too.
    #[inline]
    pub fn add(&mut self, value: Value, after: Value) {
        let next = std::mem::replace(&mut self.links[after.index()].next, value);
        self.links[value.index()] = Link { next, is_moved: true };
    }

    #[inline]
    pub(super) fn is_moved(&self, value: Value) -> bool {
        self.links.get(value.index()).is_some_and(|link| link.is_moved)
    }

    #[inline]
    pub(super) fn next(&self, after: Value) -> Option<Value> {
        self.links.get(after.index()).map(|link| link.next).filter(|&next| next != Value::NONE)
    }
}
