//! The C library. `include/wavesmith.h` is its manual, and states what each function asks of its caller.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod outcome;
mod request;

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use wavesmith::{Compiler, Error};

use outcome::{Outcome, Statistics};
use request::{Input, Options, Request};

/// The header promises that a result may be read from many threads, and a compiler moved between them.
const _: fn() = || {
    fn is_shared<T: Sync + Send>() {}
    fn is_moved<T: Send>() {}
    is_shared::<Outcome>();
    is_moved::<Compiler>();
};

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_compiler_new() -> Box<Compiler> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_compiler_free(_: Option<Box<Compiler>>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_compile(
    compiler: Option<&mut Compiler>,
    inputs: *const Input,
    input_count: usize,
    options: Option<&Options>,
) -> Box<Outcome> {
    // SAFETY: the caller's pointers are as the header asks.
    contain(compiler, |compiler| unsafe { Request::read(inputs, input_count, options) }?.compile(compiler))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_optimize(
    compiler: Option<&mut Compiler>,
    inputs: *const Input,
    input_count: usize,
    options: Option<&Options>,
) -> Box<Outcome> {
    // SAFETY: as above.
    contain(compiler, |compiler| unsafe { Request::read(inputs, input_count, options) }?.optimize(compiler))
}

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_result_error(result: Option<&Outcome>) -> *const c_char {
    result.map_or(Some(c"the result is NULL"), |result| result.error.as_deref()).map_or(null(), CStr::as_ptr)
}

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_result_warning(result: Option<&Outcome>, index: usize) -> *const c_char {
    result.and_then(|result| result.warnings.get(index)).map_or(null(), |warning| warning.as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_result_count(result: Option<&Outcome>) -> usize {
    result.map_or(0, |result| result.outputs.len())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_result_bytes(
    result: Option<&Outcome>,
    index: usize,
    form: u32,
    size: *mut usize,
) -> *const c_void {
    let bytes = catch_unwind(AssertUnwindSafe(|| result?.outputs.get(index)?.bytes(form))).unwrap_or(None);
    if !size.is_null() {
        // SAFETY: it points to a `size_t`, which may have no value yet.
        unsafe { size.write(bytes.map_or(0, |bytes| bytes.size)) };
    }
    bytes.map_or(null(), |bytes| bytes.words.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_result_statistics(result: Option<&Outcome>, index: usize) -> Option<&Statistics> {
    catch_unwind(AssertUnwindSafe(|| result?.outputs.get(index)?.statistics())).unwrap_or(None)
}

#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_result_free(_: Option<Box<Outcome>>) {}

/// Turns every failure into a result. After a panic the compiler's buffers may hold anything, so it starts afresh.
fn contain(
    compiler: Option<&mut Compiler>,
    work: impl FnOnce(&mut Compiler) -> Result<Outcome, Error>,
) -> Box<Outcome> {
    let outcome = compiler.ok_or_else(|| Error::new("the compiler is NULL")).and_then(|compiler| {
        catch_unwind(AssertUnwindSafe(|| work(compiler))).unwrap_or_else(|_| {
            *compiler = Compiler::new();
            Err(Error::new("internal error: this is a bug in wavesmith"))
        })
    });
    Box::new(outcome.unwrap_or_else(|error| Outcome::failure(&error)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error() {
        let outcome = super::contain(Some(&mut wavesmith::Compiler::new()), |_| panic!("on purpose"));
        assert_eq!(outcome.error.as_deref(), Some(c"internal error: this is a bug in wavesmith"));
    }
}
