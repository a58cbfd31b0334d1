//! The functions in PTX that `llc` wrote: how each is called, and making its kernels callable.

use std::fmt::{self, Display};

use itertools::Itertools;

/// The declaration of a parameter or a returned value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A scalar of 32 or 64 bits. Anything narrower is passed in 32.
    Word(u32),
    Bytes {
        align: u64,
        count: u64,
    },
}

impl Declaration {
    /// Reads `.param .b32 x`, `.param .u64 .ptr .align 1 x` or `.param .align 4 .b8 x[4]`.
    fn parse(text: &str) -> Option<Self> {
        let words = text.split_whitespace().collect_vec();
        let (name, shape) = match words[..] {
            [".param", ".align", align, ".b8", array] => {
                let (name, count) = array.strip_suffix(']')?.split_once('[')?;
                (name, Shape::Bytes { align: align.parse().ok()?, count: count.parse().ok()? })
            }
            [".param", ty, .., name] => (name, Shape::Word(ty.get(2..)?.parse::<u32>().ok()?.max(32))),
            _ => return None,
        };
        Some(Self { name: name.to_owned(), shape })
    }
}

impl Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Word(bits) => write!(f, ".param .b{bits} {}", self.name),
            Shape::Bytes { align, count } => write!(f, ".param .align {align} .b8 {}[{count}]", self.name),
        }
    }
}

/// The head of a `.func` or an `.entry`. It prints as that of a `.func`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    pub name: String,
    pub returned: Option<Declaration>,
    pub params: Vec<Declaration>,
}

impl Head {
    fn parse(text: &str) -> Option<Self> {
        let text = text.lines().map(|line| line.split("//").next().unwrap_or_default()).join(" ");
        let rest = text.split_once(".func").or_else(|| text.split_once(".entry"))?.1.trim_start();
        let (returned, rest) = match rest.strip_prefix('(') {
            Some(rest) => {
                rest.split_once(')').and_then(|(list, rest)| Some((Some(Declaration::parse(list)?), rest)))?
            }
            None => (None, rest),
        };
        let (name, rest) = rest.split_once('(')?;
        let params = rest.split_once(')')?.0.split(',').filter(|param| !param.trim().is_empty());
        Some(Self {
            name: name.trim().to_owned(),
            returned,
            params: params.map(Declaration::parse).collect::<Option<_>>()?,
        })
    }
}

impl Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let returned = self.returned.iter().map(|returned| format!("({returned}) ")).format("");
        writeln!(f, ".func {returned}{}({})", self.name, self.params.iter().format(", "))
    }
}

/// The text in order: each head of a definition, with all that lies between it and the one before. Then the rest.
pub fn heads(ptx: &str) -> (Vec<(&str, Head)>, &str) {
    let (mut heads, mut done, mut start, mut at) = (Vec::new(), 0, None, 0);
    for line in ptx.split_inclusive('\n') {
        if line.starts_with('.') && line.split_whitespace().take(2).any(|word| matches!(word, ".func" | ".entry")) {
            start = Some(at);
        } else if line.starts_with('{')
            && let Some(start) = start.take()
            && let Some(head) = Head::parse(&ptx[start..at])
        {
            heads.push((&ptx[done..start], head));
            done = at;
        }
        at += line.len();
    }
    (heads, &ptx[done..])
}
