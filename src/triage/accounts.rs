//! Accounts of a wrong result that the reference can check alone, with nothing more run.

use itertools::Itertools;
use kernels::{Columns, Constant, Format, Kernel, Modifier, Scalar, Value};
use reference::{Oracle, Rules, Verdict};

use super::{
    signature::{Signature, Way},
    specimen::Specimen,
    symptom::float_operands,
};
use crate::Mismatch;

/// The format of each subnormal among the operands and the required result.
pub fn subnormal_formats(mismatch: &Mismatch) -> impl Iterator<Item = Format> {
    let [required, _] = mismatch.elements();
    let required = required.ty().scalar.format().map(|format| (format, required.elements()[0]));
    let all = float_operands(&mismatch.kernel, &mismatch.inputs, mismatch.wrong.1).chain(required);
    all.filter(|&(format, bits)| format.is_subnormal(bits)).map(|(format, _)| format)
}

pub fn has_flushed_subnormal(literal: Constant, kernel: &Kernel) -> bool {
    let flushed = literal.ty().scalar.format().filter(|format| kernel.ftz.contains(format));
    flushed.is_some_and(|format| literal.elements().iter().any(|&bits| format.is_subnormal(bits)))
}

/// Whether a reduced kernel has kept its `ftz`, though it has no value of those types.
pub fn needs_flushing_of_absent_types(kernel: &Kernel) -> bool {
    let operands = kernel.body.iter().flat_map(|step| step.form.operand_types());
    let types = operands.chain((0..kernel.value_count()).map(|at| kernel.type_of(Value(at))));
    !kernel.ftz.is_empty() && types.filter_map(|ty| ty.scalar.format()).all(|format| !kernel.ftz.contains(&format))
}

/// Whether the result would be legal if every type were flushed.
pub fn is_flushed(mismatch: &Mismatch, rules: Rules) -> bool {
    let mut kernel = Kernel { ftz: Format::ARITHMETIC.to_vec(), ..mismatch.kernel.clone() };
    kernel.body.iter_mut().for_each(|instruction| instruction.form = instruction.form.under_ftz(&kernel.ftz));
    is_legal(&kernel, &mismatch.inputs, mismatch, rules)
}

/// The signature of the first instruction, other than the last, whose zero would explain the result if it had the other sign. A compiler
/// that folds it into whatever reads it would otherwise give a finding for each such reader.
pub fn lost_zero_sign(core: &Specimen, mismatch: &Mismatch, rules: Rules) -> Option<Signature> {
    let kernel = &core.case.kernel;
    let values = Oracle::new(kernel, rules).values(&mismatch.inputs);
    let explains = |&origin: &Value| {
        let (value, rest) = (values[origin.0], kernel.piece(&kernel.results, |member| member != origin));
        let Scalar::Float(format) = value.ty().scalar else { return false };
        let flipped = |element: usize| {
            let flip = |at| value.elements()[at] ^ if at == element { format.sign_mask() } else { 0 };
            let input =
                |&source: &Value| if source == origin { Constant::from_fn(value.ty(), flip) } else { values[source.0] };
            rest.sources.iter().map(input).collect_vec()
        };
        value
            .elements()
            .iter()
            .positions(|&bits| format.is_zero(bits))
            .any(|element| is_legal(&rest.kernel, &flipped(element), mismatch, rules))
    };
    let earlier = kernel.instructions().filter(|(value, _)| !kernel.results.contains(value));
    let origin =
        earlier.sorted_by_key(|(_, step)| !step.form.is_arithmetic()).map(|(value, _)| value).find(explains)?;
    let mut single = kernel.with_constants_folded(|value| values[value.0]).single(origin).kernel;
    single.ftz.clear();
    let form = single.body[0].form.without(Modifier::FTZ | Modifier::FLAGS);
    single.body[0].form = form;
    Some(if form.is_arithmetic() { Signature::of(&single, Way::PassedZeroSign) } else { Signature::of_moved_zero() })
}

/// Whether another kernel, on its own `inputs`, may give the element that `mismatch` obtained.
fn is_legal(kernel: &Kernel, inputs: &[Constant], mismatch: &Mismatch, rules: Rules) -> bool {
    let [inputs, outputs] = [inputs, &mismatch.obtained].map(|values| Columns::single(values).row(0));
    Oracle::new(kernel, rules).verdicts(&inputs, &outputs)[mismatch.column()] < Verdict::Unjudged
}
