//! From failures to findings: locate, reduce, name, and write up the first of each name.

mod accounts;
mod bench;
mod blame;
mod company;
mod faults;
mod gist;
mod habits;
mod locate;
mod naming;
mod reduce;
mod script;
mod signature;
mod simplify;
mod specimen;
mod steering;
mod symptom;
mod theory;
mod write_up;

use std::{
    cell::{OnceCell, RefCell},
    collections::HashSet,
    rc::Rc,
    sync::atomic::AtomicBool,
};

use bench::{Bench, Trial};
pub use blame::Stage;
use company::Company;
use futures_util::future::join_all;
use habits::Habits;
pub(crate) use habits::agree;
use itertools::Itertools;
use kernels::{Columns, Form, Kernel, Op, Scalar};
use reduce::{Reduction, reduce};
use runtime::Runtime;
use rustc_hash::FxHashMap;
pub use script::reduce_while;
pub use signature::Signature;
pub(crate) use specimen::Evidence;
use specimen::Specimen;
pub use steering::Steering;
pub(crate) use symptom::{Symptom, float_operands};

use crate::{Case, Error, Finding, Kind, Outcome, Target, Tester};

/// The kernels whose habits are kept. There is no end to those with literals.
const MOST_HABITS: usize = 4_096;

/// Gives a target's runtime.
pub type Opener<'a> = dyn Fn(&Target) -> Result<Box<dyn Runtime>, Error> + 'a;

/// Works out the failures on one target.
pub struct Triage<'a> {
    bench: Bench<'a>,
    open: Option<&'a Opener<'a>>,
    /// The target with `O=0`, if it has levels.
    unoptimised: OnceCell<Option<Target>>,
    steering: Option<&'a Steering>,
    /// Of kernels of one instruction. `None` while they are being tried.
    habits: RefCell<FxHashMap<Kernel, Option<Rc<Habits>>>>,
}

/// One bug that one case met.
#[derive(Clone, Debug)]
pub struct Hit {
    /// The case, by its place in the batch.
    pub place: usize,
    /// Which bug.
    pub signature: Signature,
    /// Which kind of failure.
    pub kind: Kind,
    /// The instructions of the reduced kernel, as the text form spells them.
    pub ops: Vec<String>,
    /// The reduced kernel in one line.
    pub variant: String,
    /// The whole account, if it was asked for.
    pub finding: Option<Finding>,
}

/// A reduced failure, with what its write-up needs.
struct Lead {
    place: usize,
    lane: usize,
    signature: Signature,
    reduction: Reduction,
    setting: Setting,
}

/// Where a failure comes.
enum Setting {
    Alone,
    /// Only among the other kernels of this module.
    InCompany(Company),
    /// It came once, in this module, and not again.
    Unrepeated(Company),
}

/// How good an example a reduced kernel is: the fewer instructions the better, and best in the commonest type.
pub fn example_rank(ops: &[String]) -> (usize, bool) {
    (ops.len(), !ops.iter().any(|op| op.ends_with(".f32")))
}

impl<'a> Triage<'a> {
    /// The triage of what fails on `tester`. Once `interrupted` is set, slow reductions end with the best that they have.
    pub fn new(tester: Tester<'a>, interrupted: &'a AtomicBool) -> Self {
        let (unoptimised, habits) = Default::default();
        Self { bench: Bench::new(tester, interrupted), open: None, unoptimised, steering: None, habits }
    }

    /// The same, but a failure counts only where `old` passes.
    pub fn against(mut self, old: Option<Tester<'a>>) -> Self {
        self.bench.against = old.map(RefCell::new);
        self
    }

    /// The same, but it can ask the target what it gives without optimising.
    pub fn opening(self, open: &'a Opener<'a>) -> Self {
        Self { open: Some(open), ..self }
    }

    /// The same, but it teaches `steering` each kernel that fails its module, and passes over those that it knows.
    pub fn steering(self, steering: &'a Steering) -> Self {
        Self { steering: Some(steering), ..self }
    }

    /// Its tester.
    pub fn tester(&mut self) -> &mut Tester<'a> {
        self.bench.tester.get_mut()
    }

    /// The error that cut the last examination short, if one did. What was found before it is still good.
    pub fn take_error(&mut self) -> Result<(), Error> {
        self.bench.error.take().map_or(Ok(()), Err)
    }

    /// Checks that the old target, if there is one, works at all. A broken one would excuse every failure.
    pub fn check_old(&self) -> Result<(), Error> {
        let Some(mut old) = self.bench.against.as_ref().map(RefCell::borrow_mut) else { return Ok(()) };
        let kernel = Form::new(Op::Xor, Scalar::Unsigned(32)).kernel();
        match old.test(&[Case::new(kernel, Columns::new(1, vec![vec![5], vec![3]]))])?.pop() {
            Some(Outcome::Ran(_, judgement)) if judgement.wrong.is_empty() => Ok(()),
            Some(Outcome::Failed(fault)) => {
                Err(old.target.spec.missing(format!("even one `xor` fails on it: {}", fault.log)))
            }
            _ => Err(old.target.spec.missing("even one `xor` is not right on it")),
        }
    }

    /// Takes from `outcomes` the failures that the old target has too, and returns how many cases no longer fail.
    pub fn discount(&self, batch: &[Case], outcomes: &mut [Outcome]) -> u64 {
        if self.bench.against.is_none() {
            return 0;
        }
        let trials = self.bench.discounted_batch(batch, outcomes.iter().map(Trial::from).collect());
        let failed = outcomes.iter_mut().zip(trials).zip(batch).filter(|((outcome, _), _)| outcome.is_failure());
        let is_inherited = failed.map(|((outcome, trial), case)| {
            match (&mut *outcome, trial) {
                (Outcome::Ran(_, judgement), Trial::Ran(_, wrong)) => judgement.wrong = wrong,
                (Outcome::Ran(_, judgement), _) => judgement.wrong.clear(),
                (_, Trial::Failed(fault)) if !self.bench.is_old_fault(&case.kernel, &fault) => {}
                _ => *outcome = Outcome::Skipped,
            }
            !outcome.is_failure()
        });
        is_inherited.map(u64::from).sum()
    }

    /// The bugs that each case of a `batch` met. Of each bug, the best example that `is_wanted` is written up.
    pub fn examine(&self, batch: &[Case], outcomes: &[Outcome], is_wanted: impl Fn(&Hit) -> bool) -> Vec<Hit> {
        if self.habits.borrow().len() > MOST_HABITS {
            self.habits.take();
        }
        self.bench.batch_size.set(batch.len());
        let failures = outcomes.iter().enumerate().filter(|(_, outcome)| outcome.is_failure());
        let (faults, wrong): (Vec<_>, Vec<_>) =
            failures.partition(|(_, outcome)| matches!(outcome, Outcome::Failed(_)));
        let investigations = wrong.into_iter().map(|(place, outcome)| self.investigate(batch, place, outcome.into()));
        let mut leads = self.bench.finish(join_all(investigations)).into_iter().flatten().collect_vec();
        leads.extend(
            faults.into_iter().flat_map(|(place, outcome)| self.investigate_fault(batch, place, &outcome.into())),
        );

        let hits = leads.iter().map(|lead| (lead, lead.hit()));
        let hits = hits.sorted_by_cached_key(|(_, hit)| (example_rank(&hit.ops), hit.place, hit.variant.clone()));
        let mut written = HashSet::new();
        let hits = hits.unique_by(|(_, hit)| (hit.place, hit.signature.id.clone())).map(|(lead, hit)| {
            let is_wanted = is_wanted(&hit) && written.insert(hit.signature.id.clone());
            async move {
                let hit = if is_wanted { self.write_up(batch, &outcomes[lead.place], lead).await } else { hit };
                (&lead.signature.id, hit)
            }
        });
        let hits = self.bench.finish(join_all(hits));

        // A write-up may find that its example is another bug. Those that it stood for go with it.
        let examples = hits.iter().filter(|(_, hit)| hit.finding.is_some());
        let names: FxHashMap<_, _> = examples.map(|(id, hit)| (*id, hit.signature.clone())).collect();
        let renamed = |(id, hit): (_, Hit)| Hit { signature: names.get(id).cloned().unwrap_or(hit.signature), ..hit };
        hits.into_iter().map(renamed).collect()
    }

    async fn investigate(&self, batch: &[Case], place: usize, trial: Trial) -> Vec<Lead> {
        let parts = locate::locate(&self.bench, &batch[place], trial.clone()).await;
        if parts.is_empty() {
            return Vec::from_iter(self.among_neighbours(batch, place, &trial));
        }
        let lead = async |(lane, part)| self.name(place, lane, reduce(&self.bench, part).await).await;
        join_all(parts.into_iter().map(lead)).await
    }

    async fn name(&self, place: usize, lane: usize, reduction: Reduction) -> Lead {
        Lead { place, lane, signature: self.signature(&reduction).await, reduction, setting: Setting::Alone }
    }

    /// The lead of a failure of which no part fails alone. The whole kernel may, as when a driver leaves a value unset.
    fn among_neighbours(&self, batch: &[Case], place: usize, trial: &Trial) -> Option<Lead> {
        let specimen = Specimen::first(&batch[place], trial, self.bench.target.rules)?;
        let (places, lane) = match trial {
            Trial::Failed(fault) => (fault.module.clone(), 0),
            Trial::Ran(_, wrong) => ((0..batch.len()).collect(), wrong.first()?.lane),
            Trial::NotRun => return None,
        };
        let on_lane = |&at: &usize| batch[at].on_lanes((lane..batch[at].inputs.lanes()).take(1));
        let company =
            Company { cases: places.iter().map(on_lane).collect(), at: places.iter().position(|&at| at == place)? };
        if specimen.mismatch().is_some() {
            let own = &company.cases[company.at];
            if let Some(alone) = Specimen::first(own, &self.bench.alone(own), self.bench.target.rules) {
                let (signature, reduction) = (Signature::unreduced(&alone.evidence), alone.into());
                return Some(Lead { place, lane, signature, reduction, setting: Setting::Alone });
            }
        }
        let is_repeated = places.len() > 1 && company.fails_like(&self.bench, &specimen);
        let (signature, setting) = match specimen.kind() {
            _ if is_repeated => (Signature::in_company(&specimen.evidence), Setting::InCompany(company)),
            // A machine that stalls for a while is no bug in a compiler.
            Kind::Hang if !self.bench.is_interrupted() => return None,
            _ => (Signature::unrepeated(&specimen.evidence), Setting::Unrepeated(company)),
        };
        Some(Lead { place, lane, signature, reduction: specimen.into(), setting })
    }
}

impl Lead {
    fn is_alone(&self) -> bool {
        matches!(self.setting, Setting::Alone)
    }

    fn hit(&self) -> Hit {
        const MOST_LINES: usize = 6;
        let shown = self.reduction.shortest();
        let kernel = &shown.case.kernel;
        let flushed = kernel.ftz.iter().map(|&format| format!("ftz({})", kernels::Type::from(format)));
        let variant = match kernel.body.len() {
            length if length > MOST_LINES || !self.is_alone() => format!("{length} instructions"),
            0 => kernel.params.iter().join(", "),
            _ => {
                let lines = flushed.chain(kernel.instructions().map(|(value, step)| kernel.line(value, step)));
                let results = kernel.results.iter().map(|&result| kernel.name_of(result)).join(", ");
                lines.chain((kernel.results.len() > 1).then(|| format!("return {results}"))).join("; ")
            }
        };
        let ops = kernel.body.iter().map(|instruction| kernel.mnemonic(instruction)).collect();
        Hit { place: self.place, signature: self.signature.clone(), kind: shown.kind(), ops, variant, finding: None }
    }
}

impl Outcome {
    /// Whether it is a wrong result, a crash, a hang or a rejection.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_)) || matches!(self, Self::Ran(_, judgement) if !judgement.wrong.is_empty())
    }
}
