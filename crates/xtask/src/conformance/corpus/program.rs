//! The shaders of one scene: a module, or a vertex and a fragment shader that belong together.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wavesmith::ir::{self, Inst, Module};
use wavesmith::{Source, Stage};
use wavesmith_runner::Shader;

use crate::shaders;

/// Between the files in the name of a pair.
const AND: &str = "+";

/// The vertex shaders among the files `names` in `folder`.
pub fn vertex_shaders(names: &[String]) -> Vec<String> {
    names.iter().filter(|name| Source::stage_in_name(name.as_ref()) == Some(Stage::Vertex)).cloned().collect()
}

/// The names of the pairs that those files belong to.
pub fn pairs(folder: &Path, names: &[String]) -> Result<Vec<String>> {
    let paths: Vec<_> = names.iter().map(|name| folder.join(name)).collect();
    let name = |path: PathBuf| path.strip_prefix(folder).unwrap_or(&path).display().to_string();
    Ok(shaders::pairs(&paths)?.into_iter().map(|pair| pair.map(name).join(AND)).collect())
}

pub struct Program {
    /// In the order of their stages.
    pub parts: Vec<Part>,
}

pub struct Part {
    pub shader: Shader,
    /// What it reads as, with nothing simplified.
    pub module: Module,
}

impl Program {
    pub fn load(folder: &Path, name: &str) -> Result<Self> {
        Ok(Self { parts: name.split(AND).map(|file| Part::load(&folder.join(file))).collect::<Result<_>>()? })
    }

    pub fn has_matrices(&self) -> bool {
        self.instructions().any(|inst| inst.op == ir::Op::CooperativeMulAdd)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Inst> {
        self.parts.iter().flat_map(|part| part.module.functions[0].body.iter().map(|(_, inst)| inst))
    }

    /// Whether its results may depend on the subgroup size.
    pub fn has_subgroups(&self) -> bool {
        use ir::Builtin::{LtMask, SubgroupSize};
        self.instructions().any(|inst| match inst.op {
            ir::Op::Builtin => (SubgroupSize..=LtMask).contains(&ir::Builtin::from_imm(inst.imm())),
            op => op >= ir::Op::Elect,
        })
    }
}

impl Part {
    fn load(path: &Path) -> Result<Self> {
        let words = shaders::Shader::load(path)?.words;
        let entry = wavesmith::spirv::entry_points(&words)?.into_iter().next().context("no entry point")?;
        let shader = Shader { entry: Some(entry.name), ..Shader::from_words(&words) };
        let target = ir::Target { simplify: false, ..ir::Target::machine(64) };
        Ok(Self { module: shader.read(entry.stage.context("an unsupported stage")?, target)?, shader })
    }
}
