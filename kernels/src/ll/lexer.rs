//! IR text to tokens.

use crate::text::{MAX_TOKEN, Position, TextError};

/// The most tokens in a file. Comments, which are the bulk of LLVM's tests, do not count.
const MAX_TOKENS: usize = 4_000_000;

/// A word, a number, a string with its quotes, a name with its sigil, or one other character.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its first byte in the file.
    pub start: usize,
    pub position: Position,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// 1 for an opening bracket, -1 for a closing one.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" | "<" => 1,
            ")" | "]" | "}" | ">" => -1,
            _ => 0,
        }
    }
}

/// The tokens of a file, whose brackets are balanced.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, TextError> {
    let (mut tokens, mut open) = (Vec::new(), Vec::<Token>::new());
    let (mut start, mut position) = (0, Position { line: 1, column: 1 });
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let is_blank = first.is_whitespace() || first == ';' || rest.starts_with("/*");
        let length = length(rest, first).ok_or_else(|| position.error("this string or comment never ends"))?;
        let token = Token { text: &rest[..length], start, position };
        if first == '\u{1b}' {
            return Err(position.error("this is a terminal's colour code; save the IR without colours"));
        }
        if !is_blank {
            if length > MAX_TOKEN && !token.text.ends_with('"') {
                return Err(position.error(format!("a name or number has at most {MAX_TOKEN} characters")));
            }
            if tokens.len() == MAX_TOKENS {
                return Err(position.error(format!("a .ll file has at most {MAX_TOKENS} tokens")));
            }
            match token.nesting() {
                1 => open.push(token),
                -1 => close(open.pop(), token)?,
                _ => {}
            }
            tokens.push(token);
        }
        for (at, c) in token.text.char_indices() {
            position = match c {
                '\r' if rest[at..].starts_with("\r\n") => position,
                '\r' | '\n' => Position { line: position.line + 1, column: 1 },
                _ => Position { column: position.column + 1, ..position },
            };
        }
        start += length;
    }
    open.pop().map_or(Ok(tokens), |last| Err(last.position.error(format!("this `{}` is never closed", last.text))))
}

fn close(opening: Option<Token>, closing: Token) -> Result<(), TextError> {
    match opening.map(|opening| (opening.text, closing.text)) {
        Some(("(", ")") | ("[", "]") | ("{", "}") | ("<", ">")) => Ok(()),
        _ => Err(closing.position.error(match opening {
            Some(Token { text, position, .. }) => {
                format!("`{}` does not close the `{text}` of line {}", closing.text, position.line)
            }
            None => format!("`{}` closes nothing", closing.text),
        })),
    }
}

/// The bytes of the token, comment or space that `rest` starts with.
fn length(rest: &str, first: char) -> Option<usize> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "_.$+-".contains(c);
    let until = |from: usize, ends: &dyn Fn(char) -> bool| rest[from..].find(ends).map_or(rest.len(), |at| from + at);
    let quoted = |from: usize| Some(from + rest[from..].find('"')? + 1);
    match first {
        ';' => Some(until(1, &|c| c == '\n' || c == '\r')),
        '/' if rest.starts_with("/*") => Some(rest[2..].find("*/")? + 4),
        '"' => quoted(1),
        '%' | '@' | '!' if rest[1..].starts_with('"') => quoted(2),
        _ if in_word(first) || "%@!#".contains(first) => Some(until(1, &|c| !in_word(c))),
        _ if first.is_whitespace() => Some(until(0, &|c| !c.is_whitespace())),
        _ => Some(first.len_utf8()),
    }
}
