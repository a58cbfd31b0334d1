//! Between vectors, pairs and scalars.

use kernels::{Operand, Scalar};

use super::{Rewrite, require};

pub fn split(r: &Rewrite) -> Option<Operand> {
    require(r.form.ty.is_vector() && r.form.is_elementwise() && r.form.op != kernels::Op::Bitcast)?;
    let element =
        |at| r.push(r.form.with_len(1), r.operands.iter().map(|&operand| r.extract(operand, at)).collect::<Vec<_>>());
    Some(r.pack(&(0..r.form.ty.len).map(element).collect::<Vec<_>>()))
}

pub fn pairs(r: &Rewrite) -> Option<Operand> {
    let pair_form = r.form.with_len(2);
    let is_half = |scalar: Scalar| scalar.is_float() && scalar.bits() <= 16;
    let gains = r.profile.has_instruction(pair_form) || is_half(r.form.ty.scalar) || is_half(r.form.source.scalar);
    require(r.form.ty.len == 4 && r.form.source.len == 4 && r.form.op != kernels::Op::Bitcast && gains)?;
    // A narrow pair moves as one word, and so is never taken apart.
    let word = |scalar: Scalar| matches!(scalar.bits(), 8 | 16).then(|| Scalar::Unsigned(2 * scalar.bits() as u8));
    let pair = |vector: Operand, at: u8| {
        let scalar = r.type_of(vector).scalar;
        match word(scalar) {
            Some(word) => r.bitcast(scalar.times(2), r.extract(r.bitcast(word.times(2), vector), at)),
            None => r.pack(&[r.extract(vector, 2 * at), r.extract(vector, 2 * at + 1)]),
        }
    };
    let [low, high] =
        [0, 1].map(|at| r.push(pair_form, r.operands.iter().map(|&vector| pair(vector, at)).collect::<Vec<_>>()));
    match word(r.form.ty.scalar) {
        Some(word) => r.result(r.pack(&[low, high].map(|pair| r.bitcast(word.into(), pair)))),
        None => Some(r.pack(&[r.extract(low, 0), r.extract(low, 1), r.extract(high, 0), r.extract(high, 1)])),
    }
}

pub fn as_pair(r: &Rewrite) -> Option<Operand> {
    let pair_form = r.form.with_len(2);
    require(!r.form.ty.is_vector() && r.form.is_arithmetic() && !r.profile.needs_range_guard(r.form))?;
    require(r.profile.has_instruction(pair_form))?;
    let pairs: Vec<_> = r.operands.iter().map(|&operand| r.pack(&[operand; 2])).collect();
    Some(r.extract(r.instruction(pair_form, &pairs)?, 1))
}
