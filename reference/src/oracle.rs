//! Judging a device's results: columns first, and sets for the lanes that are left.

use std::borrow::Cow;

use itertools::Itertools;
use kernels::{Columns, Constant, Kernel, Op};

use crate::{
    Freedom, Rules, Tally, Verdict, estimate,
    exact::Sets,
    scalarise::{Scalarised, scalarise},
    trace::{Change, Habit, Trace},
};

/// Lanes are taken this many at a time, so that a kernel's columns stay in the cache.
const TILE: usize = 1_024;

/// The judge of one kernel.
pub struct Oracle<'a> {
    original: &'a Kernel,
    pub(crate) scalar: Scalarised,
    pub(crate) rules: Rules,
}

/// One element of one result in one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

impl<'a> Oracle<'a> {
    /// The judge of `kernel` under `rules`.
    pub fn new(kernel: &'a Kernel, rules: impl Into<Rules>) -> Self {
        Self { original: kernel, scalar: scalarise(kernel), rules: rules.into() }
    }

    pub(crate) fn preferred(&self) -> Vec<Habit> {
        vec![Habit::default(); self.scalar.kernel.body.len()]
    }

    pub(crate) fn trace<'t>(&'t self, habits: &[Habit], inputs: &'t Columns) -> Trace<'t> {
        Trace::new(&self.scalar.kernel, &self.rules, habits, inputs)
    }

    /// The preferred results.
    pub fn evaluate(&self, inputs: &Columns) -> Columns {
        let mut results = Columns::empty(self.scalar.kernel.results.len());
        tiles(inputs).for_each(|tile| results.append(self.trace(&self.preferred(), &tile).results()));
        results
    }

    /// The preferred value of each parameter and instruction, for one input.
    pub fn values(&self, inputs: &[Constant]) -> Vec<Constant> {
        let inputs = Columns::single(inputs);
        let trace = self.trace(&self.preferred(), &inputs);
        let value = |(at, elements): (usize, &Vec<_>)| {
            Constant::from_fn(self.original.type_of(kernels::Value(at)), |element| trace.bits(elements[element])[0])
        };
        self.scalar.elements.iter().enumerate().map(value).collect()
    }

    /// The exact judge's verdict on each output of one lane.
    pub fn verdicts(&self, inputs: &[u64], outputs: &[u64]) -> Vec<Verdict> {
        let sets = Sets::new(&self.scalar.kernel, &self.rules, inputs);
        self.scalar.kernel.results.iter().zip(outputs).map(|(&result, &bits)| sets.verdict(result, bits)).collect()
    }

    /// Judges every output of every lane.
    pub fn judge(&self, inputs: &Columns, outputs: &Columns) -> Judgement {
        let mut judgement = Judgement::default();
        for (at, (inputs, outputs)) in tiles(inputs).zip(tiles(outputs)).enumerate() {
            let mut open = self.settle_by_habit(&inputs, &outputs, &mut judgement.tally);
            open.sort_unstable();
            for places in open.chunk_by(|a, b| a.lane == b.lane) {
                let lane = places[0].lane;
                let verdicts = self.verdicts(&inputs.row(lane), &outputs.row(lane));
                judgement.tally.slow_lanes += 1;
                for &Place { column, .. } in places {
                    judgement.tally.count(verdicts[column]);
                    judgement.wrong.extend(
                        (verdicts[column] == Verdict::Wrong).then_some(Place { lane: at * TILE + lane, column }),
                    );
                }
            }
        }
        judgement.tally.lanes = inputs.lanes() as u64;
        judgement
    }

    /// The fast path: counts the results that some one legal execution explains, and returns the others.
    ///
    /// A device settles each freedom the same way in most lanes. So this starts from the preferred execution, tries one
    /// change of habit after another on the lanes that are left, and keeps each change that explains something.
    fn settle_by_habit(&self, inputs: &Columns, outputs: &Columns, tally: &mut Tally) -> Vec<Place> {
        let mut habits = self.preferred();
        let mut open = self.compare(&habits, inputs, outputs, |_| true, |verdict| tally.count(verdict));
        let changes = if open.is_empty() { Vec::new() } else { Change::all(&self.scalar.kernel, &self.rules) };
        for change in changes {
            let lanes = open.iter().map(|place| place.lane).sorted_unstable().dedup().collect_vec();
            if lanes.is_empty() {
                break;
            }
            open.sort_unstable();
            let mut changed = habits.clone();
            change.apply(&mut changed);
            let (inputs, outputs) = (inputs.gather(lanes.iter().copied()), outputs.gather(lanes.iter().copied()));
            let in_tile = |place: Place| Place { lane: lanes[place.lane], ..place };
            let is_open = |place| open.binary_search(&in_tile(place)).is_ok();
            let count = |verdict: Verdict| tally.count(verdict.max(Verdict::Allowed(change.freedom())));
            let left = self.compare(&changed, &inputs, &outputs, is_open, count);
            if left.len() < open.len() {
                habits = changed;
            }
            open = left.into_iter().map(in_tile).collect();
        }
        open
    }

    /// Compares the `wanted` outputs with one execution. Reports those that it explains, and returns the others.
    fn compare(
        &self,
        habits: &[Habit],
        inputs: &Columns,
        outputs: &Columns,
        wanted: impl Fn(Place) -> bool,
        mut report: impl FnMut(Verdict),
    ) -> Vec<Place> {
        let kernel = &self.scalar.kernel;
        let trace = self.trace(habits, inputs);
        let unjudged = trace.unjudged();
        let free = std::cell::LazyCell::new(|| trace.free_bits());
        let mut open = Vec::new();
        for (column, &result) in kernel.results.iter().enumerate() {
            let (expected, obtained) = (trace.bits(result), &outputs[column]);
            let (format, definition) = (kernel.type_of(result).scalar.format(), kernel.definition(result));
            let bounded = definition.filter(|source| self.rules.language.is_estimate(source.form)).map(|source| {
                trace.with_operands(source, |operands| estimate::judge(source.form, &self.rules, operands, obtained))
            });
            let passing = match definition {
                Some(source) if source.form.op == Op::Canonicalize => Freedom::CanonicalizeFolded,
                _ => Freedom::SnanPasses,
            };
            for lane in (0..inputs.lanes()).filter(|&lane| wanted(Place { lane, column })) {
                let (bits, difference) = (obtained[lane], obtained[lane] ^ expected[lane]);
                let listed = match format {
                    _ if difference == 0 => Verdict::Exact,
                    _ if difference & !free[result.0][lane] != 0 => Verdict::Wrong,
                    Some(format) if format.is_infinite(bits) => Verdict::Wrong,
                    Some(format) if format.is_signalling(bits) && difference & format.quiet_bit() != 0 => {
                        Verdict::Allowed(passing)
                    }
                    _ => Verdict::Allowed(Freedom::NanBits),
                };
                let verdict = match &bounded {
                    _ if unjudged[result.0].as_ref().is_some_and(|lanes| lanes[lane] != 0) => Verdict::Unjudged,
                    Some(bounded) => bounded[lane].of_estimate(listed, &self.rules),
                    None => listed,
                };
                if verdict == Verdict::Wrong { open.push(Place { lane, column }) } else { report(verdict) }
            }
        }
        open
    }
}

fn tiles(columns: &Columns) -> impl Iterator<Item = Cow<'_, Columns>> {
    let lanes = columns.lanes();
    (0..lanes).step_by(TILE).map(move |start| match lanes {
        ..=TILE => Cow::Borrowed(columns),
        _ => Cow::Owned(columns.gather(start..lanes.min(start + TILE))),
    })
}
