//! Where other legal executions may differ from the one that the fast path follows.

use std::borrow::Cow;

use arrayvec::ArrayVec;
use kernels::{Op, Operand, Value};

use crate::{
    Freedom, free_bits,
    lanes::{column, update1, update2},
    poison::{can_be_undefined, mark_undefined},
    trace::{Run, Trace, float_operands, slices},
};

/// What is open about one value. A column that is `None` is all zeros.
#[derive(Default)]
pub struct Leeway {
    /// 1 in the lanes in which it is poison or undefined, or follows from an estimate.
    pub unjudged: Option<Vec<u64>>,
    /// Bits that may all change freely with the result still legal. There may be more.
    pub free: Option<Vec<u64>>,
}

impl Run<'_> {
    /// What `output` makes of each result and its unjudged lanes.
    pub fn with_unjudged<T>(self, mut output: impl FnMut(&Trace, Value, Option<&[u64]>) -> T) -> Vec<T> {
        self.stream(
            |trace, value, earlier, _| Leeway { unjudged: trace.unjudged(value, earlier), free: None },
            |trace, result, leeway, _| output(trace, result, leeway[result.0].unjudged.as_deref()),
        )
    }
}

impl Trace<'_> {
    /// [`Leeway::free`] of `value`, given the leeway of `earlier` values.
    pub fn free_bits(&self, value: Value, earlier: &[Leeway]) -> Option<Vec<u64>> {
        let instruction = self.run.kernel.definition(value)?;
        let form = instruction.form;
        let of = |operand: &Operand| earlier[operand.value()?.0].free.as_deref();
        let free: ArrayVec<_, 4> = instruction.operands.iter().map(of).collect();
        if form.is_arithmetic() {
            return self.free_nan_bits(value, &free);
        }
        free.iter().any(Option::is_some).then(|| {
            let follow = |(at, free): (usize, &Option<&[u64]>)| {
                column(self.lanes(), |out| free.iter().for_each(|free| free_bits::followable(form, at, free, out)))
            };
            let followed: ArrayVec<_, 4> = free.iter().enumerate().map(follow).collect();
            self.with_operands(instruction, |operands| {
                column(self.lanes(), |out| free_bits::spread(form, operands, &slices(&followed), out))
            })
        })
    }

    fn free_nan_bits(&self, value: Value, free: &[Option<&[u64]>]) -> Option<Vec<u64>> {
        let instruction = self.run.kernel.definition(value)?;
        let (form, freedoms) = (instruction.form, self.run.rules.freedoms(instruction.form));
        let to = form.ty.scalar.format().filter(|_| freedoms.contains(Freedom::NanBits))?;
        let may_signal = to.has_infinity() && !freedoms.is_disjoint(Freedom::SnanPasses | Freedom::CanonicalizeFolded);
        Some(column(self.lanes(), |out| {
            for (from, at) in float_operands(form).filter(|_| may_signal) {
                let (bits, any_kind) = (self.bits(instruction.operands[at]), from.quiet_bit() | from.min_subnormal());
                let mark = move |out, bits, free: u64| {
                    let signals = from.is_signalling(bits) | from.is_nan(bits) & (free & any_kind == any_kind);
                    out | if signals { to.quiet_bit() } else { 0 }
                };
                match free[at] {
                    Some(free) => update2(out, &bits, free, mark),
                    None => update1(out, &bits, move |out, bits| mark(out, bits, 0)),
                }
            }
            let always = free_bits::sign_and_payload(to);
            update1(out, &self.bits(value), move |out, bits| if to.is_nan(bits) { out | always } else { 0 });
        }))
    }

    /// [`Leeway::unjudged`] of `value`, given the leeway of `earlier` values.
    pub fn unjudged(&self, value: Value, earlier: &[Leeway]) -> Option<Vec<u64>> {
        let (kernel, language) = (self.run.kernel, self.run.rules.language);
        let instruction = kernel.definition(value)?;
        let of = |(at, operand): (usize, &Operand)| {
            let value = operand.value()?;
            match kernel.definition(value).is_some_and(|source| language.is_estimate(source.form)) {
                true => Some((at, Cow::from(vec![1; self.lanes()]))),
                false => Some((at, Cow::from(earlier[value.0].unjudged.as_deref()?))),
            }
        };
        let inherited: ArrayVec<_, 4> = instruction.operands.iter().enumerate().filter_map(of).collect();
        let form = instruction.form;
        if inherited.is_empty() && !can_be_undefined(form, language) {
            return None;
        }
        let mark = |operands: &[&[u64]], out: &mut [u64]| {
            for (at, lanes) in &inherited {
                match (form.op, at) {
                    (Op::Select, 1) => update2(out, lanes, operands[0], move |out, lane, chosen| out | lane & chosen),
                    (Op::Select, 2) => update2(out, lanes, operands[0], move |out, lane, chosen| out | lane & !chosen),
                    _ => update1(out, lanes, move |out, lane| out | lane),
                }
            }
            mark_undefined(form, language, operands, out);
        };
        Some(self.with_operands(instruction, |operands| column(self.lanes(), |out| mark(operands, out))))
    }
}
