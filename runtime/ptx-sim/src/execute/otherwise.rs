//! Float operations under one of the simulator's other choices. These runs are rare and short, so not vectorised.

use super::float;
use super::registers::Sources;
use crate::open::{Choice, Point};
use crate::program::FloatOp;
use softfloat::{Format, Tininess};

pub fn apply(choice: Choice, mut op: FloatOp, format: Format, sources: Sources, out: &mut [u64]) {
    use FloatOp::*;
    if let Add(mode) | Sub(mode) | Mul(mode) | Div(mode) | Fma(mode) | Sqrt(mode) | Convert(_, mode, _) = &mut op {
        mode.flush_results = mode.flush_results.map(|usual| match choice {
            Choice::TinyBeforeRounding => Tininess::BeforeRounding,
            Choice::TinyAsStored => Tininess::AsStored,
            _ => usual,
        });
    }
    float::apply(op, format, sources, out);

    for (thread, value) in out.iter_mut().enumerate() {
        let operands = sources.iter().filter_map(|source| source.get(thread).copied());
        let (first, sign) = (sources[0][thread], format.sign_mask());
        let to = match op {
            Convert(to, ..) => to,
            RoundAwayToTf32(_) => Format::Tf32,
            _ => format,
        };
        *value = match (choice, op) {
            (Choice::SignBitOnly, Neg) => first ^ sign,
            (Choice::SignBitOnly, Abs) => first & !sign,
            (Choice::NegativeZeroKept, ClampToUnit | ClampToPositive) if first == sign => first,
            _ if choice.point() != Point::NanBits => continue,
            (_, Compare(_) | Test(_) | Flush | ToInteger(..) | FromInteger(..) | ClampToPositive) => continue,
            (_, Abs) if format == Format::F64 => continue,
            (_, RoundAwayToTf32(_)) if format.is_nan(first) => nan(choice, format, to, operands),
            _ if to.is_nan(*value) => nan(choice, format, to, operands),
            _ => continue,
        };
    }
}

fn nan(choice: Choice, from: Format, to: Format, operands: impl DoubleEndedIterator<Item = u64>) -> u64 {
    let mut nans = operands.filter(|&operand| from.is_nan(operand));
    let passed = match choice {
        Choice::FirstNan => nans.next(),
        Choice::LastNan => nans.next_back(),
        _ => None,
    };
    let fresh = to.quiet_nan() | if choice == Choice::NegativeNan { to.sign_mask() } else { 0 };
    passed.map_or(fresh, |operand| {
        let sign = if from.is_negative(operand) { to.sign_mask() } else { 0 };
        // Both quiet bits are brought to the top of the word, and the fraction with them.
        let above = |format: Format| format.quiet_bit().leading_zeros();
        sign | to.quiet_nan() | ((operand << above(from) >> above(to)) & to.magnitude_mask())
    })
}
