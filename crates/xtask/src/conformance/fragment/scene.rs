//! The geometry, resources and targets that the cases draw with.
//!
//! A case's words change the scene: `samples` (four), `depth`, `blend`, `dual` (source), `cull`, `layers` (two),
//! `points`, `mesh` (hundreds of triangles), `one_layer` (no overdraw or clipping), or the name of the first target's format.

use wavesmith_emu::Memory;
use wavesmith_emu::format::Format;
use wavesmith_emu::graphics::{Blend, BlendFactor, BlendOp, ColorTarget, Cull, DepthTarget, Draw, Equation, Topology};
use wavesmith_emu::texture::{AddressMode, Border, Compare, Dimension, Filter, Image, Sampler};
use wavesmith_runner::{Attribute, Binding, Buffer, Job, Resource, Shader, Work};

const SIZE: u32 = 32;

pub struct Scene {
    pub memory: Memory,
    pub job: Job,
    /// All that a case may write.
    pub outputs: Vec<Image>,
}

struct Builder {
    memory: Memory,
    random: fastrand::Rng,
}

fn format(name: &str) -> Format {
    Format::from_name(name).expect("the scene names only known formats")
}

impl Scene {
    pub fn new([vertex, fragment]: [Shader; 2], words: &[&str]) -> Self {
        let mut builder = Builder { memory: Memory::new(), random: fastrand::Rng::with_seed(1) };
        let (draw, attributes) = (builder.draw(words), builder.attributes(words));
        let sets = builder.resources().into_iter().zip(0..);
        let bindings: Vec<_> = sets.map(|(elements, binding)| Binding { set: 0, binding, elements }).collect();
        let written = bindings.iter().flat_map(|binding| &binding.elements).filter_map(|resource| match *resource {
            Resource::StorageImage(image) => Some(image),
            Resource::StorageBuffer(Buffer { address, size }) => {
                Some(Image { address, ..Image::new(format("R32_UINT"), Dimension::Buffer, [size / 4, 1, 1]) })
            }
            _ => None,
        });
        let targets =
            draw.colors.iter().flatten().map(|target| target.image).chain(draw.depth.map(|depth| depth.image));
        let outputs = targets.chain(written).collect();
        let work = Work::Draw { vertex, between: Default::default(), fragment, attributes, draw: Box::new(draw) };
        Self { job: Job { work, bindings, push_constants: builder.floats(16) }, memory: builder.memory, outputs }
    }
}

impl Builder {
    fn floats(&mut self, count: usize) -> Vec<u8> {
        (0..count).flat_map(|_| self.random.f32().to_le_bytes()).collect()
    }

    fn buffer(&mut self, bytes: &[u8]) -> Buffer {
        Buffer { address: self.memory.allocate(bytes), size: bytes.len() as u32 }
    }

    /// Allocates an image of random texels. Floats are between 0 and 1.
    fn noise(&mut self, image: Image) -> Image {
        let mut bytes = vec![0; image.bytes() as usize];
        self.random.fill(&mut bytes);
        for texel in bytes.chunks_mut(image.format.bytes()).filter(|_| !image.format.is_integer()) {
            image.format.encode([(); 4].map(|()| self.random.f32().to_bits()), texel);
        }
        image.allocate(&mut self.memory, &bytes)
    }

    fn flat(&mut self, name: &str, size: u32) -> Image {
        self.noise(Image::new(format(name), Dimension::D2, [size, size, 1]))
    }

    fn resources(&mut self) -> Vec<Vec<Resource>> {
        use Dimension::{Buffer, Cube, D1, D2, D3};
        let (linear, color, depth) = (Filter::Linear, Format::RGBA32_FLOAT, Format::D32_FLOAT);
        let smooth = Sampler { mag_filter: linear, min_filter: linear, mip_filter: linear, ..Sampler::default() };
        let comparing = Sampler { compare: Compare::Less, ..smooth };
        let shape = |format, dimension, size, levels| Image { levels, ..Image::new(format, dimension, size) };
        let array = |image: Image, count| Image { arrayed: true, layers: image.layers * count, ..image };
        let sampled = [
            (shape(color, D2, [16, 16, 1], 5), smooth),
            (shape(color, D1, [16, 1, 1], 3), smooth),
            (shape(color, D3, [8, 8, 4], 3), smooth),
            (shape(color, Cube, [8, 8, 1], 3), smooth),
            (array(shape(color, D1, [16, 1, 1], 3), 3), smooth),
            (array(shape(color, D2, [12, 8, 1], 3), 3), smooth),
            (array(shape(color, Cube, [4, 4, 1], 2), 2), smooth),
            (shape(depth, D2, [8, 8, 1], 1), comparing),
            (array(shape(depth, D2, [16, 16, 1], 3), 2), comparing),
            (shape(depth, Cube, [4, 4, 1], 1), comparing),
            (shape(format("R8G8B8A8_SINT"), D2, [5, 3, 1], 1), Sampler::default()),
            (Image { samples: 4, ..shape(color, D2, [4, 4, 1], 1) }, Sampler::default()),
        ];
        let mut bindings =
            sampled.map(|(image, by)| vec![Resource::CombinedImageSampler(self.noise(image), by)]).to_vec();
        bindings.push(vec![Resource::SampledImage(self.noise(shape(format("R16G16_SFLOAT"), Buffer, [70, 1, 1], 1)))]);
        let formats = "R32G32B32A32_SFLOAT B8G8R8A8_SRGB R8G8_SNORM R16_UNORM R16G16B16A16_SFLOAT \
            A2B10G10R10_UNORM_PACK32 B10G11R11_UFLOAT_PACK32 R5G6B5_UNORM_PACK16";
        bindings.push(formats.split_whitespace().map(|name| Resource::SampledImage(self.flat(name, 8))).collect());
        let modes = [
            (AddressMode::Repeat, Border::OpaqueBlack),
            (AddressMode::MirroredRepeat, Border::OpaqueBlack),
            (AddressMode::ClampToEdge, Border::OpaqueBlack),
            (AddressMode::MirrorClampToEdge, Border::OpaqueBlack),
            (AddressMode::ClampToBorder, Border::OpaqueBlack),
            (AddressMode::ClampToBorder, Border::OpaqueWhite),
        ];
        bindings.push(
            modes.map(|(mode, border)| Resource::Sampler(Sampler { address: [mode; 3], border, ..smooth })).into(),
        );
        let stored = [
            shape(format("R16G16B16A16_SFLOAT"), D2, [SIZE, SIZE, 1], 1),
            shape(Format::RGBA8_UNORM, D3, [SIZE, SIZE, 2], 1),
            shape(format("R8G8B8A8_SNORM"), Cube, [SIZE, SIZE, 1], 1),
            shape(format("R32_UINT"), D2, [SIZE, SIZE, 1], 1),
            shape(format("R32_SINT"), Buffer, [SIZE * SIZE, 1, 1], 1),
        ];
        bindings.extend(stored.map(|image| vec![Resource::StorageImage(self.noise(image))]));
        let palette = self.floats(32);
        let rest = [
            Resource::StorageBuffer(self.buffer(&[0; 4 * SIZE as usize])),
            Resource::UniformBuffer(self.buffer(&palette)),
            Resource::InputAttachment(self.flat("R8G8B8A8_UNORM", SIZE)),
            Resource::StorageImage(self.flat("R64_UINT", SIZE)),
        ];
        bindings.extend(rest.map(|resource| vec![resource]));
        bindings
    }

    fn attributes(&mut self, words: &[&str]) -> Vec<Attribute> {
        // Triangles that overlap and face both ways. One leaves the screen, and one crosses the near plane.
        let mut positions = vec![
            [-0.93, -0.88, 0.2, 1.0],
            [1.71, -1.43, 1.2, 1.9],
            [-0.83, 1.22, 0.7, 1.4],
            [0.97, 0.91, 0.8, 1.1],
            [0.88, -1.17, 0.2, 1.5],
            [-0.52, 0.43, 0.3, 0.8],
            [-1.61, -0.33, 0.5, 1.2],
            [0.21, 0.13, -0.3, 0.9],
            [-0.13, 1.87, 0.9, 1.3],
        ];
        if words.contains(&"mesh") {
            let mut strip = |index: u32| [index as f32 / 150.0 - 1.0, self.random.f32() * 2.0 - 1.0, 0.5, 1.0];
            positions = (0..300).map(&mut strip).collect();
        }
        let bytes: Vec<u8> = positions.as_flattened().iter().flat_map(|part: &f32| part.to_le_bytes()).collect();
        let mut noise = vec![0; 12 * positions.len()];
        self.random.fill(&mut noise);
        let (positions, noise) = (self.buffer(&bytes), self.buffer(&noise));
        let part = |offset: u32| Buffer { address: noise.address + u64::from(offset), size: noise.size - offset };
        let columns = [
            ("R32G32B32A32_SFLOAT", positions, 16, false),
            ("B8G8R8A8_UNORM", part(0), 12, false),
            ("R16G16_SNORM", part(4), 12, true),
            ("R8G8_SINT", part(8), 12, false),
        ];
        let attribute = |((name, buffer, stride, per_instance), location)| Attribute {
            location,
            format: format(name),
            buffer,
            stride,
            per_instance,
        };
        columns.into_iter().zip(0..).map(attribute).collect()
    }

    fn draw(&mut self, words: &[&str]) -> Draw {
        let has = |word| words.contains(&word);
        let mut draw = match () {
            () if has("points") => Draw::new([SIZE; 2], Topology::Points, [0, 2, 3, 4, 5]),
            () if has("mesh") => Draw::new([SIZE; 2], Topology::TriangleStrip, 0..300),
            () if has("one_layer") => Draw::new([SIZE; 2], Topology::Triangles, 0..3),
            () => Draw { instances: 1..3, ..Draw::new([SIZE; 2], Topology::Triangles, 0..9) },
        };
        draw.samples = if has("samples") { 4 } else { 1 };
        draw.cull = if has("cull") { Cull::Back } else { Cull::None };
        let mut target = |format| {
            let (arrayed, layers) = (has("layers"), 1 + u32::from(has("layers")));
            self.noise(Image {
                samples: draw.samples,
                arrayed,
                layers,
                ..Image::new(format, Dimension::D2, [SIZE, SIZE, 1])
            })
        };
        let first = target(words.iter().find_map(|word| Format::from_name(word)).unwrap_or(Format::RGBA32_FLOAT));
        let blend = |color: [BlendFactor; 2], alpha: [BlendFactor; 2]| {
            let equation = |[source, destination]: [BlendFactor; 2]| Equation { source, destination, op: BlendOp::Add };
            Blend { color: equation(color), alpha: equation(alpha), constant: [0.5, 0.25, 0.75, 0.125] }
        };
        use BlendFactor::{
            ConstantAlpha, DestinationAlpha, One, OneMinusSecondAlpha, OneMinusSourceAlpha, SecondColor, SourceAlpha,
        };
        let plain = has("blend").then(|| blend([SourceAlpha, OneMinusSourceAlpha], [DestinationAlpha, ConstantAlpha]));
        let dual = has("dual").then(|| blend([One, SecondColor], [One, OneMinusSecondAlpha]));
        draw.colors = vec![Some(ColorTarget { blend: plain.or(dual), ..first.into() })];
        if has("target_after_a_gap") {
            draw.colors.extend([None, Some(target(Format::RGBA32_FLOAT).into())]);
        }
        draw.depth =
            has("depth").then(|| DepthTarget { image: target(Format::D32_FLOAT), compare: Compare::Less, write: true });
        draw
    }
}
