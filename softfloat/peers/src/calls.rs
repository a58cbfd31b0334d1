//! Every call that the softfloat has, by family.

use itertools::iproduct;
use softfloat::{Extreme, Format, Integer, Integral, Mode, NanRule, Overflow, Relations, Rounding, Tininess};

use crate::{Arithmetic, Call};

const BOTH: [bool; 2] = [false, true];
const OVERFLOWS: [Overflow; 2] = [Overflow::Ieee, Overflow::Saturate];

fn modes() -> impl Iterator<Item = Mode> + Clone {
    let rules = std::iter::once(None).chain(Tininess::ALL.map(Some));
    iproduct!(Rounding::ALL, BOTH, rules).map(|(rounding, flush_operands, flush_results)| Mode {
        rounding,
        flush_operands,
        flush_results,
    })
}

fn integers() -> impl Iterator<Item = Integer> + Clone {
    iproduct!([1, 8, 16, 32, 64], BOTH).map(|(bits, signed)| Integer { bits, signed })
}

/// The operations that round within one format.
pub fn arithmetic() -> Vec<Call> {
    iproduct!(Arithmetic::ALL, Format::ARITHMETIC, modes())
        .map(|(op, format, mode)| Call::Arithmetic { op, format, mode })
        .collect()
}

/// The conversions between float formats.
pub fn conversions() -> Vec<Call> {
    iproduct!(Format::ALL, Format::ALL, modes(), OVERFLOWS)
        .map(|(from, to, mode, overflow)| Call::Convert { from, to, mode, overflow })
        .collect()
}

/// The conversions to and from integers, and rounding to a whole number.
pub fn whole_numbers() -> Vec<Call> {
    let from = iproduct!(Format::ALL, Rounding::ALL, OVERFLOWS, integers())
        .map(|(to, rounding, overflow, int)| Call::FromInt { to, rounding, overflow, int });
    let to = iproduct!(Format::ALL, modes().filter(|mode| mode.flush_results.is_none()), integers())
        .map(|(from, mode, int)| Call::ToInt { from, mode, int });
    let within = iproduct!(Format::ALL, Integral::ALL, BOTH).map(|(format, direction, flush)| Call::RoundToIntegral {
        format,
        direction,
        flush,
    });
    from.chain(to).chain(within).collect()
}

/// The comparisons, minima and maxima.
pub fn orderings() -> Vec<Call> {
    let relations = iproduct!(BOTH, BOTH, BOTH, BOTH).map(|(less, equal, greater, unordered)| Relations {
        less,
        equal,
        greater,
        unordered,
    });
    let compare =
        iproduct!(Format::ALL, BOTH, relations).map(|(format, flush, accept)| Call::Compare { format, flush, accept });
    let min_max = iproduct!(Format::ALL, [Extreme::Min, Extreme::Max], [NanRule::Propagate, NanRule::Ignore], BOTH)
        .map(|(format, which, nans, flush)| Call::MinMax { format, which, nans, flush });
    compare.chain(min_max).collect()
}

/// The calls of every family.
pub fn all() -> Vec<Call> {
    [arithmetic(), conversions(), whole_numbers(), orderings()].concat()
}

/// The width of each operand.
pub fn operand_bits(call: Call) -> Vec<u32> {
    match call {
        Call::Arithmetic { op: Arithmetic::Sqrt, format, .. }
        | Call::Convert { from: format, .. }
        | Call::ToInt { from: format, .. }
        | Call::RoundToIntegral { format, .. } => vec![format.bits()],
        Call::FromInt { int, .. } => vec![int.bits],
        Call::Arithmetic { op: Arithmetic::Ldexp, format, .. } => vec![format.bits(), 32],
        Call::Arithmetic { op: Arithmetic::Fma, format, .. } => vec![format.bits(); 3],
        Call::Arithmetic { format, .. } | Call::Compare { format, .. } | Call::MinMax { format, .. } => {
            vec![format.bits(); 2]
        }
    }
}

/// The width of the operand, if there is only one.
pub fn unary_bits(call: Call) -> Option<u32> {
    if let [only] = operand_bits(call)[..] { Some(only) } else { None }
}
