//! Branch distances. A branch holds 16 bits of dwords; one that must go further computes its target in `s[104:105]`.

use wavesmith_amdgpu_isa::{Chip, EncodeError, Inst, Op, Operand, encode};

const TARGET: Operand = Operand::sgpr(104, 2);
/// The size of a long branch, without the branch that skips it.
const LONG_DWORDS: u16 = 5;
const LITERAL_OFFSET: usize = 2;

struct Site {
    /// Of the short branch, or of a long one's `s_getpc_b64`.
    offset: usize,
    index: usize,
    join: usize,
}

#[derive(Default)]
pub struct Branches {
    sites: Vec<Site>,
    /// By instruction index. Empty while all are short.
    is_long: Vec<bool>,
}

impl Branches {
    pub fn reset(&mut self) {
        self.is_long.clear();
    }

    /// Forgets the branches from `offset` on.
    pub fn cut(&mut self, offset: usize) {
        self.sites.truncate(self.sites.partition_point(|site| site.offset < offset));
    }

    fn is_long(&self, index: usize) -> bool {
        self.is_long.get(index) == Some(&true)
    }

    /// Emits branch `index` of the program, with its distance left open.
    pub fn emit(
        &mut self,
        chip: &Chip,
        op: Op,
        index: usize,
        join: usize,
        is_backward: bool,
        code: &mut Vec<u32>,
    ) -> Result<(), EncodeError> {
        if !self.is_long(index) {
            self.sites.push(Site { offset: code.len(), index, join });
            return encode(chip, &Inst::control(op, 0), code);
        }
        if let Some(opposite) = opposite(op) {
            encode(chip, &Inst::control(opposite, LONG_DWORDS), code)?;
        }
        self.sites.push(Site { offset: code.len(), index, join });
        let (low, high) = (TARGET.dword(0), TARGET.dword(1));
        let sign = Operand::int(-i64::from(is_backward)).unwrap_or(Operand::ZERO);
        let sequence = [
            Inst::new(Op::s_getpc_b64, &[TARGET], &[]),
            Inst::new(Op::s_add_u32, &[low], &[low, Operand::LITERAL]),
            Inst::new(Op::s_addc_u32, &[high], &[high, sign]),
            Inst::new(Op::s_setpc_b64, &[], &[TARGET]),
        ];
        sequence.iter().try_for_each(|inst| encode(chip, inst, code))
    }

    /// Fills in every distance. If one does not fit, it marks branches as long and asks for the code again.
    pub fn resolve(&mut self, code: &mut [u32], offset_of: impl Fn(usize) -> usize) -> bool {
        let distance = |site: &Site| offset_of(site.join) as i32 - site.offset as i32 - 1;
        if self.sites.iter().any(|site| !self.is_long(site.index) && i16::try_from(distance(site)).is_err()) {
            // What stays short must still fit if all that it jumps over is branches that grow.
            let safe = i32::from(i16::MAX) / i32::from(LONG_DWORDS + 1);
            self.is_long.resize(self.sites.last().map_or(0, |site| site.index + 1), false);
            self.sites.iter().for_each(|site| self.is_long[site.index] |= distance(site).abs() > safe);
            return false;
        }
        for site in &self.sites {
            let distance = distance(site);
            if self.is_long(site.index) {
                code[site.offset + LITERAL_OFFSET] = (4 * distance) as u32;
            } else {
                code[site.offset] |= u32::from(distance as u16);
            }
        }
        true
    }
}

fn opposite(op: Op) -> Option<Op> {
    const PAIRS: [[Op; 2]; 3] = [
        [Op::s_cbranch_scc0, Op::s_cbranch_scc1],
        [Op::s_cbranch_vccz, Op::s_cbranch_vccnz],
        [Op::s_cbranch_execz, Op::s_cbranch_execnz],
    ];
    PAIRS.iter().find(|pair| pair.contains(&op)).map(|pair| pair[usize::from(pair[0] == op)])
}
