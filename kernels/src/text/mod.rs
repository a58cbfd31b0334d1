//! The text form, `.ulp`: the fuzzer's printout, the reproducer and the regression test.

mod lexer;
pub(crate) mod literal;
mod mnemonic;
mod parser;
mod printer;

use std::fmt::Display;

pub(crate) use lexer::MAX_TOKEN;
pub use mnemonic::MnemonicError;
pub use parser::{MAX_INSTRUCTIONS, MAX_PARAMS, parse};
pub use printer::{Bits, Glossed, Readable};

use crate::{Columns, Constant, Kernel};

/// A kernel and its run lines. It prints as its text form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    /// The kernel.
    pub kernel: Kernel,
    /// The inputs, with a lane for each run line.
    pub inputs: Columns,
    /// The expected results, of those run lines that have them.
    pub expectations: Vec<Expectation>,
}

/// The results after a run line's `->`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// Which run line it belongs to, from 0.
    pub lane: usize,
    /// Where it stands in the file.
    pub position: Position,
    /// The results.
    pub results: Vec<Constant>,
    /// The output columns that were written as `nan`, and so stand for any NaN.
    pub any_nan: Vec<usize>,
}

/// A place in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The character within the line, from 1.
    pub column: usize,
}

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {cause}", position.line, position.column)]
pub struct TextError {
    /// Where.
    pub position: Position,
    /// What.
    pub cause: String,
}

impl Position {
    /// An error at this place.
    pub fn error(self, cause: impl Display) -> TextError {
        TextError { position: self, cause: cause.to_string() }
    }
}

/// A word that names nothing, with the name that was most likely meant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} `{word}`{}", nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
pub struct UnknownName {
    kind: &'static str,
    word: String,
    nearest: Option<String>,
}

impl UnknownName {
    /// The error for `word`, where a `kind` of thing among `known` was needed.
    pub fn new(kind: &'static str, word: &str, known: impl IntoIterator<Item: Display>) -> Self {
        let typed = word.to_lowercase();
        let distances = known.into_iter().map(|name| name.to_string()).map(|name| {
            let distance = strsim::osa_distance(&name.to_lowercase(), &typed);
            (distance, name)
        });
        let nearest =
            distances.min_by_key(|(distance, _)| *distance).filter(|(distance, _)| *distance <= typed.len() / 3);
        Self { kind, word: word.escape_debug().to_string(), nearest: nearest.map(|(_, name)| name) }
    }
}
