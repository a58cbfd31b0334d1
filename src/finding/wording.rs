//! One example of a finding, in words and as a worked calculation.

use itertools::Itertools;
use kernels::{
    Constant, Kernel, Operand, Value,
    text::{Bits, Glossed, Readable},
};
use reference::{Oracle, Rules};

use crate::{Kind, Mismatch, triage::Symptom, ulps::ulps};

/// "add.f32 of -0.0 and the constant 0.0 gives -0.0, not 0.0".
pub fn of_mismatch(mismatch: &Mismatch) -> String {
    let [required, obtained] = mismatch.elements().map(|value| match mismatch.symptom() {
        Symptom::NanBits => Bits(value).to_string(),
        _ => Readable(value).to_string(),
    });
    let operands = mismatch.kernel.body.iter().flat_map(|instruction| &instruction.operands);
    let operands = operands.unique().filter_map(|operand| match operand {
        Operand::Constant(constant) => Some(format!("the constant {}", Readable(*constant))),
        Operand::Value(value) => mismatch.inputs.get(value.0).map(|&input| Readable(input).to_string()),
    });
    let operands = operands.collect_vec();
    let operands =
        if (1..=4).contains(&operands.len()) { format!(" of {}", operands.join(" and ")) } else { String::new() };
    format!("{}{operands} gives {obtained}, not {required}", subject(&mismatch.kernel))
}

pub fn of_fault(kernel: &Kernel, kind: Kind) -> String {
    let what = match kind {
        Kind::Hang => "hangs the compiler or device",
        Kind::Crash => "crashes the compiler or device",
        Kind::InvalidOutput | Kind::WrongResult => "gives code that is refused",
    };
    format!("{} {what}", subject(kernel))
}

fn subject(kernel: &Kernel) -> String {
    let ops = kernel.body.iter().map(|instruction| instruction.form.to_string()).collect_vec();
    let flushing = if kernel.ftz.is_empty() || ops.iter().any(|op| op.contains(".ftz")) { "" } else { " under ftz" };
    match &ops[..] {
        [] => format!("a copy of {}", kernel.params.iter().join(" and ")),
        [first, second, rest @ ..] if rest.len() > 2 => format!("{first} then {second} and {} more", rest.len()),
        _ => ops.join(" then ") + flushing,
    }
}

/// A line for each value that the reference computes, and then what was required and obtained.
pub fn calculation(mismatch: &Mismatch, rules: Rules) -> Vec<String> {
    let kernel = &mismatch.kernel;
    let both = |value: Constant| Glossed(value).to_string();
    let step = |(at, constant): (usize, Constant)| match kernel.definition(Value(at)) {
        Some(instruction) => (kernel.line(Value(at), instruction), both(constant)),
        None => (format!("{}: {}", kernel.name_of(Value(at)), constant.ty()), both(constant)),
    };
    let mut rows = Oracle::new(kernel, rules).values(&mismatch.inputs).into_iter().enumerate().map(step).collect_vec();
    let (result, [required, obtained]) = (kernel.results[mismatch.wrong.0], mismatch.elements());
    let element = if kernel.type_of(result).is_vector() { format!("[{}]", mismatch.wrong.1) } else { String::new() };
    let name = kernel.name_of(result) + &element;
    rows.extend([
        Default::default(),
        (format!("required {name}"), both(required)),
        (format!("obtained {name}"), both(obtained)),
        ("distance".to_owned(), distance(required, obtained)),
    ]);
    let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    rows.iter().map(|(left, right)| format!("{left:width$}   {right}").trim_end().to_owned()).collect()
}

fn distance(required: Constant, obtained: Constant) -> String {
    let (scalar, [a, b]) = (required.ty().scalar, [required, obtained].map(|value| value.elements()[0]));
    match (scalar.format(), ulps(scalar, a, b)) {
        (None, steps) => steps.to_string(),
        (Some(format), _) if format.is_nan(a) || format.is_nan(b) => "none can be given for a NaN".to_owned(),
        (_, 0) => "0 ulp: only the sign of the zero".to_owned(),
        (_, steps) => format!("{steps} ulp"),
    }
}
