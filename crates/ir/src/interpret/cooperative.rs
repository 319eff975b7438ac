//! The multiplication of cooperative matrices. Each sum is taken in double precision and rounded once.

use super::first_lanes;
use super::subgroup::Run;
use crate::eval::{self, Outcome};
use crate::{Dealing, DotMode, Error, Inst, MATRIX_SIDE, MulAdd, Scalar, Value};

const SIDE: usize = MATRIX_SIDE as usize;

/// A matrix by line, and then by place along the line.
type Lines = [[Outcome; SIDE]; SIDE];

impl Run<'_> {
    pub fn multiply_matrices(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let (program, body) = (self.program, &self.program.function.body);
        let (args, teams) = (body.args(value), program.size as u32 / MATRIX_SIDE);
        let operation @ MulAdd { mode, dealing } = MulAdd::from_imm(inst.imm()).expect("verified types");
        if operation.teams(body.ty(args[0]), inst.ty) != Some(teams) {
            return Err(self.fault(value, "the matrices were dealt for another subgroup size"));
        }
        if self.state.active != first_lanes(program.size as u32) {
            return Err(self.fault(value, "only part of a subgroup multiplies cooperative matrices"));
        }
        let [rows, columns] = [args[0], args[1]].map(|factor| self.gather(factor, dealing.factors, teams));
        for (lane, element) in (0..program.size).flat_map(|lane| (0..inst.ty.lanes()).map(move |at| (lane, at))) {
            let row = &rows[dealing.sums.place(teams, lane as u32 / MATRIX_SIDE, element) as usize];
            let (column, addend) =
                (&columns[lane % SIDE], self.get(program.component(args[2], element as usize), lane));
            let factors = row.iter().zip(column).map(|(left, right)| [left.bits, right.bits]);
            let bits = match inst.ty.scalar() {
                Scalar::I32 => integer_sum(factors, addend.bits, mode),
                ty => self.float_sum(factors, addend.bits, ty),
            };
            let defined = addend.defined && row.iter().chain(column).all(|factor| factor.defined);
            self.set(program.register(value) + element as usize, lane, Outcome { bits, defined });
        }
        Ok(())
    }

    /// An element that several lanes hold is undefined unless they agree.
    fn gather(&self, shares: Value, dealing: Dealing, teams: u32) -> Lines {
        let mut lines = [[None; SIDE]; SIDE];
        for lane in 0..self.program.size {
            for element in 0..dealing.share(teams) {
                let own = self.get(self.program.component(shares, element as usize), lane);
                let place = dealing.place(teams, lane as u32 / MATRIX_SIDE, element);
                let known: &mut Outcome = lines[lane % SIDE][place as usize].get_or_insert(own);
                known.defined &= own.defined && own.bits == known.bits;
            }
        }
        lines.map(|line| line.map(|element| element.expect("every element is dealt")))
    }

    fn float_sum(&self, factors: impl Iterator<Item = [u64; 2]>, addend: u64, ty: Scalar) -> u64 {
        let (mut sum, mut size, mut is_exact) = (eval::to_f64(ty, addend), 0.0f64, true);
        for [left, right] in factors {
            let product = eval::to_f64(Scalar::F16, left) * eval::to_f64(Scalar::F16, right);
            (sum, size) = (sum + product, size.max(sum.abs()).max(product.abs()));
            is_exact &= eval::to_f64(ty, eval::from_f64(ty, sum)) == sum;
        }
        // A device may round on the way, so its error goes by the largest term.
        let varies = self.program.variation.is_on() && !is_exact && sum.is_finite();
        if varies { self.program.variation.nudge(ty, sum, size) } else { eval::from_f64(ty, sum) }
    }
}

fn integer_sum(factors: impl Iterator<Item = [u64; 2]>, addend: u64, mode: DotMode) -> u64 {
    let number = |bits: u64, signed| if mode.contains(signed) { i32::from(bits as i8) } else { bits as i32 };
    let products =
        factors.map(|[left, right]| number(left, DotMode::LEFT_SIGNED) * number(right, DotMode::RIGHT_SIGNED));
    let add = if mode.contains(DotMode::SATURATE) { i32::saturating_add } else { i32::wrapping_add };
    u64::from(add(products.sum(), addend as i32) as u32)
}
