//! What the builder may assume about, and must make for, the consumer of its code.

use crate::MatrixDealing;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Target {
    /// Builds the scalar form, for machines: library operations are expanded and arithmetic is split by component.
    /// A composite is then made only by `Construct`, `Undef` and the operations that read a vector from outside
    /// (which only `Extract` uses); no `Param` or `Result` is composite, and no access is wider than a vector.
    pub scalar: bool,
    /// Off, nothing is folded, numbered or flattened. Tests take that code as their reference.
    pub simplify: bool,
    /// Nothing makes the code larger but inlining, not even a loop that asks to be unrolled.
    pub small: bool,
    /// Off, no if becomes a select. Whether one does depends on all that its arms hold, and the rules see through
    /// selects, so once a variant of a shader may have lost some code this would let the variants' bits differ.
    pub flatten: bool,
    pub min_subgroup_size: u32,
    pub max_subgroup_size: u32,
    /// `None` if there are no cooperative matrices. They also need one subgroup size, of 16 or more.
    pub matrices: Option<MatrixDealing>,
}

impl Target {
    /// Any Vulkan driver.
    pub const SPIRV: Self = Self {
        scalar: false,
        simplify: true,
        small: false,
        flatten: true,
        min_subgroup_size: 1,
        max_subgroup_size: 128,
        matrices: None,
    };

    pub const fn machine(subgroup_size: u32) -> Self {
        let matrices = Some(MatrixDealing::HALVED);
        Self {
            scalar: true,
            min_subgroup_size: subgroup_size,
            max_subgroup_size: subgroup_size,
            matrices,
            ..Self::SPIRV
        }
    }
}
