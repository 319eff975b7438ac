//! Source files and lines, which a module gives with `OpSource` and `OpLine` or with `NonSemantic.Shader.DebugInfo`.

use std::collections::HashMap;

use spirv::Op as Spv;

use crate::binary::{HEADER_WORDS, Instruction, Result, instructions};

/// The instruction set's name, up to its version.
pub(crate) const SET: &str = "NonSemantic.Shader.DebugInfo.";
/// `(file's string, [text's string])`.
pub(crate) const SOURCE: u32 = 35;
const SOURCE_CONTINUED: u32 = 102;
/// `(source, first line's constant, ...)`.
pub(crate) const LINE: u32 = 103;
pub(crate) const NO_LINE: u32 = 104;

/// A source file whose text is in the module.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct EmbeddedSource {
    pub name: String,
    pub text: String,
}

/// The declarations that debug instructions refer to.
#[derive(Default)]
struct Declared<'w> {
    by_id: HashMap<u32, Instruction<'w>>,
    debug_set: Option<u32>,
}

impl<'w> Declared<'w> {
    /// Notes an instruction, and gives its number and operands if it is of the debug set.
    fn meet(&mut self, inst: Instruction<'w>) -> Option<(u32, &'w [u32])> {
        match (inst.op()?, inst.words) {
            (Spv::ExtInstImport, &[_, id, ..]) if inst.string(2).ok()?.0.starts_with(SET) => self.debug_set = Some(id),
            (Spv::String, &[_, id, ..]) | (Spv::Constant, &[_, _, id, ..]) => _ = self.by_id.insert(id, inst),
            (Spv::ExtInst, &[_, _, id, set, number, ..]) if Some(set) == self.debug_set => {
                self.by_id.extend((number == SOURCE).then_some((id, inst)));
                return Some((number, inst.rest(5)));
            }
            _ => {}
        }
        None
    }

    fn word(&self, id: u32, index: usize) -> Option<u32> {
        self.by_id.get(&id)?.words.get(index).copied()
    }

    fn string(&self, id: u32) -> Option<String> {
        Some(self.by_id.get(&id)?.string(2).ok()?.0)
    }

    /// A string that serves once, so that the texts of a module are no larger than it is.
    fn take_string(&mut self, id: u32) -> Option<String> {
        Some(self.by_id.remove(&id)?.string(2).ok()?.0)
    }
}

/// The source text that a compiler has put in a module. What is malformed is left out.
pub fn embedded_sources(words: &[u32]) -> Vec<EmbeddedSource> {
    let (mut declared, mut sources) = (Declared::default(), Vec::<EmbeddedSource>::new());
    let all = instructions(words, HEADER_WORDS).map_while(Result::ok);
    for inst in all.take_while(|inst| inst.op() != Some(Spv::Function)) {
        let inline = |index| inst.string(index).ok().map(|(text, _)| text);
        let (file, text) = match (declared.meet(inst), inst.op(), inst.words) {
            (Some((SOURCE, &[file, text])), ..) => (Some(file), declared.take_string(text)),
            (Some((SOURCE_CONTINUED, &[text])), ..) => (None, declared.take_string(text)),
            (_, Some(Spv::Source), &[_, _, _, file, _, ..]) => (Some(file), inline(4)),
            (_, Some(Spv::SourceContinued), _) => (None, inline(1)),
            _ => continue,
        };
        match (file, text, sources.last_mut()) {
            (Some(file), Some(text), _) => sources
                .extend(declared.take_string(file).map(|name| EmbeddedSource { name, text: without_options(text) })),
            (None, Some(text), Some(last)) => last.text += &text,
            _ => {}
        }
    }
    sources.retain(|source| !source.text.is_empty());
    sources
}

/// glslang may put its options in comments ahead of the first line.
fn without_options(text: String) -> String {
    match text.split_once("#line 1\n") {
        Some((_, source)) if text.starts_with("// OpModuleProcessed") => source.to_owned(),
        _ => text,
    }
}

/// The `file:line` in force at a word.
pub(crate) fn place(words: &[u32], at: u32) -> Option<String> {
    let (mut declared, mut line) = (Declared::default(), None);
    for inst in instructions(words, HEADER_WORDS).map_while(Result::ok).take_while(|inst| inst.at <= at) {
        line = match (declared.meet(inst), inst.op(), inst.words) {
            (Some((LINE, &[source, first, ..])), ..) => declared.word(source, 5).zip(declared.word(first, 3)),
            (_, Some(Spv::Line), &[_, file, number, _]) => Some((file, number)),
            (Some((NO_LINE, _)), ..) | (_, Some(Spv::NoLine | Spv::FunctionEnd), _) => None,
            _ => line,
        };
    }
    line.and_then(|(file, number)| Some(format!("{}:{number}", declared.string(file)?)))
}
