//! The expressions of the table.

use std::str::FromStr;

use softfloat::{Format, Integer, Relations};
use strum::EnumString;

/// The type of a value in a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Float(Format),
    /// Held in 64 bits, extended by its signedness.
    Integer(Integer),
}

impl Type {
    pub const fn unsigned(bits: u32) -> Self {
        Self::Integer(Integer { bits, signed: false })
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Float(format) => format.bits(),
            Self::Integer(integer) => integer.bits,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Integer(Integer { signed: true, .. }))
    }
}

impl FromStr for Type {
    type Err = ();

    fn from_str(word: &str) -> Result<Self, ()> {
        let (kind, bits) = word.split_at_checked(1).ok_or(())?;
        Ok(match (kind, bits.parse().map_err(drop)?) {
            ("f", 16) => Self::Float(Format::F16),
            ("f", 32) => Self::Float(Format::F32),
            ("f", 64) => Self::Float(Format::F64),
            ("u" | "b" | "i", bits) => Self::Integer(Integer { bits, signed: kind == "i" }),
            _ => return Err(()),
        })
    }
}

#[derive(Debug)]
pub enum Formula {
    /// One of the row's operands.
    Operand(usize),
    Constant(u64),
    /// The type is that of the first argument.
    Call(Op, Type, Vec<Formula>),
    /// The formula under another mode for this format.
    Under(Override, Format, Box<Formula>),
    /// Two readings of the manuals, and a number that tells this choice from the others.
    Either(u64, Box<[Formula; 2]>),
}

impl Formula {
    pub fn reads(&self, operand: usize) -> bool {
        match self {
            Self::Operand(at) => *at == operand,
            Self::Constant(_) => false,
            Self::Call(.., arguments) => arguments.iter().any(|argument| argument.reads(operand)),
            Self::Under(.., inner) => inner.reads(operand),
            Self::Either(_, both) => both.iter().any(|one| one.reads(operand)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Override {
    Flushed,
    Unflushed,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Bits(BitOp),
    Float(FloatOp),
    Approximate(Function),
    /// From a float to an integer it truncates and saturates. Between integers it wraps.
    Convert(Type),
}

/// What floats and integers both have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Comparison {
    Lt,
    Eq,
    Le,
    Gt,
    #[strum(serialize = "lg", serialize = "ne")]
    LessOrGreater,
    Ge,
    #[strum(serialize = "o")]
    Ordered,
    #[strum(serialize = "u")]
    Unordered,
}

impl Comparison {
    pub fn relations(self) -> Relations {
        use Comparison::{Eq, Ge, Gt, Le, LessOrGreater, Lt, Ordered, Unordered};
        Relations {
            less: matches!(self, Lt | Le | LessOrGreater | Ordered),
            equal: matches!(self, Eq | Le | Ge | Ordered),
            greater: matches!(self, Gt | Ge | LessOrGreater | Ordered),
            unordered: self == Unordered,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BitOp {
    And,
    Or,
    Xor,
    Not,
    Shl,
    /// Follows the signedness.
    Shr,
    /// The second argument if the first is odd, else the third.
    Select,
    Clz,
    Reverse,
    /// So many low bits, extended by the signedness.
    Low,
    /// The bytes that the second argument picks, as in `v_perm_b32`.
    Permute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum FloatOp {
    Fma,
    Ldexp,
    Floor,
    Ceil,
    Trunc,
    Rndne,
    Fract,
    Mantissa,
    Exponent,
    Median,
    Class,
    /// Quiets, and flushes by the mode.
    Quiet,
    DivScale,
    DivFlag,
    DivFmas,
    DivFixup,
}

/// What the chips only approximate. `Exp` and `Log` are to base 2, and angles are in turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Function {
    Rcp,
    Rsq,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
}

impl Op {
    fn named(name: &str) -> Option<Self> {
        (name.parse().map(Self::Arithmetic).ok())
            .or_else(|| name.parse().map(Self::Compare).ok())
            .or_else(|| name.parse().map(Self::Bits).ok())
            .or_else(|| name.parse().map(Self::Float).ok())
            .or_else(|| name.parse().map(Self::Approximate).ok())
            .or_else(|| name.parse().map(Self::Convert).ok())
    }

    fn result(self, arguments: &[Type]) -> Option<Type> {
        match self {
            Self::Convert(ty) => Some(ty),
            Self::Compare(_) | Self::Float(FloatOp::Class | FloatOp::DivFlag) => Some(Type::unsigned(1)),
            Self::Float(FloatOp::Exponent) => Some(Type::Integer(Integer { bits: 32, signed: true })),
            Self::Bits(BitOp::Select) => arguments.get(1).copied(),
            _ => arguments.first().copied(),
        }
    }
}

/// Reads formulas from the front of `text`.
pub struct Reader<'a> {
    pub text: &'a str,
    /// The place and type of the operand with this name.
    pub operand: &'a mut dyn FnMut(&str) -> Option<(usize, Type)>,
    /// How many choices the table has had.
    pub choices: &'a mut u64,
}

impl Reader<'_> {
    pub fn formula(&mut self) -> Option<(Formula, Type)> {
        let (word, rest) = self.text.split_at(self.text.find(['(', ',', ')']).unwrap_or(self.text.len()));
        let word = word.trim();
        self.text = rest;
        if !self.eat('(') {
            let constant =
                crate::syntax::integer(word).map(|bits| (Formula::Constant(bits as u64), Type::unsigned(64)));
            return constant.or_else(|| (self.operand)(word).map(|(at, ty)| (Formula::Operand(at), ty)));
        }
        let mut arguments = vec![self.formula()?];
        while self.eat(',') {
            arguments.push(self.formula()?);
        }
        self.eat(')').then_some(())?;
        let (mut arguments, types): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        if word == "either" {
            *self.choices += 1;
            return Some((Formula::Either(*self.choices, arguments.try_into().ok()?), types[0]));
        }
        if let Ok(change) = word.parse() {
            // Only `unflushed`, which holds for every format, is put round a comparison.
            let format = if let Type::Float(format) = types[0] { format } else { Format::F32 };
            return Some((Formula::Under(change, format, Box::new(arguments.pop()?)), types[0]));
        }
        let op = Op::named(word)?;
        Some((Formula::Call(op, types[0], arguments), op.result(&types)?))
    }

    fn eat(&mut self, mark: char) -> bool {
        self.text.strip_prefix(mark).map(|rest| self.text = rest).is_some()
    }
}
