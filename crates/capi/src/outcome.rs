//! What a call gives back. Each form of an output is made when it is first asked for.

use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::sync::OnceLock;

use wavesmith::{Error, Findings, Optimized, Shader};

/// By the header's numbers.
const CODE_FORMS: [fn(&Shader) -> Vec<u8>; 6] = [
    Shader::elf,
    Shader::binary,
    |shader| shader.listing().into_bytes(),
    |shader| serde_json::to_vec_pretty(&shader.layout).expect("a layout has only string keys"),
    |shader| shader.layout.entry.clone().into_bytes(),
    |shader| shader.layout.stage.into(),
];
const SPIRV_FORM: u32 = 6;

#[derive(Default)]
pub struct Outcome {
    pub error: Option<CString>,
    pub warnings: Vec<CString>,
    pub outputs: Vec<Output>,
}

pub enum Output {
    Code(Box<Code>),
    Spirv(Bytes),
}

pub struct Code {
    shader: Shader,
    forms: [OnceLock<Bytes>; CODE_FORMS.len()],
    /// With the string that they point to.
    statistics: OnceLock<(Statistics, CString)>,
}

/// Aligned, and followed by a NUL.
pub struct Bytes {
    pub words: Vec<u32>,
    pub size: usize,
}

#[repr(C)]
pub struct Statistics {
    cycles: u64,
    /// In the header's order.
    counts: [u32; 19],
    limited_by: *const c_char,
}

// SAFETY: the pointer is to a string that nothing writes, and that is freed with the statistics.
unsafe impl Send for Statistics {}
// SAFETY: as above.
unsafe impl Sync for Statistics {}

impl Outcome {
    pub fn failure(error: &Error) -> Self {
        Self { error: Some(c_string(error)), ..Self::default() }
    }

    pub fn of_code(shaders: Vec<Shader>, findings: &[Findings]) -> Self {
        let mut outcome = Self::of_findings(findings);
        for shader in shaders {
            for warning in &shader.annotations.warnings {
                let place = warning.location.map(|location| shader.annotations.place(location));
                let message = format!("{} [{}]", warning.message, warning.kind.name());
                outcome.warnings.push(c_string(Error { message, place }));
            }
            outcome.outputs.push(Output::Code(Box::new(Code {
                shader,
                forms: Default::default(),
                statistics: OnceLock::new(),
            })));
        }
        outcome
    }

    pub fn of_spirv(modules: Vec<Option<Optimized>>, findings: &[Findings]) -> Self {
        let mut outcome = Self::of_findings(findings);
        for module in &modules {
            outcome.warnings.extend(module.iter().flat_map(|module| &module.warnings).map(c_string));
            let words = module.as_ref().map_or(&[][..], |module| &module.words);
            outcome.outputs.push(Output::Spirv(Bytes::new(bytemuck::cast_slice(words))));
        }
        outcome
    }

    fn of_findings(findings: &[Findings]) -> Self {
        Self { warnings: findings.iter().flat_map(|found| &found.warnings).map(c_string).collect(), ..Self::default() }
    }
}

impl Output {
    pub fn bytes(&self, form: u32) -> Option<&Bytes> {
        match self {
            Self::Spirv(bytes) => (form == SPIRV_FORM).then_some(bytes),
            Self::Code(code) => {
                let make = CODE_FORMS.get(form as usize)?;
                Some(code.forms[form as usize].get_or_init(|| Bytes::new(&make(&code.shader))))
            }
        }
    }

    pub fn statistics(&self) -> Option<&Statistics> {
        let Self::Code(code) = self else { return None };
        let measure = || {
            let cost = code.shader.statistics();
            let next = cost
                .next_wave
                .map_or([0; 4], |next| [next.waves_per_simd, next.fewer_vgprs, next.fewer_sgprs, next.fewer_lds_bytes]);
            #[rustfmt::skip]
            let counts = [
                code.shader.wave.lanes(), cost.instructions, cost.hints, cost.code_bytes,
                cost.valu, cost.salu, cost.vmem, cost.smem,
                cost.vgprs, cost.sgprs, cost.vgpr_spills, cost.sgpr_spills,
                cost.scratch_bytes, cost.lds_bytes, cost.waves_per_simd,
                next[0], next[1], next[2], next[3],
            ];
            let limit = c_string(cost.limited_by);
            (Statistics { cycles: cost.cycles, counts, limited_by: limit.as_ptr() }, limit)
        };
        Some(&code.statistics.get_or_init(measure).0)
    }
}

impl Bytes {
    fn new(bytes: &[u8]) -> Self {
        let mut words = vec![0; bytes.len() / 4 + 1];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { words, size: bytes.len() }
    }
}

fn c_string(text: impl Display) -> CString {
    CString::new(text.to_string().replace('\0', " ")).expect("it has no NUL left")
}
