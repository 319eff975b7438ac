//! The worker: gives SPIR-V to Mesa's OpenGL driver, on a GPU that does not exist. The driver prints the code.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_void};
use std::ptr::null;

use anyhow::{Result, ensure};
use libloading::Library;
use serde::{Deserialize, Serialize};

use crate::bench::timing::{Time, least_of};
use crate::worker;

pub const VERTEX_SHADER: u32 = 0x8b31;
pub const FRAGMENT_SHADER: u32 = 0x8b30;
pub const COMPUTE_SHADER: u32 = 0x91b9;

/// The arguments of `glVertexAttribPointer`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Attribute {
    pub location: u32,
    pub size: u32,
    pub ty: u32,
    pub is_normalized: bool,
    pub is_integer: bool,
    pub stride: u32,
    pub divisor: u32,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Request {
    /// OpenGL's number for each stage, its SPIR-V and its entry point.
    pub stages: Vec<(u32, Vec<u32>, String)>,
    pub attributes: Vec<Attribute>,
    /// The colour targets of a draw, which makes the driver build the fetch shader and its final variants.
    pub draw: Option<u32>,
    /// How many more times to link, for the time that it takes.
    pub repeat: u32,
}

type Pointer = *const c_void;

struct Gl {
    find: unsafe extern "C" fn(*const c_char) -> Pointer,
    display: Pointer,
}

/// Calls a function of EGL or OpenGL, each argument with its C type.
macro_rules! call {
    ($gl:expr, $name:ident($($argument:expr => $ty:ty),*) $(-> $result:ty)?) => {{
        let function = ($gl.find)(concat!(stringify!($name), "\0").as_ptr().cast());
        assert!(!function.is_null(), concat!("the driver lacks ", stringify!($name)));
        std::mem::transmute::<Pointer, unsafe extern "C" fn($($ty),*) $(-> $result)?>(function)($($argument),*)
    }};
}

pub fn serve() -> Result<()> {
    const SURFACELESS: u32 = 0x31dd;
    const OPENGL: u32 = 0x30a2;
    // SAFETY: each call has the signature that EGL gives it, and the library outlives them all.
    unsafe {
        let library = Library::new("libEGL.so.1")?;
        let mut gl = Gl { find: *library.get(c"eglGetProcAddress")?, display: null() };
        gl.display =
            call!(gl, eglGetPlatformDisplay(SURFACELESS => u32, null() => Pointer, null() => Pointer) -> Pointer);
        let is_up = call!(gl, eglInitialize(gl.display => Pointer, null() => Pointer, null() => Pointer) -> u32) == 1;
        ensure!(is_up && call!(gl, eglBindAPI(OPENGL => u32) -> u32) == 1, "Mesa's r600 driver does not start");
        worker::serve(|request| gl.answer(&request))
    }
}

impl Gl {
    /// `None` if the driver refuses the shaders. A context builds each fetch shader once, so each request has its own.
    fn answer(&self, request: &Request) -> Result<Option<Time>> {
        const CORE_3_3: [i32; 7] = [0x3098, 3, 0x30fb, 3, 0x30fd, 1, 0x3038];
        // SAFETY: the list of attributes ends as EGL asks, and the context is current until it is destroyed.
        unsafe {
            let make_current = |context| call!(self, eglMakeCurrent(self.display => Pointer, null() => Pointer, null() => Pointer, context => Pointer) -> u32);
            let context = call!(self, eglCreateContext(
                self.display => Pointer, null() => Pointer, null() => Pointer, CORE_3_3.as_ptr() => *const i32) -> Pointer);
            ensure!(!context.is_null() && make_current(context) == 1, "the driver gives no context");
            let program = self.link(request)?;
            if let Some((program, targets)) = program.zip(request.draw) {
                self.draw(program, targets, &request.attributes);
            }
            let time = program.map(|_| least_of(request.repeat, || self.link(request)));
            make_current(null());
            call!(self, eglDestroyContext(self.display => Pointer, context => Pointer) -> u32);
            Ok(time)
        }
    }

    /// # Safety
    /// A context must be current.
    unsafe fn link(&self, request: &Request) -> Result<Option<u32>> {
        const SPIR_V: u32 = 0x9551;
        const LINK_STATUS: u32 = 0x8b82;
        // SAFETY: each pointer is to as much as its length says.
        unsafe {
            let (program, mut status) = (call!(self, glCreateProgram() -> u32), 0);
            for (kind, words, entry) in &request.stages {
                let (shader, entry) = (call!(self, glCreateShader(*kind => u32) -> u32), CString::new(entry.as_str())?);
                call!(self, glShaderBinary(
                    1 => i32, &shader => &u32, SPIR_V => u32, words.as_ptr() => *const u32, 4 * words.len() as i32 => i32));
                call!(self, glSpecializeShaderARB(
                    shader => u32, entry.as_ptr() => *const c_char, 0 => u32, null() => Pointer, null() => Pointer));
                call!(self, glAttachShader(program => u32, shader => u32));
            }
            call!(self, glLinkProgram(program => u32));
            call!(self, glGetProgramiv(program => u32, LINK_STATUS => u32, &mut status => &mut i32));
            Ok((status == 1 && call!(self, glGetError() -> u32) == 0).then_some(program))
        }
    }

    /// # Safety
    /// A context must be current.
    unsafe fn draw(&self, program: u32, targets: u32, attributes: &[Attribute]) {
        const FRAMEBUFFER: u32 = 0x8d40;
        const RENDERBUFFER: u32 = 0x8d41;
        const RGBA8: u32 = 0x8058;
        const COLOR_ATTACHMENT0: u32 = 0x8ce0;
        const ARRAY_BUFFER: u32 = 0x8892;
        const STATIC_DRAW: u32 = 0x88e4;
        const TRIANGLES: u32 = 4;
        let (mut name, attachments) = (0, Vec::from_iter(COLOR_ATTACHMENT0..COLOR_ATTACHMENT0 + targets.max(1)));
        // SAFETY: each pointer is to as much as its count says, or is an offset into a bound buffer.
        unsafe {
            call!(self, glGenFramebuffers(1 => i32, &mut name => &mut u32));
            call!(self, glBindFramebuffer(FRAMEBUFFER => u32, name => u32));
            for &attachment in &attachments {
                call!(self, glGenRenderbuffers(1 => i32, &mut name => &mut u32));
                call!(self, glBindRenderbuffer(RENDERBUFFER => u32, name => u32));
                call!(self, glRenderbufferStorage(RENDERBUFFER => u32, RGBA8 => u32, 8 => i32, 8 => i32));
                call!(self, glFramebufferRenderbuffer(FRAMEBUFFER => u32, attachment => u32, RENDERBUFFER => u32, name => u32));
            }
            call!(self, glDrawBuffers(attachments.len() as i32 => i32, attachments.as_ptr() => *const u32));
            call!(self, glGenVertexArrays(1 => i32, &mut name => &mut u32));
            call!(self, glBindVertexArray(name => u32));
            for &Attribute { location, size, ty, is_normalized, is_integer, stride, divisor } in attributes {
                call!(self, glGenBuffers(1 => i32, &mut name => &mut u32));
                call!(self, glBindBuffer(ARRAY_BUFFER => u32, name => u32));
                call!(self, glBufferData(ARRAY_BUFFER => u32, 4096 => isize, null() => Pointer, STATIC_DRAW => u32));
                if is_integer {
                    call!(self, glVertexAttribIPointer(location => u32, size => u32, ty => u32, stride => u32, null() => Pointer));
                } else {
                    call!(self, glVertexAttribPointer(
                        location => u32, size => u32, ty => u32, is_normalized.into() => u8, stride => u32, null() => Pointer));
                }
                call!(self, glVertexAttribDivisor(location => u32, divisor => u32));
                call!(self, glEnableVertexAttribArray(location => u32));
            }
            call!(self, glUseProgram(program => u32));
            call!(self, glDrawArrays(TRIANGLES => u32, 0 => i32, 3 => i32));
        }
    }
}
