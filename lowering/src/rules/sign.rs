//! `neg`, `abs` and `copysign`, on integers, which alone keep a NaN's bits.

use kernels::{Form, Op, Operand, Scalar, Type};

use super::{Rewrite, require};

/// Applies the form to `carrier`s, in which `signs` are the sign bits.
fn masked(r: &Rewrite, carrier: Type, signs: u64) -> Option<Operand> {
    r.plain(|op| matches!(op, Op::Neg | Op::Abs | Op::Copysign))?;
    require(r.form.source.scalar.bits() == r.form.ty.scalar.bits())?;
    let operand = |at: usize| r.bitcast(carrier, r.operands[at]);
    r.result(match r.form.op {
        Op::Neg => r.xor(operand(0), signs),
        Op::Abs => r.and(operand(0), !signs),
        _ => r.or(r.and(operand(0), !signs), r.and(operand(1), signs)),
    })
}

fn has_pairs(ty: Type) -> bool {
    ty.scalar.bits() == 16 && ty.len.is_multiple_of(2)
}

pub fn masks(r: &Rewrite) -> Option<Operand> {
    let ty = r.form.ty;
    require(ty.scalar.is_float() && !has_pairs(ty))?;
    masked(r, ty.unsigned(), ty.scalar.top_bit())
}

pub fn packed_masks(r: &Rewrite) -> Option<Operand> {
    require(has_pairs(r.form.ty) && r.form.ty.len == 2)?;
    masked(r, Scalar::Unsigned(32).into(), 0x8000_8000)
}

/// A float conversion would lose the sign of a NaN.
pub fn align(r: &Rewrite) -> Option<Operand> {
    let Form { ty, source, .. } = r.form;
    r.plain(|op| op == Op::Copysign)?;
    let (to, from) = (u64::from(ty.scalar.bits()), u64::from(source.scalar.bits()));
    require(to != from)?;
    let bits = r.bits(r.operands[1]);
    let moved = if from > to {
        r.cvt(ty.unsigned(), r.shr(bits, from - to))
    } else {
        r.shl(r.cvt(ty.unsigned(), bits), to - from)
    };
    Some(r.push(r.form.from(ty), [r.operands[0], r.bitcast(ty, moved)]))
}
