//! Lowering, running and judging cases on one target, many to a module.

use std::time::{Duration, Instant};

use kernels::Columns;
use lowering::{Engine, Lowered, Unsupported};
use reference::{Judgement, Oracle};
use runtime::{Failure, Runtime};
use targets::GROUP_SIZE;

use crate::{Case, Error, Kind, Sighting, Target};

/// The most slots in one launch, inputs and outputs together: half of the buffer size that every device takes.
const LAUNCH_SLOTS: usize = 8 << 20;

/// A target that is open.
pub struct Tester<'a> {
    /// The target.
    pub target: &'a Target,
    /// Its engine.
    pub engine: Engine,
    runtime: Box<dyn Runtime>,
    /// Whether time is up, so that once a module's failure is explained, the rest of it is not tried.
    is_stopped: &'a dyn Fn() -> bool,
}

/// What became of one case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "nearly every case runs")]
pub enum Outcome {
    /// It ran, and gave these outputs.
    Ran(Columns, Judgement),
    /// The compiler or device gave no bits.
    Failed(Fault),
    /// The target cannot compute it exactly.
    Unsupported(Unsupported),
    /// The simulator does not know something in its code.
    Unsimulated(String),
    /// Time was up before it could be tried apart from its module, which failed.
    Skipped,
}

/// A crash, a hang or a rejection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Which.
    pub kind: Kind,
    /// What the compiler or driver said.
    pub log: String,
    /// The cases of the smallest module that failed, by their places in the batch.
    pub module: Vec<usize>,
}

/// A case that is ready to be emitted.
struct Ready<'c> {
    place: usize,
    case: &'c Case,
    lowered: Lowered,
}

impl<'a> Tester<'a> {
    /// The tester of `target`, which `runtime` runs.
    pub fn new(target: &'a Target, runtime: Box<dyn Runtime>) -> Self {
        Self { target, engine: Engine::new(target.profile), runtime, is_stopped: &|| false }
    }

    /// The same, but it stops looking into a failure once `is_stopped` says so.
    pub fn until(self, is_stopped: &'a dyn Fn() -> bool) -> Self {
        Self { is_stopped, ..self }
    }

    /// As [`Runtime::set_timeout`].
    pub fn set_timeout(&mut self, timeout: Duration) -> Option<Duration> {
        self.runtime.set_timeout(timeout)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        (self.is_stopped)()
    }

    /// Tries all `cases` in one module. If that fails, it is split, so that the other cases still run.
    pub fn test(&mut self, cases: &[Case]) -> Result<Vec<Outcome>, Error> {
        self.test_into(cases, &mut None)
    }

    /// As [`Tester::test`], and also returns what the cases covered.
    pub fn test_with_coverage(&mut self, cases: &[Case]) -> Result<(Vec<Outcome>, Vec<Sighting>), Error> {
        let mut sightings = Some(Vec::new());
        Ok((self.test_into(cases, &mut sightings)?, sightings.unwrap_or_default()))
    }

    fn test_into(&mut self, cases: &[Case], sightings: &mut Option<Vec<Sighting>>) -> Result<Vec<Outcome>, Error> {
        let mut outcomes = vec![Outcome::Skipped; cases.len()];
        let mut ready = Vec::new();
        for (place, case) in cases.iter().enumerate() {
            match self.engine.lower(&case.kernel) {
                Ok(lowered) => ready.push(Ready { place, case, lowered }),
                Err(cause) => outcomes[place] = Outcome::Unsupported(cause),
            }
        }
        if !ready.is_empty() {
            self.settle(&ready, &mut outcomes, sightings)?;
        }
        Ok(outcomes)
    }

    fn settle(
        &mut self,
        module: &[Ready],
        outcomes: &mut [Outcome],
        sightings: &mut Option<Vec<Sighting>>,
    ) -> Result<(), Error> {
        let started = Instant::now();
        let fault =
            |kind, log| Outcome::Failed(Fault { kind, log, module: module.iter().map(|ready| ready.place).collect() });
        let failure = match self.execute(module) {
            Ok(outputs) => {
                for (ready, outputs) in module.iter().zip(outputs) {
                    let Case { kernel, inputs } = ready.case;
                    let oracle = Oracle::new(kernel, self.target.rules);
                    let mut judgement = if let Some(sightings) = sightings {
                        let (judgement, reach) = oracle.judge_with_reach(inputs, &outputs);
                        sightings.extend(Sighting::all(kernel, &ready.lowered, &reach));
                        judgement
                    } else {
                        oracle.judge(inputs, &outputs)
                    };
                    oracle.excuse(&mut judgement, inputs, &outputs, || {
                        (&ready.lowered.kernel, ready.lowered.inputs(inputs))
                    });
                    outcomes[ready.place] = Outcome::Ran(outputs, judgement);
                }
                return Ok(());
            }
            Err(Failure::Lost(cause)) => return Err(self.target.spec.missing(cause)),
            Err(Failure::Misuse(cause)) => return Err(Error::Internal(cause)),
            Err(Failure::Unsimulated(what)) => Outcome::Unsimulated(what),
            Err(Failure::Rejected(log)) => fault(Kind::InvalidOutput, log),
            Err(Failure::Crashed(log)) => fault(Kind::Crash, log),
            Err(Failure::Hung) => fault(Kind::Hang, format!("no answer in {:.0?}", started.elapsed())),
        };
        if let [only] = module {
            outcomes[only.place] = failure;
            return Ok(());
        }

        // Each part that hangs costs a whole time-out, so those are not halved but tried one by one.
        let has_hung = matches!(&failure, Outcome::Failed(fault) if fault.kind == Kind::Hang);
        let (waited, split) = (started.elapsed(), Instant::now());
        let mut is_explained = false;
        for part in module.chunks(if has_hung { 1 } else { module.len().div_ceil(2) }) {
            if is_explained && self.is_stopped() {
                break;
            }
            self.settle(part, outcomes, sightings)?;
            is_explained |=
                part.iter().any(|ready| matches!(outcomes[ready.place], Outcome::Failed(_) | Outcome::Unsimulated(_)));
        }
        // Compile time grows faster than size, so a module whose parts are slow was only slower.
        let was_only_slow = has_hung && split.elapsed() > waited / 10;
        if !is_explained && !was_only_slow {
            outcomes[module[0].place] = failure;
        }
        Ok(())
    }

    /// The outputs of each kernel of one module.
    fn execute(&mut self, module: &[Ready]) -> Result<Vec<Columns>, Failure> {
        let kernels: Vec<_> = module.iter().map(|ready| &ready.lowered).collect();
        self.runtime.load(&lowering::emit(&self.target.profile, &kernels))?;

        let input_columns: usize = kernels.iter().map(|kernel| kernel.input_columns()).sum();
        let output_columns: usize = kernels.iter().map(|kernel| kernel.output_columns()).sum();
        let most_lanes = module.iter().map(|ready| ready.case.inputs.lanes()).max().unwrap_or(0).max(1);
        let step = (LAUNCH_SLOTS / (input_columns + output_columns) / GROUP_SIZE).clamp(1, 1 << 12) * GROUP_SIZE;
        let mut outputs: Vec<_> =
            module.iter().map(|ready| Columns::empty(ready.case.kernel.output_scalars().len())).collect();
        for start in (0..most_lanes).step_by(step) {
            let lanes = (most_lanes - start).min(step).next_multiple_of(GROUP_SIZE);
            let own =
                |ready: &Ready| start.min(ready.case.inputs.lanes())..(start + lanes).min(ready.case.inputs.lanes());
            let mut buffer = Vec::with_capacity(input_columns * lanes);
            module
                .iter()
                .for_each(|ready| ready.lowered.write_inputs(&ready.case.inputs, own(ready), lanes, &mut buffer));
            let results = self.runtime.run(lanes, &buffer, output_columns)?;
            let mut columns = results.chunks(lanes);
            for (ready, outputs) in module.iter().zip(&mut outputs) {
                outputs.append(ready.lowered.read_outputs(&mut columns, own(ready).len()));
            }
        }
        Ok(outputs)
    }
}
