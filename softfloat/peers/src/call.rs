//! A call of the softfloat as data, so that every implementation can be asked the same question.

use std::cmp::Ordering;

use softfloat::{Extreme, Format, Integer, Integral, Mode, NanRule, Overflow, Relations, Rounding};

/// Three operand columns of one length. A call ignores those that it has no use for.
pub type Columns = [Vec<u64>; 3];

/// An operation that rounds within one format, named after its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Fma,
    Sqrt,
    Rem,
    Ldexp,
}

impl Arithmetic {
    /// Every operation.
    pub const ALL: [Self; 8] =
        [Self::Add, Self::Sub, Self::Mul, Self::Div, Self::Fma, Self::Sqrt, Self::Rem, Self::Ldexp];
}

/// A function of the softfloat, with its arguments other than the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Call {
    Arithmetic { op: Arithmetic, format: Format, mode: Mode },
    Convert { from: Format, to: Format, mode: Mode, overflow: Overflow },
    FromInt { to: Format, rounding: Rounding, overflow: Overflow, int: Integer },
    ToInt { from: Format, mode: Mode, int: Integer },
    RoundToIntegral { format: Format, direction: Integral, flush: bool },
    Compare { format: Format, flush: bool, accept: Relations },
    MinMax { format: Format, which: Extreme, nans: NanRule, flush: bool },
}

impl Call {
    /// Evaluates the call with `ulpfuzz-softfloat`.
    pub fn run(self, [a, b, c]: &Columns, out: &mut [u64]) {
        match self {
            Self::Arithmetic { op, format, mode } => match op {
                Arithmetic::Add => softfloat::add(format, mode, a, b, out),
                Arithmetic::Sub => softfloat::sub(format, mode, a, b, out),
                Arithmetic::Mul => softfloat::mul(format, mode, a, b, out),
                Arithmetic::Div => softfloat::div(format, mode, a, b, out),
                Arithmetic::Fma => softfloat::fma(format, mode, a, b, c, out),
                Arithmetic::Sqrt => softfloat::sqrt(format, mode, a, out),
                Arithmetic::Rem => softfloat::rem(format, mode, a, b, out),
                Arithmetic::Ldexp => softfloat::ldexp(format, mode, a, b, out),
            },
            Self::Convert { from, to, mode, overflow } => softfloat::convert(from, to, mode, overflow, a, out),
            Self::FromInt { to, rounding, overflow, int } => softfloat::from_int(to, rounding, overflow, int, a, out),
            Self::ToInt { from, mode, int } => softfloat::to_int(from, mode, int, a, out),
            Self::RoundToIntegral { format, direction, flush } => {
                softfloat::round_to_integral(format, direction, flush, a, out)
            }
            Self::Compare { format, flush, accept } => softfloat::compare(format, flush, accept, a, b, out),
            Self::MinMax { format, which, nans, flush } => softfloat::min_max(format, which, nans, flush, a, b, out),
        }
    }
}

pub(crate) fn accepts(accept: Relations, relation: Option<Ordering>) -> bool {
    match relation {
        Some(Ordering::Less) => accept.less,
        Some(Ordering::Equal) => accept.equal,
        Some(Ordering::Greater) => accept.greater,
        None => accept.unordered,
    }
}

pub(crate) fn int_mask(int: Integer) -> u64 {
    u64::MAX >> (64 - int.bits)
}

pub(crate) fn int_value(int: Integer, bits: u64) -> i128 {
    let negative = int.signed && bits >> (int.bits - 1) != 0;
    i128::from(bits) - (i128::from(negative) << int.bits)
}

/// The bits of the value of `int` that is nearest to `value`.
pub(crate) fn saturate(int: Integer, value: i128) -> u64 {
    let min = if int.signed { -1 << (int.bits - 1) } else { 0 };
    value.clamp(min, min + i128::from(int_mask(int))) as u64 & int_mask(int)
}
