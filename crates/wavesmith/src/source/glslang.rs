//! The calls into glslang's C interface. The `glslang` crate's safe wrapper cannot ask for `OpLine`, without which an
//! error found after the front end could not name its line.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{from_mut, from_ref, null_mut};

use glslang_sys as sys;
use wavesmith_ir::Stage;

#[derive(Clone, Copy)]
pub struct Target {
    pub stage: Stage,
    /// The minor version.
    pub spirv_version: u8,
}

/// Finds a header, given its name as written, the name of the file that includes it (empty for the shader itself),
/// whether it was in quotes, and the depth. Gives its full name and its text.
pub type Includer<'a> = dyn FnMut(&str, &str, bool, usize) -> Option<(CString, CString)> + 'a;

/// Expands macros and includes. An error is glslang's log.
pub fn preprocess(code: &CStr, preamble: &CStr, target: Target, includer: &mut Includer) -> Result<String, String> {
    let mut headers = Headers { includer, loaded: Vec::new() };
    let callbacks = sys::glsl_include_callbacks_t {
        include_system: Some(include::<false>),
        include_local: Some(include::<true>),
        free_include_result: Some(free_header),
    };
    let input =
        sys::glslang_input_t { callbacks, callbacks_ctx: from_mut(&mut headers).cast(), ..input(code, target)? };
    // SAFETY: the input, the preamble and the headers outlive the shader.
    unsafe {
        let shader = Shader(sys::glslang_shader_create(&input));
        sys::glslang_shader_set_preamble(shader.0, preamble.as_ptr());
        if sys::glslang_shader_preprocess(shader.0, &input) == 0 {
            return Err(copy(sys::glslang_shader_get_info_log(shader.0)));
        }
        Ok(copy(sys::glslang_shader_get_preprocessed_code(shader.0)))
    }
}

/// Compiles the result of [`preprocess`]. An error is glslang's log.
pub fn compile(code: &CStr, preamble: &CStr, target: Target, file: &CStr) -> Result<Vec<u32>, String> {
    let input = input(code, target)?;
    // SAFETY: the input and the preamble outlive the shader, which outlives the program. Zero is valid for every
    // option. SPIR-V is asked only of a stage that has linked.
    unsafe {
        let shader = Shader(sys::glslang_shader_create(&input));
        sys::glslang_shader_set_preamble(shader.0, preamble.as_ptr());
        sys::glslang_shader_set_preprocessed_code(shader.0, code.as_ptr());
        if sys::glslang_shader_parse(shader.0, &input) == 0 {
            return Err(copy(sys::glslang_shader_get_info_log(shader.0)));
        }
        let program = Program(sys::glslang_program_create());
        sys::glslang_program_add_shader(program.0, shader.0);
        if sys::glslang_program_link(program.0, input.messages.0) == 0 {
            return Err(copy(sys::glslang_program_get_info_log(program.0)));
        }
        sys::glslang_program_set_source_file(program.0, input.stage, file.as_ptr());
        let mut options =
            sys::glslang_spv_options_t { generate_debug_info: true, disable_optimizer: true, ..std::mem::zeroed() };
        sys::glslang_program_SPIRV_generate_with_options(program.0, input.stage, &mut options);
        let mut words = vec![0; sys::glslang_program_SPIRV_get_size(program.0)];
        sys::glslang_program_SPIRV_get(program.0, words.as_mut_ptr());
        Ok(words)
    }
}

fn input(code: &CStr, target: Target) -> Result<sys::glslang_input_t, String> {
    const LIMITS: &glslang::limits::ResourceLimits = &glslang::limits::DEFAULT_LIMITS;
    glslang::Compiler::acquire().ok_or("glslang did not start")?;
    use {sys::glslang_target_client_version_t::*, sys::glslang_target_language_version_t::*};
    let (client_version, target_language_version) = match target.spirv_version {
        0 => (Vulkan1_0, SPIRV1_0),
        1 => (Vulkan1_0, SPIRV1_1),
        2 => (Vulkan1_0, SPIRV1_2),
        3 => (Vulkan1_1, SPIRV1_3),
        4 => (Vulkan1_1, SPIRV1_4),
        5 => (Vulkan1_2, SPIRV1_5),
        _ => (Vulkan1_3, SPIRV1_6),
    };
    Ok(sys::glslang_input_t {
        language: sys::glslang_source_t::GLSL,
        stage: match target.stage {
            Stage::Vertex => sys::glslang_stage_t::Vertex,
            Stage::Fragment => sys::glslang_stage_t::Fragment,
            Stage::Compute => sys::glslang_stage_t::Compute,
            Stage::TessellationControl => sys::glslang_stage_t::TesselationControl,
            Stage::TessellationEvaluation => sys::glslang_stage_t::TesselationEvaluation,
            Stage::Intersection => sys::glslang_stage_t::Intersect,
            Stage::Geometry => sys::glslang_stage_t::Geometry,
            Stage::Task => sys::glslang_stage_t::Task,
            Stage::Mesh => sys::glslang_stage_t::Mesh,
            Stage::RayGeneration => sys::glslang_stage_t::RayGeneration,
            Stage::AnyHit => sys::glslang_stage_t::AnyHit,
            Stage::ClosestHit => sys::glslang_stage_t::ClosestHit,
            Stage::Miss => sys::glslang_stage_t::Miss,
            Stage::Callable => sys::glslang_stage_t::Callable,
        },
        client: sys::glslang_client_t::Vulkan,
        client_version,
        target_language: sys::glslang_target_language_t::SPIRV,
        target_language_version,
        code: code.as_ptr(),
        default_version: 100,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: sys::glslang_messages_t::SPV_RULES | sys::glslang_messages_t::VULKAN_RULES,
        // `ResourceLimits` is a transparent wrapper.
        resource: from_ref(LIMITS).cast(),
        callbacks: sys::glsl_include_callbacks_t {
            include_system: None,
            include_local: None,
            free_include_result: None,
        },
        callbacks_ctx: null_mut(),
    })
}

struct Shader(*mut sys::glslang_shader_t);

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { sys::glslang_shader_delete(self.0) }
    }
}

struct Program(*mut sys::glslang_program_t);

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { sys::glslang_program_delete(self.0) }
    }
}

struct Headers<'a, 'b> {
    includer: &'a mut Includer<'b>,
    /// Keeps alive the strings that glslang has been shown.
    loaded: Vec<(CString, CString)>,
}

unsafe extern "C" fn include<const QUOTED: bool>(
    headers: *mut c_void,
    header: *const c_char,
    from: *const c_char,
    depth: usize,
) -> *mut sys::glsl_include_result_t {
    // SAFETY: glslang hands back the context that `preprocess` gave it, and two C strings.
    let (headers, header, from) = unsafe { (&mut *headers.cast::<Headers>(), copy(header), copy(from)) };
    let Some(found) = (headers.includer)(&header, &from, QUOTED, depth) else { return null_mut() };
    let (name, text) = headers.loaded.push_mut(found);
    Box::into_raw(Box::new(sys::glsl_include_result_t {
        header_name: name.as_ptr(),
        header_data: text.as_ptr(),
        header_length: text.count_bytes(),
    }))
}

unsafe extern "C" fn free_header(_: *mut c_void, header: *mut sys::glsl_include_result_t) -> c_int {
    // SAFETY: glslang frees each result of `include` once.
    drop(unsafe { Box::from_raw(header) });
    0
}

/// # Safety
/// `text` is a C string.
unsafe fn copy(text: *const c_char) -> String {
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
