//! Splits text into words, strings, punctuation and line ends, and reads them one at a time.

use super::spelling;
use crate::{Error, Scalar};

const PUNCTUATION: &[char] = &['(', ')', '[', ']', '{', '}', '<', '>', ',', ':', '='];
pub(super) const LINE_END: &str = "\n";

pub(super) struct Lexer<'a> {
    /// Each with its line.
    tokens: Vec<(&'a str, usize)>,
    pub position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let (mut rest, before) = (line.trim_start(), tokens.len());
            while let Some(first) = rest.chars().next().filter(|&first| first != ';') {
                let ends_word = |c: char| c.is_whitespace() || c == ';' || PUNCTUATION.contains(&c);
                let length = match first {
                    '"' => rest[1..].find('"').map(|inside| inside + 2),
                    _ if PUNCTUATION.contains(&first) => Some(1),
                    _ => rest.find(ends_word),
                };
                let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
                tokens.push((token, number));
                rest = after.trim_start();
            }
            if tokens.len() > before {
                tokens.push((LINE_END, number));
            }
        }
        Self { tokens, position: 0 }
    }

    /// Empty at the end of the text.
    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |token| token.0)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        let line = self.tokens.get(self.position).or(self.tokens.last()).map_or(1, |token| token.1);
        Error { message: message.into(), place: Some(format!("line {line}")) }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        read(self.peek()).inspect(|_| self.position += 1)
    }

    pub fn read<T>(&mut self, expected: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T, Error> {
        self.take(read).ok_or_else(|| match self.peek() {
            "" => self.error(format!("expected {expected}, but the text ends")),
            LINE_END => self.error(format!("expected {expected}, but the line ends")),
            found => self.error(format!("expected {expected}, found `{found}`")),
        })
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.take(|found| (found == token).then_some(())).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        let expected = if token == LINE_END { "the end of the line".into() } else { format!("`{token}`") };
        self.read(&expected, |found| (found == token).then_some(()))
    }

    pub fn literal(&mut self, ty: Scalar) -> Result<u64, Error> {
        self.read(&format!("a number of type {}", ty.name()), |text| spelling::parse_literal(ty, text))
    }

    pub fn number(&mut self) -> Result<u32, Error> {
        Ok(self.literal(Scalar::I32)? as u32)
    }

    /// The number after `label`, if that comes next.
    pub fn labelled(&mut self, label: &str) -> Result<Option<u32>, Error> {
        self.eat(label).then(|| self.number()).transpose()
    }

    pub fn string(&mut self) -> Result<String, Error> {
        self.read("a string", spelling::unquote)
    }

    /// A token that starts with `sigil`.
    pub fn name(&mut self, sigil: char) -> Result<&'a str, Error> {
        self.read(&format!("a name that starts with `{sigil}`"), |name| name.starts_with(sigil).then_some(name))
    }
}

/// The flags with these names, which are in lower case.
pub(super) fn flags<'a, F: bitflags::Flags>(mut names: impl Iterator<Item = &'a str>) -> Option<F> {
    names.try_fold(F::empty(), |flags, name| Some(flags.union(F::from_name(&name.to_uppercase())?)))
}
