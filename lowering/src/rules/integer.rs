//! Integers, `bool` and `select`.

use kernels::{Form, Instruction, Op, Operand, Predicate, Scalar, Via};

use super::{Rewrite, require};
use crate::Profile;

/// The emitters print the variant that the instruction is marked with.
pub fn select_as(r: &Rewrite, variant: Via) -> Option<Operand> {
    let exists = variant == Via::Branch || matches!(r.profile, Profile::Ptx(_));
    require(r.form.op == Op::Select && !r.form.ty.is_vector() && r.profile.has_instruction(r.form) && exists)?;
    Some(r.append(Instruction {
        via: Via::Instruction | variant,
        ..Instruction::new(r.form, r.operands.iter().copied())
    }))
}

pub fn bool_logic(r: &Rewrite) -> Option<Operand> {
    require(r.form.source == r.form.ty && r.form.ty.scalar == Scalar::Bool)?;
    match (r.form.op, &r.operands[..]) {
        (Op::Select, &[condition, a, b]) => Some(r.or(r.and(condition, a), r.and(r.not(condition), b))),
        (Op::Cmp(Predicate::Ne), &[a, b]) => Some(r.xor(a, b)),
        (Op::Cmp(_), &[a, b]) => Some(r.not(r.xor(a, b))),
        _ => None,
    }
}

pub fn widen(r: &Rewrite) -> Option<Operand> {
    let Form { op, source, .. } = r.form;
    let bits = u64::from(source.scalar.bits());
    let computes = matches!(
        op,
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Clz | Op::Cmp(_)
    );
    require(computes && source.scalar.is_integer() && bits < 32)?;
    let keeps_sign = source.scalar.is_signed() && op != Op::Clz;
    let wide = source.of(if keeps_sign { Scalar::Signed(32) } else { Scalar::Unsigned(32) });
    let mut operands: Vec<_> =
        r.operands.iter().map(|&x| r.cvt(wide, if keeps_sign { x } else { r.bits(x) })).collect();
    if matches!(op, Op::Shl | Op::Shr) {
        operands[1] = r.and(operands[1], bits - 1);
    }
    let result = r.push(Form::new(op, wide), operands);
    Some(r.cvt(r.form.ty, if op == Op::Clz { r.sub(result, 32 - bits) } else { result }))
}

pub fn clz_search(r: &Rewrite) -> Option<Operand> {
    let (ty, word) = (r.form.ty, r.form.ty.of(Scalar::Unsigned(32)));
    require(r.form.op == Op::Clz && ty.scalar.bits() >= 32)?;
    let mut rest = r.bits(r.operands[0]);
    let zeros = if ty.scalar.bits() == 64 {
        let (high, low) = (r.cvt(word, r.shr(rest, 32)), r.cvt(word, rest));
        r.select(r.cmp(Predicate::Eq, high, 0), r.add(r.unary(Op::Clz, low), 32), r.unary(Op::Clz, high))
    } else {
        let mut zeros = r.cvt(word, r.cmp(Predicate::Eq, rest, 0));
        for width in [16, 8, 4, 2, 1] {
            let step = r.select(r.cmp(Predicate::Lt, rest, 1 << (32 - width)), width, r.literal(word, 0));
            (zeros, rest) = (r.add(zeros, step), r.shl(rest, step));
        }
        zeros
    };
    Some(r.cvt(ty, zeros))
}
