//! One job of a campaign: it takes batches of cases in turn, and tries each on every target.

use std::{
    cell::Cell,
    collections::HashMap,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{Receiver, SyncSender},
    },
};

use itertools::Itertools;
use rangemap::RangeSet;

use super::{Campaign, Shard};
use crate::{
    Case, Error, Hit, Outcome, Sighting, Steering, Target, Tester, Triage, cases::BLOCK, ledger::Rank,
    triage::example_rank,
};

/// The most lanes of all the kernels in a batch, which bounds a job's memory.
const BATCH_LANES: usize = 1 << 20;

/// What the jobs share about one target.
#[derive(Default)]
pub struct Shared {
    /// The positions in the shard that an earlier run has tried.
    pub done: RangeSet<u64>,
    pub steering: Steering,
    /// The best example so far of each finding. No worse one need be written up.
    pub examples: Mutex<HashMap<String, Rank>>,
}

/// Cases, each with its position in the shard.
pub type Batch = Vec<(u64, Case)>;

/// What one target made of one batch. It is counted all at once, so that a summary never holds half of it.
pub struct Work {
    pub target: usize,
    pub done: Vec<u64>,
    pub outcomes: Vec<Outcome>,
    pub sightings: Vec<Sighting>,
    pub steered: u64,
    pub inherited: u64,
    /// Each with the number of its case.
    pub hits: Vec<(u64, Hit)>,
}

impl Campaign<'_> {
    /// Makes the next batch while a job's compiler works on the last one.
    pub(super) fn supply(&self, next: &AtomicU64, shared: &[Shared], job: &SyncSender<Batch>) {
        let (shard, end) = (self.limits.shard.unwrap_or(Shard::WHOLE), self.limits.kernels.unwrap_or(u64::MAX));
        let usual = self.targets.iter().map(Target::usual_batch).min().unwrap_or(1);
        let size =
            self.limits.batch.unwrap_or(usual).min(BATCH_LANES / self.cases.settings.inputs.max(1)).max(1) as u64;
        // The first modules are small, so that a compiler with many bugs shows some of them at once.
        let least = if self.limits.batch.is_some() { size } else { size.min(BLOCK) };
        for size in std::iter::successors(Some(least), |last| Some(size.min(2 * last))) {
            let first = next.fetch_add(size, Relaxed);
            if shard.case(first) >= end {
                return;
            }
            let is_open = |&position: &u64| {
                shard.case(position) < end && !shared.iter().all(|target| target.done.contains(&position))
            };
            let open = (first..first + size).filter(is_open).collect_vec();
            let runs = open.chunk_by(|a, b| a + 1 == *b && b % BLOCK != 0);
            let cases =
                runs.flat_map(|run| self.cases.range(shard.case(run[0])..shard.case(run[0]) + run.len() as u64));
            let batch = open.iter().copied().zip(cases).collect_vec();
            if !batch.is_empty() && job.send(batch).is_err() {
                return;
            }
        }
    }

    /// The triage of a target, on the devices of one job.
    pub(super) fn triage<'t>(
        &'t self,
        target: &'t Target,
        shared: &'t Shared,
        open: &'t crate::triage::Opener<'t>,
        is_stopped: &'t dyn Fn() -> bool,
    ) -> Result<Triage<'t>, Error> {
        let old = self.against.map(|old| Ok(Tester::new(old, open(old)?))).transpose()?;
        let tester = Tester::new(target, open(target)?).until(is_stopped);
        let triage = Triage::new(tester, self.interrupted).against(old).opening(open).steering(&shared.steering);
        triage.check_old().map(|()| triage)
    }

    pub(super) fn job(
        &self,
        job: usize,
        batches: Receiver<Batch>,
        shared: &[Shared],
        is_stopped: &dyn Fn() -> bool,
        send: impl Fn(Work),
    ) -> Result<(), Error> {
        // A reduction that the time limit cut short would give a known bug a new name.
        let is_reducing = Cell::new(false);
        let may_stop = || if is_reducing.get() { self.interrupted.load(Relaxed) } else { is_stopped() };
        let (open, shard) = (|target: &Target| (self.open)(target, job), self.limits.shard.unwrap_or(Shard::WHOLE));
        let mut triages = Vec::new();
        for mut batch in batches.into_iter().take_while(|_| !is_stopped()) {
            for (target, shared) in self.targets.iter().zip(shared).skip(triages.len()) {
                triages.push(self.triage(target, shared, &open, &may_stop)?);
            }
            for (target, (triage, shared)) in triages.iter_mut().zip(shared).enumerate() {
                let own = if target + 1 == self.targets.len() { std::mem::take(&mut batch) } else { batch.clone() };
                let (mut done, mut positions, mut cases) = (Vec::new(), Vec::new(), Vec::new());
                for (position, mut case) in own.into_iter().filter(|(position, _)| !shared.done.contains(position)) {
                    self.cases.draw_lowerings(shard.case(position), &mut case.kernel, &mut triage.tester().engine);
                    if triage.avoids(&case.kernel) {
                        done.push(position);
                    } else {
                        positions.push(position);
                        cases.push(case);
                    }
                }
                let steered = done.len() as u64;
                let (mut outcomes, sightings) = triage.tester().test_with_coverage(&cases)?;
                done.extend(
                    positions
                        .iter()
                        .zip(&outcomes)
                        .filter(|(_, outcome)| **outcome != Outcome::Skipped)
                        .map(|(position, _)| position),
                );

                is_reducing.set(true);
                let (inherited, number) =
                    (triage.discount(&cases, &mut outcomes), |hit: &Hit| shard.case(positions[hit.place]));
                let hits = triage.examine(&cases, &outcomes, |hit| shared.wants(hit, Some(number(hit))));
                is_reducing.set(false);
                hits.iter().for_each(|hit| shared.note(hit, Some(number(hit))));
                let hits = hits.into_iter().map(|hit| (number(&hit), hit)).collect();
                send(Work { target, done, outcomes, sightings, steered, inherited, hits });
                triage.take_error()?;
            }
        }
        Ok(())
    }
}

impl Shared {
    fn wants(&self, hit: &Hit, case: Option<u64>) -> bool {
        let examples = self.examples.lock().unwrap_or_else(PoisonError::into_inner);
        examples.get(&hit.signature.id).is_none_or(|best| (example_rank(&hit.ops), case) < *best)
    }

    pub fn note(&self, hit: &Hit, case: Option<u64>) {
        if hit.finding.is_some() {
            let (mut examples, rank) =
                (self.examples.lock().unwrap_or_else(PoisonError::into_inner), (example_rank(&hit.ops), case));
            examples.entry(hit.signature.id.clone()).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
        }
    }
}
