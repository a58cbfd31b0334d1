//! Which cells there are to reach.

use itertools::Itertools;
use kernels::{Columns, Form, Modifier, Op, Scalar};
use reference::{Oracle, REACH_LANES, Reach, Rules, ValueClass};

/// Whether a kernel can spell `form`, and it is more than a copy.
pub fn is_drawn(form: Form) -> bool {
    let is_copy = form.ty == form.source && matches!(form.op, Op::Bitcast | Op::Cvt) && !form.is_arithmetic();
    !is_copy && (!form.has(Modifier::FTZ) || form.with(Modifier::FTZ) == form)
}

/// The classes that a scalar form has in judged results, on every combination of a few values of each class.
pub fn possible(form: Form, rules: Rules) -> Reach {
    let kernel = form.kernel();
    let samples = kernel.input_scalars().into_iter().map(|scalar| samples(scalar, kernel.params.len())).collect_vec();
    let lanes = samples.iter().map(Vec::len).product();
    let columns = samples.iter().scan(1, |period, values| {
        let run = std::mem::replace(period, *period * values.len());
        Some(values.iter().flat_map(|&bits| std::iter::repeat_n(bits, run)).cycle().take(lanes).collect())
    });
    let (inputs, oracle) = (Columns::new(lanes, columns.collect()), Oracle::new(&kernel, rules));
    let parts = (0..lanes).step_by(REACH_LANES).map(|start| inputs.slice(start..lanes.min(start + REACH_LANES)));
    let reaches =
        parts.flat_map(|inputs| oracle.reach(&inputs, &oracle.judge(&inputs, &oracle.evaluate(&inputs)).unjudged));
    reaches.fold(Reach::default(), |all, more| std::array::from_fn(|at| all[at] | more[at]))
}

/// The ends of each class, and one. An operation of three operands gets fewer.
fn samples(scalar: Scalar, operands: usize) -> Vec<u64> {
    let ends = ValueClass::ranges(scalar).into_iter().flat_map(|(_, range)| [*range.start(), *range.end()]);
    let ones = scalar.format().into_iter().flat_map(|format| [format.one(), format.one() | format.sign_mask()]);
    let is_kept = |bits: &u64| operands < 3 || *bits <= scalar.top_bit();
    ends.chain(ones).filter(is_kept).dedup().collect()
}
