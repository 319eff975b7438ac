//! Lays out descriptor sets and kernel arguments. It goes by the declarations, used or not, so that the variants of
//! a shader share one layout.

use super::{Abi, BindingLayout, DescriptorKind, KernelArgument, KernelValue, Layout, PipelineState, SetLayout};
use wavesmith_ir::{
    Binding, Declarations, Dimension, Error, Global, Length, MatrixLayout, Space, Type, TypeDef, Types,
};

/// The length of a runtime array of descriptors that the pipeline state does not give.
const RUNTIME_ARRAY_LENGTH: u32 = 1024;
const MAX_SET_BYTES: u32 = 1 << 30;
const MAX_PUSH_CONSTANT_BYTES: u32 = 1 << 16;

/// Where code finds a resource's descriptor.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Home {
    Set {
        set: u32,
        offset: u32,
        stride: u32,
    },
    /// The offset of a buffer's address, which its size follows.
    KernelArguments(u32),
}

/// A shader's declarations, and whether it uses each global.
pub(crate) type User<'a> = (&'a Declarations, &'a [bool]);

impl Home {
    /// How many sets `users` need, given the homes of each one's globals.
    pub fn count_sets(homes: &[Vec<Option<Self>>], users: &[User]) -> u32 {
        let globals = homes.iter().zip(users).flat_map(|(homes, &(_, used))| homes.iter().zip(used));
        let set =
            |(home, &used)| if let (&Some(Self::Set { set, .. }), true) = (home, used) { Some(set) } else { None };
        let mut sets: Vec<u32> = globals.filter_map(set).collect();
        sets.sort_unstable();
        sets.dedup();
        sets.len() as u32
    }
}

#[derive(Clone, Copy)]
struct Declared {
    at: Binding,
    kind: DescriptorKind,
    /// `None` unless it is an array.
    count: Option<u32>,
}

impl Declared {
    fn of(types: &Types, global: &Global) -> Option<Self> {
        let (mut ty, mut count) = (global.ty, None);
        while let Some(&TypeDef::Array { element, length, .. }) = types.def(ty) {
            let length = if let Length::Fixed(length) = length { length } else { RUNTIME_ARRAY_LENGTH };
            (ty, count) = (element, Some(length.saturating_mul(count.unwrap_or(1))));
        }
        Some(Self { at: global.binding?, kind: descriptor_kind(types, global.space, ty)?, count })
    }

    /// Makes this binding serve `other` too, if one descriptor can.
    fn absorb(&mut self, other: Self) -> bool {
        use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};
        let combines = |kind| matches!(kind, CombinedImageSampler | SampledImage | Sampler);
        if self.kind != other.kind && combines(self.kind) && combines(other.kind) {
            self.kind = CombinedImageSampler;
        } else if self.kind != other.kind && !(self.kind.is_buffer() && other.kind.is_buffer()) {
            return false;
        }
        self.count = self.count.max(other.count);
        true
    }
}

fn descriptor_kind(types: &Types, space: Space, ty: Type) -> Option<DescriptorKind> {
    let image = match (space, types.def(ty)) {
        (Space::Uniform, _) => return Some(DescriptorKind::UniformBuffer),
        (Space::Storage, _) => return Some(DescriptorKind::StorageBuffer),
        (_, Some(TypeDef::Sampler)) => return Some(DescriptorKind::Sampler),
        (_, Some(TypeDef::SampledImage(image))) if image.dimension != Dimension::Buffer => {
            return Some(DescriptorKind::CombinedImageSampler);
        }
        (_, Some(TypeDef::Image(image) | TypeDef::SampledImage(image))) => image,
        _ => return None,
    };
    Some(match (image.dimension, image.storage) {
        (Dimension::Buffer, true) => DescriptorKind::StorageTexelBuffer,
        (Dimension::Buffer, false) => DescriptorKind::UniformTexelBuffer,
        (Dimension::Subpass | Dimension::SubpassMultisampled, _) => DescriptorKind::InputAttachment,
        (_, true) => DescriptorKind::StorageImage,
        (_, false) => DescriptorKind::SampledImage,
    })
}

/// One entry for each binding, in order. Entry points may give one binding different kinds: the used one counts.
fn bindings(users: &[User], state: &PipelineState) -> Result<Vec<Declared>, Error> {
    let mut all = Vec::new();
    for &(decls, used) in users {
        let declared = |(global, &used): (&Global, &bool)| Some((Declared::of(&decls.types, global)?, used));
        all.extend(decls.globals.iter().zip(used).filter_map(declared));
    }
    all.sort_by_key(|&(declared, used)| (declared.at, !used));
    let mut merged: Vec<Declared> = Vec::with_capacity(all.len());
    let conflict = |at: Binding, cause| Error::new(format!("binding {}.{} {cause}", at.set, at.binding));
    for &(declared, used) in &all {
        let Some(last) = merged.last_mut().filter(|last| last.at == declared.at) else {
            merged.push(declared);
            continue;
        };
        if !last.absorb(declared) && used {
            return Err(conflict(declared.at, "is used as two kinds of descriptor"));
        }
    }
    for given in &state.bindings {
        let at = Binding { set: given.set, binding: given.binding };
        let given = Declared { at, kind: given.kind, count: given.count };
        let serves = |&(declared, used): &(Declared, bool)| {
            let mut both = given;
            !used || declared.at != at || (both.absorb(declared) && both.kind == given.kind)
        };
        if !all.iter().all(serves) {
            return Err(conflict(at, "has one kind in the shader and another in the pipeline state"));
        }
        match merged.binary_search_by_key(&at, |declared| declared.at) {
            Ok(index) => merged[index] = Declared { count: given.count.or(merged[index].count), ..given },
            Err(index) => merged.insert(index, given),
        }
    }
    Ok(merged)
}

impl Layout {
    /// Fills in the sets, the push constants and the kernel arguments, and gives each resource among each user's
    /// globals its home.
    pub(crate) fn place_resources(
        &mut self,
        users: &[User],
        state: &PipelineState,
    ) -> Result<Vec<Vec<Option<Home>>>, Error> {
        let bindings = bindings(users, state)?;
        let homes = bindings.iter().map(|&declared| self.place_binding(declared)).collect::<Result<Vec<_>, _>>()?;
        for (decls, _) in users {
            self.push_constant_bytes = self.push_constant_bytes.max(push_constant_bytes(decls)?);
        }
        if self.abi == Abi::Hsa {
            for index in 0..self.sets.len() {
                self.add_kernel_argument(8, KernelValue::Set { set: self.sets[index].set });
            }
            if self.push_constant_bytes > 0 {
                self.add_kernel_argument(self.push_constant_bytes, KernelValue::PushConstants);
            }
        }
        let home = |decls: &Declarations, global: &Global| {
            let own = Declared::of(&decls.types, global)?;
            let index = bindings.binary_search_by_key(&own.at, |declared| declared.at).ok()?;
            let mut home = homes[index];
            if let Home::Set { offset, .. } = &mut home
                && (own.kind, bindings[index].kind) == (DescriptorKind::Sampler, DescriptorKind::CombinedImageSampler)
            {
                *offset += DescriptorKind::SAMPLER_OFFSET;
            }
            Some(home)
        };
        Ok(users.iter().map(|(decls, _)| decls.globals.iter().map(|global| home(decls, global)).collect()).collect())
    }

    fn place_binding(&mut self, declared: Declared) -> Result<Home, Error> {
        let Declared { at: Binding { set, binding }, kind, count } = declared;
        if self.abi == Abi::Hsa && kind.is_buffer() && count.is_none() {
            let offset = self.add_kernel_argument(8, KernelValue::BufferAddress { set, binding });
            self.add_kernel_argument(8, KernelValue::BufferSize { set, binding });
            return Ok(Home::KernelArguments(offset));
        }
        if self.sets.last().is_none_or(|last| last.set != set) {
            self.sets.push(SetLayout { set, bytes: 0, bindings: Vec::new() });
        }
        let table = self.sets.last_mut().expect("the set was just added");
        let (offset, stride, count) = (table.bytes, kind.bytes(), count.unwrap_or(1));
        table.bytes = offset.saturating_add(stride.saturating_mul(count));
        if table.bytes > MAX_SET_BYTES {
            return Err(Error::new(format!("descriptor set {set} is larger than 1 GiB")));
        }
        table.bindings.push(BindingLayout { binding, kind, offset, stride, count });
        Ok(Home::Set { set, offset, stride })
    }

    fn add_kernel_argument(&mut self, bytes: u32, value: KernelValue) -> u32 {
        let offset = self.kernel_argument_bytes;
        self.kernel_arguments.push(KernelArgument { offset, bytes, value });
        self.kernel_argument_bytes += bytes;
        offset
    }

    /// Adds the hidden arguments that give the size of the dispatch.
    pub(crate) fn add_workgroup_counts(&mut self) {
        self.kernel_argument_bytes = self.kernel_argument_bytes.next_multiple_of(8);
        for axis in 0..3 {
            self.add_kernel_argument(4, KernelValue::WorkgroupCount { axis });
        }
    }

    pub(crate) fn kernel_argument_offset(&self, value: KernelValue) -> u32 {
        self.kernel_arguments.iter().find(|argument| argument.value == value).expect("it was laid out").offset
    }
}

fn push_constant_bytes(decls: &Declarations) -> Result<u32, Error> {
    let mut blocks = decls.globals.iter().filter(|global| global.space == Space::PushConstant);
    blocks.try_fold(0, |most: u32, block| match decls.types.explicit_size(block.ty, MatrixLayout::default()) {
        // Even an empty block needs an address.
        Some(bytes) if bytes <= MAX_PUSH_CONSTANT_BYTES => Ok(most.max(bytes.max(1).next_multiple_of(4))),
        _ => Err(Error::new("the push constants have no explicit layout, or are larger than 64 KiB")),
    })
}
