//! A script as lines of words. `#` starts a comment, and `\` joins a line to the next.

use super::{Result, fail};

#[derive(Clone)]
pub struct Lexer<'a> {
    rest: &'a str,
    /// The line that `rest` starts in.
    pub line: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// The next word of this line.
    pub fn peek(&mut self) -> Option<&'a str> {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c != '\n' && c.is_whitespace());
            match self.rest.split(|c: char| c == '#' || c.is_whitespace()).next() {
                Some("\\") => drop(self.take_line()),
                word => return word.filter(|word| !word.is_empty()),
            }
        }
    }

    /// Goes on to the next word, in this line or a later one.
    pub fn seek(&mut self) -> Option<&'a str> {
        while self.peek().is_none() && !self.rest.is_empty() {
            self.take_line();
        }
        self.peek()
    }

    /// Takes the next word if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.peek()?;
        read(word).inspect(|_| self.rest = &self.rest[word.len()..])
    }

    pub fn read<T>(&mut self, expected: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.take(read).map_or_else(|| self.unexpected(expected), Ok)
    }

    pub fn unexpected<T>(&mut self, expected: &str) -> Result<T> {
        match self.peek() {
            Some(word) => fail!("expected {expected}, found `{word}`"),
            None => fail!("expected {expected} before the end of the line"),
        }
    }

    pub fn word(&mut self, expected: &str) -> Result<&'a str> {
        self.read(expected, Some)
    }

    pub fn eat(&mut self, keyword: &str) -> bool {
        self.take(|word| (word == keyword).then_some(())).is_some()
    }

    pub fn keyword(&mut self, keyword: &str) -> Result<&mut Self> {
        self.read(keyword, |word| (word == keyword).then_some(())).map(|()| self)
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let chosen = self.take(|word| choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)));
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        chosen.map_or_else(|| self.unexpected(&format!("one of {}", names())), |&(_, value)| Ok(value))
    }

    pub fn switch(&mut self) -> Result<bool> {
        self.choice(&[("on", true), ("off", false)])
    }

    pub fn count(&mut self) -> Result<u32> {
        self.read("a whole number", |word| integer(word)?.try_into().ok())
    }

    /// The count after `keyword`, if that comes next.
    pub fn count_after(&mut self, keyword: &str) -> Result<Option<u32>> {
        self.eat(keyword).then(|| self.count()).transpose()
    }

    pub fn float(&mut self) -> Result<f32> {
        self.read("a number", |word| word.parse().ok())
    }

    pub fn end_of_line(&mut self) -> Result<()> {
        if self.peek().is_some() { self.unexpected("the end of the line") } else { Ok(()) }
    }

    /// Moves to the next word of a block, and says whether there is one before its `END`.
    pub fn in_block(&mut self) -> Result<bool> {
        if self.seek().is_none() {
            fail!("the script ends inside a block: END is missing");
        }
        Ok(!self.eat("END"))
    }

    /// The text from the next line up to a line that says `END`.
    pub fn raw_block(&mut self) -> Result<&'a str> {
        self.end_of_line()?;
        self.take_line();
        let (start, line) = (self.rest, self.line);
        while self.rest.split(['#', '\n']).next().is_none_or(|text| text.trim() != "END") {
            if self.take_line().is_empty() {
                self.line = line - 1;
                fail!("this block has no END");
            }
        }
        let text = &start[..start.len() - self.rest.len()];
        self.keyword("END").map(|_| text)
    }

    fn take_line(&mut self) -> &'a str {
        let line = self.rest.split_inclusive('\n').next().unwrap_or_default();
        self.rest = &self.rest[line.len()..];
        self.line += usize::from(!self.rest.is_empty());
        line
    }
}

pub fn integer(word: &str) -> Option<i128> {
    word.strip_prefix("0x").map_or_else(|| word.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok())
}
