//! Minima, maxima and comparisons.

use kernels::{Form, Format, Modifier, Op, Operand, Predicate};

use super::{Rewrite, require};
use crate::Profile;

fn propagates_nan(op: Op) -> bool {
    matches!(op, Op::Minimum | Op::Maximum)
}

pub fn nan_select(r: &Rewrite) -> Option<Operand> {
    let format = r.allowing(Modifier::FTZ, propagates_nan)?;
    let op = if r.form.op.is_min() { Op::MinimumNum } else { Op::MaximumNum };
    let unordered = r.cmp(Predicate::Uno, r.operands[0], r.operands[1]);
    Some(r.select(unordered, format.quiet_nan(), r.instead(Form { op, ..r.form })))
}

pub fn compare_select(r: &Rewrite) -> Option<Operand> {
    r.plain(|op| op.is_min_max() && !propagates_nan(op))?;
    let (a, b, is_min) = (r.operands[0], r.operands[1], r.form.op.is_min());
    let beats = r.cmp(if is_min { Predicate::Olt } else { Predicate::Ogt }, a, b);
    let best = r.select(r.or(beats, r.cmp(Predicate::Uno, b, b)), a, b);
    if matches!(r.form.op, Op::MinNum | Op::MaxNum) {
        return Some(best);
    }
    // Equal operands differ at most in the sign of a zero, unless the comparison may flush.
    require(matches!(r.profile, Profile::Ptx(_)))?;
    let merged = if is_min { r.or(r.bits(a), r.bits(b)) } else { r.and(r.bits(a), r.bits(b)) };
    Some(r.select(r.cmp(Predicate::Oeq, a, b), r.result(merged)?, best))
}

/// A signed integer that is ordered as the float is, with -0 below +0 unless `zeros_equal`.
fn key(r: &Rewrite, format: Format, x: Operand, zeros_equal: bool) -> Operand {
    let signed = r.bitcast(r.type_of(x).signed(), x);
    let negative = r.shr(signed, u64::from(format.bits() - 1));
    let key = r.xor(signed, r.and(negative, format.magnitude_mask()));
    if zeros_equal { r.sub(key, negative) } else { key }
}

pub fn order_keys(r: &Rewrite) -> Option<Operand> {
    let op = r.form.op;
    let format = r.plain(|op| op.is_min_max() || matches!(op, Op::Cmp(_)))?;
    let (a, b) = (r.operands[0], r.operands[1]);
    let [a_is_nan, b_is_nan] = [a, b].map(|x| r.is_nan(format, r.magnitude(format, x)));
    if let Op::Cmp(predicate) = op {
        let holds = r.cmp(predicate.on_integers()?, key(r, format, a, true), key(r, format, b, true));
        let unordered = r.or(a_is_nan, b_is_nan);
        return Some(if predicate.relations().unordered {
            r.or(holds, unordered)
        } else {
            r.and(holds, r.not(unordered))
        });
    }
    let beats = r.cmp(
        if op.is_min() { Predicate::Lt } else { Predicate::Gt },
        key(r, format, a, false),
        key(r, format, b, false),
    );
    let (spoils, settles) = if propagates_nan(op) { (b_is_nan, a_is_nan) } else { (a_is_nan, b_is_nan) };
    Some(r.select(r.or(settles, r.and(beats, r.not(spoils))), a, b))
}
