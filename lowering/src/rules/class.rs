//! Telling the classes of floats apart.

use kernels::{Class, Op, Operand, Predicate};

use super::Rewrite;

pub fn class_bits(r: &Rewrite) -> Option<Operand> {
    let Op::Is(class) = r.form.op else { return None };
    let format = r.plain(|_| true)?;
    let magnitude = r.magnitude(format, r.operands[0]);
    let between = |low: u64, end: u64| r.cmp(Predicate::Lt, r.sub(magnitude, low), end - low);
    Some(match class {
        Class::Nan => r.is_nan(format, magnitude),
        Class::Inf => r.cmp(Predicate::Eq, magnitude, format.infinity()),
        Class::Finite => r.cmp(Predicate::Lt, magnitude, format.infinity()),
        Class::Normal => between(format.min_normal(), format.infinity()),
        Class::Subnormal => between(1, format.min_normal()),
        Class::Zero => r.cmp(Predicate::Eq, magnitude, 0),
    })
}

pub fn nan_tests(r: &Rewrite) -> Option<Operand> {
    r.plain(|op| matches!(op, Op::Cmp(Predicate::Ord | Predicate::Uno)))?;
    let is_nan = |at: usize| r.unary(Op::Is(Class::Nan), r.operands[at]);
    let unordered = r.or(is_nan(0), is_nan(1));
    Some(if r.form.op == Op::Cmp(Predicate::Uno) { unordered } else { r.not(unordered) })
}

/// No target promises that any float instruction quiets a NaN.
pub fn quiet_bits(r: &Rewrite) -> Option<Operand> {
    let format = r.plain(|op| op == Op::Canonicalize)?;
    let bits = r.bits(r.operands[0]);
    r.result(r.select(r.is_nan(format, r.magnitude(format, bits)), format.quiet_nan(), bits))
}
