//! Trying candidates for many reductions at once.
//!
//! A module has a high fixed cost, and the repeats of one bug ask for the same few kernels. So each reduction is an
//! `async` function that waits here for its candidates, and those of all reductions share a module, each kernel once.

use std::{
    cell::{Cell, RefCell},
    pin::pin,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    task::{Context, Poll, Waker},
};

use futures_channel::oneshot;
use itertools::Itertools;
use kernels::{Columns, Kernel};
use reference::Place;
use rustc_hash::FxHashMap;

use super::gist::is_same_fault;
use crate::{Case, Error, Fault, Kind, Outcome, Target, Tester};

/// What became of a candidate.
#[derive(Clone, Debug)]
pub enum Trial {
    /// It gave these outputs, which are wrong in these places, in order.
    Ran(Columns, Vec<Place>),
    Failed(Fault),
    NotRun,
}

/// Which wrong results are put down to the old target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inherits {
    /// All that are wrong there too.
    AnyWrong,
    /// Only those with the same bits there. Else a reduction would keep whatever hides the old target's own bug.
    SameBits,
}

impl Trial {
    pub fn is_failure(&self) -> bool {
        self.is_fault() || matches!(self, Self::Ran(_, wrong) if !wrong.is_empty())
    }

    fn is_fault(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    /// The trial of some of its lanes.
    fn slice(&self, lanes: std::ops::Range<usize>) -> Self {
        let Self::Ran(outputs, wrong) = self else { return self.clone() };
        let [from, to] = [lanes.start, lanes.end].map(|lane| wrong.partition_point(|place| place.lane < lane));
        let wrong = wrong[from..to].iter().map(|place| Place { lane: place.lane - lanes.start, ..*place }).collect();
        Self::Ran(outputs.slice(lanes), wrong)
    }

    /// What is left of a failure once what it inherits from `old` is taken away.
    fn beyond(self, old: &Self, inherits: Inherits) -> Self {
        match (self, old) {
            (Self::Ran(outputs, mut wrong), Self::Ran(before, also)) => {
                let is_same = |&Place { lane, column }: &Place| outputs[column][lane] == before[column][lane];
                wrong.retain(|place| {
                    also.binary_search(place).is_err() || inherits == Inherits::SameBits && !is_same(place)
                });
                Self::Ran(outputs, wrong)
            }
            // What the old target cannot try, it does not excuse.
            (failed, Self::Ran(..) | Self::NotRun) => failed,
            _ => Self::NotRun,
        }
    }
}

impl From<&Outcome> for Trial {
    fn from(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Ran(outputs, judgement) => Self::Ran(outputs.clone(), judgement.wrong.clone()),
            Outcome::Failed(fault) => Self::Failed(fault.clone()),
            _ => Self::NotRun,
        }
    }
}

type Request = (Vec<Case>, oneshot::Sender<Vec<Trial>>);

/// A target, and the candidates that wait for it.
pub struct Bench<'a> {
    pub target: &'a Target,
    pub tester: RefCell<Tester<'a>>,
    /// The target on which a candidate must pass, for its failure to count.
    pub against: Option<RefCell<Tester<'a>>>,
    /// The size of the batch that is being examined. The target is taken to cope with modules as large.
    pub batch_size: Cell<usize>,
    interrupted: &'a AtomicBool,
    waiting: RefCell<Vec<Request>>,
    /// After an error nothing more is run, so that each reduction ends with the best that it has.
    pub error: RefCell<Option<Error>>,
}

impl<'a> Bench<'a> {
    pub fn new(tester: Tester<'a>, interrupted: &'a AtomicBool) -> Self {
        let (batch_size, waiting, error) = Default::default();
        Self { target: tester.target, tester: tester.into(), against: None, batch_size, interrupted, waiting, error }
    }

    /// Whether work that can be slow should end with the best that it has.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed) || self.error.borrow().is_some()
    }

    /// Does `work`, and tries whatever it waits for.
    pub fn finish<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => return result,
                Poll::Pending => self.answer(self.waiting.take()),
            }
        }
    }

    /// Tries `cases` among the candidates of other reductions.
    pub async fn shared(&self, cases: Vec<Case>) -> Vec<Trial> {
        if cases.is_empty() { Vec::new() } else { self.in_next_round(cases).await }
    }

    /// The same, but it waits for the other reductions' candidates even if it has none.
    pub async fn in_next_round(&self, cases: Vec<Case>) -> Vec<Trial> {
        let (sender, trials) = oneshot::channel();
        self.waiting.borrow_mut().push((cases, sender));
        trials.await.unwrap_or_default()
    }

    /// Tries `cases` now, as one module.
    pub fn apart(&self, cases: &[Case]) -> Vec<Trial> {
        self.discounted(cases, self.run(&self.tester, cases), Inherits::SameBits)
    }

    /// Tries `case` now, in a module of its own.
    pub fn alone(&self, case: &Case) -> Trial {
        self.apart(std::slice::from_ref(case)).pop().unwrap_or(Trial::NotRun)
    }

    /// The `trials` of `cases`, less the failures that the old target has too.
    fn discounted(&self, cases: &[Case], mut trials: Vec<Trial>, inherits: Inherits) -> Vec<Trial> {
        let Some(against) = &self.against else { return trials };
        let failing = trials.iter().positions(Trial::is_failure).collect_vec();
        let old = self.run(against, &failing.iter().map(|&at| cases[at].clone()).collect_vec());
        for (at, old) in failing.into_iter().zip(old) {
            trials[at] = std::mem::replace(&mut trials[at], Trial::NotRun).beyond(&old, inherits);
        }
        trials
    }

    /// The same for a whole `batch`. What is left is then tried there among all of it, as a failure may need its
    /// neighbours on both targets.
    pub fn discounted_batch(&self, batch: &[Case], trials: Vec<Trial>) -> Vec<Trial> {
        let is_whole = trials.iter().all(Trial::is_failure);
        let trials = self.discounted(batch, trials, Inherits::AnyWrong);
        match self.against.as_ref().filter(|_| !is_whole && trials.iter().any(Trial::is_failure)) {
            Some(against) => {
                let both = trials.into_iter().zip(self.run(against, batch));
                both.map(|(trial, old)| trial.beyond(&old, Inherits::AnyWrong)).collect()
            }
            None => trials,
        }
    }

    /// Whether the `fault` of `kernel` comes of an instruction that fails the old target too, when that has to compile
    /// it. A change then only stopped that instruction from being folded away.
    pub fn is_old_fault(&self, kernel: &Kernel, fault: &Fault) -> bool {
        let Some(against) = self.against.as_ref().filter(|_| fault.kind != Kind::Hang) else { return false };
        let on_zeros = |part: Kernel| Case::from(Case::new(part, Columns::empty(0)).example());
        let singles = kernel.instructions().map(|(value, _)| (kernel.single(value).kernel, value)).collect_vec();
        let distinct = singles.iter().map(|single| &single.0).unique().collect_vec();
        let trials = self.run(against, &distinct.iter().map(|&single| on_zeros(single.clone())).collect_vec());
        if !trials.iter().any(|trial| matches!(trial, Trial::Failed(other) if is_same_fault(other, fault))) {
            return false;
        }
        let fails = |single| distinct.iter().zip(&trials).any(|(&other, trial)| other == single && trial.is_fault());
        let old = singles.iter().filter(|single| fails(&single.0)).map(|single| single.1).collect_vec();
        // An old fault may hide a new one, so the rest must compile.
        let feeders = old.iter().filter_map(|&value| kernel.definition(value)).flat_map(|step| step.inputs());
        let results = kernel.results.iter().copied().chain(feeders).unique().collect_vec();
        let rest = on_zeros(kernel.piece(&results, |value| !old.contains(&value)).kernel);
        !self.alone(&rest).is_fault()
    }

    /// Asks the target's tester something else.
    pub fn ask<T>(&self, question: impl FnOnce(&mut Tester<'a>) -> Result<T, Error>) -> Option<T> {
        self.unless_failed(|| question(&mut self.tester.borrow_mut()))
    }

    fn run(&self, tester: &RefCell<Tester>, cases: &[Case]) -> Vec<Trial> {
        let outcomes = self.unless_failed(|| tester.borrow_mut().test(cases));
        outcomes.map_or_else(|| vec![Trial::NotRun; cases.len()], |outcomes| outcomes.iter().map(Trial::from).collect())
    }

    fn unless_failed<T>(&self, action: impl FnOnce() -> Result<T, Error>) -> Option<T> {
        let has_failed = self.error.borrow().is_some();
        (!has_failed).then(action)?.map_err(|cause| self.error.replace(Some(cause))).ok()
    }

    fn answer(&self, requests: Vec<Request>) {
        let (mut merged, mut numbers) = (Vec::<Case>::new(), FxHashMap::<Kernel, usize>::default());
        let mut merge = |case: Case| {
            let lanes = case.inputs.lanes();
            let Some(&number) = numbers.get(&case.kernel).filter(|&&number| merged[number].written == case.written)
            else {
                numbers.insert(case.kernel.clone(), merged.len());
                merged.push(case);
                return (merged.len() - 1, 0..lanes);
            };
            let start = merged[number].inputs.lanes();
            merged[number].inputs.append(case.inputs);
            (number, start..start + lanes)
        };
        let places = requests
            .into_iter()
            .map(|(cases, sender)| (cases.into_iter().map(&mut merge).collect_vec(), sender))
            .collect_vec();

        // Every kernel of a module runs on as many lanes as its widest has.
        let (order, merged): (Vec<_>, Vec<_>) =
            merged.into_iter().enumerate().sorted_by_key(|(_, case)| case.inputs.lanes()).unzip();
        let (mut trials, mut rest) = (Vec::new(), &merged[..]);
        let most = self.batch_size.get().max(self.target.usual_batch()) * Case::USUAL_WEIGHT;
        while !rest.is_empty() {
            let weights = rest.iter().scan(0, |weight, case| Some(std::mem::replace(weight, *weight + case.weight())));
            let (module, later) = rest.split_at(weights.take_while(|&weight| weight < most).count());
            trials.extend(self.apart(module));
            rest = later;
        }
        let trials = order.into_iter().zip(trials).sorted_by_key(|trial| trial.0).map(|trial| trial.1).collect_vec();
        for (places, sender) in places {
            _ = sender.send(places.into_iter().map(|(number, lanes)| trials[number].slice(lanes)).collect());
        }
    }
}
