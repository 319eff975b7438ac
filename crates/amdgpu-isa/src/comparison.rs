//! How the vector comparisons relate to each other, which follows from the order of their rows.

use crate::Op;

/// The last row of each type's comparisons. Within a type, opposites lie mirrored about the middle.
const LAST_OF_TYPE: [Op; 9] = [
    Op::v_cmp_t_f16,
    Op::v_cmp_t_f32,
    Op::v_cmp_t_f64,
    Op::v_cmp_ge_i16,
    Op::v_cmp_ge_u16,
    Op::v_cmp_t_i32,
    Op::v_cmp_t_u32,
    Op::v_cmp_t_i64,
    Op::v_cmp_t_u64,
];

impl Op {
    /// The comparison that holds exactly where this one does not.
    pub fn negated(self) -> Option<Self> {
        let mut first = Self::v_cmp_f_f16 as usize;
        for last in LAST_OF_TYPE.map(|op| op as usize) {
            if (first..=last).contains(&(self as usize)) {
                return Some(Self::ALL[first + last - self as usize]);
            }
            first = last + 1;
        }
        None
    }

    /// The form of a comparison that writes EXEC.
    pub fn writing_exec(self) -> Option<Self> {
        let distance = Self::v_cmpx_f_f16 as usize - Self::v_cmp_f_f16 as usize;
        (Self::v_cmp_f_f16..Self::v_cmpx_f_f16).contains(&self).then(|| Self::ALL[self as usize + distance])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_are_in_the_order_that_is_relied_on() {
        let opposites = ["f t", "o u", "lt nlt", "eq neq", "le nle", "gt ngt", "lg nlg", "ge nge"];
        let integer_opposites = ["f t", "lt ge", "eq ne", "le gt"];
        for &op in Op::ALL {
            let name = op.row().name;
            let parts = name.strip_prefix("v_cmp_").and_then(|rest| rest.split_once('_'));
            assert_eq!(
                op.writing_exec().map(|op| op.row().name.to_owned()),
                parts.map(|_| name.replace("cmp", "cmpx"))
            );
            let expected = parts.and_then(|(test, ty)| {
                let pairs = if ty.starts_with('f') { &opposites[..] } else { &integer_opposites[..] };
                let (a, b) =
                    pairs.iter().filter_map(|pair| pair.split_once(' ')).find(|&(a, b)| a == test || b == test)?;
                Some(format!("v_cmp_{}_{ty}", if a == test { b } else { a }))
            });
            assert_eq!(op.negated().map(|op| op.row().name.to_owned()), expected);
        }
    }
}
