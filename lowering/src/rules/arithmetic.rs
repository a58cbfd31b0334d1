//! Arithmetic in terms of other arithmetic.

use enumset::EnumSet;
use kernels::{Form, Format, Instruction, Modifier, Op, Operand, Predicate, Scalar, Type, Via};

use super::{Rewrite, require};

/// The operands in `wide`, which holds them exactly.
fn widened(r: &Rewrite, wide: Type, flushing: EnumSet<Modifier>) -> Vec<Operand> {
    let widen = Form::new(Op::Cvt, wide).from(r.form.source).with(flushing & Modifier::FtzIn);
    r.operands.iter().map(|&operand| r.push(widen, [operand])).collect()
}

fn narrowed(r: &Rewrite, result: Operand, modifiers: EnumSet<Modifier>) -> Operand {
    r.push(Form::new(Op::Cvt, r.form.ty).from(r.type_of(result)).with(modifiers - Modifier::FtzIn), [result])
}

/// Rounding twice is harmless in one direction, and for `+ - * /` and `sqrt` when the wide format has two bits more
/// than twice the narrow one's. It is not so for `fma`, except from f16 to f64, where no sum near a tie is inexact.
pub fn promote(r: &Rewrite) -> Option<Operand> {
    let form = r.form;
    let format = r.allowing(Modifier::DIRECTED | Modifier::FTZ, |op| {
        let rounds = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rcp | Op::Sqrt | Op::Fma);
        rounds || op.is_min_max() || op.is_integral() || matches!(op, Op::Cmp(_))
    })?;
    let flushes = form.with(Modifier::FTZ) == form;
    let lacks_f32 = r.profile.always_flushes_f32() && !flushes;
    let wide = match format {
        _ if form.op == Op::Fma && !form.has(Modifier::DIRECTED) => (format == Format::F16).then_some(Format::F64)?,
        Format::F16 => Format::F32,
        Format::Bf16 => {
            if lacks_f32 {
                Format::F64
            } else {
                Format::F32
            }
        }
        Format::F32 if !lacks_f32 => Format::F64,
        _ => return None,
    };
    let wide_type = form.source.of(Scalar::Float(wide));
    let mut inner = Form::new(form.op, wide_type).with(form.modifiers & Modifier::DIRECTED);
    let mut outer = form.modifiers;
    if wide.bias() == format.bias() && flushes {
        // The two formats agree on what is subnormal.
        (inner, outer) = (inner.with(Modifier::FTZ), outer - Modifier::FTZ);
    } else if wide == Format::F32 && format == Format::F16 && r.profile.always_flushes_f32() {
        // Nothing computed from f16 operands is subnormal in f32.
        inner = inner.with(Modifier::FTZ);
    }
    let result = r.push(inner, widened(r, wide_type, outer));
    Some(if form.ty.scalar.is_float() { narrowed(r, result, outer) } else { result })
}

/// The product is exact in f64. The sum is not, but rounded to odd it still tells the last rounding what was lost.
pub fn odd_sum(r: &Rewrite) -> Option<Operand> {
    require(r.allowing(Modifier::FTZ, |op| op == Op::Fma)? == Format::Bf16)?;
    let wide = r.form.ty.of(Scalar::Float(Format::F64));
    let [a, b, c] = widened(r, wide, r.form.modifiers)[..] else { return None };
    let product = r.mul(a, b);
    let sum = r.add(product, c);
    // Knuth's two-sum.
    let from_c = r.sub(sum, product);
    let error = r.add(r.sub(product, r.sub(sum, from_c)), r.sub(c, from_c));
    let bits = r.bits(sum);
    let truncated = r.sub(bits, r.shr(r.xor(bits, r.bits(error)), 63));
    let odd = r.select(r.cmp(Predicate::One, error, 0), r.or(truncated, 1), bits);
    Some(narrowed(r, r.bitcast(wide, odd), r.form.modifiers))
}

pub fn by_fma(r: &Rewrite) -> Option<Operand> {
    let format = r.allowing(!Modifier::LOOSE, |op| matches!(op, Op::Add | Op::Sub | Op::Mul))?;
    let (a, b, sign) = (r.operands[0], r.operands[1], format.sign_mask());
    let literal = |bits| r.literal(r.form.ty, bits);
    let operands = match r.form.op {
        Op::Add => [a, literal(format.one()), b],
        Op::Sub => [b, literal(format.one() | sign), a],
        // The zero that changes no sum.
        _ => [a, b, literal(if r.form.has(Modifier::Rm) { 0 } else { sign })],
    };
    r.instruction(Form { op: Op::Fma, ..r.form }, &operands)
}

pub fn times_one(r: &Rewrite) -> Option<Operand> {
    let format = r.allowing(EnumSet::all(), |op| op == Op::Canonicalize)?;
    require(r.form.has(Modifier::Native) && !r.profile.has_instruction(r.form.with_len(1).without(Modifier::FTZ)))?;
    let mul = Form { op: Op::Mul, ..r.form.without(Modifier::Native) };
    Some(r.push(mul, [r.operands[0], r.literal(mul.ty, format.one())]))
}

pub fn fused(r: &Rewrite) -> Option<Operand> {
    r.allowing(!Modifier::LOOSE, |op| op == Op::Mad)?;
    Some(r.instead(Form { op: Op::Fma, ..r.form }))
}

pub fn unfused(r: &Rewrite) -> Option<Operand> {
    r.allowing(!Modifier::LOOSE, |op| op == Op::Mad)?;
    let product = r.push(Form { op: Op::Mul, ..r.form.without(Modifier::CLAMPS) }, [r.operands[0], r.operands[1]]);
    Some(r.push(Form { op: Op::Add, ..r.form }, [product, r.operands[2]]))
}

/// The emitter prints the pair, since no form says that two instructions may fuse with each other and with no third.
pub fn contract_pair(r: &Rewrite) -> Option<Operand> {
    require(r.form.op == Op::Mad && r.profile.has_instruction(r.form))?;
    let instruction = Instruction::new(r.form, r.operands.iter().copied());
    Some(r.append(Instruction { via: Via::Instruction | Via::ContractPair, ..instruction }))
}

pub fn divide_one(r: &Rewrite) -> Option<Operand> {
    let format = r.allowing(!Modifier::LOOSE, |op| op == Op::Rcp)?;
    Some(r.push(Form { op: Op::Div, ..r.form }, [r.literal(r.form.ty, format.one()), r.operands[0]]))
}
