//! Finding the instructions of a kernel that fail, however many bugs it meets.
//!
//! Each instruction is tried alone, on the operands that it should have had, and then in ever larger groups. Those that
//! fail are cut out, and the rest of the kernel runs again. So one bug hides no other, and a repeat costs two modules.

use std::{borrow::Cow, collections::BTreeSet};

use itertools::Itertools;
use kernels::{Columns, Constant, Kernel, Type, Value, shrink::Piece};
use reference::{Oracle, Place, Rules};

use super::{
    bench::{Bench, Trial},
    specimen::Specimen,
    symptom::Symptom,
};
use crate::Case;

/// The most wrong lanes that pieces are tried on at a time.
const SAMPLE: usize = 32;
/// How often a kernel is run again without the culprits so far.
const MOST_PASSES: usize = 8;
/// The largest groups that are tried, by their reach back from their last instruction.
const DEEPEST: usize = 3;
/// Up to this many instructions, all the groups cost less than the modules that would try them a size at a time.
const FEW: usize = 6;

/// What one pass over a kernel found.
#[derive(Default)]
struct Pass {
    /// Each with the lane that it came from.
    specimens: Vec<(usize, Specimen)>,
    /// What to cut out: the last instruction of each group that failed.
    culprits: BTreeSet<Value>,
}

/// A small failing part of `case` for each bug that its `trial` shows, with the lane that it came from. There is none
/// if the case does not fail alone.
pub async fn locate(bench: &Bench<'_>, case: &Case, mut trial: Trial) -> Vec<(usize, Specimen)> {
    let (mut case, mut origins, mut specimens) =
        (Cow::Borrowed(case), (0..case.inputs.lanes().max(1)).collect_vec(), Vec::new());
    for _ in 0..MOST_PASSES {
        let (pass, results, lanes) = match &trial {
            Trial::Ran(outputs, wrong) if !wrong.is_empty() => {
                let pass = among_wrong_results(bench, &case, outputs, wrong).await;
                (pass, results_at(&case.kernel, wrong), wrong.iter().map(|place| place.lane).dedup().collect_vec())
            }
            Trial::Failed(fault) if fault.module.len() == 1 => (
                in_failed_kernel(bench, &case, &trial),
                case.kernel.results.clone(),
                (0..case.inputs.lanes()).collect(),
            ),
            _ => break,
        };
        specimens.extend(pass.specimens.into_iter().map(|(lane, specimen)| (origins[lane], specimen)));
        // What feeds a culprit may be wrong too, and no result would show that any more.
        let feeders =
            pass.culprits.iter().filter_map(|&culprit| case.kernel.definition(culprit)).flat_map(|step| step.inputs());
        let is_open = |value: &Value| !pass.culprits.contains(value) && case.kernel.definition(*value).is_some();
        let results = results.into_iter().chain(feeders).filter(is_open).unique().collect_vec();
        let rest = case.kernel.piece(&results, |value| !pass.culprits.contains(&value));
        if pass.culprits.is_empty() || rest.kernel.body.is_empty() {
            break;
        }
        case = Cow::Owned(Values::new(&case.on_lanes(lanes.iter().copied()), bench.target.rules).case(rest));
        origins = lanes.iter().map(|&lane| origins[lane]).pad_using(1, |_| 0).collect();
        trial = match trial {
            Trial::Failed(_) if bench.is_interrupted() => break,
            Trial::Failed(_) => bench.alone(&case),
            _ => bench.shared(vec![Case::clone(&case)]).await.pop().unwrap_or(Trial::NotRun),
        };
    }
    specimens
}

/// The results that have a wrong place.
fn results_at(kernel: &Kernel, wrong: &[Place]) -> Vec<Value> {
    let by_column =
        kernel.results.iter().flat_map(|&result| vec![result; kernel.type_of(result).elements()]).collect_vec();
    wrong.iter().map(|place| by_column[place.column]).sorted().dedup().collect()
}

async fn among_wrong_results(bench: &Bench<'_>, case: &Case, outputs: &Columns, wrong: &[Place]) -> Pass {
    let (kernel, rules, mut pass) = (&case.kernel, bench.target.rules, Pass::default());
    let mut open = sample(case, outputs, wrong, rules);
    let depths = (0..=DEEPEST + 1).collect_vec();
    for depths in depths.chunks(if kernel.body.len() <= FEW { depths.len() } else { 1 }) {
        let lanes = open.iter().map(|place| place.lane).sorted().dedup().collect_vec();
        let values = Values::new(&case.on_lanes(lanes.iter().copied()), rules);
        let folded = kernel.with_constants_folded(|value| values.first(value, kernel.type_of(value)));
        let slice = kernel.slice(&results_at(kernel, &open), |_| true);
        let groups = depths.iter().flat_map(|&depth| groups(kernel, &slice, depth)).collect_vec();
        let pieces = groups
            .iter()
            .map(|group| values.case(folded.piece(&group[..1], |value| group.contains(&value))))
            .collect_vec();
        let mut explained = BTreeSet::new();
        for ((group, piece), trial) in groups.iter().zip(&pieces).zip(bench.shared(pieces.clone()).await) {
            let Trial::Ran(outputs, mut wrong) = trial else { continue };
            // Groups overlap, so that several would show one bug.
            wrong.retain(|place| group.len() == 1 || !explained.contains(&lanes[place.lane]));
            if !wrong.is_empty() {
                let firsts =
                    wrong.iter().zip(Symptom::of_each(piece, &outputs, &wrong, rules)).unique_by(|first| first.1);
                pass.specimens
                    .extend(firsts.map(|(&place, _)| (lanes[place.lane], Specimen::at(piece, &outputs, place, rules))));
                pass.culprits.insert(group[0]);
                explained.extend(wrong.iter().map(|place| lanes[place.lane]));
            }
        }
        open.retain(|place| !explained.contains(&place.lane));
        if open.is_empty() {
            return pass;
        }
    }
    let whole = case.on_lanes(open[0].lane..open[0].lane + 1);
    let trial = bench.alone(&whole);
    if let Some(specimen) = Specimen::first(&whole, &trial, rules) {
        pass.specimens.push((open[0].lane, specimen));
        let shown = results_at(kernel, if let Trial::Ran(_, wrong) = &trial { &wrong[..1] } else { &open[..1] });
        // The fault may be anywhere on the way to that result, and each later value would show it again. But a second
        // fault may need some of that way too.
        let is_one_fault = pass.culprits.is_empty()
            && results_at(kernel, &open) == shown
            && Symptom::of_each(case, outputs, &open, rules).iter().all_equal();
        pass.culprits.extend(if is_one_fault { kernel.slice(&shown, |_| true) } else { shown });
    }
    pass
}

/// Some of the `wrong` places, with every symptom of every result among them.
fn sample(case: &Case, outputs: &Columns, wrong: &[Place], rules: Rules) -> Vec<Place> {
    if wrong.len() <= SAMPLE {
        return wrong.to_vec();
    }
    let mut seen = rustc_hash::FxHashMap::default();
    let turns = wrong.iter().zip(Symptom::of_each(case, outputs, wrong, rules)).map(|(&place, symptom)| {
        (*seen.entry((place.column, symptom)).and_modify(|turn| *turn += 1).or_insert(0), place)
    });
    turns.k_smallest(SAMPLE).map(|(_, place)| place).collect()
}

/// The groups of instructions to try at one `depth`, each with its last instruction first: single ones, then pairs,
/// and then each with all that feeds it from ever further back.
fn groups(kernel: &Kernel, slice: &[Value], depth: usize) -> Vec<Vec<Value>> {
    let feeders = |&value: &Value| {
        kernel
            .definition(value)
            .into_iter()
            .flat_map(|step| step.inputs())
            .filter(|&input| kernel.definition(input).is_some())
    };
    let reach = |root: Value, steps| {
        (0..steps).fold(vec![root], |group, _| {
            group.iter().copied().chain(group.iter().flat_map(feeders)).unique().collect_vec()
        })
    };
    let around = |&root: &Value| match depth {
        0 => vec![vec![root]],
        1 => feeders(&root).unique().map(|feeder| vec![root, feeder]).collect(),
        _ => Some(reach(root, depth - 1))
            .filter(|group| group.len() > reach(root, depth - 2).len().max(2))
            .into_iter()
            .collect(),
    };
    slice.iter().flat_map(around).collect()
}

fn in_failed_kernel(bench: &Bench, case: &Case, trial: &Trial) -> Pass {
    let (kernel, rules, mut pass) = (&case.kernel, bench.target.rules, Pass::default());
    let values = Values::new(&case.on_lanes(0..case.inputs.lanes().min(1)), rules);
    let slice = if bench.is_interrupted() { Vec::new() } else { kernel.slice(&kernel.results, |_| true) };
    let singles = slice.iter().map(|&value| values.case(kernel.single(value))).collect_vec();
    let distinct = singles.iter().unique_by(|single| &single.kernel).cloned().collect_vec();
    for (single, trial) in distinct.iter().zip(bench.apart(&distinct)) {
        if matches!(&trial, Trial::Failed(fault) if fault.module.len() == 1) {
            pass.specimens.extend(Specimen::first(single, &trial, rules).map(|specimen| (0, specimen)));
            pass.culprits.extend(singles.iter().positions(|other| other.kernel == single.kernel).map(|at| slice[at]));
        }
    }
    if pass.specimens.is_empty() {
        pass.specimens.extend(Specimen::first(case, trial, rules).map(|specimen| (0, specimen)));
    }
    pass
}

/// What every value of a kernel should be, in each lane.
struct Values {
    columns: Columns,
    /// The first column of each value, and then the end.
    starts: Vec<usize>,
}

impl Values {
    fn new(case: &Case, rules: Rules) -> Self {
        let exposed = Kernel { results: (0..case.kernel.value_count()).map(Value).collect(), ..case.kernel.clone() };
        let ends = exposed.result_types().into_iter().scan(0, |end, ty| {
            *end += ty.elements();
            Some(*end)
        });
        Self {
            columns: Oracle::new(&exposed, rules).evaluate(&case.inputs),
            starts: [0].into_iter().chain(ends).collect(),
        }
    }

    fn first(&self, value: Value, ty: Type) -> Constant {
        Constant::from_fn(ty, |element| self.columns[self.starts[value.0] + element][0])
    }

    fn case(&self, Piece { kernel, sources }: Piece) -> Case {
        let columns =
            sources.iter().flat_map(|source| &self.columns.columns()[self.starts[source.0]..self.starts[source.0 + 1]]);
        Case::new(kernel, Columns::new(self.columns.lanes(), columns.cloned().collect()))
    }
}
