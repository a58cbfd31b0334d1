//! Judging a device's results: columns first, and sets for the lanes that are left.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use itertools::Itertools;
use kernels::{Columns, Constant, Kernel, Value};

use crate::{
    Rules, Tally, Verdict, comparison,
    definite::Definite,
    exact::Sets,
    habit::Habit,
    lanes::{column, update1},
    scalarise::{Scalarised, scalarise},
    trace::Run,
};

/// Lanes are taken this many at a time, so that a kernel's columns stay in the cache.
const TILE: usize = 1_024;
const _: () = assert!(TILE <= comparison::MAX_LANES);

/// The judge of one kernel.
pub struct Oracle<'a> {
    pub(crate) original: &'a Kernel,
    pub(crate) scalar: Scalarised,
    pub(crate) rules: Rules,
    /// The rules of each scalar instruction.
    pub(crate) each: Vec<Rules>,
    /// The habits of the preferred execution.
    pub(crate) preferred: Vec<Habit>,
}

/// One element of one result in one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// The lane.
    pub lane: usize,
    /// The output column.
    pub column: usize,
}

/// What the oracle made of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    /// How many results got each verdict.
    pub tally: Tally,
    /// The wrong results, in order.
    pub wrong: Vec<Place>,
    /// The unjudged results, in no order.
    pub unjudged: Vec<Place>,
}

impl Judgement {
    /// Makes unjudged the wrong results that are excused.
    pub fn withdraw(&mut self, is_excused: impl Fn(&Place) -> bool) {
        for place in self.wrong.extract_if(.., |place| is_excused(place)) {
            self.unjudged.push(place);
            (self.tally.wrong, self.tally.unjudged) = (self.tally.wrong - 1, self.tally.unjudged + 1);
        }
    }

    fn record(&mut self, first_lane: usize, place: Place, verdict: Verdict) {
        let place = Place { lane: first_lane + place.lane, ..place };
        self.tally.count(verdict, 1);
        match verdict {
            Verdict::Wrong => self.wrong.push(place),
            Verdict::Unjudged => self.unjudged.push(place),
            Verdict::Exact | Verdict::Allowed(_) => {}
        }
    }
}

impl<'a> Oracle<'a> {
    /// The judge of `kernel` under `rules`.
    pub fn new(kernel: &'a Kernel, rules: impl Into<Rules>) -> Self {
        let rules: Rules = rules.into();
        let scalar = scalarise(kernel, rules.language);
        let preferred = vec![Habit::default(); scalar.kernel.body.len()];
        Self { original: kernel, each: rules.of_each(&scalar.kernel), preferred, scalar, rules }
    }

    pub(crate) fn run<'t>(&'t self, habits: &'t [Habit], inputs: &'t Columns) -> Run<'t> {
        Run { kernel: &self.scalar.kernel, rules: &self.rules, habits, inputs }
    }

    /// The preferred results.
    pub fn evaluate(&self, inputs: &Columns) -> Columns {
        let mut results = Columns::empty(self.scalar.kernel.results.len());
        tiles(inputs).for_each(|tile| results.append(self.run(&self.preferred, &tile).results()));
        results
    }

    /// For each lane, how many outputs are poison or follow from an estimate, in the preferred execution.
    pub fn unjudged_outputs(&self, inputs: &Columns) -> Vec<u64> {
        let of_tile = |tile: Cow<Columns>| {
            column(tile.lanes(), |counts| {
                let mut add = |lanes: &[u64]| update1(counts, lanes, |count, lane| count + lane);
                self.run(&self.preferred, &tile).with_unjudged(|_, _, lanes| lanes.map(&mut add));
            })
        };
        tiles(inputs).flat_map(of_tile).collect()
    }

    /// The preferred value of each parameter and instruction, for one input.
    pub fn values(&self, inputs: &[Constant]) -> Vec<Constant> {
        let inputs = Columns::single(inputs);
        let trace = self.run(&self.preferred, &inputs).trace();
        let value = |(at, elements): (usize, &Vec<_>)| {
            Constant::from_fn(self.original.type_of(Value(at)), |element| trace.bits(elements[element])[0])
        };
        self.scalar.elements.iter().enumerate().map(value).collect()
    }

    /// The exact judge's verdict on each output of one lane.
    pub fn verdicts(&self, inputs: &[u64], outputs: &[u64]) -> Vec<Verdict> {
        let sets = Sets::new(&self.scalar.kernel, &self.rules, &self.each, inputs);
        self.scalar.kernel.results.iter().zip(outputs).map(|(&result, &bits)| sets.verdict(result, bits)).collect()
    }

    /// Judges every output of every lane.
    pub fn judge(&self, inputs: &Columns, outputs: &Columns) -> Judgement {
        let mut judgement = Judgement::default();
        for ((inputs, outputs), at) in tiles(inputs).zip(tiles(outputs)).zip((0..).step_by(TILE)) {
            let mut open = Vec::new();
            for (column, comparison) in self.run(&self.preferred, &inputs).compare(&outputs).iter().enumerate() {
                let others = comparison.count_everyday(inputs.lanes(), |verdict, n| judgement.tally.count(verdict, n));
                for lane in others {
                    match comparison.verdict(lane) {
                        Verdict::Wrong => open.push(Place { lane, column }),
                        verdict => judgement.record(at, Place { lane, column }, verdict),
                    }
                }
            }
            open.sort_unstable();
            self.settle_by_habit(&inputs, &outputs, &mut open, |place, verdict| judgement.record(at, place, verdict));
            judgement.tally.slow_lanes +=
                self.settle_exactly(&inputs, &outputs, &open, |place, verdict| judgement.record(at, place, verdict));
        }
        judgement.tally.lanes = inputs.lanes() as u64;
        judgement
    }

    /// Makes unjudged the results that are wrong only because the code that the device was given, and not the device,
    /// took a denied freedom. `given` returns that code and its inputs.
    pub fn excuse<'k>(
        &self,
        judgement: &mut Judgement,
        inputs: &Columns,
        outputs: &Columns,
        given: impl FnOnce() -> (&'k Kernel, Columns),
    ) {
        if self.rules.denied.is_empty() || judgement.wrong.is_empty() {
            return;
        }
        let (kernel, its_inputs) = given();
        let as_given = Oracle::new(kernel, self.rules).judge(&its_inputs, outputs);
        let illegal = Oracle::new(self.original, self.rules.language).judge(inputs, outputs).wrong;
        let blamed: HashSet<_> = illegal.into_iter().chain(as_given.wrong).chain(as_given.unjudged).collect();
        judgement.withdraw(|place| !blamed.contains(place));
    }

    /// Reports the exact judge's verdict on each of the sorted places that are `open`, and counts their lanes.
    fn settle_exactly(
        &self,
        inputs: &Columns,
        outputs: &Columns,
        open: &[Place],
        mut report: impl FnMut(Place, Verdict),
    ) -> u64 {
        if open.is_empty() {
            return 0;
        }
        let (kernel, inputs) = (&self.scalar.kernel, inputs.gather(lanes_of(open).into_iter()));
        let (preferred, mut slices) = (self.run(&self.preferred, &inputs).trace(), HashMap::new());
        for (row, places) in open.chunk_by(|a, b| a.lane == b.lane).enumerate() {
            let (lane, results) =
                (places[0].lane, places.iter().map(|place| kernel.results[place.column]).collect_vec());
            let wanted = slices.entry(results).or_insert_with_key(|results| {
                let definite = |value: Value| {
                    let at = value.0 - kernel.params.len();
                    (value, Definite::of(kernel.body[at].form, &self.each[at]))
                };
                kernel.slice(results, |_| true).into_iter().map(definite).collect_vec()
            });
            let sets = Sets::only(kernel, &self.rules, &self.each, wanted, |value| preferred.bits(value)[row]);
            places.iter().for_each(|&place| {
                report(place, sets.verdict(kernel.results[place.column], outputs[place.column][lane]))
            });
        }
        inputs.lanes() as u64
    }
}

/// The lanes of some sorted places.
pub(crate) fn lanes_of(places: &[Place]) -> Vec<usize> {
    places.iter().map(|place| place.lane).dedup().collect()
}

fn tiles(columns: &Columns) -> impl Iterator<Item = Cow<'_, Columns>> {
    let lanes = columns.lanes();
    (0..lanes).step_by(TILE).map(move |start| match lanes {
        ..=TILE => Cow::Borrowed(columns),
        _ => Cow::Owned(columns.slice(start..lanes.min(start + TILE))),
    })
}
