//! piglit's description of an OpenCL test: `[config]` and `[test]` sections of `key: value` lines.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wavesmith_emu::hsa::Grid;

use super::values::Values;

pub struct Script {
    pub source: PathBuf,
    pub options: Vec<String>,
    pub needs_images: bool,
    pub tests: Vec<Test>,
}

#[derive(Clone, Default)]
pub struct Test {
    pub name: String,
    pub kernel: String,
    pub inputs: BTreeMap<usize, Values>,
    pub outputs: BTreeMap<usize, Values>,
    dimensions: Option<u32>,
    global_size: [u32; 3],
    local_size: Option<[u32; 3]>,
    offset: [u32; 3],
}

impl Script {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)?;
        let header = text.split_once("/*!").and_then(|(_, rest)| rest.split_once("!*/"));
        let header = header.map_or(text.as_str(), |(header, _)| header);
        let lines: Vec<&str> = header.lines().map(|line| line.split('#').next().unwrap_or("").trim()).collect();

        let mut script = Self { source: path.into(), options: Vec::new(), needs_images: false, tests: Vec::new() };
        let mut defaults = Test::default();
        for line in lines.join("\n").replace("\\\n", " ").lines() {
            if line == "[test]" {
                script.tests.push(defaults.clone());
            }
            let Some((key, value)) = line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) else {
                continue;
            };
            match key {
                "program_source_file" => script.source = path.with_file_name(value),
                "build_options" => script.options.extend(value.split_whitespace().map(String::from)),
                "clc_version_min" if value == "20" => script.options.push("-cl-std=CL2.0".into()),
                "need_image_support" => return Ok(Self { needs_images: true, ..script }),
                _ => {
                    script.tests.last_mut().unwrap_or(&mut defaults).set(key, value).with_context(|| line.to_owned())?
                }
            }
        }
        Ok(script)
    }
}

impl Test {
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let triple = || -> Result<[u32; 3]> {
            let numbers = value.split_whitespace().map(str::parse).collect::<Result<Vec<u32>, _>>()?;
            Ok(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0)))
        };
        match key {
            "name" => self.name = value.into(),
            "kernel_name" => self.kernel = value.into(),
            "dimensions" => self.dimensions = Some(value.parse()?),
            "global_size" => self.global_size = triple()?,
            "local_size" => self.local_size = if value == "NULL" { None } else { Some(triple()?) },
            "global_offset" => self.offset = triple()?,
            "arg_in" | "arg_out" => {
                let (index, values) = value.split_once(char::is_whitespace).context("an argument has no type")?;
                let arguments = if key == "arg_in" { &mut self.inputs } else { &mut self.outputs };
                arguments.insert(index.parse()?, Values::parse(values)?);
            }
            _ => {}
        }
        Ok(())
    }

    /// Where neither the test nor the kernel sets the workgroup size, it is the widest row that divides the grid.
    pub fn grid(&self, required: Option<[u32; 3]>) -> Grid {
        let dimensions = self.dimensions.unwrap_or(1);
        let used =
            |sizes: [u32; 3]| [0, 1, 2].map(|axis| if axis < dimensions as usize { sizes[axis].max(1) } else { 1 });
        let size = used(self.global_size);
        let width = (1..=256).rfind(|&width| size[0].is_multiple_of(width)).unwrap_or(1);
        let workgroup_size = used(self.local_size.or(required).unwrap_or([width, 1, 1]));
        let offset = [0, 1, 2].map(|axis| if axis < dimensions as usize { self.offset[axis] } else { 0 });
        Grid { size, workgroup_size, offset, dimensions }
    }
}
