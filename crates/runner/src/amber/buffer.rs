//! `BUFFER`, `IMAGE` and `SAMPLER`.

use std::path::Path;

use wavesmith_emu::Memory;
use wavesmith_emu::texture::{AddressMode, Border, Compare, Dimension, Filter, Image, Sampler};

use super::data::{Element, Number};
use super::lexer::Lexer;
use super::{Result, fail, in_file, plain};

const MAX_MIB: usize = 256;

pub const COMPARISONS: &[(&str, Compare)] = &[
    ("never", Compare::Never),
    ("less", Compare::Less),
    ("equal", Compare::Equal),
    ("less_or_equal", Compare::LessOrEqual),
    ("greater", Compare::Greater),
    ("not_equal", Compare::NotEqual),
    ("greater_or_equal", Compare::GreaterOrEqual),
    ("always", Compare::Always),
];

/// A buffer or an image: a script may use either as the other.
#[derive(Clone)]
pub struct Buffer {
    pub name: String,
    pub element: Element,
    pub address: u64,
    pub bytes: usize,
    /// `None` until a declaration or a framebuffer gives it one.
    pub shape: Option<(Dimension, [u32; 3])>,
    levels: u32,
    samples: u32,
}

impl Buffer {
    pub fn new(name: &str, element: Element) -> Self {
        Self { name: name.to_owned(), element, address: 0, bytes: 0, shape: None, levels: 1, samples: 1 }
    }

    /// Reads what follows the name. Files are looked for in `folder`.
    pub fn read(name: &str, lexer: &mut Lexer, folder: &Path, memory: &mut Memory) -> Result<Self> {
        lexer.choice(&[("DATA_TYPE", ()), ("FORMAT", ())])?;
        let mut buffer = Self::new(name, Element::read(lexer)?);
        let mut count = None;
        while let Some(word) = lexer.peek() {
            match word {
                "MIP_LEVELS" => buffer.levels = lexer.keyword(word)?.count()?,
                "SAMPLES" => buffer.samples = lexer.keyword(word)?.count()?,
                "SIZE" => count = Some(lexer.keyword(word)?.count()? as usize),
                "DIM_1D" | "DIM_2D" | "DIM_3D" | "WIDTH" => buffer.shape = Some(read_shape(lexer)?),
                _ => break,
            }
        }
        if !matches!(buffer.samples, 1 | 2 | 4 | 8) || !(1..=15).contains(&buffer.levels) {
            fail!("only images with 1, 2, 4 or 8 samples and up to 15 levels are supported");
        }
        let texels = buffer
            .shape
            .map(|(_, size)| size.iter().fold(1, |all: usize, &extent| all.saturating_mul(extent as usize)));
        let count = texels.or(count);
        check_size(count.unwrap_or(0), buffer.element.stride)?;
        let data = buffer.read_data(lexer, count, folder)?;
        if texels.is_some_and(|texels| data.len() > texels * buffer.element.stride) {
            fail!("{name} is given more data than it has texels");
        }
        buffer.bytes = data.len().max(count.unwrap_or(0) * buffer.element.stride);
        buffer.allocate(data, memory)?;
        Ok(buffer)
    }

    fn read_data(&mut self, lexer: &mut Lexer, count: Option<usize>, folder: &Path) -> Result<Vec<u8>> {
        let (element, component) = (&self.element, self.element.component);
        let Some(kind) = lexer.take(Some) else { return Ok(Vec::new()) };
        let mut numbers = Vec::new();
        match (kind, count.map(|count| count * element.offsets.len())) {
            ("DATA", _) => {
                while lexer.in_block()? {
                    numbers.push(component.read(lexer)?);
                }
            }
            ("FILL", Some(count)) => return Ok(element.pack(std::iter::repeat_n(component.read(lexer)?, count))),
            ("SERIES_FROM", Some(count)) => {
                let (start, step) = (component.read(lexer)?, component.read(lexer.keyword("INC_BY")?)?);
                return Ok(element.pack((0..count).map(|index| match (start, step) {
                    (Number::Int(start), Number::Int(step)) => Number::Int(start + step * index as i128),
                    _ => Number::Float(start.to_f64() + step.to_f64() * index as f64),
                })));
            }
            ("FILE", _) => {
                let is_text = lexer.choice(&[("TEXT", true), ("BINARY", false)])?;
                let path = folder.join(lexer.word("a file's name")?);
                if !is_text {
                    return wavesmith::read_file(&path).map_err(in_file(&path));
                }
                let text = wavesmith::read_text(&path).map_err(in_file(&path))?;
                let mut words = Lexer::new(&text);
                while words.seek().is_some() {
                    numbers.push(component.read(&mut words).map_err(in_file(&path))?);
                }
            }
            ("FILL" | "SERIES_FROM", None) => fail!("{kind} needs a SIZE before it"),
            _ => fail!("expected DATA, FILL, SERIES_FROM or FILE, found `{kind}`"),
        }
        if numbers.len() % element.offsets.len() != 0 {
            fail!("{} numbers do not make whole elements of {}", numbers.len(), element.offsets.len());
        }
        Ok(element.pack(numbers.into_iter()))
    }

    /// Makes room for every level and sample too. Each sample of a texel starts the same.
    fn allocate(&mut self, data: Vec<u8>, memory: &mut Memory) -> Result<()> {
        let repeat = |texel: &[u8]| texel.repeat(self.samples as usize);
        check_size(self.bytes, self.samples as usize)?;
        let mut data =
            if self.samples > 1 { data.chunks(self.element.stride).flat_map(repeat).collect() } else { data };
        self.bytes *= self.samples as usize;
        data.resize(self.bytes.max(self.image(0).map_or(0, |image| image.bytes() as usize)), 0);
        self.address = memory.allocate(&data);
        Ok(())
    }

    /// Sizes it so that `level` fits a framebuffer, keeping its data if that is of the right size.
    pub fn fit(&mut self, [width, height]: [u32; 2], level: u32, memory: &mut Memory) -> Result<()> {
        self.check_level(level)?;
        let size = [width << level, height << level, 1];
        let texels = size[0] as usize * size[1] as usize;
        check_size(texels, self.element.stride)?;
        if self.shape.replace((Dimension::D2, size)).is_none_or(|(_, old)| old != size) {
            let is_kept = self.bytes == texels * self.element.stride && self.samples == 1;
            let data = if is_kept { self.contents(memory)? } else { Vec::new() };
            self.bytes = texels * self.element.stride;
            self.allocate(data, memory)?;
        }
        Ok(())
    }

    pub fn contents(&self, memory: &Memory) -> Result<Vec<u8>> {
        if self.bytes == 0 { Ok(Vec::new()) } else { memory.read_vec(self.address, self.bytes).map_err(plain) }
    }

    pub fn elements(&self) -> u32 {
        (self.bytes / self.element.stride) as u32
    }

    /// A view from `level` on.
    pub fn image(&self, level: u32) -> Result<Image> {
        self.check_level(level)?;
        let Some((dimension, size)) = self.shape else { fail!("{} has no width and height", self.name) };
        let whole = Image { levels: self.levels, samples: self.samples, dimension, size, ..self.texel_buffer()? };
        let address = self.address + whole.level_offset(level);
        Ok(Image { address, size: whole.level_size(level), levels: self.levels - level, ..whole })
    }

    pub fn texel_buffer(&self) -> Result<Image> {
        match self.element.format.filter(|format| format.bytes() == self.element.stride) {
            Some(format) => {
                Ok(Image { address: self.address, ..Image::new(format, Dimension::Buffer, [self.elements(), 1, 1]) })
            }
            None => fail!("the type of {} is not supported for texels", self.name),
        }
    }

    fn check_level(&self, level: u32) -> Result<()> {
        if level >= self.levels {
            fail!("{} has no level {level}", self.name);
        }
        Ok(())
    }
}

fn check_size(count: usize, bytes_each: usize) -> Result<()> {
    if count.saturating_mul(bytes_each) > MAX_MIB << 20 {
        fail!("the buffer is larger than the limit of {MAX_MIB} MiB");
    }
    Ok(())
}

pub fn read_extent(lexer: &mut Lexer) -> Result<u32> {
    lexer.read("a size from 1 to 16384", |word| word.parse().ok().filter(|extent| (1..=16384).contains(extent)))
}

fn read_shape(lexer: &mut Lexer) -> Result<(Dimension, [u32; 3])> {
    let dimensions = [("DIM_1D", Dimension::D1), ("DIM_2D", Dimension::D2), ("DIM_3D", Dimension::D3)];
    let dimension = if lexer.peek() == Some("WIDTH") { Dimension::D2 } else { lexer.choice(&dimensions)? };
    let mut size = [1; 3];
    for (extent, keyword) in size.iter_mut().zip(["WIDTH", "HEIGHT", "DEPTH"]).take(dimension.axes()) {
        *extent = read_extent(lexer.keyword(keyword)?)?;
    }
    Ok((dimension, size))
}

pub fn read_sampler(lexer: &mut Lexer) -> Result<Sampler> {
    const FILTERS: &[(&str, Filter)] = &[("nearest", Filter::Nearest), ("linear", Filter::Linear)];
    const ADDRESS_MODES: &[(&str, AddressMode)] = &[
        ("repeat", AddressMode::Repeat),
        ("mirrored_repeat", AddressMode::MirroredRepeat),
        ("clamp_to_edge", AddressMode::ClampToEdge),
        ("clamp_to_border", AddressMode::ClampToBorder),
        ("mirror_clamp_to_edge", AddressMode::MirrorClampToEdge),
        ("mirrored_clamp_to_edge", AddressMode::MirrorClampToEdge),
    ];
    const BORDERS: &[(&str, Border)] = &[
        ("float_transparent_black", Border::TransparentBlack),
        ("int_transparent_black", Border::TransparentBlack),
        ("float_opaque_black", Border::OpaqueBlack),
        ("int_opaque_black", Border::OpaqueBlack),
        ("float_opaque_white", Border::OpaqueWhite),
        ("int_opaque_white", Border::OpaqueWhite),
    ];
    let mut sampler = Sampler { max_lod: 1.0, ..Sampler::default() };
    while let Some(word) = lexer.take(Some) {
        match word {
            "MAG_FILTER" => sampler.mag_filter = lexer.choice(FILTERS)?,
            "MIN_FILTER" => sampler.min_filter = lexer.choice(FILTERS)?,
            "ADDRESS_MODE_U" => sampler.address[0] = lexer.choice(ADDRESS_MODES)?,
            "ADDRESS_MODE_V" => sampler.address[1] = lexer.choice(ADDRESS_MODES)?,
            "ADDRESS_MODE_W" => sampler.address[2] = lexer.choice(ADDRESS_MODES)?,
            "BORDER_COLOR" => sampler.border = lexer.choice(BORDERS)?,
            "MIN_LOD" => sampler.min_lod = lexer.float()?,
            "MAX_LOD" => sampler.max_lod = lexer.float()?,
            "NORMALIZED_COORDS" => sampler.unnormalized = false,
            "UNNORMALIZED_COORDS" => sampler = Sampler { unnormalized: true, min_lod: 0.0, max_lod: 0.0, ..sampler },
            // The shader's instruction says whether to compare.
            "COMPARE" => drop(lexer.switch()?),
            "COMPARE_OP" => sampler.compare = lexer.choice(COMPARISONS)?,
            _ => fail!("`{word}` is not a sampler's setting"),
        }
    }
    Ok(sampler)
}
