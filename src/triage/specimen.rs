//! A failure on one input.

use itertools::Itertools;
use kernels::{
    Columns, Constant, Kernel,
    shrink::{Effect, Example},
};
use reference::{Oracle, Place, Rules};

use super::bench::Trial;
use crate::{Case, Fault, Kind, Mismatch};

/// How a case fails.
#[derive(Clone, Debug)]
pub enum Evidence {
    Wrong(Mismatch),
    Failed(Fault),
}

/// A case of one lane, and how it fails.
#[derive(Clone, Debug)]
pub struct Specimen {
    pub case: Case,
    pub evidence: Evidence,
}

impl From<Example> for Case {
    fn from(example: Example) -> Self {
        Self::new(example.kernel, Columns::single(&example.inputs))
    }
}

impl Case {
    /// The same kernel on some of its inputs.
    pub fn on_lanes(&self, lanes: impl ExactSizeIterator<Item = usize> + Clone) -> Self {
        Self { inputs: self.inputs.gather(lanes), kernel: self.kernel.clone(), written: self.written.clone() }
    }

    /// The kernel on its first input.
    pub(crate) fn example(&self) -> Example {
        let is_empty = self.inputs.lanes() == 0;
        let zeros = || self.kernel.params.iter().map(|&ty| Constant::splat(ty, 0)).collect();
        Example {
            kernel: self.kernel.clone(),
            inputs: if is_empty { zeros() } else { self.inputs.values(0, &self.kernel.params) },
        }
    }
}

impl Specimen {
    /// The first failure of a trial.
    pub fn first(case: &Case, trial: &Trial, rules: Rules) -> Option<Self> {
        match trial {
            Trial::Ran(outputs, wrong) => Some(Self::at(case, outputs, *wrong.first()?, rules)),
            Trial::Failed(fault) => {
                let case = case.on_lanes(0..case.inputs.lanes().min(1));
                Some(Self { case, evidence: Evidence::Failed(fault.clone()) })
            }
            Trial::NotRun => None,
        }
    }

    /// The failure at one wrong place.
    pub fn at(case: &Case, outputs: &Columns, place: Place, rules: Rules) -> Self {
        let evidence = Evidence::Wrong(Mismatch::new(case, outputs, place, rules));
        Self { case: case.on_lanes(place.lane..place.lane + 1), evidence }
    }

    pub fn kind(&self) -> Kind {
        match &self.evidence {
            Evidence::Wrong(_) => Kind::WrongResult,
            Evidence::Failed(fault) => fault.kind,
        }
    }

    /// Its kernel as a compiler sees it, with a literal for each value that depends on no parameter.
    pub fn folded(&self, rules: Rules) -> Kernel {
        let Example { kernel, inputs } = self.case.example();
        let values = Oracle::new(&kernel, rules).values(&inputs);
        kernel.with_constants_folded(|value| values[value.0]).piece(&kernel.results, |_| true).kernel
    }

    pub fn mismatch(&self) -> Option<&Mismatch> {
        if let Evidence::Wrong(mismatch) = &self.evidence { Some(mismatch) } else { None }
    }

    /// The failure in the trial of a candidate, which a step with this `effect` made, if it is still this one.
    ///
    /// Any failure would let a reduction slide to another bug. So a step that keeps the results must keep the wrong
    /// bits, one that changes them must keep the symptom, and a compiler must go on saying the same.
    pub fn recurring(&self, effect: Effect, case: &Case, trial: &Trial, rules: Rules) -> Option<Self> {
        match (&self.evidence, trial) {
            (Evidence::Wrong(before), Trial::Ran(outputs, wrong)) => {
                let is_same = |after: &Mismatch| match effect {
                    Effect::Same => after.is_obtained_alike(before),
                    Effect::Plainer => after.is_obtained_alike(before) && after.is_required_alike(before),
                    Effect::Earlier => true,
                    Effect::Other => after.symptom() == before.symptom(),
                };
                let mut failures = wrong.iter().map(|&place| Self::at(case, outputs, place, rules));
                failures.find(|failure| failure.mismatch().is_some_and(is_same))
            }
            (Evidence::Failed(before), Trial::Failed(after)) => {
                let is_same = after.module.len() == 1 && is_same_fault(after, before);
                Self::first(case, trial, rules).filter(|_| is_same)
            }
            _ => None,
        }
    }
}

pub fn is_same_fault(a: &Fault, b: &Fault) -> bool {
    a.kind == b.kind && gist(a) == gist(b)
}

/// The words of a log that say what went wrong, without the places, numbers and names that differ between kernels.
pub fn gist(fault: &Fault) -> String {
    const MARKERS: [&str; 5] = ["error", "assert", "fatal", "unreachable", "panicked"];
    const MOST_WORDS: usize = 8;
    let is_marker = |word: &str| MARKERS.iter().any(|marker| word.to_lowercase().starts_with(marker));
    let is_particular = |word: &str| word.contains(|letter: char| letter.is_ascii_digit() || "/`%@".contains(letter));
    let lines = || fault.log.lines().filter(|_| fault.kind != Kind::Hang).map(str::split_whitespace);
    let marked = lines().map(|words| words.skip_while(|word| !is_marker(word))).find_map(|words| {
        // Where the particulars come first, as in "error: line 5: ...", the message is behind them.
        let mut plain = 0;
        let words = words.filter(|&word| word != "line").take_while(|word| {
            plain += usize::from(!is_particular(word));
            plain < 3 || !is_particular(word)
        });
        Some(words.collect_vec()).filter(|words| !words.is_empty())
    });
    let words = marked.or_else(|| Some(lines().next()?.collect())).unwrap_or_default();
    let plain = words.into_iter().filter(|word| !is_particular(word));
    plain
        .map(|word| word.replace(|letter: char| !letter.is_alphabetic(), ""))
        .filter(|word| !word.is_empty())
        .take(MOST_WORDS)
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_leaves_out_what_differs_between_kernels() {
        let logs = [
            ("LLVM ERROR: Cannot select: 0x55d0: f32 = fcanonicalize nnan t2\nIn function: k3", "ERROR Cannot select"),
            (
                "ptxas /tmp/a.ptx, line 23; error   : Modifier '.NaN' requires .target sm_80",
                "error Modifier NaN requires target",
            ),
            ("error: line 5: Capability Kernel is needed by %12", "error Capability Kernel is needed by"),
            ("the worker ended with signal: 11 (SIGSEGV)\nnoise", "the worker ended with signal SIGSEGV"),
            ("", ""),
        ];
        for (log, expected) in logs {
            assert_eq!(gist(&Fault { kind: Kind::Crash, log: log.to_owned(), module: vec![0] }), expected);
        }
    }
}
