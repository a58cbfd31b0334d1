//! Reads words and punctuation, skipping comments and counting lines.

use super::Literal;
use crate::error::{Error, Result};

/// Which bytes may be part of a word. Dots are, so `add.rn.f32`, `%tid.x` and `1.5` are one word each.
const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%' | b'.');
        byte += 1;
    }
    table
};

/// A position in the text, always at the start of a character.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    line: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, line: 1 }
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\n' => (self.at, self.line) = (self.at + 1, self.line + 1),
                b'/' if self.skip_comment() => {}
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == Some(punctuation);
        self.at += usize::from(found);
        found
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.unexpected(&format!("`{}`", char::from(punctuation)))) }
    }

    /// Reads one or more items with commas between them, and then `end`.
    pub fn list(&mut self, end: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        self.expect(end)
    }

    /// The next word, which is empty if something else comes first.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        self.peek();
        self.take(0, |byte| IN_WORD[usize::from(byte)])
    }

    /// A word that is neither a number nor a directive.
    #[inline]
    pub fn name(&mut self) -> Result<&'a str> {
        match self.peek() {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'%') => Ok(self.word()),
            _ => Err(self.unexpected("a name")),
        }
    }

    /// A name that may go on after `::`, as `ld.param::func.b32` does.
    #[inline]
    pub fn qualified_name(&mut self) -> Result<&'a str> {
        let first = self.name()?;
        let start = self.at - first.len();
        while self.rest().starts_with("::") {
            self.take("::".len(), |byte| IN_WORD[usize::from(byte)]);
        }
        Ok(&self.text[start..self.at])
    }

    /// A dot and the word after it, up to the next dot.
    pub fn directive(&mut self) -> Result<&'a str> {
        match self.peek() {
            Some(b'.') => Ok(self.take(1, |byte| byte.is_ascii_alphanumeric() || byte == b'_')),
            _ => Err(self.unexpected("a directive")),
        }
    }

    pub fn eat_directive(&mut self, directive: &str) -> bool {
        self.peek();
        let mut ahead = *self;
        let found = ahead.directive() == Ok(directive);
        if found {
            *self = ahead;
        }
        found
    }

    /// A number, with an optional minus sign.
    pub fn literal(&mut self) -> Result<Literal> {
        let negative = self.eat(b'-');
        self.peek();
        let start = self.at;
        let word = self.word();
        let is_decimal = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        if word.strip_suffix(['e', 'E']).is_some_and(is_decimal) && self.rest().starts_with(['+', '-']) {
            self.take(1, |byte| byte.is_ascii_digit());
        }
        Literal::parse(&self.text[start..self.at], negative).ok_or_else(|| {
            self.at = start;
            self.unexpected("a number")
        })
    }

    /// A whole number that fits 32 bits.
    pub fn count(&mut self) -> Result<u32> {
        match self.literal()? {
            Literal::Integer(value) => u32::try_from(value).ok(),
            _ => None,
        }
        .ok_or_else(|| Error::invalid(self.line, "a count must be a whole number that fits 32 bits"))
    }

    pub fn skip_string(&mut self) -> Result<()> {
        self.expect(b'"')?;
        self.take(0, |byte| byte != b'"' && byte != b'\n');
        self.expect(b'"')
    }

    /// Skips the rest of a declaration: up to a semicolon, or to the end of a block that none follows.
    pub fn skip_declaration(&mut self) -> Result<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                None => return Err(self.unexpected("the end of a declaration")),
                Some(b'"') => self.skip_string()?,
                Some(byte) => {
                    self.take(1, |byte| !byte.is_ascii());
                    depth = if byte == b'{' { depth + 1 } else { depth.saturating_sub(usize::from(byte == b'}')) };
                    if depth == 0 && matches!(byte, b';' | b'}') {
                        self.eat(b';');
                        return Ok(());
                    }
                }
            }
        }
    }

    pub fn skip_line(&mut self) {
        self.at += self.rest().find('\n').unwrap_or(self.rest().len());
    }

    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Error {
        let found = match self.rest().split_whitespace().next() {
            Some(word) => format!("`{word:.40}`"),
            None => "the end of the text".to_owned(),
        };
        Error::unknown(self.line, format!("{found} in place of {wanted}"))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Takes `first` bytes, and then those that `accept` does. It must treat all bytes above ASCII alike.
    #[inline]
    fn take(&mut self, first: usize, accept: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += first;
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&byte| accept(byte)).count();
        &self.text[start..self.at]
    }

    /// Skips a comment, if a whole one starts here.
    fn skip_comment(&mut self) -> bool {
        if self.rest().starts_with("//") {
            self.skip_line();
        } else if let Some((comment, _)) = self.rest().strip_prefix("/*").and_then(|rest| rest.split_once("*/")) {
            self.line += comment.matches('\n').count() as u32;
            self.at += comment.len() + "/**/".len();
        } else {
            return false;
        }
        true
    }
}
