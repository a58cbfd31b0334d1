//! Choosing the signature of a reduced failure: the broadest account of it that holds. `docs/findings.md` has the rules.

use std::rc::Rc;

use itertools::Itertools;
use kernels::{Columns, Constant, Form, Kernel, Modifier};
use reference::Oracle;

use super::{
    Triage,
    accounts::{has_flushed_subnormal, is_flushed, lost_zero_sign, needs_flushing_of_absent_types, subnormal_formats},
    bench::Trial,
    habits::{Habits, predicts},
    reduce::Reduction,
    signature::{Signature, Way, is_plain, only_instruction},
    specimen::{Evidence, Specimen},
    symptom::{Symptom, are_adjacent, literals},
    theory::Theory,
};
use crate::{Case, Family, Mismatch};

impl Triage<'_> {
    pub(super) async fn signature(&self, Reduction { core, faulty_rules, .. }: &Reduction) -> Signature {
        let (kernel, rules) = (&core.case.kernel, self.bench.target.rules);
        let mismatch = match &core.evidence {
            _ if !faulty_rules.is_empty() => return Signature::of_rules(faulty_rules),
            Evidence::Failed(fault) => return Signature::of_fault(kernel, fault),
            Evidence::Wrong(mismatch) => mismatch,
        };
        if needs_flushing_of_absent_types(kernel) {
            return Signature::of_leaked_flushing(kernel);
        }
        if subnormal_formats(mismatch).any(|format| !kernel.ftz.is_empty() && !kernel.ftz.contains(&format))
            && is_flushed(mismatch, rules)
        {
            return Signature::of_leaked_flushing(kernel).subsumed();
        }
        if let Some(only) = only_instruction(kernel) {
            let bare = only.form.without(Modifier::FTZ | Modifier::FLAGS).kernel();
            let is_bare = is_plain(kernel) && kernel.ftz.is_empty() && !only.form.has(Modifier::FTZ | Modifier::FLAGS);
            let habits = if is_bare { None } else { Some(self.habits(&bare).await) };
            if let Some(habits) = habits.filter(|habits| habits.is_grossly_wrong) {
                return self.of_one_instruction(&bare, mismatch, &habits).subsumed();
            }
        }
        let folded = core.folded(rules);
        if is_plain(kernel) {
            return self.of_one_instruction(&folded, mismatch, &*self.habits(&folded).await);
        }
        if literals(&folded).any(|literal| has_flushed_subnormal(literal, kernel)) {
            return Signature::of_subnormal_literal();
        }
        if let Some(point) = self.open_point(core, mismatch) {
            return Signature::of_open_point(&point);
        }
        // Other results only give some value a second use, which any operation would.
        let own = folded.piece(&[folded.results[mismatch.wrong.0]], |_| true).kernel;
        // A dropped `+ 0` gives the same zero as a product that was not rounded, so a zero alone is no proof.
        let excess = Theory::Unrounded(kernels::Format::F32);
        if own.body.iter().rev().skip(1).any(|step| step.form.is_arithmetic() && step.form.ty.scalar.is_float())
            && mismatch.symptom() != Symptom::NanBits
            && excess.apply(kernel).is_some_and(|wide| predicts(&wide, mismatch, rules))
            && (mismatch.symptom() != Symptom::ZeroSign || self.habits(kernel).await.supports(excess))
        {
            return Signature::of_chain(excess);
        }
        if let Some(last) = self.hurt_by_signalling_nan(&own, core).await {
            return Signature::of_signalling_nan(last);
        }
        // A rewrite that matches on constants or neighbours is one bug, whatever the inputs make of it.
        match (self.wrongly_folded(&folded).await, lost_zero_sign(core, mismatch, rules)) {
            (Some(single), _) => Signature::of(&single, Way::Wrong).subsumed(),
            (None, Some(of_origin)) => of_origin.subsumed(),
            (None, None) => Signature::of(&own, Way::Wrong),
        }
    }

    /// What PTX leaves open about a NaN in the kernel, if the failure rests on that. A back end may make a `neg` or an
    /// `abs` out of endless patterns.
    fn open_point(&self, core: &Specimen, mismatch: &Mismatch) -> Option<String> {
        let target = self.bench.target;
        let has_nan = |value: &Constant| {
            value.ty().scalar.format().is_some_and(|format| value.elements().iter().any(|&bits| format.is_nan(bits)))
        };
        let is_possible = target.spec.family == Family::PtxSim
            && target.spec.has_llc()
            && Oracle::new(&mismatch.kernel, target.rules).values(&mismatch.inputs).iter().any(has_nan);
        is_possible.then(|| self.bench.ask(|tester| tester.explain(&core.case)))??.open_point
    }

    /// The last of several instructions, if the kernel passes once its inputs are quieted. Whatever a compiler takes to
    /// be quiet would otherwise give a finding of its own.
    async fn hurt_by_signalling_nan(&self, kernel: &Kernel, core: &Specimen) -> Option<Form> {
        let [_, .., last] = &kernel.body[..] else { return None };
        let quieted = |input: &Constant| {
            let (format, elements) = (input.ty().scalar.format(), input.elements());
            let quiet_bit = |bits| format.filter(|format| format.is_nan(bits)).map_or(0, kernels::Format::quiet_bit);
            Constant::from_fn(input.ty(), |at| elements[at] | quiet_bit(elements[at]))
        };
        let inputs = Columns::single(&core.case.example().inputs.iter().map(quieted).collect_vec());
        let quiet = Some(Case { inputs, ..core.case.clone() }).filter(|quiet| *quiet != core.case)?;
        let trial = self.bench.shared(vec![quiet]).await.pop()?;
        matches!(trial, Trial::Ran(_, wrong) if wrong.is_empty()).then_some(last.form)
    }

    fn of_one_instruction(&self, kernel: &Kernel, mismatch: &Mismatch, habits: &Habits) -> Signature {
        let (own, [required, obtained]) = (mismatch.symptom(), mismatch.elements());
        let form = mismatch.kernel.body[0].form;
        let operands = mismatch.kernel.body[0].operands.iter().map(|operand| match operand {
            kernels::Operand::Value(value) => mismatch.inputs[value.0],
            kernels::Operand::Constant(constant) => *constant,
        });
        if let Some(support) =
            habits.explaining(&Mismatch { inputs: operands.collect(), ..mismatch.clone() }, self.bench.target.rules)
        {
            return Signature::of(kernel, Way::Theory(support.theory));
        }
        let is_off_by_one = are_adjacent(required.ty().scalar, required.elements()[0], obtained.elements()[0]);
        let needs_flushing = form.has(Modifier::FTZ) || !kernel.ftz.is_empty();
        let way = match () {
            () if habits.is_grossly_wrong && mismatch.has_special_operand() => Way::Special,
            () if habits.is_grossly_wrong => Way::Symptom(Symptom::Value),
            () if habits.rounds_wrongly && is_off_by_one => Way::Symptom(Symptom::Rounding),
            () if needs_flushing && subnormal_formats(mismatch).next().is_some() => Way::Symptom(Symptom::Subnormal),
            () => Way::Symptom(own),
        };
        Signature { is_subsumed: way != Way::Symptom(own), ..Signature::of(kernel, way) }
    }

    /// An instruction, among several, that is wrong because of its literal even when alone, if only on other inputs.
    /// What a compiler folds it to sets off other rewrites, and each would be a finding.
    async fn wrongly_folded(&self, kernel: &Kernel) -> Option<Kernel> {
        for (value, instruction) in kernel.instructions().filter(|_| kernel.body.len() > 1) {
            let single = kernel.single(value).kernel;
            let plain = Kernel { ftz: kernel.ftz.clone(), ..instruction.form.kernel() };
            let has_literal = (1..instruction.operands.len()).contains(&instruction.inputs().count());
            if has_literal && self.habits(&single).await.is_ever_wrong && !self.habits(&plain).await.is_ever_wrong {
                return Some(single);
            }
        }
        None
    }

    pub(super) async fn habits(&self, kernel: &Kernel) -> Rc<Habits> {
        loop {
            let known = self.habits.borrow().get(kernel).cloned();
            match known {
                Some(Some(habits)) => return habits,
                Some(None) => _ = self.bench.in_next_round(Vec::new()).await,
                None => {
                    self.habits.borrow_mut().insert(kernel.clone(), None);
                    let habits = Habits::of(&self.bench, kernel).await;
                    self.habits.borrow_mut().insert(kernel.clone(), Some(habits.into()));
                }
            }
        }
    }
}
