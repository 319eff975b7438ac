//! Where the interpreter keeps a varying between stages: in a [`Vertex`], which also serves for a patch or a primitive.

use wavesmith::ir::Slot;
use wavesmith_emu::graphics::Vertex;

/// Built-ins that a vertex has no field for are kept from here on: after every location that Vulkan devices have.
const SPARE_LOCATION: u32 = 64;

/// The location and the component of a varying's `word`th word.
pub(super) fn locate(slot: Slot, word: usize) -> Option<(usize, usize)> {
    let spare = 4 * SPARE_LOCATION;
    let first = match slot {
        Slot::Location { location, component, index } => 4 * (location + index) + component,
        Slot::ViewportIndex => spare,
        Slot::PrimitiveId => spare + 1,
        Slot::CullPrimitive => spare + 2,
        Slot::ShadingRate => spare + 3,
        Slot::PrimitiveIndices => spare + 4,
        Slot::TessLevelOuter(index) => spare + 8 + index,
        Slot::TessLevelInner(index) => spare + 12 + index,
        _ => return None,
    };
    Some(((first as usize + word) / 4, (first as usize + word) % 4))
}

/// What was never written is 0.
pub(super) fn read_attribute(attributes: &[[u32; 4]], slot: Slot, word: usize) -> u32 {
    locate(slot, word).and_then(|(at, component)| Some(attributes.get(at)?[component])).unwrap_or(0)
}

pub(super) fn read(vertex: &Vertex, slot: Slot, word: usize) -> u32 {
    let float = |floats: &[f32], index: usize| floats.get(index).map_or(0, |float| float.to_bits());
    match slot {
        Slot::Position => float(&vertex.position, word),
        Slot::PointSize => vertex.point_size.to_bits(),
        Slot::ClipDistance(index) => float(&vertex.clip_distances, index as usize),
        Slot::CullDistance(index) => float(&vertex.cull_distances, index as usize),
        Slot::Layer => vertex.layer.unwrap_or(0),
        _ => read_attribute(&vertex.attributes, slot, word),
    }
}

pub(super) fn write(vertex: &mut Vertex, slot: Slot, word: usize, bits: u32) {
    let float = f32::from_bits(bits);
    if slot == Slot::ShadingRate {
        vertex.is_coarse = [bits & 0b1100 != 0, bits & 0b0011 != 0];
    }
    match (slot, locate(slot, word)) {
        (_, Some((location, component))) => grown(&mut vertex.attributes, location)[component] = bits,
        (Slot::Position, _) => vertex.position[word % 4] = float,
        (Slot::PointSize, _) => vertex.point_size = float,
        (Slot::ClipDistance(index), _) => *grown(&mut vertex.clip_distances, index as usize) = float,
        (Slot::CullDistance(index), _) => *grown(&mut vertex.cull_distances, index as usize) = float,
        (Slot::Layer, _) => vertex.layer = Some(bits),
        _ => {}
    }
}

pub(super) fn grown<T: Clone + Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    items.resize(items.len().max(index + 1), T::default());
    &mut items[index]
}
