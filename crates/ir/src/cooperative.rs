//! Cooperative matrices: 16 by 16 elements, dealt out among the lanes of a subgroup.
//!
//! The IR has no type for them. Each lane holds its share as ordinary scalars, so every pass sees through element-wise
//! arithmetic, and only [`Op::CooperativeMulAdd`](crate::Op::CooperativeMulAdd) looks across lanes.
//!
//! A matrix is 16 *lines*: the rows of a left factor, and the columns of any other. Each run of 16 lanes is a *team*,
//! whose nth lane holds some or all of the nth line. A [`Dealing`] says which.

use crate::{DotMode, Scalar, Type};

/// The rows and the columns of a cooperative matrix, and the lanes of a team.
pub const MATRIX_SIDE: u32 = 16;

named_enum! {
    /// How the teams share the elements of a line.
    Dealing {
        /// Each has them all.
        Whole = "whole",
        /// They take one each, in turn.
        InTurn = "in_turn",
        /// Each has a run. The lowest bit of its number picks a half of the line, the next a half of that, and so on.
        Halved = "halved",
    }
}

impl Dealing {
    /// How many elements a lane holds.
    pub const fn share(self, teams: u32) -> u32 {
        if matches!(self, Self::Whole) { MATRIX_SIDE } else { MATRIX_SIDE / teams }
    }

    /// The distance along the line from one of a lane's elements to the next.
    pub const fn step(self, teams: u32) -> u32 {
        if matches!(self, Self::InTurn) { teams } else { 1 }
    }

    /// What one bit of a team's number adds to the place of its first element.
    pub const fn weight(self, bit: u32) -> u32 {
        match self {
            Self::Whole => 0,
            Self::InTurn => 1 << bit,
            Self::Halved => (MATRIX_SIDE / 2) >> bit,
        }
    }

    /// Where along its line an element of a team's lanes lies.
    pub fn place(self, teams: u32, team: u32, element: u32) -> u32 {
        let first: u32 = (0..teams.ilog2()).map(|bit| (team >> bit & 1) * self.weight(bit)).sum();
        first + element * self.step(teams)
    }
}

/// How a target wants each kind of matrix dealt.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MatrixDealing {
    pub factors: Dealing,
    pub sums: Dealing,
}

impl MatrixDealing {
    pub const HALVED: Self = Self { factors: Dealing::Halved, sums: Dealing::Halved };
}

/// The immediate of a cooperative multiplication.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MulAdd {
    /// Only integers have any of these. A sum saturates as a signed one.
    pub mode: DotMode,
    pub dealing: MatrixDealing,
}

impl MulAdd {
    pub const fn imm(self) -> u32 {
        self.mode.bits() | (self.dealing.factors as u32) << 4 | (self.dealing.sums as u32) << 6
    }

    /// `None` for bits that mean nothing.
    pub fn from_imm(imm: u32) -> Option<Self> {
        let dealing = |index: u32| Dealing::ALL.get(index as usize).copied();
        let dealing = MatrixDealing { factors: dealing(imm >> 4 & 3)?, sums: dealing(imm >> 6)? };
        Some(Self { mode: DotMode::from_bits(imm & 15)?, dealing })
    }

    /// Whether factors of one component can be added to sums of another.
    pub const fn multiplies(factor: Scalar, sum: Scalar) -> bool {
        matches!((factor, sum), (Scalar::F16, Scalar::F16 | Scalar::F32) | (Scalar::I8, Scalar::I32))
    }

    /// The number of teams for which these are the types of a factor and of a sum, if there is one.
    pub(crate) fn teams(self, factor: Type, sum: Type) -> Option<u32> {
        let is_typed = factor.is_vector() && sum.is_vector() && Self::multiplies(factor.scalar(), sum.scalar());
        let fits = |&teams: &u32| {
            [self.dealing.factors.share(teams), self.dealing.sums.share(teams)] == [factor.lanes(), sum.lanes()]
        };
        [1, 2, 4, 8].into_iter().find(fits).filter(|_| is_typed && (sum.is_int() || self.mode.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::Dealing;

    #[test]
    fn teams_share_a_line_as_their_dealing_says() {
        let places = |dealing: Dealing, teams, team| {
            Vec::from_iter((0..dealing.share(teams)).map(|element| dealing.place(teams, team, element)))
        };
        assert_eq!(places(Dealing::Whole, 4, 3), Vec::from_iter(0..16));
        assert_eq!(places(Dealing::InTurn, 4, 1), [1, 5, 9, 13]);
        assert_eq!(places(Dealing::Halved, 2, 1), Vec::from_iter(8..16));
        assert_eq!([0, 1, 2, 3].map(|team| places(Dealing::Halved, 4, team)[0]), [0, 8, 4, 12]);
    }
}
