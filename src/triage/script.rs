//! Reduction for a caller who decides what is interesting.

use std::collections::HashSet;

use itertools::Itertools;
use kernels::{Columns, Type, shrink::spans};
use reference::{Language, Oracle};

use super::simplify::simpler_inputs;
use crate::{Case, Error};

/// The simpler inputs that are tried at each step, since each costs a call.
const MOST_INPUTS: usize = 32;

/// Shrinks the kernels of one file for as long as `is_interesting` says so of their text, and returns the last text.
/// `is_interesting` gives `None` to stop.
pub fn reduce_while(
    mut best: Vec<Case>,
    mut is_interesting: impl FnMut(&str) -> Result<Option<bool>, Error>,
) -> Result<String, Error> {
    let mut tried = HashSet::new();
    'improving: loop {
        for candidate in candidates(&best.clone()) {
            let text = candidate.iter().join("\n");
            match if tried.insert(blake3::hash(text.as_bytes())) { is_interesting(&text)? } else { Some(false) } {
                Some(false) => {}
                Some(true) => {
                    best = candidate;
                    continue 'improving;
                }
                None => break,
            }
        }
        return Ok(best.iter().join("\n"));
    }
}

fn candidates(cases: &[Case]) -> impl Iterator<Item = Vec<Case>> {
    let fewer = spans(0..cases.len()).map(|span| [&cases[..span.start], &cases[span.end..]].concat());
    let replacing =
        move |at: usize| smaller(&cases[at]).map(move |case| [&cases[..at], &[case], &cases[at + 1..]].concat());
    fewer.filter(|kept| !kept.is_empty()).chain((0..cases.len()).flat_map(replacing))
}

fn smaller(case: &Case) -> impl Iterator<Item = Case> {
    let lanes = case.inputs.lanes();
    let kept = spans(0..lanes).map(move |span| (0..span.start).chain(span.end..lanes).collect_vec());
    let fewer_lanes = kept.filter(|kept| !kept.is_empty()).map(|kept| case.on_lanes(kept.into_iter()));
    let steps = std::iter::once_with(move || {
        let example = case.example();
        let values = Oracle::new(&example.kernel, Language::Ptx).values(&example.inputs);
        let plainer = (0..usize::from(Type::MAX_LEN)).flat_map(|element| example.plainer(element));
        let steps = example
            .smaller(&values)
            .map(|step| step.1)
            .chain(plainer)
            .map(|step| Case::from(step.named(&case.kernel.name)));
        let rows = if lanes == 1 { simpler_inputs(case) } else { Columns::empty(0) };
        let simpler =
            (0..rows.lanes().min(MOST_INPUTS)).map(|lane| Case::new(case.kernel.clone(), rows.slice(lane..lane + 1)));
        steps.chain(simpler).collect_vec()
    });
    fewer_lanes.chain(steps.flatten())
}
