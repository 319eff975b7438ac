//! The physical layout of a module: its header, its instructions and their strings. Nothing is copied.

use spirv::{ExecutionModel, Op as Spv};
use std::borrow::Cow;
use std::sync::LazyLock;
use wavesmith_ir::{Error, Stage};

/// A boxed error keeps the results on hot paths in registers.
pub(crate) type Result<T, E = Box<Fault>> = std::result::Result<T, E>;

/// What is wrong with a module, and the word at which the guilty instruction starts.
#[derive(Debug)]
pub(crate) struct Fault {
    message: String,
    at: Option<u32>,
    /// The module may well be valid.
    pub is_unsupported: bool,
}

#[cold]
pub(crate) fn fault(message: std::fmt::Arguments) -> Box<Fault> {
    Box::new(Fault { message: message.to_string(), at: None, is_unsupported: false })
}

macro_rules! fault {
    ($($format:tt)*) => { $crate::binary::fault(format_args!($($format)*)) };
}

/// A fault of ours rather than the module's.
macro_rules! refusal {
    ($($format:tt)*) => { fault!($($format)*).unsupported() };
}

macro_rules! refuse_unless {
    ($condition:expr, $($format:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            return Err(refusal!($($format)*));
        }
    }};
}

macro_rules! bail {
    ($($format:tt)*) => { return Err(fault!($($format)*)) };
}

macro_rules! ensure {
    ($condition:expr, $($format:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            bail!($($format)*);
        }
    }};
}

impl Fault {
    /// Names the instruction, unless one is named already.
    #[cold]
    pub fn at(mut self: Box<Self>, at: u32) -> Box<Self> {
        self.at.get_or_insert(at);
        self
    }

    #[cold]
    pub fn unsupported(mut self: Box<Self>) -> Box<Self> {
        self.is_unsupported = true;
        self
    }

    pub fn into_error(self, words: &[u32]) -> Error {
        Error { place: self.at.map(|at| describe_place(words, at)), message: self.message }
    }
}

/// The source line in force at a word, or else its instruction and position.
fn describe_place(words: &[u32], at: u32) -> String {
    crate::debug_info::place(words, at).unwrap_or_else(|| {
        match words.get(at as usize).and_then(|word| Spv::from_u32(word & 0xffff)) {
            Some(op) => format!("Op{op:?} at byte {:#x}", at * 4),
            None => format!("byte {:#x}", at * 4),
        }
    })
}

pub(crate) const HEADER_WORDS: u32 = 5;
/// A gigabyte, so that a position in bytes fits 32 bits.
const MAX_WORDS: usize = 1 << 28;

/// Checks the header, and gives the bound on ids.
pub(crate) fn header(words: &[u32]) -> Result<u32> {
    ensure!(words.first() == Some(&spirv::MAGIC_NUMBER), "not SPIR-V: the magic number is missing");
    let &[_, version, _, bound, _, ..] = words else { bail!("the module is truncated within its header") };
    let [_, major, minor, _] = version.to_be_bytes();
    ensure!(major == 1 && minor <= 6, "SPIR-V {major}.{minor} is not supported: versions 1.0 to 1.6 are");
    ensure!(words.len() <= MAX_WORDS, "the module is larger than the limit of 1 GiB");
    Ok(bound)
}

/// `Spv::from_u32` searches hundreds of ranges, which would take a tenth of the reader's time.
static CORE_OPCODES: LazyLock<[Option<Spv>; 512]> =
    LazyLock::new(|| std::array::from_fn(|op| Spv::from_u32(op as u32)));

/// One instruction. `words[0]` holds its length and opcode.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'w> {
    pub words: &'w [u32],
    pub at: u32,
}

impl<'w> Instruction<'w> {
    /// The instruction at a position that [`instructions`] has given.
    #[inline]
    pub fn at(words: &'w [u32], at: u32) -> Self {
        let rest = &words[at as usize..];
        Self { words: &rest[..(rest[0] >> 16) as usize], at }
    }

    #[inline]
    pub fn op(self) -> Option<Spv> {
        let number = self.words[0] & 0xffff;
        CORE_OPCODES.get(number as usize).copied().unwrap_or_else(|| Spv::from_u32(number))
    }

    /// Where the next instruction starts.
    #[inline]
    pub fn end(self) -> u32 {
        self.at + self.words.len() as u32
    }

    #[inline]
    pub fn word(self, index: usize) -> Result<u32> {
        self.words.get(index).copied().ok_or_else(|| fault!("an operand is missing"))
    }

    /// The words from `index` on, if any.
    #[inline]
    pub fn rest(self, index: usize) -> &'w [u32] {
        self.words.get(index..).unwrap_or_default()
    }

    /// The word at `index`, or 0, which is no id.
    #[inline]
    pub fn get(self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// The string that starts at a word, and the index of the word after it.
    pub fn string(self, index: usize) -> Result<(String, usize)> {
        let bytes: Vec<u8> =
            self.rest(index).iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        let after = index + bytes.len() / 4 + 1;
        ensure!(after <= self.words.len(), "a string has no end");
        Ok((String::from_utf8_lossy(&bytes).into_owned(), after))
    }
}

#[inline]
pub(crate) fn is_terminator(op: Spv) -> bool {
    use Spv::*;
    matches!(op, Branch | BranchConditional | Switch | Kill | Return | ReturnValue | Unreachable | TerminateInvocation)
        || matches!(op, IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT)
}

/// The instructions from a position on. The caller stops at the first error.
#[inline]
pub(crate) fn instructions(words: &[u32], mut at: u32) -> impl Iterator<Item = Result<Instruction<'_>>> {
    std::iter::from_fn(move || {
        let rest = words.get(at as usize..)?;
        let length = *rest.first()? >> 16;
        let inst = match rest.get(..length as usize) {
            None => Err(fault!("the module is truncated within an instruction").at(at)),
            Some([]) => Err(fault!("an instruction has a length of zero").at(at)),
            Some(words) => Ok(Instruction { words, at }),
        };
        at += length;
        Some(inst)
    })
}

/// The words of a binary module in either byte order. They are borrowed where order and alignment allow.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Cow<'_, [u32]>, Error> {
    let (chunks, excess) = bytes.as_chunks::<4>();
    let magic = chunks.first().map(|&first| u32::from_ne_bytes(first));
    let swapped = magic == Some(spirv::MAGIC_NUMBER.swap_bytes());
    if !swapped && magic != Some(spirv::MAGIC_NUMBER) {
        return Err(Error::new("not SPIR-V: the magic number is missing"));
    }
    if !excess.is_empty() {
        return Err(Error::new(format!(
            "the module is truncated: {} bytes is not a whole number of words",
            bytes.len()
        )));
    }
    let words = chunks.iter().map(|&chunk| u32::from_ne_bytes(chunk));
    Ok(match bytemuck::try_cast_slice(bytes) {
        _ if swapped => words.map(u32::swap_bytes).collect(),
        Ok(words) => Cow::Borrowed(words),
        Err(_) => words.collect(),
    })
}

/// An entry point as the module declares it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct EntryPointInfo {
    pub name: String,
    /// `None` for a stage that Vulkan lacks.
    pub stage: Option<Stage>,
}

pub(crate) fn stage(model: u32) -> Option<Stage> {
    crate::opcodes::from_model(ExecutionModel::from_u32(model)?)
}

/// Lists a module's entry points, reading only its first instructions.
pub fn entry_points(words: &[u32]) -> Result<Vec<EntryPointInfo>, Error> {
    let list = || -> Result<_> {
        header(words)?;
        let mut found = Vec::new();
        for inst in instructions(words, HEADER_WORDS) {
            let inst = inst?;
            match inst.op() {
                Some(Spv::EntryPoint) => {
                    let name = inst.string(3).map_err(|fault| fault.at(inst.at))?.0;
                    found.push(EntryPointInfo { name, stage: stage(inst.word(1)?) });
                }
                _ if found.is_empty() => {}
                _ => break,
            }
        }
        ensure!(!found.is_empty(), "the module has no entry point");
        Ok(found)
    };
    list().map_err(|fault| fault.into_error(words))
}
