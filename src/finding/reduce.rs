//! Shrinking a failing case, far enough that the failures of one bug mostly look alike.
//!
//! It keeps no state between cases, so that a case gives the same finding whichever job meets it, and when.

use itertools::Itertools;
use kernels::{Columns, shrink::Example};
use reference::Oracle;

use crate::{Case, Error, Fault, Kind, Mismatch, Outcome, Tester};

/// The candidates that share a module.
const ROUND: usize = 12;

/// How an example fails.
#[derive(Clone, Debug)]
pub enum Evidence {
    Wrong(Mismatch),
    Failed(Fault),
}

impl Evidence {
    /// The evidence of the first failure in an outcome, with its lane.
    pub fn of(case: &Case, outcome: &Outcome, tester: &Tester) -> Option<(usize, Self)> {
        match outcome {
            Outcome::Failed(fault) => Some((0, Self::Failed(fault.clone()))),
            Outcome::Ran(outputs, judgement) => {
                let place = *judgement.wrong.first()?;
                Some((place.lane, Self::Wrong(Mismatch::new(case, outputs, place, tester.target.rules))))
            }
            _ => None,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Wrong(_) => Kind::WrongResult,
            Self::Failed(fault) => fault.kind,
        }
    }
}

/// The smallest example found that fails in the same kind of way, or `None` if not even the whole one fails alone.
pub fn reduce(tester: &mut Tester, whole: Example, evidence: &Evidence) -> Result<Option<(Example, Evidence)>, Error> {
    let rules = tester.target.rules;
    let values = |example: &Example| Oracle::new(&example.kernel, rules).values(&example.inputs);
    let relevant = match evidence {
        Evidence::Wrong(mismatch) => whole.returning(whole.kernel.results[mismatch.wrong.0]),
        Evidence::Failed(_) => whole.clone(),
    };
    // Most bugs are in one instruction or a short idiom, and then the first rounds find it.
    let known = values(&relevant);
    let mut candidates = (0..3).flat_map(|depth| relevant.neighbourhoods(depth, &known)).collect_vec();
    candidates.sort_by_key(|candidate| candidate.kernel.body.len());
    candidates.extend([relevant, whole]);
    let mut best = None;
    while let Some((example, evidence)) = first_failing(tester, candidates, evidence.kind())? {
        candidates = example.smaller(&values(&example));
        candidates.extend(example.plainer());
        best = Some((example, evidence));
    }
    Ok(best)
}

fn first_failing(
    tester: &mut Tester,
    candidates: Vec<Example>,
    kind: Kind,
) -> Result<Option<(Example, Evidence)>, Error> {
    let candidates = candidates.into_iter().unique().collect_vec();
    for round in candidates.chunks(ROUND) {
        let case = |example: &Example| Case::new(example.kernel.clone(), Columns::single(&example.inputs));
        let cases = round.iter().map(case).collect_vec();
        for ((example, case), outcome) in round.iter().zip(&cases).zip(tester.test(&cases)?) {
            match Evidence::of(case, &outcome, tester) {
                Some((_, Evidence::Failed(fault))) if fault.module.len() > 1 => {}
                Some((_, evidence)) if evidence.kind() == kind => return Ok(Some((example.clone(), evidence))),
                _ => {}
            }
        }
    }
    Ok(None)
}
