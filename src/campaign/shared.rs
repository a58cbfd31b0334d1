//! What a campaign's jobs share about one target.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rangemap::RangeSet;

use super::{Campaign, Limits, Summary, pace::Pace};
use crate::{Case, Hit, Settings, Steering, ledger::Rank, triage::example_rank};

pub struct Shared {
    /// The positions in the shard that an earlier run has tried.
    pub done: RangeSet<u64>,
    pub steering: Steering,
    /// The best example so far of each finding. No worse one need be written up.
    examples: Mutex<HashMap<String, Rank>>,
    /// The size that the user asked for.
    batch: Option<usize>,
    pace: Mutex<Pace>,
}

impl Shared {
    /// What the jobs start from, on the target `at` this place in the campaign and its summary.
    pub fn new(campaign: &Campaign, summary: &Summary, at: usize) -> Self {
        let target = &summary.targets[at];
        let own = summary.findings.iter().filter(|finding| finding.target == target.target && finding.folder.is_some());
        let Settings { length, inputs, .. } = campaign.cases.settings;
        let largest = Case::most_in_batch(length.unwrap_or(0), inputs).min(Limits::LARGEST_BATCH);
        Self {
            done: target.done.clone(),
            steering: Steering::default(),
            examples: Mutex::new(own.map(|finding| (finding.id.clone(), finding.rank())).collect()),
            batch: campaign.limits.batch.map(|size| size.clamp(1, largest)),
            pace: Mutex::new(Pace::new(campaign.targets[at].usual_batch(), largest)),
        }
    }

    pub fn batch_size(&self) -> usize {
        self.batch.unwrap_or_else(|| lock(&self.pace).size())
    }

    /// As [`Pace::note`].
    pub fn note_batch(&self, size: usize, cases: &[Case], time: Option<Duration>) {
        lock(&self.pace).note(size, cases, time);
    }

    pub fn wants(&self, hit: &Hit, case: Option<u64>) -> bool {
        lock(&self.examples).get(&hit.signature.id).is_none_or(|best| (example_rank(&hit.ops), case) < *best)
    }

    pub fn note(&self, hit: &Hit, case: Option<u64>) {
        if hit.finding.is_some() {
            let (mut examples, rank) = (lock(&self.examples), (example_rank(&hit.ops), case));
            examples.entry(hit.signature.id.clone()).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
