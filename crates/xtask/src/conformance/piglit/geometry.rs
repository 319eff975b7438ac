//! The vertices of piglit's drawing commands.

use anyhow::{Context, Result, bail, ensure};
use wavesmith_emu::Memory;
use wavesmith_emu::format::{Format, Numeric};
use wavesmith_emu::graphics::Topology;
use wavesmith_runner::{Attribute, Buffer};

use super::program::{Program, parse_value};
use super::source::Test;

/// One attribute of every vertex.
pub struct Column {
    name: String,
    /// Which column of a matrix, or element of an array.
    index: u32,
    format: Format,
    values: Vec<u32>,
}

impl Column {
    pub fn floats(name: &str, values: &[[f32; 4]]) -> Self {
        let values = values.as_flattened().iter().map(|value| value.to_bits()).collect();
        Self { name: name.into(), index: 0, format: Format::RGBA32_FLOAT, values }
    }

    /// The corners of a rectangle, as a strip.
    pub fn rectangle(name: &str, [x, y, width, height]: [f32; 4]) -> Self {
        Self::floats(
            name,
            &[[x, y], [x + width, y], [x, y + height], [x + width, y + height]].map(|[x, y]| [x, y, 0.0, 1.0]),
        )
    }

    /// The test's `[vertex data]`.
    pub fn table(test: &Test) -> Result<Vec<Self>> {
        let mut lines = test.lines("vertex data");
        let mut columns = lines.next().unwrap_or("").split_whitespace().map(Self::empty).collect::<Result<Vec<_>>>()?;
        for line in lines {
            let mut words = line.split_whitespace();
            for column in &mut columns {
                let ty = if column.format.is_integer() { "int" } else { "float" };
                for word in words.by_ref().take(column.format.channels()) {
                    column.values.push(parse_value(ty, word)? as u32);
                }
            }
        }
        Ok(columns)
    }

    /// From a heading such as `position/float/3`.
    fn empty(heading: &str) -> Result<Self> {
        let parts: Vec<_> = heading.split('/').collect();
        let numeric = match parts[..] {
            [_, "float", ..] => Numeric::Float,
            [_, "int", ..] => Numeric::Sint,
            [_, "uint", ..] => Numeric::Uint,
            _ => bail!("vertex data that the converter lacks"),
        };
        let size = parts.get(2).and_then(|size| size.chars().last()?.to_digit(10)).unwrap_or(1);
        let format = Format::new([0, 1, 2, 3].map(|channel| if channel < size { 32 } else { 0 }), numeric);
        let index = parts.get(3).map_or(Ok(0), |index| index.parse())?;
        Ok(Self { name: parts[0].replace("gl_", "piglit_"), index, format, values: Vec::new() })
    }
}

/// Feeds each input from the column of its name. With `rectangle`, one that has none is the position, as the
/// attribute at location 0 is in OpenGL.
pub fn attributes(
    program: &Program,
    columns: &[Column],
    rectangle: bool,
    memory: &mut Memory,
) -> Result<Vec<Attribute>> {
    let (mut attributes, inputs) = (Vec::new(), program.attributes());
    let has_position = inputs.iter().any(|(name, _)| name.eq_ignore_ascii_case("piglit_vertex"));
    let unset = Column::floats("", &[[0.0, 0.0, 0.0, 1.0]]);
    for (name, locations) in inputs {
        for (location, index) in locations.zip(0..) {
            ensure!(attributes.iter().all(|other: &Attribute| other.location != location), "inputs share a location");
            let named = columns.iter().find(|column| column.name.eq_ignore_ascii_case(&name) && column.index == index);
            let column =
                named.or(columns.first().filter(|_| rectangle && !has_position && location == 0)).unwrap_or(&unset);
            let bytes: Vec<u8> = column.values.iter().flat_map(|value| value.to_le_bytes()).collect();
            let stride = if bytes.len() == column.format.bytes() { 0 } else { column.format.bytes() as u32 };
            let buffer = Buffer { address: memory.allocate(&bytes), size: bytes.len() as u32 };
            attributes.push(Attribute { location, format: column.format, buffer, stride, per_instance: false });
        }
    }
    Ok(attributes)
}

/// Lists each primitive's vertices with the last one first, since that is OpenGL's provoking vertex.
pub fn primitives(mode: &str, first: u32, count: u32) -> Result<(Topology, Vec<u32>)> {
    let starts = |corners: u32, step| (first..(first + count + 1).saturating_sub(corners)).step_by(step);
    let triangles = |vertices: Vec<[u32; 3]>| Some((Topology::Triangles, vertices.concat()));
    let listed = match mode {
        "GL_TRIANGLES" => triangles(starts(3, 3).map(|at| [at + 2, at, at + 1]).collect()),
        "GL_TRIANGLE_FAN" => triangles(starts(3, 1).map(|at| [at + 2, first, at + 1]).collect()),
        "GL_TRIANGLE_STRIP" => {
            triangles(starts(3, 1).map(|at| [at + 2, at + (at - first) % 2, at + 1 - (at - first) % 2]).collect())
        }
        "GL_QUADS" => triangles(starts(4, 4).flat_map(|at| [[at + 3, at, at + 1], [at + 3, at + 1, at + 2]]).collect()),
        "GL_LINES" => Some((Topology::Lines, starts(2, 2).flat_map(|at| [at + 1, at]).collect())),
        _ => None,
    };
    listed.context("a primitive that the converter lacks")
}

/// For a draw whose vertices must keep their order, since a later stage sees it.
pub fn topology(mode: &str) -> Result<Topology> {
    Ok(match mode {
        "GL_POINTS" => Topology::Points,
        "GL_LINES" => Topology::Lines,
        "GL_LINE_STRIP" => Topology::LineStrip,
        "GL_TRIANGLES" => Topology::Triangles,
        "GL_TRIANGLE_STRIP" => Topology::TriangleStrip,
        "GL_TRIANGLE_FAN" => Topology::TriangleFan,
        "GL_LINES_ADJACENCY" => Topology::LinesAdjacency,
        "GL_LINE_STRIP_ADJACENCY" => Topology::LineStripAdjacency,
        "GL_TRIANGLES_ADJACENCY" => Topology::TrianglesAdjacency,
        "GL_TRIANGLE_STRIP_ADJACENCY" => Topology::TriangleStripAdjacency,
        "GL_PATCHES" => Topology::Patches,
        _ => bail!("a primitive that the converter lacks"),
    })
}
