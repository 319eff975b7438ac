//! Cuts a failing program down, one edit at a time, for as long as it still fails.

use crate::program::{Expression, Kind, Program, Statement};

impl Program {
    pub fn shrink(mut self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            let mut number = 0;
            while let Some(smaller) = self.edited(number) {
                if fails(&smaller) {
                    (self, has_shrunk) = (smaller, true);
                } else {
                    number += 1;
                }
            }
        }
        self
    }

    /// The program after the edit with this number. Every edit makes the tree smaller, or a leaf constant.
    fn edited(&self, number: usize) -> Option<Self> {
        let (mut copy, editor) = (self.clone(), &mut Editor { edits_to_skip: number });
        let is_edited =
            editor.statements(&mut copy.body) || copy.variables.iter_mut().any(|first| editor.expression(first));
        is_edited.then_some(copy)
    }
}

struct Editor {
    edits_to_skip: usize,
}

impl Editor {
    fn is_chosen(&mut self) -> bool {
        self.edits_to_skip = self.edits_to_skip.wrapping_sub(1);
        self.edits_to_skip == usize::MAX
    }

    fn statements(&mut self, statements: &mut Vec<Statement>) -> bool {
        for index in 0..statements.len() {
            let bodies = statements[index].bodies.iter().map(Vec::as_slice);
            let replacement = std::iter::once(&[][..]).chain(bodies).find(|_| self.is_chosen());
            if let Some(replacement) = replacement.map(<[Statement]>::to_vec) {
                statements.splice(index..=index, replacement);
                return true;
            }
        }
        statements.iter_mut().any(|Statement { bodies, operands, .. }| {
            bodies.iter_mut().any(|body| self.statements(body))
                || operands.iter_mut().any(|operand| self.expression(operand))
        })
    }

    fn expression(&mut self, expression: &mut Expression) -> bool {
        if matches!(expression.kind, Kind::Constant(_)) {
            return false;
        }
        let constants = [0, 1].map(|value| Expression::leaf(Kind::Constant(value), expression.ty));
        let mut replacements =
            constants.iter().chain(&expression.operands).filter(|smaller| smaller.ty == expression.ty);
        match replacements.find(|_| self.is_chosen()).cloned() {
            Some(smaller) => *expression = smaller,
            None => return expression.operands.iter_mut().any(|operand| self.expression(operand)),
        }
        true
    }
}
