//! A campaign: jobs take batches of cases in turn, and try each batch on every target.

mod summary;

use std::{
    path::Path,
    sync::{
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use runtime::Runtime;
use summary::{FindingStatus, FindingSummary};
pub use summary::{Summary, TargetSummary};

use crate::{Case, Cases, Error, Finding, OutDir, Outcome, Record, Sighting, Target, Tester, finding::FORMAT};

/// How often progress is shown, and how often `summary.json` is brought up to date.
const TICK: Duration = Duration::from_millis(250);
const CHECKPOINT: Duration = Duration::from_secs(5);
/// The most lanes of all the kernels in a batch, which bounds a job's memory.
const BATCH_LANES: usize = 1 << 20;

/// When a campaign ends, and how its work is divided. Only `time` and `kernels` change what it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How long to start new batches for.
    pub time: Option<Duration>,
    /// How many cases to try.
    pub kernels: Option<u64>,
    /// How many batches are in hand at once.
    pub jobs: usize,
    /// How many kernels share a module, if not what suits the targets.
    pub batch: Option<usize>,
}

/// What a running campaign tells its caller.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Time has passed.
    Tick(&'a Summary),
    /// A failure is the first of its kind, and now has this folder.
    Found(&'a Record, &'a Path),
}

/// Receives a campaign's events.
pub type Progress<'a> = &'a mut dyn FnMut(Event);

/// Gives a target's runtime.
pub type Opener<'a> = dyn Fn(&Target) -> Result<Box<dyn Runtime>, Error> + Sync + 'a;

/// A campaign that is ready to run.
pub struct Campaign<'a> {
    /// Where to run.
    pub targets: &'a [Target],
    /// What to run.
    pub cases: &'a Cases,
    /// How much, and how.
    pub limits: Limits,
    /// Opens a target's device for one job.
    pub open: &'a Opener<'a>,
    /// Ends the campaign early, as incomplete, once it is set.
    pub interrupted: &'a AtomicBool,
}

/// What a job sends back.
enum Message {
    Outcomes { target: usize, outcomes: Vec<Outcome>, sightings: Vec<Sighting> },
    Finding { target: usize, case: u64, finding: Box<Finding> },
    Error(Error),
}

impl Campaign<'_> {
    /// Runs to the end. `summary.json` is written even if a device is lost.
    pub fn run(&self, out: &mut OutDir, progress: Progress) -> Result<Summary, Error> {
        let targets =
            self.targets.iter().map(|target| TargetSummary::new(target, &self.cases.settings.filter)).collect();
        let mut summary = Summary {
            format: FORMAT,
            seed: self.cases.settings.seed,
            seconds: 0.0,
            complete: false,
            targets,
            findings: Vec::new(),
        };
        out.write_summary(&summary)?;

        // Listing the cells of the coverage takes a moment, which must not use up a short time limit.
        let started = Instant::now();
        let (next_case, has_failed) = (AtomicU64::new(0), AtomicBool::new(false));
        let is_stopped = || {
            self.interrupted.load(Relaxed)
                || has_failed.load(Relaxed)
                || self.limits.time.is_some_and(|time| started.elapsed() >= time)
        };
        let mut error = None;
        thread::scope(|scope| {
            let (sender, messages) = mpsc::sync_channel(2 * self.limits.jobs);
            for sender in std::iter::repeat_n(sender, self.limits.jobs) {
                let (next_case, is_stopped) = (&next_case, &is_stopped);
                let (supplier, batches) = mpsc::sync_channel(0);
                scope.spawn(move || self.supply(next_case, &supplier));
                scope.spawn(move || {
                    self.job(batches, is_stopped, &sender).or_else(|cause| sender.send(Message::Error(cause)))
                });
            }
            let (mut last_tick, mut last_checkpoint) = (started, started);
            loop {
                let message = messages.recv_timeout(TICK);
                summary.seconds = started.elapsed().as_millis() as f64 / 1e3;
                let mut handled = match message {
                    Ok(message) => self.absorb(message, &mut summary, out, progress),
                    Err(RecvTimeoutError::Timeout) => Ok(()),
                    Err(RecvTimeoutError::Disconnected) => break,
                };
                if last_tick.elapsed() >= TICK {
                    last_tick = Instant::now();
                    progress(Event::Tick(&summary));
                }
                if last_checkpoint.elapsed() >= CHECKPOINT {
                    last_checkpoint = Instant::now();
                    handled = handled.and(out.write_summary(&summary));
                }
                if let Err(cause) = handled {
                    has_failed.store(true, Relaxed);
                    error.get_or_insert(cause);
                }
            }
        });
        summary.complete = error.is_none() && !self.interrupted.load(Relaxed);
        let written = out.write_summary(&summary);
        error.map_or(written, Err).map(|()| summary)
    }

    /// Makes the next batch while a job's compiler works on the last one.
    fn supply(&self, next_case: &AtomicU64, job: &SyncSender<(u64, Vec<Case>)>) {
        let usual = self.targets.iter().map(Target::usual_batch).min().unwrap_or(1);
        let batch =
            self.limits.batch.unwrap_or(usual).min(BATCH_LANES / self.cases.settings.inputs.max(1)).max(1) as u64;
        let end = self.limits.kernels.unwrap_or(u64::MAX);
        loop {
            let first = next_case.fetch_add(batch, Relaxed);
            if first >= end || job.send((first, self.cases.range(first..end.min(first + batch)))).is_err() {
                break;
            }
        }
    }

    fn job(
        &self,
        batches: Receiver<(u64, Vec<Case>)>,
        is_stopped: &dyn Fn() -> bool,
        sender: &SyncSender<Message>,
    ) -> Result<(), Error> {
        let send = |message| {
            sender.send(message).map_err(|_| Error::Internal("the campaign ended before its jobs".to_owned()))
        };
        let mut testers = Vec::new();
        for (first, mut cases) in batches.into_iter().take_while(|_| !is_stopped()) {
            for target in &self.targets[testers.len()..] {
                testers.push(Tester::new(target, (self.open)(target)?).until(is_stopped));
            }
            for (target, tester) in testers.iter_mut().enumerate() {
                for (number, case) in (first..).zip(&mut cases) {
                    self.cases.draw_lowerings(number, &mut case.kernel, &mut tester.engine);
                }
                let (outcomes, sightings) = tester.test_with_coverage(&cases)?;
                for (place, outcome) in outcomes.iter().enumerate() {
                    if let Some(finding) = Finding::investigate(tester, &cases, place, outcome)? {
                        send(Message::Finding { target, case: first + place as u64, finding: Box::new(finding) })?;
                    }
                }
                send(Message::Outcomes { target, outcomes, sightings })?;
            }
        }
        Ok(())
    }

    fn absorb(
        &self,
        message: Message,
        summary: &mut Summary,
        out: &mut OutDir,
        progress: Progress,
    ) -> Result<(), Error> {
        let (target, case, finding) = match message {
            Message::Error(cause) => return Err(cause),
            Message::Outcomes { target, outcomes, sightings } => {
                summary.targets[target].coverage.extend(sightings);
                outcomes.iter().for_each(|outcome| summary.targets[target].count(outcome));
                return Ok(());
            }
            Message::Finding { target, case, finding } => (target, case, finding),
        };
        let record = &finding.record;
        let entry = FindingSummary {
            id: record.id.clone(),
            title: record.title.clone(),
            target: summary.targets[target].target.clone(),
            kind: record.kind,
            status: FindingStatus::New,
            ops: record.ops.clone(),
            hits: 1,
            first_case: case,
            first_seen_seconds: summary.seconds,
        };
        match summary.findings.binary_search_by(|known| known.id.cmp(&record.id)) {
            Err(place) => {
                summary.findings.insert(place, entry);
                progress(Event::Found(record, &out.write_finding(&finding)?));
            }
            Ok(place) => {
                let known = &mut summary.findings[place];
                known.hits += 1;
                // The example is the lowest case, whichever job came back first.
                if case < known.first_case {
                    *known = FindingSummary { hits: known.hits, first_seen_seconds: known.first_seen_seconds, ..entry };
                    out.write_finding(&finding)?;
                }
            }
        }
        Ok(())
    }
}
