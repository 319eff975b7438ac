//! Branch distances. A branch holds 16 bits of dwords; one that must go further computes its target in spare SGPRs.

use wavesmith_amdgpu_isa::{Chip, EncodeError, Features, Inst, Op, Operand, encode};

/// The most that a long branch takes, with the branch that skips it.
const LONG_DWORDS: i32 = 12;
/// The distance at which [`Features::BRANCH_3F_BUG`] strikes.
const BAD_DISTANCE: i32 = 0x3f;

struct Site {
    /// Of the short branch, or of a long one's `s_getpc_b64`.
    offset: usize,
    /// Where a long one has its distance.
    literal: usize,
    index: usize,
    join: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Short,
    /// With an `s_nop` after it.
    Padded,
    Long,
}

#[derive(Default)]
pub struct Branches {
    sites: Vec<Site>,
    /// By instruction index. Empty while all are short.
    forms: Vec<Form>,
    spare: Operand,
}

impl Branches {
    pub fn reset(&mut self, spare: Operand) {
        self.forms.clear();
        self.spare = spare;
    }

    /// Forgets the branches from `offset` on.
    pub fn cut(&mut self, offset: usize) {
        self.sites.truncate(self.sites.partition_point(|site| site.offset < offset));
    }

    fn form(&self, index: usize) -> Form {
        self.forms.get(index).copied().unwrap_or(Form::Short)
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
        let (form, start) = (self.form(index), code.len());
        if form != Form::Long {
            self.sites.push(Site { offset: start, literal: 0, index, join });
            encode(chip, &Inst::control(op, 0), code)?;
            return if form == Form::Padded { encode(chip, &Inst::control(Op::s_nop, 0), code) } else { Ok(()) };
        }
        if let Some(opposite) = opposite(op) {
            encode(chip, &Inst::control(opposite, 0), code)?;
        }
        let (low, high) = (self.spare.dword(0), self.spare.dword(1));
        let sign = Operand::int(-i64::from(is_backward)).unwrap_or(Operand::ZERO);
        let sequence = [
            Some(Inst::new(Op::s_getpc_b64, &[self.spare], &[])),
            chip.has(Features::SHORT_PC_BUG).then(|| Inst::new(Op::s_sext_i32_i16, &[high], &[high])),
            Some(Inst::new(Op::s_add_u32, &[low], &[low, Operand::LITERAL])),
            Some(Inst::new(Op::s_addc_u32, &[high], &[high, sign])),
            Some(Inst::new(Op::s_setpc_b64, &[], &[self.spare])),
        ];
        let is_hazardous = chip.features.intersects(Features::SCALAR_OVERWRITE_HAZARD | Features::SGPR_READ_HAZARD);
        let mut site = Site { offset: 0, literal: 0, index, join };
        for inst in sequence.iter().flatten() {
            if is_hazardous {
                encode(chip, &Inst::control(Op::s_waitcnt_depctr, 0), code)?;
            }
            site.offset = if inst.op == Op::s_getpc_b64 { code.len() } else { site.offset };
            encode(chip, inst, code)?;
            site.literal = if inst.has_literal() { code.len() - 1 } else { site.literal };
        }
        self.sites.push(site);
        if opposite(op).is_some() {
            code[start] |= (code.len() - start - 1) as u32;
        }
        Ok(())
    }

    /// Fills in every distance. If one will not do, it changes the form of some branches and asks for the code again.
    pub fn resolve(&mut self, chip: &Chip, code: &mut [u32], offset_of: impl Fn(usize) -> usize) -> bool {
        let distance = |site: &Site| offset_of(site.join) as i32 - site.offset as i32 - 1;
        let is_too_far = |site: &Site| self.form(site.index) != Form::Long && i16::try_from(distance(site)).is_err();
        let is_bad = |site: &Site| chip.has(Features::BRANCH_3F_BUG) && distance(site) == BAD_DISTANCE;
        let needs_long = self.sites.iter().any(is_too_far);
        if needs_long || self.sites.iter().any(|site| self.form(site.index) != Form::Long && is_bad(site)) {
            // What stays short must still fit if all that it jumps over is branches that grow.
            let safe = if needs_long { i32::from(i16::MAX) / LONG_DWORDS } else { i32::MAX };
            self.forms.resize(self.sites.last().map_or(0, |site| site.index + 1), Form::Short);
            for site in &self.sites {
                let form = &mut self.forms[site.index];
                if distance(site).abs() > safe {
                    *form = Form::Long;
                } else if is_bad(site) && *form == Form::Short {
                    *form = Form::Padded;
                }
            }
            return false;
        }
        for site in &self.sites {
            let distance = distance(site);
            if self.form(site.index) == Form::Long {
                code[site.literal] = (4 * distance) as u32;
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
