//! Idioms: short expressions whose operations, types and constants are drawn each time that they are used.

use std::{iter::Peekable, str::SplitWhitespace, sync::LazyLock};

use kernels::Op;

/// One line of `idioms.txt`.
#[derive(Debug)]
pub struct Idiom {
    pub root: Term,
    /// The fewest instructions that it comes to, or thereabouts.
    pub length: usize,
}

/// Part of an idiom. Terms that are spelled alike stand for the same operand.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// `x`: the value that the idiom goes on from.
    Subject,
    /// `y`, `z`: other values of the subject's type. `w`: one of another float type. `i`, `n`: integers of one type.
    Value(char, Role),
    /// `k`, `j`: any literal.
    Literal(char),
    /// `-k`: the float literal `k`, negated.
    Opposite(char),
    /// That literal, as a rule.
    Number(f64),
    /// `a|b`.
    OneOf(Vec<Term>),
    /// One of these operations, and what type it gives if its operands do not decide that.
    Apply(Vec<Op>, Role, Vec<Term>),
}

/// A type, by how it relates to that of the subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Subject,
    OtherFloat,
    Integer,
    /// An integer of the same width.
    Bits,
}

impl Idiom {
    pub fn all() -> &'static [Self] {
        static IDIOMS: LazyLock<Vec<Idiom>> = LazyLock::new(|| {
            let lines = include_str!("idioms.txt").lines();
            lines.filter(|line| line.starts_with('(')).map(Idiom::parse).collect()
        });
        &IDIOMS
    }

    /// Panics on a mistake, since the text is part of the program.
    fn parse(line: &str) -> Self {
        let spaced = line.replace('(', " ( ").replace(')', " ) ").replace('|', " | ");
        let root = term(&mut spaced.split_whitespace().peekable());
        Self { length: root.length(), root }
    }
}

impl Term {
    fn length(&self) -> usize {
        match self {
            Self::OneOf(terms) => terms.iter().map(Self::length).min().unwrap_or(0),
            Self::Apply(_, _, operands) => 1 + operands.iter().map(Self::length).sum::<usize>(),
            _ => 0,
        }
    }
}

type Words<'a> = Peekable<SplitWhitespace<'a>>;

fn alternatives<T>(words: &mut Words, one: fn(&mut Words) -> T) -> Vec<T> {
    let first = one(words);
    std::iter::once(first).chain(std::iter::from_fn(|| words.next_if_eq(&"|").map(|_| one(words)))).collect()
}

fn term(words: &mut Words) -> Term {
    let mut terms = alternatives(words, single_term);
    if terms.len() == 1 { terms.remove(0) } else { Term::OneOf(terms) }
}

fn single_term(words: &mut Words) -> Term {
    match words.next().expect("an idiom ends too soon") {
        "(" => {
            let heads = alternatives(words, operations);
            let operands = std::iter::from_fn(|| words.next_if_eq(&")").is_none().then(|| term(words))).collect();
            Term::Apply(heads.iter().flat_map(|head| head.0.clone()).collect(), heads[0].1, operands)
        }
        "x" => Term::Subject,
        "y" => Term::Value('y', Role::Subject),
        "z" => Term::Value('z', Role::Subject),
        "w" => Term::Value('w', Role::OtherFloat),
        "i" => Term::Value('i', Role::Integer),
        "n" => Term::Value('n', Role::Integer),
        "-k" => Term::Opposite('k'),
        "k" => Term::Literal('k'),
        "j" => Term::Literal('j'),
        number => Term::Number(number.parse().expect("an idiom has an unknown operand")),
    }
}

fn operations(words: &mut Words) -> (Vec<Op>, Role) {
    use Op::*;
    let those = |wanted: &dyn Fn(Op) -> bool| Op::all().filter(|&op| wanted(op)).collect::<Vec<_>>();
    let ops = match words.next().expect("an idiom ends too soon") {
        "other" => return (vec![Cvt], Role::OtherFloat),
        "integer" => return (vec![Cvt], Role::Integer),
        "bits" => return (vec![Bitcast], Role::Bits),
        "back" => vec![Cvt],
        "float" => vec![Bitcast],
        "arith" => vec![Add, Add, Sub, Mul, Mul, Div],
        "binary" => [vec![Add, Add, Sub, Sub, Mul, Mul, Div, Div, Rem, Copysign], those(&Op::is_min_max)].concat(),
        "unary" => [vec![Neg, Neg, Abs, Abs, Sqrt, Rcp, Canonicalize], those(&Op::is_integral)].concat(),
        "fused" => vec![Fma, Fma, Mad],
        "sign" => vec![Neg, Neg, Abs],
        "logic" => vec![And, Or, Xor],
        "whole" => those(&Op::is_integral),
        "min" => those(&Op::is_min),
        "max" => those(&|op| op.is_min_max() && !op.is_min()),
        "class" => those(&|op| matches!(op, Is(_))),
        name => those(&|op| op.name() == name),
    };
    assert!(!ops.is_empty(), "an idiom has an unknown operation");
    (ops, Role::Subject)
}
