//! Rounding to whole numbers.

use kernels::{Form, Modifier, Op, Operand, Predicate};

use super::Rewrite;

pub fn on_bits(r: &Rewrite) -> Option<Operand> {
    let format = r.plain(Op::is_integral)?;
    let (x, bias) = (r.operands[0], format.bias() as u64);
    let (one, half) = (format.one(), format.one() - format.min_normal());
    let magnitude = r.magnitude(format, x);
    let literal = |bits| r.literal(r.form.ty.unsigned(), bits);

    // The bits below the units, for a magnitude of one or more.
    let exponent = r.sub(r.shr(magnitude, u64::from(format.exponent_shift())), bias);
    let fraction = r.shr(literal(format.fraction_mask()), r.min(exponent, format.fraction_bits().into()));
    let one_if = |condition| r.select(condition, one, literal(0));
    let (increment, below_one) = match r.form.op {
        Op::Trunc => (None, literal(0)),
        Op::Floor | Op::Ceil => {
            let away = if r.form.op == Op::Floor { r.is_negative(x) } else { r.not(r.is_negative(x)) };
            (Some(r.select(away, fraction, literal(0))), one_if(r.and(away, r.cmp(Predicate::Ne, magnitude, 0))))
        }
        Op::Round => (Some(r.shr(r.add(fraction, 1), 1)), one_if(r.cmp(Predicate::Ge, magnitude, half))),
        _ => {
            let is_even = r.cmp(Predicate::Eq, r.and(magnitude, r.add(fraction, 1)), 0);
            (
                Some(r.shr(r.select(is_even, fraction, r.add(fraction, 1)), 1)),
                one_if(r.cmp(Predicate::Gt, magnitude, half)),
            )
        }
    };
    let whole = r.and(increment.map_or(magnitude, |increment| r.add(magnitude, increment)), r.xor(fraction, u64::MAX));
    let rounded = r.select(r.cmp(Predicate::Lt, magnitude, one), below_one, whole);
    r.result(r.or(rounded, r.and(r.bits(x), format.sign_mask())))
}

/// Adding a half first would be wrong just below a half, and among the largest odd numbers.
pub fn trunc_adjust(r: &Rewrite) -> Option<Operand> {
    let format = r.allowing(Modifier::FTZ, |op| op == Op::Round)?;
    let (x, ty) = (r.operands[0], r.form.ty);
    let form = |op| Form::new(op, ty).with(r.form.modifiers);
    let whole = r.push(form(Op::Trunc), [x]);
    let rest = r.unary(Op::Abs, r.push(form(Op::Sub), [x, whole]));
    let is_far = r.push(form(Op::Cmp(Predicate::Oge)), [rest, r.literal(ty, format.one() - format.min_normal())]);
    let step = r.push(Form::new(Op::Copysign, ty), [r.literal(ty, format.one()), x]);
    Some(r.select(is_far, r.push(form(Op::Add), [whole, step]), whole))
}
