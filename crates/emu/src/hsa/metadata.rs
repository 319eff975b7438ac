//! The part of a code object's MessagePack note that a launch needs.

use serde::Deserialize;

use super::{Error, invalid};

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
}

#[derive(Deserialize, Debug)]
pub struct Kernel {
    #[serde(rename = ".name")]
    pub name: String,
    #[serde(rename = ".symbol")]
    pub(super) symbol: String,
    /// The hidden ones too.
    #[serde(rename = ".args", default)]
    pub(super) parameters: Vec<Parameter>,
    #[serde(rename = ".kernarg_segment_size")]
    pub(super) argument_bytes: u16,
    #[serde(rename = ".reqd_workgroup_size", default)]
    pub required_workgroup_size: Option<[u32; 3]>,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_workgroup_size: u32,
    /// The offset of the kernel descriptor in the loaded image.
    #[serde(skip)]
    pub(super) descriptor: u64,
}

impl Kernel {
    /// The parameters that a caller gives arguments for.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.hidden_name().is_none())
    }
}

#[derive(Deserialize, Debug)]
pub struct Parameter {
    #[serde(rename = ".name", default)]
    pub name: Option<String>,
    #[serde(rename = ".offset")]
    pub(super) offset: u16,
    #[serde(rename = ".size")]
    pub size: u16,
    #[serde(rename = ".value_kind")]
    kind: String,
    #[serde(rename = ".pointee_align", default)]
    pub(super) alignment: Option<u16>,
}

impl Parameter {
    pub fn is_buffer(&self) -> bool {
        self.kind == "global_buffer"
    }

    /// Whether it points to LDS whose size the caller chooses.
    pub fn is_local(&self) -> bool {
        self.kind == "dynamic_shared_pointer"
    }

    pub(super) fn hidden_name(&self) -> Option<&str> {
        self.kind.strip_prefix("hidden_")
    }
}

pub(super) fn parse(note: &[u8]) -> Result<Vec<Kernel>, Error> {
    let metadata: Metadata = rmp_serde::from_slice(note).map_err(|error| invalid(format!("its metadata: {error}")))?;
    Ok(metadata.kernels)
}
