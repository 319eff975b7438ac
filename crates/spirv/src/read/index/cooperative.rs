//! The types of cooperative matrices. Each becomes an array of the elements that one lane holds.

use super::{Index, TypeInfo, TypeRef};
use crate::binary::{Instruction, Result};
use crate::read::limits::unsupported;
use spirv::{CooperativeMatrixUse, Scope};
use wavesmith_ir::{Dealing, Length, MATRIX_SIDE, MatrixDealing, Target, Type, Types};

/// All that the length of such an array depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Deal {
    pub dealing: MatrixDealing,
    pub teams: u32,
}

impl Deal {
    /// For the walk that finds out which target a module is read for.
    pub const PROVISIONAL: Self = Self { dealing: MatrixDealing::HALVED, teams: 1 };

    pub fn for_target(target: Target) -> Option<Self> {
        let size = target.min_subgroup_size;
        let dealing = target.matrices.filter(|_| size == target.max_subgroup_size && size >= MATRIX_SIDE)?;
        Some(Self { dealing, teams: size / MATRIX_SIDE })
    }

    pub fn of(self, role: CooperativeMatrixUse) -> Dealing {
        if role == CooperativeMatrixUse::MatrixAccumulatorKHR { self.dealing.sums } else { self.dealing.factors }
    }
}

impl Index {
    pub(super) fn cooperative_matrix(&mut self, inst: Instruction, types: &mut Types) -> Result<TypeInfo> {
        let Some(deal) = self.deal else {
            return Err(refusal!("cooperative matrices are not supported on this target"));
        };
        self.has_matrices = true;
        let element = self[self.type_named(inst.word(2)?)?].ir;
        ensure!(element.is_scalar() && element != Type::BOOL, "a cooperative matrix must be made of numbers");
        let [scope, rows, columns, role] = [3, 4, 5, 6].map(|at| self.literal(inst.word(at)?));
        let (scope, rows, columns, role) = (scope?, rows?, columns?, role?);
        if scope != Scope::Subgroup as u32 {
            return Err(unsupported("for a cooperative matrix, the scope ", Scope::from_u32(scope), scope));
        }
        refuse_unless!(
            [rows, columns] == [MATRIX_SIDE; 2],
            "a cooperative matrix of {rows}x{columns} is not supported, only {MATRIX_SIDE}x{MATRIX_SIDE}"
        );
        let Some(role) = CooperativeMatrixUse::from_u32(role) else { bail!("the matrix use {role} is unknown") };
        let length = Length::Fixed(deal.of(role).share(deal.teams));
        Ok(TypeInfo { matrix_role: Some(role), ..self.array(Default::default(), inst, length, types)? })
    }

    /// How many elements of a cooperative matrix each lane holds.
    pub fn matrix_length(&self, id: u32) -> Result<u32> {
        let ty = self.type_named(id)?;
        self.matrix_role(ty)?;
        Ok(self[ty].size)
    }

    pub fn matrix_role(&self, ty: TypeRef) -> Result<CooperativeMatrixUse> {
        self[ty].matrix_role.ok_or_else(|| fault!("a cooperative matrix is expected"))
    }
}
