//! What entry points share: types, global variables and specialisation constants.

use crate::{Function, Op, Origin, Space, Type, Types};
use std::sync::Arc;

#[derive(Clone, Default, Debug)]
pub struct Module {
    pub decls: Declarations,
    pub functions: Vec<Function>,
}

#[derive(Clone, Default, Debug)]
pub struct Declarations {
    pub types: Types,
    /// Unused resources are listed too, so that the variants of a shader get the same layout.
    pub globals: Vec<Global>,
    /// Each comes after its operands. Empty once a module is specialised.
    pub specs: Vec<Spec>,
    /// The source files that [`Location`](crate::Location)s name.
    pub files: Vec<String>,
    /// The module uses the Vulkan memory model.
    pub vulkan_memory_model: bool,
    /// Each `Demote` was GLSL's `discard`, after which that language leaves derivatives undefined. Only warnings care.
    pub demotes_are_discards: bool,
    /// Only for a module that was read to be written as SPIR-V again.
    pub origin: Option<Arc<Origin>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
}

/// A variable in memory, a resource, or an array of resources.
#[derive(Clone, PartialEq, Debug)]
pub struct Global {
    pub name: String,
    pub space: Space,
    pub ty: Type,
    pub binding: Option<Binding>,
    pub input_attachment: Option<u32>,
    pub readable: bool,
    pub writable: bool,
    /// The shader has said that another resource may be bound to the same memory.
    pub aliased: bool,
    /// The bits of each scalar, in declaration order. Private and workgroup memory is initialised by stores instead.
    pub initializer: Vec<u64>,
    /// The id of its variable in the [`Origin`], whose type and decorations it is written with. A pass that changes
    /// either must clear this.
    pub origin: Option<u32>,
}

impl Global {
    pub fn new(space: Space, ty: Type) -> Self {
        Self {
            name: String::new(),
            space,
            ty,
            binding: None,
            input_attachment: None,
            readable: true,
            writable: !matches!(space, Space::Constant | Space::Uniform | Space::PushConstant | Space::Input),
            aliased: false,
            initializer: Vec::new(),
            origin: None,
        }
    }
}

/// A scalar that is constant once the pipeline is made. Until then it is an unknown uniform.
#[derive(Clone, PartialEq, Debug)]
pub struct Spec {
    pub ty: Type,
    pub kind: SpecKind,
}

#[derive(Clone, PartialEq, Debug)]
pub enum SpecKind {
    Open {
        id: u32,
        default: u64,
    },
    Literal(u64),
    /// An operation on earlier entries.
    Derived {
        op: Op,
        args: Vec<u32>,
    },
    /// A constant of any type that only the [`Origin`] describes.
    Opaque,
}
