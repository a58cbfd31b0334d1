//! Operands as written, before names and types are looked at.

use super::Cursor;
use crate::error::{Error, Result};
use arrayvec::ArrayVec;
use softfloat::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Integer(u64),
    /// The bits of a `0f` literal.
    Single(u32),
    /// The bits of a `0d` or decimal literal.
    Double(u64),
}

impl Literal {
    pub(super) fn parse(word: &str, negative: bool) -> Option<Self> {
        let double = |bits: u64| Self::Double(if negative { bits ^ Format::F64.sign_mask() } else { bits });
        let integer = |digits: &str, radix| {
            let value = u64::from_str_radix(digits.strip_suffix('U').unwrap_or(digits), radix).ok()?;
            Some(Self::Integer(if negative { value.wrapping_neg() } else { value }))
        };
        match word.as_bytes() {
            [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 && !negative => {
                u32::from_str_radix(&word[2..], 16).ok().map(Self::Single)
            }
            [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
                u64::from_str_radix(&word[2..], 16).ok().map(double)
            }
            [b'0', b'x' | b'X', ..] => integer(&word[2..], 16),
            [b'0', b'b' | b'B', ..] => integer(&word[2..], 2),
            [b'0'..=b'9' | b'.', ..] if word.contains(['.', 'e', 'E']) => {
                word.parse().ok().map(f64::to_bits).map(double)
            }
            [b'0', ..] => integer(word, 8),
            _ => integer(word, 10),
        }
    }
}

/// A single value or destination.
#[derive(Clone, Copy, Debug)]
pub enum Term<'a> {
    Name(&'a str),
    /// `!p`
    Not(&'a str),
    Literal(Literal),
    /// `_`
    Sink,
    /// A register of whatever type is wanted, for listing the forms.
    Placeholder,
}

impl<'a> Term<'a> {
    pub fn name(self) -> Option<&'a str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Operand<'a> {
    Term(Term<'a>),
    /// `p|q`
    Pair(Term<'a>, Term<'a>),
    /// `{a, b}`
    Vector(ArrayVec<Term<'a>, 4>),
    /// `(a, b)`, in a call
    List(Vec<Term<'a>>),
    /// `[base+offset]`
    Address {
        base: &'a str,
        offset: u64,
    },
}

/// `@p` or `@!p`.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub predicate: &'a str,
    /// The value at which the instruction runs.
    pub when: bool,
}

/// The operands of one instruction. The storage is reused for the next.
#[derive(Default)]
pub struct Operands<'a>(pub Vec<Operand<'a>>);

impl<'a> Operands<'a> {
    /// Reads up to and including the semicolon.
    pub fn read(&mut self, cursor: &mut Cursor<'a>, of_call: bool) -> Result<()> {
        self.0.clear();
        if cursor.eat(b';') {
            return Ok(());
        }
        cursor.list(b';', |cursor| {
            self.0.push(if of_call && cursor.eat(b'(') { list(cursor)? } else { operand(cursor)? });
            Ok(())
        })
    }
}

fn list<'a>(cursor: &mut Cursor<'a>) -> Result<Operand<'a>> {
    let mut terms = Vec::new();
    if !cursor.eat(b')') {
        cursor.list(b')', |cursor| term(cursor).map(|term| terms.push(term)))?;
    }
    Ok(Operand::List(terms))
}

#[inline]
fn operand<'a>(cursor: &mut Cursor<'a>) -> Result<Operand<'a>> {
    if cursor.eat(b'[') {
        let base = cursor.name()?;
        let offset = match cursor.eat(b'+').then(|| cursor.literal()).transpose()? {
            None => 0,
            Some(Literal::Integer(offset)) => offset,
            Some(_) => return Err(Error::invalid(cursor.line(), "an offset must be an integer")),
        };
        cursor.expect(b']')?;
        return Ok(Operand::Address { base, offset });
    }
    if cursor.eat(b'{') {
        let mut terms = ArrayVec::new();
        cursor.list(b'}', |cursor| {
            terms.try_push(term(cursor)?).map_err(|_| Error::unknown(cursor.line(), "a vector of more than 4 elements"))
        })?;
        return Ok(Operand::Vector(terms));
    }
    let first = term(cursor)?;
    Ok(if cursor.eat(b'|') { Operand::Pair(first, term(cursor)?) } else { Operand::Term(first) })
}

#[inline]
fn term<'a>(cursor: &mut Cursor<'a>) -> Result<Term<'a>> {
    if matches!(cursor.peek(), Some(b'0'..=b'9' | b'-' | b'.')) {
        return cursor.literal().map(Term::Literal);
    }
    if cursor.eat(b'!') {
        return cursor.name().map(Term::Not);
    }
    cursor.name().map(|name| if name == "_" { Term::Sink } else { Term::Name(name) })
}

#[cfg(test)]
mod tests {
    use super::Literal::{Double, Integer, Single};
    use super::*;

    #[test]
    fn literals() {
        for (text, expected) in [
            ("0", Some(Integer(0))),
            ("42U", Some(Integer(42))),
            ("-1", Some(Integer(u64::MAX))),
            ("017", Some(Integer(15))),
            ("0b101", Some(Integer(5))),
            ("0x1e+1", Some(Integer(30))),
            ("0F7f800001", Some(Single(0x7f80_0001))),
            ("-0d3ff0000000000000", Some(Double(0xbff0 << 48))),
            ("-0.0", Some(Double(1 << 63))),
            ("25e-2", Some(Double(0x3fd0 << 48))),
            (".5", Some(Double(0x3fe0 << 48))),
            ("-0f3f800000", None),
            ("0f3f80", None),
            ("09", None),
            ("18446744073709551616", None),
            ("-inf", None),
        ] {
            assert_eq!(Cursor::new(text).literal().ok(), expected, "{text}");
        }
    }
}
