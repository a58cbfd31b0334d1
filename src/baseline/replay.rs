//! Running the entries' reproducers, to learn which bugs are still there.

use std::collections::HashMap;

use itertools::Itertools;
use kernels::text::Bits;

use super::{Baseline, Entry, Scope};
use crate::{Case, EntrySummary, Error, FindingStatus, FindingSummary, Hit, Kind, Outcome, Triage};

/// A reproducer must pass this often for its bug to count as mended.
const PASSES: usize = 3;

/// What a baseline says of the findings on one target, once it has been replayed there.
#[derive(Clone, Debug, Default)]
pub struct Known {
    entries: HashMap<String, EntrySummary>,
    /// The entries whose reproducers no longer fail.
    pub fixed: Vec<FindingSummary>,
}

impl Known {
    /// The entry that makes the finding with this id a known one.
    pub fn entry(&self, id: &str) -> Option<&EntrySummary> {
        self.entries.get(id)
    }
}

impl Baseline {
    /// Replays the entries that apply to the target of `triage`. It returns what they make known, and the hits of the
    /// reproducers that still fail, written up if `is_wanted`.
    pub fn replay(&self, triage: &mut Triage, is_wanted: impl Fn(&Hit) -> bool) -> Result<(Known, Vec<Hit>), Error> {
        let scope = Scope::from(triage.tester().target);
        let entries = self.entries.iter().filter(|entry| entry.applies(&scope)).collect_vec();
        let (mut batch, mut outcomes, mut owners, mut passed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (number, entry) in entries.iter().enumerate() {
            let mut own = replay(triage, &entry.cases)?;
            let has_passed = |outcome: &Outcome| matches!(outcome, Outcome::Ran(_, judgement) if judgement.wrong.is_empty() && (judgement.tally.judged() > 0 || entry.kind != Kind::WrongResult));
            passed.push(!own.is_empty() && own.iter().all(has_passed));
            triage.discount(&entry.cases, &mut own);
            for outcome in &mut own {
                if let Outcome::Failed(fault) = outcome {
                    fault.module.iter_mut().for_each(|place| *place += batch.len());
                }
            }
            outcomes.extend(own);
            batch.extend(entry.cases.iter().cloned());
            owners.resize(batch.len(), number);
        }
        let hits = triage.examine(&batch, &outcomes, is_wanted);
        triage.take_error()?;

        let mut known = Known::default();
        for (number, (entry, has_passed)) in
            entries.iter().zip(passed).enumerate().filter(|(_, (entry, _))| !entry.fixed)
        {
            let summary = entry.summary(has_passed);
            let own = hits.iter().filter(|hit| owners[hit.place] == number).collect_vec();
            let replayed = own
                .iter()
                .filter(|hit| own.len() == 1 && entry.is_met_by(hit, &outcomes[hit.place], &scope))
                .map(|hit| &hit.signature.id);
            for id in entry.ids.iter().chain(replayed) {
                known.entries.entry(id.clone()).or_insert_with(|| summary.clone());
            }
            known.fixed.extend((has_passed && !entry.flaky).then(|| entry.as_fixed(&scope)));
        }
        Ok((known, hits))
    }
}

fn replay(triage: &mut Triage, cases: &[Case]) -> Result<Vec<Outcome>, Error> {
    let mut outcomes = Vec::new();
    for _ in 0..PASSES {
        outcomes = triage.tester().test(cases)?;
        if outcomes.iter().any(Outcome::is_failure) {
            break;
        }
    }
    Ok(outcomes)
}

impl Entry {
    /// Whether a hit of its reproducer is the failure that it was written for. That may have another id on another driver,
    /// or in another release; but a new bug that the reproducer meets too must not pass for the known one.
    fn is_met_by(&self, hit: &Hit, outcome: &Outcome, scope: &Scope) -> bool {
        let [case] = &self.cases[..] else { return false };
        let is_alike = match outcome {
            Outcome::Ran(outputs, _) => {
                let obtained = outputs.values(0, &case.kernel.result_types());
                obtained
                    .into_iter()
                    .map(|result| Bits(result).to_string())
                    .eq(self.obtained.iter().map(|bits| bits.to_lowercase()))
            }
            // Another version may say it in other words. The same one means something else by them.
            _ => {
                self.found_with.as_ref().is_some_and(|driver| *driver != scope.driver)
                    || hit.signature.title.split_once(": ").map(|title| title.1)
                        == self.title.split_once(": ").map(|title| title.1)
            }
        };
        is_alike && hit.kind == self.kind && hit.ops.len() == case.kernel.body.len() && !hit.signature.is_subsumed
    }

    fn summary(&self, reproducer_passed: bool) -> EntrySummary {
        EntrySummary {
            id: self.ids[0].clone(),
            reason: self.reason.clone(),
            link: self.link.clone(),
            reproducer_passed,
        }
    }

    fn as_fixed(&self, scope: &Scope) -> FindingSummary {
        let kernels = self.cases.iter().take(1).map(|case| &case.kernel);
        FindingSummary {
            id: self.ids[0].clone(),
            title: self.title.clone(),
            target: scope.target.clone(),
            kind: self.kind,
            status: FindingStatus::Fixed,
            ops: kernels.flat_map(|kernel| kernel.body.iter().map(|step| kernel.mnemonic(step))).collect(),
            entry: Some(self.summary(true)),
            ..FindingSummary::default()
        }
    }
}
